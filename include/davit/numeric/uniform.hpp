// Uniform reals from random bits. docs/random.md is the specification.
#ifndef DAVIT_NUMERIC_UNIFORM_HPP
#define DAVIT_NUMERIC_UNIFORM_HPP

#include <davit/numeric/convert.hpp>
#include <davit/numeric/exact.hpp>

namespace davit::numeric {

namespace detail {

template <bool IsFirst, class First, class Second>
struct Choose {
  using Type = First;
};
template <class First, class Second>
struct Choose<false, First, Second> {
  using Type = Second;
};
template <bool IsFirst, class First, class Second>
using Choice = typename Choose<IsFirst, First, Second>::Type;

} // namespace detail

/// The type in which a draw of T is computed.
template <class T>
using WorkingType = detail::Choice<sizeof(T) == 8, double, float>;
/// The unsigned integer as wide as a real type.
template <class Real>
using BitsOf = detail::Choice<sizeof(Real) == 2, u16, detail::Choice<sizeof(Real) == 4, u32, u64>>;

template <class Scalar>
struct Uniform {
  Scalar low;
  Scalar width;
  /// The least and greatest values allowed, both exact in the element's type. See exact_clamp.
  Scalar least;
  Scalar greatest;
};

/// The value of T next to a finite one, upward or downward.
template <class T>
DAVIT_NUMERIC T next_value(T value, bool is_upward) {
  using Bits = BitsOf<T>;
  constexpr auto sign = static_cast<Bits>(Bits{1} << (8 * sizeof(T) - 1));
  const auto bits = bit_cast<Bits>(value);
  if (bits == 0 || bits == sign) return bit_cast<T>(static_cast<Bits>(is_upward ? 1 : sign + 1));
  return bit_cast<T>(static_cast<Bits>((bits < sign) == is_upward ? bits + 1 : bits - 1));
}

/// The range [low, high) for elements of type T. If it is empty, least is above greatest.
template <class T>
DAVIT_NUMERIC Uniform<WorkingType<T>> uniform_from(double low, double high) {
  using Scalar = WorkingType<T>;
  using Bits = BitsOf<Scalar>;
  constexpr Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);
  // The 16-bit types are reached through f32, as their draws are.
  T least = convert<T>(convert<Scalar>(low));
  if (convert<double>(least) < low) least = next_value(least, true);
  // Under `high` both as it was given and as the type holds it, whichever the caller compares with.
  const T greatest = next_value(convert<T>(convert<Scalar>(high)), false);
  // Zeros get their signs as bits, which no compiler flag touches.
  const auto least_bits = bit_cast<Bits>(convert<Scalar>(least));
  const auto greatest_bits = bit_cast<Bits>(convert<Scalar>(greatest));
  return {convert<Scalar>(low), exact_add(convert<Scalar>(high), convert<Scalar>(-low)),
          bit_cast<Scalar>(least_bits == 0 ? sign : least_bits),
          bit_cast<Scalar>(greatest_bits == sign ? Bits{0} : greatest_bits)};
}

template <class Math>
DAVIT_NUMERIC typename Math::Real uniform_value(typename Math::Bits bits,
                                                const Uniform<typename Math::Scalar> &range) {
  using Scalar = typename Math::Scalar;
  constexpr int dropped = sizeof(Scalar) == 4 ? 8 : 11;
  constexpr Scalar scale = sizeof(Scalar) == 4 ? 0x1p-24F : 0x1p-53F;
  const auto u = exact_multiply(Math::from_small(bits >> dropped), Math::splat(scale));
  return exact_clamp(Math::fma(u, Math::splat(range.width), Math::splat(range.low)),
                     Math::splat(range.least), Math::splat(range.greatest));
}

/// Rounds a finite value toward minus infinity, which keeps equal intervals equally likely.
DAVIT_NUMERIC u16 f32_to_f16_down(float value) {
#ifdef __CUDA_ARCH__
  u16 result;
  asm("cvt.rm.f16.f32 %0, %1;" : "=h"(result) : "f"(value));
  return result;
#else
  const u16 nearest = f32_to_f16(value);
  if (f16_to_f32(nearest) <= value) return nearest;
  return static_cast<u16>((nearest & 0x8000U) != 0 ? nearest + 1 : nearest - 1);
#endif
}

/// The same for bf16, from the bits of one f32 or a vector of them. The result is the high half.
template <class Bits>
DAVIT_NUMERIC Bits bf16_down_in_high_half(Bits bits) {
  return bits + ((bits >> 31) * 0xFFFFU);
}

/// A uniform value as an element of type T.
template <class T>
DAVIT_NUMERIC T rounded_down(WorkingType<T> value) {
  if constexpr (detail::same<T, Float16>)
    return {f32_to_f16_down(value)};
  else if constexpr (detail::same<T, BFloat16>)
    return {static_cast<u16>(bf16_down_in_high_half(bit_cast<u32>(value)) >> 16)};
  else
    return value;
}

} // namespace davit::numeric

#endif
