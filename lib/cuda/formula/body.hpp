#pragma once

#include "cuda/formula/runs.hpp"

namespace davit::cuda::formula {

struct BodyInputs {
  // The shared address of each tiled operand.
  Regs tiles;
  // What each reduction gave.
  Regs reduced;
};

// Writes a list of instructions for these runs. Gives each value's registers, one for each lane of
// each run in turn.
std::vector<Regs> write_body(const Kernel &kernel, const std::vector<Instruction> &instructions,
                             const std::vector<Run> &runs, const BodyInputs &given);

} // namespace davit::cuda::formula
