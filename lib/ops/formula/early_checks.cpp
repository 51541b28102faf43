#include "ops/formula/early_checks.hpp"

#include "ops/formula/iteration.hpp"
#include "ops/formula/pass_writer.hpp"

namespace davit::formula {
namespace {

constexpr int64_t least_elements = int64_t{1} << 22;
constexpr int64_t least_elements_for_each_check = 32;

// Only the checks and what they need. Empty if that includes a draw, or if there is a loop.
std::vector<Instruction> checks_in(const std::vector<Instruction> &body) {
  std::vector<bool> is_needed(body.size());
  for (size_t id = body.size(); id-- > 0;) {
    if (body[id].op == Op::loop) return {};
    if (!is_needed[id] && body[id].op != Op::check) continue;
    if (body[id].op >= Op::draw_bits) return {};
    is_needed[id] = true;
    for (const ValueId input : body[id].inputs)
      if (input != no_value) is_needed[input] = true;
  }
  std::vector<Instruction> kept;
  std::vector<ValueId> new_ids;
  for (size_t id = 0; id < body.size(); ++id) {
    new_ids.push_back(static_cast<ValueId>(kept.size()));
    if (!is_needed[id]) continue;
    for (ValueId &input : kept.emplace_back(body[id]).inputs)
      if (input != no_value) input = new_ids[input];
  }
  return kept;
}

int64_t count_of(const std::vector<PassAxis> &axes) {
  int64_t count = 1;
  for (const PassAxis &axis : axes) count *= axis.extent;
  return count;
}

} // namespace

std::optional<EarlyChecks> early_checks(const Pass &pass, const PassLayout &layout) {
  if (count_of(layout.axes) < least_elements) return std::nullopt;
  Pass own;
  own.operands = pass.operands;
  own.number_count = pass.number_count;
  own.body = checks_in(pass.body);
  if (own.body.empty()) return std::nullopt;

  // The axes along which something that they read moves, in row-major order.
  std::vector<PassAxis> axes;
  for (const PassAxis &axis : layout.axes) {
    std::vector<int64_t> strides(pass.operands.size());
    for (const Instruction &one : own.body)
      if (one.op == Op::load || one.op == Op::counter) strides[one.slot] = axis.strides[one.slot];
    if (std::ranges::any_of(strides, [](int64_t stride) { return stride != 0; }))
      axes.insert(axes.begin(), {axis.extent, false, std::move(strides)});
  }
  if (count_of(axes) > count_of(layout.axes) / least_elements_for_each_check) return std::nullopt;
  return EarlyChecks{
      shared(std::move(own)),
      {planned_axes(std::move(axes), pass.operands.size(), false, {}, {}), layout.alignments}};
}

} // namespace davit::formula
