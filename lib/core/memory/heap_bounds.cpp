// Keeps released memory in step with the working set: back-pressure on a program that runs ahead of
// the GPU, and giving back what a loop has stopped using.

#include "core/base/log.hpp"
#include "core/memory/heap.hpp"

namespace davit {

// The newest does not count, so that work on one large block can overlap the next one's making.
bool Heap::is_too_long(const BlockList &list) noexcept {
  return !list.empty() && list.weight() - BlockList::weight_of(*list.newest()) > backlog_bytes;
}

bool Heap::is_quarantine_full() const noexcept {
  return std::ranges::any_of(accounts_, [](const Account &account) {
    return account.quarantine.weight() > account.quarantine_limit;
  });
}

void Heap::note_lists() noexcept {
  has_waiting_.store(!waiting_.empty(), std::memory_order_relaxed);
  is_over_bound_.store(is_quarantine_full() || is_too_long(waiting_) || is_too_long(deferred_),
                       std::memory_order_relaxed);
}

void Heap::reduce_backlog() {
  fence_quarantine();
  wait_for_oldest(waiting_);
  wait_for_oldest(deferred_);
}

void Heap::fence_quarantine() {
  {
    const ShortLock lock(this);
    if (!is_quarantine_full()) return;
  }
  log(DAVIT_LOG_INFO, "the quarantine of ", context_, " is over its limit; fencing the context");
  BlockList blocks = take_quarantined();
  Ref<Marker> fence;
  attempt("fencing the context", [&] { fence = context_.engine().fence(); });
  if (!fence) {
    dispose_all(blocks);
    wait_and_free();
    return;
  }
  while (Block *block = blocks.pop()) {
    block->accesses.clear();
    block->fence = fence;
    dispose(block);
  }
}

void Heap::wait_for_oldest(BlockList &list) {
  // Counted, since a block that the driver will not take back returns to the list.
  for (int64_t left = INT64_MAX; left > 0; --left) {
    Block *block = nullptr;
    {
      const ShortLock lock(this);
      if (!is_too_long(list)) return;
      left = std::min(left, list.count());
      block = list.pop();
      note_lists();
    }
    try {
      if (block->fence) block->fence->wait();
      block->accesses.wait(Access::write);
    } catch (...) {
      put(list, block);
      throw;
    }
    free_idle(block);
  }
}

bool Heap::check() noexcept {
  if (!context_.device.is_reachable()) return false;
  bool is_needed = false;
  if (!attempt("confirming frees", [&] { is_needed = pool_.confirm_frees(); }))
    pool_.forget_frees();
  const Clock::time_point now = Clock::now();
  for (davit_memory memory = 1; memory <= last_memory; ++memory) {
    Account &account = account_of(memory);
    bool is_due = false;
    {
      const ShortLock lock(this);
      is_due = now - account.aged_at >= std::chrono::seconds(memory_kind(memory).ageing_seconds);
      if (is_due) {
        account.aged_at = now;
        account.working_set.age();
      }
      is_needed = is_needed || account.needs_ageing();
    }
    if (!is_due) continue;
    if (!account.is_ordered()) {
      // Pinned and managed blocks only move to the deferred list: to free them would stall every
      // thread's launches.
      shrink_cache(account);
      continue;
    }
    limit_pool(account);
    attempt("shrinking the pool", [&] { context_.engine().shrink_pool(); });
  }
  timer_messages_.collect();
  return is_needed;
}

} // namespace davit
