// Launches the kernels of move_tiles.cu and convert_tiles.cu.
#include "cuda/copy/launches.hpp"
#include "cuda/copy/tile_shape.hpp"

#include <algorithm>
#include <cstdlib>

namespace davit::cuda {
extern const unsigned char move_tiles_fatbin[];
extern const unsigned char convert_tiles_fatbin[];
} // namespace davit::cuda

namespace davit::cuda::copying {
namespace {

constinit KernelLibrary move_kernels(move_tiles_fatbin);
constinit KernelLibrary convert_kernels(convert_tiles_fatbin);

// Enough to spread the cost of a block's first steps thinly. With more, blocks end too unevenly.
constexpr int64_t tiles_per_block = 8;

// Lists a tile's axes for one side, innermost first.
class SideWriter {
public:
  explicit SideWriter(TileSide &side) : side_(side) { side.volume = 1; }

  void add(int64_t extent, int64_t global_stride, int64_t shared_stride) {
    if (extent == 1) return;
    // The reciprocal is exact for the indices of a tile. That of the first axis is not used.
    side_.axes[side_.rank++] = {static_cast<uint32_t>((uint64_t{1} << 32U) / side_.volume + 1),
                                static_cast<uint32_t>(global_stride - global_end_),
                                static_cast<uint32_t>(shared_stride - shared_end_)};
    side_.volume *= static_cast<uint32_t>(extent);
    global_end_ = extent * global_stride;
    shared_end_ = extent * shared_stride;
  }

private:
  TileSide &side_;
  int64_t global_end_ = 0;
  int64_t shared_end_ = 0;
};

// Shared memory holds a tile in the order of the source's addresses. So a reversed axis is read
// forward like any other, and a broadcast one is read once.
void describe_tile(const CopyLayout &layout, const TileExtents &tile, TileArguments &arguments) {
  CopyLayout::AxisOrder order{};
  const int moving = layout.source_order(order);
  TileExtents shared_strides{};
  SideWriter read(arguments.read);
  for (const int k : std::span(order).first(moving)) {
    const int64_t stride = layout.axes[k].source;
    shared_strides[k] = int64_t{arguments.read.volume} * layout.source_bytes;
    read.add(tile[k], std::abs(stride) / layout.source_bytes, 0);
    if (stride < 0) {
      arguments.source += (tile[k] - 1) * stride;
      arguments.shared_origin += static_cast<uint32_t>((tile[k] - 1) * shared_strides[k]);
      shared_strides[k] = -shared_strides[k];
    }
  }
  SideWriter write(arguments.write);
  for (int k = 0; k < layout.rank; ++k)
    write.add(tile[k], layout.axes[k].destination / layout.destination_bytes, shared_strides[k]);
}

void describe_grid(const CopyLayout &layout, const TileExtents &tile, TileArguments &arguments) {
  arguments.tiles = 1;
  for (int k = 0; k < layout.rank; ++k) {
    const CopyAxis &axis = layout.axes[k];
    const int64_t tiles = divide_up(axis.extent, tile[k]);
    if (tiles == 1) continue;
    arguments.tiles *= static_cast<uint32_t>(tiles);
    arguments.grid[arguments.grid_rank++] = {divisor_for(tiles),
                                             static_cast<uint32_t>(tiles),
                                             static_cast<uint16_t>(tile[k]),
                                             static_cast<uint16_t>(tiles * tile[k] - axis.extent),
                                             axis.destination,
                                             axis.source};
  }
  // Tiles that are neighbours on either side run at about the same time, and so share sectors in
  // the cache and pages in memory.
  const auto distance = [](const GridAxis &axis) {
    return axis.step * std::min(axis.destination_stride, 4 * std::abs(axis.source_stride));
  };
  std::ranges::sort(std::span(arguments.grid).first(arguments.grid_rank), {}, distance);
}

// Tries each padding on the first read of shared memory by the first warp.
uint32_t best_skew_shift(const TileKernel &kernel, const TileArguments &arguments) {
  constexpr uint32_t last_shift = 15;
  const uint32_t bank_bytes = larger(4, kernel.source_bytes);
  const uint32_t banks = 128 / bank_bytes;
  const TileSide &side = arguments.write;
  std::array<uint32_t, 32> offsets{};
  for (uint32_t lane = 0; lane < banks; ++lane) {
    const uint32_t index = std::min(lane * kernel.write_vector, side.volume - 1);
    offsets[lane] = arguments.shared_origin + index * side.axes[0].shared_carry;
    for (int k = 1; k < side.rank; ++k)
      offsets[lane] += static_cast<uint32_t>(uint64_t{index} * side.axes[k].magic >> 32U) *
                       side.axes[k].shared_carry;
  }
  uint32_t best = last_shift;
  uint32_t least_passes = ~0U;
  for (uint32_t shift = last_shift; shift >= least_skew_shift && least_passes > 1; --shift) {
    std::array<uint32_t, 32> last_word{};
    std::array<uint32_t, 32> passes{};
    for (uint32_t lane = 0; lane < banks; ++lane) {
      const uint32_t word =
          skewed(offsets[lane], kernel.source_bytes, shift) >> std::countr_zero(bank_bytes);
      const uint32_t bank = word & (banks - 1);
      if (passes[bank] == 0 || last_word[bank] != word) ++passes[bank];
      last_word[bank] = word;
    }
    if (const uint32_t worst = std::ranges::max(passes); worst < least_passes) {
      least_passes = worst;
      best = shift;
    }
  }
  return best;
}

} // namespace

bool launch_tiles(const CopyLayout &layout, const Launcher &launcher) {
  const std::optional<TileShape> shape = choose_tile(layout);
  if (!shape) return false;
  const NamedTileKernel &kernel = *shape->kernel;

  TileArguments arguments{};
  arguments.destination = layout.destination;
  arguments.source = layout.source;
  arguments.to = layout.to;
  arguments.from = layout.from;
  describe_tile(layout, shape->extents, arguments);
  describe_grid(layout, shape->extents, arguments);
  arguments.skew_shift = best_skew_shift(kernel, arguments);
  // A thread's first offset has no bit in common with these, so the two can be padded apart.
  for (int i = 0; i < kernel.per_thread() / kernel.read_vector; ++i)
    arguments.slot_offsets[i] =
        skewed(i * kernel.threads() * kernel.read_vector * kernel.source_bytes, kernel.source_bytes,
               arguments.skew_shift);

  const int64_t wave = int64_t{launcher.multiprocessors} * kernel.residents();
  const int64_t waves = std::max<int64_t>(1, arguments.tiles / (wave * tiles_per_block));
  const auto blocks = static_cast<uint32_t>(std::min<int64_t>(arguments.tiles, waves * wave));
  launcher.launch(layout.converts ? convert_kernels : move_kernels, kernel.name,
                  {blocks, static_cast<uint32_t>(kernel.threads())}, arguments);
  return true;
}

} // namespace davit::cuda::copying
