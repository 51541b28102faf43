#pragma once

#include "cuda/scope.hpp"

#include <atomic>
#include <cstddef>
#include <optional>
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
    // Where that was queued. Only ever compared.
    CUstream stream = nullptr;
  };

  // A slot that no copy is using, for one thread to fill or empty. It has no memory if the ring
  // has none to spare: every slot waits on another stream, or no more can be pinned.
  class Lease {
  public:
    Lease(StagingRing &ring, CUstream stream) : ring_(ring), slot_(ring.acquire(stream)) {
      slot_.stream = stream;
    }
    ~Lease() {
      if (slot_.memory != nullptr) ring_.release(slot_);
    }
    Lease(const Lease &) = delete;
    Lease &operator=(const Lease &) = delete;

    std::byte *memory() const noexcept { return slot_.memory; }
    // Call after queueing copies of the slot, even if one failed.
    void mark_copied() const;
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
  Slot acquire(CUstream stream);
  std::optional<Slot> take_oldest() noexcept;
  void release(const Slot &slot) noexcept;
  Slot try_grow();

  // Oldest first. Guarded by ShortLock.
  std::vector<Slot> returned_;
  std::atomic<size_t> slot_count_{0};
};

} // namespace davit::cuda
