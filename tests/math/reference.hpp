// Judges a result by the system's own math library, in a wider type.
#pragma once

#include "functions.hpp"

#include <cmath>

namespace math_tests {
namespace system_math {

// NOLINTBEGIN(misc-unused-using-decls): the table names them
using std::acos, std::asin, std::atan, std::atan2, std::cos, std::cosh, std::erf, std::erfc,
    std::exp, std::exp2, std::expm1, std::hypot, std::lgamma, std::log, std::log10, std::log1p,
    std::log2, std::pow, std::sin, std::sinh, std::tan, std::tanh;
// NOLINTEND(misc-unused-using-decls)

// C has none. Newton's method, on log(erfc) where erf is too flat.
template <class Wide>
DAVIT_NUMERIC Wide erfinv(Wide x) {
#ifdef __CUDA_ARCH__
  return ::erfinv(x);
#else
  const Wide a = std::abs(x);
  if (!(a < 1)) return a == 1 ? x * INFINITY : NAN;
  Wide y = a < 0.5 ? a : std::sqrt(-log(1 - a));
  for (int step = 0; step < 6; ++step) {
    const Wide slope = static_cast<Wide>(1.1283791670955125739L) * exp(-y * y);
    y += a < 0.5 ? (a - erf(y)) / slope : log(erfc(y) / (1 - a)) * erfc(y) / slope;
  }
  return std::copysign(y, x);
#endif
}

#define MATH_REFERENCE(name, arity) \
  case MathFunction::name: return name(MATH_OPERANDS_##arity);

template <class Wide>
static DAVIT_NUMERIC_RARE Wide reference(MathFunction function, Wide x, Wide y) {
  switch (function) { DAVIT_MATH_FUNCTIONS(MATH_REFERENCE) }
  return 0;
}

} // namespace system_math

// In ulps of the true value. A wrong sign, NaN, pole or exact zero is an infinite error.
template <class Wide, class Real>
DAVIT_NUMERIC float error_of(MathFunction function, Sample<Real> input, Real result) {
  constexpr int fraction_bits = sizeof(Real) == 4 ? 23 : 52;
  constexpr int overflow = sizeof(Real) == 4 ? 128 : 1024;
  const Wide exact = system_math::reference<Wide>(function, input.x, input.y);
  if (std::isnan(exact) || std::isnan(result))
    return std::isnan(exact) && std::isnan(result) ? 0 : INFINITY;

  // Between its negative poles lgamma has zeros, near which its error is absolute.
  const bool is_absolute = function == MathFunction::lgamma && input.x < 0 && std::abs(exact) < 1;
  if (!is_absolute && std::signbit(exact) != std::signbit(result)) return INFINITY;
  if (std::isinf(exact) || exact == 0) return result == exact ? 0 : INFINITY;

  // An overflow counts as the first number past the range.
  const Wide top = std::ldexp(Wide{1}, overflow);
  const Wide wanted = std::fmax(-top, std::fmin(exact, top));
  const Wide got = std::fmax(-top, std::fmin(Wide{result}, top));
  int exponent = is_absolute ? 0 : std::ilogb(wanted);
  if (exponent < 2 - overflow) exponent = 2 - overflow;
  if (exponent == overflow) --exponent;
  return static_cast<float>(std::ldexp(std::abs(got - wanted), fraction_bits - exponent));
}

} // namespace math_tests
