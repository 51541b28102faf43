// Writes one job of a schedule as a Pass.
#pragma once

#include "ops/formula/schedule.hpp"

namespace davit::formula {

class Lowering;

// A recent pass that is equal, so that back ends know it by its id, or else this one with a new id.
std::shared_ptr<const Pass> shared(Pass &&pass);

// Adds the pass's checks to the program, whose draws must be in place.
Step write_pass(const Lowering &lowering, const Schedule &schedule, JobId job,
                HostProgramWriter &host, Program &program);

// Roughly.
inline size_t bytes_in(const Pass &pass) {
  return sizeof pass + (sizeof(Instruction) * (pass.body.size() + pass.finish.size())) +
         (2 * sizeof(StepOperand) * pass.operands.size());
}

} // namespace davit::formula
