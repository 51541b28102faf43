#pragma once

#include "cpu/formula/level.hpp"
#include "cpu/formula/program.hpp"

namespace davit::cpu::formula {

Program compile_body(const Pass &pass, const Blocks &blocks, const Level &level);
// Its lanes are the results of one block.
Program compile_finish(const Pass &pass, const Blocks &blocks, const Level &level);

} // namespace davit::cpu::formula
