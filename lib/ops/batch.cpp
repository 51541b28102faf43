#include "ops/batch.hpp"

#include "core/error.hpp"
#include "core/work.hpp"
#include "ops/copy_planning.hpp"
#include "ops/route.hpp"
#include "ops/ties.hpp"

#include <davit/copy.h>

#include <deque>
#include <map>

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

bool are_alike(Tensor &one, Tensor &other) noexcept {
  return &one.context() == &other.context() && one.memory() == other.memory() &&
         one.layout.dtype == other.layout.dtype &&
         one.layout.is_contiguous() == other.layout.is_contiguous();
}

class Batch {
public:
  Batch(std::span<const Ref<Tensor>> sources, const Request &request)
      : sources_(sources), request_(request), results_(sources.size()) {}

  std::vector<Ref<Tensor>> run() {
    sort_out();
    std::vector<Parcel> parcels;
    parcels.reserve(groups_.size());
    for (size_t group = 0; group < groups_.size(); ++group)
      parcels.push_back({.home = &target_of_[groups_[group].front().position]->home,
                         .bytes = hull_of(groups_[group]).bytes,
                         .group = group});
    // Small ones side by side.
    const auto packing_order = [](const Parcel &parcel) {
      return std::tuple(parcel.home->context->id, parcel.home->memory,
                        parcel.bytes > most_packed_bytes);
    };
    if (!std::ranges::is_sorted(parcels, {}, packing_order))
      std::ranges::stable_sort(parcels, {}, packing_order);
    const std::vector<Ref<Block>> blocks = allocate_packed(parcels, request_.stream);
    for (const Parcel &parcel : parcels) plan_moves(parcel);
    carry();
    // Last, as the GPU is busy with the copies meanwhile.
    for (const Parcel &parcel : parcels) make_results(parcel);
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
    target_of_.reserve(sources_.size());
    candidates_.reserve(sources_.size());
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
    if (position == 0 || !are_alike(source, *sources_[position - 1]))
      targets_.push_back(target_for(source, request_));
    const Target &target = *target_of_.emplace_back(&targets_.back());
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
    const Dtype to = target_of_[position]->dtype;
    return from == to ? bytes : bytes / from.bytes() * to.bytes();
  }

  Hull hull_of(std::span<const Candidate> group) const {
    const Region &first = *group.front().region;
    const size_t position = group.front().position;
    if (group.size() == 1 && target_of_[position]->dtype == first.layout.dtype)
      return {.bytes = first.layout.byte_count()};
    const auto is_first = [&](const Candidate &member) {
      const Layout &layout = member.region->layout;
      return member.region->data == first.data && layout.dtype == first.layout.dtype &&
             layout.shape == first.layout.shape && layout.strides == first.layout.strides;
    };
    if (std::ranges::all_of(group.subspan(1), is_first))
      return {.bytes =
                  Layout::checked(target_of_[position]->dtype, first.layout.shape).byte_count()};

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

  // Whether a source that shares nothing arrives byte for byte.
  bool is_plain(size_t position) const noexcept {
    const Layout &layout = sources_[position]->layout;
    return layout.dtype == target_of_[position]->dtype && layout.is_contiguous();
  }

  Region place_of(size_t position, const Parcel &parcel, const Hull &hull) const {
    const Tensor &source = *sources_[position];
    const Dtype dtype = target_of_[position]->dtype;
    if (hull.is_one_view && is_plain(position)) return {parcel.address, source.layout};
    if (hull.is_one_view) return {parcel.address, layout_for(source, dtype, request_)};
    return {parcel.address + on_arrival(position, source.data - hull.low),
            {dtype, source.layout.shape, source.layout.strides}};
  }

  void plan_moves(const Parcel &parcel) {
    const std::span<const Candidate> group = groups_[parcel.group];
    const Hull hull = group.size() == 1 ? Hull{} : hull_of(group);
    // The usual case needs no plan.
    if (const size_t only = group.front().position; group.size() == 1 && is_plain(only)) {
      const Tensor &source = *sources_[only];
      if (try_join(*parcel.block, parcel.address, source.block(), source.data, parcel.bytes, true))
        return;
    }
    const Tensor *cover = nullptr;
    for (const Candidate &member : group) {
      const Tensor &source = *sources_[member.position];
      if (cover != nullptr && covers(*cover, source, hull.is_one_view)) continue;
      const Region place = place_of(member.position, parcel, hull);
      Move move{.plan = hull.is_one_view
                            ? plan_copy(place, source)
                            : plan_copy(without_repeats(place), without_repeats(source)),
                .destination = parcel.block,
                .source = &source.block(),
                .fills_parcel = hull.is_one_view};
      if (!try_join(move)) moves_.push_back(std::move(move));
      if (hull.is_one_view || source.layout.is_dense()) cover = &source;
    }
  }

  void make_results(const Parcel &parcel) {
    const std::span<const Candidate> group = groups_[parcel.group];
    const Hull hull = group.size() == 1 ? Hull{} : hull_of(group);
    Ref<Storage> storage = make<Storage>(Ref(parcel.block), parcel.address, parcel.bytes);
    for (const Candidate &member : group)
      results_[member.position] =
          make<Tensor>(&member == &group.back() ? std::move(storage) : storage,
                       place_of(member.position, parcel, hull), false);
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
      const Move crossing{plan_copy(landed, source), parcel.block, move.source, true};
      move.plan.source = landed.data;
      move.source = parcel.block;
      if (!try_join(crossing)) run(crossing);
    }
    return scratch;
  }

  // Puts a plain copy between the host and a GPU in its convoy, unless it is better off alone.
  bool try_join(Block &to, void *destination, Block &from, void *source, int64_t bytes,
                bool fills_parcel) {
    const bool is_upload = gpu_of(&from) == nullptr;
    Block &host = is_upload ? from : to;
    Block &device = is_upload ? to : from;
    if (gpu_of(&host) != nullptr || gpu_of(&device) == nullptr) return false;
    if (host.memory == DAVIT_MEMORY_PINNED && (bytes > most_packed_bytes || is_non_blocking()))
      return false;

    Context &gpu = *device.context;
    const Crossing part =
        is_upload ? Crossing{source, destination, bytes} : Crossing{destination, source, bytes};
    convoys_.try_emplace({&gpu, is_upload}, gpu, request_.stream)
        .first->second.add(part, host, device, is_upload, is_upload && fills_parcel);
    return true;
  }

  bool try_join(const Move &move) {
    const CopyPlan &plan = move.plan;
    return plan.is_plain() &&
           try_join(*move.destination, plan.destination, *move.source,
                    const_cast<void *>(plan.source), plan.shape[0] * plan.source_dtype.bytes(),
                    move.fills_parcel);
  }

  void carry() {
    const std::vector<Ref<Block>> scratch = detour_conversions();
    for (auto &[key, convoy] : convoys_) convoy.send(key.second);
    convoys_.clear();
    for (const Move &move : moves_) run(move);
  }

  void run(const Move &move) const {
    run_copy(move.plan, {move.destination, move.source, request_.stream, is_non_blocking()});
  }

  bool is_non_blocking() const noexcept { return (request_.flags & DAVIT_COPY_NON_BLOCKING) != 0; }

  std::span<const Ref<Tensor>> sources_;
  const Request &request_;
  std::vector<Ref<Tensor>> results_;
  std::deque<Target> targets_;
  // Neighbours that are alike share a target.
  std::vector<const Target *> target_of_;
  std::vector<Candidate> candidates_;
  std::vector<std::span<Candidate>> groups_;
  // By GPU and whether it is an upload.
  std::map<std::pair<Context *, bool>, Convoy> convoys_;
  // Those in no convoy.
  std::vector<Move> moves_;
};

} // namespace

std::vector<Ref<Tensor>> move_batch(std::span<const Ref<Tensor>> sources, const Request &request) {
  return Batch(sources, request).run();
}

} // namespace davit
