// Turns instructions into steps.
//
// Each value is computed over no more lanes than differ (its Extent), and only once if it is the
// same in every block. Steps are made freely, and Program::lay_out drops those that go unused.
#include "cpu/formula/compiler.hpp"

#include "cpu/formula/actions.hpp"
#include "cpu/formula/draws.hpp"

#include <algorithm>

namespace davit::cpu::formula {
namespace {

struct Value {
  Slot slot = no_slot;
  Extent extent = Extent::one;
  int lane_bytes = 0;
  // Whether it may differ from block to block, or from turn to turn.
  bool varies = false;
};

using Inputs = std::array<Value, 3>;

int lane_bytes_of(ValueType type) { return is_wide(type) ? 8 : 4; }

Extent extent_of(const Inputs &inputs) {
  return std::max({inputs[0].extent, inputs[1].extent, inputs[2].extent});
}

class Compiler {
public:
  Compiler(const Pass &pass, const std::vector<Instruction> &code, const Blocks &blocks,
           const Side &columns, const Side &rows, const Level &level)
      : pass_(pass), code_(code), blocks_(blocks), columns_(columns), rows_(rows), level_(level),
        notes_(code.size()) {
    for (const Instruction &instruction : code) {
      for (const ValueId input : instruction.inputs)
        if (input != no_value) ++notes_[input].uses;
      if (instruction.op == Op::store) stores_.push_back(&instruction);
    }
  }

  Program compile(std::span<const Reduction> reductions) {
    for (const Reduction &reduction : reductions) ++notes_[reduction.value].uses;
    for (ValueId id = 0; id < std::ssize(code_); ++id) {
      notes_[id].loop = loop_;
      notes_[id].value = translate(id);
    }
    // Last, since a value that is read in place may lie where one of them writes.
    for (const Instruction *instruction : stores_) store(*instruction);
    Program program;
    for (const Reduction &reduction : reductions) {
      const bool has_places =
          reduction.reducer == Reducer::arg_minimum || reduction.reducer == Reducer::arg_maximum;
      program.results.push_back({full(notes_[reduction.value].value).slot,
                                 has_places ? full(counter(reduction.operand)).slot : no_slot});
    }
    program.whole = {columns_.count, rows_.count, columns_.count * rows_.count};
    program.first_repeated = hoisted_.size();
    program.steps = std::move(hoisted_);
    std::ranges::move(repeated_, std::back_inserter(program.steps));
    program.lay_out(slots_);
    return program;
  }

private:
  // What is known of an instruction.
  struct Note {
    Value value;
    // A load's elements, before they are widened.
    Value elements;
    int uses = 0;
    ValueId loop = no_value;
    bool is_pair = false;
  };

  Value new_value(Extent extent, int lane_bytes, bool varies) {
    slots_.push_back({extent, static_cast<uint32_t>(lane_bytes)});
    // Lanes that are laid out for a whole block would not fit a narrower one.
    varies = varies || (extent == Extent::each_lane && !blocks_.are_prefixes());
    return {static_cast<Slot>(slots_.size() - 1), extent, lane_bytes, varies};
  }

  Value emit(Step step, Value out, const Inputs &inputs) {
    step.extent = out.extent;
    step.wiring.out = out.slot;
    for (size_t i = 0; i < inputs.size(); ++i) {
      step.wiring.in[i] = inputs[i].slot;
      if (inputs[i].extent != Extent::one)
        step.wiring.advance[i] = group_lanes * inputs[i].lane_bytes;
      out.varies = out.varies || inputs[i].varies;
    }
    (out.varies ? repeated_ : hoisted_).push_back(std::move(step));
    return out;
  }

  static Step step_of(Kernel *kernel, bool has_effect = false) {
    Step step;
    step.kind = Step::Kind::kernel;
    step.kernel = kernel;
    step.has_effect = has_effect;
    return step;
  }

  static Step step_of(Action action, bool has_effect = false) {
    Step step;
    step.action = std::move(action);
    step.has_effect = has_effect;
    return step;
  }

  Value act(Action action, Extent extent, int lane_bytes, const Inputs &inputs = {},
            bool varies = false) {
    return emit(step_of(std::move(action)), new_value(extent, lane_bytes, varies), inputs);
  }

  Kernel *copier(const Value &value) const { return level_.operations.copy(value.lane_bytes == 8); }

  // With just that many lanes.
  Value widened(const Value &value, Extent extent) {
    if (value.slot == no_slot || value.extent == extent) return value;
    if (value.extent == Extent::each_row)
      return act(spread_action(value.lane_bytes == 8, level_), extent, value.lane_bytes, {value});
    return emit(step_of(copier(value)), new_value(extent, value.lane_bytes, false), {value});
  }

  Value full(const Value &value) { return widened(value, Extent::each_lane); }

  // Each with that many lanes, or with one.
  Inputs fitted(Inputs inputs, Extent extent) {
    for (Value &input : inputs)
      if (input.extent != Extent::one) input = widened(input, extent);
    return inputs;
  }

  Value apply(Kernel *kernel, ValueType type, const Inputs &inputs) {
    const Extent extent = extent_of(inputs);
    return emit(step_of(kernel), new_value(extent, lane_bytes_of(type), false),
                fitted(inputs, extent));
  }

  Extent operand_extent(int operand) const {
    if (columns_.even_stride(operand) != 0) return Extent::each_lane;
    return rows_.even_stride(operand) != 0 ? Extent::each_row : Extent::one;
  }

  Place place(int operand, Extent extent) const {
    const Scalar scalar = pass_.operands[operand].scalar;
    if (extent == Extent::each_lane) return {columns_, rows_, operand, scalar};
    return {extent == Extent::each_row ? rows_ : one_group_, no_side_, operand, scalar};
  }

  Value counter(int operand) {
    const Extent extent = operand_extent(operand);
    return act(counter_action(place(operand, extent), level_), extent, 8, {},
               blocks_.moves(operand));
  }

  Value converted(Value value, Scalar to, Scalar from) {
    for (const ConversionStage &stage : conversion_stages(to, from, level_))
      value = act(convert_action(stage.kernel), value.extent, stage.bytes, {value});
    return value;
  }

  Value elements(ValueId id, const Value &offset) {
    const int operand = code_[id].slot;
    const Extent extent = std::max(operand_extent(operand), offset.extent);
    const Place own = place(operand, extent);
    const int bytes = bytes_of(own.scalar);
    // A gather must stay behind its checks.
    const bool varies = blocks_.moves(operand) || offset.slot != no_slot;
    if (pass_.operands[operand].role == OperandRole::partial_sums)
      return act(partial_sums_action(own, code_[id].immediate != 0), extent, bytes, {}, varies);
    if (offset.extent == Extent::one)
      return act(load_action(own, may_stay_in_place(id), level_), extent, bytes, {offset}, varies);
    Gather gather(own.columns, own.rows, operand, bytes);
    const bool is_by_rows = offset.extent < extent && gather.has_dense_rows();
    return act(gather_action(std::move(gather), operand, bytes, is_by_rows), extent, bytes,
               {is_by_rows ? offset : widened(offset, extent)}, true);
  }

  // Not if a store might read the value after another has written over it, or as it writes itself.
  bool may_stay_in_place(ValueId load) const {
    if (stores_.size() < 2) return true;
    return std::ranges::none_of(stores_, [&](const Instruction *store) {
      ValueId source = store->inputs[0];
      while (code_[source].op == Op::convert) source = code_[source].inputs[0];
      return source == load;
    });
  }

  Value convert(const Instruction &instruction, const Value &input) {
    const auto to = static_cast<Scalar>(instruction.slot);
    const Instruction &source = code_[instruction.inputs[0]];
    // Straight from the elements, if widening them would only be a step on the way.
    if (source.op == Op::load && !is_float(source.type) && source.type != ValueType::boolean)
      return as_value(
          converted(notes_[instruction.inputs[0]].elements, to, pass_.operands[source.slot].scalar),
          to);
    return as_value(converted(input, to, scalar_of(source.type)), to);
  }

  Value as_value(const Value &elements, Scalar scalar) {
    return converted(elements, scalar_of(value_type_of(scalar)), scalar);
  }

  void store(const Instruction &instruction) {
    const Value value = full(notes_[instruction.inputs[0]].value);
    const Place own = place(instruction.slot, Extent::each_lane);
    emit(step_of(store_action(own, instruction.type, level_), true),
         new_value(Extent::each_lane, bytes_of(own.scalar), true), {value});
  }

  // Does an input's operation too, if nothing else needs it and it runs just as often.
  std::optional<Value> paired(ValueId id, const Inputs &inputs) {
    const Instruction &outer = code_[id];
    for (int side = 0; side < 2 && outer.inputs[1] != no_value; ++side) {
      const Instruction &inner = code_[outer.inputs[side]];
      const Note &note = notes_[outer.inputs[side]];
      if (note.uses != 1 || note.is_pair || note.loop != loop_ || !note.value.varies ||
          note.value.extent != extent_of(inputs))
        continue;
      Kernel *const kernel = level_.operations.pair({inner.op, outer.op, side == 1}, outer.type);
      if (kernel == nullptr) continue;
      notes_[id].is_pair = true;
      return apply(
          kernel, outer.type,
          {notes_[inner.inputs[0]].value, notes_[inner.inputs[1]].value, inputs[1 - side]});
    }
    return std::nullopt;
  }

  void assign(const Value &carry, const Value &value) {
    emit(step_of(copier(carry), true), carry, fitted({value}, carry.extent));
  }

  Value begin_loop(ValueId id, const Value &count) {
    for (ValueId carry = id + 1; code_[carry].op == Op::carry; ++carry) {
      const Instruction &instruction = code_[carry];
      notes_[carry].value = new_value(instruction.is_uniform ? Extent::one : Extent::each_lane,
                                      lane_bytes_of(instruction.type), true);
      assign(notes_[carry].value, notes_[instruction.inputs[0]].value);
    }
    loop_ = id;
    return emit(loop_step(Step::Kind::begin_loop), new_value(Extent::one, 8, true), {count});
  }

  void end_loop(ValueId loop) {
    std::vector<Value> next;
    ValueId end = loop + 1;
    while (code_[end].op == Op::carry) ++end;
    for (ValueId carry = loop + 1; carry < end; ++carry) {
      Value value = notes_[code_[carry].inputs[1]].value;
      // All change at once, so one that takes an earlier one's value needs a copy of it.
      if (value.slot >= notes_[loop + 1].value.slot && value.slot < notes_[carry].value.slot)
        value =
            emit(step_of(copier(value)), new_value(value.extent, value.lane_bytes, true), {value});
      next.push_back(value);
    }
    for (ValueId carry = loop + 1; carry < end; ++carry)
      assign(notes_[carry].value, next[carry - loop - 1]);
    emit(loop_step(Step::Kind::end_loop), {},
         {notes_[code_[loop].inputs[0]].value, notes_[loop].value});
    loop_ = notes_[loop].loop;
  }

  static Step loop_step(Step::Kind kind) {
    Step step = step_of(Action(), true);
    step.kind = kind;
    return step;
  }

  Value translate(ValueId id) {
    const Instruction &instruction = code_[id];
    const ValueType type = instruction.type;
    const int bytes = lane_bytes_of(type);
    Inputs inputs;
    ValueType last_type = type;
    for (size_t i = 0; i < inputs.size() && instruction.inputs[i] != no_value; ++i) {
      inputs[i] = notes_[instruction.inputs[i]].value;
      last_type = code_[instruction.inputs[i]].type;
    }
    const Extent extent = extent_of(inputs);
    switch (instruction.op) {
    case Op::constant:
      return act(constant_action(instruction.immediate, is_wide(type)), Extent::one, bytes);
    case Op::number: return act(number_action(instruction.slot, is_wide(type)), Extent::one, bytes);
    case Op::counter: return counter(instruction.slot);
    case Op::reduced:
      return act(reduced_action(instruction.slot), Extent::each_lane, bytes, {}, true);
    case Op::load:
      notes_[id].elements = elements(id, inputs[0]);
      if (pass_.operands[instruction.slot].role == OperandRole::partial_sums)
        return notes_[id].elements;
      return as_value(notes_[id].elements, pass_.operands[instruction.slot].scalar);
    case Op::store: return {};
    case Op::check:
      return emit(step_of(check_action(instruction.slot, level_), true), {no_slot, extent, 0, true},
                  {widened(inputs[0], extent), fitted({inputs[1]}, extent)[0]});
    case Op::convert: return convert(instruction, inputs[0]);
    case Op::round_down:
      return apply(level_.operations.round_down(static_cast<Scalar>(instruction.slot)), type,
                   inputs);
    case Op::function:
      return act(function_action(
                     level_.function(static_cast<MathFunction>(instruction.slot), is_wide(type))),
                 extent, bytes, {widened(inputs[0], extent), widened(inputs[1], extent)});
    case Op::draw_bits:
    case Op::draw_normal:
    case Op::draw_integer:
      return act(draw_action(instruction, place(instruction.slot, Extent::each_lane), level_),
                 Extent::each_lane, bytes, fitted(inputs, Extent::each_lane), true);
    case Op::loop: return begin_loop(id, inputs[0]);
    case Op::carry: return notes_[id].value;
    case Op::end_loop: end_loop(instruction.inputs[0]); return {};
    default:
      if (const auto value = paired(id, inputs)) return *value;
      return apply(level_.operations.operation(instruction.op, last_type), type, inputs);
    }
  }

  const Pass &pass_;
  const std::vector<Instruction> &code_;
  const Blocks &blocks_;
  const Side &columns_;
  const Side &rows_;
  const Level &level_;
  const Side no_side_;
  const Side one_group_{{}, group_lanes, group_lanes};
  std::vector<Note> notes_;
  std::vector<const Instruction *> stores_;
  std::vector<SlotType> slots_;
  std::vector<Step> hoisted_;
  std::vector<Step> repeated_;
  ValueId loop_ = no_value;
};

} // namespace

Program compile_body(const Pass &pass, const Blocks &blocks, const Level &level) {
  return Compiler(pass, pass.body, blocks, blocks.columns, blocks.rows, level)
      .compile(pass.reductions);
}

Program compile_finish(const Pass &pass, const Blocks &blocks, const Level &level) {
  const Side none;
  return Compiler(pass, pass.finish, blocks, blocks.keeps_columns ? blocks.columns : none, none,
                  level)
      .compile({});
}

} // namespace davit::cpu::formula
