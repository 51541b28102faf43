#pragma once

#include "cuda/formula/runs.hpp"

namespace davit::cuda::formula {

// The inputs of an Op::sample. Each Regs has one for each lane, over all runs.
struct SampleInputs {
  // Where its Parameters::sample_words lie.
  int word;
  // The element of the stream at which the counter is 0.
  Reg first;
  std::vector<Regs> parameters;
  // Those of attempt 0, if it reads them.
  Regs normals;
  Regs words;
};

Regs write_samples(const Kernel &kernel, const std::vector<Run> &runs, const Instruction &sample,
                   const SampleInputs &inputs);

// How many lines attempt 0 adds to a kernel for each element.
int64_t first_attempt_lines(const Instruction &sample);

} // namespace davit::cuda::formula
