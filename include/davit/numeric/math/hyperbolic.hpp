// sinh, cosh and tanh.
#ifndef DAVIT_NUMERIC_MATH_HYPERBOLIC_HPP
#define DAVIT_NUMERIC_MATH_HYPERBOLIC_HPP

#include <davit/numeric/math/exponential.hpp>

namespace davit::numeric::math::detail {

/// With |x| = n ln(2) + r, either function is 2^n (c cosh(r) + s sinh(r)), where c and s are
/// (1 - 4^-n) / 2 and (1 + 4^-n) / 2 in one order or the other. That needs no division.
template <bool IsSinh, class N>
DAVIT_NUMERIC N hyperbolic(N x) {
  const auto parts = exp_parts(clamp(abs(x), -1, exp_reach<N>));
  const N falling = falling_power<2>(N(0.5), parts.n);
  const N c = IsSinh ? 0.5 - falling : 0.5 + falling;
  const N s = IsSinh ? 0.5 + falling : 0.5 - falling;
  const N r = parts.exact + parts.small;
  const N z = r * r;
  const N odd = fma(r * z, sinh_tail(z), parts.small);
  // For sinh, the terms that cancel meet first. For cosh, c is too coarse to be one of the terms.
  if constexpr (IsSinh)
    return scale(fma(s, parts.exact, c) + fma(c * z, cosh_tail(z), s * odd), parts.n);
  else
    return scale(0.5 + fma(s, parts.exact + odd, fma(c * z, cosh_tail(z), falling)), parts.n);
}

template <class N>
DAVIT_NUMERIC N sinh(N x) {
  return flip(hyperbolic<true>(x), x.sign());
}

template <class N>
DAVIT_NUMERIC N cosh(N x) {
  return hyperbolic<false>(x);
}

/// 1 - 2 / (e^2a + 1). The error of the exponential is damped, so a short one will do.
template <class N>
DAVIT_NUMERIC N large_tanh(N a) {
  a = at_most(a, 20);
  const auto n = Exponent<N>::nearest(a, 2 * 0x1.71547652b82fep+0);
  const N r = fma(n.value(), -0x1.62e42fefa39efp-2, a);
  return fma(reciprocal(fma(fma(tanh_slope(r), r, 1), power_of_two(n), 1)), -2, 1);
}

template <class N>
DAVIT_NUMERIC N tanh(N x) {
  const N a = abs(x);
  const auto is_large = a > 0.6875;
  N result = a;
  if (N::needs_side(!is_large)) {
    const N z = a * a;
    result = fma(z * tanh_tail(z), a, a);
  }
  if (N::needs_side(is_large)) result = N::select(is_large, large_tanh(a), result);
  return flip(result, x.sign());
}

} // namespace davit::numeric::math::detail

#endif
