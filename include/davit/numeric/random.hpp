// Davit's random numbers inside your own code, on the GPU or the CPU:
//
//   __global__ void jitter(float *x, davit::Random random, long long count) {
//     const long long i = blockIdx.x * 1LL * blockDim.x + threadIdx.x;
//     if (i < count) x[i] += random.normal<float>(i);
//   }
#ifndef DAVIT_NUMERIC_RANDOM_HPP
#define DAVIT_NUMERIC_RANDOM_HPP

#include <davit/numeric/categorical.hpp>
#include <davit/numeric/discrete.hpp>
#include <davit/numeric/normal.hpp>
#include <davit/numeric/permutation.hpp>
#include <davit/numeric/samplers/sample.hpp>
#include <davit/numeric/uniform.hpp>

namespace davit {

/// A reserved range of a generator. Each call gives element `index` of what the library's draw of
/// that name would put in a tensor of T, bit for bit, and takes the same parameters unchecked.
/// Reals are float, double, numeric::Float16 or numeric::BFloat16.
///
/// It remembers its latest block of four words, so neighbouring indices are cheaper, and each
/// thread needs a copy of its own, such as a kernel's parameter is.
class Random {
  using u32 = numeric::u32;
  using u64 = numeric::u64;
  using Domain = numeric::Domain;
  template <class T>
  using Word = numeric::BitsOf<numeric::WorkingType<T>>;
  template <class T>
  using Math = numeric::detail::Choice<sizeof(T) == 8, numeric::Math64, numeric::Math32>;
  // Keeps a parameter from deciding T, so that T has the width that was reserved.
  template <class T>
  using Given = numeric::detail::Choice<true, T, void>;

public:
  DAVIT_NUMERIC Random(u64 seed, u64 sequence, u64 position)
      : stream_{seed, sequence}, position_(position) {}

  template <class T>
  DAVIT_NUMERIC T bits(u64 index) {
    return static_cast<T>(word<T>(Domain::plain, element<T>(index)) >>
                          (8 * (sizeof(Word<T>) - sizeof(T))));
  }

  /// In [0, 1).
  template <class T>
  DAVIT_NUMERIC T uniform(u64 index) {
    if constexpr (sizeof(T) == 2)
      return uniform<T>(index, 0, 1);
    else
      return uniform_in<T>(index, {0, 1, 0, 1}); // No value comes near a bound to be clamped.
  }

  /// In [low, high).
  template <class T>
  DAVIT_NUMERIC T uniform(u64 index, double low, double high) {
    return uniform_in<T>(index, numeric::uniform_from<T>(low, high));
  }

  template <class T>
  DAVIT_NUMERIC T normal(u64 index, double mean = 0, double deviation = 1) {
    using Real = numeric::WorkingType<T>;
    return numeric::convert<T>(numeric::exact_fma(standard_normal<Real>(element<T>(index)),
                                                  numeric::convert<Real>(deviation),
                                                  numeric::convert<Real>(mean)));
  }

  /// From low to high, both included, and exactly unbiased.
  template <class T>
  DAVIT_NUMERIC T integer(u64 index, Given<T> low, Given<T> high) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): a negative bound is meant to keep its sign.
    const auto first = static_cast<Word<T>>(low);
    const auto range = numeric::integers_from<Word<T>>(first, static_cast<Word<T>>(high) - first);
    const u64 own = element<T>(index);
    auto attempt = numeric::attempt_integer(word<T>(Domain::plain, own), range);
    for (u32 retry = 1; attempt.rejected; ++retry) {
      Random other(numeric::retry_seed(stream_, retry), stream_.sequence, 0);
      attempt = numeric::attempt_integer(other.word<T>(Domain::plain, own), range);
    }
    return static_cast<T>(attempt.value);
  }

  /// Whether the element is 1. Of T, only its width matters.
  template <class T = bool>
  DAVIT_NUMERIC bool bernoulli(u64 index, double probability) {
    const u64 top = word<T>(Domain::plain, element<T>(index)) >> (sizeof(T) == 8 ? 32 : 0);
    return top < static_cast<u64>(probability * 0x1p32);
  }

  /// What a random order of 0 to n - 1 has at `index`. Reserve 64-bit elements for it.
  DAVIT_NUMERIC u64 permutation(u64 index, u64 n) const {
    return numeric::permuted(index, n - 1, numeric::permutation_key(stream_, element<u64>(0)));
  }

  /// One of `count` categories, by their float or double weights. Each call reads them all, so this
  /// suits short rows. Reserve 64-bit elements for it.
  template <class Real>
  DAVIT_NUMERIC u32 categorical(u64 index, const Real *weights, u32 count) {
    return numeric::category_among(weights, count, bits<u64>(index));
  }

  /// One method for each row of samplers/list.hpp, which names its parameters and their defaults:
  /// `gamma<float>(index, a, scale)`, `poisson<int>(index, rate)`. A bad parameter gives NaN, or a
  /// count of -1. A count that does not fit T keeps its low bits.
#define DAVIT_METHOD(name, Row, kind)                                              \
  template <class T, class... Numbers>                                             \
  DAVIT_NUMERIC T name(u64 index, Numbers... parameters) {                         \
    return kind<numeric::samplers::row::Row, T>(element<T>(index), parameters...); \
  }
#define DAVIT_REALS(name, Row, ...) DAVIT_METHOD(name, Row, sampled_real)
#define DAVIT_COUNTS(name, Row, ...) DAVIT_METHOD(name, Row, sampled_count)
  DAVIT_REAL_SAMPLERS(DAVIT_REALS)
  DAVIT_COUNT_SAMPLERS(DAVIT_COUNTS)
#undef DAVIT_COUNTS
#undef DAVIT_REALS
#undef DAVIT_METHOD

private:
  template <class Row, class T, class... Numbers>
  DAVIT_NUMERIC T sampled_real(u64 own, Numbers... parameters) const {
    using Real = numeric::WorkingType<T>;
    Real given[Row::count];
    numeric::samplers::read_parameters<Row, T>(given, parameters...);
    const numeric::samplers::ScalarSampler<Row, Real> sampler(given);
    using Sampler = typename numeric::samplers::ScalarSampler<Row, Real>::Sampler;
    constexpr auto reads = Sampler::first_reads;
    const numeric::StreamId stream = numeric::samplers::stream_for(stream_, Row::purpose);
    numeric::samplers::Outcome<Real> outcome{0, true};
    if constexpr (reads.normal || reads.word) {
      Random first(stream.seed, stream.sequence, 0);
      outcome = sampler.first(reads.normal ? first.standard_normal<Real>(own) : 0,
                              reads.word ? first.word<T>(Domain::plain, own) : 0);
    }
    if constexpr (Sampler::words != 0)
      if (outcome.is_rejected) outcome.value = later_attempts(sampler, stream, position_of<T>(own));
    return numeric::convert<T>(outcome.value);
  }

  template <class Row, class T, class... Numbers>
  DAVIT_NUMERIC T sampled_count(u64 own, Numbers... parameters) const {
    double given[Row::count];
    numeric::samplers::read_parameters<Row, double>(given, parameters...);
    return static_cast<T>(later_attempts(numeric::samplers::ScalarSampler<Row, numeric::i64>(given),
                                         numeric::samplers::stream_for(stream_, Row::purpose),
                                         position_of<T>(own)));
  }

  template <class T>
  static DAVIT_NUMERIC u64 position_of(u64 element) {
    return sizeof(T) == 8 ? 2 * element : element;
  }

  template <class Real>
  DAVIT_NUMERIC Real standard_normal(u64 element) {
    constexpr Domain domain = sizeof(Real) == 8 ? Domain::normal64 : Domain::normal32;
    const Real radius = numeric::normal_radius<Math<Real>>(word<Real>(domain, element & ~u64{1}));
    const auto direction = numeric::normal_direction<Math<Real>>(remembered<Real>(element | 1U));
    return numeric::exact_multiply(radius, element % 2 == 0 ? direction.even : direction.odd);
  }

  // Its index in the whole stream. One of 64 bits starts at an even position.
  template <class T>
  DAVIT_NUMERIC u64 element(u64 index) const {
    return index + (sizeof(T) == 8 ? (position_ / 2) + (position_ % 2) : position_);
  }

  template <class T>
  DAVIT_NUMERIC Word<T> word(Domain domain, u64 element) {
    const numeric::Block counter =
        numeric::counter_of(domain, stream_.sequence, element / (sizeof(T) == 8 ? 2 : 4));
    const u64 wanted = numeric::join_words(counter.word[0], counter.word[1]) + 1;
    if (wanted != latest_) {
      words_ = numeric::philox(counter, numeric::round_keys(stream_.seed));
      latest_ = wanted;
    }
    return remembered<T>(element);
  }

  // Chosen without an index, which would move the words from registers to memory.
  template <class T>
  DAVIT_NUMERIC Word<T> remembered(u64 element) const {
    const bool is_late = (element & (sizeof(T) == 8 ? 1U : 2U)) != 0;
    const u32 low = is_late ? +words_.word[2] : +words_.word[0];
    const u32 high = is_late ? +words_.word[3] : +words_.word[1];
    if constexpr (sizeof(T) == 8)
      return numeric::join_words(low, high);
    else
      return element % 2 == 0 ? low : high;
  }

  template <class T>
  DAVIT_NUMERIC T uniform_in(u64 index, const numeric::Uniform<numeric::WorkingType<T>> &range) {
    return numeric::rounded_down<T>(
        numeric::uniform_value<Math<T>>(word<T>(Domain::plain, element<T>(index)), range));
  }

  // Compiled kernels take these as they lie, so their layout is frozen.
  numeric::StreamId stream_;
  u64 position_;
  // One more than the low half of the counter that made the words, or 0 before any.
  u64 latest_ = 0;
  numeric::Block words_{};
};

static_assert(sizeof(Random) == 48);

} // namespace davit

#endif
