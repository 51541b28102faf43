// lgamma. Its terms cancel, so they are kept wide until the last sum.
#ifndef DAVIT_NUMERIC_MATH_GAMMA_HPP
#define DAVIT_NUMERIC_MATH_GAMMA_HPP

#include <davit/numeric/math/logarithm.hpp>
#include <davit/numeric/math/whole.hpp>

namespace davit::numeric::math::detail {

/// lgamma(v) for a finite v > -1/2 other than zero.
template <class N>
DAVIT_NUMERIC Wide<N> wide_lgamma(N v) {
  // Below 5/2, lgamma(v) is lgamma(2 + t) - log(p), with |t| <= 1/2 and p one of 1, v and v (1 +
  // v).
  const auto is_tiny = v < 0.5;
  const auto is_near_two = v >= 1.5 && v < 2.5;
  const N rising = fma(v, v, v);
  const auto logarithm = wide_log(N::select(is_tiny, abs(rising), N::select(is_near_two, 1, v)));

  const auto is_large = v >= 2.5;
  Wide<N> first{0, 0};
  Wide<N> second{0, 0};
  if (N::any(!is_large)) {
    const N t = v - N::select(is_tiny, 0, N::select(is_near_two, 2, 1));
    const auto slope =
        wide_fma(t, lgamma_tail(t), wide_constant<N>(0x1.b0ee6072093cep-2, 0x1.6cb90701fbfabp-58));
    first = wide_product(t, slope.high);
    first.low = fma(t, slope.low, first.low);
    // What rounding took from v (1 + v). For the smallest v it is nothing to speak of.
    const N lost =
        flip(fma(v, v, v - rising), v.sign()) * reciprocal(at_least(abs(rising), 0x1p-64));
    second = {-logarithm.high, -(logarithm.low + N::select(is_tiny, lost, 0))};
  }
  if (N::any(is_large)) {
    // Stirling: (v - 1/2) (log(v) - 1) + (log(2 pi) - 1) / 2 + tail / v.
    const auto constant = wide_constant<N>(0x1.acfe390c97d69p-2, 0x1.3494bc9001442p-56);
    const auto a = ordered_sum(v, N(-0.5));
    const auto b = ordered_sum(logarithm.high - 1, logarithm.low);
    const auto product = wide_product(a.high, b.high);
    const N low = fma(a.high, b.low, fma(a.low, b.high, product.low));
    const N inverse = reciprocal(at_most(v, 0x1p60));
    const N tail = fma(inverse, stirling_tail(inverse * inverse), constant.low);
    first = {N::select(is_large, product.high, first.high), N::select(is_large, low, first.low)};
    second = {N::select(is_large, constant.high, second.high),
              N::select(is_large, tail, second.low)};
  }
  const auto sum = wide_sum(first.high, second.high);
  return {sum.high, sum.low + (first.low + second.low)};
}

template <class N>
DAVIT_NUMERIC N lgamma(N x) {
  const auto is_reflected = x <= -0.5;
  const auto direct = wide_lgamma(N::select(is_reflected, -x, x));
  N result = direct.high + direct.low;
  if (N::any(is_reflected)) {
    // lgamma(-a) = -lgamma(a) - log(a |sin(pi a)| / pi).
    const N d = abs(x + round_magnitude(-x));
    const N z = d * d;
    const N near = -x * d;
    const auto logarithm = wide_log(fma(-x, d, near * z * sinpi_tail(z)));
    const auto sum = wide_sum(direct.high, logarithm.high);
    const N reflected = -(sum.high + (sum.low + (direct.low + logarithm.low)));
    result = N::select(is_reflected, N::select(d == 0, N::infinity(), reflected), result);
  }
  return N::select(x == 0 || abs(x) == N::infinity() || direct.high == N::infinity(), N::infinity(),
                   result);
}

} // namespace davit::numeric::math::detail

#endif
