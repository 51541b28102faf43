// The two 16-bit float formats, held as bits. No result depends on the rounding or flush mode.
#ifndef DAVIT_NUMERIC_FLOAT16_HPP
#define DAVIT_NUMERIC_FLOAT16_HPP

#include <davit/numeric/portable.hpp>

namespace davit::numeric {

// What every converted NaN becomes: positive and quiet, with no payload.
constexpr u16 f16_nan_bits = 0x7E00;
constexpr u16 bf16_nan_bits = 0x7FC0;
constexpr u32 f32_nan_bits = 0x7FC00000;
constexpr u64 f64_nan_bits = 0x7FF8000000000000;

/// Rounds to nearest even. A NaN gives f16_nan_bits.
DAVIT_NUMERIC u16 f32_to_f16(float value) {
#ifdef __CUDA_ARCH__
  u16 result;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result) : "f"(value));
  return value == value ? result : u16{f16_nan_bits};
#else
  const u32 bits = bit_cast<u32>(value);
  const u32 magnitude = bits & 0x7FFFFFFFU;
  if (magnitude > 0x7F800000U) return f16_nan_bits;
  const u32 sign = (bits >> 16) & 0x8000U;
  if (magnitude >= 0x477FF000U) return static_cast<u16>(sign | 0x7C00U); // 65520 and up
  if (magnitude <= 0x33000000U) return static_cast<u16>(sign);           // 2^-25 and down
  const bool normal = magnitude >= 0x38800000U;
  const u32 exact = normal ? magnitude - 0x38000000U : (magnitude & 0x7FFFFFU) | 0x800000U;
  const u32 dropped = normal ? 13 : 126 - (magnitude >> 23);
  const u32 bias = (1U << (dropped - 1)) - 1 + ((exact >> dropped) & 1U);
  return static_cast<u16>(sign | ((exact + bias) >> dropped));
#endif
}

/// Exact. A NaN gives f32_nan_bits.
DAVIT_NUMERIC float f16_to_f32(u16 half) {
  const u32 magnitude = half & 0x7FFFU;
  if (magnitude > 0x7C00U) return bit_cast<float>(u32{f32_nan_bits});
#ifdef __CUDA_ARCH__
  float result;
  asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(half));
  return result;
#else
  u32 bits = (magnitude << 13) + 0x38000000U;
  if (magnitude == 0x7C00U) bits = 0x7F800000U;
  // A subnormal is a small integer times 2^-24: both steps are exact, and normal in f32.
  if (magnitude < 0x400U)
    bits = bit_cast<u32>(static_cast<float>(static_cast<i32>(magnitude)) * 0x1p-24F);
  return bit_cast<float>(bits | (static_cast<u32>(half & 0x8000U) << 16));
#endif
}

/// Rounds to nearest even. A NaN gives bf16_nan_bits.
DAVIT_NUMERIC u16 f32_to_bf16(float value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  u16 result;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(result) : "f"(value));
  return value == value ? result : u16{bf16_nan_bits};
#else
  const u32 bits = bit_cast<u32>(value);
  if ((bits & 0x7FFFFFFFU) > 0x7F800000U) return bf16_nan_bits;
  return static_cast<u16>((bits + 0x7FFFU + ((bits >> 16) & 1U)) >> 16);
#endif
}

/// Exact. A NaN gives f32_nan_bits.
DAVIT_NUMERIC float bf16_to_f32(u16 half) {
  const u32 bits = static_cast<u32>(half) << 16;
  return bit_cast<float>((bits & 0x7FFFFFFFU) > 0x7F800000U ? u32{f32_nan_bits} : bits);
}

} // namespace davit::numeric

#endif
