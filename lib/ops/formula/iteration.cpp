#include "ops/formula/iteration.hpp"

namespace davit::formula {
namespace {

// An operand that stands still along an axis would have it outermost.
uint64_t distance(int64_t stride) { return static_cast<uint64_t>(std::abs(stride)) - 1; }

// Counters wrap, and no other operand's strides come near to it.
bool continues(const PassAxis &inner, const PassAxis &outer) {
  const auto lines_up = [&](uint64_t near, uint64_t far) {
    return near * static_cast<uint64_t>(inner.extent) == far;
  };
  return inner.is_reduced == outer.is_reduced &&
         std::ranges::equal(inner.strides, outer.strides, lines_up);
}

} // namespace

std::vector<PassAxis> planned_axes(std::vector<PassAxis> axes, size_t operand_count, bool reduces,
                                   std::optional<size_t> leader, std::optional<size_t> stream) {
  std::erase_if(axes, [](const PassAxis &axis) { return axis.extent == 1; });
  std::ranges::reverse(axes);
  auto rest = axes.begin();
  if (stream) {
    const auto along = std::ranges::find_if(
        axes, [&](const PassAxis &axis) { return axis.strides[*stream] != 0; });
    if (along != axes.end()) rest = std::rotate(rest, along, along + 1);
  }
  if (leader)
    std::ranges::stable_sort(rest, axes.end(), {},
                             [&](const PassAxis &axis) { return distance(axis.strides[*leader]); });

  std::vector<PassAxis> merged;
  for (PassAxis &axis : axes) {
    if (!merged.empty() && continues(merged.back(), axis))
      merged.back().extent *= axis.extent;
    else
      merged.push_back(std::move(axis));
  }
  if (merged.empty() || (reduces && std::ranges::none_of(merged, &PassAxis::is_reduced)))
    merged.push_back({1, reduces, std::vector<int64_t>(operand_count)});
  return merged;
}

} // namespace davit::formula
