#include "cpu/copy/tiles.hpp"

#include "cpu/copy/run_copier.hpp"
#include "cpu/copy/walk.hpp"

#include <cstdlib>
#include <memory>
#include <utility>
#include <vector>

namespace davit::cpu {
namespace {

constexpr int64_t tile_bytes = int64_t{128} << 10;
// The runs that each side is touched in, where the extents allow.
constexpr int64_t destination_run_bytes = 1024;
constexpr int64_t source_run_bytes = 1024;
// Columns, where there are enough rows to fill a tile and where there are not.
constexpr int64_t usual_columns = 512;
constexpr int64_t max_columns = 2048;
constexpr int64_t vector_bytes = 16;

// Several axes taken as one, innermost first. A tile may hold only part of the last, so a tile at
// the edge is a prefix of a whole one.
struct Side {
  std::vector<CopyAxis> axes;
  int64_t count = 1;
  int64_t count_at_edge = 1;
  // The last axis, counted in tiles.
  CopyAxis tiles{1, 0, 0};

  // Takes as much of an axis as keeps `count` within `limit`. Returns whether that was all of it.
  bool take(const CopyAxis &axis, int64_t limit) {
    const int64_t part = std::clamp<int64_t>(limit / count, 1, axis.extent);
    axes.push_back({part, axis.destination, axis.source});
    count_at_edge = count * ((axis.extent - 1) % part + 1);
    count *= part;
    if (part == axis.extent) return true;
    tiles = {(axis.extent - 1) / part + 1, axis.destination * part, axis.source * part};
    return false;
  }

  int64_t count_at(int64_t tile) const { return tile + 1 == tiles.extent ? count_at_edge : count; }

  std::vector<int64_t> offsets(int64_t (Odometer::*side)() const) const {
    std::vector<int64_t> result(count);
    Odometer odometer(axes, 0);
    for (int64_t &offset : result) {
      offset = (odometer.*side)();
      odometer.advance();
    }
    return result;
  }

  bool is_even(int64_t CopyAxis::*side, int64_t stride) const {
    return std::ranges::all_of(axes, [&](const CopyAxis &axis) {
      return axis.*side == std::exchange(stride, stride * axis.extent);
    });
  }
};

// Columns are evenly spaced in the destination. Rows follow the source's order.
struct Tiling {
  Side columns;
  Side rows;
  // The rows' tiles, the columns' tiles, then the axes that no tile spans. In this order a tile
  // goes on reading where the last one stopped, in pages that are still mapped in the TLB.
  std::vector<CopyAxis> grid;

  explicit Tiling(const CopyLayout &layout) {
    CopyLayout::AxisOrder order{};
    const int moving = layout.source_order(order);
    const int column_axes = take_columns(layout, moving > 0 ? order[0] : 0);

    std::array<bool, CopyLayout::max_rank> in_rows{};
    const int64_t limit =
        std::min(source_run_bytes, tile_bytes / columns.count) / layout.source_bytes;
    for (int i = 0; i < moving && rows.count * 2 <= limit; ++i) {
      if (order[i] < column_axes) continue;
      in_rows[order[i]] = true;
      if (!rows.take(layout.axes[order[i]], limit)) break;
    }

    grid = {rows.tiles, columns.tiles};
    for (int k = column_axes; k < layout.rank; ++k)
      if (!in_rows[k]) grid.push_back(layout.axes[k]);
  }

private:
  // Returns how many axes it took. `fastest` is the one with the shortest stride in the source.
  int take_columns(const CopyLayout &layout, int fastest) {
    const int64_t size = layout.source_bytes;
    const int64_t stride = layout.axes[0].destination;
    const bool few_rows = fastest > 0 && layout.axes[fastest].extent * size < vector_bytes;
    const int64_t usual = std::min(usual_columns, destination_run_bytes / layout.destination_bytes);
    int taken = 0;
    while (taken < layout.rank && layout.axes[taken].destination == stride * columns.count) {
      // That axis is best left for the rows, unless they would then be very short.
      if (taken == fastest && columns.count * size >= vector_bytes && columns.count > max_ways)
        break;
      const int64_t limit = taken == fastest || few_rows ? max_columns : usual;
      if (columns.count * 2 > limit || !columns.take(layout.axes[taken++], limit)) break;
    }
    return taken;
  }
};

class TileCopier {
public:
  explicit TileCopier(const CopyLayout &layout)
      : layout_(layout), tiling_(layout), copier_(layout), size_(layout.source_bytes),
        column_sources_(tiling_.columns.offsets(&Odometer::source)),
        row_sources_(tiling_.rows.offsets(&Odometer::source)),
        row_destinations_(tiling_.rows.offsets(&Odometer::destination)),
        transposes_(tiling_.rows.count * size_ >= vector_bytes &&
                    tiling_.rows.is_even(&CopyAxis::source, size_)),
        rows_adjoin_(tiling_.columns.tiles.extent == 1 &&
                     tiling_.rows.is_even(&CopyAxis::destination,
                                          tiling_.columns.count * layout.axes[0].destination)) {
    pitch_ = tiling_.columns.count * size_;
    // Rows that are a power of two apart would share a few cache sets.
    if (pitch_ >= 4 * line_bytes || !rows_adjoin_) {
      rows_adjoin_ = false;
      pitch_ = (pitch_ + line_bytes - 1) / line_bytes * line_bytes | line_bytes;
    }
  }

  int64_t tile_count() const {
    int64_t count = 1;
    for (const CopyAxis &axis : tiling_.grid) count *= axis.extent;
    return count;
  }

  void copy(int64_t begin, int64_t end) const {
    const int64_t bytes = pitch_ * tiling_.rows.count;
    const auto memory = std::make_unique_for_overwrite<char[]>(bytes + line_bytes);
    char *const buffer = memory.get() + -reinterpret_cast<uintptr_t>(memory.get()) % line_bytes;
    Odometer place(tiling_.grid, begin);
    for (int64_t index = begin; index < end; ++index, place.advance()) {
      const TileGather tile{buffer,
                            pitch_,
                            layout_.source + place.source(),
                            row_sources_.data(),
                            column_sources_.data(),
                            tiling_.rows.count_at(place.position(0)),
                            tiling_.columns.count_at(place.position(1))};
      gather(tile);
      write(tile, layout_.destination + place.destination());
    }
    copier_.finish();
  }

private:
  void gather(const TileGather &tile) const {
    const MoveKernels &kernels = copier_.source_kernels();
    const std::vector<CopyAxis> &columns = tiling_.columns.axes;
    if (transposes_) {
      kernels.transpose(tile);
    } else if (columns.size() == 2 && columns[0].extent <= max_ways && columns[1].source == size_) {
      kernels.interleave(tile, static_cast<int>(columns[0].extent));
    } else if (columns.size() == 1 && std::abs(columns[0].source) < line_bytes) {
      for (int64_t row = 0; row < tile.rows; ++row)
        kernels.strided(tile.buffer + row * pitch_, size_, tile.source + row_sources_[row],
                        columns[0].source, tile.columns);
    } else {
      kernels.gather(tile);
    }
  }

  void write(const TileGather &tile, char *destination) const {
    const int64_t stride = layout_.axes[0].destination;
    if (rows_adjoin_)
      return copier_.copy(destination, stride, tile.buffer, size_, tile.rows * tile.columns);
    for (int64_t row = 0; row < tile.rows; ++row)
      copier_.copy(destination + row_destinations_[row], stride, tile.buffer + row * pitch_, size_,
                   tile.columns);
  }

  const CopyLayout &layout_;
  Tiling tiling_;
  RunCopier copier_;
  int64_t size_;
  std::vector<int64_t> column_sources_;
  std::vector<int64_t> row_sources_;
  std::vector<int64_t> row_destinations_;
  bool transposes_;
  bool rows_adjoin_;
  int64_t pitch_ = 0;
};

} // namespace

void copy_tiles(const CopyLayout &layout) {
  const TileCopier copier(layout);
  share_out(layout, copier.tile_count(),
            [&](int64_t begin, int64_t end) { copier.copy(begin, end); });
}

} // namespace davit::cpu
