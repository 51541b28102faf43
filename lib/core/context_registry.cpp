#include "core/context_registry.hpp"

#include "core/context_stack.hpp"
#include "platform/float_state.hpp"
#include "platform/short_lock.hpp"

#include <algorithm>
#include <exception>

namespace davit {
namespace {

using platform::ShortLock;

// Oldest first. It holds a reference to each primary context, and none to the others.
struct {
  std::vector<Context *> *open = nullptr;
} registry;

template <class Match>
Ref<Context> find_locked(const Match &match) noexcept {
  if (registry.open != nullptr)
    for (Context *context : *registry.open)
      if (match(*context) && context->try_retain()) return Ref<Context>::adopt(context);
  return nullptr;
}

template <class Match>
Ref<Context> find_or_open(const Match &match, Device &device, davit_context_kind kind, void *raw) {
  device.require_reachable();
  {
    const ShortLock lock(&registry);
    if (Ref<Context> known = find_locked(match)) return known;
  }
  // Opening is slow, so no lock is held. If two threads race, the loser's context is dropped.
  const platform::FloatGuard guard;
  Ref<Context> fresh = make<Context>(device, kind, device.open(kind, raw));
  const ShortLock lock(&registry);
  if (Ref<Context> known = find_locked(match)) return known;
  if (registry.open == nullptr) registry.open = new std::vector<Context *>;
  registry.open->insert(std::ranges::upper_bound(*registry.open, fresh->id, {}, &Context::id),
                        fresh.get());
  if (kind == DAVIT_CONTEXT_PRIMARY) fresh->retain();
  return fresh;
}

// The next context by id that can be reached, kept from going away, or null.
Context *begin_visit(uint64_t after_id, const Device *only) noexcept {
  const ShortLock lock(&registry);
  if (registry.open == nullptr) return nullptr;
  for (Context *context : *registry.open) {
    if (context->id <= after_id || (only != nullptr && &context->device != only) ||
        !context->device.is_reachable())
      continue;
    if (context->kind != DAVIT_CONTEXT_ADOPTED) {
      if (context->try_retain()) return context;
      continue;
    }
    // Counted first: either a close sees this visitor, or this sees the close.
    ++context->visitors;
    if (!context->is_closed()) return context;
    --context->visitors;
  }
  return nullptr;
}

} // namespace

Ref<Context> primary_context(Device &device) {
  const auto is_primary = [&](const Context &context) {
    return &context.device == &device && context.kind == DAVIT_CONTEXT_PRIMARY;
  };
  return find_or_open(is_primary, device, DAVIT_CONTEXT_PRIMARY, nullptr);
}

Ref<Context> create_private_context(Device &device) {
  Context::destroy_released();
  return find_or_open([](const Context &) { return false; }, device, DAVIT_CONTEXT_PRIVATE,
                      nullptr);
}

Ref<Context> context_at(const Location &location) {
  if (location.raw_context == nullptr) return primary_context(*location.device);
  // A private context stays Davit's to destroy even when closed, so it is never adopted anew.
  const auto is_it = [&](const Context &context) {
    return context.engine().raw() == location.raw_context &&
           (context.kind == DAVIT_CONTEXT_PRIVATE || !context.is_closed());
  };
  Ref<Context> context =
      find_or_open(is_it, *location.device, DAVIT_CONTEXT_ADOPTED, location.raw_context);
  context->require_open();
  return context;
}

std::vector<Ref<Context>> open_contexts(const Device *device) {
  std::vector<Ref<Context>> contexts;
  const ShortLock lock(&registry);
  if (registry.open == nullptr) return contexts;
  contexts.reserve(registry.open->size());
  for (Context *context : *registry.open)
    if ((device == nullptr || &context->device == device) && !context->is_closed() &&
        context->try_retain())
      contexts.push_back(Ref<Context>::adopt(context));
  return contexts;
}

void for_each_context(void (*visit)(Context &), const Device *only) {
  std::exception_ptr first_failure;
  for (uint64_t last_id = 0; Context *context = begin_visit(last_id, only);) {
    last_id = context->id;
    try {
      visit(*context);
    } catch (...) {
      if (!first_failure) first_failure = std::current_exception();
    }
    if (context->kind == DAVIT_CONTEXT_ADOPTED)
      --context->visitors;
    else
      context->release();
  }
  if (first_failure) std::rethrow_exception(first_failure);
}

void release_idle_primary(Device &device) noexcept {
  forget_popped_contexts();
  Ref<Context> idle;
  const ShortLock lock(&registry);
  if (registry.open == nullptr) return;
  const auto found = std::ranges::find_if(*registry.open, [&](const Context *context) {
    return &context->device == &device && context->kind == DAVIT_CONTEXT_PRIMARY &&
           context->has_one_reference();
  });
  if (found == registry.open->end()) return;
  idle = Ref<Context>::adopt(*found);
  registry.open->erase(found);
}

void unregister_context(Context &context) noexcept {
  const ShortLock lock(&registry);
  if (registry.open != nullptr) std::erase(*registry.open, &context);
}

} // namespace davit
