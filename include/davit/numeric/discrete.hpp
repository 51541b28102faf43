// Unbiased integers and Bernoulli trials from random bits. docs/random.md is the specification.
#ifndef DAVIT_NUMERIC_DISCRETE_HPP
#define DAVIT_NUMERIC_DISCRETE_HPP

#include <davit/numeric/philox.hpp>

namespace davit::numeric {

/// The integers from `low` to `low + span`, wrapping. `Bits` is u32 or u64.
template <class Bits>
struct Integers {
  Bits low;
  /// One less than their number, so that the full range fits.
  Bits span;
  /// A product whose low half is under this is rejected (Lemire's method).
  Bits threshold;
};

template <class Bits>
DAVIT_NUMERIC Integers<Bits> integers_from(Bits low, Bits span) {
  const Bits count = span + 1;
  return {low, span, count == 0 ? 0 : ~span % count};
}

template <class Bits>
struct Attempt {
  Bits value;
  bool rejected;
};

DAVIT_NUMERIC Attempt<u32> attempt_integer(u32 bits, const Integers<u32> &range) {
  const u64 product = (u64{bits} * range.span) + bits;
  return {range.low + high_word(product), low_word(product) < range.threshold};
}

DAVIT_NUMERIC u64 multiply_high(u64 a, u64 b) {
#ifdef __CUDA_ARCH__
  return __umul64hi(a, b);
#else
  return static_cast<u64>((static_cast<__uint128_t>(a) * b) >> 64);
#endif
}

DAVIT_NUMERIC Attempt<u64> attempt_integer(u64 bits, const Integers<u64> &range) {
  const u64 high = multiply_high(bits, range.span);
  const u64 low = (bits * range.span) + bits;
  return {range.low + high + (low < bits ? 1 : 0), low < range.threshold};
}

struct Bernoulli {
  /// floor(p * 2^32), which is 2^32 for certainty.
  u64 threshold;
  /// The bits of 1 in the element's type.
  u64 one;
};

template <class Bits>
DAVIT_NUMERIC Bits bernoulli_value(u32 word, const Bernoulli &trial) {
  // word < threshold, with nothing wider than the word.
  const Bits otherwise = high_word(trial.threshold) != 0 ? static_cast<Bits>(trial.one) : Bits{0};
  return word < low_word(trial.threshold) ? static_cast<Bits>(trial.one) : otherwise;
}

} // namespace davit::numeric

#endif
