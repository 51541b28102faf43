// Python's values as the ABI's, and back. Only types are judged here; the library judges values.
#pragma once

#include "handles.hpp"

#include <initializer_list>
#include <string>

namespace davit::python {

using namespace nb::literals;

/// A parameter that defaults to None.
inline auto optional(const char *name) { return nb::arg(name) = nb::none(); }

[[noreturn]] void refuse_type(const char *argument, const char *expected, nb::handle value);
[[noreturn]] void refuse_value(const std::string &message);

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

/// The position of a text among `names`, which list an enumeration from 0.
int32_t to_choice(const char *argument, nb::handle value,
                  std::initializer_list<const char *> names);

/// None, a device's text, or any of our objects, which the caller keeps alive.
davit_place to_place(nb::handle value);
davit_memory to_memory(nb::handle value);
const char *memory_name(davit_memory memory);
davit_dtype to_dtype(nb::handle value, davit_dtype if_none);
const char *dtype_name(davit_dtype dtype);

inline uint32_t flag(bool wanted, uint32_t bit) { return wanted ? bit : 0; }

/// A Python number, in the widest type of its kind.
struct Scalar {
  /// An integer beyond 64 bits is taken only for a float tensor, which would round it anyway.
  Scalar(nb::handle value, davit_tensor target);

  union {
    uint64_t integer;
    double parts[2];
  } bits{};
  davit_dtype dtype = DAVIT_FLOAT64;
};

} // namespace davit::python
