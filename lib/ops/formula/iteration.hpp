// The iteration plan of one pass: its axes, in order and as few as will do.
#pragma once

#include "core/layout/dims.hpp"
#include "core/layout/pass_plan.hpp"

#include <optional>

namespace davit::formula {

// `axes` come in row-major order, and none has extent 0. `leader` is the operand whose strides give
// the order, and `stream` a counter that must run along the first axis.
std::vector<PassAxis> planned_axes(std::vector<PassAxis> axes, size_t operand_count, bool reduces,
                                   std::optional<size_t> leader, std::optional<size_t> stream);

} // namespace davit::formula
