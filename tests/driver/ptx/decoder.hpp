// Turns one instruction into steps. Each opcode's function takes the modifiers and the operands
// that it understands, and whatever it leaves over is refused.
#pragma once

#include "scopes.hpp"

#include <initializer_list>

namespace ptx {

// A register, a literal or a symbol.
struct Term {
  std::string_view word;
  bool is_negative = false;
  bool is_inverted = false;
  u64 offset = 0;
};

struct Operand {
  // One of "{[(", or '|' for two results, or else zero.
  char bracket = 0;
  std::span<const Term> terms;
};

// Loads, stores and conversions accept a register that is wider than their type.
enum class Width : std::uint8_t { exact, at_least };

class Decoder {
public:
  Decoder(Program &into, Tokens &tokens, Scopes &names)
      : program(into), scopes(names), tokens_(tokens) {}

  // Reads up to the semicolon. `first` is the opcode or "@".
  void decode(std::string_view first);
  // For steps that no instruction spells out.
  Step &emit_unguarded(Flow flow);

  bool take(std::string_view modifier);
  // The position in the list of the one that is there.
  std::optional<u32> take_any(std::initializer_list<std::string_view> modifiers);
  u32 take_one(std::initializer_list<std::string_view> modifiers);
  Type take_type();
  Type take_integer_type();
  Space take_space();
  bool is_float() const;

  std::size_t operand_count() const { return operands_.size(); }
  Operand operand(std::size_t index);
  const Term &term(std::size_t index);
  Slot source(const Term &term, Type type, Width width = Width::exact);
  Slot result(const Term &term, unsigned bits, Width width = Width::exact);
  Slot source(std::size_t index, Type type) { return source(term(index), type); }
  Slot result(unsigned bits) { return result(term(0), bits); }
  Slot constant(u64 value);
  // Lasts until the end of the instruction.
  Slot temporary(unsigned bits);

  Step &emit(Handler run, Slot to, std::initializer_list<Slot> from, Form form = {});
  // The same, into a temporary.
  Slot emit_value(Handler run, unsigned bits, std::initializer_list<Slot> from, Form form = {});
  // For "opcode.type result, source, ...", where all have the one type.
  void emit_uniform(Handler run, Type type, std::size_t sources, u32 option = 0);
  // Lets later steps run as guarded although an earlier one overwrites the guard.
  void copy_guard();

  [[noreturn]] void fail(const std::string &what) const { tokens_.fail(what); }

  Program &program;
  Scopes &scopes;

private:
  struct Extent {
    char bracket;
    std::size_t first;
    std::size_t count;
  };

  void read_term();
  void read_operand();
  std::optional<Slot> special_register(std::string_view name);
  Slot checked(const Term &term, const Meaning &meaning, unsigned bits, Width width) const;

  Tokens &tokens_;
  std::vector<std::string_view> modifiers_;
  std::vector<Term> terms_;
  std::vector<Extent> operands_;
  std::size_t operands_used_ = 0;
  u32 next_temporary_ = 0;
  // Holds the line and the guard.
  Step pattern_;
  std::unordered_map<u64, u32> constants_;
};

struct Opcode {
  std::string_view name;
  void (*decode)(Decoder &);
};

using Opcodes = std::vector<Opcode>;
Opcodes access_opcodes();
Opcodes bit_opcodes();
Opcodes collective_opcodes();
Opcodes comparison_opcodes();
Opcodes conversion_opcodes();
Opcodes flow_opcodes();
Opcodes integer_opcodes();
// Where an opcode is in both, this is for its float types.
Opcodes float_opcodes();

} // namespace ptx
