// Vectors of any lane type, for the files that are compiled once per instruction set.
#pragma once

#include "cpu/formula/kernels.hpp"
#include "cpu/vectors.hpp"

#include <type_traits>

namespace davit::cpu::formula::DAVIT_SIMD_LEVEL {

using namespace cpu::DAVIT_SIMD_LEVEL;
using numeric::i64;

template <class Lane, size_t Count>
struct VectorType {
  using Type [[gnu::vector_size(Count * sizeof(Lane))]] = Lane;
};
template <class Lane, size_t Count = vector_bytes / sizeof(Lane)>
using Vector = typename VectorType<Lane, Count>::Type;

template <class Lanes>
using LaneOf = std::remove_cvref_t<decltype(Lanes{}[0])>;
template <class Lane>
using UnsignedOf = std::conditional_t<sizeof(Lane) == 8, u64, u32>;
template <class Lane>
using SignedOf = std::conditional_t<sizeof(Lane) == 8, i64, i32>;

template <class Lane>
constexpr UnsignedOf<Lane> sign_bit = UnsignedOf<Lane>{1} << ((8 * sizeof(Lane)) - 1);

template <class Lanes>
DAVIT_NUMERIC auto bits_of(Lanes lanes) {
  return bit_cast<Vector<UnsignedOf<LaneOf<Lanes>>>>(lanes);
}

template <class Lanes>
DAVIT_NUMERIC Lanes magnitude(Lanes reals) {
  return bit_cast<Lanes>(bits_of(reals) & ~sign_bit<LaneOf<Lanes>>);
}

// Nothing need lie there.
DAVIT_NUMERIC void prefetch(const std::byte *near, uint64_t ahead) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const void *>(reinterpret_cast<uintptr_t>(near) + ahead));
}

} // namespace davit::cpu::formula::DAVIT_SIMD_LEVEL
