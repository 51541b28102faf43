// Floats as a slot holds them.
#pragma once

#include "decoder.hpp"
#include "warp.hpp"

namespace ptx {

template <class Real>
using BitsOf = std::conditional_t<sizeof(Real) == 4, u32, u64>;

template <class Real>
Real real_of(u64 bits) {
  return std::bit_cast<Real>(static_cast<BitsOf<Real>>(bits));
}
template <class Real>
u64 bits_of(Real value) {
  return std::bit_cast<BitsOf<Real>>(value);
}

constexpr u64 f64_quiet_bit = u64{1} << 51;

// The GPU has one f32 NaN. In f64 it hands on an operand's, and has one for when there is none.
template <class... Operands>
u64 result_bits(float value, Operands...) {
  return value == value ? std::bit_cast<u32>(value) : u32{0x7fffffff};
}
template <class... Operands>
u64 result_bits(double value, Operands... operands) {
  if (value == value) return bits_of(value);
  for (const double operand : {operands...})
    if (operand != operand) return bits_of(operand) | f64_quiet_bit;
  return 0xfff8000000000000;
}

// f32 or f64.
Type take_float_type(Decoder &in);
// These give a temporary, in which a subnormal has become zero, or the value is within [0, 1].
Slot emit_flush(Decoder &in, Slot value, Type type);
Slot emit_saturate(Decoder &in, Slot value, Type type);

} // namespace ptx
