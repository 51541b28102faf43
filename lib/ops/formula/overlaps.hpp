// Which of a call's outs can be written where they are.
#pragma once

#include "ops/formula/program.hpp"

namespace davit::formula {

// Refuses an out that cannot be written, and two that overlap.
void require_separate_outs(const Call &call);
// The results that must go to a temporary, and be copied to their outs at the end.
std::vector<int32_t> outs_to_stage(const Program &program, const Call &call);

} // namespace davit::formula
