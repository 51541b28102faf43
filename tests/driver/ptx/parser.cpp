// A module's structure: directives, variables, functions and blocks.
#include "decoder.hpp"
#include "warp.hpp"

#include <bit>

namespace ptx {
namespace {

constexpr std::size_t most_shared_bytes = std::size_t{48} << 10;
constexpr u64 largest_variable = u64{1} << (variable_shift - 1);

class Parser {
public:
  explicit Parser(Program &program)
      : program_(program), tokens_(program.text), scopes_(program, tokens_),
        decoder_(program, tokens_, scopes_) {}

  void read_module() {
    while (!tokens_.peek().empty()) {
      const std::string_view word = tokens_.take();
      if (word == ".version" || word == ".target")
        tokens_.take();
      else if (word == ".address_size")
        tokens_.expect("64");
      else if (word == ".entry")
        read_kernel();
      else if (word == ".func")
        read_function();
      else if (word != ".visible" && word != ".weak")
        read_directive(word);
    }
    scopes_.finish();
  }

private:
  // Those that may stand inside a function or outside.
  void read_directive(std::string_view word) {
    if (word == ".file" || word == ".loc") return tokens_.skip_line();
    if (word == ".pragma") {
      do tokens_.take();
      while (tokens_.take(","));
    } else if (const auto space = space_named(word.substr(1))) {
      const bool is_private = space == Space::local || space == Space::parameter;
      const Storage storage = space == Space::shared ? Storage::block : Storage::module;
      read_variable(*space, is_private ? Storage::thread : storage);
    } else {
      tokens_.fail(std::string(word) + " is not modelled");
    }
    tokens_.expect(";");
  }

  Type read_type() {
    const auto type = type_named(tokens_.take().substr(1));
    if (!type) tokens_.fail("the type is not modelled");
    return *type;
  }

  void read_initialiser(Type type, std::vector<std::byte> &bytes) {
    if (tokens_.take("{")) {
      do read_initialiser(type, bytes);
      while (tokens_.take(","));
      return tokens_.expect("}");
    }
    const bool is_negative = tokens_.take("-");
    const auto value = literal(tokens_.take(), is_negative, type);
    if (!value) tokens_.fail("an initialiser must be a literal of the variable's type");
    for (unsigned bit = 0; bit < type.bits; bit += 8)
      bytes.push_back(static_cast<std::byte>(*value >> bit));
  }

  u32 read_variable(Space space, Storage storage) {
    u64 alignment = tokens_.take(".align") ? tokens_.take_integer() : 0;
    const Type type = read_type();
    if (!alignment) alignment = type.bits / 8;
    Variable variable{tokens_.take(), space, storage};
    variable.size = type.bits / 8;
    while (tokens_.take("[")) {
      variable.size *= tokens_.peek() == "]" ? 0 : tokens_.take_integer();
      tokens_.expect("]");
    }
    std::vector<std::byte> initial;
    if (storage == Storage::module && tokens_.take("=")) read_initialiser(type, initial);
    if (variable.size == 0) variable.size = initial.size();
    if (variable.size == 0 || variable.size > largest_variable || initial.size() > variable.size ||
        !std::has_single_bit(alignment) || alignment > largest_variable)
      tokens_.fail("the variable's size or alignment is out of range");

    const auto index = static_cast<u32>(program_.variables.size());
    // It is aligned as declared and no better.
    variable.address = (u64{index + 1} << variable_shift) + alignment;
    if (space == Space::global) variable.address += generic_window;
    if (storage == Storage::module) {
      variable.offset = program_.module_bytes.size();
      initial.resize(variable.size);
      program_.module_bytes.insert(program_.module_bytes.end(), initial.begin(), initial.end());
    } else if (storage != Storage::arguments) {
      std::size_t &used = storage == Storage::block ? program_.block_bytes : program_.thread_bytes;
      variable.offset = used;
      used += variable.size;
    }
    program_.variables.push_back(variable);
    scopes_.add_variable(variable.name, index);
    return index;
  }

  std::vector<u32> read_parameters(Storage storage) {
    std::vector<u32> variables;
    if (!tokens_.take("(")) return variables;
    while (!tokens_.take(")")) {
      if (!variables.empty()) tokens_.expect(",");
      tokens_.expect(".param");
      variables.push_back(read_variable(Space::parameter, storage));
    }
    return variables;
  }

  void read_kernel() {
    Kernel kernel{std::string(tokens_.take())};
    scopes_.open();
    const std::vector<u32> parameters = read_parameters(Storage::arguments);
    if (parameters.size() != 1) tokens_.fail("a formula's kernel has one parameter");
    kernel.argument_bytes = program_.variables[parameters[0]].size;
    while (!tokens_.take("{")) {
      const std::string_view word = tokens_.take();
      if (word == ".maxntid") {
        kernel.max_threads = static_cast<unsigned>(tokens_.take_integer());
        while (tokens_.take(",")) tokens_.expect("1");
      } else if (word == ".minnctapersm" || word == ".maxnreg") {
        tokens_.take_integer();
      } else {
        read_directive(word);
      }
    }
    kernel.start = static_cast<u32>(program_.steps.size());
    scopes_.function = nullptr;
    scopes_.shared_used.clear();
    read_block();
    decoder_.emit_unguarded(Flow::exit);
    scopes_.close();
    for (const u32 index : scopes_.shared_used)
      kernel.shared_bytes += program_.variables[index].size;
    if (kernel.shared_bytes > most_shared_bytes)
      tokens_.fail(kernel.name + " has over 48 KiB of static shared memory");
    program_.kernels.push_back(kernel);
  }

  // Calls that came after a prototype have used its places.
  void share_places(const std::vector<u32> &declared, const std::vector<u32> &again) {
    if (declared.size() != again.size()) tokens_.fail("it differs from its prototype");
    for (std::size_t i = 0; i < again.size(); ++i) {
      const Variable &first = program_.variables[declared[i]];
      Variable &second = program_.variables[again[i]];
      if (first.size != second.size) tokens_.fail("it differs from its prototype");
      second.offset = first.offset;
    }
  }

  void read_function() {
    scopes_.open();
    Function read;
    read.results = read_parameters(Storage::thread);
    const std::string_view name = tokens_.take();
    read.parameters = read_parameters(Storage::thread);
    read.return_address = program_.new_slot(64);
    Function &function = scopes_.functions.emplace(name, read).first->second;
    share_places(function.results, read.results);
    share_places(function.parameters, read.parameters);
    while (tokens_.peek() != "{" && tokens_.peek() != ";") {
      const std::string_view word = tokens_.take();
      if (word != ".noinline" && word != ".noreturn") read_directive(word);
    }
    if (tokens_.take() == "{") {
      if (function.start) tokens_.fail(std::string(name) + " is defined twice");
      function.start = static_cast<u32>(program_.steps.size());
      scopes_.function = &function;
      read_block();
      decoder_.emit_unguarded(Flow::back).to = function.return_address;
    }
    scopes_.close();
  }

  void read_registers() {
    const Type type = read_type();
    do {
      const std::string_view name = tokens_.take();
      std::optional<u64> count;
      if (tokens_.take("<")) {
        count = tokens_.take_integer();
        tokens_.expect(">");
      }
      scopes_.add_registers(name, type.bits, count);
    } while (tokens_.take(","));
    tokens_.expect(";");
  }

  // A branch past the table, and then one to each target.
  void read_branch_targets() {
    const std::size_t head = program_.steps.size();
    decoder_.emit_unguarded(Flow::branch);
    do {
      decoder_.emit_unguarded(Flow::branch);
      scopes_.aim_at_label(tokens_.take());
    } while (tokens_.take(","));
    tokens_.expect(";");
    program_.steps[head].target = program_.steps.size();
  }

  // After its opening brace.
  void read_block() {
    scopes_.open();
    for (std::string_view word; (word = tokens_.take()) != "}";) {
      if (word == "{")
        read_block();
      else if (word == ".reg")
        read_registers();
      else if (word == ".branchtargets")
        read_branch_targets();
      else if (word[0] == '.')
        read_directive(word);
      else if (tokens_.take(":"))
        scopes_.add_label(word);
      else if (word != ";")
        decoder_.decode(word);
    }
    scopes_.close();
  }

  Program &program_;
  Tokens tokens_;
  Scopes scopes_;
  Decoder decoder_;
};

} // namespace

std::shared_ptr<Program> parse(std::string text) {
  const DefaultFloatModes modes;
  auto program = std::make_shared<Program>();
  program->text = std::move(text);
  Parser(*program).read_module();
  return program;
}

const std::vector<Kernel> &kernels_of(const Program &program) { return program.kernels; }

} // namespace ptx
