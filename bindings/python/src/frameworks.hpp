// What the module asks PyTorch and CuPy. It looks only among the modules that the program has
// imported, and starts CUDA in neither.
#pragma once

#include "arguments.hpp"

#include <array>

namespace davit::python {

enum class Framework : uint8_t { none, torch, cupy };

inline constexpr std::array frameworks{Framework::torch, Framework::cupy};

/// Whether the program has imported either.
bool has_framework();

/// Whether it is a numpy.ndarray, and no subclass.
bool is_plain_numpy(nb::handle array);

bool is_numpy_scalar(nb::handle value);

bool is_torch_tensor(nb::handle array);

/// Whose memory an array is.
struct Owner {
  Framework framework = Framework::none;
  /// PyTorch's tensor, whose version counts the writes.
  nb::object tensor;
  /// For pinned memory, the index of the GPU that it was pinned for.
  int32_t pinned_for = -1;
};

/// Sees through a NumPy array over a PyTorch tensor or over CuPy's pinned memory.
Owner owner_of(nb::handle array);

/// Whether the framework may have GPU work queued.
bool uses_cuda(Framework framework);

/// The index of the GPU that is current in a framework that uses CUDA.
int32_t current_gpu(Framework framework);

/// The CUstream that is current in the framework for a GPU, or NULL for the default one.
void *current_stream(Framework framework, int32_t gpu);

/// Tells autograd that a PyTorch tensor has been written to.
void bump_version(nb::handle tensor);

/// Raises inside torch.jit.trace and make_fx, which record only PyTorch's own calls.
void refuse_tracing();

/// Whether it is a tensor inside vmap, grad or another of torch.func's transforms.
bool is_transformed(nb::handle array);

/// The function, wrapped so that torch.compile leaves it alone if that is now watching Python.
nb::object uncompiled(nb::handle function);

/// Our name for a torch.device or a cupy.cuda.Device. Invalid for anything else.
nb::object name_of_device(nb::handle value);

} // namespace davit::python
