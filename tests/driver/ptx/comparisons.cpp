// Comparisons and selections.
#include "floats.hpp"

namespace ptx {
namespace {

// A comparison is the set of outcomes for which it is true.
enum : std::uint8_t { less = 1, equal = 2, greater = 4, unordered = 8 };

u32 take_comparison(Decoder &in, Type type) {
  if (type.is_float())
    return 1 + in.take_one({"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu",
                            "gtu", "neu", "geu"});
  if (type.kind == Kind::untyped) return in.take_one({"eq", "ne"}) ? less | greater : equal;
  if (const auto found = type.is_signed() ? std::nullopt : in.take_any({"lo", "ls", "hi", "hs"}))
    return std::array<u32, 4>{less, less | equal, greater, greater | equal}[*found];
  return 1 + in.take_one({"lt", "eq", "le", "gt", "ne", "ge"});
}

template <class Real>
Handler compare_reals() {
  return each([](Form form, u64 a_bits, u64 b_bits) {
    const Real a = real_of<Real>(a_bits);
    const Real b = real_of<Real>(b_bits);
    const u32 outcome = (a < b ? less : 0) | (a == b ? equal : 0) | (a > b ? greater : 0);
    return (form.option & (outcome ? outcome : u32{unordered})) != 0;
  });
}

void emit_comparison(Decoder &in, Slot to, Type type, Slot a, Slot b, u32 outcomes) {
  Handler run = each([](Form form, u64 x, u64 y) {
    return form.option >> (u32{x != y ? 0U : 1U} + (2 * u32{form.less(y, x)}));
  });
  if (type.is_float()) {
    if (type.bits < 32 || type.is_pair) in.fail("the type is not modelled here");
    run = type.bits == 32 ? compare_reals<float>() : compare_reals<double>();
    if (type.bits == 32 && in.take("ftz")) {
      a = emit_flush(in, a, type);
      b = emit_flush(in, b, type);
    }
  }
  in.emit(run, to, {a, b}, {type, outcomes});
}

void emit_comparison(Decoder &in, Slot to, Type type) {
  emit_comparison(in, to, type, in.source(1, type), in.source(2, type), take_comparison(in, type));
}

// The option is a truth table.
Handler combine() {
  return each([](Form form, u64 a, u64 b) { return form.option >> ((2 * a + b) & 3); });
}

// The truth table of "comparison OP operand", and the operand.
std::pair<u32, Slot> take_combination(Decoder &in) {
  const auto operation = in.take_any({"and", "or", "xor"});
  if (!operation) return {0b1100, in.constant(0)};
  return {std::array<u32, 3>{0b1000, 0b1110, 0b0110}[*operation], in.source(3, predicate_type)};
}

void set_predicate(Decoder &in) {
  const Type type = in.take_type();
  const std::span<const Term> results = in.operand(0).terms;
  if (results.size() == 1 && in.operand_count() == 3)
    return emit_comparison(in, in.result(1), type);
  in.copy_guard();
  const Slot outcome = in.temporary(1);
  emit_comparison(in, outcome, type);
  const auto [table, operand] = take_combination(in);
  const Slot other = in.emit_value(copy_value, 1, {operand});
  in.emit(combine(), in.result(results[0], 1), {outcome, other}, {type, table});
  if (results.size() == 2)
    in.emit(combine(), in.result(results[1], 1), {outcome, other}, {type, table >> 2 | table << 2});
}

Handler select() {
  return each([](Form, u64 a, u64 b, u64 first) { return b ^ ((a ^ b) & (0 - (first & 1))); });
}

void set_value(Decoder &in) {
  const u64 truth = in.take_type().is_float() ? bits_of(1.0F) : low_bits(32);
  const Slot outcome = in.temporary(1);
  emit_comparison(in, outcome, in.take_type());
  const auto [table, operand] = take_combination(in);
  in.emit(combine(), outcome, {outcome, operand}, {predicate_type, table});
  in.emit(select(), in.result(32), {in.constant(truth), in.constant(0), outcome});
}

void select_by_predicate(Decoder &in) {
  const Type type = in.take_type();
  if (type.bits < 16) in.fail("the type must have 16 bits or more");
  in.emit(select(), in.result(type.bits),
          {in.source(1, type), in.source(2, type), in.source(3, predicate_type)});
}

void select_by_sign(Decoder &in) {
  const Type type = in.take_type();
  const Type tested = in.take_type();
  const Slot outcome = in.temporary(1);
  emit_comparison(in, outcome, tested, in.source(3, tested), in.constant(0), greater | equal);
  in.emit(select(), in.result(type.bits), {in.source(1, type), in.source(2, type), outcome});
}

} // namespace

Opcodes comparison_opcodes() {
  return {{"setp", set_predicate},
          {"set", set_value},
          {"selp", select_by_predicate},
          {"slct", select_by_sign}};
}

} // namespace ptx
