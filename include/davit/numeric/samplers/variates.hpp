// What samplers are made of. Every constant, and the order of every operation, in this folder is
// part of the frozen stream: see docs/random.md.
//
// A sampler is a template over a Number, which may be a vector. Its constructor works out all that
// follows from the parameters. Attempt 0, if it has one, is `first(normal, word)`, whose inputs
// neighbouring elements make together. A later one is `attempt(words)`, on words of the element's
// own. NaN parameters must give a NaN that is not rejected, so tests are written as rejections.
#ifndef DAVIT_NUMERIC_SAMPLERS_VARIATES_HPP
#define DAVIT_NUMERIC_SAMPLERS_VARIATES_HPP

#include <davit/numeric/math/exponential.hpp>
#include <davit/numeric/math/logarithm.hpp>
#include <davit/numeric/normal.hpp>

namespace davit::numeric::samplers {

using math::detail::exp;
using math::detail::horner;
using math::detail::Number;

/// What attempt 0 reads. With neither, there is no such attempt.
struct FirstReads {
  bool normal;
  bool word;
};

template <class N>
struct Trial {
  N value;
  typename N::Mask is_rejected;
};

/// The mask with no lane set.
template <class N>
DAVIT_NUMERIC typename N::Mask never() {
  return N(0) != 0;
}

/// math::log, in fewer steps, for a positive x that is neither subnormal nor infinite.
template <class N>
DAVIT_NUMERIC N positive_log(N x) {
  const auto e = math::detail::log_exponent(x);
  const N f = N::from_bits(x.bits() - e) - 1;
  const auto rest = math::detail::log_rest(f);
  return fma(N::from_top(e), 0x1.62e42fefa39efp-1 * N::epsilon, fma(rest.first, rest.second, f));
}

/// Within the range of `sqrt` and `reciprocal`.
template <class N>
DAVIT_NUMERIC N limited(N x) {
  return clamp(x, N::is_f32 ? 0x1p-100 : 0x1p-1000, N::is_f32 ? 0x1p100 : 0x1p1000);
}

/// For |x| up to 2^(fraction_bits - 1).
template <class N>
DAVIT_NUMERIC N floor_of(N x) {
  const N nearest = math::detail::Whole<N, 0>::nearest(x).value();
  return N::select(nearest > x, nearest - 1, nearest);
}

template <class N>
constexpr double word_scale = N::is_f32 ? 0x1p-32 : 0x1p-64;

template <class N>
DAVIT_NUMERIC N from_word(typename N::Bits word) {
  return N::of(N::Operations::from_unsigned(word));
}

template <class N>
DAVIT_NUMERIC typename N::Bits top_bit(typename N::Bits word) {
  return N::from_bits(word).sign();
}

/// In (0, 1].
template <class N>
DAVIT_NUMERIC N fraction(typename N::Bits word) {
  return fma(from_word<N>(word), word_scale<N>, word_scale<N> / 2);
}

/// The same, and down to 2^-65 in f32 too, for which it also reads the next word but one.
template <class N>
DAVIT_NUMERIC N fine_fraction(const typename N::Bits *word) {
  if constexpr (N::is_f32)
    return fma(from_word<N>(word[0]), 0x1p-32, fma(from_word<N>(word[2]), 0x1p-64, 0x1p-65));
  else
    return fraction<N>(word[0]);
}

/// How many words an attempt needs to take a fine fraction from each of its first two.
template <class N>
constexpr int two_fine_words = N::is_f32 ? 4 : 2;

/// In [-1/2, 1/2], and never 0. It stands for the fraction y, or 1 + y if it is negative, so both
/// ends of the unit interval are near zero, where floats are dense.
template <class N>
DAVIT_NUMERIC N signed_fraction(typename N::Bits word) {
  N whole = 0;
  if constexpr (N::is_f32) {
    whole = N::from_top(word);
  } else {
    const auto negative = word >> 63;
    whole = flip(from_word<N>((word ^ -negative) + negative), top_bit<N>(word));
  }
  return fma(whole, word_scale<N>, word_scale<N> / 2);
}

/// What a signed fraction stands for, rounded.
template <class N>
DAVIT_NUMERIC N unit_of(N y) {
  return y + N::select(y < 0, 1, 0);
}

/// -log of what a signed fraction stands for. What the rounding of 1 + y lost is put back.
template <class N>
DAVIT_NUMERIC N exponential_of(N y) {
  const N one = N::select(y < 0, 1, 0);
  const N u = y + one;
  return ((u - one) - y) - positive_log(u);
}

/// The even element of a Box-Muller pair, from two words.
template <class N>
DAVIT_NUMERIC N normal_of(const typename N::Bits *word) {
  using Math = typename N::Operations;
  return N::of(normal_radius<Math>(word[0])) * N::of(normal_direction<Math>(word[1]).even);
}

} // namespace davit::numeric::samplers

#endif
