// Pieces of PTX that nvcc makes from the .cu files here when the library is built. A formula's
// kernel is glue around them, so each math function, conversion and sampler is written only once.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace davit::cuda::formula {

struct Snippet {
  std::string_view name;
  // Statements that read snippet_in_N and write snippet_out_N, for N from 0.
  std::string_view body;
  // The functions and tables that it uses, as indices of all_definitions(), up to a -1.
  std::array<int16_t, 24> needs;
};

// Sorted by name.
std::span<const Snippet> all_snippets();
// Each follows those that it uses.
std::span<const std::string_view> all_definitions();

} // namespace davit::cuda::formula
