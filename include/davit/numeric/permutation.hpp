// A random order of 0 to n - 1, as a keyed bijection: any one place in it can be worked out alone.
// docs/sampling.md is the specification.
//
// An index is split into two digits, and each in turn is moved on by a hash of the other. The moves
// are additions, which unlike exclusive or give odd orders as often as even ones. The high digit
// has only as many values as n needs, so a result is seldom past the end and mixed again.
#ifndef DAVIT_NUMERIC_PERMUTATION_HPP
#define DAVIT_NUMERIC_PERMUTATION_HPP

#include <davit/numeric/philox.hpp>

namespace davit::numeric {

/// Four words that belong to one element of a stream, apart from those that other draws read.
DAVIT_NUMERIC Block key_at(StreamId stream, u32 index, Purpose purpose, u64 element) {
  const StreamId own = derived(stream, index, purpose);
  return philox(counter_of(Domain::plain, own.sequence, element), round_keys(own.seed));
}

DAVIT_NUMERIC Block permutation_key(StreamId stream, u64 first_element) {
  return key_at(stream, 0, Purpose::permutation, first_element);
}

/// How the numbers from 0 to `last`, which is below 2^63, are split.
struct Digits {
  u32 low_bits;
  u32 high_count;

  DAVIT_NUMERIC explicit Digits(u64 last) {
#ifdef __CUDA_ARCH__
    const u32 bits = 64 - __clzll(static_cast<long long>(last | 15U));
#else
    const u32 bits = 64 - __builtin_clzll(last | 15U);
#endif
    low_bits = (bits + 1) / 2;
    high_count = low_word(last >> low_bits) + 1;
    if (high_count < 4) high_count = 4;
  }

  DAVIT_NUMERIC u32 low_mask() const { return ~0U >> (32 - low_bits); }
  DAVIT_NUMERIC u32 low_of(u64 index) const { return low_word(index) & low_mask(); }
  DAVIT_NUMERIC u32 high_of(u64 index) const { return low_word(index >> low_bits); }
  DAVIT_NUMERIC u64 joined(u32 low, u32 high) const { return (u64{high} << low_bits) | low; }
};

DAVIT_NUMERIC u32 digit_hash(u32 digit, u32 first_key, u32 second_key) {
  u32 hash = (digit * 0x85EBCA6BU) + first_key;
  hash = (hash ^ (hash >> 16) ^ second_key) * 0x7FEB352DU;
  return (hash ^ (hash >> 15)) * 0x846CA68BU;
}

DAVIT_NUMERIC void mix_digits(u32 &low, u32 &high, const Digits &digits, const Block &key) {
  low += digit_hash(high, key.word[0], key.word[1]) >> (32 - digits.low_bits);
  low &= digits.low_mask();
  high += high_word(u64{digit_hash(low, key.word[2], key.word[3])} * digits.high_count);
  const u32 wrapped = high - digits.high_count;
  high = wrapped < high ? wrapped : high;
}

/// Calls `round(key)` for each. Short digits mix slowly, so they get more rounds.
template <class Round>
DAVIT_NUMERIC void for_each_round(const Digits &digits, Block key, const Round &round) {
  const u32 step = digits.low_bits < 12 ? digits.low_bits : 12;
  for (u32 mixed = 0; mixed < 48; mixed += step) {
    round(key);
    key = {{key.word[0] + 0x9E3779B9U, key.word[1] + 0xBB67AE85U, key.word[2] + 0x3C6EF373U,
            key.word[3] + 0xA54FF53BU}};
  }
}

/// Mixes until the result is at most `last`. That ends, since an index that is at most `last` lies
/// on the same cycle: give it such an index, or what mixing has made of one.
DAVIT_NUMERIC u64 mixed_into_range(u64 index, u64 last, const Block &key) {
  const Digits digits(last);
  u32 low = digits.low_of(index);
  u32 high = digits.high_of(index);
  do {
    for_each_round(digits, key, [&](const Block &own) { mix_digits(low, high, digits, own); });
  } while (digits.joined(low, high) > last);
  return digits.joined(low, high);
}

/// What the order of 0 to `last` has at `index`. An index past the end counts as `last`.
DAVIT_NUMERIC u64 permuted(u64 index, u64 last, const Block &key) {
  return mixed_into_range(index < last ? index : last, last, key);
}

} // namespace davit::numeric

#endif
