// The formula kernels that one context has compiled.
#pragma once

#include "cuda/deferred_release.hpp"
#include "cuda/formula/layout_class.hpp"
#include "platform/mutex.hpp"

#include <unordered_map>

namespace davit::cuda::formula {

class Module final : public Counted {
public:
  explicit Module(LayoutClass layout) : layout(std::move(layout)) {}

  // With the context current.
  void load(const Pass &pass, const CudaDevice &device);
  bool give_back() noexcept;

  const LayoutClass layout;
  CUfunction main = nullptr;
  CUfunction finishing = nullptr;
  CUfunction parameters = nullptr;
  // Guarded by the cache's mutex.
  uint64_t last_use = 0;

private:
  CUmodule module_ = nullptr;
};

class Modules {
public:
  // Past this many, the one that has gone unused the longest is unloaded.
  static constexpr size_t capacity = 512;

  explicit Modules(const ContextRef &context_ref) noexcept
      : context_ref_(context_ref), loaded_(context_ref) {}

  // Compiles if it must. Threads do that side by side.
  Ref<Module> get(const Pass &pass, const LayoutClass &layout);
  // These wait for queued work if there is anything to unload.
  void give_back_unused() noexcept {
    if (dropped_ > 0 && dropped_.exchange(0) > 0) loaded_.give_back_unused();
  }
  void give_back_all() noexcept { loaded_.give_back_all(); }

private:
  Ref<Module> find(uint64_t pass_id, const LayoutClass &layout);
  void add(uint64_t pass_id, const Ref<Module> &module);

  ContextRef context_ref_;
  DeferredRelease<Module> loaded_;
  // How many have left the cache since any was given back.
  std::atomic<int> dropped_{0};
  platform::Mutex mutex_;
  std::unordered_multimap<uint64_t, Ref<Module>> cached_;
  uint64_t uses_ = 0;
};

} // namespace davit::cuda::formula
