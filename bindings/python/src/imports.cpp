// Choosing a protocol for a foreign array, and the functions that import one.
#include "imports.hpp"

#include "module.hpp"

#include <nanobind/stl/optional.h>

namespace davit::python {
namespace {

using nb::handle;
using Copying = std::optional<bool>;

/// The tensor itself if that is all that was asked for, and else what `to` makes of it.
Tensor convert(Tensor source, davit_place place, davit_dtype dtype, Copying copy, Work &work) {
  if (!place && dtype == DAVIT_DTYPE_SAME && copy != true) return source;
  Tensor result = make<Tensor>(davit_tensor_to, source, place, DAVIT_MEMORY_DEFAULT, dtype,
                               flag(copy == true, DAVIT_COPY_ALWAYS), work.stream(source, place));
  if (info_of(result).storage_id == info_of(source).storage_id) return result;
  work.finish();
  if (copy == false)
    refuse_exchange("copy is False, but the device or dtype asked for takes a copy");
  return result;
}

/// A handle of its own to the same view.
Tensor same_view(handle tensor) {
  return make_now<Tensor>(davit_tensor_to, to_place(tensor), 0U, DAVIT_MEMORY_DEFAULT,
                          DAVIT_DTYPE_SAME, 0U, 0U);
}

Tensor from_dlpack(handle source, handle device, Copying copy, handle stream) {
  Work work(stream);
  const davit_place place = to_place(device);
  Tensor tensor = nb::isinstance<Tensor>(source) ? same_view(source)
                  : PyCapsule_CheckExact(source.ptr())
                      ? import_capsule(source, work)
                      : import_dlpack("source", source, work, copy != false);
  if (!tensor) refuse_array("source", "an array with __dlpack__", source);
  return convert(std::move(tensor), place, DAVIT_DTYPE_SAME, copy, work);
}

/// A copy lets NumPy mend what no tensor can describe: another byte order, or a misaligned field.
Tensor import_or_mend(handle source, Work &work, Copying copy) {
  try {
    return import_any("source", source, work, copy != false);
  } catch (const nb::python_error &error) {
    const bool is_refusal = error.matches(PyExc_BufferError) || error.matches(PyExc_ValueError);
    if (copy != true || !is_refusal || !nb::hasattr(source, "byteswap")) throw;
  }
  const nb::object native = source.attr("dtype").attr("newbyteorder")("=");
  return import_any("source", source.attr("astype")(native), work, true);
}

/// Left to choose a type, NumPy rounds integers beside floats, and makes objects of huge ones.
nb::object read_with_numpy(handle source, davit_dtype type, Copying copy) {
  const auto read = [&](handle as) {
    return nb::module_::import_("numpy").attr("asarray")(source, as, "copy"_a = copy);
  };
  const bool is_literal = nb::isinstance<nb::list>(source) || nb::isinstance<nb::tuple>(source) ||
                          nb::isinstance<nb::int_>(source);
  if (!is_literal || type == DAVIT_DTYPE_SAME) return read(nb::none());
  if (is_integer(type)) return read(nb::str(dtype_name(type)));
  nb::object array = read(nb::none());
  if (!is_true(array.attr("dtype").attr("hasobject"))) return array;
  // A cast by NumPy would take None for NaN.
  return nb::module_::import_("numpy").attr("vectorize")(handle(&PyFloat_Type))(array);
}

Tensor asarray(handle source, handle dtype, handle device, Copying copy, handle stream) {
  Work work(stream);
  const davit_place place = to_place(device);
  const davit_dtype type = to_dtype(dtype, DAVIT_DTYPE_SAME);
  if (Tensor tensor =
          nb::isinstance<Tensor>(source) ? same_view(source) : import_or_mend(source, work, copy))
    return convert(std::move(tensor), place, type, copy, work);

  // Lists and numbers are on no device, so they go where a new tensor would.
  const nb::object array = read_with_numpy(source, type, copy);
  const bool is_our_stream = !place && nb::isinstance<Stream>(stream);
  const Context home = make<Context>(davit_context_of, is_our_stream ? to_place(stream) : place);
  return convert(import_dlpack("source", array, work, true), home, type,
                 copy == true ? std::nullopt : copy, work);
}

} // namespace

Tensor import_any(Label label, handle array, Work &work, bool may_copy) {
  // pyarrow's DLPack knows no booleans, no tensors and no GPU.
  if (!is_from(array, "pyarrow"))
    if (Tensor tensor = import_dlpack(label, array, work, may_copy)) return tensor;
  if (Tensor tensor = import_cuda_array(label, array, work)) return tensor;
  if (Tensor tensor = import_arrow(array, work, may_copy)) return tensor;
  return import_buffer(label, array);
}

bool is_array(handle object) {
  // Some libraries do work to give the CUDA array interface, so their type is asked first.
  for (const handle holder : {object.type(), object})
    for (const char *name : {"__dlpack__", "__cuda_array_interface__", "__arrow_c_device_array__",
                             "__arrow_c_array__"})
      if (nb::hasattr(holder, name)) return !object.is_type();
  return false;
}

bool is_from(handle object, std::string_view library) {
  static const handle module = interned("__module__");
  const nb::object name = find_attribute(object.type(), module);
  return name.is_valid() && nb::isinstance<nb::str>(name) &&
         std::string_view(nb::borrow<nb::str>(name).c_str()).starts_with(library);
}

void require_plain(Label label, nb::handle array, bool may_be_complex) {
  static const nb::handle requires_grad = interned("requires_grad"), is_conj = interned("is_conj"),
                          is_neg = interned("is_neg");
  const nb::object tracked = find_attribute(array, requires_grad);
  if (!tracked.is_valid()) return;
  const auto answers_yes = [&](nb::handle question) {
    const nb::object answer = nb::steal(PyObject_CallMethodNoArgs(array.ptr(), question.ptr()));
    if (answer.is_valid()) return answer.is(Py_True);
    if (!PyErr_ExceptionMatches(PyExc_AttributeError)) throw nb::python_error();
    PyErr_Clear();
    return false;
  };
  if (tracked.is(Py_True))
    refuse_exchange(label.text() + " requires gradients, which Davit cannot track; use detach()");
  if (may_be_complex && answers_yes(is_conj))
    refuse_exchange(label.text() + " is conjugated, but its memory is not; use resolve_conj()");
  if (answers_yes(is_neg))
    refuse_exchange(label.text() + " is negated, but its memory is not; use resolve_neg()");
}

void refuse_array(Label label, const char *expected, handle value) {
  raise("NotAnArrayError", "INVALID_ARGUMENT",
        label.text() + " must be " + expected + ", not " + nb::inst_name(value).c_str());
}

void define_imports(nb::module_ &module) {
  module.def("from_dlpack", from_dlpack, "source"_a, nb::kw_only(), optional("device"),
             optional("copy"), optional("stream"), "A tensor over another library's array.");
  module.def("asarray", asarray, "source"_a, optional("dtype"), optional("device"), nb::kw_only(),
             optional("copy"), optional("stream"),
             "A tensor over an array of any protocol. Lists and numbers are read by NumPy.");
  module.def("_is_array", is_array, "value"_a.none());
}

} // namespace davit::python
