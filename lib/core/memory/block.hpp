// A range of memory, and the unfinished work on it. It is an Allocation or an Import. A tensor's
// Storage is a whole block, or the part of one that a batch gave it.
//
// While anything refers to a block, the block holds its context. When the last reference goes it
// returns to its Heap, which links it into a list, so that giving memory back never has to
// allocate.
#pragma once

#include "core/base/after_call.hpp"
#include "core/memory/heap_context.hpp"
#include "core/order/pending_accesses.hpp"

#include <cstddef>

namespace davit {

class Heap;
class Import;

class Block : public Counted {
public:
  ~Block() override = default;

  const davit_memory memory;
  // This, if it is an import.
  Import *const import;
  void *address;
  const int64_t bytes;
  // Null while the Heap has it.
  Ref<HeapContext> context;
  PendingAccesses accesses;
  // The exports and borrows that hold it.
  std::atomic<int64_t> loans{0};
  // A recording made it and is to write it, and nothing has written it yet.
  std::atomic<bool> awaits_replay{false};

  // The Heap's. A fence, once set, stands for all of the accesses.
  Block *next = nullptr;
  Block *previous = nullptr;
  Ref<Marker> fence;

  // Whether other code may be queueing work on it too.
  bool is_shared() const noexcept {
    return import != nullptr || loans.load(std::memory_order_relaxed) > 0;
  }
  // Before work that runs. Refuses to read values that are not there yet.
  void admit(Access access) {
    if (awaits_replay.load(std::memory_order_relaxed)) admit_before_replay(access);
  }
  // Admits the host, and blocks until it may touch the memory.
  void wait_on_host(Access access);
  void wait_until_idle() { wait_for(Access::write); }

protected:
  Block(Heap &heap, davit_memory memory, Import *import, void *address, int64_t bytes) noexcept
      : memory(memory), import(import), address(address), bytes(bytes), heap_(heap) {}
  Block(Listed tag, Heap &heap, davit_memory memory, Import *import, void *address,
        int64_t bytes) noexcept
      : Counted(tag), memory(memory), import(import), address(address), bytes(bytes), heap_(heap) {}

  Heap &heap_;

private:
  void admit_before_replay(Access access);
  void wait_for(Access access);
};

// Memory that the Heap got from its engine, and counts.
class Allocation final : public Block {
public:
  Allocation(Heap &heap, davit_memory memory, int64_t bytes) noexcept
      : Block(heap, memory, nullptr, nullptr, bytes) {}

  // It took the place of memory released shortly before, as in a loop.
  bool is_repeat = false;

  static Allocation &of(Block &block) noexcept {
    assert(block.import == nullptr);
    return static_cast<Allocation &>(block);
  }

private:
  void last_release() noexcept override;
};

// Memory that is another's, or that belongs to several processes.
class Import final : public Block, public AfterCall {
public:
  Import(Heap &heap, davit_memory memory, void *address, int64_t bytes) noexcept
      : Block(heap, memory, this, address, bytes) {}
  // For a hold on memory of several processes. A list may refer to such a block without holding it.
  Import(Heap &heap, davit_memory memory, void *address, int64_t bytes, Ref<Counted> hold,
         Freeing freeing) noexcept
      : Block(Listed{}, heap, memory, this, address, bytes), hold(std::move(hold)),
        freeing(freeing) {}

  // In place of an owner: it goes when Davit is done with the memory, in the way that is named.
  const Ref<Counted> hold;
  const Freeing freeing = Freeing::immediate;
  // As in davit_tensor_info.
  uint64_t shared_id = 0;
  // From the host's address of pinned memory to the GPU's.
  std::ptrdiff_t device_offset = 0;
  // Called with `owner` when Davit is done with the memory.
  davit_callback give_back = nullptr;
  void *owner = nullptr;
  // The id of the stream in whose order the owner reuses the memory, if it is known to.
  std::atomic<uint64_t> owner_stream{0};
  // Let go with the last reference, when it may take over the work that is pending.
  Ref<Counted> mapping;
  // The stream of an owner whose later work must follow Davit's, and whether it is sure to last.
  Ref<Queue> producer;
  bool does_producer_last = false;
  // A per-thread stream can be named only on the thread that it belongs to.
  int64_t producer_thread = 0;

private:
  void last_release() noexcept override;
  void run() noexcept override;
  bool may_wait() const noexcept override;
};

} // namespace davit
