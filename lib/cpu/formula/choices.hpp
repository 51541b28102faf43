// What permutations and categorical draws need beyond arithmetic.
#pragma once

#include "core/backend/passes.hpp"
#include "cpu/formula/actions.hpp"

namespace davit::cpu::formula {

// Its second input has all of the step's lanes.
Action permute_action(uint64_t stream, const Level &level);
// So have all three of this one's.
Action search_action(const Place &table);

std::unique_ptr<PreparedPass> prepare_prefix_sums(const PassLayout &layout);

} // namespace davit::cpu::formula
