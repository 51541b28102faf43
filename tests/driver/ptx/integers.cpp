// Integer arithmetic.
#include "decoder.hpp"
#include "warp.hpp"

#include <algorithm>

namespace ptx {
namespace {

// With or without the carry flag, coming in or going out.
template <bool subtracts>
void emit_sum(Decoder &in, Type type, Slot a, Slot b, bool takes_carry) {
  const Slot to = in.result(type.bits);
  const bool gives_carry = in.take("cc");
  const Slot flag{fixed::carry, 1};
  const Slot carry = takes_carry ? flag : in.constant(0);
  const Handler sum =
      each([](Form, u64 x, u64 y, u64 c) { return subtracts ? x - y - c : x + y + c; });
  if (!gives_carry) {
    in.emit(sum, to, {a, b, carry});
    return;
  }
  const Handler carry_out = each([](Form form, u64 x, u64 y, u64 c) {
    return static_cast<u64>((subtracts ? u128{x} - y - c : u128{x} + y + c) >> form.bits);
  });
  const Slot value = in.emit_value(sum, type.bits, {a, b, carry});
  in.emit(carry_out, flag, {a, b, carry}, type);
  in.emit(copy_value, to, {value});
}

template <bool subtracts, bool takes_carry>
void add(Decoder &in) {
  const Type type = in.take_integer_type();
  if (takes_carry || type.bits != 32 || !type.is_signed() || !in.take("sat"))
    return emit_sum<subtracts>(in, type, in.source(1, type), in.source(2, type), takes_carry);
  const Handler saturated = each([](Form form, u64 a, u64 b) {
    const u64 sum = subtracts ? form.extend(a) - form.extend(b) : form.extend(a) + form.extend(b);
    return static_cast<u64>(std::clamp<i64>(static_cast<i64>(sum), INT32_MIN, INT32_MAX));
  });
  in.emit_uniform(saturated, type, 2);
}

u64 high_product(Form form, u64 a, u64 b) {
  if (form.bits < 64) return form.extend(a) * form.extend(b) >> form.bits;
  return static_cast<u64>(u128{a} * b >> 64) - (a & form.sign ? b : 0) - (b & form.sign ? a : 0);
}

struct Product {
  Handler run;
  Type factors;
  Type type;
};

Product take_product(Decoder &in) {
  const Type type = in.take_integer_type();
  switch (in.take_one({"lo", "hi", "wide"})) {
  case 0: return {each([](Form, u64 a, u64 b) { return a * b; }), type, type};
  case 1:
    return {each([](Form form, u64 a, u64 b) { return high_product(form, a, b); }), type, type};
  default:
    return {each([](Form form, u64 a, u64 b) { return form.extend(a) * form.extend(b); }),
            type,
            {type.kind, 2 * type.bits}};
  }
}

void multiply(Decoder &in) {
  const auto [run, factors, type] = take_product(in);
  in.emit(run, in.result(type.bits), {in.source(1, factors), in.source(2, factors)}, factors);
}

template <bool takes_carry>
void multiply_add(Decoder &in) {
  const auto [run, factors, type] = take_product(in);
  const Slot product =
      in.emit_value(run, type.bits, {in.source(1, factors), in.source(2, factors)}, factors);
  emit_sum<false>(in, type, product, in.source(3, type), takes_carry);
}

u64 magnitude(Form form, u64 a) { return a & form.sign ? 0 - form.extend(a) : a; }

// PTX leaves the result of dividing by zero open.
u64 quotient(Form form, u64 a, u64 b) {
  if (!b) return poison;
  const u64 value = magnitude(form, a) / magnitude(form, b);
  return (a ^ b) & form.sign ? 0 - value : value;
}

u64 remainder(Form form, u64 a, u64 b) { return b ? a - (quotient(form, a, b) * b) : poison; }
u64 lesser(Form form, u64 a, u64 b) { return form.less(a, b) ? a : b; }
u64 greater(Form form, u64 a, u64 b) { return form.less(a, b) ? b : a; }
u64 negative(Form, u64 a) { return 0 - a; }

template <u64 (*compute)(Form, u64)>
void unary(Decoder &in) {
  in.emit_uniform(each([](Form form, u64 a) { return compute(form, a); }), in.take_integer_type(),
                  1);
}

template <u64 (*compute)(Form, u64, u64)>
void binary(Decoder &in) {
  in.emit_uniform(each([](Form form, u64 a, u64 b) { return compute(form, a, b); }),
                  in.take_integer_type(), 2);
}

} // namespace

Opcodes integer_opcodes() {
  return {{"add", add<false, false>},   {"addc", add<false, true>}, {"sub", add<true, false>},
          {"subc", add<true, true>},    {"mul", multiply},          {"mad", multiply_add<false>},
          {"madc", multiply_add<true>}, {"div", binary<quotient>},  {"rem", binary<remainder>},
          {"min", binary<lesser>},      {"max", binary<greater>},   {"abs", unary<magnitude>},
          {"neg", unary<negative>}};
}

} // namespace ptx
