// What the host must know of the exact sums in sums.cu.
#pragma once

#include "core/layout/exact_sum.hpp"

namespace davit::cuda::formula {

constexpr int warp_threads = 32;
constexpr int reducing_threads = 128;
// Each thread's bins for one sum: in shared memory, and for f64 also in local memory.
constexpr int near_bin_bytes = 128;
constexpr int far_bin_bytes = 512;

struct SumFormat {
  // Of one bin.
  int bin_bytes;
  // How many terms a thread may add before a bin could round or overflow.
  int most_terms;
  // Of the record in which warps add up their sums: digits, three flags and a spare.
  int record_words;
  int lowest_exponent;
};

inline constexpr SumFormat f32_sums{8, 16384, 16, -150};
inline constexpr SumFormat f64_sums{16, 2047, exact_sum::partial_sum_words,
                                    exact_sum::lowest_exponent};

} // namespace davit::cuda::formula
