#include "ops/formula/plan.hpp"

#include "ops/formula/early_checks.hpp"
#include "ops/formula/iteration.hpp"

namespace davit::formula {
namespace {

constinit Cache<Plan, 4096, size_t{64} << 20U> plans;

// `bytes` is an address or an offset, or several of them or-ed together.
uint8_t alignment_of(uint64_t bytes) {
  return static_cast<uint8_t>(1U << std::countr_zero(bytes | 16U));
}

// Each part of a workspace is aligned as a tensor is.
int64_t grown(int64_t offset, int64_t bytes) {
  constexpr int64_t alignment = 256;
  if (bytes > INT64_MAX - alignment - offset)
    fail(DAVIT_ERROR_LIMIT, "the formula's temporaries overflow the limit of 63 bits");
  return offset + ((bytes + alignment - 1) / alignment * alignment);
}

// Those of a counter may wrap.
Dims row_major_steps(const Dims &shape) {
  Dims steps(shape.size());
  uint64_t step = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    steps[axis] = static_cast<int64_t>(step);
    step *= static_cast<uint64_t>(shape[axis]);
  }
  return steps;
}

class Planner {
public:
  Planner(const Formula &formula, const Call &call, Context &context, Plan &plan)
      : formula_(formula), call_(call), context_(context), plan_(plan), program_(*plan.program),
        shape_(plan.extents.shape_of(program_.formula_codes.value_or(Dims()))) {}

  void plan() {
    for (size_t index = 0; index < call_.outs.size(); ++index) {
      const ResultType &type = program_.results[index];
      plan_.results.push_back(Layout::checked(type.dtype, plan_.extents.shape_of(type.codes)));
    }
    for (const auto &[scalar, codes] : program_.temporaries) {
      temporaries_.push_back(Layout::checked(dtype_of(scalar), plan_.extents.shape_of(codes)));
      plan_.temporary_offsets.push_back(plan_.scratch_offset);
      plan_.scratch_offset = grown(plan_.scratch_offset, temporaries_.back().byte_count());
    }
    int64_t scratch_bytes = 0;
    for (const Step &step : program_.steps) {
      PreparedStep &prepared = plan_.steps.emplace_back();
      if (!step.pass) continue;
      const PassLayout layout = layout_of(step, prepared.starts);
      const auto prepare = [&](const std::shared_ptr<const Pass> &pass, const PassLayout &over) {
        std::unique_ptr<PreparedPass> ready = context_.engine().prepare(pass, over);
        scratch_bytes = std::max(scratch_bytes, ready->scratch_bytes());
        return ready;
      };
      prepared.pass = prepare(step.pass, layout);
      if (context_.is_asynchronous() && program_.steps.size() == 1)
        if (const std::optional<EarlyChecks> early = early_checks(*step.pass, layout))
          prepared.early_checks = prepare(early->pass, early->layout);
    }
    plan_.workspace_bytes = grown(plan_.scratch_offset, scratch_bytes);
  }

private:
  // An operand's source, as it is for this call.
  struct Elements {
    Dims shape;
    Dims strides;
    uint64_t address = 0;
  };

  Elements elements_of(const Tensor &tensor) const {
    return {tensor.layout.shape, tensor.layout.strides, address_in(context_, tensor)};
  }

  Elements elements_of(const View &view, const Dims &pass_shape) const {
    switch (view.source) {
    case Source::argument: return elements_of(call_.operands[view.index].tensor());
    case Source::result:
      if (call_.outs[view.index]) return elements_of(*call_.outs[view.index]);
      return {plan_.results[view.index].shape, plan_.results[view.index].strides};
    case Source::temporary:
      return {temporaries_[view.index].shape, temporaries_[view.index].strides};
    case Source::coordinate: return {shape_, Dims(shape_.size(), 1)};
    case Source::stream:
      return {shape_, row_major_steps(call_.shard != nullptr ? call_.shard->shape : shape_)};
    default:
      Dims reduced = pass_shape;
      for (int axis = 0; axis < reduced.size(); ++axis)
        if (view.axes[axis] == unmapped) reduced[axis] = 1;
      return {reduced, row_major_steps(reduced)};
    }
  }

  std::string name_of(const View &view) const {
    return view.source == Source::argument ? named(formula_.syntax.arguments[view.index].name)
                                           : text("out ", view.index);
  }

  void require_usable(const View &view, const Elements &elements) const {
    if (elements.address % bytes_of(view.operand.scalar) != 0)
      fail(DAVIT_ERROR_UNSUPPORTED, name_of(view), " is at ", hexadecimal(elements.address),
           ", which is not aligned to its elements; copy it first");
    if (view.operand.role == OperandRole::partial_sums && elements.strides.back() != 1)
      fail(DAVIT_ERROR_UNSUPPORTED, name_of(view), " has strides ", elements.strides,
           ", but the last axis of partial sums must have no gaps; copy it first");
  }

  // Adds an operand's strides to the pass's axes, which are still in row-major order.
  Start add_operand(const StepOperand &operand, const Dims &pass_shape, PassLayout &layout) const {
    const View &view = operand.view;
    const Elements elements = elements_of(view, pass_shape);
    require_usable(view, elements);
    // The pass's axes that the view counts, from the last.
    std::vector<PassAxis *> axes;
    for (auto axis = layout.axes.rbegin(); axis != layout.axes.rend(); ++axis) {
      axis->strides.push_back(0);
      if (!axis->is_reduced || !operand.skips_reduced_axes) axes.push_back(&*axis);
    }
    uint64_t first = 0;
    uint64_t gathered_steps = 0;
    for (int axis = 0; axis < elements.shape.size(); ++axis) {
      const auto stride = static_cast<uint64_t>(elements.strides[axis]);
      int64_t extent = elements.shape[axis];
      if (view.axes[axis] == unmapped) {
        if (view.operand.role == OperandRole::gathered && extent > 1) gathered_steps |= stride;
        continue;
      }
      if (view.follows_index) {
        const int followed = shape_.size() - 1 - view.axes[axis];
        extent = shape_[followed];
        if (call_.shard != nullptr) first += call_.shard->origin[followed] * stride;
      }
      if (extent > 1) axes[view.axes[axis]]->strides.back() += elements.strides[axis];
    }
    const bool is_counter = view.operand.role == OperandRole::counter;
    const uint64_t unit = is_counter ? 1 : bytes_of(view.operand.scalar);
    layout.alignments.push_back(
        alignment_of(is_counter ? 0 : elements.address | ((first | gathered_steps) * unit)));
    return {view.source, view.index, first * unit};
  }

  // What is written, or in a reduction the most that is read: its largest operand.
  static std::optional<size_t> leader_of(const Pass &pass, const std::vector<PassAxis> &axes) {
    std::optional<size_t> leader;
    Wide most = 0;
    for (const Instruction &instruction : pass.body) {
      if (instruction.op != (pass.reductions.empty() ? Op::store : Op::load)) continue;
      const PassOperand &operand = pass.operands[instruction.slot];
      if (operand.role == OperandRole::gathered) continue;
      Wide bytes = bytes_of(operand.scalar);
      for (const PassAxis &axis : axes)
        bytes *= axis.strides[instruction.slot] != 0 ? axis.extent : 1;
      if (bytes <= most) continue;
      most = bytes;
      leader = instruction.slot;
    }
    // A smaller one says nothing of the axes along which it stands still.
    const auto covers = [&](const PassAxis &axis) {
      return axis.extent == 1 || axis.strides[*leader] != 0;
    };
    return leader && std::ranges::all_of(axes, covers) ? leader : std::nullopt;
  }

  PassLayout layout_of(const Step &step, std::vector<Start> &starts) const {
    const Dims shape = Layout::checked(DAVIT_BOOL, plan_.extents.shape_of(step.codes)).shape;
    PassLayout layout;
    for (int axis = 0; axis < shape.size(); ++axis)
      layout.axes.push_back(
          {shape[axis], (step.reduced_axes >> (shape.size() - 1 - axis) & 1U) != 0, {}});
    std::optional<size_t> stream;
    for (const StepOperand &operand : step.operands) {
      if (operand.view.source == Source::stream) stream = starts.size();
      starts.push_back(add_operand(operand, shape, layout));
    }
    const std::optional<size_t> leader = leader_of(*step.pass, layout.axes);
    layout.axes = planned_axes(std::move(layout.axes), starts.size(),
                               !step.pass->reductions.empty(), leader, stream);
    return layout;
  }

  const Formula &formula_;
  const Call &call_;
  Context &context_;
  Plan &plan_;
  const Program &program_;
  // The formula's, if anything needs it.
  const Dims shape_;
  std::vector<Layout> temporaries_;
};

} // namespace

void forget_plans() { plans.clear(); }

PlanFinder::PlanFinder(const Formula &formula, const Call &call, Context &context, Arena &arena,
                       Registers &registers)
    : formula_(formula), call_(call), context_(context), key_(arena.get()) {
  const auto add_shape = [&](const Dims &shape) { key_.add(shape); };
  const auto add_tensor = [&](const Tensor &tensor) {
    key_.add(tensor.layout.shape);
    key_.add(tensor.layout.strides);
    key_.add(alignment_of(address_in(context, tensor)));
  };
  key_.add(formula.id);
  key_.add(context.id);
  key_.add(call, add_tensor, add_shape);
  if (call.shard != nullptr) {
    key_.add(call.shard->shape);
    key_.add(call.shard->origin);
  }
  plan_ = plans.find(key_.hash(), [&](const Plan &known) {
    return key_.matches(known.key) && known.program->host.start(call, known.extents, registers);
  });
  if (!plan_) instance_ = instance_for(formula, call, registers);
}

Ref<Plan> PlanFinder::plan() && {
  if (!instance_) return std::move(plan_);
  Ref<Plan> plan = make<Plan>();
  static_cast<Instance &>(*plan) = std::move(*instance_);
  plan->key = key_.words();
  Planner(formula_, call_, context_, *plan).plan();
  // But for its tables, a prepared pass is taken to be as large as the pass.
  size_t bytes = (2 * plan->program->bytes) + (sizeof(uint64_t) * plan->key.size());
  for (const PreparedStep &step : plan->steps) bytes += step.pass ? step.pass->table_bytes() : 0;
  plans.add(key_.hash(), plan, bytes);
  return plan;
}

} // namespace davit::formula
