#include "cuda/scope.hpp"

#include "cuda/device.hpp"

#include <utility>

namespace davit::cuda {
namespace {

constinit thread_local CudaDevice *device_in_scope = nullptr;

} // namespace

Scope::Scope(const Site &site) {
  require_driver_reachable();
  CUcontext current = nullptr;
  DAVIT_CUDA(cuCtxGetCurrent, &current);
  if (current != site.context) {
    DAVIT_CUDA(cuCtxPushCurrent, site.context);
    has_pushed_ = true;
  }
  outer_device_ = std::exchange(device_in_scope, site.device);
}

Scope::~Scope() {
  CUcontext popped = nullptr;
  if (has_pushed_ && is_driver_reachable()) log_failure(pop_current(&popped), "cuCtxPopCurrent");
  device_in_scope = outer_device_;
}

void Scope::note_fault() noexcept {
  if (device_in_scope != nullptr) device_in_scope->note_fault();
}

RelaxedScope::RelaxedScope(const Site &site) : Scope(site) {
  DAVIT_CUDA(cuThreadExchangeStreamCaptureMode, &former_mode_);
}

RelaxedScope::~RelaxedScope() {
  if (former_mode_ == CU_STREAM_CAPTURE_MODE_RELAXED || !is_driver_reachable()) return;
  if (driver.cuThreadExchangeStreamCaptureMode(&former_mode_) != CUDA_SUCCESS)
    DAVIT_CUDA_UNDO(cuThreadExchangeStreamCaptureMode, &former_mode_);
}

} // namespace davit::cuda
