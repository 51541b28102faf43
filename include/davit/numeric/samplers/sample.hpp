// Joins a row of list.hpp to its sampler: checks its parameters, finds each attempt's words, and
// runs the attempts of one element.
#ifndef DAVIT_NUMERIC_SAMPLERS_SAMPLE_HPP
#define DAVIT_NUMERIC_SAMPLERS_SAMPLE_HPP

#include <davit/numeric/philox.hpp>
#include <davit/numeric/samplers/counts.hpp>
#include <davit/numeric/samplers/gamma.hpp>
#include <davit/numeric/samplers/inversion.hpp>
#include <davit/numeric/samplers/list.hpp>
#include <davit/numeric/samplers/truncated_normal.hpp>
#include <davit/numeric/uniform.hpp>

namespace davit::numeric::samplers {

/// If this one is rejected too, the result is that of a bad parameter. The chance is under 1e-70.
constexpr u32 last_attempt = 255;
/// What a sampler of counts gives in place of a NaN.
constexpr i64 no_count = -1;

template <class Real>
using Single = Number<detail::Choice<sizeof(Real) == 8, Math64, Math32>>;

/// The stream from which a distribution takes all its words.
DAVIT_NUMERIC StreamId stream_for(StreamId generator, u8 purpose) {
  return derived(generator, 0, static_cast<Purpose>(purpose));
}

/// What stands for the sequence in the counter of a block of an attempt from 1 on. The counter's
/// other half is the element's position.
DAVIT_NUMERIC u64 attempt_sequence(u64 sequence, u32 attempt, u32 block) {
  return sequence ^ ((8 * attempt) + block);
}

template <class N>
DAVIT_NUMERIC typename N::Mask is_allowed(Allowed allowed, N x) {
  const N infinity = N::infinity();
  switch (allowed) {
  case Allowed::finite: return abs(x) < infinity;
  case Allowed::not_negative: return x >= 0 && x < infinity;
  case Allowed::positive: return x > 0 && x < infinity;
  case Allowed::lower_bound: return x < infinity;
  case Allowed::upper_bound: return x > -infinity;
  case Allowed::probability: return x >= 0 && x <= 1;
  case Allowed::rate: return x >= 0 && x <= most_rate;
  case Allowed::trials: return x >= 0 && x <= most_trials && math::detail::round_magnitude(x) == x;
  default: return x >= least_chance && x <= 1;
  }
}

template <class Row, int Index = 0, class N>
DAVIT_NUMERIC typename N::Mask are_allowed(const N *given) {
  constexpr Allowed allowed = Row::parameters.at[Index].allowed;
  typename N::Mask is_good = is_allowed(allowed, given[Index]);
  if constexpr (allowed == Allowed::lower_bound)
    is_good = is_good && given[Index] <= given[Index + 1];
  if constexpr (Index + 1 < Row::count) is_good = is_good && are_allowed<Row, Index + 1>(given);
  return is_good;
}

/// A parameter of a draw of the real type T, as its sampler takes it. A bound moves inward to a
/// value of T, so that rounding a result to T cannot cross it.
template <class T, class Given>
DAVIT_NUMERIC WorkingType<T> working_parameter(Allowed allowed, Given given) {
  const auto nearest = convert<WorkingType<T>>(given);
  const bool is_lower = allowed == Allowed::lower_bound;
  if (!is_lower && allowed != Allowed::upper_bound) return nearest;
  const T bound = convert<T>(nearest);
  const double moved = convert<double>(bound);
  const bool is_outside =
      is_lower ? moved < convert<double>(given) : moved > convert<double>(given);
  return convert<WorkingType<T>>(is_outside ? next_value(bound, is_lower) : bound);
}

/// All of a row's parameters, from the first few.
template <class Row, class T, int Index = 0>
DAVIT_NUMERIC void read_parameters([[maybe_unused]] WorkingType<T> *to) {
  if constexpr (Index < Row::count) {
    constexpr double usual = Row::parameters.at[Index].usual;
    static_assert(usual != no_default, "a parameter that has no default is missing");
    to[Index] = usual;
    read_parameters<Row, T, Index + 1>(to);
  }
}

template <class Row, class T, int Index = 0, class Given, class... Others>
DAVIT_NUMERIC void read_parameters(WorkingType<T> *to, Given given, Others... others) {
  static_assert(Index < Row::count, "there are too many parameters");
  constexpr Allowed allowed = Row::parameters.at[Index].allowed;
  to[Index] = working_parameter<T>(allowed, given);
  read_parameters<Row, T, Index + 1>(to, others...);
}

/// A real sampler. In a lane with a bad parameter, all are NaN.
template <class Row, class N>
DAVIT_NUMERIC typename Row::template Over<N> checked_sampler(const typename N::Real *given) {
  N own[most_parameters] = {0, 0, 0, 0};
  for (int index = 0; index < Row::count; ++index) own[index] = N::of(given[index]);
  const auto is_good = are_allowed<Row>(own);
  for (N &parameter : own) parameter = N::select(is_good, parameter, N::nan());
  return typename Row::template Over<N>(own);
}

/// With a bad parameter, whatever is drawn gives no_count.
template <class Row>
DAVIT_NUMERIC CountPlan checked_plan(const double *given) {
  const Single<double> own[2] = {given[0], given[Row::count - 1]};
  if (!are_allowed<Row>(own)) return {{1, 0.5}, no_count, 0, 0};
  return Row::template Over<Single<float>>::plan(given);
}

template <class Real>
DAVIT_NUMERIC i64 count_of(const CountPlan &plan, Real whole, Real offset) {
  if constexpr (sizeof(Real) == 4)
    return plan.base + i64{plan.sign * static_cast<i32>(exact_add(whole, offset))};
  else
    return plan.base + (plan.sign * (static_cast<i64>(whole) + static_cast<i64>(offset)));
}

/// One of an element's attempts from 1 on.
struct Place {
  u64 position;
  u32 attempt;
  u64 sequence;
};

template <class Real, class Sampler>
DAVIT_NUMERIC auto attempt_at(const Sampler &sampler, const Place &place, const RoundKeys &keys) {
  constexpr int per_block = 16 / sizeof(Real);
  constexpr int blocks = (Sampler::words + per_block - 1) / per_block;
  BitsOf<Real> words[blocks * per_block];
  for (int block = 0; block < blocks; ++block) {
    const u64 sequence = attempt_sequence(place.sequence, place.attempt, block);
    const Block made = philox(counter_of(Domain::plain, sequence, place.position), keys);
    for (int at = 0; at < per_block; ++at)
      words[(block * per_block) + at] = static_cast<BitsOf<Real>>(
          per_block == 4 ? made.word[at] : join_words(made.word[2 * at], made.word[(2 * at) + 1]));
  }
  return sampler.attempt(words);
}

template <class Value>
struct Outcome {
  Value value;
  bool is_rejected;
};

/// A row's sampler for one element at a time. `Value` is float or double, or i64 for counts.
template <class Row, class Value>
struct ScalarSampler {
  using Given = Value;
  using Sampler = typename Row::template Over<Single<Value>>;

  Sampler sampler;

  DAVIT_NUMERIC explicit ScalarSampler(const Given *given)
      : sampler(checked_sampler<Row, Single<Value>>(given)) {}

  DAVIT_NUMERIC Outcome<Value> first(Value normal, BitsOf<Value> word) const {
    const auto trial = sampler.first(Single<Value>::of(normal), word);
    return {trial.value.value, trial.is_rejected};
  }

  /// Never rejects the last attempt.
  DAVIT_NUMERIC Outcome<Value> attempt(const Place &place, const RoundKeys &keys) const {
    const auto trial = attempt_at<Value>(sampler, place, keys);
    return {trial.is_rejected ? Single<Value>::nan().value : trial.value.value,
            trial.is_rejected && place.attempt < last_attempt};
  }
};

template <class Row, class Real>
DAVIT_NUMERIC typename Row::template Over<Single<Real>> count_sampler(const CountPlan &plan) {
  const Single<Real> given[2] = {Single<Real>::of(convert<Real>(plan.given[0])),
                                 Single<Real>::of(convert<Real>(plan.given[1]))};
  return typename Row::template Over<Single<Real>>(given);
}

template <class Real, class Sampler>
DAVIT_NUMERIC i64 attempt_count(const Sampler &sampler, const CountPlan &plan, const Place &place,
                                const RoundKeys &keys) {
  const auto trial = attempt_at<Real>(sampler, place, keys);
  return trial.is_rejected ? no_count : count_of(plan, trial.whole.value, trial.offset.value);
}

/// Rare and long, so it stays out of the callers' loops.
template <class Row>
DAVIT_NUMERIC_RARE i64 attempt_wide_count(CountPlan plan, Place place, u64 seed) {
  return attempt_count<double>(count_sampler<Row, double>(plan), plan, place, round_keys(seed));
}

template <class Row>
struct ScalarSampler<Row, i64> {
  using Given = double;
  using Sampler = typename Row::template Over<Single<float>>;

  CountPlan plan;
  Sampler narrow;

  DAVIT_NUMERIC explicit ScalarSampler(const Given *given)
      : plan(checked_plan<Row>(given)), narrow(count_sampler<Row, float>(plan)) {}

  DAVIT_NUMERIC Outcome<i64> attempt(const Place &place, const RoundKeys &keys) const {
    const i64 count =
        plan.is_wide != 0
            ? attempt_wide_count<Row>(plan, place, join_words(keys.key[0][0], keys.key[0][1]))
            : attempt_count<float>(narrow, plan, place, keys);
    return {count, count < 0 && plan.sign != 0 && place.attempt < last_attempt};
  }
};

/// The value of an element that has no attempt 0, or was rejected there.
template <class Row, class Value>
DAVIT_NUMERIC Value later_attempts(const ScalarSampler<Row, Value> &sampler, StreamId stream,
                                   u64 position) {
  const RoundKeys keys = round_keys(stream.seed);
  for (u32 attempt = 1;; ++attempt) {
    const Outcome<Value> outcome = sampler.attempt({position, attempt, stream.sequence}, keys);
    if (!outcome.is_rejected) return outcome.value;
  }
}

} // namespace davit::numeric::samplers

#endif
