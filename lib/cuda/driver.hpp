// The CUDA driver, reached through pointers that are resolved at run time.
#pragma once

#include "cuda/driver_symbols.hpp"

#include <davit/device.h>

#include <cuda.h>
#include <cudaTypedefs.h>

#include <string>

#if CUDA_VERSION < 12050
using PFN_cuCtxRecordEvent_v12050 = CUresult(CUDAAPI *)(CUcontext, CUevent);
#endif

namespace davit::cuda {

struct Driver {
#define DAVIT_DECLARE(name, version) PFN_##name##_v##version name = nullptr;
  DAVIT_REQUIRED_DRIVER_SYMBOLS(DAVIT_DECLARE)
  DAVIT_OPTIONAL_DRIVER_SYMBOLS(DAVIT_DECLARE)
#undef DAVIT_DECLARE
};

// Filled by start_driver().
extern Driver driver;

struct DriverStatus {
  davit_availability availability = DAVIT_AVAILABLE;
  std::string reason;
  int version = 0;
};

// Loads and initialises the driver. One thread at a time.
DriverStatus start_driver();

// True in a child forked after start_driver() began, where the driver's locks may be held for ever.
bool is_forked() noexcept;
// False there, and once the process is exiting, when a call can crash inside the driver.
bool is_driver_reachable() noexcept;
void require_driver_reachable();
// Why it is not.
const char *unreachable_reason() noexcept;
// The driver registers exit handlers as it goes. Ours has to be newer, so as to run before them.
void watch_for_exit() noexcept;

// Whether the error leaves its context unusable.
bool is_sticky(CUresult result) noexcept;
[[noreturn]] void raise(CUresult result, const char *function);

inline void check(CUresult result, const char *function) {
  if (result != CUDA_SUCCESS) raise(result, function);
}

inline CUdeviceptr device_pointer(const void *address) noexcept {
  return reinterpret_cast<uintptr_t>(address);
}

// Reports the result of a call that undoes something, where no caller can be told of a failure.
void log_failure(CUresult result, const char *function) noexcept;

} // namespace davit::cuda

#define DAVIT_CUDA(function, ...) \
  ::davit::cuda::check(::davit::cuda::driver.function(__VA_ARGS__), #function)

#define DAVIT_CUDA_UNDO(function, ...)                                                      \
  (::davit::cuda::is_driver_reachable()                                                     \
       ? ::davit::cuda::log_failure(::davit::cuda::driver.function(__VA_ARGS__), #function) \
       : void())
