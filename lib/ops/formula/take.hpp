#pragma once

#include "core/context/stream.hpp"
#include "core/tensor/tensor.hpp"

namespace davit::formula {

// As davit_tensor_take(). Gives `out`, if there is one.
Ref<Tensor> take(Tensor &tensor, Tensor &indices, int32_t axis, const Ref<Tensor> &out,
                 Stream *stream);

} // namespace davit::formula
