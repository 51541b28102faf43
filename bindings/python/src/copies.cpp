// Filling, copying and moving tensors.
#include "module.hpp"

namespace davit::python {
namespace {

using Self = nb::handle_t<Tensor>;

Self copy_into(Self self, nb::handle source, bool non_blocking, nb::handle stream) {
  Work work(stream);
  const davit_tensor to = to_place(self);
  const davit_tensor from = work.operand("source", source);
  call(davit_tensor_copy, to, from, flag(non_blocking, DAVIT_COPY_NON_BLOCKING),
       work.stream(to, from));
  work.finish();
  return self;
}

Self fill(Self self, nb::handle value, nb::handle stream) {
  Work work(stream);
  const davit_tensor tensor = to_place(self);
  const Scalar scalar(value, tensor);
  call(davit_tensor_fill, tensor, &scalar.bits, scalar.dtype, work.stream(tensor));
  return self;
}

Self write_bytes(Self self, nb::handle data, nb::handle stream) {
  Work work(stream);
  const davit_tensor tensor = to_place(self);
  const Bytes bytes(data);
  call(davit_tensor_write, tensor, bytes.data(), bytes.size(), work.stream(tensor));
  return self;
}

nb::object read_bytes(const Tensor &tensor, nb::handle stream) {
  Work work(stream);
  const int64_t size = info_of(tensor).byte_count;
  nb::object bytes = nb::steal(PyBytes_FromStringAndSize(nullptr, size));
  if (!bytes.is_valid()) throw nb::python_error();
  call(davit_tensor_read, tensor, PyBytes_AsString(bytes.ptr()), size, work.stream(tensor));
  return bytes;
}

template <class Number>
Number read_as(const Tensor &tensor, davit_dtype dtype) {
  const Tensor wide = make<Tensor>(davit_tensor_to, tensor, make<Device>(davit_device_find, "cpu"),
                                   DAVIT_MEMORY_DEFAULT, dtype, 0U, 0U);
  Number number{};
  call(davit_tensor_read, wide, &number, static_cast<int64_t>(sizeof number), 0U);
  return number;
}

nb::object item(const Tensor &tensor) {
  const davit_tensor_info info = info_of(tensor);
  if (info.element_count != 1)
    refuse_value("the tensor has " + std::to_string(info.element_count) +
                 " elements, but must have one to be a number");
  const std::string_view type = dtype_name(info.dtype);
  if (type == "bool") return nb::bool_(read_as<uint8_t>(tensor, DAVIT_BOOL) != 0);
  if (type.starts_with("int")) return nb::int_(read_as<int64_t>(tensor, DAVIT_INT64));
  if (type.starts_with("uint")) return nb::int_(read_as<uint64_t>(tensor, DAVIT_UINT64));
  if (!type.starts_with("complex")) return nb::float_(read_as<double>(tensor, DAVIT_FLOAT64));
  const auto number = read_as<Py_complex>(tensor, DAVIT_COMPLEX128);
  return nb::handle(&PyComplex_Type)(number.real, number.imag);
}

Tensor to(const Tensor &source, nb::handle device, nb::handle dtype, nb::handle memory, bool copy,
          bool contiguous, bool non_blocking, nb::handle stream) {
  Work work(stream);
  const davit_place place = to_place(device);
  return make<Tensor>(davit_tensor_to, source, place, to_memory(memory),
                      to_dtype(dtype, DAVIT_DTYPE_SAME), copy_flags(copy, contiguous, non_blocking),
                      work.stream(source, place));
}

nb::list to_batch(nb::handle sources, nb::handle device, nb::handle dtype, nb::handle memory,
                  bool copy, bool contiguous, bool floats_only, bool non_blocking,
                  nb::handle stream) {
  Work work(stream);
  // A tuple keeps a generator's items alive, and a list's while another thread changes it.
  const nb::tuple arrays(sources);
  std::vector<davit_tensor> from;
  from.reserve(arrays.size());
  for (const nb::handle array : arrays)
    from.push_back(work.operand({"sources", static_cast<int64_t>(from.size())}, array));
  const davit_place place = to_place(device);
  std::vector<davit_tensor> results(from.size());
  call(davit_tensor_to_batch, from.data(), static_cast<int64_t>(from.size()), place,
       to_memory(memory), to_dtype(dtype, DAVIT_DTYPE_SAME),
       copy_flags(copy, contiguous, non_blocking, floats_only), work.stream_for_batch(from, place),
       results.data());
  nb::list moved = own_all<Tensor>(results);
  work.finish();
  return moved;
}

Tensor duplicate(const Tensor &tensor) {
  return to(tensor, nb::none(), nb::none(), nb::none(), true, false, false, nb::none());
}

} // namespace

void define_copies(nb::module_ &module, TensorClass &tensor) {
  tensor
      .def("copy_", copy_into, "source"_a, nb::kw_only(), "non_blocking"_a = false,
           optional("stream"), "Copies from an array of any device, layout and type, broadcasting.")
      .def("fill_", fill, "value"_a, nb::kw_only(), optional("stream"), "Sets every element.")
      .def("write_", write_bytes, "data"_a, nb::kw_only(), optional("stream"),
           "Sets the elements, in row-major order, from bytes.")
      .def("tobytes", read_bytes, nb::kw_only(), optional("stream"),
           "The elements, in row-major order.")
      .def("item", item, "The only element, as a Python number.")
      // Without these, float() and int() would read the tensor's buffer as text.
      .def("__float__", [](const Tensor &self) { return nb::float_(nb::handle(item(self))); })
      .def("__int__", [](const Tensor &self) { return nb::int_(nb::handle(item(self))); })
      .def("__complex__",
           [](const Tensor &self) { return nb::handle(&PyComplex_Type)(item(self)); })
      .def("__bool__", [](const Tensor &self) { return is_true(item(self)); })
      .def("__copy__", duplicate)
      .def(
          "__deepcopy__", [](const Tensor &self, nb::handle) { return duplicate(self); }, "memo"_a)
      .def("to", to, optional("device"), optional("dtype"), nb::kw_only(), optional("memory"),
           "copy"_a = false, "contiguous"_a = false, "non_blocking"_a = false, optional("stream"),
           "The values on a device and in a type; a view, if nothing has to change.")
      .def(
          "contiguous",
          [](const Tensor &self, nb::handle stream) {
            return to(self, nb::none(), nb::none(), nb::none(), false, true, false, stream);
          },
          nb::kw_only(), optional("stream"),
          "The values row-major with no gaps; a view if they are.");
  module.def("to_batch", to_batch, "sources"_a, optional("device"), optional("dtype"),
             nb::kw_only(), optional("memory"), "copy"_a = false, "contiguous"_a = false,
             "floats_only"_a = false, "non_blocking"_a = false, optional("stream"),
             "Does `to` for many arrays at once, packing the small ones into shared transfers.");
}

} // namespace davit::python
