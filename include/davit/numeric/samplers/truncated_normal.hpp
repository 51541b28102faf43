// Truncated normals, by rejection from a normal, a flat or an exponential proposal (Robert, 1995).
// Whichever is chosen, over 47% of attempts are accepted. The last two measure from the bound that
// is nearer the mean, so they lose nothing however far out that is. It is the result itself that is
// compared with the bounds, so no rounding can take it outside.
#ifndef DAVIT_NUMERIC_SAMPLERS_TRUNCATED_NORMAL_HPP
#define DAVIT_NUMERIC_SAMPLERS_TRUNCATED_NORMAL_HPP

#include <davit/numeric/samplers/variates.hpp>

namespace davit::numeric::samplers {

template <class N>
struct TruncatedNormal {
  static constexpr FirstReads first_reads{true, false};
  static constexpr int words = two_fine_words<N>;
  static constexpr double from_normal = 0;
  static constexpr double from_flat = 1;
  static constexpr double from_exponential = 2;

  N low;
  N high;
  N proposal = 0;
  /// A proposed q gives the value origin + q step.
  N origin = 0;
  N step = 0;
  /// That is y = q stretch deviations from the bound, and is kept with the probability
  /// exp(-(y^2 / 2 + slope y + base)).
  N stretch = 0;
  N slope = 0;
  N base = 0;

  DAVIT_NUMERIC explicit TruncatedNormal(const N *given) : low(given[0]), high(given[1]) {
    const N mean = given[2];
    const N deviation = given[3];
    const auto is_downward = (low - mean) < (mean - high);
    const N near = N::select(is_downward, mean - high, low - mean) / deviation;
    const N width = (high - low) / deviation;
    const auto holds_mean = near < 0;
    const auto is_normal = holds_mean && width >= 2;
    proposal = from_normal;
    origin = mean;
    step = deviation;
    if (!N::any(!is_normal)) return;

    const N lead = 1 / (1 + near);
    const N rate = near + lead;
    const auto is_narrow = width * rate < 1.25;
    const auto is_flat = holds_mean || is_narrow;
    const N length = N::select(is_flat, high - low, deviation / rate);
    proposal = N::select(is_normal, from_normal, N::select(is_flat, from_flat, from_exponential));
    origin = N::select(is_normal, mean, N::select(is_downward, high, low));
    step = N::select(is_normal, deviation, N::select(is_downward, -length, length));
    stretch = N::select(is_flat, width, 1 / rate);
    slope = N::select(is_flat, near, -lead);
    base = N::select(is_flat && !holds_mean, 0, (slope * slope) * 0.5);
  }

  DAVIT_NUMERIC Trial<N> first(N normal, typename N::Bits /*word*/) const {
    return bounded(normal, proposal != from_normal);
  }

  DAVIT_NUMERIC Trial<N> attempt(const typename N::Bits *word) const {
    const auto is_normal = proposal == from_normal;
    N q = 0;
    auto is_rejected = never<N>();
    if (N::any(!is_normal)) {
      q = N::select(proposal == from_flat, fine_fraction<N>(word), exponential(word));
      const N y = q * stretch;
      const N excess = fma(y, fma(y, 0.5, slope), base);
      const auto fails = -positive_log(fraction<N>(word[1])) < excess;
      is_rejected = fails && !is_normal;
    }
    if (N::any(is_normal)) q = N::select(is_normal, normal_of<N>(word), q);
    return bounded(q, is_rejected);
  }

private:
  /// From a signed fraction. A plain one rounds to 1 in f32, and would give the bound itself once
  /// in 2^25 draws: a half-normal of exactly 0.
  static DAVIT_NUMERIC N exponential(const typename N::Bits *word) {
    if constexpr (N::is_f32)
      return exponential_of(flip(fine_fraction<N>(word) * 0.5, top_bit<N>(word[3])));
    else
      return exponential_of(signed_fraction<N>(word[0]));
  }

  DAVIT_NUMERIC Trial<N> bounded(N q, typename N::Mask is_rejected) const {
    const N x = fma(q, step, origin);
    return {x, is_rejected || x < low || x > high};
  }
};

} // namespace davit::numeric::samplers

#endif
