// Rough forms that hold the place of the functions that are not written yet.
#ifndef DAVIT_NUMERIC_MATH_ROUGH_HPP
#define DAVIT_NUMERIC_MATH_ROUGH_HPP

#include <davit/numeric/math/number.hpp>

namespace davit::numeric::math::detail {

template <class N>
DAVIT_NUMERIC N exp(N x) {
  x = clamp(x, N::is_f32 ? -104 : -746, N::is_f32 ? 89 : 710);
  const N shift = 1.5 / N::epsilon + 2 * N::bias;
  const N m = fma(x, 1.4426950408889634, shift);
  const N r = fma(m - shift, -0.6931471805599453, x);
  const auto half = N::top(m.bits() << (N::fraction_bits - 1));
  return horner(r, 1, 1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040) *
         N::from_bits(half) * N::from_bits((m.bits() << N::fraction_bits) - half);
}
template <class N>
DAVIT_NUMERIC N log(N x) {
  const auto e = N::top(x.bits() - N(0.7071).bits());
  const N m = N::from_bits(x.bits() - e);
  const N s = (m - 1) / (m + 1);
  return fma(N::of(N::Operations::from_top(e)), 0.6931471805599453 * N::epsilon,
             s * horner(s * s, 2, 2. / 3, 2. / 5, 2. / 7, 2. / 9));
}
template <class N>
DAVIT_NUMERIC N tanh(N x) {
  return 1 - 2 / (exp(x + x) + 1);
}
template <class N>
DAVIT_NUMERIC N exp2(N x) {
  return x;
}
template <class N>
DAVIT_NUMERIC N expm1(N x) {
  return x;
}
template <class N>
DAVIT_NUMERIC N log2(N x) {
  return x;
}
template <class N>
DAVIT_NUMERIC N log10(N x) {
  return x;
}
template <class N>
DAVIT_NUMERIC N log1p(N x) {
  return x;
}
template <class N>
DAVIT_NUMERIC N sin(N x) {
  return x;
}
template <class N>
DAVIT_NUMERIC N cos(N x) {
  return x;
}
template <class N>
DAVIT_NUMERIC N tan(N x) {
  return x;
}
template <class N>
DAVIT_NUMERIC N asin(N x) {
  return x;
}
template <class N>
DAVIT_NUMERIC N acos(N x) {
  return x;
}
template <class N>
DAVIT_NUMERIC N atan(N x) {
  return x;
}
template <class N>
DAVIT_NUMERIC N sinh(N x) {
  return x;
}
template <class N>
DAVIT_NUMERIC N cosh(N x) {
  return x;
}
template <class N>
DAVIT_NUMERIC N erf(N x) {
  return x;
}
template <class N>
DAVIT_NUMERIC N erfc(N x) {
  return x;
}
template <class N>
DAVIT_NUMERIC N erfinv(N x) {
  return x;
}
template <class N>
DAVIT_NUMERIC N lgamma(N x) {
  return x;
}
template <class N>
DAVIT_NUMERIC N atan2(N x, N y) {
  return x + y;
}
template <class N>
DAVIT_NUMERIC N hypot(N x, N y) {
  return x + y;
}
template <class N>
DAVIT_NUMERIC N pow(N x, N y) {
  return exp(y * log(x));
}

} // namespace davit::numeric::math::detail

#endif
