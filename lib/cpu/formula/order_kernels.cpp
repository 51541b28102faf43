// Compiled once per instruction set, so it calls no inline function that is not forced.
#include "cpu/formula/order_kernels.hpp"

#include "cpu/formula/lanes.hpp"

#include <davit/numeric/permutation.hpp>

namespace davit::cpu::formula::DAVIT_SIMD_LEVEL {

// One round is a long chain of products, so many lanes take each round before any takes the next.
void permute_lanes(std::byte *out, const std::byte *indices, size_t count, u64 last,
                   const numeric::Block &key) {
  constexpr size_t most_lanes = 256;
  const numeric::Digits digits(last);
  alignas(64) u32 lows[most_lanes];
  alignas(64) u32 highs[most_lanes];
  for (size_t done = 0; done < count; done += most_lanes) {
    const size_t lanes = lesser(count - done, most_lanes);
    for (size_t i = 0; i < lanes; ++i) {
      const u64 index = lesser(load<u64>(indices + ((done + i) * sizeof(u64))), last);
      lows[i] = digits.low_of(index);
      highs[i] = digits.high_of(index);
    }
    numeric::for_each_round(digits, key, [&](numeric::Block own) {
      for (size_t i = 0; i < lanes; ++i) numeric::mix_digits(lows[i], highs[i], digits, own);
    });
    std::byte *const results = out + (done * sizeof(u64));
    u64 greatest_result = 0;
    for (size_t i = 0; i < lanes; ++i) {
      const u64 result = digits.joined(lows[i], highs[i]);
      greatest_result = greater(greatest_result, result);
      store(results + (i * sizeof(u64)), result);
    }
    for (size_t i = 0; greatest_result > last && i < lanes; ++i)
      if (const u64 result = digits.joined(lows[i], highs[i]); result > last)
        store(results + (i * sizeof(u64)), numeric::mixed_into_range(result, last, key));
  }
}

} // namespace davit::cpu::formula::DAVIT_SIMD_LEVEL
