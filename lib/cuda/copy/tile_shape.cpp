#include "cuda/copy/tile_shape.hpp"

#include "cuda/copy/launches.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <numeric>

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
constexpr double unusable = std::numeric_limits<double>::infinity();

// The source or the destination.
struct Side {
  int64_t CopyAxis::*stride;
  int64_t bytes;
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
    TileExtents units;
    units.fill(1);
    if (!allow_vectors(read_, kernel.read_vector, units) ||
        !allow_vectors(write_, kernel.write_vector, units))
      return;
    const int64_t capacity = kernel.capacity();
    if (volume(units) > capacity) return;
    // No tile can make up for narrower vectors once a good one has been found.
    if (cost_of_slot(kernel) + write_.bytes + read_.bytes >= best_cost_) return;
    for (int64_t run = 16; run <= capacity; run *= 2) {
      TileExtents tile = units;
      grow(tile, write_, run, capacity, units);
      grow(tile, read_, capacity, capacity, units);
      grow(tile, write_, capacity, capacity, units);
      if (const double cost = cost_of(tile, kernel); cost < best_cost_) {
        best_cost_ = cost;
        best_ = TileShape{&kernel, tile};
      }
    }
  }

  const std::optional<TileShape> &best() const { return best_; }

private:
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

  // The bytes that one side of a tile costs: its own, and some more for each separate run.
  double traffic(const TileExtents &tile, const Side &side, double bytes_per_run) const {
    int64_t count = 1;
    int64_t run = 1;
    int64_t span = 0;
    for (const int axis : side.axes()) {
      if (stride(side, axis) == run * stride(side, side.order[0]) && run == count)
        run *= tile[axis];
      count *= tile[axis];
      span += (tile[axis] - 1) * stride(side, axis);
    }
    if (span / side.bytes > std::numeric_limits<int32_t>::max()) return unusable;
    return static_cast<double>(count) *
           (static_cast<double>(side.bytes) + bytes_per_run / static_cast<double>(run));
  }

  // What each of a kernel's places costs in instructions and idle time, used or not.
  static double cost_of_slot(const TileKernel &kernel) {
    return 0.3 + 0.6 / kernel.read_vector + 0.6 / kernel.write_vector +
           0.15 * (kernel.source_bytes + kernel.destination_bytes);
  }

  // For each element, in bytes of memory traffic or the time that they take.
  double cost_of(const TileExtents &tile, const TileKernel &kernel) const {
    double tiles = 1;
    for (int axis = 0; axis < layout_.rank; ++axis)
      tiles *= static_cast<double>(divide_up(layout_.axes[axis].extent, tile[axis]));
    const double cost = traffic(tile, read_, 32) + traffic(tile, write_, 48) +
                        kernel.capacity() * cost_of_slot(kernel);
    return cost * tiles / static_cast<double>(layout_.element_count());
  }

  const CopyLayout &layout_;
  Side read_{&CopyAxis::source, layout_.source_bytes};
  Side write_{&CopyAxis::destination, layout_.destination_bytes};
  std::optional<TileShape> best_;
  double best_cost_ = unusable;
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
