// A tensor's elements as Python's own values: numbers, lists, bytes, text and pickles.
#include "module.hpp"
#include "waits.hpp"

#include <array>
#include <cstring>

namespace davit::python {
namespace {

using Self = nb::handle_t<Tensor>;

void read_into(void *data, Self self, const davit_tensor_info &info, nb::handle stream) {
  Work work(stream);
  const davit_tensor tensor = work.operand("tensor", self);
  if (info.memory == DAVIT_MEMORY_PINNED)
    poll_until_done(tensor);
  else if (info.memory != DAVIT_MEMORY_HOST && info.byte_count > 0)
    wait_before_download({&tensor, 1}, work.stream(tensor));
  call(davit_tensor_read, tensor, data, info.byte_count, work.stream(tensor));
}

nb::object read_bytes(Self self, nb::handle stream) {
  const davit_tensor_info info = summary_of(to_place(self));
  nb::object bytes = owned(PyBytes_FromStringAndSize(nullptr, info.byte_count));
  read_into(PyBytes_AsString(bytes.ptr()), self, info, stream);
  return bytes;
}

template <class Number>
Number load(const void *element) {
  Number number;
  std::memcpy(&number, element, sizeof number);
  return number;
}

template <class Number>
PyObject *box(const void *element) {
  if constexpr (std::is_floating_point_v<Number>)
    return PyFloat_FromDouble(load<Number>(element));
  else if constexpr (std::is_signed_v<Number>)
    return PyLong_FromLongLong(load<Number>(element));
  else
    return PyLong_FromUnsignedLongLong(load<Number>(element));
}

template <class Part>
PyObject *box_complex(const void *element) {
  const auto [real, imaginary] = load<std::array<Part, 2>>(element);
  return PyComplex_FromDoubles(real, imaginary);
}

using Boxer = PyObject *(*)(const void *);

/// Null for a type that C++ lacks.
Boxer boxer_for(davit_dtype dtype) {
  switch (dtype) {
  case DAVIT_BOOL: return [](const void *at) { return PyBool_FromLong(load<uint8_t>(at)); };
  case DAVIT_INT8: return box<int8_t>;
  case DAVIT_INT16: return box<int16_t>;
  case DAVIT_INT32: return box<int32_t>;
  case DAVIT_INT64: return box<int64_t>;
  case DAVIT_UINT8: return box<uint8_t>;
  case DAVIT_UINT16: return box<uint16_t>;
  case DAVIT_UINT32: return box<uint32_t>;
  case DAVIT_UINT64: return box<uint64_t>;
  case DAVIT_FLOAT32: return box<float>;
  case DAVIT_FLOAT64: return box<double>;
  case DAVIT_COMPLEX64: return box_complex<float>;
  case DAVIT_COMPLEX128: return box_complex<double>;
  default: return nullptr;
  }
}

/// Gives the elements one by one. They cross in their own type, and the host widens them.
class Elements {
public:
  Elements(Self self, const davit_tensor_info &info) : box_(boxer_for(info.dtype)) {
    if (info.byte_count > std::ssize(few_)) many_.resize(info.byte_count);
    next_ = many_.empty() ? few_.data() : many_.data();
    read_into(next_, self, info, nb::none());
    if (info.element_count == 0) return;
    size_ = info.byte_count / info.element_count;
    if (!box_) widen(info);
  }

  nb::object take() { return owned(box_(std::exchange(next_, next_ + size_))); }

private:
  void widen(const davit_tensor_info &info) {
    const auto over = [&](void *data, davit_dtype dtype) {
      return make_now<Tensor>(davit_tensor_wrap, 0U, DAVIT_MEMORY_HOST, data, dtype,
                              &info.element_count, nullptr, 1, 0U, 0U, nullptr, nullptr);
    };
    wide_.resize(info.element_count);
    call(davit_tensor_copy, over(wide_.data(), DAVIT_FLOAT64), over(next_, info.dtype), 0U, 0U);
    box_ = box<double>;
    next_ = reinterpret_cast<std::byte *>(wide_.data());
    size_ = sizeof(double);
  }

  alignas(16) std::array<std::byte, 16> few_{};
  std::vector<std::byte> many_;
  std::vector<double> wide_;
  Boxer box_;
  std::byte *next_;
  int64_t size_ = 0;
};

nb::object item(Self self) {
  const davit_tensor_info info = summary_of(to_place(self));
  if (info.element_count != 1)
    refuse_value("the tensor has " + std::to_string(info.element_count) +
                 " elements, but must have one to be a number");
  return Elements(self, info).take();
}

nb::object nest(Elements &elements, std::span<const int64_t> shape) {
  if (shape.empty()) return elements.take();
  nb::object list = owned(PyList_New(shape[0]));
  for (int64_t i = 0; i < shape[0]; ++i)
    PyList_SET_ITEM(list.ptr(), i, nest(elements, shape.subspan(1)).release().ptr());
  return list;
}

nb::object to_list(Self self) {
  const davit_tensor_info info = info_of(to_place(self));
  Elements elements(self, info);
  return nest(elements, std::span(info.shape, info.rank));
}

nb::object as_index(Self self) {
  const davit_tensor_info info = summary_of(to_place(self));
  if (info.rank != 0 || !is_integer(info.dtype))
    throw nb::type_error("only a tensor of an integer type and no axes can stand for an integer");
  return item(self);
}

nb::tuple pickled(Self self) {
  const davit_tensor_info info = info_of(to_place(self));
  return tuple_of(read_bytes(self, nb::none()), to_tuple(info.shape, info.rank),
                  dtype_name(info.dtype), device_id(info.device), memory_name(info.memory));
}

void unpickle(Tensor *self, const nb::tuple &state) {
  if (state.size() != 5) refuse_value("this is not the state of a pickled Tensor");
  const Bytes bytes(state[0]);
  const Dims shape("shape", state[1]);
  const Device device = pickled_device(state[3]);
  Work work;
  Tensor tensor =
      make<Tensor>(davit_tensor_create, device, device ? to_memory(state[4]) : DAVIT_MEMORY_DEFAULT,
                   to_dtype(state[2], 0), shape.data(), shape.rank(), work.stream(device));
  call(davit_tensor_write, tensor, bytes.data(), bytes.size(), work.stream(device));
  new (self) Tensor(std::move(tensor));
}

} // namespace

void define_values(TensorClass &tensor) {
  tensor
      .def("tobytes", read_bytes, nb::kw_only(), optional("stream"),
           help("The elements' bytes, in row-major order. Waits for them.", {"stream"}))
      .def("item", item, "The only element, as a Python number. Waits for it.")
      .def("tolist", to_list, "The elements, as nested lists of Python numbers. Waits for them.")
      // Without these, float() and int() would read the tensor's buffer as text.
      .def("__float__", [](Self self) { return nb::float_(nb::handle(item(self))); })
      .def("__int__", [](Self self) { return nb::int_(nb::handle(item(self))); })
      .def("__complex__", [](Self self) { return nb::handle(&PyComplex_Type)(item(self)); })
      .def("__bool__", [](Self self) { return is_true(item(self)); })
      .def("__index__", as_index)
      .def(
          "__round__",
          [](Self self, nb::handle digits) {
            return nb::module_::import_("builtins").attr(method_key("round"))(item(self), digits);
          },
          optional("ndigits"))
      .def(
          "__format__",
          [](Self self, const nb::str &style) {
            if (nb::len(style) == 0) return owned(PyObject_Str(self.ptr()));
            return owned(PyObject_Format(item(self).ptr(), style.ptr()));
          },
          "format_spec"_a)
      .def("__getstate__", pickled)
      // Python's own works only from protocol 2 on.
      .def("__reduce__",
           [](Self self) {
             return tuple_of(nb::module_::import_("copyreg").attr("__newobj__"),
                             tuple_of(self.type()), pickled(self));
           })
      .def("__setstate__", unpickle)
      .def("__repr__", [](Self self) { return helper("davit._printing", "show")(self); });
}

} // namespace davit::python
