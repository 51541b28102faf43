#pragma once

#include "core/after_call.hpp"
#include "core/usage.hpp"

#include <davit/memory.h>

#include <optional>

namespace davit {

class Context;

// One allocation or import. When its last reference goes it returns to its context's Heap, which
// links it into a list, so that giving memory back never has to allocate.
class Block final : public Counted, public AfterCall {
public:
  Block(davit_memory memory, void *address, int64_t bytes, bool is_import) noexcept;
  ~Block() override;

  const davit_memory memory;
  void *address;
  const int64_t bytes;
  const bool is_import;
  // Null while the Heap has it.
  Ref<Context> context;
  Usage usage;
  // The exports and borrows that hold it.
  std::atomic<int64_t> loans{0};

  // An import's owner is told through these.
  davit_callback give_back = nullptr;
  void *owner = nullptr;
  // What the memory is part of, if that waits for the whole context by itself before it goes. It is
  // let go with the last reference, even if work is pending.
  Ref<Counted> whole;
  // The stream of an owner whose later work must follow Davit's, and whether it is sure to last.
  Ref<Queue> producer;
  bool does_producer_last = false;
  // A per-thread stream can be named only on the thread that it belongs to.
  int64_t producer_thread = 0;

  // The Heap's.
  Block *next = nullptr;
  // Set by a fence, in place of the usage.
  Ref<Marker> fence;

private:
  void last_release() noexcept override;
  void run() noexcept override;
};

// Blocks until the host may touch the block.
void wait_on_host(Block &block, Access access);

// Notes all that the queue now holds as work on the block. If that cannot be done, waits for the
// queue instead, and failing that too leaves the block to a fence. The blocks of one operation can
// share a stamp.
void note_work(Block &block, Queue &queue, Access access, Usage::Moment ordered_at = 0,
               std::optional<Stamp> *shared_stamp = nullptr) noexcept;

// The same for an operation of Davit's own, which the block's producer, if it has one, must stay
// behind. Waits for the work if the producer's stream cannot be made to.
void note_operation(Block &block, Queue &queue, Access access, Usage::Moment ordered_at,
                    std::optional<Stamp> &shared_stamp) noexcept;

// Blocks in order of arrival. Owns none of them.
class BlockList {
public:
  bool empty() const noexcept { return first_ == nullptr; }
  void push(Block *block) noexcept {
    block->next = nullptr;
    (empty() ? first_ : last_->next) = block;
    last_ = block;
  }
  // Null if empty.
  Block *pop() noexcept { return empty() ? nullptr : std::exchange(first_, first_->next); }
  void take_all(BlockList &other) noexcept {
    if (other.empty()) return;
    (empty() ? first_ : last_->next) = std::exchange(other.first_, nullptr);
    last_ = other.last_;
  }

private:
  Block *first_ = nullptr;
  Block *last_ = nullptr;
};

} // namespace davit
