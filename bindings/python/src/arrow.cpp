// Tensors as columns, through Arrow's PyCapsule interface.
#include "arrow.hpp"

#include "module.hpp"

namespace davit::python {
namespace {

/// The tensor as a pyarrow array of the requested type, or else nothing. The request is only a
/// wish, which a consumer should meet by a cast of its own, but pyarrow's `array` fails to.
nb::object cast_by_pyarrow(nb::handle tensor, nb::handle requested) {
  if (requested.is_none() || info_of(to_place(tensor)).memory != DAVIT_MEMORY_HOST ||
      !PyDict_GetItemString(PyImport_GetModuleDict(), "pyarrow"))
    return {};
  // pyarrow releases a schema that it reads, and this one stays the consumer's.
  const nb::capsule lent = new_capsule<ArrowSchema>();
  auto &schema = inside<ArrowSchema>(lent);
  schema = inside<ArrowSchema>(requested);
  if (!schema.release) refuse_value("requested_schema has been released");
  schema.release = [](ArrowSchema *self) { self->release = nullptr; };
  return nb::module_::import_("davit._arrow_cast").attr(method_key("cast"))(tensor, lent);
}

nb::object to_host_array(nb::handle_t<Tensor> tensor, nb::handle requested) {
  if (const nb::object cast = cast_by_pyarrow(tensor, requested); cast.is_valid())
    return cast.attr(method_key("__arrow_c_array__"))();
  const nb::capsule schema = new_capsule<ArrowSchema>(), array = new_capsule<ArrowArray>();
  check_exchange(try_call(davit_arrow_export_host, to_place(tensor), DAVIT_ARROW_MAY_COPY,
                          &inside<ArrowSchema>(schema), &inside<ArrowArray>(array)));
  return nb::make_tuple(schema, array);
}

nb::tuple export_device_array(davit_tensor tensor) {
  const nb::capsule schema = new_capsule<ArrowSchema>(), array = new_capsule<ArrowDeviceArray>();
  check_exchange(try_call(davit_arrow_export, tensor, DAVIT_ARROW_MAY_COPY, 0U,
                          &inside<ArrowSchema>(schema), &inside<ArrowDeviceArray>(array)));
  return nb::make_tuple(schema, array);
}

nb::object to_device_array(nb::handle_t<Tensor> tensor, nb::handle requested,
                           const nb::kwargs &keywords) {
  for (const auto [name, value] : keywords) {
    if (value.is_none()) continue;
    PyErr_Format(PyExc_NotImplementedError, "the keyword %R is not supported", name.ptr());
    throw nb::python_error();
  }
  if (const nb::object cast = cast_by_pyarrow(tensor, requested); cast.is_valid())
    return cast.attr(method_key("__arrow_c_device_array__"))();
  return export_device_array(to_place(tensor));
}

} // namespace

void define_arrow(nb::module_ &module, TensorClass &tensor) {
  tensor.def("__arrow_c_array__", to_host_array, optional("requested_schema"))
      .def("__arrow_c_device_array__", to_device_array, optional("requested_schema"), "kwargs"_a)
      .def("__arrow_c_schema__",
           [](const Tensor &self) -> nb::object { return export_device_array(self)[0]; });
  define_arrow_import(module);
}

} // namespace davit::python
