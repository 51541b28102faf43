// Turning indices into addresses, for the kernels that need no shared memory.
#pragma once

#include "cuda/copy/access.cuh"

namespace davit::cuda::copying {

struct Offsets {
  i64 destination;
  i64 source;
};

/// The index of a thread's `step`th piece of work, of `Steps`.
template <int Steps>
__device__ __forceinline__ u32 work_index(int step) {
  return (blockIdx.x * Steps + step) * row_threads + threadIdx.x;
}

/// Works on several indices together, to read each axis once. Overwrites them.
template <int Steps>
__device__ __forceinline__ void locate(const RowArguments &arguments, u32 (&index)[Steps],
                                       Offsets (&offsets)[Steps]) {
#pragma unroll
  for (int step = 0; step < Steps; ++step)
    offsets[step] = {static_cast<i64>(index[step] * arguments.axes[0].destination_carry),
                     static_cast<i64>(index[step] * arguments.axes[0].source_carry)};
#pragma unroll 1
  for (int k = 1; k < arguments.rank; ++k) {
    const RowAxis axis = arguments.axes[k];
#pragma unroll
    for (int step = 0; step < Steps; ++step) {
      index[step] = divide(index[step], axis.inner_extent);
      offsets[step].destination += index[step] * axis.destination_carry;
      offsets[step].source += index[step] * axis.source_carry;
    }
  }
}

template <int Steps>
__device__ __forceinline__ void locate_work(const RowArguments &arguments,
                                            Offsets (&offsets)[Steps]) {
  u32 index[Steps];
#pragma unroll
  for (int step = 0; step < Steps; ++step) index[step] = work_index<Steps>(step);
  locate(arguments, index, offsets);
}

/// An aligned 16 bytes of the destination, of which those from `begin` to `end` are in the row.
struct Chunk {
  char *destination;
  const char *source;
  int begin;
  int end;
  bool is_inner; // whole, and with at least 4 more bytes of the row on each side

  __device__ bool has(int byte) const { return byte >= begin && byte < end; }
};

__device__ __forceinline__ Chunk locate_chunk(const RowArguments &arguments) {
  const u32 index = work_index<1>(0);
  u32 row[1] = {divide(index, arguments.row_divisor)};
  const u32 column = index - row[0] * arguments.row_chunks;
  Offsets offsets[1];
  locate(arguments, row, offsets);
  char *const start = arguments.destination + offsets[0].destination;
  const i64 before =
      i64{column} * chunk_bytes - static_cast<i64>(reinterpret_cast<u64>(start) % chunk_bytes);
  const i64 left = arguments.row_bytes - before;
  return {start + before, arguments.source + offsets[0].source + before,
          before < 0 ? static_cast<int>(-before) : 0,
          left < chunk_bytes ? static_cast<int>(left) : chunk_bytes,
          before >= 4 && left >= chunk_bytes + 4};
}

} // namespace davit::cuda::copying
