// Exact sums of doubles, one in each lane, for the instruction set being compiled for.
//
// Row k of the totals holds each lane's signed count of units of 2^(32 k - 1074). Only the rows
// from `low` to below `high` are in use, and the others hold anything. A term adds at most 2^32 to
// a digit, and carries are passed on long before 64 bits are full.
//
// Adding 1.5 * 2^52 units to a smaller double rounds it to whole units and leaves their count in
// the sum's low bits, and what the rounding lost is exact. So a block is cut into digits from the
// top down, in just the rows that its largest and least terms span.
#pragma once

#include "core/layout/exact_sum.hpp"
#include "cpu/formula/lanes.hpp"

namespace davit::cpu::formula::DAVIT_SIMD_LEVEL {

constexpr int digit_rows = exact_sum::digit_count;
constexpr int unit_exponent = exact_sum::lowest_exponent + 1;
// The last row whose rounder is finite, with room to add to it.
constexpr int last_plain_row = 63;
// After the digits: each lane's `Special` bits, if `has_specials`.
constexpr int specials_row = digit_rows;

enum Special : uint8_t { saw_nan = 1, saw_positive_infinity = 2, saw_negative_infinity = 4 };

DAVIT_NUMERIC uint64_t *row_of(const Totals &totals, int row) {
  return totals.words + (row * totals.pitch);
}

DAVIT_NUMERIC void clear_row(const Totals &totals, int row) {
  uint64_t *const words = row_of(totals, row);
  for (size_t lane = 0, lanes = totals.lanes; lane < lanes; lane += group_lanes)
    __builtin_memset(words + lane, 0, group_lanes * sizeof *words);
}

DAVIT_NUMERIC void use_rows(Totals &totals, int low, int high) {
  if (totals.low == totals.high) totals.low = totals.high = low;
  while (totals.low > low) clear_row(totals, --totals.low);
  while (totals.high < high) clear_row(totals, totals.high++);
}

DAVIT_NUMERIC void use_specials(Totals &totals) {
  if (!totals.has_specials) clear_row(totals, specials_row);
  totals.has_specials = true;
}

// 1.5 * 2^52 units of a row.
DAVIT_NUMERIC U64s rounder_bits(int row) {
  return U64s{} + ((static_cast<u64>((32 * row) + 1) << 52U) | (u64{1} << 51U));
}

// Biased exponents. No term's is above `top`, and none but a zero's is below `bottom`.
struct Exponents {
  int top;
  int bottom;

  DAVIT_NUMERIC bool are_all_zero() const { return bottom > top; }
};

// The greatest of the last words of the lanes of that size.
template <size_t LaneBytes, class Words>
DAVIT_NUMERIC u32 greatest_word(Words words) {
  if constexpr (sizeof words == 8) {
    return LaneBytes == 8 ? words[1] : greater(words[0], words[1]);
  } else {
    struct Halves {
      Vector<u32, sizeof(Words) / 8> low;
      Vector<u32, sizeof(Words) / 8> high;
    };
    const auto halves = bit_cast<Halves>(words);
    return greatest_word<LaneBytes>(greater(halves.low, halves.high));
  }
}

template <class Real>
DAVIT_NUMERIC Exponents exponents_of(const std::byte *terms, size_t count) {
  using Bits = Vector<UnsignedOf<Real>>;
  // Only the upper 32 bits of a double matter, and every level compares those quickly.
  U32s top{};
  U32s bottom = ~U32s{};
  // Two vectors at a time, so that fewer comparisons wait for each other. The last may count twice.
  const size_t vectors = count * sizeof(Real) / vector_bytes;
#pragma GCC unroll 2
  for (size_t i = 0; i < vectors; i += 2) {
    const Bits one = load<Bits>(terms + (i * vector_bytes)) << 1U;
    const Bits other = load<Bits>(terms + (lesser(i + 1, vectors - 1) * vector_bytes)) << 1U;
    top = greater(top, numeric::opaque(greater(bit_cast<U32s>(one), bit_cast<U32s>(other))));
    bottom =
        lesser(bottom, numeric::opaque(lesser(bit_cast<U32s>(one - 1), bit_cast<U32s>(other - 1))));
  }
  const u32 most = greatest_word<sizeof(Real)>(top);
  const u32 fewest = ~greatest_word<sizeof(Real)>(~bottom);
  constexpr unsigned shift = sizeof(Real) == 8 ? 21 : 24;
  // A subnormal has the units of exponent 1.
  return {greater(static_cast<int>(most >> shift), 1),
          greater(static_cast<int>(fewest >> shift), 1)};
}

// Leaves each digit from -2^31 to 2^31 - 1.
void pass_carries(Totals &totals);

// Adds `rows` rows of `lanes` doubles, none with more than `precision` significant bits. They may
// lie in the totals' scratch.
void add_to_digits(Totals &totals, const std::byte *terms, size_t lanes, size_t rows,
                   int precision);

} // namespace davit::cpu::formula::DAVIT_SIMD_LEVEL
