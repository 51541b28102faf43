// What names mean. A block's names hide those outside it, and a label may follow its use.
#pragma once

#include "tokens.hpp"

#include <unordered_map>

namespace ptx {

// Parameters and results are indices of variables.
struct Function {
  std::vector<u32> results;
  std::vector<u32> parameters;
  Slot return_address;
  std::optional<u32> start;
  std::vector<u32> calls;
};

struct Meaning {
  std::optional<u32> variable;
  // For a register.
  Slot slot;
};

class Scopes {
public:
  Scopes(Program &program, const Tokens &tokens) : program_(program), tokens_(tokens) { open(); }

  void open() { blocks_.emplace_back(); }
  void close();
  // Closes the module's scope, and points calls at their functions.
  void finish();

  // With a count, as "%r<10>" does.
  void add_registers(std::string_view name, unsigned bits, std::optional<u64> count);
  void add_variable(std::string_view name, u32 index) { add(name, {index, {}}); }
  // At the next step.
  void add_label(std::string_view name);

  Meaning find(std::string_view name);
  // Sets the last step's target, once that is known.
  void aim_at_label(std::string_view name);

  std::unordered_map<std::string_view, Function> functions;
  // The one being read. Null in a kernel.
  const Function *function = nullptr;
  // The shared variables that it has named.
  std::vector<u32> shared_used;

private:
  struct Registers {
    unsigned bits;
    u64 count;
  };
  struct Block {
    std::unordered_map<std::string_view, Meaning> names;
    std::unordered_map<std::string_view, Registers> numbered;
    std::unordered_map<std::string_view, u32> labels;
    std::vector<std::pair<std::string_view, u32>> branches;
  };

  void add(std::string_view name, Meaning meaning);
  [[noreturn]] void fail_undefined(std::string_view name, u32 step) const;

  Program &program_;
  const Tokens &tokens_;
  std::vector<Block> blocks_;
};

} // namespace ptx
