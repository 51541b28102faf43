// Tensors over other libraries' arrays. Each function gives an empty Tensor for an object that does
// not speak its protocol.
#pragma once

#include "work.hpp"

#include <string_view>

namespace davit::python {

Tensor import_dlpack(Label label, nb::handle array, Work &work, bool may_copy);
Tensor import_cuda_array(Label label, nb::handle array, Work &work, bool contiguous = false);
Tensor import_arrow(nb::handle array, Work &work, bool may_copy);
Tensor import_buffer(Label label, nb::handle object);

/// Through the best protocol that the array has. Without `may_copy`, only its own memory will do.
Tensor import_any(Label label, nb::handle array, Work &work, bool may_copy);

/// An unused DLPack capsule, whose data is ready on the call's stream.
Tensor import_capsule(nb::handle capsule, Work &work);

/// Whether it speaks DLPack, the CUDA array interface or Arrow.
bool is_array(nb::handle object);

/// Whether it has the buffer protocol and, unlike NumPy's scalars, is more than a number.
bool is_buffer(nb::handle object);

/// Whether the name of the module that defines an object's type starts so.
bool is_from(nb::handle object, std::string_view library);

/// Refuses a PyTorch tensor that is more than the values in its memory. PyTorch's exchange table
/// makes none of these checks, and its other protocols only some.
void require_plain(Label label, nb::handle array, bool may_be_complex = true);

[[noreturn]] void refuse_array(Label label, const char *expected, nb::handle value);

} // namespace davit::python
