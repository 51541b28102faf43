// The inputs of the checks and the digest of their results, alike on the CPU and on a GPU.
#pragma once

#include <davit/numeric/exact.hpp>

#include <type_traits>

namespace math_tests {

using davit::numeric::bit_cast;
using davit::numeric::u32;
using davit::numeric::u64;

template <class Real>
using BitsOf = std::conditional_t<sizeof(Real) == 4, u32, u64>;

template <class Real>
struct Sample {
  Real x;
  Real y;
};

// The mixer of SplitMix64.
DAVIT_NUMERIC u64 scramble(u64 word) {
  word = (word + 1) * 0x9E3779B97F4A7C15U;
  word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9U;
  word = (word ^ (word >> 27)) * 0x94D049BB133111EBU;
  return word ^ (word >> 31);
}

// Gives x an exponent, and keeps its sign and fraction.
template <class Real>
DAVIT_NUMERIC Real with_exponent(Real x, int exponent) {
  using Bits = BitsOf<Real>;
  constexpr int fraction_bits = sizeof(Real) == 4 ? 23 : 52;
  const Bits one = bit_cast<Bits>(Real{1});
  const Bits field = one | (one << 1);
  return bit_cast<Real>((bit_cast<Bits>(x) & ~field) |
                        (one + (static_cast<Bits>(exponent) << fraction_bits)));
}

// Arbitrary bits are mostly huge or tiny, so most kinds of sample aim at where functions vary.
template <class Real>
DAVIT_NUMERIC Sample<Real> sample(u64 index) {
  using davit::numeric::exact_abs;
  using davit::numeric::exact_add;
  using Bits = BitsOf<Real>;
  const Real x = bit_cast<Real>(static_cast<Bits>(scramble(3 * index)));
  const Real y = bit_cast<Real>(static_cast<Bits>(scramble((3 * index) + 1)));
  const u64 choices = scramble((3 * index) + 2);
  const auto first = static_cast<int>(choices & 0xFFFF);
  const auto second = static_cast<int>((choices >> 16) & 0xFFFF);
  const int closeness = 1 + (first % (sizeof(Real) == 4 ? 24 : 53));
  switch ((choices >> 32) % 8) {
  case 0: return {x, y};
  case 1: return {exact_abs(x), with_exponent(y, (second % 4) - 3)};
  case 2:
    return {
        x, bit_cast<Real>(bit_cast<Bits>(x) ^ (bit_cast<Bits>(y) >> (sizeof(Real) == 4 ? 7 : 10)))};
  case 3:
    return {exact_add(Real{1}, with_exponent(x, -closeness)),
            with_exponent(y, closeness + (second % 10))};
  case 4: return {with_exponent(x, (first % 64) - 30), static_cast<Real>((second % 16) - 7)};
  case 5: return {with_exponent(x, (first % 16) - 6), with_exponent(y, (second % 16) - 8)};
  default: return {with_exponent(x, (first % 4) - 2), with_exponent(y, (second % 12) - 2)};
  }
}

// The inputs of sweep.cpp: every f32 in turn, or samples.
template <class Real>
DAVIT_NUMERIC Sample<Real> sweep_input(u32 index, bool is_every_input) {
  if constexpr (sizeof(Real) == 4) {
    if (is_every_input) return {bit_cast<float>(index), 0};
  }
  return sample<Real>(index);
}

// A digest is the sum of these, so it needs no order. All NaNs count as one.
template <class Real>
DAVIT_NUMERIC u64 digest_term(u32 index, Real result) {
  using Bits = BitsOf<Real>;
  constexpr auto infinity =
      static_cast<Bits>(sizeof(Real) == 4 ? 0x7F800000U : 0x7FF0000000000000U);
  Bits bits = bit_cast<Bits>(result);
  bits |= (bits & (~Bits{0} >> 1)) > infinity ? ~Bits{0} : 0;
  const u32 weight = (index * 0x9E3779B1U) | 1U;
  return (u64{bits} ^ (u64{bits} >> 32)) * weight;
}

} // namespace math_tests
