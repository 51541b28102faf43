// What happens to a block after its last reference. Nothing here may fail a release, so a step that
// the driver refuses leaves the block waiting for another try.
#include "core/context.hpp"
#include "core/heap.hpp"
#include "core/log.hpp"
#include "platform/short_lock.hpp"

#include <exception>

namespace davit {

using platform::ShortLock;

Heap::~Heap() {
  // Only what the driver would not take back is still here.
  BlockList abandoned;
  for (Account &books : accounts_) books.evict(0, 0, abandoned);
  for (BlockList *list : {&waiting_, &quarantine_, &deferred_, &abandoned})
    while (const Block *block = list->pop()) delete block;
}

void Heap::retire(Block *block) noexcept {
  const bool is_reachable = context_.device.is_reachable();
  const Queue *queue = block->usage.sole_queue();
  BlockList leaving;
  if (block->is_import) {
    leaving.push(block);
  } else {
    Account &books = account(block->memory);
    const bool is_reusable =
        is_reachable && !block->usage.is_unknown() &&
        (queue != nullptr || block->usage.is_empty() || books.freeing != Freeing::stream_ordered);
    const ShortLock lock(this);
    books.in_use -= block->bytes;
    if (is_reusable && block->bytes <= books.cache_room()) {
      books.evict(books.cache_room() - block->bytes, cache_slots - 1, leaving);
      books.cache[books.cache_count++] = {block, queue};
      books.cached += block->bytes;
    } else {
      books.pending += block->bytes;
      leaving.push(block);
    }
  }

  if (is_reachable) {
    poll();
    dispose_all(leaving);
  } else {
    // In a forked child, or during exit, the memory is not ours to give back.
    while (Block *leaked = leaving.pop()) forget(leaked);
  }
}

void Heap::dispose_all(BlockList &blocks) noexcept {
  while (Block *block = blocks.pop()) dispose(block);
}

void Heap::dispose(Block *block) noexcept {
  const Freeing freeing = block->is_import ? Freeing::immediate : account(block->memory).freeing;
  if (block->usage.is_unknown()) {
    if (add_to_quarantine(block)) fence_quarantine();
  } else if (freeing == Freeing::blocking) {
    const ShortLock lock(this);
    deferred_.push(block);
  } else if (freeing == Freeing::stream_ordered) {
    if (attempt("freeing memory", [&] { free_in_order(*block); }))
      forget(block);
    else
      put_waiting(block);
  } else if (is_finished(*block)) {
    free_idle(block);
  } else {
    put_waiting(block);
  }
}

bool Heap::is_finished(Block &block) noexcept {
  try {
    return block.fence ? block.fence->is_done() : block.usage.is_idle(!block.is_import);
  } catch (const Error &error) {
    log(DAVIT_LOG_WARNING, "checking on queued work failed: ", error.message);
    // After a fault nothing runs in the context again.
    return error.code == DAVIT_ERROR_DEVICE_FAULT;
  } catch (const std::exception &) {
    return false;
  }
}

void Heap::free_in_order(Block &block) {
  Ref<Queue> queue(block.usage.sole_queue());
  if (!queue || queue->is_capturing()) {
    // A stream of the Heap's own does the waiting, so that none of the caller's is held up.
    try {
      queue = housekeeping_queue();
    } catch (const std::bad_alloc &) {
      // With nothing to wait for, any stream will do, and the context may be about to go.
      if (block.fence || !block.usage.is_empty()) throw;
      queue = Ref(&context_.default_queue());
      queue->refuse_capture();
    }
    if (block.fence) queue->wait_for(*block.fence);
    block.usage.order(*queue, Access::write);
  }
  context_.engine().free(block.memory, block.address, block.bytes, *queue);
}

void Heap::free_idle(Block *block) noexcept {
  block->usage.clear();
  block->fence = nullptr;
  if (block->give_back != nullptr) {
    // The owner may need the context to free it.
    block->context = Ref<Context>::if_alive(&context_);
    block->defer();
    return;
  }
  const auto free = [&] {
    if (account(block->memory).freeing == Freeing::stream_ordered)
      free_in_order(*block);
    else
      context_.engine().free(block->memory, block->address, block->bytes, context_.default_queue());
  };
  if (block->is_import || attempt("freeing memory", free)) {
    forget(block);
  } else if (account(block->memory).freeing == Freeing::blocking) {
    dispose(block);
  } else {
    put_waiting(block);
  }
}

void Heap::forget(Block *block) noexcept {
  if (!block->is_import) {
    const ShortLock lock(this);
    account(block->memory).pending -= block->bytes;
  }
  delete block;
}

void Heap::put_waiting(Block *block) noexcept {
  const ShortLock lock(this);
  waiting_.push(block);
  has_waiting_ = true;
}

BlockList Heap::take(BlockList &list) noexcept {
  const ShortLock lock(this);
  const BlockList taken = std::exchange(list, {});
  has_waiting_ = !waiting_.empty();
  return taken;
}

void Heap::collect(bool thoroughly) noexcept {
  if (!context_.device.is_reachable()) return;
  BlockList unseen = take(waiting_);
  // One that is not done goes to the back, so that a stalled stream hides no other's blocks.
  for (bool going = true; going && !unseen.empty();) {
    Block *block = unseen.pop();
    const bool is_done = is_finished(*block);
    if (is_done)
      free_idle(block);
    else
      put_waiting(block);
    going = is_done || thoroughly;
  }
  const ShortLock lock(this);
  unseen.take_all(waiting_);
  waiting_ = unseen;
  has_waiting_ = !waiting_.empty();
}

void Heap::free_deferred() noexcept {
  for (BlockList blocks = take(deferred_); Block *block = blocks.pop();) {
    if (is_finished(*block))
      free_idle(block);
    else
      dispose(block);
  }
}

void Heap::shrink_cache(davit_memory memory, int64_t room) noexcept {
  BlockList evicted;
  {
    const ShortLock lock(this);
    account(memory).evict(room, cache_slots, evicted);
  }
  dispose_all(evicted);
}

void Heap::empty_caches() noexcept {
  for (davit_memory memory = DAVIT_MEMORY_HOST; memory <= DAVIT_MEMORY_MANAGED; ++memory)
    shrink_cache(memory, 0);
}

bool Heap::add_to_quarantine(Block *block) noexcept {
  // Small blocks count for more than their size, to bound how many there can be.
  constexpr int64_t least_weight = 4096;
  const int64_t weight = std::max(block->bytes, least_weight);
  Account &books = account(block->memory);
  const ShortLock lock(this);
  quarantine_.push(block);
  books.quarantined += std::min(weight, INT64_MAX - books.quarantined);
  return books.quarantined > books.quarantine_limit;
}

void Heap::return_to_quarantine(BlockList &blocks) noexcept {
  while (Block *block = blocks.pop())
    if (add_to_quarantine(block)) needs_settling_ = true;
}

BlockList Heap::take_quarantined() noexcept {
  const ShortLock lock(this);
  for (Account &books : accounts_) books.quarantined = 0;
  needs_settling_ = false;
  return std::exchange(quarantine_, {});
}

void Heap::fence_quarantine() noexcept {
  BlockList blocks = take_quarantined();
  log(DAVIT_LOG_INFO, "the quarantine of ", context_, " is over its limit; fencing the context");
  Ref<Marker> fence;
  attempt("fencing the context", [&] { fence = context_.engine().fence(); });
  if (!fence) {
    return_to_quarantine(blocks);
    return;
  }
  while (Block *block = blocks.pop()) {
    block->usage.clear();
    block->fence = fence;
    dispose(block);
  }
}

void Heap::settle() {
  context_.device.require_reachable();
  // Taken first: the wait says nothing about blocks that arrive during it.
  BlockList quarantined = take_quarantined();
  BlockList blocks = take(waiting_);
  BlockList deferred = take(deferred_);
  std::exception_ptr fault;
  try {
    context_.engine().synchronize();
  } catch (...) {
    fault = std::current_exception();
  }
  if (fault && !is_device_fault(fault)) {
    return_to_quarantine(quarantined);
    {
      const ShortLock lock(this);
      waiting_.take_all(blocks);
      deferred_.take_all(deferred);
      has_waiting_ = !waiting_.empty();
    }
    std::rethrow_exception(fault);
  }
  blocks.take_all(quarantined);
  blocks.take_all(deferred);
  while (Block *block = blocks.pop()) free_idle(block);
  if (fault) std::rethrow_exception(fault);
}

void Heap::trim() {
  context_.device.require_reachable();
  empty_caches();
  settle();
  context_.engine().trim();
}

bool Heap::drain_without_waiting() noexcept {
  empty_caches();
  collect(true);
  const ShortLock lock(this);
  return waiting_.empty() && quarantine_.empty() && deferred_.empty();
}

Ref<Queue> Heap::housekeeping_queue() {
  {
    const ShortLock lock(this);
    if (housekeeping_) return housekeeping_;
  }
  Ref<Queue> fresh = context_.engine().create_queue(0);
  const ShortLock lock(this);
  if (!housekeeping_) housekeeping_.swap(fresh);
  return housekeeping_;
}

} // namespace davit
