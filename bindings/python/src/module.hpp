// The parts of the module. Each file defines one.
#pragma once

#include "work.hpp"

namespace davit::python {

using TensorClass = nb::class_<Tensor, Handle>;

void define_devices(nb::module_ &module);
void define_contexts(nb::module_ &module);
void define_completion(nb::module_ &module);
void define_process(nb::module_ &module);
TensorClass define_tensor(nb::module_ &module);
void define_views(TensorClass &tensor);
void define_copies(nb::module_ &module, TensorClass &tensor);
void define_indexing(TensorClass &tensor);
void define_values(TensorClass &tensor);
void define_dlpack_export(TensorClass &tensor);
void define_dlpack_batch(nb::module_ &module);
void define_cuda_array(nb::module_ &module, TensorClass &tensor);
void define_arrow(nb::module_ &module, TensorClass &tensor);
void define_buffer(TensorClass &tensor);
void define_imports(nb::module_ &module);
void define_creation(nb::module_ &module);
void define_random(nb::module_ &module);
void define_numpy_random(nb::module_ &module, nb::class_<Rng, Handle> &rng);
void define_formulas(nb::module_ &module);
void define_operators(nb::module_ &module, TensorClass &tensor);
void define_arithmetic(TensorClass &tensor);
void define_take(TensorClass &tensor);
void define_kernels(nb::module_ &module);
void define_graphics(nb::module_ &module);
void define_sharing(nb::module_ &module, TensorClass &tensor);
void define_graphs(nb::module_ &module);
void define_sparse(nb::module_ &module);
void define_transfers(nb::module_ &module);

/// A docstring: the summary, and then a line on each of these common parameters.
const char *help(const char *summary, std::initializer_list<std::string_view> names);

/// The buffer protocol and the operators, which a class must have from its start.
void add_buffer_slots(std::vector<PyType_Slot> &slots);
void add_operator_slots(std::vector<PyType_Slot> &slots);

/// `with` on a device or context pushes it.
template <class Class>
void define_pushing(Class &place) {
  place.def("__enter__", [](nb::handle_t<Handle> self) {
    call(davit_context_push, to_place(self));
    return self;
  });
  place.def("__exit__", [](const Handle &, const nb::args &) { call(davit_context_pop); });
}

/// The text of the device that a handle is on: "cuda:0".
inline const char *device_id(davit_handle handle) {
  return read<davit_device_info>(davit_device_get_info, make<Device>(davit_device_of, handle)).id;
}

/// The device that a pickle names, or else none, which stands for the default one.
inline Device pickled_device(nb::handle id) {
  Device device;
  davit_error_free(try_call(davit_device_find, to_text("device", id), device.out()));
  return device;
}

/// A repr that still prints once the handle has gone stale, as in a traceback.
template <class Class, class Describe>
void define_repr(Class &type, Describe describe) {
  type.def("__repr__", [describe](nb::handle_t<Handle> self) -> nb::str {
    const davit_handle handle = to_place(self);
    const nb::object name = self.type().attr("__name__");
    davit_device device = 0;
    davit_error *stale = davit_device_of(handle, &device);
    const bool is_stale = stale != nullptr;
    davit_error_free(stale);
    if (is_stale) return formatted("<{}, released>", name);
    const nb::str details = describe(handle);
    return formatted("{}({}{}device='{}')", name, details, nb::len(details) > 0 ? ", " : "",
                     device_id(handle));
  });
}

} // namespace davit::python
