#include "ops/formula/overlaps.hpp"

#include "ops/copy/aliasing.hpp"

namespace davit::formula {
namespace {

// Views that interleave without sharing a byte, such as two columns of a matrix, do not.
bool may_overlap(const Tensor &one, const Tensor &other) {
  if (one.data == nullptr || other.data == nullptr) return false;
  const Extent first = one.layout.extent();
  const Extent second = other.layout.extent();
  if (!std::less<>()(one.data + first.low, other.data + second.high) ||
      !std::less<>()(other.data + second.low, one.data + first.high))
    return false;
  std::array<Candidate, 2> both{{{0, &one, {}}, {1, &other, {}}}};
  return std::ranges::any_of(aliasing_groups(both), [](auto group) { return group.size() > 1; });
}

// Whether broadcasting the argument puts each of its elements at the out's own.
bool coincides(const Tensor &out, const Tensor &argument) {
  const Layout &to = out.layout;
  const Layout &from = argument.layout;
  if (out.data != argument.data || to.dtype.bytes() != from.dtype.bytes()) return false;
  for (int axis = 0, other = from.rank() - to.rank(); axis < to.rank(); ++axis, ++other)
    if (to.shape[axis] != 1 &&
        (other < 0 || from.shape[other] == 1 || from.strides[other] != to.strides[axis]))
      return false;
  return true;
}

} // namespace

void require_separate_outs(const Call &call) {
  for (size_t index = 0; index < call.outs.size(); ++index) {
    if (!call.outs[index]) continue;
    call.outs[index]->require_writable("out");
    for (size_t other = 0; other < index; ++other)
      if (call.outs[other] && may_overlap(*call.outs[index], *call.outs[other]))
        fail(DAVIT_ERROR_INVALID_ARGUMENT, "out ", index, " overlaps out ", other,
             ", but each element that is written must have an address of its own");
  }
}

std::vector<int32_t> outs_to_stage(const Program &program, const Call &call) {
  std::vector<int32_t> staged;
  for (const Hazard &hazard : program.hazards) {
    const Tensor &out = *call.outs[hazard.result];
    const Tensor &argument = call.operands[hazard.argument].tensor();
    if (!(hazard.is_in_step && coincides(out, argument)) && may_overlap(out, argument))
      place_in(staged, hazard.result);
  }
  for (int32_t index = 0; index < std::ssize(call.outs); ++index)
    if (const Tensor *out = call.outs[index].get(); program.results[index].is_partial_sum &&
                                                    out != nullptr && out->data != nullptr &&
                                                    out->layout.strides.back() != 1)
      place_in(staged, index);
  return staged;
}

} // namespace davit::formula
