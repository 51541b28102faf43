// The CUDA driver, reached through pointers that are resolved at run time.
#pragma once

#include "cuda/driver_symbols.hpp"
#include "cuda/newer_signatures.hpp"
#include "platform/process.hpp"

#include <davit/device.h>

#include <cuda.h>
#include <cudaTypedefs.h>

#include <string>

// The toolkit declares these in terms of OpenGL's headers, which a build need not have.
using PFN_cuGLGetDevices_v6050 = CUresult(CUDAAPI *)(unsigned *, CUdevice *, unsigned, int);
using PFN_cuGraphicsGLRegisterBuffer_v3000 = CUresult(CUDAAPI *)(CUgraphicsResource *, unsigned,
                                                                 unsigned);
using PFN_cuGraphicsGLRegisterImage_v3000 = CUresult(CUDAAPI *)(CUgraphicsResource *, unsigned,
                                                                unsigned, unsigned);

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

namespace detail {
// The fork generation in which the driver began to start, or 0.
extern std::atomic<uint32_t> starting_generation;
extern std::atomic<bool> is_exiting;
[[noreturn]] void refuse_unreachable();
} // namespace detail

// Call before taking any lock that start_driver() runs under.
inline void note_driver_start() noexcept {
  detail::starting_generation = platform::fork_generation();
}
// True in a child forked after that, where the driver's locks may be held for ever.
inline bool is_forked() noexcept {
  const uint32_t generation = detail::starting_generation.load(std::memory_order_relaxed);
  return generation != 0 && generation != platform::fork_generation();
}
// False there, and once the process is exiting, when a call can crash inside the driver.
inline bool is_driver_reachable() noexcept {
  return !is_forked() && !detail::is_exiting.load(std::memory_order_relaxed) &&
         !platform::are_other_threads_killed();
}
inline void require_driver_reachable() {
  if (!is_driver_reachable()) detail::refuse_unreachable();
}
// Why it is not.
const char *unreachable_reason() noexcept;
// The driver registers exit handlers as it goes. Ours has to be newer, so as to run before them.
void watch_for_exit() noexcept;

// Whether the error leaves its context unusable.
bool is_sticky(CUresult result) noexcept;
[[noreturn]] void raise(CUresult result, const char *function);
// For a failure whose cause the caller can name better than the driver does.
[[noreturn]] void raise_as(davit_code code, std::string_view cause, CUresult result,
                           const char *function, std::string_view log = {});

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
