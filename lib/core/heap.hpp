#pragma once

#include "core/backend.hpp"
#include "core/block.hpp"

#include <algorithm>
#include <array>

namespace davit {

const char *memory_name(davit_memory memory) noexcept;
// Refuses a number that is no kind of memory.
void require_known(davit_memory memory);
constexpr bool is_on_host(davit_memory memory) noexcept {
  return memory == DAVIT_MEMORY_HOST || memory == DAVIT_MEMORY_PINNED;
}

// One context's memory: allocating it, and holding what is released until it is safe to give back.
//
// A released block takes one of these ways out:
//   the cache     for the next allocation of that size
//   the driver    at once, or in stream order
//   waiting       until its queued work is done
//   quarantine    until a fence of the whole context, if foreign work may touch it
//   deferred      until a call that may block, if freeing it can block
class Heap {
public:
  static constexpr int64_t alignment = 256;
  static constexpr int64_t padded(int64_t bytes) noexcept {
    return (bytes + alignment - 1) / alignment * alignment;
  }

  explicit Heap(Context &context);
  Heap(const Heap &) = delete;
  Heap &operator=(const Heap &) = delete;
  ~Heap();

  // Resolves the default, and refuses a kind that this context does not have.
  davit_memory checked(davit_memory memory) const;
  Ref<Block> allocate(davit_memory memory, int64_t bytes, Queue &queue);
  Ref<Block> import(davit_memory memory, void *address, int64_t bytes);
  void retire(Block *block) noexcept;

  // Gives back some of the waiting blocks whose work is done. Cheap, and never blocks.
  void poll() noexcept {
    if (has_waiting_.load(std::memory_order_relaxed)) collect(false);
  }
  void collect(bool thoroughly) noexcept;
  // Waits for the whole context, and gives back everything but the cache.
  void settle();
  // The same, and the cache and the engine's own memory too.
  void trim();
  // Empties the cache without blocking, and tells whether that left nothing to wait for.
  bool drain_without_waiting() noexcept;

  davit_memory_stats stats(davit_memory memory);
  void set_limit(davit_memory memory, davit_limit limit, int64_t bytes);

private:
  static constexpr int cache_slots = 64;

  struct Cached {
    Block *block;
    // Where it can be reused with no wait; null for anywhere.
    const Queue *queue;
  };

  struct Account {
    Freeing freeing = Freeing::unsupported;
    int64_t in_use = 0;
    int64_t peak = 0;
    int64_t cached = 0;
    int64_t pending = 0;
    int64_t quarantined = 0;
    int64_t total_limit = INT64_MAX;
    int64_t cache_limit = 0;
    int64_t quarantine_limit = 0;
    // Oldest first.
    std::array<Cached, cache_slots> cache{};
    int cache_count = 0;

    // The driver's pool may keep the other half.
    int64_t cache_room() const noexcept {
      return std::min(freeing == Freeing::stream_ordered ? cache_limit / 2 : cache_limit,
                      total_limit - in_use);
    }
    void add_in_use(int64_t bytes) noexcept;
    Block *uncache(int slot) noexcept;
    void evict(int64_t room, int slots, BlockList &evicted) noexcept;
  };

  Account &account(davit_memory memory) noexcept { return accounts_[memory - 1]; }
  Ref<Block> hand_out(Block *block) noexcept;
  Block *take_cached(davit_memory memory, int64_t bytes, const Queue &queue);
  bool is_over_limit(davit_memory memory, int64_t bytes) noexcept;
  bool try_allocate(Block &block, Queue &queue);
  [[noreturn]] void refuse_allocation(davit_memory memory, int64_t bytes);

  static bool is_finished(Block &block) noexcept;
  void shrink_cache(davit_memory memory, int64_t room) noexcept;
  void empty_caches() noexcept;
  void dispose(Block *block) noexcept;
  void dispose_all(BlockList &blocks) noexcept;
  void free_in_order(Block &block);
  void free_idle(Block *block) noexcept;
  void free_deferred() noexcept;
  void forget(Block *block) noexcept;
  void put_waiting(Block *block) noexcept;
  // Tells whether the quarantine is now over its limit.
  bool add_to_quarantine(Block *block) noexcept;
  void return_to_quarantine(BlockList &blocks) noexcept;
  BlockList take_quarantined() noexcept;
  BlockList take(BlockList &list) noexcept;
  void fence_quarantine() noexcept;
  Ref<Queue> housekeeping_queue();

  Context &context_;
  // The rest is guarded by ShortLock.
  std::array<Account, 4> accounts_;
  BlockList waiting_;
  BlockList quarantine_;
  BlockList deferred_;
  Ref<Queue> housekeeping_;
  std::atomic<bool> has_waiting_{false};
  // The quarantine is over its limit, and only a call that may block can empty it.
  std::atomic<bool> needs_settling_{false};
};

} // namespace davit
