#include "ops/formula/functions.hpp"

#include "core/base/error.hpp"
#include "ops/formula/types.hpp"

#include <array>

namespace davit::formula {
namespace {

auto parts() {
  return std::array{arithmetic_functions(), reduction_functions(), draw_functions(),
                    choice_functions(), coordinate_functions()};
}

} // namespace

const Function *find_function(std::string_view name) {
  for (const auto part : parts())
    for (const Function &function : part)
      if (function.name == name) return &function;
  return scalar_named(name) ? &cast_function() : nullptr;
}

std::vector<std::string_view> dtype_names() {
  std::vector<std::string_view> names;
  for (const Dtype dtype : real_dtypes()) names.emplace_back(interned(dtype.name()));
  return names;
}

std::vector<std::string_view> function_names() {
  std::vector<std::string_view> names = dtype_names();
  for (const auto part : parts())
    for (const Function &function : part) names.push_back(function.name);
  return names;
}

} // namespace davit::formula
