#include "ops/graph/recording.hpp"

#include <ranges>

namespace davit {
namespace {

constinit std::atomic<uint64_t> next_id{1};

} // namespace

void RecordedMarker::refuse() {
  fail(DAVIT_ERROR_CAPTURING, "the event was recorded or captured into a graph, so only other work "
                              "of that graph can wait for it");
}

Recording::Recording(Ref<Context> context) : id(next_id++), context_(std::move(context)) {}

void Recording::refuse(std::string_view why) {
  fail(DAVIT_ERROR_CAPTURING, "this cannot be recorded or captured into a graph. ",
       why.empty() ? "It needs work to have run, and a graph's runs only in a replay; do it before "
                     "or after the recording"
                   : why);
}

void Recording::hold(Block &block) { blocks_.try_emplace(&block, &block); }

const Ref<Queue> &Recording::side_queue() {
  if (!side_) side_ = context_->engine().create_queue(0);
  return side_;
}

bool Recording::is_kind_of_temporaries(davit_memory memory) const {
  // The host may use other kinds at any time.
  return memory == context_->heap().checked(DAVIT_MEMORY_DEFAULT);
}

Ref<Block> Recording::allocate_for_replays(davit_memory memory, int64_t bytes, bool may_fence) {
  if (!is_kind_of_temporaries(memory))
    return allocate_aside(*context_, memory, bytes, *side_queue(), may_fence);
  std::vector<Block *> &alike = temporaries_[Heap::padded(bytes)];
  for (Block *block : std::views::reverse(alike))
    if (block->has_one_reference() && !block->accesses.is_unknown()) return Ref(block);
  Ref<Block> fresh = allocate_aside(*context_, memory, bytes, *side_queue(), may_fence);
  hold(*fresh);
  alike.push_back(fresh.get());
  return fresh;
}

void Recording::never_reuse(const Block &block) noexcept {
  if (const auto alike = temporaries_.find(block.bytes); alike != temporaries_.end())
    std::erase(alike->second, &block);
}

void Recording::let_go_of_blocks() noexcept {
  temporaries_.clear();
  blocks_.clear();
}

Ref<Block> allocate_aside(Context &context, davit_memory memory, int64_t bytes, Queue &side,
                          bool may_fence) {
  Heap &heap = context.heap();
  heap.poll();
  if (Ref<Block> cached = heap.reuse(memory, bytes, side)) return cached;
  Ref<Block> block = heap.allocate(memory, bytes, side, may_fence);
  if (!heap.is_stream_ordered(memory)) return block;
  try {
    block->accesses.note(side, side.stamp(), Access::write);
  } catch (...) {
    block->accesses.mark_unknown();
    throw;
  }
  return block;
}

} // namespace davit
