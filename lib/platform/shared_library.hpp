// Libraries opened at run time. None is ever closed: a driver's threads may still be inside it.
#pragma once

#include <string>

namespace davit::platform {

// Null on failure, with the loader's words in `failure`.
void *open_library(const char *name, std::string &failure);
void *find_symbol(void *library, const char *name) noexcept;

inline constexpr const char *cuda_driver_library = "libcuda.so.1";
inline constexpr const char *cuda_management_library = "libnvidia-ml.so.1";

} // namespace davit::platform
