#include "arguments.hpp"

#include "frameworks.hpp"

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

/// Whether the library can take it as it is. All else is left to Python.
bool is_plainly_fit(PyObject *number, davit_dtype dtype) {
  // Some 8-bit floats give NaN for what they cannot hold.
  if (item_size(dtype) == 1 && !is_integer(dtype) && dtype != DAVIT_BOOL) return false;
  if (PyFloat_CheckExact(number)) return !is_integer(dtype);
  if (!PyLong_CheckExact(number) && !PyBool_Check(number)) return false;
  int overflow = 0;
  const int64_t value = PyLong_AsLongLongAndOverflow(number, &overflow);
  constexpr int64_t exact_as_double = int64_t{1} << 53U;
  if (overflow != 0) return false;
  if (!is_integer(dtype)) return value >= -exact_as_double && value <= exact_as_double;
  const int64_t sign_bits = value >> (item_size(dtype) * 8 - 1);
  return sign_bits == 0 || sign_bits == (is_signed(dtype) ? -1 : 1);
}

nb::object part_of_shard(nb::handle pair, int position) {
  if (!PySequence_Check(pair.ptr()) || nb::len(pair) != 2)
    refuse_type("shard", "a pair of the whole shape and the block's origin", pair);
  return pair[nb::int_(position)];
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

nb::object helper(const char *module, const char *name) {
  PyObject *loaded = PyDict_GetItemString(PyImport_GetModuleDict(), module);
  nb::object found =
      loaded ? find_attribute(loaded, owned(PyUnicode_FromString(name))) : nb::object();
  return uncompiled(found.is_valid() ? found : nb::getattr(nb::module_::import_(module), name));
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

Shard::Shard(nb::handle pair)
    : whole_("the shard's whole shape", part_of_shard(pair, 0)),
      origin_("the shard's origin", part_of_shard(pair, 1)),
      shard_{sizeof shard_, whole_.data(), origin_.data(), whole_.rank()} {
  origin_.require_rank_of(whole_);
}

nb::tuple to_tuple(const int64_t *values, int32_t count) {
  nb::list items = new_list();
  for (int32_t i = 0; i < count; ++i) items.append(values[i]);
  return nb::tuple(items);
}

nb::tuple to_batch_items(const char *argument, nb::handle iterable) {
  constexpr size_t most = size_t{1} << 24U;
  if (PyList_Check(iterable.ptr()) || PyTuple_Check(iterable.ptr())) return nb::tuple(iterable);
  nb::tuple items(nb::module_::import_("itertools").attr(method_key("islice"))(iterable, most + 1));
  if (items.size() <= most) return items;
  raise("ArgumentError", "LIMIT",
        std::string(argument) + " goes on past " + std::to_string(most) +
            " entries, which is the most that a batch holds");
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
  if (PyUnicode_Check(value.ptr()))
    return make<Device>(davit_device_find, to_text("device", value));
  if (const nb::object name = name_of_device(value); name.is_valid()) return to_place(name);
  refuse_type("device", "a str such as \"cuda:0\", a Device or a Context", value);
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
  if (PyLong_Check(value.ptr()) || PyFloat_Check(value.ptr()) || PyTuple_Check(value.ptr()))
    nb::raise_type_error("dtype must be a type or its name, not %s; a shape is one argument, as in "
                         "zeros((2, 3)) or t.reshape((2, 3)), and other numbers go by keyword",
                         nb::repr(value).c_str());
  // numpy.float32 is a class of that name, and torch.float32 prints with its module.
  const nb::object name =
      value.is_type() ? helper("davit._numpy", "name_of")(value) : nb::str(value);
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

nb::object exact_number(nb::handle value, davit_dtype dtype) {
  if (is_plainly_fit(value.ptr(), dtype)) return nb::borrow(value);
  return helper("davit._numbers", "exact")(value, dtype_name(dtype));
}

Scalar::Scalar(nb::handle value, davit_tensor target) {
  const nb::object number = exact_number(value, summary_of(target).dtype);
  if (PyLong_Check(number.ptr())) {
    int overflow = 0;
    bits.integer = PyLong_AsLongLongAndOverflow(number.ptr(), &overflow);
    dtype = overflow == 0 ? DAVIT_INT64 : DAVIT_UINT64;
    if (overflow != 0) bits.integer = to_uint64("value", number);
  } else if (PyFloat_Check(number.ptr())) {
    bits.parts[0] = PyFloat_AS_DOUBLE(number.ptr());
  } else {
    dtype = DAVIT_COMPLEX128;
    bits.parts[0] = PyComplex_RealAsDouble(number.ptr());
    bits.parts[1] = PyComplex_ImagAsDouble(number.ptr());
  }
}

} // namespace davit::python
