// Sums with no rounding until the end, in the form that the CPU and GPU kernels share.
//
// A sum is a signed fixed-point number in digits of 32 bits. Each digit lies in 64, so that many
// can be added before any carry is passed on, in any order.
#pragma once

#include <davit/numeric/float16.hpp>

namespace davit::exact_sum {

using numeric::bit_cast;
using numeric::i32;
using numeric::i64;
using numeric::u32;
using numeric::u64;

// The public form of a partial sum: see docs/formulas.md. Word i below `digit_count` counts units
// of 2^(32 i - 1075). As Davit writes it, each is from -2^31 to 2^31 - 1, so the form is unique.
// The next three are 1 if any term was NaN, +inf or -inf, and the last is 0. A reader takes any
// digits, and any flag but 0.
constexpr int lowest_exponent = -1075;
constexpr int digit_count = 68;
constexpr int nan_word = 68;
constexpr int positive_infinity_word = 69;
constexpr int negative_infinity_word = 70;
constexpr int partial_sum_words = 72;

// Takes the lowest digit, from -2^31 to 2^31 - 1, out of a number.
DAVIT_NUMERIC i32 take_digit(i64 &number) {
  const auto digit = static_cast<i32>(number);
  number = (number >> 32) + (digit < 0 ? 1 : 0);
  return digit;
}

// Rounds a sum whose digits arrive lowest first.
//
// Digits are signed, so the highest that is not 0 gives the sign and nearly the size, and nothing
// below can cancel it. It is enough to keep that one, the two after it, and the sign of the rest.
struct Rounder {
  // Not yet made into digits. It counts units of digit `next`.
  i64 carry = 0;
  i32 next = 0;
  // The digits at `top` - 2, `top` - 1 and `top`.
  i32 top = 0;
  i32 low = 0;
  i32 middle = 0;
  i32 high = 0;
  // The highest digit below those that is not 0.
  i32 rest = 0;

  // Adds `amount` units of digit `place`. Places must rise from call to call.
  DAVIT_NUMERIC void add(i32 place, i64 amount) {
    while (carry != 0 && next < place) keep(take_digit(carry));
    next = place;
    carry += take_digit(amount);
    keep(take_digit(carry));
    carry += amount;
  }

  // `exponent` is that of digit 0's unit. Bits below 2^-1074 must be 0.
  DAVIT_NUMERIC double result(i32 exponent, bool is_to_odd) {
    while (carry != 0) keep(take_digit(carry));
    if (high == 0) return 0;
    // The magnitude, rounded down, is upper * 2^32 + lower: from 2^62 to under 2^96.
    const i64 sign = high < 0 ? -1 : 1;
    const i64 bottom = (sign * low) - (sign * rest < 0 ? 1 : 0);
    const u64 upper = (static_cast<u64>(sign * high) << 32U) + (sign * middle) + (bottom >> 32);
    const u64 lower = static_cast<u64>(bottom) << 32U;
    const int zeros = leading_zeros(upper);
    const u64 leading = (upper << zeros) | (lower >> 1U >> (63 - zeros));
    const bool has_more = rest != 0 || (lower << zeros) != 0;
    const i32 biased = exponent + (32 * (top - 1)) + 63 - zeros + 1023;
    return bit_cast<double>(pack(leading | (has_more ? 1U : 0U), biased, is_to_odd) |
                            (high < 0 ? u64{1} << 63U : 0));
  }

private:
  DAVIT_NUMERIC void keep(i32 digit) {
    if (digit != 0) {
      for (i32 step = 0; step < 3 && (step == 0 || top + step < next); ++step) {
        rest = low != 0 ? low : rest;
        low = middle;
        middle = high;
        high = 0;
      }
      high = digit;
      top = next;
    }
    ++next;
  }

  static DAVIT_NUMERIC int leading_zeros(u64 bits) {
#ifdef __CUDA_ARCH__
    return __clzll(static_cast<long long>(bits));
#else
    return __builtin_clzll(bits);
#endif
  }

  // `leading` has its top bit set.
  static DAVIT_NUMERIC u64 pack(u64 leading, i32 biased, bool is_to_odd) {
    constexpr u64 infinity = u64{0x7FF} << 52U;
    if (biased > 2046) return is_to_odd ? infinity - 1 : infinity;
    // A subnormal sum is exact. Only a made-up partial sum has a bit below the least of them.
    if (biased < 1) return leading >> 12U >> -biased;
    const u64 kept = (leading >> 11U) + (static_cast<u64>(biased - 1) << 52U);
    const u64 lost = leading & 0x7FFU;
    if (is_to_odd) return kept | (lost != 0 ? 1U : 0U);
    return kept + ((lost + 0x3FFU + (kept & 1U)) >> 11U);
  }
};

// The sum of terms among which these were seen, and whose finite ones add up to `finite`.
DAVIT_NUMERIC double with_specials(double finite, bool has_nan, bool has_positive_infinity,
                                   bool has_negative_infinity) {
  constexpr u64 infinity = u64{0x7FF} << 52U;
  if (has_nan || (has_positive_infinity && has_negative_infinity))
    return bit_cast<double>(u64{numeric::f64_nan_bits});
  if (has_positive_infinity) return bit_cast<double>(infinity);
  return has_negative_infinity ? bit_cast<double>(infinity | (u64{1} << 63U)) : finite;
}

// Rounds `count` digits, which the three flags follow.
DAVIT_NUMERIC double round_words(const i64 *words, int count, i32 exponent, bool is_to_odd) {
  Rounder rounder;
  for (int place = 0; place < count; ++place)
    if (words[place] != 0) rounder.add(place, words[place]);
  return with_specials(rounder.result(exponent, is_to_odd), words[count] != 0,
                       words[count + 1] != 0, words[count + 2] != 0);
}

DAVIT_NUMERIC double round_partial_sum(const i64 *words, bool is_to_odd) {
  return round_words(words, digit_count, lowest_exponent, is_to_odd);
}

// Gives a partial sum its one form. No digit may pass 2^62.
DAVIT_NUMERIC void normalize(i64 *words) {
  i64 carry = 0;
  for (int place = 0; place < digit_count; ++place) {
    carry += words[place];
    words[place] = take_digit(carry);
  }
  for (int flag = nan_word; flag < partial_sum_words; ++flag)
    words[flag] = words[flag] != 0 ? 1 : 0;
}

} // namespace davit::exact_sum
