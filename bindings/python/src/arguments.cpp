#include "arguments.hpp"

#include <cstring>

namespace davit::python {
namespace {

nb::object to_integer(const char *argument, nb::handle value) {
  if (!PyIndex_Check(value.ptr())) refuse_type(argument, "an integer", value);
  nb::object integer = nb::steal(PyNumber_Index(value.ptr()));
  if (!integer.is_valid()) throw nb::python_error();
  return integer;
}

[[noreturn]] void refuse_integer(const char *argument, nb::handle value, const char *range) {
  PyErr_Clear();
  refuse_value(std::string(argument) + " is " + nb::str(value).c_str() + ", but must be " + range);
}

bool is_number(nb::handle value, const char *kind) {
  return nb::isinstance(value, nb::module_::import_("numbers").attr(kind));
}

} // namespace

nb::object find_attribute(nb::handle object, nb::handle name) {
  PyObject *found = nullptr;
#if PY_VERSION_HEX >= 0x030D0000
  const int status = PyObject_GetOptionalAttr(object.ptr(), name.ptr(), &found);
#else
  const int status = _PyObject_LookupAttr(object.ptr(), name.ptr(), &found);
#endif
  if (status < 0) throw nb::python_error();
  return nb::steal(found);
}

void refuse_type(const char *argument, const char *expected, nb::handle value) {
  nb::raise_type_error("%s must be %s, not %s", argument, expected, nb::inst_name(value).c_str());
}

void refuse_value(const std::string &message) { throw nb::value_error(message.c_str()); }

int32_t to_int32(const char *argument, nb::handle value) {
  const int64_t result = to_int64(argument, value);
  if (!std::in_range<int32_t>(result)) refuse_integer(argument, value, "in [-2**31, 2**31)");
  return static_cast<int32_t>(result);
}

int64_t to_int64(const char *argument, nb::handle value) {
  const int64_t result = PyLong_AsLongLong(to_integer(argument, value).ptr());
  if (result == -1 && PyErr_Occurred()) refuse_integer(argument, value, "in [-2**63, 2**63)");
  return result;
}

uint64_t to_uint64(const char *argument, nb::handle value) {
  const uint64_t result = PyLong_AsUnsignedLongLong(to_integer(argument, value).ptr());
  if (result == UINT64_MAX && PyErr_Occurred()) refuse_integer(argument, value, "in [0, 2**64)");
  return result;
}

const char *to_text(const char *argument, nb::handle value) {
  if (value.is_none()) return nullptr;
  if (!PyUnicode_Check(value.ptr())) refuse_type(argument, "a str", value);
  Py_ssize_t size = 0;
  const char *text = PyUnicode_AsUTF8AndSize(value.ptr(), &size);
  if (!text) throw nb::python_error();
  if (std::strlen(text) != static_cast<size_t>(size))
    refuse_value(std::string(argument) + " holds a null character");
  return text;
}

Dims::Dims(const char *argument, nb::handle value) : name(argument) {
  if (PyUnicode_Check(value.ptr())) refuse_type(argument, "integers", value);
  if (!PySequence_Check(value.ptr())) {
    values.push_back(to_int64(argument, value));
    return;
  }
  // Most likely an array passed for its shape. Reading it all would only delay the refusal.
  const size_t count = nb::len(value);
  if (count > 4096)
    refuse_value(std::string(argument) + " has " + std::to_string(count) + " axes, but at most " +
                 std::to_string(DAVIT_MAX_RANK) + " are allowed");
  for (size_t i = 0; i < count; ++i) values.push_back(to_int64(argument, value[nb::int_(i)]));
}

void Dims::require_rank_of(const Dims &other) const {
  if (rank() == other.rank()) return;
  refuse_value(std::string(name) + " has " + std::to_string(rank()) + " axes, but " + other.name +
               " has " + std::to_string(other.rank()));
}

nb::tuple to_tuple(const int64_t *values, int32_t count) {
  nb::list items;
  for (int32_t i = 0; i < count; ++i) items.append(values[i]);
  return nb::tuple(items);
}

int32_t to_choice(const char *argument, nb::handle value,
                  std::initializer_list<const char *> names) {
  const char *text = to_text(argument, value);
  for (const char *const &name : names)
    if (text && std::strcmp(text, name) == 0) return static_cast<int32_t>(&name - names.begin());
  std::string message = std::string(argument) + " is " + nb::repr(value).c_str() + ", not one of:";
  for (const char *name : names) message += std::string(" ") + name;
  refuse_value(message);
}

davit_place to_place(nb::handle value) {
  if (value.is_none()) return 0;
  if (nb::isinstance<Handle>(value)) return nb::cast<const Handle &>(value);
  if (!PyUnicode_Check(value.ptr()))
    refuse_type("device", "a str such as \"cuda:0\", a Device or a Context", value);
  return make<Device>(davit_device_find, to_text("device", value));
}

davit_memory to_memory(nb::handle value) {
  if (value.is_none()) return DAVIT_MEMORY_DEFAULT;
  return DAVIT_MEMORY_HOST + to_choice("memory", value, {"host", "device", "pinned", "managed"});
}

const char *memory_name(davit_memory memory) {
  switch (memory) {
  case DAVIT_MEMORY_HOST: return "host";
  case DAVIT_MEMORY_DEVICE: return "device";
  case DAVIT_MEMORY_PINNED: return "pinned";
  case DAVIT_MEMORY_MANAGED: return "managed";
  default: return "unknown";
  }
}

davit_dtype to_dtype(nb::handle value, davit_dtype if_none) {
  if (value.is_none()) return if_none;
  if (value.is(nb::handle(&PyFloat_Type))) return DAVIT_FLOAT64;
  if (value.is(nb::handle(&PyLong_Type))) return DAVIT_INT64;
  if (value.is(nb::handle(&PyComplex_Type))) return DAVIT_COMPLEX128;
  // numpy.float32 is a class of that name, and torch.float32 prints with its module.
  const nb::object name = value.is_type() ? nb::getattr(value, "__name__") : nb::str(value);
  const char *text = to_text("dtype", name);
  if (std::strncmp(text, "torch.", 6) == 0) text += 6;
  davit_dtype dtype = 0;
  check(davit_dtype_parse(text, &dtype));
  return dtype;
}

const char *dtype_name(davit_dtype dtype) {
  const char *name = nullptr;
  check(davit_dtype_get_name(dtype, &name));
  return name;
}

bool is_integer(davit_dtype dtype) {
  return dtype == DAVIT_INT8 || dtype == DAVIT_INT16 || dtype == DAVIT_INT32 ||
         dtype == DAVIT_INT64 || dtype == DAVIT_UINT8 || dtype == DAVIT_UINT16 ||
         dtype == DAVIT_UINT32 || dtype == DAVIT_UINT64;
}

Bytes::Bytes(nb::handle object) {
  if (PyObject_GetBuffer(object.ptr(), &view, PyBUF_C_CONTIGUOUS) != 0) throw nb::python_error();
}

static bool holds_floats(davit_tensor tensor) {
  const std::string_view name = dtype_name(info_of(tensor).dtype);
  return name.find("float") != std::string_view::npos || name.starts_with("complex");
}

static void require_fit(nb::handle whole, davit_dtype dtype) {
  if (!is_integer(dtype)) return;
  const std::string name = dtype_name(dtype);
  const bool is_signed = name.front() == 'i';
  const int bits = std::stoi(name.substr(is_signed ? 3 : 4));
  const nb::int_ greatest(UINT64_MAX >> (64 - bits + int{is_signed}));
  const nb::object least = is_signed ? ~greatest : nb::int_(0);
  if (least <= nb::borrow(whole) && nb::borrow(whole) <= greatest) return;
  refuse_value(nb::str("value is {}, but {} holds only {} to {}")
                   .format(whole, name.c_str(), least, greatest)
                   .c_str());
}

Scalar::Scalar(nb::handle value, davit_tensor target) {
  // By way of a float, a tensor's integer could lose bits.
  const nb::object plain = nb::isinstance<Tensor>(value) ? value.attr("item")() : nb::borrow(value);
  value = plain;
  PyObject *object = value.ptr();
  // A 0-d array of floats has __index__ too, which then fails.
  const nb::object whole = nb::steal(PyIndex_Check(object) ? PyNumber_Index(object) : nullptr);
  if (!whole.is_valid()) PyErr_Clear();
  if (whole.is_valid() &&
      ((whole >= nb::int_(INT64_MIN) && whole <= nb::int_(UINT64_MAX)) || !holds_floats(target))) {
    require_fit(whole, info_of(target).dtype);
    const bool negative = whole < nb::int_(0);
    dtype = negative ? DAVIT_INT64 : DAVIT_UINT64;
    bits.integer = negative ? to_int64("value", whole) : to_uint64("value", whole);
  } else if (PyNumber_Check(object)) {
    const Py_complex number = PyComplex_AsCComplex(object);
    if (PyErr_Occurred()) throw nb::python_error();
    if (number.imag != 0 || (is_number(value, "Complex") && !is_number(value, "Real")))
      dtype = DAVIT_COMPLEX128;
    bits.parts[0] = number.real;
    bits.parts[1] = number.imag;
  } else {
    refuse_type("value", "a number", value);
  }
}

} // namespace davit::python
