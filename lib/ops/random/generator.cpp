#include "ops/random/generator.hpp"

#include "core/base/error.hpp"
#include "platform/machine.hpp"
#include "platform/process.hpp"

namespace davit::ops {
namespace {

// Defaults last as long as their devices, and so outlive contexts.
struct Default {
  const Device *device;
  Generator::Cell cell;
  Default *next;
};

constinit std::atomic<Default *> defaults{nullptr};

Generator::Cell &default_cell(const Device &device) {
  std::unique_ptr<Default> added;
  Default *head = defaults.load();
  for (;;) {
    for (Default *known = head; known != nullptr; known = known->next)
      if (known->device == &device) return known->cell;
    if (!added)
      added = std::make_unique<Default>(Default{&device, {.state = {}, .stale_from = 0}, nullptr});
    added->next = head;
    if (defaults.compare_exchange_strong(head, added.get())) return added.release()->cell;
  }
}

// Far from the small numbers that programs pick. DLPack's device type tells the back ends apart.
uint64_t reserved_sequence(const Device &device) noexcept {
  const int32_t type =
      device.backend.dlpack_type(device.is_gpu() ? DAVIT_MEMORY_DEVICE : DAVIT_MEMORY_HOST);
  return numeric::join_words(device.index, 0xFFFF0000U | static_cast<uint32_t>(type));
}

} // namespace

numeric::StreamId stream_from_entropy() {
  numeric::StreamId stream{};
  if (!platform::read_entropy(&stream, sizeof stream))
    fail(DAVIT_ERROR_UNAVAILABLE, "the system gave no entropy; give the generator a seed instead");
  return stream;
}

Generator::Generator(Ref<Context> home, const RngState &state) noexcept
    : home_(std::move(home)), own_{.state = state}, cell_(&own_) {}

Generator::Generator(Ref<Context> home)
    : home_(std::move(home)), cell_(&default_cell(home_->device)) {}

std::string Generator::describe() const {
  if (is_default()) return "the device's default";
  const RngState now = [&] {
    const ShortLock lock(cell_);
    return cell_->state;
  }();
  return text("seed ", now.stream.seed, ", sequence ", now.stream.sequence, ", position ",
              now.position);
}

void Generator::refresh_entropy() {
  if (!is_default()) return;
  const uint32_t generation = platform::fork_generation();
  {
    const ShortLock lock(cell_);
    if (generation < cell_->stale_from) return;
  }
  const RngState fresh{.stream = {stream_from_entropy().seed, reserved_sequence(home_->device)}};
  const ShortLock lock(cell_);
  if (generation >= cell_->stale_from) *cell_ = {.state = fresh, .stale_from = generation + 1};
}

RngState Generator::state() {
  refresh_entropy();
  const ShortLock lock(cell_);
  return cell_->state;
}

void Generator::set_state(const RngState &state) noexcept {
  const ShortLock lock(cell_);
  *cell_ = {.state = state};
}

void Generator::reseed(uint64_t seed) noexcept {
  if (is_default()) {
    set_state({.stream = {seed, reserved_sequence(home_->device)}});
    return;
  }
  const ShortLock lock(cell_);
  cell_->state = {.stream = {seed, cell_->state.stream.sequence}};
}

Generator::Claim Generator::claim(uint64_t count, uint64_t words_each, uint64_t before,
                                  uint64_t after) {
  refresh_entropy();
  Claim claim{};
  {
    const ShortLock lock(cell_);
    claim.before = cell_->state;
    uint64_t position = 0;
    uint64_t words = 0;
    if (!__builtin_add_overflow(claim.before.position, before, &position) &&
        !__builtin_add_overflow(position, count == 0 ? 0 : position % words_each, &claim.start) &&
        !__builtin_mul_overflow(count, words_each, &words) &&
        !__builtin_add_overflow(claim.start, words, &position) &&
        !__builtin_add_overflow(position, after, &claim.end)) {
      cell_->state.position = claim.end;
      return claim;
    }
  }
  fail(DAVIT_ERROR_OUT_OF_RANGE, "the generator's position is ", claim.before.position, ", and ",
       count, words_each == 1 ? " more words" : " more pairs of words",
       before == 0 && after == 0 ? "" : " with the other draws",
       " would wrap it past 2^64 - 1; use another sequence");
}

void Generator::undo(const Claim &claim) noexcept {
  const ShortLock lock(cell_);
  RngState &now = cell_->state;
  if (now.position == claim.end && now.stream.seed == claim.before.stream.seed &&
      now.stream.sequence == claim.before.stream.sequence)
    now = claim.before;
}

} // namespace davit::ops
