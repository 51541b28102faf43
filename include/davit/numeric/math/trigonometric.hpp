// sin, cos and tan.
#ifndef DAVIT_NUMERIC_MATH_TRIGONOMETRIC_HPP
#define DAVIT_NUMERIC_MATH_TRIGONOMETRIC_HPP

#include <davit/numeric/math/huge_angle.hpp>
#include <davit/numeric/math/polynomials.hpp>
#include <davit/numeric/math/whole.hpp>

namespace davit::numeric::math::detail {

/// Reduces a >= 0 with three parts of pi / 2. The low part of the rest is kept only if IsWide.
template <bool IsWide, class N>
DAVIT_NUMERIC ReducedAngle<N> reduce_angle(N a) {
  const auto quadrant = Whole<N, 0>::nearest(a, 0x1.45f306dc9c883p-1);
  const N n = -quadrant.value();
  const N third = N::is_f32 ? -0x1.ee59dap-50 : -0x1.f1976b7ed8fbcp-110;
  const N exact = fma(n, half_pi<N>().high, a);
  ReducedAngle<N> angle{{fma(n, third, fma(n, half_pi<N>().low, exact)), 0},
                        quadrant.shifted.bits()};
  if constexpr (IsWide) {
    // This sum is exact in either order, since `exact` has no bits below those of `second`.
    const auto second = wide_product(n, half_pi<N>().low);
    angle.rest = ordered_sum(exact, second.high);
    angle.rest.low = angle.rest.low + fma(n, third, second.low);
  }
  reduce_huge_lanes(a, N::is_f32 ? 0x1p17 : 0x1p30, angle);
  return angle;
}

/// sin(a + Quarters pi / 2), for a >= 0.
template <unsigned Quarters, class N>
DAVIT_NUMERIC N shifted_sine(N a) {
  const auto angle = reduce_angle<false>(a);
  const auto quadrant = angle.quadrant + Quarters;
  const N r = angle.rest.high;
  const N z = r * r;
  const N result =
      N::select((quadrant & 1U) == 0, fma(r * z, sin_tail(z), r), fma(z, cos_tail(z), 1));
  return flip(result, (quadrant >> 1) << (N::width - 1));
}

template <class N>
DAVIT_NUMERIC N sin(N x) {
  return flip(shifted_sine<0>(abs(x)), x.sign());
}

template <class N>
DAVIT_NUMERIC N cos(N x) {
  return shifted_sine<1>(abs(x));
}

template <class N>
DAVIT_NUMERIC N tan(N x) {
  const auto angle = reduce_angle<true>(abs(x));
  const N r = angle.rest.high;
  const N z = r * r;
  const auto t = ordered_sum(r, fma(r * z, tan_tail(z), fma(angle.rest.low, z, angle.rest.low)));
  // In an odd quadrant it is -1 / t. A step of Newton's method takes in the low part of t.
  const N inverse = reciprocal(-t.high);
  const N odd = fma(fma(inverse, t.low, fma(inverse, t.high, 1)), inverse, inverse);
  return flip(N::select((angle.quadrant & 1U) == 0, t.high, odd), x.sign());
}

} // namespace davit::numeric::math::detail

#endif
