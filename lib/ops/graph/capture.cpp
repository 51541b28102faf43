#include "ops/graph/capture.hpp"

#include "core/base/log.hpp"
#include "core/layout/pass_plan.hpp"

#include <set>

namespace davit {
namespace {

// By the ids of the context and of the capture. Each is held by its graph.
using Captures = std::map<std::pair<uint64_t, uint64_t>, Capture *>;

constinit platform::Mutex listing;

Captures &captures() {
  static Captures &only = *new Captures;
  return only;
}

} // namespace

Capture::Capture(Ref<Context> context, const Graphs::Capture &capture)
    : Recording(std::move(context)), capture_id_(capture.id),
      graph_(this->context().engine().graphs()->join(capture)),
      checks_(make<CaptureChecks>(this->context())) {}

Ref<Capture> Capture::of(Context &context, Queue &queue) {
  const std::optional<Graphs::Capture> found = context.engine().graphs()->capture_on(queue);
  if (!found) return nullptr;
  const std::lock_guard lock(listing);
  const std::pair key(context.id, found->id);
  if (const auto known = captures().find(key); known != captures().end()) return Ref(known->second);
  Ref<Capture> fresh = make<Capture>(Ref(&context), *found);
  fresh->graph_->post_at_end(*Ref(fresh).leak());
  captures().emplace(key, fresh.get());
  return fresh;
}

void Capture::run() noexcept {
  // A forked child may have inherited a lock that is held. It leaves everything alone.
  if (!context().device.is_reachable()) return;
  const Ref<Capture> self = Ref<Capture>::adopt(this);
  {
    const std::lock_guard lock(listing);
    const auto known = captures().find({context().id, capture_id_});
    if (known != captures().end() && known->second == this) captures().erase(known);
  }
  checks_->close();
  const std::lock_guard lock(mutex_);
  for (const auto &[block, joined] : joined_) block->accesses.unseen.leave(*checks_);
}

ReplayEvents &Capture::own_events() {
  if (!own_events_) own_events_ = make<ReplayEvents>(side_queue());
  return *own_events_;
}

const Capture::Joined &Capture::join(const BlockUse &use) {
  Block &block = *use.block;
  hold(block);
  Joined &joined = joined_[&block];
  const Access access = use.access == Access::read ? Access::read : Access::write;
  // Its replays are not seen.
  if (access == Access::write) block.admit(access);
  if (!joined.events.empty() && (access == Access::read || joined.access == Access::write))
    return joined;
  // In this order, so that no other thread's work on the block falls between the two.
  ReplayEvents &own = own_events();
  std::vector<Ref<ReplayEvents>> events = block.accesses.unseen.join(*checks_, own, access);
  block.accesses.order_before_capture(*own.side, access);
  own.hold_back();
  joined = {access, std::move(events)};
  return joined;
}

EventNodes &Capture::nodes_of(ReplayEvents &events, bool waits_for_work) {
  return event_nodes_.try_emplace(&events, *graph_, Ref(&events), waits_for_work).first->second;
}

void Capture::add_work(std::span<const BlockUse> uses, Queue &queue, EventNodes *also,
                       const GraphWork &work) {
  std::set<EventNodes *> passed{&nodes_of(own_events())};
  if (also != nullptr) passed.insert(also);
  for (const BlockUse &use : uses)
    for (const Ref<ReplayEvents> &events : join(use).events) passed.insert(&nodes_of(*events));

  const StreamKey stream = key_of(queue);
  GraphNodes after = dependencies_.before(uses, stream);
  for (const EventNodes *nodes : passed) add_nodes(after, nodes->before(stream));
  const GraphNodes last = graph_->add(queue, after, work);
  dependencies_.note(uses, stream, last);
  for (EventNodes *nodes : passed) nodes->note(stream, last);
}

ClaimCommand &Capture::claim_of(const Ref<ops::Generator> &generator, Queue &queue) {
  for (ClaimCommand *known : claims_)
    if (known->generator->shares_state_with(*generator)) return *known;
  Queue &side = *side_queue();
  // Its own memory: the record is written from the side, which no temporary may be.
  auto made = std::make_unique<ClaimCommand>(
      context(), generator,
      allocate_aside(context(), DAVIT_MEMORY_DEVICE, sizeof(ClaimRecord), side, false),
      allocate_aside(context(), DAVIT_MEMORY_PINNED, sizeof(PassFault), side, false));
  ClaimCommand &claim = *made;
  commands_.push_back(std::move(made));
  checks_->add(claim, false);
  claim.set_words({}, side);
  const std::array uses{BlockUse{claim.record.get(), Access::write},
                        BlockUse{claim.fault.get(), Access::write}};
  add_work(uses, queue, &nodes_of(*claim.state->events, false),
           [&](Queue &captured) { claim.run(context(), captured, {}); });
  claims_.push_back(&claim);
  return claim;
}

void Capture::require_recordable(const Command &command) const {
  if (const char *obstacle = command.obstacle())
    refuse(text(obstacle, ", so only a graph of Davit's own can replay it"));
}

void Capture::add(const Command &command, std::span<const BlockUse> uses, Queue &queue) {
  require_recordable(command);
  const std::lock_guard lock(mutex_);
  generators_.add(command.draws());
  Command &kept = *commands_.emplace_back(command.copy());
  if (kept.has_checks()) checks_->add(kept, true);

  std::vector<BlockUse> all(uses.begin(), uses.end());
  std::vector<ClaimCommand *> claims;
  std::vector<ReplayedStart> starts;
  claims.reserve(kept.draws().size());
  starts.reserve(kept.draws().size());
  Queue &side = *own_events().side;
  try {
    for (const Draw &draw : kept.draws()) {
      ClaimCommand &claim = *claims.emplace_back(&claim_of(draw.generator, queue));
      starts.push_back(claim.next_start());
      all.push_back({claim.record.get(), Access::read});
      claim.set_words(joined(starts.back().earlier, draw.words), side);
      own_events().hold_back();
    }
    add_work(all, queue, nullptr,
             [&](Queue &captured) { kept.capture(context(), captured, starts, kept_); });
  } catch (...) {
    for (size_t index = starts.size(); index-- > 0;)
      attempt("taking back a draw", [&] {
        claims[index]->take_back_to(starts[index].earlier, side);
        own_events().hold_back();
      });
    throw;
  }
}

void Capture::lend(const BlockUse &use, Queue &queue) {
  const std::lock_guard lock(mutex_);
  never_reuse(*use.block);
  add_work({&use, 1}, queue, nullptr, [](Queue & /*captured*/) {});
}

Ref<Marker> Capture::record_event(Queue &queue) {
  return make<RecordedMarker>(id, 0, queue.record(false));
}

void Capture::wait_for(const RecordedMarker &marker, Queue &queue) {
  queue.wait_for(*marker.captured);
}

Ref<Block> Capture::allocate(davit_memory memory, int64_t bytes) {
  const std::lock_guard lock(mutex_);
  return allocate_for_replays(memory, bytes, false);
}

} // namespace davit
