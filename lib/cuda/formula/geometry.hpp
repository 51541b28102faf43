#pragma once

#include "cuda/formula/parameters.hpp"
#include "cuda/formula/sum_limits.hpp"

namespace davit::cuda::formula {

// How a layout is shared among threads: the launches, and the parameters that every call repeats.
struct Geometry {
  Geometry(const Pass &pass, const PassLayout &layout, int multiprocessors);

  LayoutClass layout_class;
  Parameters parameters;
  // Those before Parameters::starts.
  std::vector<uint64_t> words;
  uint32_t blocks = 1;
  uint32_t threads = 1;
  uint32_t finishing_blocks = 0;
  // The scratch memory starts with the records of exact sums, which must be cleared. Parameters
  // that go by way of memory come last.
  int64_t cleared_bytes = 0;
  int64_t share_bytes = 0;

private:
  void set_divisor(int word, uint64_t divisor);
  void plan_mapping(const Pass &pass, const PassLayout &layout, int multiprocessors);
  void plan_reduction(const Pass &pass, const PassLayout &layout, int multiprocessors);
  void plan_scratch(const Pass &pass);
};

// Null for a reduction that is not an exact sum.
const SumFormat *sum_format_of(const Pass &pass, const Reduction &reduction);
// What each warp of any other split reduction leaves for each result: a value and an index.
inline constexpr int share_size = 16;

} // namespace davit::cuda::formula
