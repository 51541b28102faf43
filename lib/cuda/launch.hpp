// Running the library's own kernels. Each takes one struct by value.
#pragma once

#include "platform/mutex.hpp"

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

struct CUkern_st;
struct CUlib_st;
struct CUstream_st;

namespace davit::cuda {

// An embedded fatbin, loaded on first use. The driver then loads each kernel into each context that
// launches it, and unloads it with that context. Keep one of these as a constinit global:
//
//   extern const unsigned char random_fatbin[];
//   constinit KernelLibrary kernels(random_fatbin);
class KernelLibrary {
public:
  constexpr explicit KernelLibrary(const unsigned char *fatbin) noexcept : fatbin_(fatbin) {}

  // By its extern "C" name. Looked up in the driver once.
  CUkern_st *kernel(std::string_view name);

private:
  struct Known {
    std::string name;
    CUkern_st *kernel;
    const Known *next;
  };

  const unsigned char *fatbin_;
  platform::Mutex loading_;
  CUlib_st *library_ = nullptr;
  std::atomic<const Known *> known_{nullptr};
};

struct LaunchShape {
  uint32_t blocks = 1;
  uint32_t threads = 1;
  // At most 48 KiB.
  uint32_t shared_bytes = 0;
  uint32_t blocks_y = 1;
  uint32_t blocks_z = 1;
};

// A stream whose context is current.
class Launcher {
public:
  Launcher(CUstream_st *stream, int multiprocessors) noexcept
      : multiprocessors(multiprocessors), stream_(stream) {}

  const int multiprocessors;

  template <class Arguments>
  void launch(KernelLibrary &library, std::string_view name, const LaunchShape &shape,
              const Arguments &arguments) const {
    static_assert(std::is_trivially_copyable_v<Arguments> && sizeof(Arguments) <= 4096);
    launch_kernel(library.kernel(name), shape, &arguments);
  }

private:
  void launch_kernel(CUkern_st *kernel, const LaunchShape &shape, const void *arguments) const;

  CUstream_st *stream_;
};

} // namespace davit::cuda
