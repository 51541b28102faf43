#include "ops/formula/host_program.hpp"

#include "core/base/error.hpp"

namespace davit::formula {

inline void HostProgram::compute(const Step &step, Registers &registers) {
  const Words inputs{registers[step.inputs[0]], registers[step.inputs[1]],
                     registers[step.inputs[2]], registers[step.inputs[3]]};
  registers[step.target] = step.kind == NodeKind::function
                               ? step.function(step.slot, inputs)
                               : evaluate(step.op, step.from, step.slot, inputs);
}

bool HostProgram::start(const Call &call, const Extents &extents, Registers &registers) const {
  registers.assign(initial_.begin(), initial_.end());
  try {
    for (const Step &step : before_claims_) {
      if (step.kind == NodeKind::input)
        registers[step.target] =
            read_input(static_cast<Input>(step.immediate), step.slot,
                       static_cast<int32_t>(step.immediate >> 8U), call, extents);
      else
        compute(step, registers);
    }
  } catch (const Error &) {
    // Building the graph anew meets the same error, and knows its place.
    return false;
  }
  return std::ranges::all_of(
      guards_, [&](const Guard &guard) { return registers[guard.source] == guard.value; });
}

void HostProgram::finish(Registers &registers) const {
  for (const Step &step : after_claims_) compute(step, registers);
}

size_t HostProgram::bytes() const noexcept { return initial_.size() * (sizeof(Step) + 8); }

Register HostProgramWriter::register_of(NodeId node) {
  if (node == no_node) return 0;
  return registers_.emplace(node, static_cast<Register>(registers_.size() + 1)).first->second;
}

HostProgram HostProgramWriter::finish() && {
  HostProgram program;
  std::vector<NodeId> guards = graph_.guards;
  std::ranges::sort(guards);
  guards.erase(std::ranges::unique(guards).begin(), guards.end());
  for (const NodeId id : guards) program.guards_.push_back({register_of(id), graph_[id].value});

  // From the last node back, so that the inputs that this adds are still to come.
  for (auto entry = registers_.end(); entry != registers_.begin();)
    for (const NodeId input : graph_[(--entry)->first].inputs) register_of(input);

  program.initial_.resize(registers_.size() + 1);
  for (const auto &[id, target] : registers_) {
    const Node &node = graph_[id];
    if (node.stage == Stage::constant) program.initial_[target] = node.value;
    if (node.stage == Stage::constant || node.kind == NodeKind::start ||
        node.kind == NodeKind::turn)
      continue;
    const auto [a, b, c, d, e] = node.inputs.all();
    (node.stage == Stage::call ? program.before_claims_ : program.after_claims_)
        .push_back({node.kind,
                    node.op,
                    a != no_node ? graph_[a].type : node.type,
                    node.slot,
                    static_cast<uint32_t>(node.immediate),
                    target,
                    {register_of(a), register_of(b), register_of(c), register_of(d)},
                    node.function});
  }
  return program;
}

} // namespace davit::formula
