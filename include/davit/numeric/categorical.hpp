// Choosing a category by its weight. Weights become 64-bit integers, whose sums do not depend on
// the order in which a device adds them. docs/sampling.md is the specification.
#ifndef DAVIT_NUMERIC_CATEGORICAL_HPP
#define DAVIT_NUMERIC_CATEGORICAL_HPP

#include <davit/numeric/discrete.hpp>
#include <davit/numeric/exact.hpp>

namespace davit::numeric {

/// How many of `count` values that never fall are at most `limit`. It reads no others, whatever
/// they hold.
DAVIT_NUMERIC u32 count_at_most(const u64 *values, u32 count, u64 limit) {
  u32 passed = 0;
  while (count != 0) {
    // Which way it goes changes no count, so neighbouring threads keep step.
    const u32 half = count / 2;
#ifdef __CUDA_ARCH__
    const u64 value = __ldg(values + (passed + half));
#else
    const u64 value = values[passed + half];
#endif
    passed += value <= limit ? count - half : 0;
    count = half;
  }
  return passed;
}

/// The category that 64 random bits choose among a few weights, in four passes over them. They are
/// finite and not negative, and one is positive.
template <class Real>
DAVIT_NUMERIC u32 category_among(const Real *weights, u32 count, u64 bits) {
  Real top = 0;
  for (u32 i = 0; i < count; ++i) top = weights[i] > top ? weights[i] : top;
  const auto scaled = [&](u32 i, Real scale) {
    return static_cast<u64>(exact_multiply(exact_divide(weights[i], top), scale));
  };
  u64 bound = count;
  for (u32 i = 0; i < count; ++i) bound += scaled(i, Real{0x1p30});
  const Real scale = exact_divide(Real{0x1p92}, static_cast<Real>(bound));
  u64 total = 0;
  for (u32 i = 0; i < count; ++i) total += scaled(i, scale);
  const u64 limit = multiply_high(bits, total);
  u64 sum = 0;
  for (u32 i = 0; i + 1 < count; ++i)
    if ((sum += scaled(i, scale)) > limit) return i;
  return count - 1;
}

} // namespace davit::numeric

#endif
