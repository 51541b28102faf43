// A program knows an extent only by a code, which tells which of a call's extents are equal, and
// which are 0 or 1. That decides all broadcasting, so one program serves all shapes of a pattern.
#pragma once

#include "core/layout/dims.hpp"
#include "core/layout/exact_sum.hpp"

#include <vector>

namespace davit::formula {

class Extents {
public:
  // The codes of 0 and 1 are themselves.
  static constexpr int64_t code_of_partial_sum = 2;

  Dims codes_of(Dims shape) {
    for (int64_t &extent : shape) {
      const auto code = std::ranges::find(values_, extent) - values_.begin();
      if (code == std::ssize(values_)) values_.push_back(extent);
      extent = code;
    }
    return shape;
  }
  Dims shape_of(Dims codes) const {
    for (int64_t &code : codes) code = values_[code];
    return codes;
  }
  int64_t operator[](int64_t code) const noexcept { return values_[code]; }

private:
  std::vector<int64_t> values_{0, 1, exact_sum::partial_sum_words};
};

// For a shape or its codes.
inline bool is_empty(const Dims &shape) { return std::ranges::count(shape, 0) != 0; }

} // namespace davit::formula
