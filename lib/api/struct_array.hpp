// Arrays of structs that may grow. Their first element's struct_size is the step between them.
#pragma once

#include "api/entry.hpp"

#include <vector>

namespace davit::api {

// An array of a later version's longer structs is copied, into `shortened`.
template <class T>
std::span<const T> required_structs(const T *first, int64_t count, const char *name,
                                    const char *count_name, size_t least,
                                    std::vector<T> &shortened) {
  const auto all = required_array(first, count, name, count_name);
  const auto is_ours = [](const T &one) { return one.struct_size == sizeof one; };
  if (std::ranges::all_of(all, is_ours)) [[likely]]
    return all;
  const uint64_t step = required_struct(first, name, least).struct_size;
  if (step % alignof(T) != 0)
    fail(DAVIT_ERROR_INVALID_ARGUMENT, name, "->struct_size is ", step,
         ", but must be set to the size of the struct, ", sizeof(T));
  for (int64_t index = 0; index < count; ++index) {
    const auto &found =
        *reinterpret_cast<const T *>(reinterpret_cast<const char *>(first) + (index * step));
    if (found.struct_size != step)
      fail(DAVIT_ERROR_INVALID_ARGUMENT, name, "[", index, "].struct_size is ", found.struct_size,
           ", but must be that of ", name, "[0], ", step);
    refuse_unknown_fields(found, "an argument");
    shortened.push_back(found);
  }
  return shortened;
}

} // namespace davit::api
