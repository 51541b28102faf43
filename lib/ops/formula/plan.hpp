// A program, made ready for the shapes, strides and alignments of a call in one context. It knows
// the context only by its id, which is never reused.
#pragma once

#include "core/backend/passes.hpp"
#include "ops/formula/key.hpp"
#include "ops/formula/program.hpp"

namespace davit::formula {

// An operand starts at its source's address plus the offset. A counter has only the offset.
struct Start {
  Source source;
  int32_t index;
  uint64_t offset;
};

struct PreparedStep {
  // Null for a Repeat.
  std::unique_ptr<PreparedPass> pass;
  std::vector<Start> starts;
  // Only in a plan of one step, and then not always: see early_checks.hpp.
  std::unique_ptr<PreparedPass> early_checks;
};

struct Plan final : Counted, Instance {
  std::vector<uint64_t> key;
  std::vector<PreparedStep> steps;
  // Of each result that is new.
  std::vector<Layout> results;
  // One block holds the temporaries, and after them the passes' scratch memory.
  std::vector<int64_t> temporary_offsets;
  int64_t scratch_offset = 0;
  int64_t workspace_bytes = 0;
};

// One call's search for its plan.
class PlanFinder {
public:
  // Finds at least the program, and starts its host program.
  PlanFinder(const Formula &formula, const Call &call, Context &context, Arena &arena,
             Registers &registers);

  const Program &program() const noexcept { return *(plan_ ? *plan_ : *instance_).program; }
  // Makes it if need be, which may compile.
  Ref<Plan> plan() &&;

private:
  const Formula &formula_;
  const Call &call_;
  Context &context_;
  Key key_;
  Ref<Plan> plan_;
  std::optional<Instance> instance_;
};

// Those of every context, closed ones too. Their programs and kernels stay, so nothing compiles
// again.
void forget_plans();

// Where the context's work finds the first element.
inline uint64_t address_in(const Context &context, const Tensor &tensor) noexcept {
  return reinterpret_cast<uintptr_t>(context.is_asynchronous() ? tensor.device_address()
                                                               : tensor.data);
}

} // namespace davit::formula
