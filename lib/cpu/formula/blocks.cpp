#include "cpu/formula/blocks.hpp"

#include "cpu/copy/kernels.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace davit::cpu::formula {
namespace {

// A few values of this many bytes stay in the first cache. Draws are made in thirds of it.
constexpr size_t value_bytes = 4608;
// A pass this short has fewer values, so they can be twice as long.
constexpr ptrdiff_t few_instructions = 6;
// A tile reads and writes runs of several cache lines, for which it outgrows that cache.
constexpr size_t tile_columns = 128;
constexpr size_t tile_rows = 64;
// Shorter runs are reduced side by side, one in each lane.
constexpr int64_t least_lone_run = 128;

uint64_t distance(uint64_t stride) { return std::min(stride, 0 - stride); }

// Hands out the axes to the two sides, and the rest to the grid.
class Cutter {
public:
  Cutter(const Pass &pass, const PassLayout &layout, Blocks &blocks)
      : pass_(pass), blocks_(blocks) {
    for (const PassAxis &axis : layout.axes) {
      blocks.elements *= axis.extent;
      Axis &own = axes_.emplace_back(Axis{axis.extent, axis.is_reduced, {}});
      for (size_t i = 0; i < pass.operands.size(); ++i)
        own.strides.push_back(static_cast<uint64_t>(axis.strides[i]) *
                              (is_memory(i) ? bytes_of(pass.operands[i].scalar) : 1));
    }
    std::erase_if(axes_, [](const Axis &axis) { return axis.extent == 1; });
    owners_.resize(axes_.size());
    const bool has_wide = std::ranges::any_of(pass.body, [](const Instruction &instruction) {
      return is_wide(instruction.type) && !instruction.is_uniform;
    });
    const bool is_short =
        std::ranges::count(pass.body, false, &Instruction::is_uniform) <= few_instructions;
    lanes_ = value_bytes * (is_short ? 2 : 1) / (has_wide ? 8 : 4);
  }

  void cut() {
    const bool reduces = !pass_.reductions.empty();
    int64_t run = 1;
    for (size_t i = 0; i < axes_.size() && axes_[i].is_reduced; ++i) run *= axes_[i].extent;
    blocks_.keeps_columns = reduces && run < least_lone_run && product(false) > 1;
    if (blocks_.keeps_columns)
      cut_side_by_side(run);
    else if (product(reduces) > 1)
      cut_in_order(reduces);
    make_grid();
  }

private:
  bool is_memory(size_t operand) const {
    return pass_.operands[operand].role != OperandRole::counter;
  }

  int64_t product(bool is_reduced) const {
    int64_t count = 1;
    for (const Axis &axis : axes_) count *= axis.is_reduced == is_reduced ? axis.extent : 1;
    return count;
  }

  // Takes as much of an axis as keeps the block within `limit` lanes. Returns whether that was all.
  bool take(Side &side, size_t index, size_t limit) {
    Axis &axis = axes_[index];
    const size_t lanes = blocks_.lanes();
    const auto extent = static_cast<size_t>(axis.extent);
    size_t part = std::min(limit / lanes, extent);
    if (part < 2) return false;
    // Only whole groups can be read in place.
    const size_t multiple = group_lanes / std::gcd(lanes, group_lanes);
    if (part < extent && part > multiple) part -= part % multiple;
    // A short remainder costs as much as a block, so a few parts are made equal.
    if (const size_t parts = ((extent - 1) / part) + 1; parts <= 4)
      part = std::min(part, (((extent - 1) / parts / multiple) + 1) * multiple);
    side.axes.push_back({static_cast<int64_t>(part), axis.is_reduced, axis.strides});
    side.count_at_edge = side.count * (((extent - 1) % part) + 1);
    side.count *= part;
    axis.extent = static_cast<int64_t>(((extent - 1) / part) + 1);
    for (uint64_t &stride : axis.strides) stride *= part;
    owners_[index] = &side;
    return part == extent;
  }

  void take_rows(bool is_reduced, size_t limit) {
    for (size_t i = 0; i < axes_.size(); ++i)
      if (axes_[i].is_reduced == is_reduced && owners_[i] == nullptr &&
          !take(blocks_.rows, i, limit))
        return;
  }

  struct Crossing {
    size_t axis = 0;
    // Whether neighbours on the first axis are in different cache lines.
    bool is_far = false;
  };

  // The axis along which some operand runs, if that is not the first.
  Crossing crossing(bool is_reduced) const {
    Crossing found;
    for (size_t operand = 0; operand < pass_.operands.size(); ++operand) {
      const uint64_t first = distance(axes_[0].strides[operand]);
      uint64_t nearest = std::min<uint64_t>(first, line_bytes);
      for (size_t i = 1; i < axes_.size() && is_memory(operand); ++i) {
        const uint64_t stride = distance(axes_[i].strides[operand]);
        if (axes_[i].is_reduced != is_reduced || stride == 0 || stride >= nearest) continue;
        nearest = stride;
        found = {i, first > 4 * stride && axes_[i].extent > 4};
      }
      if (found.is_far) break;
    }
    return found;
  }

  void cut_in_order(bool is_reduced) {
    const Crossing across = crossing(is_reduced);
    if (across.is_far && axes_[0].extent >= static_cast<int64_t>(group_lanes)) {
      take(blocks_.columns, 0, tile_columns);
      take(blocks_.rows, across.axis, std::max(lanes_, blocks_.columns.count * tile_rows));
    } else if (take(blocks_.columns, 0, lanes_)) {
      return take_rows(is_reduced, lanes_);
    }
    // The next block then reads the same lines, or those that follow them.
    first_in_grid_ = across.axis;
  }

  void cut_side_by_side(int64_t run) {
    // Kept axes that lie beyond a reduced one serve only to fill the block.
    const auto filling = lanes_ / static_cast<size_t>(run > 1 ? run : product(true));
    size_t limit = lanes_;
    for (size_t i = 0; i < axes_.size(); ++i) {
      if (axes_[i].is_reduced)
        limit = std::max(filling, run > 1 ? group_lanes : 1);
      else if (!take(blocks_.columns, i, limit))
        break;
    }
    take_rows(true, std::max(lanes_, blocks_.columns.count * static_cast<size_t>(run)));
  }

  void make_grid() {
    std::vector<size_t> order(axes_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](size_t i) {
      return std::tuple(!axes_[i].is_reduced, i != first_in_grid_, i);
    });
    for (const size_t i : order) {
      if (axes_[i].extent == 1) continue;
      if (owners_[i] != nullptr) owners_[i]->grid_axis = static_cast<int>(blocks_.grid.size());
      blocks_.count *= axes_[i].extent;
      if (axes_[i].is_reduced) blocks_.per_result *= axes_[i].extent;
      blocks_.grid.push_back(std::move(axes_[i]));
    }
  }

  const Pass &pass_;
  Blocks &blocks_;
  // What is left of each.
  std::vector<Axis> axes_;
  std::vector<Side *> owners_;
  size_t lanes_;
  size_t first_in_grid_ = 0;
};

} // namespace

std::optional<int64_t> Side::even_stride(int operand) const {
  const uint64_t first = axes.empty() ? 0 : axes[0].strides[operand];
  uint64_t expected = first;
  for (const Axis &axis : axes) {
    if (axis.strides[operand] != expected) return std::nullopt;
    expected *= axis.extent;
  }
  return static_cast<int64_t>(first);
}

std::vector<int64_t> Side::offsets(int operand) const {
  std::vector<int64_t> result(count);
  size_t inner = 1;
  for (const Axis &axis : axes) {
    for (size_t i = inner; i < inner * axis.extent; ++i)
      result[i] = static_cast<int64_t>(result[i - inner] + axis.strides[operand]);
    inner *= axis.extent;
  }
  return result;
}

Blocks::Blocks(const Pass &pass, const PassLayout &layout) { Cutter(pass, layout, *this).cut(); }

bool Blocks::moves(int operand) const {
  return std::ranges::any_of(grid, [&](const Axis &axis) { return axis.strides[operand] != 0; });
}

} // namespace davit::cpu::formula
