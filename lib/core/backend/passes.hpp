// How an engine carries out the passes of a formula.
#pragma once

#include "core/layout/pass_plan.hpp"

#include <memory>

namespace davit {

class Engine;
class Queue;

// A pass and a layout, with all that can be worked out beforehand. It does not change, so threads
// share it. It holds no context, and serves only the engine that made it.
class PreparedPass {
public:
  PreparedPass() = default;
  PreparedPass(const PreparedPass &) = delete;
  PreparedPass &operator=(const PreparedPass &) = delete;
  virtual ~PreparedPass() = default;

  // About how much it holds in tables that grow with the layout, for the cache's bound.
  virtual size_t table_bytes() const noexcept { return 0; }
  virtual int64_t scratch_bytes() const noexcept { return 0; }
  virtual void run(Engine &engine, const PassArguments &arguments, Queue &queue) const = 0;
};

} // namespace davit
