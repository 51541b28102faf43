// What a categorical draw reads in place of its weights. docs/sampling.md is the specification.
//
// For weights of shape (..., n), a table is uint64 of shape (..., 1 + m, n), with no gaps. The
// first n words of each row of weights are the running sums of the weights as integers. If m is not
// 0, a guide follows: for each value of a draw's top guide_bits() bits, the first category that it
// can give, and in the high half how many more. A guide only shortens a search, so it changes no
// result, and is made only if there are draws enough to pay for it.
#pragma once

#include "ops/formula/call.hpp"
#include "ops/formula/formula.hpp"

#include <bit>

namespace davit::formula {

inline constexpr int64_t max_categories = INT32_MAX;

// `room` is m n.
constexpr int guide_bits(uint64_t room) { return std::bit_width(room | 2U) - 1; }

// Refuses weights that, as `real`, have an element that is negative or not finite, or a row of
// zeros. Messages call them `name`. It waits for the GPU.
void require_weights(const Ref<Tensor> &weights, std::string_view name, Dtype real, Stream *stream);

// A call in which each tensor of weights has been replaced by its table.
class WeightTables {
public:
  // The call must outlive it. Unless `are_filled`, the tables have only their shapes.
  WeightTables(const Formula &formula, const Call &call, bool are_filled);

  const Call &call() const noexcept { return operands_.empty() ? given_ : replaced_; }

private:
  const Call &given_;
  Call replaced_;
  std::vector<Operand> operands_;
};

} // namespace davit::formula
