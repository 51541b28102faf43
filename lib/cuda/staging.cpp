#include "cuda/staging.hpp"

#include <algorithm>

namespace davit::cuda {

void StagingRing::Lease::mark_copied(CUstream stream) const {
  const CUresult result = driver.cuEventRecord(slot_.copied, stream);
  // With no event, only waiting keeps the next holder off the slot.
  if (result != CUDA_SUCCESS) DAVIT_CUDA_UNDO(cuStreamSynchronize, stream);
  check(result, "cuEventRecord");
}

void StagingRing::Lease::wait() const { DAVIT_CUDA(cuEventSynchronize, slot_.copied); }

StagingRing::Slot StagingRing::acquire() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !returned_.empty() || slot_count_ < max_slots; });
  // Not only the oldest: that one may be stuck behind a long kernel on another stream.
  auto chosen = std::ranges::find_if(returned_, [](const Slot &slot) {
    return driver.cuEventQuery(slot.copied) != CUDA_ERROR_NOT_READY;
  });
  if (chosen == returned_.end() && slot_count_ < max_slots) {
    ++slot_count_;
    lock.unlock();
    return make_slot();
  }
  if (chosen == returned_.end()) chosen = returned_.begin();
  const Slot slot = *chosen;
  returned_.erase(chosen);
  lock.unlock();

  const CUresult result = driver.cuEventSynchronize(slot.copied);
  if (result != CUDA_SUCCESS) release(slot);
  check(result, "cuEventSynchronize");
  return slot;
}

StagingRing::Slot StagingRing::make_slot() {
  Slot slot;
  try {
    void *memory = nullptr;
    DAVIT_CUDA(cuEventCreate, &slot.copied, CU_EVENT_DISABLE_TIMING);
    DAVIT_CUDA(cuMemHostAlloc, &memory, slot_bytes, 0);
    slot.memory = static_cast<std::byte *>(memory);
    return slot;
  } catch (...) {
    if (slot.copied != nullptr) DAVIT_CUDA_UNDO(cuEventDestroy, slot.copied);
    const std::lock_guard lock(mutex_);
    --slot_count_;
    changed_.notify_one();
    throw;
  }
}

void StagingRing::release(const Slot &slot) noexcept {
  const std::lock_guard lock(mutex_);
  returned_.push_back(slot);
  changed_.notify_one();
}

void StagingRing::trim() noexcept {
  const std::lock_guard lock(mutex_);
  for (const Slot &slot : returned_) {
    DAVIT_CUDA_UNDO(cuEventSynchronize, slot.copied);
    DAVIT_CUDA_UNDO(cuEventDestroy, slot.copied);
    DAVIT_CUDA_UNDO(cuMemFreeHost, slot.memory);
  }
  slot_count_ -= returned_.size();
  returned_.clear();
  changed_.notify_all();
}

} // namespace davit::cuda
