#include "ops/formula/execution.hpp"

#include "ops/copy/planning.hpp"
#include "ops/create.hpp"
#include "ops/formula/overlaps.hpp"

namespace davit::formula {
namespace {

davit_memory memory_of(const Context &context) {
  return context.device.is_gpu() ? DAVIT_MEMORY_DEVICE : DAVIT_MEMORY_HOST;
}

} // namespace

Execution::Execution(const Formula &formula, const Call &call, Arena &arena)
    : formula_(formula), tables_(formula, call, true), call_(tables_.call()), arena_(arena),
      placement_(placement_of(call, formula.syntax.arguments)), context_(*placement_.context),
      registers_(arena.get()), targets_(call.outs.begin(), call.outs.end(), arena.get()),
      submission_(context_, *placement_.queue) {
  require_separate_outs(call);
  // Refuses a capture before anything is compiled.
  submission_.queue();
  find_plan();
  allocate();
}

Ref<Tensor> Execution::create(Layout &&layout) const {
  return create_tensor({placement_.context, memory_of(context_)}, std::move(layout),
                       *placement_.queue);
}

void Execution::find_plan() {
  PlanFinder finder(formula_, call_, context_, arena_, registers_);
  const std::vector<int32_t> staged = outs_to_stage(finder.program(), call_);
  if (staged.empty()) {
    plan_ = std::move(finder).plan();
    return;
  }
  for (const int32_t index : staged) {
    const Layout &layout = call_.outs[index]->layout;
    targets_[index] = create(Layout::checked(layout.dtype, layout.shape));
  }
  Call redirected = call_;
  redirected.outs = targets_;
  plan_ = PlanFinder(formula_, redirected, context_, arena_, registers_).plan();
}

void Execution::allocate() {
  for (size_t index = 0; index < targets_.size(); ++index)
    if (!targets_[index]) targets_[index] = create(Layout(plan_->results[index]));
  if (plan_->workspace_bytes > 0)
    workspace_ = submission_.allocate(memory_of(context_), plan_->workspace_bytes);
  if (!plan_->program->sites.empty() && context_.is_asynchronous()) {
    fault_block_ = submission_.allocate(DAVIT_MEMORY_PINNED, 2 * sizeof(PassFault));
    fault_block_->wait_on_host(Access::write);
    new (fault_block_->address) PassFault{};
  }
}

void Execution::name_blocks() {
  for (const Operand &operand : call_.operands)
    if (operand.kind == OperandKind::tensor && operand.tensor().data != nullptr)
      submission_.use(operand.tensor().block(), Access::read);
  for (size_t index = 0; index < targets_.size(); ++index) {
    const Ref<Tensor> &out = call_.outs[index];
    if (targets_[index]->data != nullptr) submission_.write(*targets_[index]);
    if (out && out.get() != targets_[index].get()) submission_.write(*out);
  }
  if (workspace_) submission_.use(*workspace_, Access::write);
  if (fault_block_) submission_.use(*fault_block_, Access::write);
}

void Execution::run() {
  name_blocks();
  const std::vector<Draws> &all_draws = plan_->program->draws;
  std::pmr::vector<ops::Generator::Claim> claims(arena_.get());
  std::pmr::vector<numeric::StreamId> streams(all_draws.size(), arena_.get());
  claims.reserve(all_draws.size());
  try {
    for (const Draws &draws : all_draws) {
      ops::Generator &generator = call_.operands[draws.argument].generator();
      const uint64_t before = registers_[draws.before];
      const uint64_t after = registers_[draws.after];
      claims.push_back(after == 0 ? generator.claim(before, 1)
                                  : generator.claim(after / 2, 2, before, after % 2));
      registers_[draws.start] = claims.back().before.position;
      streams[claims.size() - 1] = claims.back().before.stream;
    }
    plan_->program->host.finish(registers_);
    run_steps(streams);
    if (!plan_->program->sites.empty()) require_no_fault();
    for (size_t index = 0; index < targets_.size(); ++index)
      if (const Ref<Tensor> &out = call_.outs[index]; out && out.get() != targets_[index].get())
        context_.engine().copy(plan_copy(*out, *targets_[index]), submission_.queue());
  } catch (...) {
    for (size_t index = 0; index < claims.size(); ++index)
      call_.operands[all_draws[index].argument].generator().undo(claims[index]);
    throw;
  }
}

void Execution::run_steps(std::span<const numeric::StreamId> streams) {
  Engine &engine = context_.engine();
  auto *const workspace = workspace_ ? static_cast<std::byte *>(workspace_->address) : nullptr;
  std::pmr::vector<int64_t> offsets(plan_->temporary_offsets.begin(),
                                    plan_->temporary_offsets.end(), arena_.get());
  const auto address_of = [&](const Start &start) -> uint64_t {
    switch (start.source) {
    case Source::argument: return address_in(context_, call_.operands[start.index].tensor());
    case Source::result: return address_in(context_, *targets_[start.index]);
    case Source::temporary: return reinterpret_cast<uintptr_t>(workspace + offsets[start.index]);
    default: return 0;
    }
  };

  PassArguments arguments;
  if (!plan_->program->sites.empty())
    arguments.fault = fault_block_
                          ? static_cast<PassFault *>(engine.device_address(fault_block_->address))
                          : &own_fault_;
  arguments.scratch = workspace + plan_->scratch_offset;
  std::array<uint64_t, Pass::max_operands> starts;
  std::array<numeric::StreamId, Pass::max_streams> own_streams;
  std::pmr::vector<uint64_t> numbers(arena_.get());
  // The CPU leaves a pass at a failed check, so its temporaries may hold anything. A later pass
  // would trust their ranges, and gather by them unchecked.
  for (size_t next = 0; next < plan_->steps.size() && own_fault_.site == 0;) {
    const Step &step = plan_->program->steps[next];
    const PreparedStep &prepared = plan_->steps[next++];
    if (!prepared.pass) {
      const Repeat &repeat = step.repeat;
      for (const auto &[read, written] : repeat.swaps) std::swap(offsets[read], offsets[written]);
      if (++registers_[repeat.turn] < registers_[repeat.count])
        next = repeat.first_step;
      else
        registers_[repeat.turn] = 0;
      continue;
    }
    std::ranges::transform(prepared.starts, starts.begin(),
                           [&](const Start &start) { return address_of(start) + start.offset; });
    numbers.resize(step.numbers.size());
    std::ranges::transform(step.numbers, numbers.begin(),
                           [&](Register source) { return registers_[source]; });
    std::ranges::transform(step.streams, own_streams.begin(),
                           [&](int32_t draws) { return streams[draws]; });
    arguments.starts = {starts.data(), prepared.starts.size()};
    arguments.numbers = numbers;
    arguments.streams = {own_streams.data(), step.streams.size()};
    if (prepared.early_checks) {
      prepared.early_checks->run(engine, arguments, submission_.queue());
      checked_ = submission_.queue().record(false);
      ++arguments.fault;
    }
    prepared.pass->run(engine, arguments, submission_.queue());
  }
}

void Execution::require_no_fault() {
  if (checked_)
    checked_->wait();
  else if (fault_block_)
    submission_.queue().synchronize();
  const PassFault fault =
      fault_block_ ? *static_cast<const PassFault *>(fault_block_->address) : own_fault_;
  if (fault.site == 0) return;
  const Site &site = plan_->program->sites.at(fault.site - 1);
  const auto value = static_cast<uint64_t>(fault.value);
  throw ElementError(
      site.code, located(formula_.source, site.place, site.message(value, plan_->extents)), value);
}

davit_tensor_info describe(const Formula &formula, const Call &call, size_t result) {
  const Placement placement = placement_of(call, formula.syntax.arguments);
  require_separate_outs(call);
  Registers registers(std::pmr::new_delete_resource());
  const Instance instance =
      instance_for(formula, WeightTables(formula, call, false).call(), registers);
  if (const Ref<Tensor> &out = call.outs[result]) {
    davit_tensor_info info = out->info();
    info.storage_id = 0;
    info.address = nullptr;
    return info;
  }
  const ResultType &type = instance.program->results[result];
  davit_tensor_info info =
      info_of(Layout::checked(type.dtype, instance.extents.shape_of(type.codes)));
  info.device = placement.context->device.handle();
  info.memory = memory_of(*placement.context);
  info.is_host_accessible = is_on_host(info.memory) ? 1 : 0;
  return info;
}

} // namespace davit::formula
