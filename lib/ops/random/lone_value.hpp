// One value on the host, as a binding asks for when each of its scalar draws has other parameters.
// Setting a formula up would take ten times as long as the draw.
#pragma once

#include "ops/random/table.hpp"

namespace davit::ops {

// Does nothing, and gives false, for any other request and for one that might have to be refused.
bool draw_lone_value(const DrawRequest &request, Sampler sampler);

} // namespace davit::ops
