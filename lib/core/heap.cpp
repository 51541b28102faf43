// Allocation and the accounts. heap_release.cpp has the way back.
#include "core/heap.hpp"

#include "core/context.hpp"
#include "core/context_registry.hpp"
#include "core/log.hpp"
#include "platform/short_lock.hpp"

#include <algorithm>
#include <memory>

namespace davit {
namespace {

using platform::ShortLock;

constexpr int64_t mebibyte = int64_t{1} << 20;

int64_t default_cache_limit(Freeing freeing) noexcept {
  // The C library already caches ordinary host memory.
  if (freeing == Freeing::immediate) return 0;
  return (freeing == Freeing::stream_ordered ? 256 : 64) * mebibyte;
}

} // namespace

const char *memory_name(davit_memory memory) noexcept {
  static constexpr std::array names{"default", "host", "device", "pinned", "managed"};
  return memory >= 0 && memory < std::ssize(names) ? names[memory] : "unknown";
}

void Heap::Account::add_in_use(int64_t bytes) noexcept {
  in_use += bytes;
  peak = std::max(peak, in_use);
}

Block *Heap::Account::uncache(int slot) noexcept {
  Block *block = cache[slot].block;
  std::copy(cache.begin() + slot + 1, cache.begin() + cache_count, cache.begin() + slot);
  --cache_count;
  cached -= block->bytes;
  return block;
}

void Heap::Account::evict(int64_t room, int slots, BlockList &evicted) noexcept {
  while (cache_count > 0 && (cached > room || cache_count > slots)) {
    Block *block = uncache(0);
    pending += block->bytes;
    evicted.push(block);
  }
}

Heap::Heap(Context &context) : context_(context) {
  for (davit_memory memory = DAVIT_MEMORY_HOST; memory <= DAVIT_MEMORY_MANAGED; ++memory) {
    Account &books = account(memory);
    books.freeing = context.engine().freeing(memory);
    books.cache_limit = default_cache_limit(books.freeing);
    books.quarantine_limit = 256 * mebibyte;
    if (books.freeing == Freeing::stream_ordered) context.engine().limit_pool(books.cache_room());
  }
}

davit_memory Heap::checked(davit_memory memory) const {
  if (memory == DAVIT_MEMORY_DEFAULT)
    return context_.device.is_gpu() ? DAVIT_MEMORY_DEVICE : DAVIT_MEMORY_HOST;
  require_known(memory);
  if (accounts_[memory - 1].freeing == Freeing::unsupported)
    fail(DAVIT_ERROR_UNSUPPORTED, context_, " has no ", memory_name(memory), " memory",
         memory == DAVIT_MEMORY_HOST ? "; place it on the CPU, or ask for pinned memory"
         : context_.device.is_gpu()  ? ""
                                     : "; place it on a GPU");
  return memory;
}

void require_known(davit_memory memory) {
  if (memory < DAVIT_MEMORY_DEFAULT || memory > DAVIT_MEMORY_MANAGED)
    fail(DAVIT_ERROR_INVALID_ARGUMENT, "memory is ", memory,
         ", but must be one of the DAVIT_MEMORY values");
}

Ref<Block> Heap::hand_out(Block *block) noexcept {
  block->context = Ref(&context_);
  return Ref<Block>::adopt(block);
}

Ref<Block> Heap::import(davit_memory memory, void *address, int64_t bytes) {
  poll();
  return hand_out(new Block(memory, address, bytes, true));
}

Ref<Block> Heap::allocate(davit_memory memory, int64_t bytes, Queue &queue) {
  context_.device.require_reachable();
  if (bytes == 0) return import(memory, nullptr, 0);
  if (bytes > context_.engine().largest_allocation(memory)) refuse_allocation(memory, bytes);
  const int64_t rounded = padded(bytes);

  poll();
  if (needs_settling_.load(std::memory_order_relaxed)) settle();
  if (Block *cached = take_cached(memory, rounded, queue)) {
    cached->revive();
    return hand_out(cached);
  }

  const Freeing freeing = account(memory).freeing;
  if (freeing == Freeing::stream_ordered) queue.refuse_capture();
  if (freeing == Freeing::blocking) free_deferred();
  auto fresh = std::make_unique<Block>(memory, nullptr, rounded, false);
  if (!try_allocate(*fresh, queue)) {
    if (rounded > stats(memory).total_limit) refuse_allocation(memory, bytes);
    log(DAVIT_LOG_INFO, "no room for ", byte_size(bytes), " on ", context_, "; trimming to retry");
    trim();
    // Davit's other contexts there may be caching what this one needs.
    if (memory == DAVIT_MEMORY_DEVICE && !is_over_limit(memory, rounded))
      attempt("trimming a device", [&] {
        for_each_context([](Context &other) { other.heap().trim(); }, &context_.device);
      });
    Context::destroy_released();
    if (!try_allocate(*fresh, queue)) refuse_allocation(memory, bytes);
  }
  Ref<Block> block = hand_out(fresh.release());
  if (freeing == Freeing::stream_ordered) note_work(*block, queue, Access::write);
  return block;
}

Block *Heap::take_cached(davit_memory memory, int64_t bytes, const Queue &queue) {
  Account &books = account(memory);
  const bool is_ordered = books.freeing == Freeing::stream_ordered;
  Block *block = nullptr;
  {
    const ShortLock lock(this);
    if (bytes > books.total_limit - books.in_use) return nullptr;
    // Stream-ordered, the newest is as good as any. Otherwise the oldest is likeliest to be idle.
    for (int step = 0; step < books.cache_count && block == nullptr; ++step) {
      const int slot = is_ordered ? books.cache_count - 1 - step : step;
      const Cached &entry = books.cache[slot];
      if (entry.block->bytes == bytes &&
          (!is_ordered || entry.queue == nullptr || entry.queue == &queue))
        block = books.uncache(slot);
    }
    if (block == nullptr) return nullptr;
    if (is_ordered) {
      books.add_in_use(bytes);
      return block;
    }
    books.pending += bytes;
  }
  // The host may write to it at once, so no work may be left on it.
  if (!is_finished(*block)) {
    dispose(block);
    return nullptr;
  }
  const ShortLock lock(this);
  books.pending -= bytes;
  books.add_in_use(bytes);
  return block;
}

bool Heap::is_over_limit(davit_memory memory, int64_t bytes) noexcept {
  const ShortLock lock(this);
  return bytes > account(memory).total_limit - account(memory).in_use;
}

bool Heap::try_allocate(Block &block, Queue &queue) {
  Account &books = account(block.memory);
  // The bytes count as pending meanwhile, so that two threads cannot both take the last room.
  const auto reserve = [&] {
    const ShortLock lock(this);
    if (block.bytes > books.total_limit - books.in_use - books.pending - books.cached) return false;
    books.pending += block.bytes;
    return true;
  };
  const auto settle_reservation = [&] {
    const ShortLock lock(this);
    books.pending -= block.bytes;
    if (block.address != nullptr) books.add_in_use(block.bytes);
  };

  if (!reserve()) {
    shrink_cache(block.memory, 0);
    if (!reserve()) return false;
  }
  try {
    block.address = context_.engine().allocate(block.memory, block.bytes, queue);
  } catch (...) {
    settle_reservation();
    throw;
  }
  settle_reservation();
  return block.address != nullptr;
}

void Heap::refuse_allocation(davit_memory memory, int64_t bytes) {
  const davit_memory_stats now = stats(memory);
  Device &holder = is_on_host(memory) ? cpu_device() : context_.device;
  int64_t free = -1;
  attempt("reading free memory", [&] { free = holder.free_bytes(); });
  fail(DAVIT_ERROR_OUT_OF_MEMORY, "cannot allocate ", byte_size(bytes), " of ", memory_name(memory),
       " memory on ", context_, ": Davit has ", byte_size(now.in_use_bytes), " in use there",
       now.total_limit < INT64_MAX ? text(" under a limit of ", byte_size(now.total_limit)) : "",
       ", and the device has ", free >= 0 ? text(byte_size(free), " free of ") : "",
       byte_size(holder.properties().total_bytes));
}

davit_memory_stats Heap::stats(davit_memory memory) {
  const Account &books = account(memory);
  const int64_t pooled =
      books.freeing == Freeing::stream_ordered ? context_.engine().pooled_bytes() : 0;
  const ShortLock lock(this);
  return {.struct_size = sizeof(davit_memory_stats),
          .in_use_bytes = books.in_use,
          .peak_bytes = books.peak,
          .cached_bytes = books.cached + pooled,
          .pending_bytes = books.pending,
          .total_limit = books.total_limit,
          .cache_limit = books.cache_limit,
          .quarantine_limit = books.quarantine_limit};
}

void Heap::set_limit(davit_memory memory, davit_limit limit, int64_t bytes) {
  if (limit < DAVIT_LIMIT_TOTAL || limit > DAVIT_LIMIT_QUARANTINE)
    fail(DAVIT_ERROR_INVALID_ARGUMENT, "limit is ", limit,
         ", but must be one of the DAVIT_LIMIT values");
  if (bytes < 0)
    fail(DAVIT_ERROR_INVALID_ARGUMENT, "bytes is ", bytes, ", but must not be negative");

  Account &books = account(memory);
  if (limit == DAVIT_LIMIT_CACHE && books.freeing == Freeing::stream_ordered)
    context_.engine().limit_pool(bytes / 2);
  int64_t room = 0;
  {
    const ShortLock lock(this);
    (limit == DAVIT_LIMIT_TOTAL   ? books.total_limit
     : limit == DAVIT_LIMIT_CACHE ? books.cache_limit
                                  : books.quarantine_limit) = bytes;
    room = books.cache_room();
  }
  shrink_cache(memory, room);
}

} // namespace davit
