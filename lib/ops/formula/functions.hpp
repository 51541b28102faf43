// The table of a formula's operators and functions. A new one is one row in one of its parts.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace davit::formula {

class Invocation;
struct Value;

struct Function {
  std::string_view name;
  // As in Python: "x, *, axis=". Some names take what is no value: rng a generator, dtype a type,
  // partial_sums, weights and logits an argument, and an optional axis a tuple or None.
  std::string_view parameters;
  Value (*lower)(const Invocation &call);
  // What tells the rows of one `lower` apart, such as an Op.
  int32_t detail = 0;
};

template <class Detail>
constexpr Function row(std::string_view name, std::string_view parameters,
                       Value (*lower)(const Invocation &), Detail detail) {
  return {name, parameters, lower, static_cast<int32_t>(detail)};
}

std::span<const Function> arithmetic_functions();
std::span<const Function> reduction_functions();
std::span<const Function> draw_functions();
std::span<const Function> choice_functions();
std::span<const Function> coordinate_functions();

// Null if there is none. A cast has the name of its dtype.
const Function *find_function(std::string_view name);
std::vector<std::string_view> function_names();
std::vector<std::string_view> dtype_names();
// One row serves all casts.
const Function &cast_function();

inline bool is_among(const Function *function, std::span<const Function> part) {
  for (const Function &row : part)
    if (&row == function) return true;
  return false;
}

} // namespace davit::formula
