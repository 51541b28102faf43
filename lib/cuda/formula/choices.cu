// Snippets for permutations and categorical draws.
#include "cuda/formula/prefix_sums.hpp"
#include "cuda/formula/snippet.cuh"

#include <davit/numeric/categorical.hpp>
#include <davit/numeric/permutation.hpp>

namespace davit::cuda::formula {

DAVIT_SNIPPET(permutation_key) {
  const numeric::Block key =
      numeric::permutation_key({input<u64, 1>(), input<u64, 2>()}, input<u64, 0>());
  output<0>(key.word[0]);
  output<1>(key.word[1]);
  output<2>(key.word[2]);
  output<3>(key.word[3]);
}

DAVIT_SNIPPET(permute) {
  const numeric::Block key{{input<u32, 2>(), input<u32, 3>(), input<u32, 4>(), input<u32, 5>()}};
  output<0>(numeric::permuted(input<u64, 0>(), input<u64, 1>(), key));
}

DAVIT_SNIPPET(search) {
  output<0>(numeric::count_at_most(input<const u64 *, 0>(), input<u32, 1>(), input<u64, 2>()));
}

constexpr u32 all_lanes = ~0U;
// So many loads of each thread are on their way at once.
constexpr u32 loads = prefix_step / 32;

__device__ __forceinline__ u32 lane() { return threadIdx.x % 32; }

__device__ __forceinline__ void load_step(u64 (&own)[loads], const u64 *terms, u32 done,
                                          u32 count) {
  for (u32 load = 0; load < loads; ++load) {
    const u32 at = done + (32 * load) + lane();
    own[load] = at < count ? terms[at] : 0;
  }
}

__device__ __forceinline__ u64 warp_total(const u64 *terms, u32 count) {
  u64 total = 0;
#pragma unroll 1
  for (u32 done = 0; done < count; done += prefix_step) {
    u64 own[loads];
    load_step(own, terms, done, count);
    for (const u64 term : own) total += term;
  }
  for (u32 bit = 1; bit < 32; bit *= 2) total += __shfl_xor_sync(all_lanes, total, bit);
  return total;
}

__device__ __forceinline__ void warp_prefix_sums(u64 *terms, u32 count, u64 before) {
#pragma unroll 1
  for (u32 done = 0; done < count; done += prefix_step) {
    u64 own[loads];
    load_step(own, terms, done, count);
    for (u32 load = 0; load < loads && done + (32 * load) < count; ++load) {
      u64 sum = own[load];
      for (u32 distance = 1; distance < 32; distance *= 2) {
        const u64 earlier = __shfl_up_sync(all_lanes, sum, distance);
        if (lane() >= distance) sum += earlier;
      }
      if (const u32 at = done + (32 * load) + lane(); at < count) terms[at] = before + sum;
      before += __shfl_sync(all_lanes, sum, 31);
    }
  }
}

__device__ __forceinline__ u64 *in_global_memory(u64 address) {
  return static_cast<u64 *>(__cvta_global_to_generic(address));
}

// A whole kernel. Each warp takes one part of one row.
DAVIT_SNIPPET(prefix_sums) {
  using enum PrefixWord;
  const u64 warp = (u64{blockIdx.x} * (prefix_threads / 32)) + (threadIdx.x / 32);
  const auto shift = static_cast<u32>(input<u64, int(part_bits)>());
  const u64 row = warp >> shift;
  const auto part = static_cast<u32>(warp - (row << shift));
  const auto each = static_cast<u32>(input<u64, int(part_length)>());
  const auto all = static_cast<u32>(input<u64, int(length)>());
  if (row >= input<u64, int(rows)>() || part * each >= all) return;

  const u32 count = min(each, all - (part * each));
  u64 *const terms = in_global_memory(input<u64, int(first)>()) +
                     (row * input<u64, int(row_stride)>()) + (part * each);
  u64 *const row_totals = in_global_memory(input<u64, int(totals)>()) + (row << shift);
  if (input<u64, int(only_totals)>() == 0) {
    warp_prefix_sums(terms, count, part == 0 ? 0 : warp_total(row_totals, part));
  } else if (const u64 total = warp_total(terms, count); lane() == 0) {
    row_totals[part] = total;
  }
}

} // namespace davit::cuda::formula
