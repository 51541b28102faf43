// Random values for the lanes of a block.
#pragma once

#include "cpu/formula/actions.hpp"

namespace davit::cpu::formula {

// For any draw. `counter` is its operand over all the lanes. The step's first input is the uniform
// position, and the others are the draw's parameters.
// `op` is the instruction's own, or for a sample a draw that its attempt 0 reads.
Action draw_action(const Instruction &instruction, Op op, const Place &counter, const Level &level);
// The step's inputs are as `most_inputs` lists them.
Action sample_action(const Instruction &sample, const Place &counter, const Level &level);

} // namespace davit::cpu::formula
