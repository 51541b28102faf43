#include "allocator.h"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <new>

namespace {

std::atomic<bool> is_failing{false};
std::atomic<bool> persists{false};
std::atomic<bool> has_refused{false};
std::atomic<int64_t> countdown{0};
std::atomic<int64_t> live_blocks{0};
int (*exemption)() = nullptr;

constexpr std::align_val_t ordinary{alignof(std::max_align_t)};

bool is_counted() { return exemption == nullptr || exemption() == 0; }

bool refuses() {
  if (!is_failing) return false;
  const int64_t left = --countdown;
  if (left > 0 || (left < 0 && !persists)) return false;
  has_refused = true;
  return true;
}

void *try_allocate(std::size_t size, std::align_val_t alignment) noexcept {
  const bool counted = is_counted();
  if (counted && refuses()) return nullptr;
  void *block = nullptr;
  const auto boundary = static_cast<std::size_t>(std::max(alignment, ordinary));
  if (posix_memalign(&block, boundary, std::max<std::size_t>(size, 1)) != 0) return nullptr;
  if (counted) ++live_blocks;
  return block;
}

void *allocate(std::size_t size, std::align_val_t alignment) {
  if (void *block = try_allocate(size, alignment)) return block;
  throw std::bad_alloc();
}

void release(void *block) noexcept {
  if (block != nullptr && is_counted()) --live_blocks;
  std::free(block);
}

} // namespace

void allocator_start_failing(int64_t nth, bool persist) {
  countdown = nth;
  persists = persist;
  has_refused = false;
  is_failing = true;
}

bool allocator_stop_failing() {
  is_failing = false;
  return has_refused;
}

int64_t allocator_live_blocks() { return live_blocks; }
void allocator_exempt(int (*is_exempt)()) { exemption = is_exempt; }

// A sanitizer defines each form on its own, so none may be left to forward to another.
#define REPLACE(allocator, deallocator)                                                          \
  void *operator allocator(std::size_t size) { return allocate(size, ordinary); }                \
  void *operator allocator(std::size_t size, std::align_val_t to) { return allocate(size, to); } \
  void *operator allocator(std::size_t size, const std::nothrow_t &) noexcept {                  \
    return try_allocate(size, ordinary);                                                         \
  }                                                                                              \
  void *operator allocator(std::size_t size, std::align_val_t to,                                \
                           const std::nothrow_t &) noexcept {                                    \
    return try_allocate(size, to);                                                               \
  }                                                                                              \
  void operator deallocator(void *block) noexcept { release(block); }                            \
  void operator deallocator(void *block, std::size_t) noexcept { release(block); }               \
  void operator deallocator(void *block, std::align_val_t) noexcept { release(block); }          \
  void operator deallocator(void *block, std::size_t, std::align_val_t) noexcept {               \
    release(block);                                                                              \
  }                                                                                              \
  void operator deallocator(void *block, const std::nothrow_t &) noexcept { release(block); }    \
  void operator deallocator(void *block, std::align_val_t, const std::nothrow_t &) noexcept {    \
    release(block);                                                                              \
  }

REPLACE(new, delete)
REPLACE(new[], delete[])
