#include "ops/formula/program.hpp"

#include "ops/formula/key.hpp"
#include "ops/formula/lowering.hpp"
#include "ops/formula/pass_writer.hpp"

namespace davit::formula {
namespace {

constinit Cache<Program, 2048, size_t{32} << 20U> programs;

void add_draws(Program &program, const Lowering &lowering, HostProgramWriter &host) {
  for (const auto &[argument, cursor] : lowering.positions.cursors)
    program.draws.push_back({argument, host.register_of(cursor.base),
                             host.register_of(cursor.since.before),
                             host.register_of(cursor.since.after)});
}

void add_steps(Program &program, const Lowering &lowering, HostProgramWriter &host) {
  const Graph &graph = lowering.graph;
  const Schedule schedule = schedule_of(graph, lowering.stores);
  program.temporaries = schedule.temporaries;
  std::map<LoopId, size_t> first_steps;
  for (const JobId id : schedule.order) {
    const Job &job = schedule.jobs[id];
    if (job.phase != Phase::loop) {
      if (!is_empty(graph.codes(job.shape)))
        program.steps.push_back(write_pass(lowering, schedule, id, host, program));
    } else if (!first_steps.emplace(job.loop, program.steps.size()).second) {
      const Loop &loop = graph.loops[job.loop];
      program.steps.emplace_back().repeat = {first_steps[job.loop], host.register_of(loop.turn),
                                             host.register_of(loop.count), job.swaps};
    }
  }
}

void add_hazards(Program &program, const Call &call) {
  std::map<std::pair<int32_t, int32_t>, bool> hazards;
  // The step that has written each `out` so far.
  std::map<int32_t, const Step *> writers;
  for (const Step &step : program.steps) {
    for (const auto &[view, skips] : step.operands)
      if (view.source == Source::result && call.outs[view.index]) writers[view.index] = &step;
    for (const auto &[view, skips] : step.operands) {
      if (view.source != Source::argument) continue;
      const bool is_plain = view.operand.role == OperandRole::read && !view.follows_index &&
                            step.pass->reductions.empty();
      for (const auto &[result, writer] : writers)
        hazards.try_emplace({result, view.index}, true).first->second &=
            is_plain && writer == &step;
    }
  }
  for (const auto &[pair, is_in_step] : hazards)
    program.hazards.push_back({pair.first, pair.second, is_in_step});
}

Ref<Program> compile(const Formula &formula, const Call &call, Extents &extents) {
  const auto lowering = std::make_unique<Lowering>(formula, call, extents);
  lowering->lower();
  Ref<Program> program = make<Program>();
  HostProgramWriter host(lowering->graph);
  add_draws(*program, *lowering, host);
  add_steps(*program, *lowering, host);
  add_hazards(*program, call);
  program->host = std::move(host).finish();
  program->results = std::move(lowering->results);
  if (const std::optional<ShapeId> shape = lowering->formula_shape_if_used())
    program->formula_codes = lowering->graph.codes(*shape);

  program->bytes =
      sizeof(Program) + program->host.bytes() + (program->hazards.size() * sizeof(Hazard));
  for (const Step &step : program->steps)
    program->bytes += sizeof step + (step.pass ? bytes_in(*step.pass) : 0);
  return program;
}

} // namespace

std::string Site::message(uint64_t value, const Extents &extents) const {
  return text(before, value_type ? number_text(value, *value_type) : "", after,
              extent ? text(extents[*extent]) : "");
}

void require_formula_shape(const Dims &shape, const Call &call) {
  Layout::checked(DAVIT_BOOL, shape);
  if (call.shard == nullptr) return;
  if (call.shard->shape.size() != shape.size())
    refuse("the shard's rank is ", call.shard->shape.size(), ", but the formula's shape is ",
           shape);
  ops::require_inside(shape, *call.shard);
}

Instance instance_for(const Formula &formula, const Call &call, Registers &registers) {
  Instance instance;
  Extents &extents = instance.extents;
  Key key(std::pmr::new_delete_resource());
  const auto add_shape = [&](const Dims &shape) { key.add(extents.codes_of(shape)); };
  key.add(formula.id);
  key.add(call, [&](const Tensor &tensor) { add_shape(tensor.layout.shape); }, add_shape);

  instance.program = programs.find(key.hash(), [&](const Program &known) {
    return key.matches(known.key) && known.host.start(call, extents, registers);
  });
  if (instance.program) {
    if (const std::optional<Dims> &codes = instance.program->formula_codes)
      require_formula_shape(extents.shape_of(*codes), call);
    return instance;
  }
  instance.program = compile(formula, call, extents);
  instance.program->key = key.words();
  if (!instance.program->host.start(call, extents, registers))
    fail(DAVIT_ERROR_INTERNAL, "a formula's guards do not hold for the call that made them");
  programs.add(key.hash(), instance.program, instance.program->bytes);
  return instance;
}

} // namespace davit::formula
