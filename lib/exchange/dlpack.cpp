#include "exchange/dlpack.hpp"

#include "core/device_selection.hpp"
#include "core/error.hpp"
#include "core/report.hpp"
#include "ops/create.hpp"
#include "platform/float_state.hpp"

#include <davit/dlpack.h>

#include <cstring>

namespace davit {
namespace {

// Keeps a tensor's memory for a consumer, and accounts for the consumer's work when it lets go.
class Loan {
public:
  Loan(Tensor &tensor, uint32_t flags, Stream *stream)
      : storage(tensor.storage), is_read_only(tensor.is_read_only), layout_(tensor.layout) {
    Block &block = tensor.block();
    Queue &queue = queue_in(tensor.context(), stream);
    const bool is_ordered = (flags & DAVIT_EXPORT_UNORDERED) == 0;
    tensor.context().device.require_reachable();
    if (is_ordered && tensor.context().is_asynchronous()) {
      queue.refuse_capture();
      if (tensor.memory() != DAVIT_MEMORY_DEVICE) wait_on_host(block, access());
      ordered_at_ = block.usage.order(queue, access());
    }
    if (is_ordered && !queue.is_foreign()) queue_ = Ref(&queue);
    ++live_export_count;
  }

  ~Loan() {
    Block &block = *storage->block;
    if (queue_)
      note_work(block, *queue_, access(), ordered_at_);
    else if (block.context->is_asynchronous() && block.bytes > 0)
      block.usage.mark_unknown();
    --live_export_count;
  }
  Loan(const Loan &) = delete;
  Loan &operator=(const Loan &) = delete;

  DLTensor describe(Tensor &tensor) noexcept {
    const Dtype dtype = layout_.dtype;
    return {.data = tensor.data,
            .device = dlpack_device(tensor),
            .ndim = layout_.rank(),
            .dtype = {static_cast<uint8_t>(dtype.code()), static_cast<uint8_t>(dtype.bits()),
                      static_cast<uint16_t>(dtype.lanes())},
            .shape = layout_.shape.data(),
            .strides = layout_.strides.data(),
            .byte_offset = 0};
  }

  const Ref<Storage> storage;
  const bool is_read_only;

private:
  Access access() const noexcept { return is_read_only ? Access::read : Access::write; }

  Layout layout_;
  // Null if the consumer's stream cannot be touched later.
  Ref<Queue> queue_;
  Usage::Moment ordered_at_ = 0;
};

template <class Managed>
struct Export {
  Export(Tensor &tensor, uint32_t flags, Stream *stream) : loan(tensor, flags, stream) {
    managed.dl_tensor = loan.describe(tensor);
    managed.manager_ctx = this;
    managed.deleter = deleter;
  }

  // An entry point of the library like any other.
  static void deleter(Managed *self) noexcept {
    if (self == nullptr) return;
    {
      const platform::FloatGuard guard;
      delete static_cast<Export *>(self->manager_ctx);
    }
    AfterCall::run_all();
  }

  Loan loan;
  Managed managed{};
};

struct Origin {
  Backend *backend;
  davit_memory memory;
};

Origin origin_of(const DLDevice &device) {
  // Read as a number, since it may be no value of the enumeration.
  int32_t type = 0;
  std::memcpy(&type, &device.device_type, sizeof type);
  for (Backend *backend : backends())
    for (davit_memory memory = DAVIT_MEMORY_HOST; memory <= DAVIT_MEMORY_MANAGED; ++memory)
      if (type != 0 && backend->dlpack_type(memory) == type) return {backend, memory};
  fail(DAVIT_ERROR_UNSUPPORTED, "the DLPack device type is ", type,
       ", but must be 1 (CPU), 2 (CUDA), 3 (pinned) or 13 (managed)");
}

Region region_of(const DLTensor &tensor) {
  const Dtype dtype =
      Dtype::checked(Dtype(tensor.dtype.code, tensor.dtype.bits, tensor.dtype.lanes));
  Layout layout = Layout::checked(dtype, checked_dims(tensor.shape, tensor.ndim), tensor.strides);
  if (layout.count() == 0) return {nullptr, std::move(layout)};
  if (tensor.data == nullptr)
    fail(DAVIT_ERROR_INVALID_ARGUMENT, "data is NULL, but shape ", layout.shape, " has elements");
  if (tensor.byte_offset >
          INT64_MAX - std::min<uint64_t>(reinterpret_cast<uintptr_t>(tensor.data), INT64_MAX) &&
      tensor.byte_offset != 0)
    fail(DAVIT_ERROR_LIMIT, "byte_offset is ", tensor.byte_offset, ", which overflows the address");
  return {static_cast<std::byte *>(tensor.data) + tensor.byte_offset, std::move(layout)};
}

// One of our own exports shares its storage, and so the record of the work on it. Gives 0 if a
// go-between has pointed the struct elsewhere.
davit_tensor reimport(const Loan &loan, const Region &region, bool is_read_only, Stream *stream) {
  Ref<Storage> storage = loan.storage;
  const Extent extent = region.layout.extent();
  const auto offset =
      reinterpret_cast<intptr_t>(region.data) - reinterpret_cast<intptr_t>(storage->begin);
  if (extent.bytes() > 0 && (offset < -extent.low || offset > storage->bytes - extent.high))
    return 0;
  if (storage->is_freed()) storage = make<Storage>(storage->block, storage->begin, storage->bytes);
  note_arrival(*storage->block, stream);
  return publish(make<Tensor>(storage, region, is_read_only || loan.is_read_only));
}

template <class Managed>
davit_tensor import_managed(Managed &managed, bool is_read_only, Stream *stream) {
  const DLTensor &tensor = managed.dl_tensor;
  const Origin origin = origin_of(tensor.device);
  Region region = region_of(tensor);

  if (managed.deleter == Export<Managed>::deleter) {
    auto *own = static_cast<Export<Managed> *>(managed.manager_ctx);
    if (const davit_tensor handle = reimport(own->loan, region, is_read_only, stream)) {
      delete own;
      return handle;
    }
  }

  // Only where there is no address to ask does the id say which GPU it is on.
  davit_place place = 0;
  if (origin.memory == DAVIT_MEMORY_DEVICE && region.layout.count() == 0 && stream == nullptr)
    place =
        select_device(origin.backend->name(), DAVIT_SELECT_INDEX, tensor.device.device_id).handle();
  const davit_callback give_back = [](void *owner) {
    static_cast<Managed *>(owner)->deleter(static_cast<Managed *>(owner));
  };
  return wrap_memory({std::move(region), origin.memory, is_read_only,
                      managed.deleter != nullptr ? give_back : nullptr, &managed},
                     place, stream);
}

} // namespace

davit_tensor import_dlpack(DLManagedTensorVersioned &managed, Stream *stream) {
  if (managed.version.major != DLPACK_MAJOR_VERSION)
    fail(DAVIT_ERROR_UNSUPPORTED, "the DLPack version is ", managed.version.major, ".",
         managed.version.minor, ", but its major version must be ", DLPACK_MAJOR_VERSION);
  if ((managed.flags & DLPACK_FLAG_BITMASK_IS_SUBBYTE_TYPE_PADDED) != 0 &&
      managed.dl_tensor.dtype.bits < 8)
    fail(DAVIT_ERROR_UNSUPPORTED,
         "the elements are narrower than a byte and padded, but only packed ones can be imported");
  return import_managed(managed, (managed.flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0, stream);
}

davit_tensor import_dlpack(DLManagedTensor &managed, Stream *stream) {
  return import_managed(managed, false, stream);
}

DLManagedTensorVersioned *export_dlpack(Tensor &tensor, uint32_t flags, Stream *stream) {
  DLManagedTensorVersioned &managed =
      (new Export<DLManagedTensorVersioned>(tensor, flags, stream))->managed;
  managed.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
  if (tensor.is_read_only) managed.flags |= DLPACK_FLAG_BITMASK_READ_ONLY;
  if ((flags & DAVIT_EXPORT_IS_COPY) != 0) managed.flags |= DLPACK_FLAG_BITMASK_IS_COPIED;
  return &managed;
}

DLManagedTensor *export_dlpack_legacy(Tensor &tensor, uint32_t flags, Stream *stream) {
  if (tensor.is_read_only)
    fail(DAVIT_ERROR_READ_ONLY, "tensor is read-only, which DLPack's legacy struct cannot say; use "
                                "the versioned struct, or export a copy");
  return &(new Export<DLManagedTensor>(tensor, flags, stream))->managed;
}

DLDevice dlpack_device(Tensor &tensor) noexcept {
  const Device &device = tensor.context().device;
  return {static_cast<DLDeviceType>(device.backend.dlpack_type(tensor.memory())),
          tensor.memory() == DAVIT_MEMORY_DEVICE ? device.index : 0};
}

} // namespace davit
