// include/davit/dlpack.h describes these.
#pragma once

#include "core/stream.hpp"
#include "core/tensor.hpp"

#include <dlpack/dlpack.h>

namespace davit {

davit_tensor import_dlpack(DLManagedTensorVersioned &managed, Stream *stream);
davit_tensor import_dlpack(DLManagedTensor &managed, Stream *stream);

DLManagedTensorVersioned *export_dlpack(Tensor &tensor, uint32_t flags, Stream *stream);
DLManagedTensor *export_dlpack_legacy(Tensor &tensor, uint32_t flags, Stream *stream);

DLDevice dlpack_device(Tensor &tensor) noexcept;

} // namespace davit
