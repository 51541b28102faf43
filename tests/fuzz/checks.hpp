// What must hold of every import and every refusal.
#pragma once

#include "input.hpp"

#include <davit/davit.h>

#include <vector>

#define REQUIRE(condition) ((condition) ? void() : fuzz::broken(#condition, __FILE__, __LINE__))

namespace fuzz {

__extension__ using Wide = __int128;

[[noreturn]] void broken(const char *condition, const char *file, int line);
void require_ok(davit_error *error);
// Frees the error, which must be one that bad input can cause, in a short line of plain text.
// Gives its message, or "" for no error.
std::string refusal(davit_error *error);
davit_tensor_info info_of(davit_tensor tensor);
std::vector<uint8_t> bytes_of(davit_tensor tensor);

// Memory with known contents, for descriptors to point into.
struct Arena {
  static constexpr int64_t size = 4096;

  davit_device device;
  bool is_gpu;
  int32_t index;
  uint8_t *start;
  // Most of its bits are set, so that it can serve as a validity bitmap.
  const uint8_t *contents;

  static const Arena &host();
  // The host's, if there is no GPU.
  static const Arena &gpu();
  static const Arena &pick(Input &input) { return input.one_in(2) ? gpu() : host(); }

  void *at(int64_t offset) const;
  // The stand-in driver runs no kernel, and so can read only what is contiguous.
  bool can_read(const davit_tensor_info &info) const;
};

// A view as its producer means it.
struct View {
  const Arena *arena = nullptr;
  int64_t offset = 0;
  int64_t item_bytes = 0;
  std::vector<int64_t> shape;
  std::vector<int64_t> strides;

  // Of any shape and strides, most of them small.
  static View any(Input &input, const Arena &arena, int64_t item_bytes);
  void make_row_major();

  bool is_empty() const;
  // Small, aligned and within the arena, which leaves an importer no reason to refuse it.
  bool is_plain() const;
  // Where each element of a plain view starts, in row-major order.
  std::vector<int64_t> positions() const;
  // The tensor is this view: at the same address and, if that can be read, with the same values.
  void require_imported_as(davit_tensor tensor) const;
};

// Releases the tensor, which must run its owner's callback for the first time, and once.
void require_release_calls_back(davit_tensor tensor, const int &callbacks);
void require_nothing_held();

} // namespace fuzz
