// The samplers that are a function of one word, or of one normal.
#ifndef DAVIT_NUMERIC_SAMPLERS_INVERSION_HPP
#define DAVIT_NUMERIC_SAMPLERS_INVERSION_HPP

#include <davit/numeric/samplers/variates.hpp>

namespace davit::numeric::samplers {

/// Gives Sampler::at(y) for a signed fraction y. One word would leave the tails coarse and end them
/// early, so a y near zero is rejected, and the next attempt draws from that stretch alone.
template <class N, class Sampler>
struct Inversion { // NOLINT(bugprone-crtp-*)
  static constexpr FirstReads first_reads{false, true};
  static constexpr int words = two_fine_words<N>;
  static constexpr double tail = 0x1p-16;

  DAVIT_NUMERIC Trial<N> first(N /*normal*/, typename N::Bits word) const {
    const N y = signed_fraction<N>(word);
    return {sampler().at(y), abs(y) < tail};
  }

  DAVIT_NUMERIC Trial<N> attempt(const typename N::Bits *word) const {
    return {sampler().at(flip(fine_fraction<N>(word) * tail, top_bit<N>(word[1]))), never<N>()};
  }

private:
  DAVIT_NUMERIC const Sampler &sampler() const { return static_cast<const Sampler &>(*this); }
};

template <class N>
struct Exponential : Inversion<N, Exponential<N>> {
  N scale;

  DAVIT_NUMERIC explicit Exponential(const N *given) : scale(given[0]) {}
  DAVIT_NUMERIC N at(N y) const { return exponential_of(y) * scale; }

  /// Outside the tails, the rounding of 1 + y is not worth a tenth of the time.
  DAVIT_NUMERIC Trial<N> first(N /*normal*/, typename N::Bits word) const {
    const N y = signed_fraction<N>(word);
    return {-positive_log(unit_of(y)) * scale, abs(y) < Exponential::tail};
  }
};

template <class N>
struct Weibull : Inversion<N, Weibull<N>> {
  N power;

  DAVIT_NUMERIC explicit Weibull(const N *given) : power(reciprocal(limited(given[0]))) {}
  DAVIT_NUMERIC N at(N y) const { return exp(positive_log(exponential_of(y)) * power); }
};

/// Moves and scales Sampler::standard(y).
template <class N, class Sampler>
struct Located : Inversion<N, Sampler> {
  N location;
  N scale;

  // NOLINTNEXTLINE(bugprone-crtp-*): the samplers inherit it, with its access.
  DAVIT_NUMERIC explicit Located(const N *given) : location(given[0]), scale(given[1]) {}
  DAVIT_NUMERIC N at(N y) const { return fma(Sampler::standard(y), scale, location); }
};

template <class N>
struct Cauchy : Located<N, Cauchy<N>> {
  using Located<N, Cauchy>::Located;

  /// cot(pi y), by the normal's polynomials.
  static DAVIT_NUMERIC N standard(N y) {
    using Math = typename N::Operations;
    using Formula = NormalFormula<typename N::Scalar>;
    const N turn = y * 0.5;
    const auto square = (turn * turn).value;
    return N::of(Formula::template cosine<Math>(square)) *
           reciprocal(N::of(Formula::template sine<Math>(square)) * turn);
  }
};

template <class N>
struct Laplace : Located<N, Laplace<N>> {
  using Located<N, Laplace>::Located;

  static DAVIT_NUMERIC N standard(N y) { return flip(positive_log(abs(y) * 2), y.sign()); }
};

template <class N>
struct Gumbel : Located<N, Gumbel<N>> {
  using Located<N, Gumbel>::Located;

  static DAVIT_NUMERIC N standard(N y) { return -positive_log(exponential_of(y)); }
};

template <class N>
struct Logistic : Located<N, Logistic<N>> {
  using Located<N, Logistic>::Located;

  static DAVIT_NUMERIC N standard(N y) {
    return flip(positive_log((1 - abs(y)) * reciprocal(abs(y))), y.sign());
  }
};

template <class N>
struct Lognormal {
  static constexpr FirstReads first_reads{true, false};
  static constexpr int words = 0;

  N mean;
  N sigma;

  DAVIT_NUMERIC explicit Lognormal(const N *given) : mean(given[0]), sigma(given[1]) {}
  DAVIT_NUMERIC Trial<N> first(N normal, typename N::Bits /*word*/) const {
    return {exp(fma(normal, sigma, mean)), never<N>()};
  }
};

} // namespace davit::numeric::samplers

#endif
