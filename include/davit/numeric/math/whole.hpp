// Whole numbers, and the powers of two that they give, with no conversion to an integer type.
#ifndef DAVIT_NUMERIC_MATH_WHOLE_HPP
#define DAVIT_NUMERIC_MATH_WHOLE_HPP

#include <davit/numeric/math/number.hpp>

namespace davit::numeric::math::detail {

/// A whole number far below 2^fraction_bits. Adding `shift` rounds it, and leaves the number plus
/// Offset in the low bits of the sum.
template <class N, int Offset>
struct Whole {
  static constexpr double shift = (1.5 / N::epsilon) + Offset;

  N shifted;

  static DAVIT_NUMERIC Whole nearest(N x) { return {x + shift}; }
  static DAVIT_NUMERIC Whole nearest(N a, N b) { return {fma(a, b, shift)}; }
  DAVIT_NUMERIC N value() const { return shifted - shift; }
};

/// The exponent of a normal number.
template <class N>
using Exponent = Whole<N, N::bias>;
/// An exponent that may be the sum of two such.
template <class N>
using WideExponent = Whole<N, 2 * N::bias>;

template <class N>
DAVIT_NUMERIC N power_of_two(Exponent<N> n) {
  return N::from_bits(n.shifted.bits() << N::fraction_bits);
}

/// x 2^n, rounded once. Half of n must not take x out of the normal range.
template <class N>
DAVIT_NUMERIC N scale(N x, WideExponent<N> n) {
  if constexpr (N::Operations::has_scale) {
    return N::of(N::Operations::scale(x.value, n.value().value));
  } else {
    const auto half = N::top(n.shifted.bits() << (N::fraction_bits - 1));
    return x * N::from_bits(half) * N::from_bits((n.shifted.bits() << N::fraction_bits) - half);
  }
}

/// first 2^(-Step n), where `first` is a power of two. An n above 60 counts as 60.
template <int Step, class N>
DAVIT_NUMERIC N falling_power(N first, WideExponent<N> n) {
  const N shift = WideExponent<N>::shift;
  const auto steps = at_most(n.shifted, WideExponent<N>::shift + 60).bits() - shift.bits();
  return N::from_bits(first.bits() - ((steps * Step) << N::fraction_bits));
}

/// The nearest whole number to any a >= 0.
template <class N>
DAVIT_NUMERIC N round_magnitude(N a) {
  const N limit = 1 / N::epsilon;
  return N::select(a < limit, (a + limit) - limit, a);
}

} // namespace davit::numeric::math::detail

#endif
