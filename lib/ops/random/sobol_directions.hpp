// Joe and Kuo's direction numbers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace davit::ops {

inline constexpr int64_t max_sobol_dimensions = 4096;
inline constexpr int sobol_bits = 32;

// Reads them in order, from the first dimension on.
class SobolDirections {
public:
  // m(1), m(2) and so on, each odd and below 2^k.
  using Numbers = std::array<uint32_t, sobol_bits>;

  // Only the first `count` are sure to be set.
  Numbers next(int count);

private:
  uint32_t read(int bits);

  bool is_first_ = true;
  size_t letters_read_ = 0;
  // Its low `held_` bits are the next.
  uint64_t buffer_ = 0;
  int held_ = 0;
};

} // namespace davit::ops
