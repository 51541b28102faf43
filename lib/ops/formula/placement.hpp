// Where a call runs. include/davit/formula.h gives the rule.
#pragma once

#include "ops/formula/call.hpp"
#include "ops/formula/formula.hpp"

namespace davit::formula {

struct Placement {
  Ref<Context> context;
  Queue *queue;
};

// Messages call the operands by the names of `arguments`.
Placement placement_of(const Call &call, std::span<const Argument> arguments);

} // namespace davit::formula
