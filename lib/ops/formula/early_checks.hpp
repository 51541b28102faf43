// A call waits until it knows that its checks hold. If they depend on few elements, as those of a
// gather of rows do, a small pass makes them first, and the call returns while the large one runs.
#pragma once

#include "core/layout/pass_plan.hpp"

#include <memory>
#include <optional>

namespace davit::formula {

// It takes the same arguments as the pass that it comes from.
struct EarlyChecks {
  std::shared_ptr<const Pass> pass;
  PassLayout layout;
};

// None if the pass has no check, or if one more launch would cost more than it saves.
std::optional<EarlyChecks> early_checks(const Pass &pass, const PassLayout &layout);

} // namespace davit::formula
