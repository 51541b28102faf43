#include "cpu/formula/step_list.hpp"

#include "cpu/formula/actions.hpp"

#include <iterator>

namespace davit::cpu::formula {
namespace {

Step step_of(Kernel *kernel) {
  Step step;
  step.kind = Step::Kind::kernel;
  step.kernel = kernel;
  return step;
}

Step step_of(Action action) {
  Step step;
  step.action = std::move(action);
  return step;
}

Step step_of(Step::Kind kind) {
  Step step;
  step.kind = kind;
  return step;
}

Step with_effect(Step step) {
  step.has_effect = true;
  return step;
}

} // namespace

Value StepList::new_value(Extent extent, int lane_bytes, bool varies) {
  slots_.push_back({extent, static_cast<uint32_t>(lane_bytes)});
  // Lanes that are laid out for a whole block would not fit a narrower one.
  varies = varies || (extent == Extent::each_lane && !are_prefixes_);
  return {static_cast<Slot>(slots_.size() - 1), extent, lane_bytes, varies};
}

Value StepList::emit(Step step, Value out, const Inputs &inputs) {
  step.extent = out.extent;
  step.wiring.out = out.slot;
  out.varies = out.varies || step.has_effect;
  for (size_t i = 0; i < inputs.size(); ++i) {
    step.wiring.in[i] = inputs[i].slot;
    if (inputs[i].extent != Extent::one)
      step.wiring.advance[i] = group_lanes * inputs[i].lane_bytes;
    out.varies = out.varies || inputs[i].varies;
  }
  (out.varies ? repeated_ : hoisted_).push_back(std::move(step));
  return out;
}

Value StepList::act(Action action, Extent extent, int lane_bytes, const Inputs &inputs,
                    bool varies) {
  return emit(step_of(std::move(action)), new_value(extent, lane_bytes, varies), inputs);
}

void StepList::effect(Action action, Extent extent, const Inputs &inputs, int spare_lane_bytes) {
  const Value spare =
      spare_lane_bytes != 0 ? variable(extent, spare_lane_bytes) : Value{no_slot, extent};
  emit(with_effect(step_of(std::move(action))), spare, inputs);
}

Value StepList::apply(Kernel *kernel, ValueType type, const Inputs &inputs) {
  const Extent extent = extent_of(inputs);
  const Inputs own = fitted(inputs, extent);
  return emit(step_of(kernel), new_value(extent, lane_bytes_of(type), false), own);
}

Value StepList::copy(const Value &value, Extent extent) {
  return emit(step_of(level_.operations.copy(value.lane_bytes == 8)),
              new_value(extent, value.lane_bytes, false), {value});
}

Value StepList::widened(const Value &value, Extent extent) {
  if (value.slot == no_slot || value.extent == extent) return value;
  if (value.extent == Extent::one) return copy(value, extent);
  return act(spread_action(value.lane_bytes == 8, level_), extent, value.lane_bytes, {value});
}

Inputs StepList::fitted(Inputs inputs, Extent extent) {
  for (Value &input : inputs)
    if (input.extent != Extent::one) input = widened(input, extent);
  return inputs;
}

void StepList::assign(const Value &variable, const Value &value) {
  emit(with_effect(step_of(level_.operations.copy(variable.lane_bytes == 8))), variable,
       fitted({value}, variable.extent));
}

Value StepList::begin_loop(const Value &count) {
  return emit(with_effect(step_of(Step::Kind::begin_loop)), variable(Extent::one, 8), {count});
}

void StepList::end_loop(const Value &count, const Value &turn) {
  emit(with_effect(step_of(Step::Kind::end_loop)), {}, {count, turn});
}

Program StepList::program(const Shape &whole, std::vector<std::array<Slot, 2>> results) {
  Program program;
  program.whole = whole;
  program.results = std::move(results);
  program.first_repeated = hoisted_.size();
  program.steps = std::move(hoisted_);
  std::ranges::move(repeated_, std::back_inserter(program.steps));
  program.lay_out(slots_);
  return program;
}

} // namespace davit::cpu::formula
