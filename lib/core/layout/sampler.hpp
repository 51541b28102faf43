// The rows of numeric/samplers/list.hpp, for code that chooses among them at run time.
#pragma once

#include <davit/numeric/samplers/list.hpp>

#include <cstdint>
#include <span>

namespace davit {

enum class Sampler : uint8_t {
#define DAVIT_ENUMERATOR(name, ...) name,
  DAVIT_SAMPLERS(DAVIT_ENUMERATOR)
#undef DAVIT_ENUMERATOR
};

struct SamplerTraits {
  const char *name;
  uint8_t purpose;
  std::span<const numeric::samplers::Parameter> parameters;
  // For counts, one that no draw with these valid parameters exceeds. Else null.
  double (*most)(const double *parameters);
  // What attempt 0 reads. With neither, there is no such attempt.
  bool reads_normal;
  bool reads_word;
  bool has_later_attempts;

  // It takes f64 parameters and gives an i64. The others take and give one float type.
  bool gives_counts() const { return most != nullptr; }
  bool has_first_attempt() const { return reads_normal || reads_word; }
};

// In the order of Sampler.
std::span<const SamplerTraits> all_samplers() noexcept;

// What the `immediate` of an Op::sample holds.
struct SampleCode {
  // In the low half, where the other draws have theirs.
  uint32_t stream;
  Sampler sampler;
  // Whether an element takes two positions. For counts that depends on the type they are meant for.
  bool is_wide;

  static constexpr SampleCode from(uint64_t immediate) {
    return {static_cast<uint32_t>(immediate), static_cast<Sampler>(immediate >> 32U & 0xFFU),
            immediate >> 40U != 0};
  }
  constexpr uint64_t immediate() const {
    return stream | static_cast<uint64_t>(sampler) << 32U | static_cast<uint64_t>(is_wide) << 40U;
  }
  const SamplerTraits &traits() const { return all_samplers()[static_cast<size_t>(sampler)]; }
};

} // namespace davit
