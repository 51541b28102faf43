// Two vectors as one value of an operation set.
//
// A math function is one long chain of operations, each waiting for the last, and the processor
// looks too little ahead to start on the next vector meanwhile. A pair puts two chains side by
// side.
#pragma once

#include "cpu/vectors.hpp"

namespace davit::cpu::DAVIT_SIMD_LEVEL {

template <class Vector>
struct VectorPair {
  Vector first;
  Vector second;
};

#define DAVIT_PAIR_UNARY(name, call)                            \
  template <class Vector>                                       \
  DAVIT_NUMERIC VectorPair<Vector> name(VectorPair<Vector> a) { \
    return {call(a.first), call(a.second)};                     \
  }
DAVIT_PAIR_UNARY(operator-, -)
DAVIT_PAIR_UNARY(operator~, ~)
DAVIT_PAIR_UNARY(operator!, !)
DAVIT_PAIR_UNARY(exact_reciprocal, numeric::exact_reciprocal)
#undef DAVIT_PAIR_UNARY

// Between two pairs, and between a pair and a number.
#define DAVIT_PAIR_OPERATOR(op)                                                                \
  template <class Vector>                                                                      \
  DAVIT_NUMERIC auto operator op(VectorPair<Vector> a, VectorPair<Vector> b) {                 \
    return VectorPair<decltype(a.first op b.first)>{a.first op b.first, a.second op b.second}; \
  }                                                                                            \
  template <class Vector>                                                                      \
  DAVIT_NUMERIC auto operator op(VectorPair<Vector> a, unsigned b) {                           \
    return VectorPair<decltype(a.first op b)>{a.first op b, a.second op b};                    \
  }
// clang-format off
DAVIT_PAIR_OPERATOR(+) DAVIT_PAIR_OPERATOR(-) DAVIT_PAIR_OPERATOR(*) DAVIT_PAIR_OPERATOR(&)
DAVIT_PAIR_OPERATOR(^) DAVIT_PAIR_OPERATOR(<<) DAVIT_PAIR_OPERATOR(>>) DAVIT_PAIR_OPERATOR(&&)
DAVIT_PAIR_OPERATOR(||) DAVIT_PAIR_OPERATOR(<) DAVIT_PAIR_OPERATOR(<=) DAVIT_PAIR_OPERATOR(>)
DAVIT_PAIR_OPERATOR(>=) DAVIT_PAIR_OPERATOR(==) DAVIT_PAIR_OPERATOR(!=)
// clang-format on
#undef DAVIT_PAIR_OPERATOR

#define DAVIT_PAIR_EXACT(name)                                                        \
  template <class Vector>                                                             \
  DAVIT_NUMERIC VectorPair<Vector> name(VectorPair<Vector> a, VectorPair<Vector> b) { \
    return {numeric::name(a.first, b.first), numeric::name(a.second, b.second)};      \
  }
                DAVIT_PAIR_EXACT(exact_add) DAVIT_PAIR_EXACT(exact_multiply)
                    DAVIT_PAIR_EXACT(exact_divide)
#undef DAVIT_PAIR_EXACT

    // As numeric::ScalarMath, where Half is the set for one vector.
    template <class Half>
    struct PairMath {
  using Scalar = typename Half::Scalar;
  using Lane = typename Half::Lane;
  using Real = VectorPair<typename Half::Real>;
  using Bits = VectorPair<typename Half::Bits>;
  using Mask = VectorPair<typename Half::Mask>;
  static constexpr int lanes = 2 * Half::lanes;
  static constexpr bool has_scale = Half::has_scale;

  static DAVIT_NUMERIC Real splat(Scalar value) { return {Half::splat(value), Half::splat(value)}; }
  static DAVIT_NUMERIC bool any(Mask mask) { return Half::any(mask.first || mask.second); }

#define DAVIT_ON_BOTH(Result, name)                                   \
  template <class... Pairs>                                           \
  static DAVIT_NUMERIC Result name(Pairs... pairs) {                  \
    return {Half::name(pairs.first...), Half::name(pairs.second...)}; \
  }
  DAVIT_ON_BOTH(Bits, to_bits)
  DAVIT_ON_BOTH(Real, from_bits)
  DAVIT_ON_BOTH(Real, from_top)
  DAVIT_ON_BOTH(Real, fma)
  DAVIT_ON_BOTH(Real, sqrt)
  DAVIT_ON_BOTH(Real, abs)
  DAVIT_ON_BOTH(Real, select)
  DAVIT_ON_BOTH(Real, at_most)
  DAVIT_ON_BOTH(Real, at_least)
  DAVIT_ON_BOTH(Real, clamp)
  DAVIT_ON_BOTH(Real, scale)
#undef DAVIT_ON_BOTH
};

} // namespace davit::cpu::DAVIT_SIMD_LEVEL
