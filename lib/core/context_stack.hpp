// Each thread's stack of pushed contexts.
#pragma once

#include "core/context.hpp"

#include <vector>

namespace davit {

// `place` is the handle that named the context, if any.
void push_context(Ref<Context> context, davit_place place = 0);
// Pushes the innermost context once more if this same handle pushed it, which saves the look-up.
bool try_push_again(davit_place place);
void pop_context();

// Null if none is pushed.
Context *innermost_context() noexcept;
int push_depth() noexcept;

struct UnbalancedPush {
  int64_t thread;
  bool has_ended;
  int depth;
  const Device *device;
  uint64_t context_id;
};

// Of every thread.
std::vector<UnbalancedPush> unbalanced_pushes();

} // namespace davit
