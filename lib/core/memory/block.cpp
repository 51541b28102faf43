#include "core/memory/block.hpp"

#include "core/memory/heap.hpp"

namespace davit {

void Block::admit_before_replay(Access access) {
  if (access == Access::read)
    fail(DAVIT_ERROR_CAPTURING,
         "the tensor has no values: it was made while a graph was recorded, and that graph has "
         "not been launched");
  awaits_replay = false;
}

void Block::wait_on_host(Access access) {
  admit(access);
  wait_for(access);
}

void Block::wait_for(Access access) {
  if (!context->is_asynchronous()) return;
  context->device.require_reachable();
  accesses.wait(access);
}

void Allocation::last_release() noexcept {
  const Ref<HeapContext> holder = std::move(context);
  awaits_replay.store(false, std::memory_order_relaxed);
  heap_.take_back(this);
}

void Import::last_release() noexcept {
  const Ref<HeapContext> holder = std::move(context);
  producer = nullptr;
  mapping = nullptr;
  heap_.take_back(this);
}

bool Import::may_wait() const noexcept {
  return !context || context->kind != DAVIT_CONTEXT_ADOPTED;
}

void Import::run() noexcept {
  // The callback may be the owner's cue to destroy its context, so Davit finishes with that first.
  if (!may_wait()) {
    context = nullptr;
    defer();
    return;
  }
  give_back(owner);
  delete this;
}

} // namespace davit
