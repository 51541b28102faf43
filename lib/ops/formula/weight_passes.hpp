// The two steps in making a table of weights that the language of formulas cannot state.
#pragma once

#include "ops/formula/placement.hpp"

namespace davit::formula {

// Turns a table's integers into their running sums, and then writes its guide.
void finish_table(Tensor &table, const Placement &placement);

} // namespace davit::formula
