// asin, acos, atan and atan2.
#ifndef DAVIT_NUMERIC_MATH_INVERSE_TRIGONOMETRIC_HPP
#define DAVIT_NUMERIC_MATH_INVERSE_TRIGONOMETRIC_HPP

#include <davit/numeric/math/polynomials.hpp>
#include <davit/numeric/math/wide.hpp>

namespace davit::numeric::math::detail {

/// quarters pi / 2 + r + r z tail. The large terms meet first, since they may cancel.
template <class N>
DAVIT_NUMERIC N angle_from(N quarters, N r, N z, N tail) {
  return fma(quarters, half_pi<N>().high, r) + fma(r * z, tail, quarters * half_pi<N>().low);
}

/// A small number r and its square z. asin(a) is asin(r), or if `is_large`, pi / 2 - 2 asin(r).
template <class N>
struct ArcsineParts {
  typename N::Mask is_large;
  N r;
  N z;
};

template <class N>
DAVIT_NUMERIC ArcsineParts<N> arcsine_parts(N a) {
  // Just past cos(1), so that 2 asin(r) stays below 1 and is rounded as finely as the result.
  const auto is_large = a > 0.54031;
  const N z = fma(a, -0.5, 0.5);
  return {is_large, N::select(is_large, sqrt_or_zero(z), a), N::select(is_large, z, a * a)};
}

template <class N>
DAVIT_NUMERIC N asin(N x) {
  const auto parts = arcsine_parts(abs(x));
  const N r = N::select(parts.is_large, parts.r * -2, parts.r);
  const N quarters = N::select(parts.is_large, 1, 0);
  const N rest = r + fma(r * parts.z, asin_tail(parts.z), quarters * half_pi<N>().low);
  return flip(fma(quarters, half_pi<N>().high, rest), x.sign());
}

template <class N>
DAVIT_NUMERIC N acos(N x) {
  const auto parts = arcsine_parts(abs(x));
  const N quarters = N::select(parts.is_large, 1 - flip(N(1), x.sign()), 1);
  const N r = N::select(parts.is_large, parts.r * flip(N(2), x.sign()), -x);
  return angle_from(quarters, r, parts.z, asin_tail(parts.z));
}

template <class N>
DAVIT_NUMERIC N atan(N x) {
  const N a = abs(x);
  const auto is_large = a > 1;
  const N r = N::select(is_large, -reciprocal(at_most(a, 0x1p64)), a);
  const N z = r * r;
  return flip(angle_from(N::select(is_large, 1, 0), r, z, atan_tail(z)), x.sign());
}

template <class N>
DAVIT_NUMERIC N atan2(N y, N x) {
  const N across = abs(x);
  const N up = abs(y);
  const auto is_steep = up > across;
  const N ratio = N::select(is_steep, across, up) / N::select(is_steep, up, across);
  // Two zeros lie on the axis, and two infinities on the diagonal.
  const N slope = N::select(up == across, N::select(up == 0, 0, 1), ratio);
  const N r = flip(N::select(is_steep, -slope, slope), x.sign());
  const N z = r * r;
  const N quarters = N::select(is_steep, 1, 1 - flip(N(1), x.sign()));
  return flip(angle_from(quarters, r, z, atan_tail(z)), y.sign());
}

} // namespace davit::numeric::math::detail

#endif
