// The math functions of formulas, with the same bits on every device: math::exp<Math32>(x),
// math::pow<Math64>(x, y), and the others of math/list.hpp.
//
// Each is written once over an operation set, from correctly rounded operations alone. Every
// constant, and the order of every operation, is frozen. A NaN result may be any NaN. Subnormals
// must be kept, so do not compile these with --use_fast_math or -ftz=true.
#ifndef DAVIT_NUMERIC_MATH_HPP
#define DAVIT_NUMERIC_MATH_HPP

#include <davit/numeric/math/error_function.hpp>
#include <davit/numeric/math/exponential.hpp>
#include <davit/numeric/math/gamma.hpp>
#include <davit/numeric/math/hyperbolic.hpp>
#include <davit/numeric/math/inverse_trigonometric.hpp>
#include <davit/numeric/math/list.hpp>
#include <davit/numeric/math/logarithm.hpp>
#include <davit/numeric/math/power.hpp>
#include <davit/numeric/math/trigonometric.hpp>

namespace davit::numeric::math {

#define DAVIT_MATH_DEFINE_1(name)                                 \
  template <class Math>                                           \
  DAVIT_NUMERIC typename Math::Real name(typename Math::Real x) { \
    return detail::name(detail::Number<Math>::of(x)).value;       \
  }
#define DAVIT_MATH_DEFINE_2(name)                                                        \
  template <class Math>                                                                  \
  DAVIT_NUMERIC typename Math::Real name(typename Math::Real x, typename Math::Real y) { \
    return detail::name(detail::Number<Math>::of(x), detail::Number<Math>::of(y)).value; \
  }
#define DAVIT_MATH_DEFINE(name, arity) DAVIT_MATH_DEFINE_##arity(name)
DAVIT_MATH_FUNCTIONS(DAVIT_MATH_DEFINE)
#undef DAVIT_MATH_DEFINE
#undef DAVIT_MATH_DEFINE_1
#undef DAVIT_MATH_DEFINE_2

} // namespace davit::numeric::math

#endif
