// __cuda_array_interface__: its dictionary as the ABI's struct, and back.
#include "imports.hpp"
#include "module.hpp"
#include "owners.hpp"

#include <algorithm>

namespace davit::python {
namespace {

/// Fills the struct, whose typestr lives as long as the dictionary holds it.
davit_cuda_array parse(Label label, const nb::dict &interface) {
  const auto optional_key = [&](const char *key) -> nb::handle {
    const nb::handle value = PyDict_GetItemString(interface.ptr(), key);
    return value.is_valid() ? value : nb::none();
  };
  const auto key = [&](const char *name) {
    const nb::handle value = optional_key(name);
    if (value.is_none())
      refuse_value("the __cuda_array_interface__ of " + label.text() + " has no " + name);
    return value;
  };
  const auto keep = [](const Dims &dims, int64_t *values) {
    std::copy_n(dims.data(), std::min<int32_t>(dims.rank(), DAVIT_MAX_RANK), values);
  };

  davit_cuda_array array{};
  array.struct_size = sizeof array;
  array.version = to_int32("version", key("version"));
  const Dims shape("shape", key("shape"));
  array.rank = shape.rank();
  keep(shape, array.shape);
  if (const nb::handle given = optional_key("strides"); !given.is_none()) {
    const Dims strides("strides", given);
    strides.require_rank_of(shape);
    keep(strides, array.strides);
    array.has_strides = 1;
  }
  const nb::handle data = key("data");
  if (!PySequence_Check(data.ptr()) || nb::len(data) != 2)
    refuse_type("data", "a pair of an address and a read-only flag", data);
  // Before version 2, Numba gave None for an empty array's address.
  const nb::object address = data[nb::int_(0)];
  if (!address.is_none()) array.data = to_address("the address in data", address);
  array.is_read_only = is_true(data[nb::int_(1)]) ? 1 : 0;
  if (const nb::handle stream = optional_key("stream"); !stream.is_none()) {
    array.stream = to_address("stream", stream);
    array.has_stream = 1;
  }
  array.has_mask = optional_key("mask").is_none() ? 0 : 1;
  array.typestr = to_text("typestr", key("typestr"));
  return array;
}

nb::dict describe(Tensor &tensor) {
  davit_cuda_array array{};
  array.struct_size = sizeof array;
  Handle loan;
  // PyTorch ignores the interface's stream, so the data must be ready on its current one.
  Work work;
  const davit_stream current = work.stream_for_export(tensor);
  const auto of_stream = current ? gpu_context(current) : std::nullopt;
  const auto of_tensor = current ? gpu_context(tensor) : std::nullopt;
  const bool is_beside = of_stream && of_tensor && of_stream->id != of_tensor->id;
  const auto export_on = [&](davit_stream stream) {
    return try_call(davit_cuda_array_export, tensor, stream, &array, loan.out());
  };
  davit_error *error = export_on(is_beside ? 0 : current);
  if (!error && is_beside)
    error = try_call(davit_stream_wait, current, make<Stream>(davit_stream_adopt, tensor, nullptr));
  if (current && davit_error_code(error) == DAVIT_ERROR_CAPTURING) {
    // A consumer may capture its own work on the tensor.
    davit_error_free(error);
    error = loan ? nullptr : export_on(0);
  }
  if (davit_error_code(error) == DAVIT_ERROR_UNSUPPORTED) {
    // Consumers ask with hasattr, and go on to another protocol.
    PyErr_SetString(PyExc_AttributeError, davit_error_message(error));
    davit_error_free(error);
    throw nb::python_error();
  }
  check(error);
  tensor.interface_loan = std::move(loan);

  nb::dict interface = new_dict();
  interface["version"] = array.version;
  interface["shape"] = to_tuple(array.shape, array.rank);
  interface["strides"] = array.has_strides ? to_tuple(array.strides, array.rank) : nb::none();
  interface["typestr"] = array.typestr;
  interface["data"] = tuple_of(from_address(array.data), array.is_read_only != 0);
  interface["stream"] = array.has_stream ? nb::cast(from_address(array.stream)) : nb::none();
  return interface;
}

Tensor from_cuda_array(nb::handle source, bool contiguous) {
  Work work;
  Tensor tensor = import_cuda_array("source", source, work, contiguous);
  if (!tensor) refuse_array("source", "an array with __cuda_array_interface__", source);
  return tensor;
}

} // namespace

Tensor import_cuda_array(Label label, nb::handle array, Work &work, bool contiguous) {
  static const nb::handle name = interned("__cuda_array_interface__");
  const nb::object interface = find_attribute(array, name);
  if (!interface.is_valid()) return {};
  if (!nb::isinstance<nb::dict>(interface))
    refuse_type("__cuda_array_interface__", "a dict", interface);
  require_plain(label, array);
  // A copy, which no other code can change while it is read.
  const auto keys = nb::borrow<nb::dict>(nb::object(interface.attr(method_key("copy"))()));
  const davit_cuda_array described = parse(label, keys);

  // A Numba array holds on to its stream.
  const uint32_t flags = flag(contiguous, DAVIT_CUDA_ARRAY_CONTIGUOUS) |
                         flag(is_from(array, "numba"), DAVIT_CUDA_ARRAY_LASTING_STREAM);
  const Owner owner = owner_of(array);
  const auto record = OwnerRecord::of(owner);
  auto held = std::make_unique<Held>(Held{nb::borrow(array), record});
  Tensor tensor;
  check_exchange(try_call(davit_cuda_array_import, &described, 0U, flags, Held::drop, held.get(),
                          tensor.out()));
  std::ignore = held.release();
  if (record) record->attach(tensor);

  const int32_t gpu = read<davit_context_info>(davit_context_get_info, tensor).device_index;
  if (owner.framework != Framework::none) {
    note_owner_stream(tensor, owner,
                      work.follow(current_stream(owner.framework, gpu), gpu, owner.framework));
    // PyTorch's interface does not name its current stream.
    if (!described.has_stream) Work().note_ready(tensor);
  } else if (described.has_stream) {
    // The library holds a named stream back by itself, but need not if the call runs there.
    work.prefer(described.stream, tensor);
  } else {
    // Numba names none for work on the default stream.
    work.follow(nullptr, gpu);
  }
  return tensor;
}

void define_cuda_array(nb::module_ &module, TensorClass &tensor) {
  tensor.def_prop_ro("__cuda_array_interface__", describe);
  module.def("from_cuda_array", from_cuda_array, "source"_a, nb::kw_only(), "contiguous"_a = false,
             "A tensor over an array with __cuda_array_interface__, contiguous if demanded.");
}

} // namespace davit::python
