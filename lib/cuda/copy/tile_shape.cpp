#include "cuda/copy/tile_shape.hpp"

#include "cuda/copy/launches.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <numeric>
#include <utility>

namespace davit::cuda::copying {
namespace {

// Widest vectors first.
#define DAVIT_ENTRY(bytes, in, out) \
  {{bytes, bytes, in, out, false}, "davit_move_tiles_" #bytes "_" #in "_" #out},
constexpr NamedTileKernel move_kernels[] = {DAVIT_TILE_MOVES(DAVIT_ENTRY)};
#undef DAVIT_ENTRY
#define DAVIT_ENTRY(from, to, in, out) \
  {{from, to, in, out, true}, "davit_convert_tiles_" #from "_" #to "_" #in "_" #out},
#define DAVIT_SCALAR_ENTRY(from, to) DAVIT_ENTRY(from, to, 1, 1)
constexpr NamedTileKernel convert_kernels[] = {DAVIT_TILE_CONVERSIONS_VECTOR(DAVIT_ENTRY)
                                                   DAVIT_CONVERSION_SIZES(DAVIT_SCALAR_ENTRY)};
#undef DAVIT_SCALAR_ENTRY
#undef DAVIT_ENTRY

constexpr int64_t sector_bytes = 32;
constexpr int64_t long_copy_count = int64_t{1} << 23;

// The source or the destination.
struct Side {
  int64_t CopyAxis::*stride;
  int64_t bytes;
  // What each separate run costs, in bytes: of whole sectors, and not. Fitted on an H100.
  int64_t run_cost;
  int64_t ragged_run_cost;
  // The axes that it moves along, shortest stride first.
  CopyLayout::AxisOrder order{};
  int rank = 0;
  const char *lowest_address = nullptr;

  std::span<const uint8_t> axes() const { return std::span(order).first(rank); }
};

class TileChooser {
public:
  explicit TileChooser(const CopyLayout &layout) : layout_(layout) {
    write_.rank = layout.rank;
    std::iota(write_.order.begin(), write_.order.begin() + layout.rank, 0);
    write_.lowest_address = layout.destination;
    read_.rank = layout.source_order(read_.order);
    read_.lowest_address = layout.source;
    for (const CopyAxis &axis : layout.used_axes())
      read_.lowest_address += std::min<int64_t>(axis.source, 0) * (axis.extent - 1);
  }

  // Grows a tile along the destination to each length of run in turn, then along the source.
  void consider(const NamedTileKernel &kernel) {
    if (is_settled(kernel)) return;
    TileExtents units;
    units.fill(1);
    if (!allow_vectors(read_, kernel.read_vector, units) ||
        !allow_vectors(write_, kernel.write_vector, units))
      return;
    const int64_t capacity = kernel.capacity();
    if (volume(units) > capacity) return;
    TileExtents previous{};
    for (int64_t run = 16; run <= capacity; run *= 2) {
      TileExtents tile = units;
      grow(tile, write_, run, capacity, units);
      if (std::exchange(previous, tile) == tile) continue;
      grow(tile, read_, capacity, capacity, units);
      grow(tile, write_, capacity, capacity, units);
      if (!fits_offsets(tile, read_) || !fits_offsets(tile, write_)) continue;
      const TileShape shape{&kernel, tile, overhead(tile, read_), overhead(tile, write_)};
      if (const double cost = cost_of(shape); cost < best_cost_) {
        best_cost_ = cost;
        best_ = shape;
      }
    }
  }

  const std::optional<TileShape> &best() const { return best_; }

private:
  // Narrower vectors are tried only if the wider ones forced a poor tile. A short copy bears a
  // poorer one, since each search takes microseconds.
  bool is_settled(const TileKernel &next) const {
    const double ideal = cost_of_slot(next) + static_cast<double>(write_.bytes + read_.bytes);
    return best_cost_ < ideal * (layout_.element_count() < long_copy_count ? 2 : 1.25);
  }

  int64_t stride(const Side &side, int axis) const {
    return std::abs(layout_.axes[axis].*side.stride);
  }

  int64_t volume(const TileExtents &tile) const {
    return std::accumulate(tile.begin(), tile.begin() + layout_.rank, int64_t{1},
                           std::multiplies());
  }

  // Raises `units`, of which a tile's extents must be multiples, so that a side can be moved in
  // aligned vectors. A vector may span several axes, as four elements do of three channels.
  bool allow_vectors(const Side &side, int64_t vector, TileExtents &units) const {
    if (!is_aligned(side.lowest_address, vector * side.bytes)) return false;
    int64_t run = 1;
    for (const int axis : side.axes()) {
      const int64_t extent = layout_.axes[axis].extent;
      if (run % vector == 0) {
        if (stride(side, axis) % (vector * side.bytes) != 0) return false;
        continue;
      }
      if (stride(side, axis) != run * side.bytes) return false;
      const int64_t missing = vector / std::gcd(vector, run);
      units[axis] = std::max(units[axis], extent % missing == 0 ? missing : extent);
      run *= extent;
    }
    return run % vector == 0;
  }

  void grow(TileExtents &tile, const Side &side, int64_t wanted_run, int64_t capacity,
            const TileExtents &units) const {
    int64_t run = 1;
    for (const int axis : side.axes()) {
      const int64_t extent = layout_.axes[axis].extent;
      const int64_t room = std::min(wanted_run / run, capacity * tile[axis] / volume(tile));
      if (room >= extent) {
        tile[axis] = extent;
      } else if (room > tile[axis]) {
        // Cut at whole sectors if that leaves enough choice, and into equal parts.
        const int64_t sector = sector_bytes / std::gcd(sector_bytes, run * side.bytes);
        const int64_t unit = std::max(units[axis], room >= 2 * sector ? sector : 1);
        const int64_t parts = divide_up(extent, room / unit * unit);
        tile[axis] = std::max(tile[axis], divide_up(divide_up(extent, parts), unit) * unit);
      }
      if (tile[axis] < extent) return;
      run *= extent;
    }
  }

  bool fits_offsets(const TileExtents &tile, const Side &side) const {
    int64_t span = 0;
    for (const int axis : side.axes()) span += (tile[axis] - 1) * stride(side, axis);
    return span <= std::numeric_limits<int32_t>::max() * side.bytes;
  }

  static int64_t count_on(const Side &side, const TileExtents &tile) {
    int64_t count = 1;
    for (const int axis : side.axes()) count *= tile[axis];
    return count;
  }

  double overhead(const TileExtents &tile, const Side &side) const {
    int64_t next_stride = stride(side, side.order[0]);
    int64_t runs = 1;
    // Every run starts and ends at a multiple of the lowest bit set here.
    auto boundaries = static_cast<int64_t>(reinterpret_cast<uintptr_t>(side.lowest_address));
    for (const int axis : side.axes()) {
      if (runs == 1 && stride(side, axis) == next_stride) {
        next_stride *= tile[axis];
      } else {
        runs *= tile[axis];
        boundaries |= stride(side, axis);
      }
    }
    const bool splits_sectors = (boundaries | next_stride) % sector_bytes != 0;
    return static_cast<double>(runs * (splits_sectors ? side.ragged_run_cost : side.run_cost));
  }

  // What each of a kernel's places costs in instructions and idle time, used or not.
  static double cost_of_slot(const TileKernel &kernel) {
    return 0.3 + 0.6 / kernel.read_vector + 0.6 / kernel.write_vector +
           0.15 * (kernel.source_bytes + kernel.destination_bytes);
  }

  // For each element, in bytes of memory traffic or the time that they take.
  double cost_of(const TileShape &shape) const {
    int64_t tiles = 1;
    for (int axis = 0; axis < layout_.rank; ++axis)
      tiles *= divide_up(layout_.axes[axis].extent, shape.extents[axis]);
    const auto bytes = static_cast<double>(count_on(read_, shape.extents) * read_.bytes +
                                           count_on(write_, shape.extents) * write_.bytes);
    const double cost = bytes + shape.read_overhead + shape.write_overhead +
                        shape.kernel->capacity() * cost_of_slot(*shape.kernel);
    return cost * static_cast<double>(tiles) / static_cast<double>(layout_.element_count());
  }

  const CopyLayout &layout_;
  Side read_{&CopyAxis::source, layout_.source_bytes, 48, 64};
  Side write_{&CopyAxis::destination, layout_.destination_bytes, 32, 256};
  std::optional<TileShape> best_;
  double best_cost_ = std::numeric_limits<double>::infinity();
};

} // namespace

std::optional<TileShape> choose_tile(const CopyLayout &layout) {
  TileChooser chooser(layout);
  using Kernels = std::span<const NamedTileKernel>;
  for (const NamedTileKernel &kernel :
       layout.converts ? Kernels(convert_kernels) : Kernels(move_kernels))
    if (kernel.source_bytes == layout.source_bytes &&
        kernel.destination_bytes == layout.destination_bytes)
      chooser.consider(kernel);
  return chooser.best();
}

} // namespace davit::cuda::copying
