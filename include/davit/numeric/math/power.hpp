// pow and hypot.
#ifndef DAVIT_NUMERIC_MATH_POWER_HPP
#define DAVIT_NUMERIC_MATH_POWER_HPP

#include <davit/numeric/math/exponential.hpp>
#include <davit/numeric/math/logarithm.hpp>

namespace davit::numeric::math::detail {

/// a^y for a >= 0. Before its last rounding it errs by under half an ulp, so a result that the type
/// holds is exact.
template <class N>
DAVIT_NUMERIC N power_of_magnitude(N a, N y) {
  const auto logarithm = wide_log(a);
  const N high = N::select(a < N::infinity(), N::select(a == 0, -N::infinity(), logarithm.high), a);
  const auto product = wide_product(y, high);
  const N low = N::select(abs(product.high) < exp_reach<N>, fma(y, logarithm.low, product.low), 0);
  // These two give 1 even if the other operand is infinite or a NaN.
  const N exponent = N::select(y == 0 || a == 1, 0, product.high);
  const auto parts = exp_parts(clamp(exponent, -exp_reach<N>, exp_reach<N>), low);
  const auto head = ordered_sum(N(1), parts.exact);
  return scale(head.high + (head.low + exp_rest(parts)), parts.n);
}

template <class N>
DAVIT_NUMERIC N general_power(N x, N y) {
  N result = power_of_magnitude(abs(x), y);
  if (N::any(x <= 0)) {
    const N size = abs(y);
    const N half = size * 0.5;
    const auto is_whole = round_magnitude(size) == size;
    result = N::select(is_whole && round_magnitude(half) != half, flip(result, x.sign()), result);
    result = N::select(!is_whole && x < 0 && x > -N::infinity(), N::nan(), result);
  }
  return result;
}

/// Squares and cubes are products by definition, so that they may be written as such.
template <class N>
DAVIT_NUMERIC N pow(N x, N y) {
  const N square = x * x;
  const N product = N::select(y == 2, square, square * x);
  const auto is_general = y != 2 && y != 3;
  if (!N::any(is_general)) return product;
  return N::select(is_general, general_power(x, y), product);
}

template <class N>
DAVIT_NUMERIC N hypot(N x, N y) {
  const N a = abs(x);
  const N b = abs(y);
  const auto is_swapped = a < b;
  const N large = N::select(is_swapped, b, a);
  // A power of two near the larger one keeps the squares in range. Its inverse is normal too.
  const N unit =
      N::from_bits(N::top(at_most(at_least(large, N::least_normal), 1 / N::least_normal).bits()));
  const N inverse = N::from_bits(N(1).bits() + N(1).bits() - unit.bits());
  const N u = large * inverse;
  const N v = N::select(is_swapped, a, b) * inverse;
  const N result = sqrt_or_zero(fma(u, u, v * v)) * unit;
  return N::select(a == N::infinity() || b == N::infinity(), N::infinity(), result);
}

} // namespace davit::numeric::math::detail

#endif
