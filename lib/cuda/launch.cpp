#include "cuda/launch.hpp"

#include "cuda/driver.hpp"

#include <memory>

namespace davit::cuda {

CUkern_st *KernelLibrary::kernel(std::string_view name) {
  const auto look_up = [&]() -> CUkernel {
    for (const Known *known = known_; known != nullptr; known = known->next)
      if (known->name == name) return known->kernel;
    return nullptr;
  };
  if (CUkernel found = look_up()) return found;

  const std::lock_guard lock(loading_);
  if (CUkernel found = look_up()) return found;
  if (library_ == nullptr) {
    CUlibrary loaded = nullptr;
    DAVIT_CUDA(cuLibraryLoadData, &loaded, fatbin_, nullptr, nullptr, 0, nullptr, nullptr, 0);
    library_ = loaded;
    watch_for_exit();
  }
  auto fresh = std::make_unique<Known>(std::string(name), nullptr, known_.load());
  DAVIT_CUDA(cuLibraryGetKernel, &fresh->kernel, library_, fresh->name.c_str());
  known_ = fresh.get();
  return fresh.release()->kernel;
}

void Launcher::launch_kernel(CUkern_st *kernel, const LaunchShape &shape,
                             const void *arguments) const {
  void *parameter = const_cast<void *>(arguments);
  DAVIT_CUDA(cuLaunchKernel, reinterpret_cast<CUfunction>(kernel), shape.blocks, shape.blocks_y,
             shape.blocks_z, shape.threads, 1, 1, shape.shared_bytes, stream_, &parameter, nullptr);
}

} // namespace davit::cuda
