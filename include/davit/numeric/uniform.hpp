// Uniform reals from random bits. docs/random.md is the specification.
#ifndef DAVIT_NUMERIC_UNIFORM_HPP
#define DAVIT_NUMERIC_UNIFORM_HPP

#include <davit/numeric/exact.hpp>
#include <davit/numeric/float16.hpp>

namespace davit::numeric {

template <class Scalar>
struct Uniform {
  Scalar low;
  Scalar width;
  /// The least and greatest values allowed, both exact in the element's type. See exact_clamp.
  Scalar least;
  Scalar greatest;
};

template <class Math>
DAVIT_NUMERIC typename Math::Real uniform_value(typename Math::Bits bits,
                                                const Uniform<typename Math::Scalar> &range) {
  using Scalar = typename Math::Scalar;
  constexpr int dropped = sizeof(Scalar) == 4 ? 8 : 11;
  constexpr Scalar scale = sizeof(Scalar) == 4 ? 0x1p-24F : 0x1p-53F;
  const auto u = exact_multiply(Math::from_small(bits >> dropped), Math::splat(scale));
  return exact_clamp(Math::fma(u, Math::splat(range.width), Math::splat(range.low)),
                     Math::splat(range.least), Math::splat(range.greatest));
}

/// Rounds a finite value toward minus infinity, which keeps equal intervals equally likely.
DAVIT_NUMERIC u16 f32_to_f16_down(float value) {
#ifdef __CUDA_ARCH__
  u16 result;
  asm("cvt.rm.f16.f32 %0, %1;" : "=h"(result) : "f"(value));
  return result;
#else
  const u16 nearest = f32_to_f16(value);
  if (f16_to_f32(nearest) <= value) return nearest;
  return static_cast<u16>((nearest & 0x8000U) != 0 ? nearest + 1 : nearest - 1);
#endif
}

/// The same for bf16, from the bits of one f32 or a vector of them. The result is the high half.
template <class Bits>
DAVIT_NUMERIC Bits bf16_down_in_high_half(Bits bits) {
  return bits + ((bits >> 31) * 0xFFFFU);
}

} // namespace davit::numeric

#endif
