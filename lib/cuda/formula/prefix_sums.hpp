// What the kernel of prefix sums and its launcher share.
//
// A warp runs along a row. If there are too few rows to fill the GPU, each is cut into parts: a
// first launch adds up every part, and in the second a part starts from the totals before it.
#pragma once

#include <cstdint>

namespace davit::cuda::formula {

inline constexpr uint32_t prefix_threads = 256;
// How many terms a warp takes at a time.
inline constexpr uint32_t prefix_step = 128;

// The kernel's parameters.
enum class PrefixWord : uint8_t {
  first,
  totals,
  rows,
  row_stride,
  // Below 2^31.
  length,
  // A row has 2^part_bits parts, of which the last may be short or empty.
  part_bits,
  part_length,
  only_totals,
};
inline constexpr int prefix_words = static_cast<int>(PrefixWord::only_totals) + 1;

} // namespace davit::cuda::formula
