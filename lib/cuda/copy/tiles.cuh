// The tiled copy. Every tile has one shape, so a thread works out its places in a tile once, keeps
// them in registers, and spends almost nothing on indices for each tile after that.
#pragma once

#include "cuda/copy/access.cuh"

namespace davit::cuda::copying {

/// The offset of the tile's element `index(i)` for each i, by the strides behind `carry`.
template <int Count, class Index>
__device__ __forceinline__ void place(const TileSide &side, u32 TileAxis::*carry, Index index,
                                      u32 (&offsets)[Count]) {
#pragma unroll
  for (int i = 0; i < Count; ++i) offsets[i] = index(i) * (side.axes[0].*carry);
#pragma unroll 1
  for (int k = 1; k < side.rank; ++k) {
#pragma unroll
    for (int i = 0; i < Count; ++i)
      offsets[i] += __umulhi(index(i), side.axes[k].magic) * (side.axes[k].*carry);
  }
}

/// Offsets are below 2^31. Each size takes the form that keeps its offsets in one register apiece.
template <int Bytes, class Byte>
__device__ __forceinline__ Byte *element_at(Byte *start, u32 offset) {
  if constexpr (Bytes == 1)
    return start + offset;
  else
    return start + i64{static_cast<i32>(offset)} * Bytes;
}

struct TileStart {
  char *destination;
  const char *source;
};

__device__ __forceinline__ TileStart locate_tile(const TileArguments &arguments, u32 tile) {
  TileStart start{arguments.destination, arguments.source};
#pragma unroll 1
  for (int k = 0; k < arguments.grid_rank; ++k) {
    const GridAxis &axis = arguments.grid[k];
    const u32 rest = divide(tile, axis.divisor);
    const u32 position = tile - rest * axis.tiles;
    const u32 first = position * axis.step - (position + 1 == axis.tiles ? axis.overhang : 0);
    start.destination += first * axis.destination_stride;
    start.source += first * axis.source_stride;
    tile = rest;
  }
  return start;
}

template <TileKernel Kernel>
__device__ __forceinline__ void copy_tiles(const TileArguments &arguments) {
  constexpr int in_bytes = Kernel.source_bytes;
  constexpr int out_bytes = Kernel.destination_bytes;
  constexpr int in_vector = Kernel.read_vector;
  constexpr int out_vector = Kernel.write_vector;
  constexpr int threads = Kernel.threads();
  constexpr int elements = Kernel.per_thread();
  constexpr int reads = elements / in_vector;
  constexpr int writes = elements / out_vector;
  constexpr int read_bytes = in_bytes * in_vector;
  // Padding leaves shared memory aligned to no more than a bank or an element.
  constexpr int piece_bytes = read_bytes < 4 ? read_bytes : larger(4, in_bytes);
  constexpr int pieces = read_bytes / piece_bytes;
  __shared__ uint4 memory[skewed(Kernel.capacity() * in_bytes, in_bytes, least_skew_shift) / 16];
  char *const shared = reinterpret_cast<char *>(memory);

  const auto read_index = [](int i) { return (i * threads + threadIdx.x) * in_vector; };
  const auto write_index = [](int i) { return (i * threads + threadIdx.x) * out_vector; };
  const auto padded = [&](u32 byte) { return skewed(byte, in_bytes, arguments.skew_shift); };
  const i32 readable = static_cast<i32>(arguments.read.volume - read_index(0));
  const i32 writable = static_cast<i32>(arguments.write.volume - write_index(0));

  u32 read_offsets[reads];
  Word<read_bytes> words[reads] = {};
  const auto read_tile = [&](const char *source) {
#pragma unroll
    for (int i = 0; i < reads; ++i)
      if (i * threads * in_vector < readable)
        words[i] = load<read_bytes>(element_at<in_bytes>(source, read_offsets[i]));
  };
  place(arguments.read, &TileAxis::global_carry, read_index, read_offsets);
  TileStart next = locate_tile(arguments, blockIdx.x);
  read_tile(next.source);

  u32 write_offsets[writes];
  u32 shared_offsets[elements];
  place(arguments.write, &TileAxis::global_carry, write_index, write_offsets);
  const auto element_index = [&](int i) { return write_index(i / out_vector) + i % out_vector; };
  place(arguments.write, &TileAxis::shared_carry, element_index, shared_offsets);
#pragma unroll
  for (u32 &offset : shared_offsets) // a place beyond the tile reads some other, and is not written
    offset = padded((offset + arguments.shared_origin) % (Kernel.capacity() * in_bytes));
  char *const first_slot = shared + padded(read_index(0) * in_bytes);

  for (u32 tile = blockIdx.x; tile < arguments.tiles;) {
#pragma unroll
    for (int i = 0; i < reads; ++i) {
      Word<piece_bytes> piece[pieces];
      split<piece_bytes, pieces>(words[i], piece);
      char *const slot = first_slot + arguments.slot_offsets[i];
#pragma unroll
      for (int j = 0; j < pieces; ++j) reinterpret_cast<Word<piece_bytes> *>(slot)[j] = piece[j];
    }

    // The next tile is on its way while this one is written.
    char *const destination = next.destination;
    tile += gridDim.x;
    if (tile < arguments.tiles) {
      next = locate_tile(arguments, tile);
      read_tile(next.source);
    }
    __syncthreads();

    Word<in_bytes> in[elements];
#pragma unroll
    for (int i = 0; i < elements; ++i)
      in[i] = *reinterpret_cast<const Word<in_bytes> *>(shared + shared_offsets[i]);
    const auto write_tile = [&](const Word<out_bytes> *out) {
#pragma unroll
      for (int i = 0; i < writes; ++i)
        if (i * threads * out_vector < writable)
          store<out_bytes * out_vector>(element_at<out_bytes>(destination, write_offsets[i]),
                                        join<out_bytes, out_vector>(out + i * out_vector));
    };
    if constexpr (Kernel.converts) {
      Word<out_bytes> out[elements] = {};
      convert_all<in_bytes, out_bytes>(in, arguments.from, out, arguments.to);
      write_tile(out);
    } else {
      write_tile(in);
    }
    __syncthreads();
  }
}

#define DAVIT_TILE_KERNEL(name, ...)                                                \
  extern "C" __global__ void __launch_bounds__(TileKernel{__VA_ARGS__}.threads(),   \
                                               TileKernel{__VA_ARGS__}.residents()) \
      name(const __grid_constant__ TileArguments arguments) {                       \
    copy_tiles<TileKernel{__VA_ARGS__}>(arguments);                                 \
  }

} // namespace davit::cuda::copying
