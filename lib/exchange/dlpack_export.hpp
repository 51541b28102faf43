// include/davit/dlpack.h describes these.
#pragma once

#include "exchange/loan.hpp"

#include <dlpack/dlpack.h>

namespace davit {

DLManagedTensorVersioned *export_dlpack(Tensor &tensor, uint32_t flags, Stream *stream);
DLManagedTensor *export_dlpack_legacy(Tensor &tensor, uint32_t flags, Stream *stream);

DLDevice dlpack_device(Tensor &tensor) noexcept;

// Null unless Davit made the struct. Releasing the loan stands for calling the deleter.
Loan *loan_behind(const DLManagedTensorVersioned &managed) noexcept;
Loan *loan_behind(const DLManagedTensor &managed) noexcept;

} // namespace davit
