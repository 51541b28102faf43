#include "ops/graph/graph.hpp"

namespace davit {
namespace {

// A handle holds nothing, so a release on any thread, or this thread's exit, needs no more care.
constinit thread_local davit_graph own_graph = 0;

constexpr const char *lending =
    "What other code does with a tensor is not recorded; read or lend it "
    "before or after the recording";

} // namespace

Ref<Graph> Graph::find_own() noexcept {
  return Ref<Graph>::adopt(static_cast<Graph *>(find_object(own_graph).leak()));
}

davit_graph Graph::begin(Ref<Context> context) {
  require_none("This thread is recording a graph already; end that one first");
  context->device.require_reachable();
  own_graph = publish(make<Graph>(std::move(context)));
  return own_graph;
}

void Graph::end() {
  if (find_own().get() != this)
    fail(DAVIT_ERROR_INVALID_ARGUMENT,
         state_ == State::recording
             ? "the graph is being recorded by another thread, which alone can end it"
             : "the graph's recording has ended already");
  own_graph = 0;
  presence_.reset();
  made_.clear();
  allocated_.clear();
  try {
    replay_.emplace(context(), entries_);
    if (const int64_t bytes = replay_->record_bytes(); bytes > 0)
      records_ = allocate_aside(context(), DAVIT_MEMORY_DEVICE, bytes, *side_queue(), true);
    replay_->build(records_.get());
  } catch (...) {
    state_ = State::discarded;
    replay_.reset();
    records_ = nullptr;
    entries_.clear();
    generators_.clear();
    let_go_of_blocks();
    throw;
  }
  state_ = State::ready;
}

void Graph::launch(Stream *stream) {
  if (const State state = state_; state != State::ready)
    fail(DAVIT_ERROR_INVALID_ARGUMENT,
         state == State::recording ? "the graph is still being recorded; end that first"
                                   : "the graph was discarded, as its recording failed to end");
  context().device.require_reachable();
  // Launches share the graph's temporaries, so each must be ordered after the one before.
  const std::lock_guard lock(launching_);
  replay_->launch(stream);
}

bool Graph::draws_from(const ops::Generator &generator) const noexcept {
  const auto is_it = [&](const Draw &draw) { return draw.generator->shares_state_with(generator); };
  return std::ranges::any_of(entries_, [&](const RecordedEntry &entry) {
    return entry.command && std::ranges::any_of(entry.command->draws(), is_it);
  });
}

std::string Graph::describe() const {
  const State state = state_;
  if (state == State::ready) return text(entries_.size(), " steps");
  return state == State::recording ? "being recorded" : "discarded";
}

void Graph::add(const Command &command, std::span<const BlockUse> uses, Queue &queue) {
  for (const Draw &draw : command.draws())
    if (made_.contains(draw.generator.get()))
      refuse("The generator was made inside the recording, so running the calls again would repeat "
             "its numbers, but replays would move it on; make it before the recording");
  for (const BlockUse &use : uses) hold(*use.block);
  generators_.add(command.draws());
  entries_.push_back({command.copy(), {uses.begin(), uses.end()}, key_of(queue), {}});
  for (const auto &[block, access] : uses)
    if (access != Access::read && allocated_.contains(block)) block->awaits_replay = true;
}

void Graph::lend(const BlockUse & /*use*/, Queue & /*queue*/) { refuse(lending); }

void Graph::require_lendable(Block &block) {
  if (const Ref<Graph> graph = being_recorded(); graph && &graph->context() == &context_of(block))
    refuse(lending);
  // Even one that borrows in order to write may read.
  block.admit(Access::read);
}

Ref<Block> Graph::allocate(davit_memory memory, int64_t bytes) {
  Ref<Block> block = allocate_for_replays(memory, bytes, true);
  allocated_.try_emplace(block.get(), is_kind_of_temporaries(memory) ? nullptr : block);
  return block;
}

Ref<Marker> Graph::record_event(Queue &queue) {
  Ref<Marker> marker = make<RecordedMarker>(id, entries_.size(), nullptr);
  entries_.push_back({nullptr, {}, key_of(queue), {}});
  return marker;
}

void Graph::wait_for(const RecordedMarker &marker, Queue &queue) {
  entries_.push_back({nullptr, {}, key_of(queue), marker.place});
}

} // namespace davit
