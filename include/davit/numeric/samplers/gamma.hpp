// Marsaglia and Tsang's gamma (2000), and what is made of it.
//
// Below a shape a of 1, a value is one of shape a + 1 times exp(-e / a), for an exponential e. That
// factor underflows for small shapes, so ratios of gammas combine its logarithms first.
#ifndef DAVIT_NUMERIC_SAMPLERS_GAMMA_HPP
#define DAVIT_NUMERIC_SAMPLERS_GAMMA_HPP

#include <davit/numeric/samplers/variates.hpp>

namespace davit::numeric::samplers {

template <class N>
struct GammaShape {
  N d;
  N c;
  /// 1 / a below 1, and else 0.
  N boost;

  DAVIT_NUMERIC explicit GammaShape(N a)
      : d(a + N::select(a < 1, 2.0 / 3, -1.0 / 3)), c(reciprocal(sqrt(limited(d * 9)))),
        boost(N::select(a < 1, reciprocal(limited(a)), 0)) {}

  /// A value with no factor yet. It is d (1 + t)^3, and is kept with the probability
  /// exp(3 d (log(1 + t) - t + t^2 / 2 - t^3 / 3)). A small t gets forms in which nothing cancels.
  DAVIT_NUMERIC Trial<N> trial(N normal, typename N::Bits word) const {
    const N t = c * normal;
    const N w = t + 1;
    const N s = w - 1;
    const N square = t * t;
    const auto is_small = abs(t) < (N::is_f32 ? 0x1p-6 : 0x1p-10);
    const N rest = N::select(is_small, (square * square) * horner(t, -0.25, 0.2),
                             fma(s, horner(s, -1, 0.5, -1.0 / 3), positive_log(w)));
    const auto fails = positive_log(fraction<N>(word)) > (d * 3) * rest;
    return {N::select(is_small, fma(d, t * horner(t, 3, 3, 1), d), d * ((w * w) * w)),
            fails || w <= 0};
  }

  /// These two share four words.
  DAVIT_NUMERIC Trial<N> trial(const typename N::Bits *word) const {
    return trial(normal_of<N>(word), word[2]);
  }
  static DAVIT_NUMERIC N exponential(const typename N::Bits *word) {
    return exponential_of(signed_fraction<N>(word[3]));
  }
};

template <class N>
struct Gamma {
  static constexpr FirstReads first_reads{true, true};
  static constexpr int words = 4;

  GammaShape<N> shape;
  N scale;

  DAVIT_NUMERIC Gamma(N a, N times) : shape(a), scale(times) {}
  DAVIT_NUMERIC explicit Gamma(const N *given) : Gamma(given[0], given[1]) {}

  DAVIT_NUMERIC Trial<N> first(N normal, typename N::Bits word) const {
    const Trial<N> trial = shape.trial(normal, word);
    return {trial.value * scale, trial.is_rejected || shape.boost > 0};
  }

  DAVIT_NUMERIC Trial<N> attempt(const typename N::Bits *word) const {
    const Trial<N> trial = shape.trial(word);
    // The factor's root, since the whole might underflow where a large scale would bring it back.
    N root = 1;
    if (N::any(shape.boost > 0)) root = exp(-shape.exponential(word) * (shape.boost * 0.5));
    return {(trial.value * root) * (scale * root), trial.is_rejected};
  }
};

template <class N>
struct ChiSquare : Gamma<N> {
  DAVIT_NUMERIC explicit ChiSquare(const N *given) : Gamma<N>(given[0] * 0.5, 2) {}
};

/// x / (x + y), for two gammas. An attempt is accepted if both are.
template <class N>
struct Beta {
  static constexpr FirstReads first_reads{false, false};
  static constexpr int words = 8;

  GammaShape<N> a;
  GammaShape<N> b;
  /// The boosts as multiples of 1 / least, which cannot overflow.
  N least;
  N a_boost;
  N b_boost;

  DAVIT_NUMERIC explicit Beta(const N *given)
      : a(given[0]), b(given[1]), least(N::select(given[0] < given[1], given[0], given[1])),
        a_boost(N::select(given[0] < 1, least / given[0], 0)),
        b_boost(N::select(given[1] < 1, least / given[1], 0)) {}

  DAVIT_NUMERIC Trial<N> attempt(const typename N::Bits *word) const {
    const Trial<N> one = a.trial(word);
    const Trial<N> other = b.trial(word + 4);
    // Halved, so that their sum is finite.
    N x = one.value * 0.5;
    N y = other.value * 0.5;
    if (N::any(least < 1)) {
      const N gap = fma(a.exponential(word), a_boost, -b.exponential(word + 4) * b_boost) / least;
      const N factor = exp(-abs(gap));
      x = N::select(gap > 0, x * factor, x);
      y = N::select(gap > 0, y, y * factor);
    }
    return {x / (x + y), one.is_rejected || other.is_rejected};
  }
};

/// A normal over the root of a gamma whose mean is 1.
template <class N>
struct StandardT {
  static constexpr FirstReads first_reads{false, false};
  static constexpr int words = 6;

  N a;
  GammaShape<N> shape;

  DAVIT_NUMERIC explicit StandardT(const N *given) : a(given[0] * 0.5), shape(a) {}

  DAVIT_NUMERIC Trial<N> attempt(const typename N::Bits *word) const {
    const Trial<N> gamma = shape.trial(word);
    N x = normal_of<N>(word + 4) * sqrt(limited(a / gamma.value));
    // The factor may be infinite.
    if (N::any(shape.boost > 0))
      x = N::select(x == 0, x, x * exp(shape.exponential(word) * (shape.boost * 0.5)));
    return {x, gamma.is_rejected};
  }
};

} // namespace davit::numeric::samplers

#endif
