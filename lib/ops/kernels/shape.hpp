// Launch shapes, and the limits that they must keep to. include/davit/kernel.h describes each.
#pragma once

#include "ops/kernels/module.hpp"

namespace davit::ops {

void require_within_limits(const davit_launch_shape &shape, Kernel &kernel);
// `kernel` may be null.
davit_launch_shape clamped(davit_launch_shape shape, const Device &device, const Kernel *kernel);
davit_launch_shape suggested_shape(Kernel &kernel, int64_t count, int64_t shared_bytes);

} // namespace davit::ops
