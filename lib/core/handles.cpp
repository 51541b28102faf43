#include "core/handles.hpp"

#include "core/context.hpp"
#include "core/error.hpp"
#include "platform/short_lock.hpp"

#include <algorithm>
#include <array>

namespace davit {
namespace {

using platform::ShortLock;

constexpr uint32_t chunk_slots = 4096;
constexpr uint32_t no_slot = UINT32_MAX;

struct Slot {
  // Guarded by the slot's own lock. The handle stays after a release, to tell stale from forged.
  davit_handle handle = 0;
  Object *object = nullptr;
  uint64_t serial = 0;
  // The same, but 0 after a release, and readable with no lock.
  std::atomic<davit_handle> live_handle{0};
  // Guarded by the table's.
  uint32_t next_free = no_slot;
};

using Chunk = std::array<Slot, chunk_slots>;

struct Table {
  // Chunks never move or go, so finding a slot takes no lock.
  std::array<std::atomic<Chunk *>, max_handles / chunk_slots> chunks{};
  uint32_t slots_made = 0;
  uint32_t first_free = no_slot;
  int64_t live = 0;
  uint64_t next_serial = 0;
};

constinit Table table;

uint32_t generation_of(davit_handle handle) noexcept {
  return static_cast<uint32_t>(handle >> handle_slot_bits);
}

Slot *slot_at(uint32_t index) noexcept {
  Chunk *chunk = table.chunks[index / chunk_slots].load(std::memory_order_acquire);
  return chunk != nullptr ? &(*chunk)[index % chunk_slots] : nullptr;
}

// The slot's index, or no_slot if all are taken.
uint32_t claim_slot(uint64_t &serial) {
  const ShortLock lock(&table);
  uint32_t index = table.first_free;
  if (index != no_slot) {
    table.first_free = slot_at(index)->next_free;
  } else {
    if (table.slots_made == max_handles) return no_slot;
    if (table.slots_made % chunk_slots == 0)
      table.chunks[table.slots_made / chunk_slots] = new Chunk;
    index = table.slots_made++;
  }
  ++table.live;
  serial = table.next_serial++;
  return index;
}

bool was_given_out(davit_handle handle) noexcept {
  Slot *slot = slot_at(slot_of(handle));
  if (slot == nullptr || generation_of(handle) == 0) return false;
  const ShortLock lock(slot);
  return handle == slot->handle || generation_of(handle) < generation_of(slot->handle);
}

} // namespace

const char *kind_name(Kind kind) noexcept {
  static constexpr std::array names{"handle", "device", "context", "stream", "event",   "tensor",
                                    "borrow", "rng",    "module",  "kernel", "graphics"};
  static_assert(names.size() == static_cast<size_t>(Kind::last) + 1);
  return kind <= Kind::last ? names[static_cast<size_t>(kind)] : names[0];
}

davit_handle publish_object(Kind kind, Ref<Object> object, davit_handle *note) {
  uint64_t serial = 0;
  const uint32_t index = claim_slot(serial);
  if (index == no_slot)
    fail(DAVIT_ERROR_LIMIT, "there are ", max_handles,
         " live handles, which is the limit; release some first");

  // A close on another thread may end the handle, and with it the object, as soon as it is stored.
  const Context &context = object->context();
  Slot &slot = *slot_at(index);
  davit_handle handle = 0;
  Ref<Object> kept;
  if (kind != Kind::borrow && context.may_close()) kept = object;
  {
    const ShortLock lock(&slot);
    handle = slot.handle = compose_handle(kind, generation_of(slot.handle) + 1, index);
    slot.object = object.leak();
    slot.serial = serial;
    slot.live_handle.store(handle, std::memory_order_release);
    if (note != nullptr) *note = handle;
  }
  // Checked afterwards: either the close sees this handle, or this sees the close.
  if (kept && context.is_closed()) {
    withdraw_object(handle);
    context.require_open();
  }
  return handle;
}

Ref<Object> find_object(davit_handle handle) noexcept {
  Slot *slot = slot_at(slot_of(handle));
  if (slot == nullptr) return nullptr;
  const ShortLock lock(slot);
  return Ref(slot->handle == handle ? slot->object : nullptr);
}

const std::atomic<davit_handle> *witness_of(davit_handle handle) noexcept {
  const Slot *slot = slot_at(slot_of(handle));
  return slot != nullptr ? &slot->live_handle : nullptr;
}

Ref<Object> withdraw_object(davit_handle handle) noexcept {
  Slot *slot = slot_at(slot_of(handle));
  if (slot == nullptr) return nullptr;
  Object *object = nullptr;
  {
    const ShortLock lock(slot);
    if (slot->handle != handle) return nullptr;
    object = std::exchange(slot->object, nullptr);
    slot->live_handle.store(0, std::memory_order_release);
  }
  if (object != nullptr) {
    const ShortLock lock(&table);
    --table.live;
    // A slot whose generations have run out is retired, so that no handle ever comes back to life.
    if (generation_of(handle) != UINT32_MAX)
      slot->next_free = std::exchange(table.first_free, slot_of(handle));
  }
  return Ref<Object>::adopt(object);
}

void refuse_handle(davit_handle handle, Kind expected, const char *name) {
  const Kind kind = kind_of(handle);
  const std::string wanted = expected == Kind::none ? "" : text(kind_name(expected), " ");
  std::string found = text(hexadecimal(handle), ", which is no handle of Davit's");
  if (handle == 0) {
    found = text("0");
  } else if (kind == Kind::device ? expected != Kind::device : is_live(handle)) {
    found = text("a handle of kind ", kind_name(kind));
  } else if (kind > Kind::device && kind <= Kind::last && was_given_out(handle)) {
    found =
        text("a stale ", kind_name(kind), " handle (", hexadecimal(handle), "): it was released",
             kind == Kind::tensor ? ", unmapped" : "", " or freed, or its context was closed");
  }
  fail(DAVIT_ERROR_INVALID_HANDLE, name, " is ", found, "; expected a live ", wanted, "handle");
}

int64_t live_handle_count() noexcept {
  const ShortLock lock(&table);
  return table.live;
}

std::vector<davit_handle> live_handles(const Context *context) {
  const uint32_t slots = [] {
    const ShortLock lock(&table);
    return table.slots_made;
  }();
  std::vector<std::pair<uint64_t, davit_handle>> by_age;
  for (uint32_t index = 0; index < slots; ++index) {
    const Slot &slot = *slot_at(index);
    const ShortLock lock(&slot);
    if (slot.object != nullptr && (context == nullptr || &slot.object->context() == context))
      by_age.emplace_back(slot.serial, slot.handle);
  }
  std::ranges::sort(by_age);
  std::vector<davit_handle> handles(by_age.size());
  std::ranges::transform(by_age, handles.begin(), [](const auto &entry) { return entry.second; });
  return handles;
}

} // namespace davit
