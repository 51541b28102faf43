// include/davit/arrow.h describes these.
#pragma once

#include "core/stream.hpp"
#include "core/tensor.hpp"

#include <arrow/c/abi.h>

namespace davit::arrow {

davit_tensor import_array(const ArrowSchema &schema, ArrowDeviceArray &array, bool may_copy,
                          Stream *stream);

// Fills in the structs only if it succeeds.
void export_array(Tensor &tensor, bool may_copy, Stream *stream, ArrowSchema &schema,
                  ArrowDeviceArray &array);

} // namespace davit::arrow
