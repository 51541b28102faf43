#include "ops/batch.hpp"

#include "core/error.hpp"
#include "core/work.hpp"
#include "ops/copy_planning.hpp"
#include "ops/route.hpp"
#include "ops/ties.hpp"

#include <davit/copy.h>

#include <map>
#include <ranges>

namespace davit {
namespace {

constexpr int64_t most_packed_bytes = int64_t{1} << 20;
constexpr int64_t most_block_bytes = int64_t{4} << 20;

int64_t padded(int64_t bytes) noexcept {
  return (bytes + Heap::alignment - 1) / Heap::alignment * Heap::alignment;
}

// A storage to be made, and later where it is.
struct Parcel {
  const Home *home;
  int64_t bytes;
  Block *block = nullptr;
  std::byte *address = nullptr;
  // Its group of sources, if it has one.
  size_t group = 0;
};

// Allocates the parcels, neighbours together while they are small. Gives the blocks.
std::vector<Ref<Block>> allocate_packed(std::span<Parcel> parcels, Stream *stream) {
  std::vector<Ref<Block>> blocks;
  for (size_t first = 0, end = 0; first < parcels.size(); first = end) {
    const Home &home = *parcels[first].home;
    int64_t bytes = parcels[first].bytes;
    for (end = first + 1; end < parcels.size() && parcels[first].bytes <= most_packed_bytes;
         ++end) {
      const Parcel &next = parcels[end];
      if (*next.home != home || next.bytes > most_packed_bytes ||
          padded(bytes) + next.bytes > most_block_bytes)
        break;
      bytes = padded(bytes) + next.bytes;
    }
    blocks.push_back(
        home.context->heap().allocate(home.memory, bytes, queue_near(*home.context, stream)));
    int64_t offset = 0;
    for (Parcel &parcel : parcels.subspan(first, end - first)) {
      parcel.block = blocks.back().get();
      parcel.address = static_cast<std::byte *>(parcel.block->address) + offset;
      offset += padded(parcel.bytes);
    }
  }
  return blocks;
}

// Copies that go in one call of a GPU's link, in one direction.
class Convoy {
public:
  Convoy(Context &gpu, Stream *stream) : work_(gpu, queue_near(gpu, stream)) {}

  void add(Crossing part, Block &host, Block &device, bool is_upload, bool fills_parcel) {
    wait_on_host(host, is_upload ? Access::read : Access::write);
    // Only padding lies between two whole parcels that follow each other in a block.
    if (&device != last_device_)
      work_.use(device, is_upload ? Access::write : Access::read);
    else if (fills_parcel && last_filled_parcel_)
      parts_.back().joins_next =
          static_cast<std::byte *>(parts_.back().device) + padded(parts_.back().bytes) ==
          part.device;
    parts_.push_back(part);
    last_device_ = &device;
    last_filled_parcel_ = fills_parcel;
  }

  void send(bool is_upload) {
    Link &link = *work_.engine().link();
    if (is_upload)
      link.upload(parts_, HostSide::ordinary, work_.queue());
    else
      link.download(parts_, HostSide::ordinary, work_.queue());
  }

private:
  Work work_;
  std::vector<Crossing> parts_;
  const Block *last_device_ = nullptr;
  bool last_filled_parcel_ = false;
};

class Batch {
public:
  Batch(std::span<const Ref<Tensor>> sources, const Request &request)
      : sources_(sources), request_(request), results_(sources.size()) {}

  std::vector<Ref<Tensor>> run() {
    sort_out();
    std::vector<Parcel> parcels;
    parcels.reserve(groups_.size());
    for (size_t group = 0; group < groups_.size(); ++group)
      parcels.push_back({.home = &targets_[groups_[group].front().position].home,
                         .bytes = hull_of(groups_[group]).bytes,
                         .group = group});
    // Small ones side by side, in the caller's order.
    std::ranges::sort(parcels, {}, [&](const Parcel &parcel) {
      return std::tuple(parcel.home->context->id, parcel.home->memory,
                        parcel.bytes > most_packed_bytes, groups_[parcel.group].front().position);
    });
    const std::vector<Ref<Block>> blocks = allocate_packed(parcels, request_.stream);
    for (const Parcel &parcel : parcels) lay_out(parcel);
    carry();
    return std::move(results_);
  }

private:
  // Where a tied group's memory starts, and how much it takes on arrival.
  struct Hull {
    std::byte *low = nullptr;
    int64_t bytes = 0;
    // All members are one view, which arrives without its gaps.
    bool is_one_view = true;
  };

  struct Move {
    CopyPlan plan;
    Block *destination;
    Block *source;
    bool fills_parcel;
  };

  void sort_out() {
    targets_.reserve(sources_.size());
    for (size_t position = 0; position < sources_.size(); ++position) {
      try {
        sort_out(position);
      } catch (const Error &error) {
        throw Error(error.code, text("sources[", position, "]: ", error.message),
                    error.driver_code);
      }
    }
    groups_ = tied_groups(candidates_);
  }

  void sort_out(size_t position) {
    Tensor &source = *sources_[position];
    const Layout &layout = source.layout;
    const Target &target = targets_.emplace_back(target_for(source, request_));
    if (!target.needs_copy || layout.count() == 0) {
      results_[position] = move_tensor(source, request_);
      return;
    }
    // A conversion rescales addresses, which keeps a tie only within one type and one grid.
    uintptr_t grid = 0;
    if (target.dtype != layout.dtype) {
      Layout::checked(target.dtype, layout.shape, layout.strides.data());
      const uintptr_t phase = reinterpret_cast<uintptr_t>(source.data) % layout.dtype.bytes();
      grid = uintptr_t{layout.dtype} << 8U | phase;
    }
    const bool is_rearranged =
        (request_.flags & DAVIT_COPY_CONTIGUOUS) != 0 && !layout.is_contiguous();
    candidates_.push_back({position,
                           &source,
                           {target.home.context->id, static_cast<uintptr_t>(target.home.memory),
                            grid, is_rearranged ? position + 1 : 0}});
  }

  // Bytes among the sources, as bytes among their results.
  int64_t on_arrival(size_t position, int64_t bytes) const noexcept {
    const Dtype from = sources_[position]->layout.dtype;
    const Dtype to = targets_[position].dtype;
    return from == to ? bytes : bytes / from.bytes() * to.bytes();
  }

  Hull hull_of(std::span<const Candidate> group) const {
    const Region &first = *group.front().region;
    const size_t position = group.front().position;
    const auto is_first = [&](const Candidate &member) {
      const Layout &layout = member.region->layout;
      return member.region->data == first.data && layout.dtype == first.layout.dtype &&
             layout.shape == first.layout.shape && layout.strides == first.layout.strides;
    };
    if (std::ranges::all_of(group.subspan(1), is_first))
      return {.bytes = Layout::checked(targets_[position].dtype, first.layout.shape).byte_count()};

    std::byte *low = first.data;
    std::byte *high = first.data;
    int64_t alignment = 1;
    for (const Candidate &member : group) {
      const Extent extent = member.region->layout.extent();
      low = std::min(low, member.region->data + extent.low);
      high = std::max(high, member.region->data + extent.high);
      alignment = std::max(alignment, member.region->layout.dtype.alignment());
    }
    low -= reinterpret_cast<uintptr_t>(low) % alignment;
    return {low, on_arrival(position, high - low), false};
  }

  void lay_out(const Parcel &parcel) {
    const std::span<const Candidate> group = groups_[parcel.group];
    const Hull hull = group.size() == 1 ? Hull{} : hull_of(group);
    const Ref<Storage> storage = make<Storage>(Ref(parcel.block), parcel.address, parcel.bytes);
    const Tensor *cover = nullptr;
    for (const Candidate &member : group) {
      const Tensor &source = *sources_[member.position];
      const Dtype dtype = targets_[member.position].dtype;
      Region place =
          hull.is_one_view
              ? Region{parcel.address, layout_for(source, dtype, request_)}
              : Region{parcel.address + on_arrival(member.position, source.data - hull.low),
                       {dtype, source.layout.shape, source.layout.strides}};
      if (cover == nullptr || !covers(*cover, source, hull.is_one_view)) {
        CopyPlan plan = hull.is_one_view
                            ? plan_copy(place, source)
                            : plan_copy(without_repeats(place), without_repeats(source));
        moves_.push_back({std::move(plan), parcel.block, &source.block(), hull.is_one_view});
        if (hull.is_one_view || source.layout.is_dense()) cover = &source;
      }
      results_[member.position] = make<Tensor>(storage, std::move(place), false);
    }
  }

  // Whether copying `cover`, which starts no later, has already brought `other` over.
  static bool covers(const Tensor &cover, const Tensor &other, bool is_same_view) noexcept {
    const bool is_ordered_alike =
        &cover.block() == &other.block() || other.memory() == DAVIT_MEMORY_HOST;
    return is_ordered_alike && (is_same_view || other.data + other.layout.extent().high <=
                                                    cover.data + cover.layout.extent().high);
  }

  // Small uploads that convert cross as they are, packed, and are converted on arrival.
  std::vector<Ref<Block>> detour_conversions() {
    std::vector<Parcel> parcels;
    std::vector<Home> homes;
    homes.reserve(moves_.size());
    for (size_t index = 0; index < moves_.size(); ++index) {
      const Move &move = moves_[index];
      Context *gpu = gpu_of(move.destination);
      if (move.plan.is_plain() || gpu == nullptr || gpu_of(move.source) != nullptr) continue;
      const Layout layout = source_of(move.plan).layout;
      if (layout.byte_count() > most_packed_bytes || !layout.is_dense()) continue;
      homes.push_back({Ref(gpu), DAVIT_MEMORY_DEVICE});
      parcels.push_back({.home = &homes.back(), .bytes = layout.byte_count(), .group = index});
    }
    std::vector<Ref<Block>> scratch = allocate_packed(parcels, request_.stream);
    for (const Parcel &parcel : parcels) {
      Move &move = moves_[parcel.group];
      const Region source = source_of(move.plan);
      const Region landed{parcel.address - source.layout.extent().low, source.layout};
      Move crossing{plan_copy(landed, source), parcel.block, move.source, true};
      move.plan.source = landed.data;
      move.source = parcel.block;
      moves_.push_back(std::move(crossing));
    }
    return scratch;
  }

  // Puts a plain copy between the host and a GPU in its convoy, unless it is better off alone.
  bool try_join(const Move &move, std::map<std::pair<Context *, bool>, Convoy> &convoys) const {
    const bool is_upload = gpu_of(move.source) == nullptr;
    Block &host = is_upload ? *move.source : *move.destination;
    Block &device = is_upload ? *move.destination : *move.source;
    if (!move.plan.is_plain() || gpu_of(&host) != nullptr || gpu_of(&device) == nullptr)
      return false;
    const int64_t bytes = move.plan.shape[0] * move.plan.source_dtype.bytes();
    if (host.memory == DAVIT_MEMORY_PINNED && (bytes > most_packed_bytes || is_non_blocking()))
      return false;

    Context &gpu = *device.context;
    void *source = const_cast<void *>(move.plan.source);
    const Crossing part = is_upload ? Crossing{source, move.plan.destination, bytes}
                                    : Crossing{move.plan.destination, source, bytes};
    convoys.try_emplace({&gpu, is_upload}, gpu, request_.stream)
        .first->second.add(part, host, device, is_upload, is_upload && move.fills_parcel);
    return true;
  }

  void carry() {
    const std::vector<Ref<Block>> scratch = detour_conversions();
    std::vector<const Move *> alone;
    {
      std::map<std::pair<Context *, bool>, Convoy> convoys;
      for (const Move &move : moves_)
        if (!try_join(move, convoys)) alone.push_back(&move);
      for (auto &[key, convoy] : convoys) convoy.send(key.second);
    }
    // Backwards, because a detour's crossing was added after its conversion.
    for (const Move *move : std::views::reverse(alone))
      run_copy(move->plan, {move->destination, move->source, request_.stream, is_non_blocking()});
  }

  bool is_non_blocking() const noexcept { return (request_.flags & DAVIT_COPY_NON_BLOCKING) != 0; }

  std::span<const Ref<Tensor>> sources_;
  const Request &request_;
  std::vector<Ref<Tensor>> results_;
  std::vector<Target> targets_;
  std::vector<Candidate> candidates_;
  std::vector<std::span<Candidate>> groups_;
  std::vector<Move> moves_;
};

} // namespace

std::vector<Ref<Tensor>> move_batch(std::span<const Ref<Tensor>> sources, const Request &request) {
  return Batch(sources, request).run();
}

} // namespace davit
