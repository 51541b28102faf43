// The math functions by number, on one value, and what each promises.
#pragma once

#include "core/layout/math_function.hpp"
#include "samples.hpp"

#include <davit/numeric/math.hpp>

namespace math_tests {

using davit::MathFunction;

struct Function {
  MathFunction id;
  const char *name;
  int arity;

  // In ulps.
  constexpr double bound() const {
    return id == MathFunction::erfc || id == MathFunction::erfinv || id == MathFunction::pow ? 4
                                                                                             : 2;
  }
};

#define MATH_ROW(name, arity) {MathFunction::name, #name, arity},
constexpr Function functions[] = {DAVIT_MATH_FUNCTIONS(MATH_ROW)};

#define MATH_OPERANDS_1 x
#define MATH_OPERANDS_2 x, y
#define MATH_CASE(name, arity) \
  case MathFunction::name: return davit::numeric::math::name<Math>(MATH_OPERANDS_##arity);

template <class Real>
static DAVIT_NUMERIC_RARE Real evaluate(MathFunction function, Real x, Real y = 0) {
  using Math =
      std::conditional_t<sizeof(Real) == 4, davit::numeric::Math32, davit::numeric::Math64>;
  switch (function) { DAVIT_MATH_FUNCTIONS(MATH_CASE) }
  return 0;
}

} // namespace math_tests
