// Checks an Arrow array against its schema and finds its elements, without reading any buffer.
#pragma once

#include "core/layout.hpp"

#include <arrow/c/abi.h>

#include <vector>

namespace davit::arrow {

// Part of a buffer, counted in its own items.
struct Run {
  const void *buffer = nullptr;
  int64_t first = 0;
  int64_t count = 0;
};

struct Column {
  // Has no gaps and no negative strides.
  Layout layout;
  Run values;
  bool is_bit_packed = false;
  // Validity bitmaps that may hold nulls.
  std::vector<Run> doubtful;

  static Column checked(const ArrowSchema &schema, const ArrowArray &array);
};

[[noreturn]] void refuse_nulls(const ArrowSchema &schema, int64_t count);

} // namespace davit::arrow
