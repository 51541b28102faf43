// How a pass's operand follows from a call, whatever its extents and strides are.
#pragma once

#include "core/layout/pass.hpp"

namespace davit::formula {

enum class Source : uint8_t {
  argument,
  result,
  temporary,
  // The rest are counters. These two have the formula's shape, and count in a shard's whole: along
  // the one axis that is mapped, or in row-major order.
  coordinate,
  stream,
  // In row-major order over the mapped axes of the pass itself.
  position,
};

inline constexpr int8_t unmapped = -1;

struct View {
  Source source;
  PassOperand operand;
  // Which argument, result or temporary.
  int32_t index = 0;
  // For each of the source's axes, the pass's axis that runs along it. Those count from the last,
  // as broadcasting lines them up. Along an unmapped axis lie a gather's offset, or a partial sum.
  std::vector<int8_t> axes{};
  // Its mapped axes follow index(): they have the formula's extents, and start at a shard's origin.
  bool follows_index = false;

  bool operator==(const View &) const = default;
};

// Element for element, but for the last `left_out`.
inline std::vector<int8_t> aligned_axes(int rank, int left_out = 0) {
  std::vector<int8_t> axes(rank, unmapped);
  for (int axis = 0; axis < rank - left_out; ++axis)
    axes[axis] = static_cast<int8_t>(rank - left_out - 1 - axis);
  return axes;
}

} // namespace davit::formula
