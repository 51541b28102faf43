// A bounded cache that threads share, of objects that do not change.
//
// A hash picks one small set, so that a look-up holds a ShortLock for a few instructions, and a
// fork finds the cache whole. Keys are compared, and evicted entries dropped, outside the lock.
// Like the library's other tables it has no destructor, as threads may outlive main().
#pragma once

#include "core/base/ref.hpp"

#include <algorithm>
#include <array>

namespace davit::formula {

constexpr uint64_t mixed(uint64_t hash, uint64_t word) noexcept {
  const uint64_t product = (hash ^ word) * 0x9E3779B97F4A7C15U;
  return product ^ (product >> 29U);
}

// Keeps at most `Capacity` entries, and besides the newest at most about `Bytes` in them.
template <class T, size_t Capacity, size_t Bytes>
class Cache {
public:
  // The first entry with this hash that `accepts` takes, or null.
  template <class Accepts>
  Ref<T> find(uint64_t hash, const Accepts &accepts) {
    Set &set = sets_[hash % sets_.size()];
    for (size_t way = 0; way < ways; ++way) {
      Ref<T> entry = next_match(set, hash, way);
      if (entry && accepts(*entry)) return entry;
    }
    return nullptr;
  }

  void add(uint64_t hash, Ref<T> entry, size_t bytes) {
    for (size_t tries = 0; tries < Capacity && bytes_ + bytes > Bytes; ++tries)
      replace_oldest(sets_[hand_++ % sets_.size()], {});
    replace_oldest(sets_[hash % sets_.size()], {hash, entry.leak(), bytes});
  }

  void clear() {
    for (size_t way = 0; way < ways && bytes_ > 0; ++way)
      for (Set &set : sets_) replace_oldest(set, {});
  }

private:
  static constexpr size_t ways = 8;

  struct Slot {
    uint64_t hash = 0;
    T *entry = nullptr;
    size_t bytes = 0;
    // 0 while it is empty.
    uint64_t used_at = 0;
  };
  struct Set {
    std::array<Slot, ways> slots{};
    uint64_t clock = 0;
  };

  static Ref<T> next_match(Set &set, uint64_t hash, size_t &way) {
    const ShortLock lock(&set);
    for (; way < ways; ++way) {
      Slot &slot = set.slots[way];
      if (slot.hash != hash || slot.entry == nullptr) continue;
      slot.used_at = ++set.clock;
      return Ref(slot.entry);
    }
    return nullptr;
  }

  // An entry takes an empty slot if there is one. An empty `fresh` evicts.
  void replace_oldest(Set &set, Slot fresh) {
    const uint64_t wraps_empty = fresh.entry == nullptr ? 1 : 0;
    const auto age = [&](const Slot &slot) { return slot.used_at - wraps_empty; };
    Slot old;
    {
      const ShortLock lock(&set);
      if (fresh.entry != nullptr) fresh.used_at = ++set.clock;
      old = std::exchange(*std::ranges::min_element(set.slots, {}, age), fresh);
      bytes_ += fresh.bytes - old.bytes;
    }
    Ref<T>::adopt(old.entry);
  }

  std::array<Set, Capacity / ways> sets_{};
  std::atomic<size_t> bytes_{0};
  std::atomic<size_t> hand_{0};
};

} // namespace davit::formula
