#include "ops/random/sobol_directions.hpp"

#include <bit>

namespace davit::ops {
namespace {

constexpr size_t line_letters = 96;
constexpr char lines[][line_letters + 1] = {
#include "ops/random/sobol_numbers.inc"
};
constexpr int polynomial_bits = 17;

constexpr uint32_t value_of(char letter) {
  if (letter >= 'a') return letter - 'a' + 26;
  if (letter >= 'A') return letter - 'A';
  if (letter >= '0') return letter - '0' + 52;
  return letter == '+' ? 62 : 63;
}

} // namespace

uint32_t SobolDirections::read(int bits) {
  for (; held_ < bits; held_ += 6, ++letters_read_)
    buffer_ =
        buffer_ << 6U | value_of(lines[letters_read_ / line_letters][letters_read_ % line_letters]);
  held_ -= bits;
  return static_cast<uint32_t>(buffer_ >> held_) & ((1U << bits) - 1);
}

SobolDirections::Numbers SobolDirections::next(int count) {
  Numbers numbers{};
  if (is_first_) {
    is_first_ = false;
    numbers.fill(1);
    return numbers;
  }
  const uint32_t polynomial = read(polynomial_bits);
  const int degree = std::bit_width(polynomial) - 1;
  for (int k = 0; k < degree; ++k) numbers[k] = (2 * read(k)) + 1;
  for (int k = degree; k < count; ++k) {
    numbers[k] = numbers[k - degree];
    for (int back = 1; back <= degree; ++back)
      numbers[k] ^= (polynomial >> (degree - back) & 1U) * (numbers[k - back] << back);
  }
  return numbers;
}

} // namespace davit::ops
