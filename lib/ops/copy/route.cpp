// Only plain bytes cross between devices. Layout and type change on a GPU where there is one: an
// upload sends the source as it lies, and a download sends what the destination will hold.
#include "ops/copy/route.hpp"

#include "core/context/registry.hpp"
#include "ops/copy/commands.hpp"
#include "ops/copy/planning.hpp"
#include "ops/graph/graph.hpp"
#include "ops/submission.hpp"

namespace davit {
namespace {

// A transfer that needs scratch memory goes in parts, so that it needs no more than this.
constexpr int64_t most_scratch_bytes = int64_t{128} << 20;

constexpr const char *needs_pinned = "Reading values, writing them and copying between contexts "
                                     "need the host, so do those before or "
                                     "after the recording. A graph can copy to or from a dense "
                                     "tensor in its context's pinned memory";

// One end of a copy, and the work queued there.
class End {
public:
  End(Block *block, Stream *stream) : gpu(gpu_of(block)), stream_(stream), block_(block) {}

  Context *const gpu;

  Submission &submission() {
    if (!submission_) {
      context_ = block_ == nullptr || is_pinned(*block_) ? primary_context(cpu_device())
                                                         : Ref(&context_of(*block_));
      submission_.emplace(*context_, queue_near(*context_, stream_));
    }
    return *submission_;
  }

  void use(Access access) {
    if (block_ != nullptr) submission().use(*block_, access);
  }

  // The layout has no gaps. The memory lasts as long as this does.
  Region scratch(const Layout &layout) {
    assert(!scratch_);
    scratch_ = submission().allocate(gpu != nullptr ? DAVIT_MEMORY_DEVICE : DAVIT_MEMORY_HOST,
                                     layout.byte_count());
    submission().use(*scratch_, Access::write);
    return {static_cast<std::byte *>(scratch_->address) - layout.extent().low, layout};
  }

  void copy(const CopyPlan &plan) {
    CopyCommand command(plan);
    submission().perform(command);
  }

  // Keeps the other end's memory alive until this end's whole context has been fenced.
  void hold_until_fence(const End &other) {
    Ref<Block> held = other.scratch_ ? other.scratch_ : Ref(other.block_);
    const Ref<Import> holder = gpu->heap().import(DAVIT_MEMORY_DEVICE, nullptr, held->bytes);
    holder->give_back = [](void *block) { Ref<Block>::adopt(static_cast<Block *>(block)); };
    holder->owner = held.leak();
    holder->accesses.mark_unknown();
  }

private:
  Stream *stream_;
  Block *block_;
  Ref<Context> context_;
  Ref<Block> scratch_;
  std::optional<Submission> submission_;
};

std::byte *lowest(const Region &region) noexcept {
  return region.data + region.layout.extent().low;
}

bool spans_meet(const Region &one, const Region &other) noexcept {
  return std::less<>()(lowest(one), other.data + other.layout.extent().high) &&
         std::less<>()(lowest(other), one.data + one.layout.extent().high);
}

// A copy of without_repeats(), repeated again to `shape`.
Region repeated(Region region, const Dims &shape) {
  for (int axis = 0; axis < shape.size(); ++axis)
    if (region.layout.shape[axis] != shape[axis]) region.layout.strides[axis] = 0;
  region.layout.shape = shape;
  return region;
}

bool lie_alike(const Layout &one, const Layout &other) noexcept {
  return one.dtype == other.dtype && one.shape == other.shape && one.strides == other.strides;
}

void copy_within(const CopyPlan &plan, const Route &route) {
  End end(route.destination, route.stream);
  end.use(Access::write);
  if (route.source != nullptr) end.submission().use(*route.source, Access::read);
  const Region destination = destination_of(plan);
  const Region source = source_of(plan);
  if (!spans_meet(destination, source)) {
    end.copy(plan);
  } else if (destination.data != source.data || !lie_alike(destination.layout, source.layout)) {
    const Region distinct = without_repeats(source);
    const Region saved = end.scratch(distinct.layout.compacted(plan.source_dtype));
    end.copy(plan_copy(saved, distinct));
    end.copy(plan_copy(destination, repeated(saved, plan.shape)));
  }
}

// Orders a GPU's direct use of a host block, and tells how it may treat that memory.
HostSide order_host_side(Block *host, Access access, Submission &submission, bool is_non_blocking) {
  if (host == nullptr) return HostSide::ordinary;
  submission.use(*host, access);
  if (reach_of(host->memory) == Reach::host) return HostSide::ordinary;
  // Another context could not track the copy.
  return is_non_blocking && host->context.get() == &submission.context()
             ? HostSide::pinned_non_blocking
             : HostSide::pinned;
}

void send_by_way_of_host(End &to, End &from, std::byte *destination, std::byte *source,
                         int64_t bytes) {
  End host(nullptr, nullptr);
  const int64_t step = std::min(bytes, most_scratch_bytes);
  std::byte *scratch = host.scratch(Layout::checked(DAVIT_UINT8, {step})).data;
  for (int64_t done = 0; done < bytes; done += step) {
    const TransferSpan down{scratch, source + done, std::min(step, bytes - done)};
    const TransferSpan up{scratch, destination + done, down.bytes};
    from.submission().engine().transfers()->download({&down, 1}, HostSide::ordinary,
                                                     from.submission().queue());
    to.submission().engine().transfers()->upload({&up, 1}, HostSide::ordinary,
                                                 to.submission().queue());
  }
}

void send_between_gpus(End &to, End &from, void *destination, void *source, int64_t bytes) {
  if (!to.submission().engine().transfers()->can_copy_from(from.submission().engine())) {
    send_by_way_of_host(to, from, static_cast<std::byte *>(destination),
                        static_cast<std::byte *>(source), bytes);
    return;
  }
  Queue &sender = from.submission().queue();
  Queue &receiver = to.submission().queue();
  // Each queue waits for the other, so that each block is tracked in its own context alone.
  receiver.wait_for(*sender.record(false));
  to.submission().engine().transfers()->copy_from(from.submission().engine(), source, destination,
                                                  bytes, receiver);
  try {
    sender.wait_for(*receiver.record(false));
  } catch (...) {
    try {
      receiver.synchronize();
    } catch (...) {
      // The source's own context knows nothing of the copy that is still queued.
      to.hold_until_fence(from);
      throw;
    }
  }
}

// A graph holds addresses, and both must stay where its GPU can reach them.
void record_send(End &end, Block *host, Access access, const CopyPlan &plan, const Route &route) {
  if (host == nullptr || !is_pinned(*host)) Recording::refuse(needs_pinned);
  end.submission().use(*host, access);
  CopyCommand command(plan, !route.is_non_blocking);
  end.submission().perform(command);
}

// A null block in the route stands for scratch memory, which is already in order.
void send(End &to, End &from, const Route &route, void *destination, void *source, int64_t bytes) {
  if (to.gpu != nullptr && route.destination != nullptr) to.use(Access::write);
  if (from.gpu != nullptr && route.source != nullptr) from.use(Access::read);
  const auto plain = [&] {
    return CopyPlan{destination, source, DAVIT_UINT8, DAVIT_UINT8, {bytes}, {1}, {1}};
  };
  if (to.gpu != nullptr && to.submission().is_recorded()) {
    record_send(to, from.gpu == nullptr ? route.source : nullptr, Access::read, plain(), route);
  } else if (from.gpu != nullptr && from.submission().is_recorded()) {
    Block *host = to.gpu == nullptr ? route.destination : nullptr;
    record_send(from, host, Access::write, plain(), route);
  } else if (to.gpu != nullptr && from.gpu != nullptr) {
    send_between_gpus(to, from, destination, source, bytes);
  } else if (to.gpu != nullptr) {
    const TransferSpan part{source, destination, bytes};
    const HostSide side =
        order_host_side(route.source, Access::read, to.submission(), route.is_non_blocking);
    to.submission().engine().transfers()->upload({&part, 1}, side, to.submission().queue());
  } else {
    const TransferSpan part{destination, source, bytes};
    const HostSide side =
        order_host_side(route.destination, Access::write, from.submission(), route.is_non_blocking);
    from.submission().engine().transfers()->download({&part, 1}, side, from.submission().queue());
  }
}

void copy_across(const CopyPlan &plan, const Route &route);

// Each level of recursion splits one axis.
void copy_in_parts(const CopyPlan &plan, const Route &route, const Layout &transferred) {
  const Dims order = transferred.axis_order();
  const int64_t axis = *std::ranges::find_if(
      order, [&](int64_t candidate) { return transferred.shape[candidate] > 1; });
  const int64_t extent = transferred.shape[axis];
  const int64_t step =
      std::max<int64_t>(1, most_scratch_bytes / (transferred.byte_count() / extent));
  for (int64_t first = 0; first < extent; first += step) {
    const auto part_of = [&](Region region) {
      region.data += first * region.layout.strides[axis] * region.layout.dtype.bytes();
      region.layout.shape[axis] = std::min(step, extent - first);
      return region;
    };
    copy_across(plan_copy(part_of(destination_of(plan)), part_of(source_of(plan))), route);
  }
}

void copy_across(const CopyPlan &plan, const Route &route) {
  End to(route.destination, route.stream);
  End from(route.source, route.stream);
  if (plan.is_plain()) {
    send(to, from, route, plan.destination, const_cast<void *>(plan.source),
         plan.shape[0] * plan.source_dtype.bytes());
    return;
  }

  const Region destination = destination_of(plan);
  const Region source = to.gpu != nullptr ? without_repeats(source_of(plan)) : source_of(plan);
  const Layout &model = to.gpu != nullptr ? source.layout : destination.layout;
  const Layout transferred = model.is_dense() ? model : model.compacted(model.dtype);
  if (transferred.byte_count() > most_scratch_bytes) {
    copy_in_parts(plan, route, transferred);
    return;
  }

  Route plain_route = route;
  Region sent = source;
  if (!lie_alike(source.layout, transferred)) {
    from.use(Access::read);
    sent = from.scratch(transferred);
    from.copy(plan_copy(sent, source));
    plain_route.source = nullptr;
  }
  const bool lands_in_place = lie_alike(destination.layout, transferred);
  const Region received = lands_in_place ? destination : to.scratch(transferred);
  if (!lands_in_place) plain_route.destination = nullptr;
  send(to, from, plain_route, lowest(received), lowest(sent), transferred.byte_count());
  if (lands_in_place) return;
  to.use(Access::write);
  to.copy(plan_copy(destination, repeated(received, plan.shape)));
}

} // namespace

Context *gpu_of(const Block *block) noexcept {
  return block == nullptr || is_on_host(block->memory) ? nullptr : &context_of(*block);
}

Queue &queue_near(Context &context, Stream *stream) noexcept {
  return stream != nullptr && &stream->context() == &context ? stream->queue()
                                                             : context.default_queue();
}

bool may_be_recorded(Stream *stream) {
  return Graph::being_recorded() || (stream != nullptr && stream->queue().is_capturing());
}

void require_recordable(const CopyPlan &plan, const Route &route) {
  End to(route.destination, route.stream);
  End from(route.source, route.stream);
  const bool crosses = to.gpu != from.gpu;
  const auto is_recorded = [&](End &end) {
    return (end.gpu != nullptr || !crosses) && end.submission().is_recorded();
  };
  if (!is_recorded(to) && !is_recorded(from)) return;
  const Region host = to.gpu != nullptr ? without_repeats(source_of(plan)) : destination_of(plan);
  if (route.destination->context.get() != route.source->context.get() ||
      (crosses && !host.layout.is_dense()))
    Recording::refuse(needs_pinned);
}

void run_copy(const CopyPlan &plan, const Route &route) {
  if (route.destination == nullptr || route.source == nullptr) Graph::require_none(needs_pinned);
  if (gpu_of(route.destination) == gpu_of(route.source))
    copy_within(plan, route);
  else
    copy_across(plan, route);
}

} // namespace davit
