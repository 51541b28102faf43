// A value of an operation set, with operators, so that the functions read as arithmetic. Each
// operator is one correctly rounded operation on every lane.
#ifndef DAVIT_NUMERIC_MATH_NUMBER_HPP
#define DAVIT_NUMERIC_MATH_NUMBER_HPP

#include <davit/numeric/exact.hpp>

namespace davit::numeric::math::detail {

template <class Math>
struct Number {
  using Scalar = typename Math::Scalar;
  using Real = typename Math::Real;
  using Bits = typename Math::Bits;
  using Mask = typename Math::Mask;
  using Operations = Math;

  static constexpr bool is_f32 = sizeof(Scalar) == 4;
  static constexpr int width = is_f32 ? 32 : 64;
  static constexpr int fraction_bits = is_f32 ? 23 : 52;
  static constexpr int bias = is_f32 ? 127 : 1023;
  static constexpr double epsilon = is_f32 ? 0x1p-23 : 0x1p-52;
  static constexpr double least_normal = is_f32 ? 0x1p-126 : 0x1p-1022;

  Real value;

  /// For constants, which the compiler rounds: no f64 is left in an f32 function.
  DAVIT_NUMERIC Number(double constant) : value(Math::splat(static_cast<Scalar>(constant))) {}
  static DAVIT_NUMERIC Number of(Real real) {
    Number number = 0;
    number.value = real;
    return number;
  }

  static DAVIT_NUMERIC Number from_bits(Bits bits) { return of(Math::from_bits(bits)); }
  static DAVIT_NUMERIC Number from_top(Bits bits) { return of(Math::from_top(bits)); }
  static DAVIT_NUMERIC Number from_small(Bits bits) { return of(Math::from_small(bits)); }
  DAVIT_NUMERIC Bits bits() const { return Math::to_bits(value); }
  DAVIT_NUMERIC Bits sign() const { return bits() & ~(~Bits{} >> 1); }
  /// Clears the fraction field.
  static DAVIT_NUMERIC Bits top(Bits bits) { return bits & (~Bits{} << fraction_bits); }
  static DAVIT_NUMERIC Number infinity() { return from_bits(top(~Bits{} >> 1)); }
  static DAVIT_NUMERIC Number nan() { return from_bits(~Bits{} >> 1); }

  friend DAVIT_NUMERIC Number operator-(Number a) { return of(-a.value); }
  friend DAVIT_NUMERIC Number operator+(Number a, Number b) {
    return of(exact_add(a.value, b.value));
  }
  friend DAVIT_NUMERIC Number operator-(Number a, Number b) { return a + -b; }
  friend DAVIT_NUMERIC Number operator*(Number a, Number b) {
    return of(exact_multiply(a.value, b.value));
  }
  friend DAVIT_NUMERIC Number operator/(Number a, Number b) {
    return of(exact_divide(a.value, b.value));
  }
  friend DAVIT_NUMERIC Number fma(Number a, Number b, Number c) {
    return of(Math::fma(a.value, b.value, c.value));
  }
  friend DAVIT_NUMERIC Number abs(Number x) { return of(Math::abs(x.value)); }
  /// For 2^-100 <= |x| <= 2^100, or a NaN. Elsewhere devices differ, so the result must be unused.
  friend DAVIT_NUMERIC Number reciprocal(Number x) { return of(exact_reciprocal(x.value)); }
  /// As `reciprocal`. A negative x gives a NaN.
  friend DAVIT_NUMERIC Number sqrt(Number x) { return of(Math::sqrt(x.value)); }
  friend DAVIT_NUMERIC Number sqrt_or_zero(Number x) { return select(x == 0, x, sqrt(x)); }

  friend DAVIT_NUMERIC Mask operator<(Number a, Number b) { return a.value < b.value; }
  friend DAVIT_NUMERIC Mask operator<=(Number a, Number b) { return a.value <= b.value; }
  friend DAVIT_NUMERIC Mask operator>(Number a, Number b) { return a.value > b.value; }
  friend DAVIT_NUMERIC Mask operator>=(Number a, Number b) { return a.value >= b.value; }
  friend DAVIT_NUMERIC Mask operator==(Number a, Number b) { return a.value == b.value; }
  friend DAVIT_NUMERIC Mask operator!=(Number a, Number b) { return a.value != b.value; }
  static DAVIT_NUMERIC Number select(Mask mask, Number yes, Number no) {
    return of(Math::select(mask, yes.value, no.value));
  }
  friend DAVIT_NUMERIC Number at_most(Number x, Number limit) {
    return of(Math::at_most(x.value, limit.value));
  }
  friend DAVIT_NUMERIC Number at_least(Number x, Number limit) {
    return of(Math::at_least(x.value, limit.value));
  }
  friend DAVIT_NUMERIC Number clamp(Number x, Number least, Number greatest) {
    return of(Math::clamp(x.value, least.value, greatest.value));
  }
  /// Negates the lanes in which `sign` has its top bit, the only one that it may have.
  friend DAVIT_NUMERIC Number flip(Number x, Bits sign) { return from_bits(x.bits() ^ sign); }

  /// Guards work that only some lanes need. No lane's result may depend on whether it is skipped.
  static DAVIT_NUMERIC bool any(Mask mask) { return Math::any(mask); }
  /// As `any`, for one side of a split range. In f32 a side costs less than an uncertain branch.
  static DAVIT_NUMERIC bool needs_side(Mask mask) { return is_f32 || Math::any(mask); }
};

/// Horner's rule. Coefficients come lowest degree first.
template <class N, class... Higher>
DAVIT_NUMERIC N horner([[maybe_unused]] N x, double lowest, Higher... higher) {
  if constexpr (sizeof...(higher) == 0)
    return lowest;
  else
    return fma(horner(x, higher...), x, lowest);
}

} // namespace davit::numeric::math::detail

#endif
