#pragma once

#include "core/backend/passes.hpp"
#include "cuda/formula/modules.hpp"

namespace davit::cuda::formula {

// What it gives uses `modules`, which outlive every run since their engine does.
std::unique_ptr<PreparedPass> prepare(const ContextRef &context_ref, Modules &modules,
                                      const std::shared_ptr<const Pass> &pass,
                                      const PassLayout &layout);
// The same for a pass that sums prefixes.
std::unique_ptr<PreparedPass> prepare_prefix_sums(const ContextRef &context_ref, Modules &modules,
                                                  const std::shared_ptr<const Pass> &pass,
                                                  const PassLayout &layout);

} // namespace davit::cuda::formula
