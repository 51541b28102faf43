// What the samplers of counts share: a search for small means, and Hörmann's transformed rejection
// (1993) for the others.
#ifndef DAVIT_NUMERIC_SAMPLERS_COUNT_PARTS_HPP
#define DAVIT_NUMERIC_SAMPLERS_COUNT_PARTS_HPP

#include <davit/numeric/samplers/variates.hpp>

namespace davit::numeric::samplers {

/// What a sampler of counts makes of its f64 parameters, before it has a working type.
struct CountPlan {
  /// For its constructor.
  double given[2];
  /// The result is base + sign count.
  i64 base;
  i32 sign;
  /// Whether it works in f64, since f32 could not tell the likely counts apart well enough.
  i32 is_wide;
};

/// The count is the sum of two whole numbers, which together may have more bits than an N.
template <class N>
struct CountTrial {
  N whole;
  N offset;
  typename N::Mask is_rejected;
};

constexpr double least_rejected_mean = 10;
constexpr double least_wide_mean = 0x1p16;
constexpr double root_two_pi = 0x1.40d931ff62706p+1;

/// A fraction of 48 bits, from which masses are taken. It keeps its rounding errors in a second
/// float, so even a tiny mass gets its own share.
template <class N>
struct Remainder {
  N high;
  N low;
  typename N::Mask is_open;

  /// Closes the lanes that this mass uses up, and says whether any is left.
  DAVIT_NUMERIC bool outlasts(N mass) {
    const N rest = high - mass;
    low = low + ((high - rest) - mass);
    high = rest;
    is_open = is_open && high >= -low;
    return N::any(is_open);
  }
};

/// Inversion from 0 upward, in f32, for the lanes that are open. A count k has `ratio` / k times
/// the mass of the one before, and with HasTrials, times the trials that were left.
///
/// The masses are scaled to add up to a little under 1, whatever their errors, and the rest is
/// rejected.
template <bool HasTrials, class N>
DAVIT_NUMERIC CountTrial<N> search(N mass, N ratio, N trials, const typename N::Bits *word,
                                   typename N::Mask is_open) {
  Remainder<N> left{N::from_small(word[0] >> 8) * 0x1p-24, N::from_small(word[1] >> 8) * 0x1p-48,
                    is_open};
  mass = mass * (1 - 0x1p-16);
  N count = 0;
  // Most searches end in these steps, which on a GPU have their reciprocals as constants.
  constexpr int first_steps = 16;
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
  for (int k = 0; k < first_steps; ++k) {
    if (!left.outlasts(mass)) return {0, count, left.is_open};
    mass = mass * ((HasTrials ? (trials - k) * ratio : ratio) * (1.0 / (k + 1)));
    count = N::select(left.is_open, k + 1, count);
  }
  for (N k = first_steps; left.outlasts(mass) && N::any(k < 64); k = k + 1) {
    mass = mass * ((HasTrials ? (trials - k) * ratio : ratio) * reciprocal(k + 1));
    count = N::select(left.is_open, k + 1, count);
  }
  return {0, count, left.is_open};
}

/// log(gamma(x)) less Stirling's formula, within 4e-8 for every whole x from 1.
template <class N>
DAVIT_NUMERIC N stirling_rest(N x) {
  const N r = reciprocal(x);
  return r * horner(r * r, 1.0 / 12, -0x1.6bac16p-9, 0x1.7aa3fap-11, -0x1.cc418ap-13);
}

/// A mean, for the logarithms of masses near it. The usual formula takes those as differences of
/// terms as large as mean log(mean). Loader's (2000) has no large terms.
template <class N>
struct Deviance {
  N mean = 0;
  N inverse = 0;

  DAVIT_NUMERIC void set(N value) {
    mean = value;
    inverse = reciprocal(value);
  }

  /// x log(x / mean) - gap + stirling_rest(x), where `gap` is x - mean to its own precision.
  DAVIT_NUMERIC N at(N x, N gap) const {
    const N t = gap * inverse;
    const N w = x * inverse;
    const N series = (gap * t) * horner(t, 0.5, -1.0 / 6, 1.0 / 12, -1.0 / 20, 1.0 / 30);
    return N::select(abs(t) < 0.0625, series, mean * fma(w, positive_log(w), 1 - w)) +
           stirling_rest(x);
  }
};

/// The proposal of transformed rejection, as an offset from a whole number near the mean.
template <class N>
struct Hat {
  N a = 0;
  N b = 0;
  N whole = 0;
  N centre = 0;
  /// How far it lies above the masses, times the constant that their formula leaves out.
  N height = 0;

  struct Proposal {
    N offset;
    /// One over its density.
    N slope;
  };

  DAVIT_NUMERIC Proposal propose(const typename N::Bits *word) const {
    const N y = signed_fraction<N>(word[0]);
    const N inverse = reciprocal(abs(y));
    const N reach = fma(a * 2, inverse, b) * (0.5 - abs(y));
    return {floor_of(flip(reach, y.sign()) + centre), fma(a * inverse, inverse, b)};
  }

  /// The proposal's mass is sqrt(square) exp(exponent), if it is in the range.
  DAVIT_NUMERIC CountTrial<N> test(const Proposal &proposal, typename N::Mask is_in_range, N square,
                                   N exponent, const typename N::Bits *word) const {
    const auto passes =
        fine_fraction<N>(word + 1) * height < (proposal.slope * sqrt(square)) * exp(exponent);
    return {whole, proposal.offset, !(is_in_range && passes)};
  }
};

/// Sampler::by_search where the mean is small, and else Sampler::by_rejection.
template <class Sampler, class N>
DAVIT_NUMERIC CountTrial<N> attempt_by_mean(const Sampler &sampler, N mean,
                                            const typename N::Bits *word) {
  if constexpr (N::is_f32) {
    const auto is_small = mean < least_rejected_mean;
    CountTrial<N> trial{0, 0, never<N>()};
    if (N::any(is_small)) trial = sampler.by_search(word, is_small);
    if (!N::any(!is_small)) return trial;
    const CountTrial<N> other = sampler.by_rejection(word);
    return {N::select(is_small, 0, other.whole), N::select(is_small, trial.offset, other.offset),
            trial.is_rejected || (other.is_rejected && !is_small)};
  } else {
    return sampler.by_rejection(word);
  }
}

} // namespace davit::numeric::samplers

#endif
