// Arrow's PyCapsule interface, in both directions.
#include "imports.hpp"
#include "module.hpp"

#include <arrow/c/abi.h>

#include <memory>

namespace davit::python {
namespace {

template <class Struct>
constexpr const char *capsule_name = "arrow_schema";
template <>
constexpr const char *capsule_name<ArrowArray> = "arrow_array";
template <>
constexpr const char *capsule_name<ArrowDeviceArray> = "arrow_device_array";
template <>
constexpr const char *capsule_name<ArrowArrayStream> = "arrow_array_stream";

template <class Struct>
Struct &inside(nb::handle capsule) {
  if (!PyCapsule_IsValid(capsule.ptr(), capsule_name<Struct>))
    refuse_type("the export", (std::string("a capsule named ") + capsule_name<Struct>).c_str(),
                capsule);
  return *static_cast<Struct *>(PyCapsule_GetPointer(capsule.ptr(), capsule_name<Struct>));
}

// A consumer moves the struct out, which leaves nothing to release.
template <class Struct>
void release(Struct &value) {
  if (value.release) value.release(&value);
}
void release(ArrowDeviceArray &value) { release(value.array); }

/// A capsule that owns an empty struct.
template <class Struct>
nb::capsule new_capsule() {
  return {new Struct{}, capsule_name<Struct>, [](void *pointer) noexcept {
            const nb::error_scope pending;
            const std::unique_ptr<Struct> owned(static_cast<Struct *>(pointer));
            release(*owned);
          }};
}

/// The requested schema is a wish, which the consumer meets by a cast of its own.
nb::tuple to_host_array(const Tensor &tensor, nb::handle) {
  const nb::capsule schema = new_capsule<ArrowSchema>(), array = new_capsule<ArrowArray>();
  check_exchange(try_call(davit_arrow_export_host, tensor, DAVIT_ARROW_MAY_COPY,
                          &inside<ArrowSchema>(schema), &inside<ArrowArray>(array)));
  return nb::make_tuple(schema, array);
}

nb::tuple to_device_array(const Tensor &tensor, nb::handle, const nb::kwargs &keywords) {
  for (const auto [name, value] : keywords) {
    if (value.is_none()) continue;
    PyErr_Format(PyExc_NotImplementedError, "the keyword %R is not supported", name.ptr());
    throw nb::python_error();
  }
  const nb::capsule schema = new_capsule<ArrowSchema>(), array = new_capsule<ArrowDeviceArray>();
  check_exchange(try_call(davit_arrow_export, tensor, DAVIT_ARROW_MAY_COPY, 0U,
                          &inside<ArrowSchema>(schema), &inside<ArrowDeviceArray>(array)));
  return nb::make_tuple(schema, array);
}

/// Stands in for a producer's array, whose release may enter Python without asking whether it is
/// still there. Unless the library moves the stand-in out, the array stays the producer's.
class Guard {
public:
  explicit Guard(ArrowArray &array) : array_(array) {
    if (!array.release) return;
    array.private_data = new ArrowArray(array);
    array.release = give_back;
  }
  ~Guard() {
    if (array_.release) remove(array_);
  }
  Guard(const Guard &) = delete;
  Guard &operator=(const Guard &) = delete;

private:
  static void remove(ArrowArray &array) {
    const std::unique_ptr<ArrowArray> original(static_cast<ArrowArray *>(array.private_data));
    array = *original;
  }

  static void give_back(ArrowArray *array) {
    remove(*array);
    in_python([array] { array->release(array); });
    array->release = nullptr;
  }

  ArrowArray &array_;
};

Tensor import_host(nb::handle schema, nb::handle array, bool may_copy) {
  auto &values = inside<ArrowArray>(array);
  const Guard guard(values);
  Tensor tensor;
  check_exchange(try_call(davit_arrow_import_host, &inside<ArrowSchema>(schema), &values,
                          flag(may_copy, DAVIT_ARROW_MAY_COPY), tensor.out()));
  return tensor;
}

Tensor import_device(nb::handle schema, nb::handle array, Work &work, bool may_copy) {
  auto &values = inside<ArrowDeviceArray>(array);
  const bool is_on_gpu = values.device_type == ARROW_DEVICE_CUDA && values.device_id >= 0;
  const davit_stream stream =
      is_on_gpu ? work.stream_on(static_cast<int32_t>(values.device_id)) : 0;
  const Guard guard(values.array);
  Tensor tensor;
  check_exchange(try_call(davit_arrow_import, &inside<ArrowSchema>(schema), &values,
                          flag(may_copy, DAVIT_ARROW_MAY_COPY), stream, tensor.out()));
  return tensor;
}

/// A table's column comes as a stream of chunks, and is one tensor only if there is one chunk.
Tensor import_only_chunk(nb::handle capsule, bool may_copy) {
  auto &stream = inside<ArrowArrayStream>(capsule);
  if (!stream.release) refuse_value("the Arrow stream has been released");
  const nb::capsule schema = new_capsule<ArrowSchema>();
  const nb::capsule first = new_capsule<ArrowArray>(), second = new_capsule<ArrowArray>();
  if (stream.get_schema(&stream, &inside<ArrowSchema>(schema)) != 0 ||
      stream.get_next(&stream, &inside<ArrowArray>(first)) != 0 ||
      (inside<ArrowArray>(first).release &&
       stream.get_next(&stream, &inside<ArrowArray>(second)) != 0)) {
    const char *reason = stream.get_last_error(&stream);
    refuse_exchange(std::string("the Arrow stream failed: ") +
                    (reason ? reason : "no reason given"));
  }
  if (!inside<ArrowArray>(first).release || inside<ArrowArray>(second).release)
    refuse_exchange("source must have exactly one chunk; combine its chunks first");
  return import_host(schema, first, may_copy);
}

Tensor from_arrow(nb::handle source, bool may_copy, nb::handle stream) {
  Work work(stream);
  if (Tensor tensor = import_arrow(source, work, may_copy)) return tensor;
  if (!nb::hasattr(source, "__arrow_c_stream__")) refuse_array("source", "an Arrow array", source);
  return import_only_chunk(source.attr("__arrow_c_stream__")(), may_copy);
}

} // namespace

Tensor import_arrow(nb::handle array, Work &work, bool may_copy) {
  constexpr const char *anywhere = "__arrow_c_device_array__", *on_host = "__arrow_c_array__";
  const bool has_device = nb::hasattr(array, anywhere);
  if (!has_device && !nb::hasattr(array, on_host)) {
    // NumPy would read a column's nulls as NaN. Others with a stream, like pandas, suit NumPy.
    const bool is_column = is_from(array, "pyarrow") && nb::hasattr(array, "num_chunks");
    return is_column ? import_only_chunk(array.attr("__arrow_c_stream__")(), may_copy) : Tensor();
  }
  const nb::object pair = array.attr(has_device ? anywhere : on_host)();
  if (!nb::isinstance<nb::tuple>(pair) || nb::len(pair) != 2)
    refuse_type("the export", "a pair of capsules", pair);
  const nb::object schema = pair[nb::int_(0)], values = pair[nb::int_(1)];
  return has_device ? import_device(schema, values, work, may_copy)
                    : import_host(schema, values, may_copy);
}

void define_arrow(nb::module_ &module, TensorClass &tensor) {
  tensor.def("__arrow_c_array__", to_host_array, optional("requested_schema"))
      .def("__arrow_c_device_array__", to_device_array, optional("requested_schema"), "kwargs"_a)
      .def("__arrow_c_schema__", [](const Tensor &self) -> nb::object {
        return to_device_array(self, nb::none(), nb::steal<nb::kwargs>(nb::dict().release()))[0];
      });
  module.def("from_arrow", from_arrow, "source"_a, nb::kw_only(), "may_copy"_a = true,
             optional("stream"),
             "A read-only tensor over an Arrow array, or over a column of one chunk.");
}

} // namespace davit::python
