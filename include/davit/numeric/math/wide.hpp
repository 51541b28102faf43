// Unrounded sums of two numbers, for the steps that need about twice the precision.
#ifndef DAVIT_NUMERIC_MATH_WIDE_HPP
#define DAVIT_NUMERIC_MATH_WIDE_HPP

#include <davit/numeric/math/number.hpp>

namespace davit::numeric::math::detail {

template <class N>
struct Wide {
  N high;
  N low;
};

/// Exact, unless it underflows.
template <class N>
DAVIT_NUMERIC Wide<N> wide_product(N a, N b) {
  const N high = a * b;
  return {high, fma(a, b, -high)};
}

/// Exact, if `large` is zero or its exponent is at least that of `small`.
template <class N>
DAVIT_NUMERIC Wide<N> ordered_sum(N large, N small) {
  const N high = large + small;
  return {high, (large - high) + small};
}

/// Exact for any order.
template <class N>
DAVIT_NUMERIC Wide<N> wide_sum(N a, N b) {
  const N high = a + b;
  const N share = high - a;
  return {high, (a - (high - share)) + (b - share)};
}

/// a b + c, where the result is within a factor of two of c.
template <class N>
DAVIT_NUMERIC Wide<N> wide_fma(N a, N b, Wide<N> c) {
  const N high = fma(a, b, c.high);
  return {high, fma(a, b, c.high - high) + c.low};
}

/// A constant, given as its two parts in f64.
template <class N>
DAVIT_NUMERIC Wide<N> wide_constant(double high, double low) {
  return {high, N::is_f32 ? high - static_cast<double>(static_cast<float>(high)) : low};
}

template <class N>
DAVIT_NUMERIC Wide<N> ln_2() {
  return wide_constant<N>(0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56);
}
template <class N>
DAVIT_NUMERIC Wide<N> log2_e() {
  return wide_constant<N>(0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56);
}
template <class N>
DAVIT_NUMERIC Wide<N> half_pi() {
  return wide_constant<N>(0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54);
}

} // namespace davit::numeric::math::detail

#endif
