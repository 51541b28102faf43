#include "ops/submission.hpp"

#include "core/base/log.hpp"
#include "core/context/registry.hpp"
#include "ops/graph/capture.hpp"
#include "ops/graph/graph.hpp"
#include "platform/process.hpp"

#include <exception>

namespace davit {

Submission::Submission(Tensor &tensor, Stream *stream) : context_(&tensor.context()) {
  const bool runs_on_cpu = is_pinned(tensor.block());
  if (runs_on_cpu && stream != nullptr && !stream->context().device.is_gpu()) stream = nullptr;
  queue_ = &queue_in(*context_, stream);
  if (runs_on_cpu) {
    cpu_ = primary_context(cpu_device());
    context_ = cpu_.get();
    queue_ = &context_->default_queue();
  }
  admit();
}

void Submission::admit() {
  if (Recording::are_any()) {
    CaptureChecks::report_left(*context_);
    if (Ref<Graph> graph = Graph::being_recorded()) {
      if (&graph->context() != context_)
        Recording::refuse(
            text("The work is on ", *context_, ", but the graph is of ", graph->context()));
      return enter_recording(std::move(graph));
    }
  }
  if (context_->is_asynchronous()) {
    if (queue_->is_capturing() && !admit_to_capture()) queue_->refuse_capture();
    context_->heap().poll();
  }
  is_admitted_ = true;
}

bool Submission::admit_to_capture() {
  Ref<Capture> capture = Capture::of(*context_, *queue_);
  if (capture) enter_recording(std::move(capture));
  return is_admitted_;
}

void Submission::enter_recording(Ref<Recording> recording) noexcept {
  assert(count_ == 0);
  recording_ = std::move(recording);
  recorded_length_ = recording_->length();
  exception_count_ = std::uncaught_exceptions();
  is_admitted_ = true;
}

void Submission::leave_recording() noexcept {
  if (std::uncaught_exceptions() > exception_count_ && recording_->length() > recorded_length_)
    recording_->shorten(recorded_length_);
}

void Submission::perform(Command &command) {
  if (is_recorded()) {
    std::vector<BlockUse> uses;
    uses.reserve(count_);
    for (size_t index = 0; index < count_; ++index)
      uses.push_back({named(index).block, named(index).access});
    recording_->add(command, uses, *queue_);
  } else if (const std::span<const Draw> draws = command.draws(); draws.empty()) {
    command.run(*context_, *queue_, {});
  } else {
    Claims claims(draws);
    command.run(*context_, *queue_, claims.starts());
    claims.keep();
  }
}

Ref<Marker> Submission::record_event() {
  return is_recorded() ? recording_->record_event(*queue_) : queue_->record(false);
}

void Submission::wait_for(Marker &marker) {
  const auto *recorded = dynamic_cast<RecordedMarker *>(&marker);
  if (is_recorded()) {
    if (recorded == nullptr || recorded->recording != recording_->id)
      Recording::refuse(
          "A replay cannot wait for work from outside its graph; wait for that before "
          "each launch");
    recording_->wait_for(*recorded, *queue_);
  } else if (recorded == nullptr) {
    queue_->wait_for(marker);
  } else if (recorded->captured && queue_->traits.kind != DAVIT_STREAM_DEFAULT) {
    // The stream joins the capture.
    queue_->wait_for(*recorded->captured);
  } else {
    RecordedMarker::refuse();
  }
}

void Submission::use_from_host(Block &block, Access access) {
  if (is_recorded())
    Recording::refuse(text("It uses ", memory_kind(block.memory).name, " memory of ",
                           context_of(block), ", but the graph is of ", *context_));
  block.wait_on_host(access);
}

void Submission::apply_back_pressure() noexcept {
  Heap &heap = context_->heap();
  heap.poll();
  if (!heap.has_backlog()) return;
  attempt("waiting for released memory", [&] {
    if (!queue_->is_capturing()) heap.reduce_backlog();
  });
}

Ref<Block> Submission::allocate(davit_memory memory, int64_t bytes) {
  Heap &heap = context_->heap();
  context_->device.require_reachable();
  if (bytes == 0) return heap.import(memory, nullptr, 0);
  // An allocation alone is no work, so it is not refused for being outside a recording.
  if (!is_admitted_ && Recording::are_any()) {
    if (Ref<Graph> graph = Graph::being_recorded(); graph && &graph->context() == context_)
      enter_recording(std::move(graph));
    else if (context_->is_asynchronous() && queue_->is_capturing())
      admit_to_capture();
  }
  if (recording_) return recording_->allocate(memory, bytes);
  apply_back_pressure();
  if (Ref<Block> cached = heap.reuse(memory, bytes, *queue_)) return cached;
  if (!heap.is_stream_ordered(memory)) return heap.allocate(memory, bytes, *queue_);
  if (is_recorded()) return recording_->allocate(memory, bytes);
  Ref<Block> block = heap.allocate(memory, bytes, *queue_);
  std::optional<Stamp> stamp;
  record({block.get(), Access::write, false, 0}, stamp);
  return block;
}

Submission::Moment Submission::order(Block &block, Access access) {
  if (!is_recorded()) return order_now(block, access);
  recording_->lend({&block, access}, *queue_);
  return 0;
}

Submission::Moment Submission::order_for_library(Block &block, Access access) {
  const Moment ordered_at = order(block, access);
  if (recording_) return ordered_at;
  const Counterparts others = queue_->hold_back_counterparts();
  if (others >= Counterparts::absent) block.wait_on_host(access);
  // The context that the library works in may not be current any more when it lets go.
  if (others != Counterparts::none && block.bytes > 0) block.accesses.mark_unknown();
  return ordered_at;
}

void Submission::follow(Block &block, Access access, Moment ordered_at) {
  assert(block.context.get() == context_);
  if (!context_->is_asynchronous()) return;
  // The work is real even if this thread is recording. A queue is asked whether it is being
  // captured only if it will be touched to note the access.
  if (!is_admitted_ && count_ == 0 && (queue_->is_foreign() || block.accesses.unseen.are_any()) &&
      queue_->is_capturing() && !admit_to_capture())
    queue_->refuse_capture();
  if (recording_) return recording_->lend({&block, access}, *queue_);
  add({&block, access, false, ordered_at});
  // The blocks of a batch share the rest.
  if (count_ > 1) return;
  if (access == Access::arrival) apply_back_pressure();
  if (queue_->wait_for_counterparts() == Counterparts::missed && access != Access::arrival)
    block.accesses.mark_unknown();
}

void Submission::record_all() noexcept {
  std::optional<Stamp> stamp;
  for (size_t index = 0; index < count_; ++index) record(named(index), stamp);
}

// If the access cannot be recorded, waits for the queue, and failing that leaves it to a fence.
inline void Submission::record(const Named &named, std::optional<Stamp> &stamp) noexcept {
  Block &block = *named.block;
  const auto note = [&] {
    if (!stamp) stamp = queue_->stamp();
    block.accesses.note(*queue_, *stamp, named.access, named.ordered_at);
  };
  if (!attempt("tracking work", note) &&
      !attempt("waiting for work", [&] { queue_->synchronize(); }))
    block.accesses.mark_unknown();
  if (named.is_own_work && block.is_shared()) hold_back_others(block);
}

// Puts other code's later work on the block behind Davit's, or else waits for Davit's.
void Submission::hold_back_others(Block &block) noexcept {
  bool is_held = true;
  const auto hold_back = [&] {
    is_held = queue_->hold_back_counterparts() != Counterparts::missed;
    if (!is_held || block.import == nullptr || !block.import->producer) return;
    const Import &import = *block.import;
    const Queue::Traits &theirs = import.producer->traits;
    const bool can_name_it =
        !theirs.is_per_thread || import.producer_thread == platform::thread_id();
    if (can_name_it && theirs.raw == queue_->traits.raw) return;
    is_held = can_name_it && import.does_producer_last;
    if (is_held)
      block.accesses.order(Submission(*context_, *import.producer).queue(), Access::write);
  };
  if (!attempt("holding back other streams", hold_back) || !is_held)
    attempt("waiting for work", [&] { queue_->synchronize(); });
}

} // namespace davit
