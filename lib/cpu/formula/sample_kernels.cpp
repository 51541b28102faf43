// Runs each attempt on whole vectors. The lanes that are still rejected are listed, and packed
// together for the next, so no lane waits for its neighbours.
//
// Compiled once per instruction set, so it calls no inline function that is not forced.
#include "cpu/formula/sample_kernels.hpp"

#include "cpu/random/vectors.hpp"

#include <davit/numeric/samplers/sample.hpp>

namespace davit::cpu::formula::DAVIT_SIMD_LEVEL {
namespace {

using namespace random::DAVIT_SIMD_LEVEL;
using namespace numeric::samplers;
using numeric::i64;

// Lanes are taken this many at a time, which bounds the stack that is needed.
constexpr size_t chunk_lanes = 256;
// The words of a later attempt are made for this many vectors side by side.
constexpr size_t batch_vectors = 3;

template <class T>
DAVIT_NUMERIC T lane_at(const std::byte *lanes, size_t lane) {
  return load<T>(lanes + (lane * sizeof(T)));
}

// Lanes that have no value yet, counted from the chunk's start.
struct Pending {
  size_t start;
  size_t count = 0;
  u16 lanes[chunk_lanes + (batch_vectors * lanes32)]; // NOLINT(*-member-init)

  DAVIT_NUMERIC explicit Pending(size_t chunk) : start(chunk) {}
  DAVIT_NUMERIC void add_if(bool is_wanted, size_t lane) {
    lanes[count] = static_cast<u16>(lane);
    count += is_wanted ? 1 : 0;
  }
};

// As VectorWords, in the low halves of 64-bit lanes. The high halves are ignored.
struct WideWords {
  using Word = U64s;
  static DAVIT_NUMERIC U64s splat(u32 word) { return U64s{} + word; }
  static DAVIT_NUMERIC U64s multiply(U64s word, u32 factor) {
    return multiply_low_halves(word, splat(factor));
  }
  static DAVIT_NUMERIC U64s low(U64s product) { return product; }
  static DAVIT_NUMERIC U64s high(U64s product) { return product >> 32; }
};

// The words of one attempt, for a batch of lanes.
template <class Math>
struct Batch {
  using Bits = typename Math::Bits;
  static constexpr bool is_f32 = sizeof(typename Math::Scalar) == 4;
  using Words = numeric::detail::Choice<is_f32, VectorWords, WideWords>;
  static constexpr int per_block = is_f32 ? 4 : 2;
  static constexpr size_t lanes = batch_vectors * Math::lanes;

  Bits word[batch_vectors][8];

  [[gnu::noinline]] void make(const SampleRun &run, const numeric::RoundKeys &keys, size_t start,
                              const u16 *listed, u32 attempt, int count) {
    numeric::BitsOf<typename Math::Scalar> halves[2][lanes];
    for (size_t i = 0; i < lanes; ++i) {
      const u64 position = (run.first + run.offsets[start + listed[i]]) << run.shift;
      halves[0][i] = numeric::low_word(position);
      halves[1][i] = numeric::high_word(position);
    }
    for (int block = 0; block * per_block < count; ++block) {
      const u64 sequence = attempt_sequence(run.stream.sequence, attempt, block);
      numeric::BlockOf<Bits> made[batch_vectors];
#pragma GCC unroll 4
      for (size_t v = 0; v < batch_vectors; ++v)
        made[v] = {{load<Bits>(halves[0] + (v * Math::lanes)),
                    load<Bits>(halves[1] + (v * Math::lanes)),
                    Words::splat(numeric::low_word(sequence)),
                    Words::splat(numeric::high_word(sequence))}};
      for (const auto &key : keys.key) {
#pragma GCC unroll 4
        for (auto &one : made)
          one = numeric::philox_round<Words>(one, Words::splat(key[0]), Words::splat(key[1]));
      }
#pragma GCC unroll 4
      for (size_t v = 0; v < batch_vectors; ++v) put(word[v] + (block * per_block), made[v].word);
    }
  }

  static DAVIT_NUMERIC void put(Bits *to, const Bits *made) {
    if constexpr (is_f32) {
      to[0] = made[0];
      to[1] = made[1];
      to[2] = shuffle<Shuffle::swap_middle>(made[2], made[2]);
      to[3] = shuffle<Shuffle::swap_middle>(made[3], made[3]);
    } else {
      to[0] = (made[0] & 0xFFFFFFFFU) | (made[1] << 32);
      to[1] = (made[2] & 0xFFFFFFFFU) | (made[3] << 32);
    }
  }
};

// Gives every pending lane its value. `source` sets up the sampler for a vector of listed lanes,
// and stores one lane of a trial.
template <class Math, class Source>
DAVIT_NUMERIC void run_later_attempts(const SampleRun &run, Pending &pending, Source &source) {
  const numeric::RoundKeys keys = numeric::round_keys(run.stream.seed);
  Batch<Math> batch;
  for (u32 attempt = 1; attempt <= last_attempt && pending.count > 0; ++attempt) {
    const size_t count = pending.count;
    for (size_t i = 0; i < batch.lanes; ++i) pending.lanes[count + i] = pending.lanes[0];
    size_t kept = 0;
    for (size_t at = 0; at < count; at += Math::lanes) {
      const u16 *const listed = pending.lanes + at;
      if (at % batch.lanes == 0)
        batch.make(run, keys, pending.start, listed, attempt, Source::Own::words);
      const auto trial = source.sampler_for(pending.start, listed)
                             .attempt(batch.word[at % batch.lanes / Math::lanes]);
      const auto results = source.results_of(trial);
      const size_t live = count - at < Math::lanes ? count - at : Math::lanes;
      for (size_t i = 0; i < live; ++i) {
        const u16 lane = listed[i];
        source.put(pending.start, lane, results, i);
        pending.lanes[kept] = lane;
        kept += results.is_rejected[i] & 1;
      }
    }
    pending.count = kept;
  }
}

DAVIT_NUMERIC bool any_varies(const SampleRun &run) {
  return run.varies[0] || run.varies[1] || run.varies[2] || run.varies[3];
}

template <class Row, class Math>
class Reals {
  using N = Number<Math>;
  using Scalar = typename Math::Scalar;
  using Real = typename Math::Real;

public:
  using Own = typename Row::template Over<N>;

  static void draw(const SampleRun &run) {
    Reals source(run);
    for (size_t start = 0; start < run.count; start += chunk_lanes) {
      const size_t count = run.count - start < chunk_lanes ? run.count - start : chunk_lanes;
      Pending pending(start);
      if constexpr (Own::first_reads.normal || Own::first_reads.word)
        source.run_first(pending, count);
      else
        for (size_t lane = 0; lane < count; ++lane) pending.add_if(true, lane);
      if constexpr (Own::words != 0)
        if (pending.count > 0) run_later_attempts<Math>(run, pending, source);
    }
  }

  DAVIT_NUMERIC const Own &sampler_for(size_t start, const u16 *listed) {
    if (!varies_) return sampler_;
    for (int index = 0; index < Row::count; ++index)
      for (size_t i = 0; run_.varies[index] && i < Math::lanes; ++i)
        given_[index][i] = lane_at<Scalar>(run_.parameters[index], start + listed[i]);
    sampler_ = set_up(given_);
    return sampler_;
  }

  struct Results {
    Real values;
    typename Math::Mask is_rejected;
  };
  static DAVIT_NUMERIC Results results_of(const Trial<N> &trial) {
    return {N::select(trial.is_rejected, N::nan(), trial.value).value, trial.is_rejected};
  }
  DAVIT_NUMERIC void put(size_t start, size_t lane, const Results &results, size_t i) const {
    store<Scalar>(out_ + ((start + lane) * sizeof(Scalar)), results.values[i]);
  }

private:
  explicit Reals(const SampleRun &run)
      : run_(run), out_(run.out), varies_(any_varies(run)), sampler_(set_up(given_at(0))) {}

  [[gnu::noinline]] static Own set_up(const Real *given) { return checked_sampler<Row, N>(given); }

  DAVIT_NUMERIC const Real *given_at(size_t offset) {
    for (int index = 0; index < Row::count; ++index)
      given_[index] = load<Real>(run_.parameters[index] + (run_.varies[index] ? offset : 0));
    return given_;
  }

  DAVIT_NUMERIC void run_first(Pending &pending, size_t count) {
    const std::byte *const normals = run_.normals;
    const std::byte *const words = run_.words;
    std::byte *const out = out_;
    const bool varies = varies_;
    Own sampler = sampler_;
    for (size_t at = 0; at < count; at += Math::lanes) {
      const size_t offset = (pending.start + at) * sizeof(Scalar);
      if (varies) sampler = set_up(given_at(offset));
      const auto trial =
          sampler.first(Own::first_reads.normal ? N::of(load<Real>(normals + offset)) : 0,
                        Own::first_reads.word ? load<typename Math::Bits>(words + offset)
                                              : typename Math::Bits{});
      store(out + offset, trial.value.value);
      if constexpr (Own::words != 0) list_rejected(pending, at, count, trial.is_rejected);
    }
  }

  static DAVIT_NUMERIC void list_rejected(Pending &pending, size_t at, size_t count,
                                          typename Math::Mask is_rejected) {
    constexpr int shift = sizeof(Scalar) == 8 ? 1 : 0;
    // One bit for each lane.
    u32 bits = top_bits(is_rejected) & (shift == 1 ? 0x5555U : 0xFFFFU);
    for (; bits != 0; bits &= bits - 1) {
      const size_t lane = at + (__builtin_ctz(bits) >> shift);
      pending.add_if(lane < count, lane);
    }
  }

  const SampleRun &run_;
  std::byte *out_;
  bool varies_;
  Real given_[most_parameters];
  Own sampler_;
};

// The lanes of a chunk that work in one precision.
template <class Row, class Math>
class Counts {
  using N = Number<Math>;
  using Scalar = typename Math::Scalar;
  using Real = typename Math::Real;

public:
  using Own = typename Row::template Over<N>;

  // Unless the parameters vary, one plan serves all lanes.
  static void draw(const SampleRun &run, const CountPlan *plans, Pending &pending) {
    if (pending.count == 0) return;
    Counts source(run, plans);
    run_later_attempts<Math>(run, pending, source);
    for (size_t i = 0; i < pending.count; ++i)
      store(run.out + ((pending.start + pending.lanes[i]) * sizeof(i64)), no_count);
  }

  DAVIT_NUMERIC const Own &sampler_for(size_t /*start*/, const u16 *listed) {
    if (lane_mask_ != 0) sampler_ = set_up(listed);
    return sampler_;
  }

  struct Results {
    Real whole;
    Real offset;
    typename Math::Mask is_rejected;
  };
  // A rejected count may fit no integer.
  static DAVIT_NUMERIC Results results_of(const CountTrial<N> &trial) {
    return {N::select(trial.is_rejected, 0, trial.whole).value,
            N::select(trial.is_rejected, 0, trial.offset).value, trial.is_rejected};
  }
  DAVIT_NUMERIC void put(size_t start, size_t lane, const Results &results, size_t i) const {
    store(out_ + ((start + lane) * sizeof(i64)),
          count_of<Scalar>(plans_[lane & lane_mask_], results.whole[i], results.offset[i]));
  }

private:
  static constexpr u16 lane_zero[Math::lanes] = {};

  Counts(const SampleRun &run, const CountPlan *plans)
      : plans_(plans), out_(run.out), lane_mask_(any_varies(run) ? ~size_t{0} : 0),
        sampler_(set_up(lane_zero)) {}

  [[gnu::noinline]] Own set_up(const u16 *listed) const {
    N given[2] = {0, 0};
    for (size_t i = 0; i < Math::lanes; ++i)
      for (int index = 0; index < 2; ++index)
        given[index].value[i] = static_cast<Scalar>(plans_[listed[i]].given[index]);
    return Own(given);
  }

  const CountPlan *plans_;
  std::byte *out_;
  size_t lane_mask_;
  Own sampler_;
};

template <class Row>
void draw_counts(const SampleRun &run) {
  const bool varies = any_varies(run);
  CountPlan plans[chunk_lanes];
  for (size_t start = 0; start < run.count; start += chunk_lanes) {
    const size_t count = run.count - start < chunk_lanes ? run.count - start : chunk_lanes;
    Pending narrow(start);
    Pending wide(start);
    for (size_t lane = 0; lane < (varies ? count : 1); ++lane) {
      double given[2] = {};
      for (int index = 0; index < Row::count; ++index)
        given[index] = lane_at<double>(run.parameters[index], run.varies[index] ? start + lane : 0);
      plans[lane] = checked_plan<Row>(given);
      narrow.add_if(plans[lane].is_wide == 0, lane);
      wide.add_if(plans[lane].is_wide != 0, lane);
    }
    if (!varies) {
      Pending &all = wide.count > 0 ? wide : narrow;
      for (size_t lane = 0; lane < chunk_lanes; ++lane) all.lanes[lane] = static_cast<u16>(lane);
      all.count = count;
    }
    Counts<Row, Math32>::draw(run, plans, narrow);
    Counts<Row, Math64>::draw(run, plans, wide);
  }
}

#define DAVIT_REALS(name, Row, ...) {Reals<row::Row, Math32>::draw, Reals<row::Row, Math64>::draw},
#define DAVIT_COUNTS(name, Row, ...) {draw_counts<row::Row>, draw_counts<row::Row>},
constexpr SampleKernel *kernels[][2] = {DAVIT_REAL_SAMPLERS(DAVIT_REALS)
                                            DAVIT_COUNT_SAMPLERS(DAVIT_COUNTS)};

} // namespace

SampleKernel *sample_kernel(Sampler sampler, bool is_f64) {
  return kernels[static_cast<size_t>(sampler)][is_f64 ? 1 : 0];
}

} // namespace davit::cpu::formula::DAVIT_SIMD_LEVEL
