// cvt. A float is first widened to f64, which is exact, so that there is only one rounding.
#include "floats.hpp"

#include <algorithm>
#include <cmath>

namespace ptx {
namespace {

constexpr Type f64_type{Kind::real, 64};

u64 fraction_bits(Type type) {
  if (type.bits == 16) return type.kind == Kind::bfloat ? 7 : 10;
  return type.bits == 32 ? 23 : 52;
}

// The float nearest, in the given direction, to `digits` times two to the `exponent`.
u64 round_to_float(bool is_negative, u64 digits, int exponent, unsigned bits, int fraction,
                   Rounding rounding) {
  const u64 sign = u64{is_negative} << (bits - 1);
  if (digits == 0) return sign;
  const int bias = (1 << (static_cast<int>(bits) - fraction - 2)) - 1;
  const int top = std::max(exponent + static_cast<int>(std::bit_width(digits)) - 1, 1 - bias);
  // The upper half is what is kept. Far below the last place, it matters only that something is.
  const int shift = 64 - (top - fraction - exponent);
  const u128 scaled = shift >= 0 ? u128{digits} << shift : 1;
  const auto kept = static_cast<u64>(scaled >> 64);
  const auto rest = static_cast<u64>(scaled);
  const bool is_nearest = rounding == Rounding::nearest;
  const bool is_outward = rounding == (is_negative ? Rounding::down : Rounding::up);
  const bool goes_up = is_nearest ? (rest | (kept & 1)) > u64{1} << 63 : is_outward && rest;
  const u64 infinity = static_cast<u64>((2 * bias) + 1) << fraction;
  if (top > bias) return sign | (is_nearest || is_outward ? infinity : infinity - 1);
  return sign | ((static_cast<u64>(top + bias - 1) << fraction) + kept + goes_up);
}

u64 widen_f32(u64 bits) {
  const auto value = real_of<float>(bits);
  if (value == value) return bits_of(double{value});
  return (bits >> 31 & 1) << 63 | u64{0xfff} << 51 | (bits & low_bits(23)) << 29;
}

u64 widen_f16(u64 bits) {
  const u64 magnitude = bits & 0x7fff;
  if (magnitude > 0x7c00) return low_bits(63);
  const double value =
      magnitude == 0x7c00 ? HUGE_VAL : double{real_of<float>(magnitude << 13)} * 0x1p112;
  return bits_of(value) | (bits >> 15 & 1) << 63;
}

Slot emit_widening(Decoder &in, Slot value, Type type) {
  if (type.bits == 64) return value;
  Handler run = each([](Form, u64 a) { return widen_f32(a); });
  if (type.bits == 16)
    run = type.kind == Kind::bfloat ? each([](Form, u64 a) { return widen_f32(a << 16); })
                                    : each([](Form, u64 a) { return widen_f16(a); });
  return in.emit_value(run, 64, {value});
}

u64 narrow(Form form, u64 bits, u64 fraction) {
  const auto value = real_of<double>(bits);
  if (value != value) return form.all >> 1;
  const int biased = static_cast<int>(bits >> 52 & 0x7ff);
  const u64 digits = (bits & low_bits(52)) | u64{biased != 0} << 52;
  const Rounding rounding =
      std::isinf(value) ? Rounding::nearest : static_cast<Rounding>(form.option);
  return round_to_float(bits >> 63, digits, std::max(biased, 1) - 1075, form.bits,
                        static_cast<int>(fraction), rounding);
}

Slot emit_narrowing(Decoder &in, Slot value, Type type, u32 rounding) {
  if (type.bits == 64) return value;
  const Handler run =
      type.bits == 32 && rounding == 0
          ? each([](Form, u64 a) { return result_bits(static_cast<float>(real_of<double>(a))); })
          : each([](Form form, u64 a, u64 fraction) { return narrow(form, a, fraction); });
  return in.emit_value(run, type.bits, {value, in.constant(fraction_bits(type))}, {type, rounding});
}

u64 round_to_whole(Form form, u64 bits) {
  const auto value = real_of<double>(bits);
  if (!(std::abs(value) < 0x1p52)) return result_bits(value, value);
  const double toward_zero = static_cast<double>(static_cast<i64>(value));
  double whole = toward_zero;
  switch (static_cast<Rounding>(form.option)) {
  case Rounding::nearest: whole = (std::abs(value) + 0x1p52) - 0x1p52; break;
  case Rounding::zero: break;
  case Rounding::down: whole -= toward_zero > value ? 1 : 0; break;
  case Rounding::up: whole += toward_zero < value ? 1 : 0; break;
  }
  return bits_of(std::copysign(whole, value));
}

u64 saturate_whole(Form form, u64 bits, u64 for_nan) {
  const auto value = real_of<double>(bits);
  if (value != value) return for_nan;
  const u64 most = form.all - form.sign;
  if (value >= static_cast<double>(most)) return most;
  if (value <= -static_cast<double>(form.sign)) return 0 - form.sign;
  return value < 0 ? static_cast<u64>(static_cast<i64>(value)) : static_cast<u64>(value);
}

// Gives a float of type `to`, or an integer extended to 64 bits.
Slot emit_from_float(Decoder &in, Slot value, Type to, Type from) {
  value = emit_widening(in, value, from);
  const auto whole = in.take_any({"rni", "rzi", "rmi", "rpi"});
  if (whole)
    value = in.emit_value(each([](Form form, u64 a) { return round_to_whole(form, a); }), 64,
                          {value}, {f64_type, *whole});
  if (to.is_float())
    return emit_narrowing(in, value, to,
                          to.bits < from.bits ? in.take_one({"rn", "rz", "rm", "rp"}) : 0);
  if (!whole) in.fail("a modifier such as .rzi is missing");
  in.take("sat");
  const u64 top_bit = u64{1} << (to.bits - 1);
  const u64 for_nan = from.bits == 64 || to.bits == 64 ? Form(to).extend(top_bit) : 0;
  return in.emit_value(each([](Form form, u64 a, u64 b) { return saturate_whole(form, a, b); }), 64,
                       {value, in.constant(for_nan)}, to);
}

Slot emit_integer_to_float(Decoder &in, Slot value, Type to, Type from) {
  const Handler run = each([](Form form, u64 a, u64 bits, u64 fraction) {
    const bool is_negative = a & form.sign;
    a = form.extend(a & form.all);
    return round_to_float(is_negative, is_negative ? 0 - a : a, 0, static_cast<unsigned>(bits),
                          static_cast<int>(fraction), static_cast<Rounding>(form.option));
  });
  return in.emit_value(run, to.bits, {value, in.constant(to.bits), in.constant(fraction_bits(to))},
                       {from, in.take_one({"rn", "rz", "rm", "rp"})});
}

void emit_between_integers(Decoder &in, Slot result, Slot value, Type to, Type from) {
  const Form wanted(to);
  const Handler wrap = each([](Form form, u64 a, u64 all, u64 sign) {
    return ((form.extend(a & form.all) & all) ^ sign) - sign;
  });
  const Handler saturate = each([](Form form, u64 a, u64 all, u64 sign) {
    if (!(a & form.sign)) return std::min(a & form.all, all - sign);
    return sign ? std::max(form.extend(a & form.all), 0 - sign) : 0;
  });
  in.emit(in.take("sat") ? saturate : wrap, result,
          {value, in.constant(wanted.all), in.constant(wanted.sign)}, from);
}

// The first source becomes the upper half.
void convert_pair(Decoder &in, Type to, Type from) {
  if (from.kind != Kind::real || from.bits != 32) in.fail("the sources must be f32");
  const u32 rounding = in.take_one({"rn", "rz"});
  const auto half = [&](std::size_t index) {
    return emit_narrowing(in, emit_widening(in, in.source(index, from), from), {to.kind, 16},
                          rounding);
  };
  in.emit(each([](Form, u64 a, u64 b) { return a << 16 | b; }), in.result(32), {half(1), half(2)});
}

void convert(Decoder &in) {
  const Type to = in.take_type();
  const Type from = in.take_type();
  if (to.kind == Kind::untyped || from.kind == Kind::untyped || from.is_pair)
    in.fail("those types cannot be converted");
  if (to.is_pair) return convert_pair(in, to, from);
  const Slot result = in.result(in.term(0), to.bits, Width::at_least);
  Slot value = in.source(in.term(1), from, Width::at_least);
  if (!to.is_float() && !from.is_float()) return emit_between_integers(in, result, value, to, from);

  const bool flushes = in.take("ftz");
  if (flushes && from.is_float() && from.bits == 32) value = emit_flush(in, value, from);
  value = from.is_float() ? emit_from_float(in, value, to, from)
                          : emit_integer_to_float(in, value, to, from);
  if (flushes && to.is_float() && to.bits == 32) value = emit_flush(in, value, to);
  if (in.take("sat")) value = emit_saturate(in, value, to);
  in.emit(copy_value, result, {value});
}

} // namespace

Opcodes conversion_opcodes() { return {{"cvt", convert}}; }

} // namespace ptx
