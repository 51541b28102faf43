// erf, erfc and erfinv.
#ifndef DAVIT_NUMERIC_MATH_ERROR_FUNCTION_HPP
#define DAVIT_NUMERIC_MATH_ERROR_FUNCTION_HPP

#include <davit/numeric/math/exponential.hpp>
#include <davit/numeric/math/logarithm.hpp>

namespace davit::numeric::math::detail {

template <class N>
DAVIT_NUMERIC N erf(N x) {
  const N a = abs(x);
  const auto is_large = a > 1;
  N result = a;
  if (N::needs_side(!is_large)) result = fma(a, erf_tail(a * a), a);
  if (N::needs_side(is_large)) {
    const N exponent = erf_exponent(at_most(a, N::is_f32 ? 4 : 6) - 1);
    const auto n = Exponent<N>::nearest(exponent);
    const N r = exponent - n.value();
    result = N::select(is_large, fma(fma(exp2_slope(r), r, 1), -power_of_two(n), 1), result);
  }
  return flip(result, x.sign());
}

/// e^(-a^2) factor(q) / (a + k), where q = (a - k) / (a + k) maps the range into [-1, 1).
template <class N>
DAVIT_NUMERIC N erfc(N x) {
  const N k = N::is_f32 ? 2 : 4;
  const N a = clamp(abs(x), -1, N::is_f32 ? 10.125 : 27.25);
  // Both quotients are corrected by their remainders, which see a + k before it was rounded.
  const N inverse = reciprocal(a + k);
  const N rough = (a - k) * inverse;
  const N q = fma(fma(-rough, a, fma(rough + 1, -k, a)), inverse, rough);
  const N factor = erfc_factor(q);
  const N g = factor * inverse;
  const N g_low = fma(-g, at_most(a, k), fma(-g, at_least(a, k), factor)) * inverse;

  const auto square = wide_product(-a, a);
  const auto parts = exp_parts(square.high, square.low);
  const N growth = parts.exact + exp_rest(parts);
  const N result = scale(g + fma(g, growth, fma(g_low, growth, g_low)), parts.n);
  return N::select(x < 0, 2 - result, result);
}

/// The ratio erfinv(x) / x is smooth in w = -log(1 - x^2), as Giles found, and far out in sqrt(w).
template <class N>
DAVIT_NUMERIC N erfinv(N x) {
  const N room = fma(-x, x, 1);
  const auto e = log_exponent(room);
  const N w =
      -natural_log(LogParts<N>{N::from_top(e) * N::epsilon, N::from_bits(room.bits() - e) - 1});
  N ratio = erfinv_center(N::is_f32 ? w : w - 2);
  // The limit is e^-5.
  const auto is_edge = room < 0x1.b993fe00d5376p-8;
  if (N::any(is_edge)) {
    const N edge = erfinv_edge(sqrt(w) - (N::is_f32 ? 3 : 4));
    ratio = N::select(
        is_edge, N::select(room > 0, edge, N::select(room == 0, N::infinity(), N::nan())), ratio);
  }
  return ratio * x;
}

} // namespace davit::numeric::math::detail

#endif
