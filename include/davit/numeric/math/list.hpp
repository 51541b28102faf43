// The math functions, as X(name, arity). Every other list of them follows from this one.
#ifndef DAVIT_NUMERIC_MATH_LIST_HPP
#define DAVIT_NUMERIC_MATH_LIST_HPP

// clang-format off
#define DAVIT_MATH_FUNCTIONS(X)                                                                    \
  X(exp, 1) X(exp2, 1) X(expm1, 1) X(log, 1) X(log2, 1) X(log10, 1) X(log1p, 1)                    \
  X(sin, 1) X(cos, 1) X(tan, 1) X(asin, 1) X(acos, 1) X(atan, 1)                                   \
  X(sinh, 1) X(cosh, 1) X(tanh, 1) X(erf, 1) X(erfc, 1) X(erfinv, 1) X(lgamma, 1)                  \
  X(atan2, 2) X(hypot, 2) X(pow, 2)
// clang-format on

#endif
