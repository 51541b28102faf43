// The limits on a formula. Those on one pass of it are in core/layout/pass.hpp.
#pragma once

#include <cstdint>

namespace davit::formula {

inline constexpr int max_text_bytes = 1 << 18;
inline constexpr int max_bracket_depth = 256;
// Loops are the only thing that is handled by recursion.
inline constexpr int max_loop_depth = 8;
inline constexpr int max_arguments = 1024;
inline constexpr int max_results = 256;
// Of the operations that are looked at while the types of a formula's loops settle.
inline constexpr int max_values = 1 << 19;
// Of a loop, times those of the loops around it.
inline constexpr int64_t max_turns = INT32_MAX;

} // namespace davit::formula
