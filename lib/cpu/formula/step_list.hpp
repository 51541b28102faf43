// Collects the steps of a program.
//
// Each value is computed over no more lanes than differ (its Extent), and only once if it is the
// same in every block. Steps can be made freely, since Program::lay_out drops those that go unused.
#pragma once

#include "cpu/formula/level.hpp"
#include "cpu/formula/program.hpp"

#include <algorithm>

namespace davit::cpu::formula {

struct Value {
  Slot slot = no_slot;
  Extent extent = Extent::one;
  int lane_bytes = 0;
  // Whether it may differ from block to block, or from turn to turn.
  bool varies = false;
};

using Inputs = std::array<Value, most_inputs>;

constexpr int lane_bytes_of(ValueType type) { return is_wide(type) ? 8 : 4; }

constexpr Extent extent_of(const Inputs &inputs) {
  return std::ranges::max(inputs, {}, &Value::extent).extent;
}

class StepList {
public:
  // `are_prefixes` is Blocks::are_prefixes.
  StepList(const Level &level, bool are_prefixes) : level_(level), are_prefixes_(are_prefixes) {}

  // Its value varies if an input does, or if `varies` says so.
  Value act(Action action, Extent extent, int lane_bytes, const Inputs &inputs = {},
            bool varies = false);
  // Runs for every block, with a register of `spare_lane_bytes` to work in.
  void effect(Action action, Extent extent, const Inputs &inputs, int spare_lane_bytes = 0);
  Value apply(Kernel *kernel, ValueType type, const Inputs &inputs);

  // `extent` is the value's own, unless that is Extent::one.
  Value copy(const Value &value, Extent extent);
  // With just that many lanes.
  Value widened(const Value &value, Extent extent);
  Value full(const Value &value) { return widened(value, Extent::each_lane); }
  // Each with that many lanes, or with one.
  Inputs fitted(Inputs inputs, Extent extent);

  Value variable(Extent extent, int lane_bytes) { return new_value(extent, lane_bytes, true); }
  void assign(const Value &variable, const Value &value);
  // Gives the turn.
  Value begin_loop(const Value &count);
  void end_loop(const Value &count, const Value &turn);

  Program program(const Shape &whole, std::vector<std::array<Slot, 2>> results);

private:
  Value new_value(Extent extent, int lane_bytes, bool varies);
  Value emit(Step step, Value out, const Inputs &inputs);

  const Level &level_;
  bool are_prefixes_;
  std::vector<SlotType> slots_;
  std::vector<Step> hoisted_;
  std::vector<Step> repeated_;
};

} // namespace davit::cpu::formula
