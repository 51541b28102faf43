#include "core/context_stack.hpp"

#include "core/error.hpp"
#include "platform/process.hpp"
#include "platform/short_lock.hpp"

#include <array>

namespace davit {
namespace {

using platform::ShortLock;
constexpr auto relaxed = std::memory_order_relaxed;

struct Entry {
  Context *context;
  davit_place place;
  // False where the entry below holds the same context.
  bool holds_reference;
  // False where that context was still current for the driver, so that a push would change nothing.
  bool is_on_driver_stack;
  // For the report, which reads them from other threads.
  std::atomic<const Device *> device;
  std::atomic<uint64_t> context_id;
};

struct Stack {
  std::atomic<int> depth{0};
  std::array<Entry, DAVIT_MAX_PUSH_DEPTH> entries{};
  const int64_t thread = platform::thread_id();
  // Guarded by the list's lock.
  bool has_ended = false;
  Stack *next = nullptr;

  Entry *top() noexcept {
    const int count = depth.load(relaxed);
    return count > 0 ? &entries[count - 1] : nullptr;
  }
};

struct {
  Stack *first = nullptr;
} all_stacks;

constinit thread_local Stack *own_stack = nullptr;

// A stack with pushes left stays for the report. Its contexts stay too: no driver call is safe
// here.
void end_thread(void *ending) {
  auto *stack = static_cast<Stack *>(ending);
  own_stack = nullptr;
  {
    const ShortLock lock(&all_stacks);
    stack->has_ended = true;
    if (stack->depth > 0) return;
    Stack **link = &all_stacks.first;
    while (*link != stack) link = &(*link)->next;
    *link = stack->next;
  }
  delete stack;
}

Stack &make_own_stack() {
  auto *stack = new Stack;
  platform::at_thread_end(end_thread, stack);
  own_stack = stack;
  const ShortLock lock(&all_stacks);
  stack->next = std::exchange(all_stacks.first, stack);
  return *stack;
}

void push_entry(Stack &stack, Context &context, davit_place place, bool holds_reference) {
  const int depth = stack.depth.load(relaxed);
  if (depth == DAVIT_MAX_PUSH_DEPTH)
    fail(DAVIT_ERROR_LIMIT, "this thread has ", depth,
         " contexts pushed, which is the limit; is a pop missing?");
  context.require_open();

  DriverStack *driver = context.driver_stack();
  const bool is_nested = depth > 0 && stack.entries[depth - 1].context == &context;
  const bool needs_driver = driver != nullptr && !(is_nested && driver->is_current());
  if (needs_driver) driver->push();

  Entry &entry = stack.entries[depth];
  entry.context = &context;
  entry.place = place;
  entry.holds_reference = holds_reference;
  entry.is_on_driver_stack = needs_driver;
  entry.device.store(&context.device, relaxed);
  entry.context_id.store(context.id, relaxed);
  stack.depth.store(depth + 1, std::memory_order_release);
}

} // namespace

void push_context(Ref<Context> context, davit_place place) {
  Stack *stack = own_stack;
  push_entry(stack != nullptr ? *stack : make_own_stack(), *context, place, true);
  context.leak();
}

bool try_push_again(davit_place place) {
  Stack *stack = own_stack;
  const Entry *top = stack != nullptr ? stack->top() : nullptr;
  if (top == nullptr) return false;
  if (place != 0 && (top->place != place || (kind_of(place) != Kind::device && !is_live(place))))
    return false;
  push_entry(*stack, *top->context, place, false);
  return true;
}

void pop_context() {
  Stack *stack = own_stack;
  const Entry *top = stack != nullptr ? stack->top() : nullptr;
  if (top == nullptr)
    fail(DAVIT_ERROR_STACK_EMPTY,
         "this thread's context stack is empty; a pop must follow a push on the same thread");
  stack->depth.store(stack->depth.load(relaxed) - 1, relaxed);
  const auto held = Ref<Context>::adopt(top->holds_reference ? top->context : nullptr);

  DriverStack *driver = top->context->driver_stack();
  if (driver == nullptr || (top->is_on_driver_stack ? driver->pop() : driver->is_current())) return;
  // What a real pop would have uncovered.
  if (!top->is_on_driver_stack) driver->replace_top();
  fail(DAVIT_ERROR_STACK_SWAPPED, "other code changed the driver's current context while ",
       *top->context, " was pushed; it has been popped all the same");
}

Context *innermost_context() noexcept {
  Stack *stack = own_stack;
  const Entry *top = stack != nullptr ? stack->top() : nullptr;
  return top != nullptr ? top->context : nullptr;
}

int push_depth() noexcept { return own_stack != nullptr ? own_stack->depth.load(relaxed) : 0; }

std::vector<UnbalancedPush> unbalanced_pushes() {
  std::vector<UnbalancedPush> pushes;
  const ShortLock lock(&all_stacks);
  for (const Stack *stack = all_stacks.first; stack != nullptr; stack = stack->next)
    for (int level = 0, depth = stack->depth; level < depth; ++level)
      pushes.push_back({stack->thread, stack->has_ended, level + 1, stack->entries[level].device,
                        stack->entries[level].context_id});
  return pushes;
}

} // namespace davit
