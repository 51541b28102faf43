// Poisson, binomial and geometric counts. Their parameters are valid: sample.hpp sees to that.
#ifndef DAVIT_NUMERIC_SAMPLERS_COUNTS_HPP
#define DAVIT_NUMERIC_SAMPLERS_COUNTS_HPP

#include <davit/numeric/samplers/count_parts.hpp>

namespace davit::numeric::samplers {

/// Hörmann's PTRS, with no squeeze: on a vector some lane always needs the full test.
template <class N>
struct Poisson {
  static constexpr FirstReads first_reads{false, false};
  static constexpr int words = two_fine_words<N>;

  N rate;
  N mass_of_zero = 0;
  Hat<N> hat;
  Deviance<N> deviance;

  static DAVIT_NUMERIC CountPlan plan(const double *given) {
    return {{given[0], 0}, 0, 1, given[0] >= least_wide_mean};
  }

  /// A count that no draw exceeds, since its mass is far under the least fine fraction.
  static DAVIT_NUMERIC double most(const double *given) {
    return given[0] + (12 * exact_sqrt(given[0])) + 64;
  }

  DAVIT_NUMERIC explicit Poisson(const N *given) : rate(given[0]) {
    if (N::is_f32 && N::any(rate < least_rejected_mean)) mass_of_zero = exp(-rate);
    if (!N::any(rate >= least_rejected_mean)) return;
    hat.b = fma(sqrt(rate), 2.53, 0.931);
    hat.a = fma(hat.b, 0.02483, -0.059);
    hat.whole = math::detail::round_magnitude(rate);
    hat.centre = (rate - hat.whole) + 0.43;
    // 1% above the paper's, which dips 0.6% under the mass of some counts at rates near 14.
    hat.height = fma(reciprocal(hat.b - 3.4), 1.145, 1.136) * (rate * root_two_pi);
    deviance.set(rate);
  }

  DAVIT_NUMERIC CountTrial<N> attempt(const typename N::Bits *word) const {
    return attempt_by_mean(*this, rate, word);
  }

  DAVIT_NUMERIC CountTrial<N> by_search(const typename N::Bits *word,
                                        typename N::Mask is_open) const {
    return search<false, N>(mass_of_zero, rate, 0, word, is_open);
  }

  /// The mass of x - 1 is sqrt(x / (2 pi)) exp(-deviance) / rate.
  DAVIT_NUMERIC CountTrial<N> by_rejection(const typename N::Bits *word) const {
    const auto proposal = hat.propose(word);
    const N next = proposal.offset + 1;
    const N x = hat.whole + next;
    return hat.test(proposal, x >= 1, x, -deviance.at(x, next - (rate - hat.whole)), word);
  }
};

/// Hörmann's BTRS, likewise. It counts whichever of successes and failures is rarer.
template <class N>
struct Binomial {
  static constexpr FirstReads first_reads{false, false};
  static constexpr int words = two_fine_words<N>;

  N n;
  N mean;
  N mass_of_zero = 0;
  N odds = 0;
  Hat<N> hat;
  /// The rest are for n + 2 trials. This is their mean, less hat.whole.
  N part = 0;
  N inverse_total = 0;
  N total_rest = 0;
  Deviance<N> successes;
  Deviance<N> failures;

  static DAVIT_NUMERIC CountPlan plan(const double *given) {
    const bool is_mirrored = given[1] > 0.5;
    const double p = is_mirrored ? exact_add(1.0, -given[1]) : given[1];
    return {{given[0], p},
            is_mirrored ? static_cast<i64>(given[0]) : 0,
            is_mirrored ? -1 : 1,
            exact_multiply(given[0], p) >= least_wide_mean};
  }

  static DAVIT_NUMERIC double most(const double *given) { return given[0]; }

  DAVIT_NUMERIC explicit Binomial(const N *given) : n(given[0]), mean(n * given[1]) {
    const N p = given[1];
    const N q = 1 - p;
    if (N::is_f32 && N::any(mean < least_rejected_mean)) {
      mass_of_zero = N::select(p > 0, exp(-n * exponential_of(-p)), 1);
      odds = p * reciprocal(q);
    }
    if (!N::any(mean >= least_rejected_mean)) return;
    hat.b = fma(sqrt(mean * q), 2.53, 1.15);
    hat.a = fma(hat.b, 0.0248, fma(p, 0.01, -0.0873));
    hat.whole = math::detail::round_magnitude(mean);
    const N above = fma(n, p, -hat.whole);
    hat.centre = above + 0.5;
    // The paper measures from the mode's mass. This takes that as 0.4 over the deviation.
    hat.height = fma(reciprocal(hat.b), 2.04, 1.132) * (((mean + p) * q) * root_two_pi);
    const N total = n + 2;
    part = fma(p, 2, above);
    inverse_total = reciprocal(total);
    total_rest = stirling_rest(total);
    successes.set(total * p);
    failures.set(total * q);
  }

  DAVIT_NUMERIC CountTrial<N> attempt(const typename N::Bits *word) const {
    return attempt_by_mean(*this, mean, word);
  }

  DAVIT_NUMERIC CountTrial<N> by_search(const typename N::Bits *word,
                                        typename N::Mask is_open) const {
    return search<true, N>(mass_of_zero, odds, n, word, is_open);
  }

  /// With x + y = n + 2, the mass of x - 1 is
  /// sqrt(x y / (2 pi (n + 2))) exp(total_rest - both deviances) / ((n + 1) p q).
  DAVIT_NUMERIC CountTrial<N> by_rejection(const typename N::Bits *word) const {
    const auto proposal = hat.propose(word);
    const N next = proposal.offset + 1;
    const N x = hat.whole + next;
    const N y = (n - hat.whole) + (2 - next);
    const N gap = next - part;
    return hat.test(proposal, x >= 1 && y >= 1, x * (y * inverse_total),
                    total_rest - (successes.at(x, gap) + failures.at(y, -gap)), word);
  }
};

/// An exponential, rounded up. If p is so small that f64 would skip counts, that chooses a cell of
/// them, within which the masses differ by under 2^-27, and a second word chooses among those.
template <class N>
struct Geometric {
  static constexpr FirstReads first_reads{false, false};
  static constexpr int words = two_fine_words<N>;

  N cell;
  N cells_per_unit;

  /// Gives p, and the signed fraction that stands for 1 - p.
  static DAVIT_NUMERIC CountPlan plan(const double *given) {
    const double p = given[0];
    return {{p, p > 0.5 ? exact_add(1.0, -p) : -p}, 1, 1, p < 0x1p-8};
  }

  static DAVIT_NUMERIC double most(const double *given) { return (46 / given[0]) + 1; }

  DAVIT_NUMERIC explicit Geometric(const N *given)
      : cell(at_least(reciprocal(N::from_bits(N::top(given[0].bits()))) * 0x1p-28, 1)),
        cells_per_unit(N::select(given[1] == 0, 0, reciprocal(exponential_of(given[1]) * cell))) {}

  DAVIT_NUMERIC CountTrial<N> attempt(const typename N::Bits *word) const {
    const N whole = floor_of(-positive_log(fine_fraction<N>(word)) * cells_per_unit);
    if constexpr (N::is_f32)
      return {whole, 0, never<N>()};
    else
      return {whole * cell, floor_of((N::from_small(word[1] >> 11) * 0x1p-53) * cell), never<N>()};
  }
};

} // namespace davit::numeric::samplers

#endif
