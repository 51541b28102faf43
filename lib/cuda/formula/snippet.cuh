// How a snippet is written: as a kernel with no parameters, whose inputs and outputs are names that
// Writer::splice replaces with registers.
#pragma once

#include <davit/numeric/philox.hpp>

#include <utility>

#define DAVIT_SNIPPET(name) extern "C" __global__ void name()

namespace davit::cuda::formula {

using numeric::bit_cast;
using numeric::i32;
using numeric::i64;
using numeric::u32;
using numeric::u64;

template <class T, int Index>
__device__ __forceinline__ T input() {
  if constexpr (sizeof(T) == 8) {
    u64 bits;
    asm volatile("mov.b64 %0, snippet_in_%1;" : "=l"(bits) : "n"(Index));
    return bit_cast<T>(bits);
  } else {
    u32 bits;
    asm volatile("mov.b32 %0, snippet_in_%1;" : "=r"(bits) : "n"(Index));
    return bit_cast<T>(bits);
  }
}

template <int Index, class T>
__device__ __forceinline__ void output(T value) {
  if constexpr (sizeof(T) == 8)
    asm volatile("mov.b64 snippet_out_%1, %0;" : : "l"(bit_cast<u64>(value)), "n"(Index));
  else
    asm volatile("mov.b32 snippet_out_%1, %0;" : : "r"(bit_cast<u32>(value)), "n"(Index));
}

template <int... Index>
__device__ __forceinline__ numeric::RoundKeys given_keys(std::integer_sequence<int, Index...>) {
  return {input<u32, 3 + Index>()...};
}

// The 20 round keys, from input 3 on.
__device__ __forceinline__ numeric::RoundKeys given_keys() {
  return given_keys(std::make_integer_sequence<int, 2 * numeric::philox_rounds>());
}

} // namespace davit::cuda::formula
