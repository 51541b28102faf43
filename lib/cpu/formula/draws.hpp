// Random values for the lanes of a block.
#pragma once

#include "cpu/formula/actions.hpp"

namespace davit::cpu::formula {

// For any draw. `counter` is its operand over all the lanes. The step's first input is the uniform
// position, and the others are the draw's parameters.
Action draw_action(const Instruction &instruction, const Place &counter, const Level &level);

} // namespace davit::cpu::formula
