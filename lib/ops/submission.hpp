// The one way in for queued work. Every copy, draw, launch, allocation, import and export gets its
// queue from a Submission:
//
//   Submission submission(tensor, stream);
//   submission.write(tensor);
//   submission.perform(command);
//
// It keeps one thing true: a block's pending accesses cover all work that Davit has queued on it,
// or has been told of. Naming a block makes the queue wait for the accesses that conflict. When the
// Submission ends, even by an exception, what the queue then holds is recorded as a new access.
// That is enough for the Heap to know when memory is idle, and for later work to order itself.
//
// While this thread records a graph, or the queue is being captured, a Recording gets the command
// and its blocks instead. Work that is not a command needs queue(), which then refuses it.
//
// The context, the queue and the blocks named must outlive it. On the CPU there is nothing to
// order.
#pragma once

#include "core/context/stream.hpp"
#include "core/tensor/tensor.hpp"
#include "ops/graph/recording.hpp"

#include <array>
#include <vector>

namespace davit {

// Whether work on a block runs in the CPU's context although the block is a GPU's.
inline bool is_pinned(const Block &block) noexcept {
  return reach_of(block.memory) == Reach::host_and_gpu;
}

class Submission {
public:
  using Moment = PendingAccesses::Moment;

  Submission(Context &context, Queue &queue) noexcept : context_(&context), queue_(&queue) {}
  // Null is the default stream. Refuses one of another context.
  Submission(Context &context, Stream *stream) : Submission(context, queue_in(context, stream)) {}
  // Where work on this tensor runs, which for pinned memory is the CPU. Admits it at once.
  Submission(Tensor &tensor, Stream *stream);
  ~Submission() {
    if (recording_)
      leave_recording();
    else if (count_ > 0)
      record_all();
  }
  Submission(const Submission &) = delete;
  Submission &operator=(const Submission &) = delete;

  Context &context() const noexcept { return *context_; }
  Engine &engine() const noexcept { return context_->engine(); }
  // The first call of this, or of most of the rest, admits the work: it finds out where that goes.
  bool is_recorded() {
    if (!is_admitted_) admit();
    return static_cast<bool>(recording_);
  }
  // For work that must run now.
  Queue &queue() {
    if (is_recorded()) Recording::refuse();
    return *queue_;
  }

  // Runs or records a command, whose blocks are all those named so far.
  void perform(Command &command);
  void require_recordable(const Command &command) const { recording_->require_recordable(command); }
  Ref<Marker> record_event();
  void wait_for(Marker &marker);

  // Davit's own work. For memory of another context these block until it is free, and the caller is
  // done with that memory before it returns.
  void use(Block &block, Access access) {
    if (block.context.get() != context_) return use_from_host(block, access);
    if (is_recorded()) return add({&block, access, true, 0});
    block.admit(access);
    if (context_->is_asynchronous()) add({&block, access, true, order_now(block, access)});
  }
  void write(const Tensor &tensor) { use(tensor.block(), Access::write); }
  Ref<Block> allocate(davit_memory memory, int64_t bytes);
  // Waits if too much released memory is still busy. Each allocation and arrival does this first.
  void apply_back_pressure() noexcept;

  // Other code's work is to come. The first makes the queue wait, and the second also its
  // counterparts, for a library that may work in any of their contexts.
  // A capture may hold such work, and a graph of Davit's own may not.
  Moment order(Block &block, Access access);
  Moment order_for_library(Block &block, Access access);
  // Other code's work has been queued: all that the queue now holds. `ordered_at` is from order().
  void follow(Block &block, Access access, Moment ordered_at = 0);

private:
  struct Named {
    Block *block;
    Access access;
    bool is_own_work;
    Moment ordered_at;
  };

  void admit();
  // Admits the work if it is being captured, whatever this thread records.
  bool admit_to_capture();
  void enter_recording(Ref<Recording> recording) noexcept;
  void leave_recording() noexcept;
  void use_from_host(Block &block, Access access);
  Moment order_now(Block &block, Access access) {
    assert(block.context.get() == context_);
    if (block.is_shared()) queue_->wait_for_counterparts();
    return block.accesses.order(*queue_, access);
  }
  const Named &named(size_t index) const noexcept {
    return index < few_.size() ? few_[index] : more_[index - few_.size()];
  }
  void add(const Named &named) {
    (count_ < few_.size() ? few_[count_] : more_.emplace_back()) = named;
    ++count_;
  }
  void record(const Named &named, std::optional<Stamp> &stamp) noexcept;
  void record_all() noexcept;
  void hold_back_others(Block &block) noexcept;

  Context *context_;
  Queue *queue_;
  // Holds the CPU's context, for work on pinned memory.
  Ref<Context> cpu_;
  bool is_admitted_ = false;
  Ref<Recording> recording_;
  // When it was entered.
  size_t recorded_length_ = 0;
  int exception_count_ = 0;
  size_t count_ = 0;
  // Not cleared, as only the first count_ are read.
  std::array<Named, 16> few_;
  std::vector<Named> more_;
};

} // namespace davit
