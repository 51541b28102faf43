#pragma once

#include "cuda/formula/runs.hpp"

namespace davit::cuda::formula {

struct DrawInputs {
  // Where the stream's parameters start.
  int word;
  // The element that the counter's 0 stands for.
  Reg first;
  // For Op::draw_integer, one for each lane.
  Regs spans;
};

// The values of Op::draw_bits, Op::draw_normal or Op::draw_integer, for each lane of each run.
Regs write_draws(const Kernel &kernel, const std::vector<Run> &runs, const Instruction &draw,
                 const DrawInputs &inputs);

} // namespace davit::cuda::formula
