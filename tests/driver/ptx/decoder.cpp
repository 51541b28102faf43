#include "decoder.hpp"

#include "warp.hpp"

#include <algorithm>

namespace ptx {
namespace {

using Decode = void (*)(Decoder &);
struct Decodes {
  Decode usual = nullptr;
  Decode for_floats = nullptr;
};

const std::unordered_map<std::string_view, Decodes> &all_opcodes() {
  static const auto *const all = [] {
    auto *joined = new std::unordered_map<std::string_view, Decodes>;
    for (const Opcodes &part :
         {access_opcodes(), bit_opcodes(), collective_opcodes(), comparison_opcodes(),
          conversion_opcodes(), flow_opcodes(), integer_opcodes()})
      for (const Opcode &opcode : part) (*joined)[opcode.name] = {opcode.decode, opcode.decode};
    for (const Opcode &opcode : float_opcodes()) (*joined)[opcode.name].for_floats = opcode.decode;
    return joined;
  }();
  return *all;
}

} // namespace

void Decoder::read_term() {
  Term &term = terms_.emplace_back();
  term.is_inverted = tokens_.take("!");
  term.is_negative = tokens_.take("-");
  term.word = tokens_.take();
  if (tokens_.take("+") || tokens_.peek() == "-") term.offset = tokens_.take_integer();
}

void Decoder::read_operand() {
  const std::size_t first = terms_.size();
  const std::size_t pair = std::string_view("{[(").find(tokens_.peek());
  char bracket = 0;
  if (pair != std::string_view::npos) {
    bracket = tokens_.take()[0];
    const std::string_view closing = std::string_view("}])").substr(pair, 1);
    if (bracket != '(' || tokens_.peek() != closing) read_term();
    while (tokens_.take(",")) read_term();
    tokens_.expect(closing);
  } else {
    read_term();
    if (tokens_.take("|")) {
      bracket = '|';
      read_term();
    }
  }
  operands_.push_back({bracket, first, terms_.size() - first});
}

void Decoder::decode(std::string_view first) {
  modifiers_.clear();
  terms_.clear();
  operands_.clear();
  operands_used_ = 0;
  next_temporary_ = fixed::temporaries;
  pattern_ = {};
  pattern_.line = tokens_.line();
  if (first == "@") {
    pattern_.runs_if = !tokens_.take("!");
    pattern_.guard = source(Term{tokens_.take()}, predicate_type);
    pattern_.is_guarded = true;
    first = tokens_.take();
  }
  const std::string_view name = first.substr(0, first.find('.'));
  for (std::string_view rest = first.substr(name.size()); !rest.empty();) {
    modifiers_.push_back(rest.substr(1, rest.find('.', 1) - 1));
    rest.remove_prefix(modifiers_.back().size() + 1);
  }
  const auto found = all_opcodes().find(name);
  const Decodes decodes = found == all_opcodes().end() ? Decodes{} : found->second;
  const Decode chosen = is_float() ? decodes.for_floats : decodes.usual;
  if (!chosen) fail(std::string(first) + " is not modelled");

  if (tokens_.peek() != ";") read_operand();
  while (tokens_.take(",")) read_operand();
  tokens_.expect(";");
  chosen(*this);
  if (!modifiers_.empty()) fail("." + std::string(modifiers_[0]) + " is not modelled here");
  if (operands_used_ != operands_.size()) fail("there are too many operands");
}

bool Decoder::take(std::string_view modifier) {
  const auto found = std::ranges::find(modifiers_, modifier);
  if (found == modifiers_.end()) return false;
  modifiers_.erase(found);
  return true;
}

std::optional<u32> Decoder::take_any(std::initializer_list<std::string_view> modifiers) {
  for (u32 i = 0; i < modifiers.size(); ++i)
    if (take(modifiers.begin()[i])) return i;
  return {};
}

u32 Decoder::take_one(std::initializer_list<std::string_view> modifiers) {
  const auto found = take_any(modifiers);
  if (!found) fail("a modifier such as ." + std::string(*modifiers.begin()) + " is missing");
  return *found;
}

Type Decoder::take_type() {
  for (const std::string_view modifier : modifiers_)
    if (const auto type = type_named(modifier); type && take(modifier)) return *type;
  fail("a type is missing, or is not modelled");
}

Type Decoder::take_integer_type() {
  const Type type = take_type();
  if (type.is_float() || type.kind == Kind::untyped || type.bits < 16)
    fail("the type must be a signed or unsigned integer of 16 bits or more");
  return type;
}

Space Decoder::take_space() {
  for (const std::string_view modifier : modifiers_)
    if (const auto space = space_named(modifier); space && take(modifier)) return *space;
  return Space::generic;
}

bool Decoder::is_float() const {
  return !modifiers_.empty() && type_named(modifiers_.back()).value_or(Type{}).is_float();
}

Operand Decoder::operand(std::size_t index) {
  if (index >= operands_.size()) fail("an operand is missing");
  operands_used_ = std::max(operands_used_, index + 1);
  const Extent &extent = operands_[index];
  return {extent.bracket, std::span(terms_).subspan(extent.first, extent.count)};
}

const Term &Decoder::term(std::size_t index) {
  const Operand found = operand(index);
  if (found.bracket) fail("operand " + std::to_string(index) + " must be a single value");
  return found.terms[0];
}

std::optional<Slot> Decoder::special_register(std::string_view name) {
  if (name == "%laneid") return Slot{fixed::lane, 32};
  if (name == "WARP_SZ") return constant(warp_size);
  if (name.size() < 3 || name[name.size() - 2] != '.') return {};
  const std::string_view stem = name.substr(0, name.size() - 2);
  u32 index = fixed::thread;
  for (const std::string_view known : {"%tid", "%ctaid", "%ntid", "%nctaid"}) {
    if (stem == known && name.back() == 'x') return Slot{index, 32};
    if (stem == known) return constant(index >= fixed::threads ? 1 : 0);
    ++index;
  }
  return {};
}

Slot Decoder::checked(const Term &term, const Meaning &meaning, unsigned bits, Width width) const {
  if (meaning.variable || term.is_negative || term.offset)
    fail(std::string(term.word) + " must be a plain register");
  if (width == Width::exact ? meaning.slot.bits != bits : meaning.slot.bits < bits)
    fail(std::string(term.word) + " has " + std::to_string(meaning.slot.bits) + " bits, not " +
         std::to_string(bits));
  return meaning.slot;
}

Slot Decoder::source(const Term &term, Type type, Width width) {
  if (is_digit(term.word[0])) {
    const auto value = literal(term.word, term.is_negative, type);
    if (!value) fail(std::string(term.word) + " is not a literal of that type");
    return constant(((*value + term.offset) ^ u64{term.is_inverted}) & low_bits(type.bits));
  }
  if (const auto special = special_register(term.word)) {
    if (!special->is_constant) checked(term, {{}, *special}, type.bits, width);
    return *special;
  }
  const Meaning meaning = scopes.find(term.word);
  if (meaning.variable)
    return constant((program.variables[*meaning.variable].address + term.offset) &
                    low_bits(type.bits));
  const Slot slot = checked(term, meaning, type.bits, width);
  if (!term.is_inverted) return slot;
  if (type.bits != 1) fail("only a predicate can be inverted");
  return emit_value(each([](Form, u64 a) { return ~a; }), 1, {slot});
}

Slot Decoder::result(const Term &term, unsigned bits, Width width) {
  if (term.word == "_") return {fixed::sink};
  return checked(term, scopes.find(term.word), bits, width);
}

Slot Decoder::constant(u64 value) {
  const auto [found, is_new] = constants_.emplace(value, static_cast<u32>(constants_.size()));
  if (is_new) program.constants.emplace_back().fill(value);
  return {found->second, 64, true};
}

Slot Decoder::temporary(unsigned bits) {
  if (next_temporary_ == fixed::count) fail("it needs too many temporaries");
  return {next_temporary_++, static_cast<std::uint8_t>(bits)};
}

Step &Decoder::emit(Handler run, Slot to, std::initializer_list<Slot> from, Form form) {
  Step &step = program.steps.emplace_back(pattern_);
  step.run = run;
  step.to = to;
  std::ranges::copy(from, step.from.begin());
  step.form = form;
  return step;
}

Slot Decoder::emit_value(Handler run, unsigned bits, std::initializer_list<Slot> from, Form form) {
  return emit(run, temporary(bits), from, form).to;
}

void Decoder::emit_uniform(Handler run, Type type, std::size_t sources, u32 option) {
  std::array<Slot, 4> from;
  for (std::size_t i = 0; i < sources; ++i) from[i] = source(i + 1, type);
  emit(run, result(type.bits), {}, {type, option}).from = from;
}

Step &Decoder::emit_unguarded(Flow flow) {
  Step &step = program.steps.emplace_back();
  step.flow = flow;
  step.line = tokens_.line();
  return step;
}

void Decoder::copy_guard() {
  if (!pattern_.is_guarded) return;
  Step &step = emit(copy_value, temporary(1), {pattern_.guard});
  step.is_guarded = false;
  pattern_.guard = step.to;
}

} // namespace ptx
