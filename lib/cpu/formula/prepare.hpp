// Formulas on the CPU: an interpreter whose every step is one SIMD loop over a block of elements.
#pragma once

#include "core/backend/passes.hpp"

namespace davit::cpu::formula {

std::unique_ptr<PreparedPass> prepare(const Pass &pass, const PassLayout &layout);

} // namespace davit::cpu::formula
