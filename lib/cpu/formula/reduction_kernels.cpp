// Integer sums, and the least and greatest with their places. Compiled once per instruction set,
// so it calls no inline function that is not forced.
//
// The four reducers that choose a term are one: each term becomes a signed integer key, and the
// greatest key wins. Row 0 of the totals holds the keys, and row 1 the least counter seen with
// each.
#include "cpu/formula/lanes.hpp"

namespace davit::cpu::formula::DAVIT_SIMD_LEVEL {
namespace {

struct WrappingSum {
  static void clear(Totals &totals) { __builtin_memset(totals.words, 0, totals.lanes * 8); }

  static void add(Totals &totals, const std::byte *terms, const std::byte * /*counters*/,
                  size_t lanes, size_t rows) {
    constexpr size_t vectors = group_lanes / lanes64;
    for (size_t lane = 0; lane < lanes; lane += group_lanes) {
      U64s sums[vectors];
      for (size_t i = 0; i < vectors; ++i)
        sums[i] = load<U64s>(totals.words + lane + (i * lanes64));
      for (size_t row = 0; row < rows; ++row)
        for (size_t i = 0; i < vectors; ++i)
          sums[i] += load<U64s>(terms + (((row * lanes) + lane + (i * lanes64)) * 8));
      for (size_t i = 0; i < vectors; ++i) store(totals.words + lane + (i * lanes64), sums[i]);
    }
  }

  static void merge(Totals &totals, Totals &other) {
    add(totals, reinterpret_cast<const std::byte *>(other.words), nullptr, totals.lanes, 1);
  }

  static void finish(Totals &totals, size_t count, size_t ways, std::byte *out) {
    if (ways == 1) return void(__builtin_memcpy(out, totals.words, count * 8));
    for (size_t lane = 0; lane < count; ++lane) {
      u64 sum = 0;
      for (size_t way = 0; way < ways; ++way) sum += totals.words[lane + (way * count)];
      store(out + (lane * 8), sum);
    }
  }
};

template <class Lane>
struct Choice {
  using Key = SignedOf<Lane>;
  using Keys = Vector<Key>;
  static constexpr size_t vector_lanes = vector_bytes / sizeof(Key);
  static constexpr size_t vectors = group_lanes / vector_lanes;
  static constexpr auto least_key = static_cast<Key>(sign_bit<Key>);
  static constexpr i64 no_place = ~sign_bit<i64>;

  static DAVIT_NUMERIC bool has_places(const Totals &totals) {
    return totals.reducer == Reducer::arg_minimum || totals.reducer == Reducer::arg_maximum;
  }
  static DAVIT_NUMERIC std::byte *key_at(const Totals &totals, size_t lane) {
    return reinterpret_cast<std::byte *>(totals.words) + (lane * sizeof(Key));
  }
  static DAVIT_NUMERIC i64 *places(const Totals &totals) {
    return reinterpret_cast<i64 *>(totals.words + totals.pitch);
  }

  // The bits to flip so that the wanted term has the greatest key.
  static DAVIT_NUMERIC Key flip_of(const Totals &totals) {
    const bool is_least =
        totals.reducer == Reducer::minimum || totals.reducer == Reducer::arg_minimum;
    const bool is_unsigned = totals.type == ValueType::u32 || totals.type == ValueType::u64;
    return (is_least ? ~Key{0} : 0) ^ (is_unsigned ? least_key : 0);
  }

  // Makes the bits of floats order as integers do, and is its own inverse.
  static DAVIT_NUMERIC Keys ordered(Keys bits) {
    if constexpr (std::is_floating_point_v<Lane>) return bits < 0 ? bits ^ ~least_key : bits;
    return bits;
  }

  static DAVIT_NUMERIC Keys keys_at(const std::byte *terms, size_t lane, Key flip) {
    const auto values = load<Vector<Lane>>(terms + (lane * sizeof(Lane)));
    const Keys keys = ordered(bit_cast<Keys>(values)) ^ flip;
    return values != values ? Keys{} + ~least_key : keys; // NOLINT(misc-redundant-expression)
  }

  static void clear(Totals &totals) {
    const size_t lanes = totals.lanes;
    for (size_t lane = 0; lane < lanes; lane += vector_lanes)
      store(key_at(totals, lane), Keys{} + least_key);
    if (!has_places(totals)) return;
    for (size_t lane = 0; lane < lanes; lane += lanes64)
      store(places(totals) + lane, Vector<i64>{} + no_place);
  }

  // Finds the places of one vector of lanes, whose keys were `before` and are now `best`.
  static DAVIT_NUMERIC void find(i64 *found, Keys before, Keys best, Key flip,
                                 const std::byte *terms, const std::byte *counters, u64 start,
                                 size_t lanes, size_t rows) {
    constexpr size_t parts = vector_lanes / lanes64;
    struct Halves {
      Vector<Key, lanes64> part[parts];
    };
    using Places = Vector<i64>;
    const Places none = Places{} + no_place;
    Places first[parts];
    const auto stays = bit_cast<Halves>(before == best);
    for (size_t i = 0; i < parts; ++i)
      first[i] = __builtin_convertvector(stays.part[i], Places) != 0
                     ? load<Places>(found + (i * lanes64))
                     : none;
    for (size_t lane = 0; lane < rows * lanes; lane += lanes) {
      const auto wins = bit_cast<Halves>(keys_at(terms, lane, flip) == best);
      for (size_t i = 0; i < parts; ++i) {
        const auto place =
            bit_cast<Places>(load<U64s>(counters + ((lane + (i * lanes64)) * 8)) + start);
        first[i] =
            lesser(first[i], __builtin_convertvector(wins.part[i], Places) != 0 ? place : none);
      }
    }
    for (size_t i = 0; i < parts; ++i) store(found + (i * lanes64), first[i]);
  }

  static void add(Totals &totals, const std::byte *terms, const std::byte *counters, size_t lanes,
                  size_t rows) {
    const Key flip = flip_of(totals);
    const bool needs_places = has_places(totals);
    for (size_t group = 0; group < lanes; group += group_lanes) {
      Keys best[vectors];
      for (Keys &keys : best) keys = Keys{} + least_key;
      for (size_t row = 0; row < rows; ++row)
        for (size_t i = 0; i < vectors; ++i)
          best[i] =
              greater(best[i], keys_at(terms, (row * lanes) + group + (i * vector_lanes), flip));
      for (size_t i = 0; i < vectors; ++i) {
        const size_t lane = group + (i * vector_lanes);
        const auto before = load<Keys>(key_at(totals, lane));
        const Keys after = greater(before, best[i]);
        store(key_at(totals, lane), after);
        if (needs_places && any_lane(best[i] >= before))
          find(places(totals) + lane, before, after, flip, terms + (lane * sizeof(Lane)),
               counters + (lane * 8), totals.first_counter, lanes, rows);
      }
    }
  }

  // Puts into a lane the best of itself and `count` lanes of `from`, which lie `step` apart and may
  // include it.
  static DAVIT_NUMERIC void take(Totals &totals, size_t lane, const Totals &from, size_t first,
                                 size_t step, size_t count) {
    const auto before = load<Key>(key_at(totals, lane));
    Key best = before;
    for (size_t i = 0; i < count; ++i)
      best = greater(best, load<Key>(key_at(from, first + (i * step))));
    if (has_places(totals)) {
      i64 place = before == best ? places(totals)[lane] : no_place;
      for (size_t at = first; at < first + (count * step); at += step)
        place = lesser(place, load<Key>(key_at(from, at)) == best ? places(from)[at] : no_place);
      places(totals)[lane] = place;
    }
    store(key_at(totals, lane), best);
  }

  static void merge(Totals &totals, Totals &other) {
    for (size_t lane = 0; lane < totals.lanes; ++lane) take(totals, lane, other, lane, 1, 1);
  }

  static void finish(Totals &totals, size_t count, size_t ways, std::byte *out) {
    // With constants, for the compiler to vectorize.
    if (count == 1 && ways == group_lanes)
      take(totals, 0, totals, 0, 1, group_lanes);
    else
      for (size_t lane = 0; ways > 1 && lane < count; ++lane)
        take(totals, lane, totals, lane + count, count, ways - 1);
    if (has_places(totals)) return void(__builtin_memcpy(out, places(totals), count * 8));
    // A NaN's key comes back as a NaN.
    const Key flip = flip_of(totals);
    for (size_t lane = 0; lane < count; lane += vector_lanes)
      store(out + (lane * sizeof(Key)), ordered(load<Keys>(key_at(totals, lane)) ^ flip));
  }
};

template <class Kind>
constexpr ReductionKernels kernels_of{2, Kind::clear, Kind::add, Kind::merge, Kind::finish};

} // namespace

const ReductionKernels &reduction_kernels(Reducer reducer, ValueType type) {
  switch (reducer) {
  case Reducer::sum: return kernels_of<WrappingSum>;
  case Reducer::exact_sum:
  case Reducer::exact_sum_to_odd:
  case Reducer::partial_sum: return exact_sum_kernels(type);
  default: break;
  }
  switch (type) {
  case ValueType::f32: return kernels_of<Choice<float>>;
  case ValueType::f64: return kernels_of<Choice<double>>;
  case ValueType::i64:
  case ValueType::u64: return kernels_of<Choice<i64>>;
  default: return kernels_of<Choice<i32>>;
  }
}

} // namespace davit::cpu::formula::DAVIT_SIMD_LEVEL
