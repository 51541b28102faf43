#include "cuda/staging.hpp"

#include "platform/short_lock.hpp"

namespace davit::cuda {

using platform::ShortLock;

void StagingRing::Lease::mark_copied() const {
  const CUresult result = driver.cuEventRecord(slot_.copied, slot_.stream);
  // With no event, only waiting keeps the next holder off the slot.
  if (result != CUDA_SUCCESS) DAVIT_CUDA_UNDO(cuStreamSynchronize, slot_.stream);
  check(result, "cuEventRecord");
}

void StagingRing::Lease::wait() const { DAVIT_CUDA(cuEventSynchronize, slot_.copied); }

StagingRing::Slot StagingRing::acquire(CUstream stream) {
  for (size_t tries = 0; tries < max_slots; ++tries) {
    if (const std::optional<Slot> oldest = take_oldest()) {
      CUresult result = driver.cuEventQuery(oldest->copied);
      // Another stream's slot may be stuck behind a long kernel, so it is never waited for.
      if (result == CUDA_ERROR_NOT_READY && oldest->stream == stream && slot_count_ >= max_slots)
        result = driver.cuEventSynchronize(oldest->copied);
      if (result == CUDA_SUCCESS) return *oldest;
      release(*oldest);
      if (result != CUDA_ERROR_NOT_READY) raise(result, "waiting for a transfer buffer");
    }
    if (slot_count_ < max_slots) return try_grow();
  }
  return {};
}

std::optional<StagingRing::Slot> StagingRing::take_oldest() noexcept {
  const ShortLock lock(this);
  if (returned_.empty()) return std::nullopt;
  const Slot slot = returned_.front();
  returned_.erase(returned_.begin());
  return slot;
}

StagingRing::Slot StagingRing::try_grow() {
  size_t count = slot_count_;
  while (count < max_slots && !slot_count_.compare_exchange_weak(count, count + 1)) {
  }
  if (count >= max_slots) return {};
  Slot slot;
  void *memory = nullptr;
  CUresult result = driver.cuEventCreate(&slot.copied, CU_EVENT_DISABLE_TIMING);
  if (result == CUDA_SUCCESS) {
    result = driver.cuMemHostAlloc(&memory, slot_bytes, 0);
    if (result != CUDA_SUCCESS) DAVIT_CUDA_UNDO(cuEventDestroy, slot.copied);
  }
  if (result == CUDA_SUCCESS) return {static_cast<std::byte *>(memory), slot.copied};
  --slot_count_;
  if (result != CUDA_ERROR_OUT_OF_MEMORY) raise(result, "making a transfer buffer");
  return {};
}

void StagingRing::release(const Slot &slot) noexcept {
  const ShortLock lock(this);
  returned_.push_back(slot);
}

void StagingRing::trim() noexcept {
  for (size_t left = slot_count_; left > 0; --left) {
    const std::optional<Slot> slot = take_oldest();
    if (!slot) return;
    DAVIT_CUDA_UNDO(cuEventSynchronize, slot->copied);
    DAVIT_CUDA_UNDO(cuEventDestroy, slot->copied);
    DAVIT_CUDA_UNDO(cuMemFreeHost, slot->memory);
    --slot_count_;
  }
}

} // namespace davit::cuda
