// What DLPack's import and export share.
#pragma once

#include <dlpack/dlpack.h>

#include <type_traits>

namespace davit::python {

template <class Managed>
constexpr bool is_legacy = std::is_same_v<Managed, DLManagedTensor>;

template <class Managed>
constexpr const char *capsule_name = is_legacy<Managed> ? "dltensor" : "dltensor_versioned";

template <class Managed>
constexpr const char *used_capsule_name =
    is_legacy<Managed> ? "used_dltensor" : "used_dltensor_versioned";

constexpr const char *table_attribute = "__dlpack_c_exchange_api__";
constexpr const char *table_capsule_name = "dlpack_exchange_api";

/// The deleter of the library's exports, once there has been one.
template <class Managed>
inline void (*own_deleter)(Managed *) = nullptr;

} // namespace davit::python
