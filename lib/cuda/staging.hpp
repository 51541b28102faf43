#pragma once

#include "cuda/scope.hpp"

#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <vector>

namespace davit::cuda {

// A bounded ring of pinned slots, through which ordinary memory reaches the copy engines. It grows
// only while every slot is busy. The context is current in all calls.
class StagingRing {
public:
  static constexpr int64_t slot_bytes = int64_t{2} << 20;
  static constexpr size_t max_slots = 32;

  struct Slot {
    std::byte *memory = nullptr;
    // Follows the slot's latest copy.
    CUevent copied = nullptr;
  };

  // A slot that no copy is using, for one thread to fill or empty.
  class Lease {
  public:
    explicit Lease(StagingRing &ring) : ring_(ring), slot_(ring.acquire()) {}
    ~Lease() { ring_.release(slot_); }
    Lease(const Lease &) = delete;
    Lease &operator=(const Lease &) = delete;

    std::byte *memory() const noexcept { return slot_.memory; }
    // Call after queueing copies of the slot, even if one failed.
    void mark_copied(CUstream stream) const;
    void wait() const;

  private:
    StagingRing &ring_;
    Slot slot_;
  };

  StagingRing() { returned_.reserve(max_slots); }
  ~StagingRing() { trim(); }
  StagingRing(const StagingRing &) = delete;
  StagingRing &operator=(const StagingRing &) = delete;

  bool is_empty() const noexcept { return slot_count_ == 0; }
  // Frees the slots that no thread holds. Blocks.
  void trim() noexcept;

private:
  Slot acquire();
  void release(const Slot &slot) noexcept;
  Slot make_slot();

  std::mutex mutex_;
  std::condition_variable changed_;
  // Oldest first.
  std::vector<Slot> returned_;
  std::atomic<size_t> slot_count_{0};
};

} // namespace davit::cuda
