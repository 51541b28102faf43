// exp, exp2 and expm1. Each takes out a power of two, and uses a polynomial on the rest.
#ifndef DAVIT_NUMERIC_MATH_EXPONENTIAL_HPP
#define DAVIT_NUMERIC_MATH_EXPONENTIAL_HPP

#include <davit/numeric/math/polynomials.hpp>
#include <davit/numeric/math/whole.hpp>
#include <davit/numeric/math/wide.hpp>

namespace davit::numeric::math::detail {

/// x = n ln(2) + exact + small, where |exact| is about ln(2) / 2 at most.
template <class N>
struct ExpParts {
  WideExponent<N> n;
  N exact;
  N small;
};

/// Splits x + low. The first remainder is exact: it is small, and has no bits below those of x or
/// of the rounded ln(2).
template <class N>
DAVIT_NUMERIC ExpParts<N> exp_parts(N x, N low) {
  const auto n = WideExponent<N>::nearest(x, log2_e<N>().high);
  return {n, fma(n.value(), -ln_2<N>().high, x), fma(n.value(), -ln_2<N>().low, low)};
}

template <class N>
DAVIT_NUMERIC ExpParts<N> exp_parts(N x) {
  const auto n = WideExponent<N>::nearest(x, log2_e<N>().high);
  return {n, fma(n.value(), -ln_2<N>().high, x), n.value() * -ln_2<N>().low};
}

/// e^r - 1 - exact, where r is the remainder.
template <class N>
DAVIT_NUMERIC N exp_rest(ExpParts<N> parts) {
  const N r = parts.exact + parts.small;
  return fma(r * r, exp_tail(r), parts.small);
}

/// Beyond this and its negative, e^x is infinite or zero.
template <class N>
constexpr double exp_reach = N::is_f32 ? 105 : 750;

template <class N>
DAVIT_NUMERIC N exp(N x) {
  x = clamp(x, -exp_reach<N>, exp_reach<N>);
  const auto n = WideExponent<N>::nearest(x, log2_e<N>().high);
  const N r = fma(n.value(), -ln_2<N>().low, fma(n.value(), -ln_2<N>().high, x));
  return scale(fma(fma(exp_tail(r), r, 1), r, 1), n);
}

template <class N>
DAVIT_NUMERIC N exp2(N x) {
  x = clamp(x, -1.5 * exp_reach<N>, 1.5 * exp_reach<N>);
  const auto n = WideExponent<N>::nearest(x);
  const N r = x - n.value();
  return scale(fma(exp2_slope(r), r, 1), n);
}

template <class N>
DAVIT_NUMERIC N expm1(N x) {
  const auto parts = exp_parts(clamp(x, -40, exp_reach<N>));
  const N r = parts.exact + parts.small;
  // 2^n (e^r - 2^-n). The terms that cancel are added first, which is exact where it matters.
  const N head = (1 - falling_power<1>(N(1), parts.n)) + parts.exact;
  const N result = scale(head + fma(r * r, expm1_tail(r), parts.small), parts.n);
  return N::select(x == 0, x, result);
}

} // namespace davit::numeric::math::detail

#endif
