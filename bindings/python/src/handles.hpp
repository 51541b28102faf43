// The objects behind Python's classes. Each owns one handle.
#pragma once

#include "calls.hpp"

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace davit::python {

class Handle {
public:
  Handle() = default;
  Handle(Handle &&other) noexcept : value_(std::exchange(other.value_, 0)) {}
  Handle &operator=(Handle &&other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }
  // A handle that an early free or a close has made stale is refused, which is as good.
  ~Handle() {
    if (value_) davit_error_free(davit_release(value_));
  }

  operator davit_handle() const { return value_; }
  /// Where a call writes the handle that this object is to own.
  davit_handle *out() { return &value_; }

private:
  davit_handle value_ = 0;
};

struct Device : Handle {};
struct Context : Handle {
  /// What == and hash go by. It is kept, since a closed context cannot be asked.
  mutable uint64_t identity = 0;
};
struct Stream : Handle {};
struct Event : Handle {};
struct Tensor : Handle {
  /// Keeps the memory for consumers of __cuda_array_interface__, who hold only this object.
  Handle interface_loan;
  /// Kept by `find_owner`, which every call asks. The id is 0 until then.
  mutable uint64_t storage_id = 0;
  mutable bool is_read_only = false;
};
struct Rng : Handle {
  /// What NumPy draws through, once it has been asked for.
  mutable nb::object lock;
};
struct Borrow : Handle {
  void *address = nullptr;
  /// The PyTorch tensor that the borrower may write to.
  mutable nb::object written;
};

} // namespace davit::python

// nanobind's own conversion aborts if there is no memory to grow its table of live objects.
template <class Type>
  requires std::is_convertible_v<Type *, davit::python::Handle *> ||
           requires(Type described) { described.struct_size; }
struct nanobind::detail::type_caster<Type> : type_caster_base<Type> {
  template <class Value>
  static handle from_cpp(Value &&value, rv_policy, cleanup_list *) noexcept {
    PyObject *object = davit::python::allocate_instance(type<Type>());
    if (!object) return {};
    new (inst_ptr<Type>(object)) Type(std::forward<Value>(value));
    inst_mark_ready(object);
    return object;
  }
};

namespace davit::python {

/// Calls a function whose last parameter receives a new handle.
template <class Kind, class Function, class... Arguments>
Kind make(Function function, const Arguments &...arguments) {
  Kind result;
  call(function, arguments..., result.out());
  return result;
}

/// As `make`, for a call so short that passing the GIL around would cost more than it frees.
template <class Kind, class Function, class... Arguments>
Kind make_now(Function function, const Arguments &...arguments) {
  Kind result;
  check(function(arguments..., result.out()));
  return result;
}

/// Takes over handles that a call has written.
template <class Kind>
nb::list own_all(const std::vector<davit_handle> &values) {
  std::vector<Kind> owners(values.size());
  for (size_t i = 0; i < values.size(); ++i) *owners[i].out() = values[i];
  nb::list result = new_list();
  for (Kind &owner : owners) result.append(nb::cast(std::move(owner)));
  return result;
}

/// Calls a function whose last parameters are a list, its capacity and its whole length.
template <class Kind, class Function, class... Arguments>
nb::list make_list(Function function, const Arguments &...arguments) {
  for (int64_t capacity = 16;;) {
    std::vector<davit_handle> values(capacity);
    int64_t count = 0;
    call(function, arguments..., values.data(), capacity, &count);
    if (count < capacity) values.resize(count);
    nb::list result = own_all<Kind>(values);
    if (count <= capacity) return result;
    capacity = count;
  }
}

inline davit_tensor_info info_of(davit_tensor tensor) {
  davit_tensor_info info;
  info.struct_size = sizeof info;
  check(davit_tensor_get_info(tensor, &info));
  return info;
}

/// All but the shape and the strides, which are most of the struct.
inline davit_error *get_summary(davit_tensor tensor, davit_tensor_info &info) {
  info.struct_size = offsetof(davit_tensor_info, shape);
  return davit_tensor_get_info(tensor, &info);
}

inline davit_tensor_info summary_of(davit_tensor tensor) {
  davit_tensor_info info;
  check(get_summary(tensor, info));
  return info;
}

/// Nothing for the CPU, or for a place that the call itself will refuse.
inline std::optional<davit_context_info> gpu_context(davit_place place) {
  davit_context_info info{};
  info.struct_size = sizeof info;
  davit_error_free(davit_context_get_info(place, &info));
  return info.raw ? std::optional(info) : std::nullopt;
}

/// Whether work on such memory runs on a GPU.
inline bool is_on_gpu(davit_memory memory) {
  return memory == DAVIT_MEMORY_DEVICE || memory == DAVIT_MEMORY_MANAGED;
}

inline bool is_done(const Handle &handle) {
  int32_t done = 0;
  call(davit_query, handle, &done);
  return done != 0;
}

} // namespace davit::python
