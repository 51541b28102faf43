// NVML, the driver's management library, which answers without a context.
#pragma once

#include <cstdint>

namespace davit::cuda {

// -1 if the library is absent or does not know the device.
int64_t free_bytes_without_context(const char *uuid);

} // namespace davit::cuda
