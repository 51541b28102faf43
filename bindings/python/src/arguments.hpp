// Python's values as the ABI's, and back. Only types are judged here; the library judges values.
#pragma once

#include "handles.hpp"

#include <initializer_list>
#include <string>

namespace davit::python {

using namespace nb::literals;

/// A parameter that defaults to None.
inline auto optional(const char *name) { return nb::arg(name) = nb::none(); }

/// An attribute's name, for a static variable on a path where making it each time would show.
inline nb::handle interned(const char *name) { return PyUnicode_InternFromString(name); }

/// The attribute, or an invalid object if there is none. Unlike hasattr, it hides no other error.
nb::object find_attribute(nb::handle object, nb::handle name);

/// A function of one of the package's Python modules.
nb::object helper(const char *module, const char *name);

[[noreturn]] void refuse_type(const char *argument, const char *expected, nb::handle value);
[[noreturn]] void refuse_value(const std::string &message);

int32_t to_int32(const char *argument, nb::handle value);
int64_t to_int64(const char *argument, nb::handle value);
uint64_t to_uint64(const char *argument, nb::handle value);
/// The text lives as long as `value`. None gives NULL.
const char *to_text(const char *argument, nb::handle value);

inline void *to_address(const char *argument, nb::handle value) {
  return reinterpret_cast<void *>(to_uint64(argument, value));
}
inline uintptr_t from_address(const void *address) { return reinterpret_cast<uintptr_t>(address); }

/// One integer or a sequence of them.
struct Dims {
  Dims(const char *argument, nb::handle value);
  const int64_t *data() const { return values.data(); }
  int32_t rank() const { return static_cast<int32_t>(values.size()); }
  /// For the ABI, which takes one rank for both.
  void require_rank_of(const Dims &other) const;

  const char *name;
  std::vector<int64_t> values;
};
nb::tuple to_tuple(const int64_t *values, int32_t count);

/// A pair of a whole shape and a block's origin in it.
class Shard {
public:
  explicit Shard(nb::handle pair);
  Shard(const Shard &) = delete;
  Shard &operator=(const Shard &) = delete;
  const davit_shard *get() const { return &shard_; }

private:
  Dims whole_, origin_;
  davit_shard shard_;
};

/// A batch's entries. A tuple keeps a generator's items alive, and a list's while another thread
/// changes it. Raises LIMIT as soon as there are more than a batch holds.
nb::tuple to_batch_items(const char *argument, nb::handle iterable);

/// The position of a text among `names`, which list an enumeration from 0.
int32_t to_choice(const char *argument, nb::handle value,
                  std::initializer_list<const char *> names);

/// None, a device's text, a framework's device, or one of our objects that the caller keeps alive.
davit_place to_place(nb::handle value);
davit_memory to_memory(nb::handle value);
const char *memory_name(davit_memory memory);
davit_dtype to_dtype(nb::handle value, davit_dtype if_none);
const char *dtype_name(davit_dtype dtype);
bool is_integer(davit_dtype dtype);
/// Whether it is one of the signed integer types.
inline bool is_signed(davit_dtype dtype) { return (dtype & 0xFFU) == (DAVIT_INT8 & 0xFFU); }
/// In bytes, and 0 for a type that is narrower than one.
inline int64_t item_size(davit_dtype dtype) {
  return int64_t{dtype >> 8U & 0xFFU} * (dtype >> 16U) / 8;
}

inline bool is_true(nb::handle value) { return static_cast<bool>(nb::bool_(value)); }

inline uint32_t flag(bool wanted, uint32_t bit) { return wanted ? bit : 0; }

inline uint32_t copy_flags(bool copy, bool contiguous, bool non_blocking,
                           bool floats_only = false) {
  return flag(copy, DAVIT_COPY_ALWAYS) | flag(contiguous, DAVIT_COPY_CONTIGUOUS) |
         flag(non_blocking, DAVIT_COPY_NON_BLOCKING) | flag(floats_only, DAVIT_COPY_FLOATS_ONLY);
}

/// The bytes of an object with the buffer protocol, for as long as this lives.
struct Bytes {
  explicit Bytes(nb::handle object);
  ~Bytes() { PyBuffer_Release(&view); }
  Bytes(const Bytes &) = delete;
  Bytes &operator=(const Bytes &) = delete;
  const uint8_t *data() const { return static_cast<const uint8_t *>(view.buf); }
  int64_t size() const { return view.len; }

  Py_buffer view{};
};

/// A bool, int, float or complex that the library turns into the `dtype` nearest to any of Python's
/// numbers. Raises for one that the type cannot hold.
nb::object exact_number(nb::handle value, davit_dtype dtype);

/// What `exact_number` gives for the target's type, in the widest type of its kind.
struct Scalar {
  Scalar(nb::handle value, davit_tensor target);

  union {
    uint64_t integer;
    double parts[2];
  } bits{};
  davit_dtype dtype = DAVIT_FLOAT64;
};

} // namespace davit::python
