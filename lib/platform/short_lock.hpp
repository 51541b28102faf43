#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace davit::platform {

// Guards a few instructions' work on one object, which it names by address.
//
// The locks come from one fixed table, all of which is held across fork, so a child never inherits
// half-changed data. Two objects may share a lock: while holding one, take no other, drop no
// reference and call no driver.
class ShortLock {
public:
  explicit ShortLock(const void *object) noexcept : held_(table[index_of(object)].held) {
    if (held_.exchange(true, std::memory_order_acquire)) wait_for(held_);
  }
  ~ShortLock() { held_.store(false, std::memory_order_release); }
  ShortLock(const ShortLock &) = delete;
  ShortLock &operator=(const ShortLock &) = delete;

  static void lock_all() noexcept;
  static void unlock_all() noexcept;

private:
#if defined(__SANITIZE_ADDRESS__)
  // With a single lock, nesting hangs in every test run instead of one in hundreds.
  static constexpr size_t table_size = 1;
#else
  static constexpr size_t table_size = 256;
#endif
  struct alignas(64) Entry {
    std::atomic<bool> held;
  };

  static size_t index_of(const void *object) noexcept {
    return (reinterpret_cast<uintptr_t>(object) * 0x9e3779b97f4a7c15U >> 56U) % table_size;
  }
  static void wait_for(std::atomic<bool> &held) noexcept;

  static std::array<Entry, table_size> table;
  std::atomic<bool> &held_;
};

} // namespace davit::platform
