#pragma once

#include "core/layout/layout.hpp"
#include "core/tensor/storage.hpp"

namespace davit {

// Elements at an address, with no claim on the memory.
struct Region {
  // The first element; null if there is none.
  std::byte *data = nullptr;
  Layout layout;
};

// An unchanging view of a storage.
class Tensor final : public Object, public Region {
public:
  static constexpr Kind handle_kind = Kind::tensor;

  Tensor(Ref<Storage> storage, Region &&region, bool is_read_only) noexcept;

  const Ref<Storage> storage;
  const bool is_read_only;

  Context &context() noexcept override { return context_of(block()); }
  Block &block() const noexcept { return *storage->block; }
  davit_memory memory() const noexcept { return block().memory; }
  bool is_host_accessible() const noexcept;
  // Where a kernel finds the first element.
  std::byte *device_address() const noexcept {
    return data != nullptr && block().import != nullptr ? data + block().import->device_offset
                                                        : data;
  }
  std::string describe() const override;
  davit_tensor_info info() const;

  void require_host_accessible() const;
  // Refuses if it is read-only; messages call it `name`.
  void require_mutable(const char *name) const;
  // Refuses that, and one whose elements share addresses.
  void require_writable(const char *name = "tensor") const;
};

// The fields that a layout alone decides. The rest are 0.
davit_tensor_info info_of(const Layout &layout) noexcept;

// Tensors are published through this, so that freeing a storage can find their handles.
davit_tensor publish(Ref<Tensor> tensor);

} // namespace davit
