// The part of a graph that the host works out for each call: its guards, and the numbers that its
// passes take.
#pragma once

#include "ops/formula/graph.hpp"

namespace davit::formula {

using Register = int32_t;
using Registers = std::pmr::vector<uint64_t>;

class HostProgram {
public:
  // Whether the guards hold. If so, all that is known by Stage::call is in the registers.
  bool start(const Call &call, const Extents &extents, Registers &registers) const;
  // The rest, once the generators' starts are in their registers.
  void finish(Registers &registers) const;

  size_t bytes() const noexcept;

private:
  friend class HostProgramWriter;

  struct Step {
    NodeKind kind;
    Op op;
    ValueType from;
    int32_t slot;
    uint32_t immediate;
    Register target;
    std::array<Register, 4> inputs;
    HostFunction function;
  };
  struct Guard {
    Register source;
    uint64_t value;
  };

  static void compute(const Step &step, Registers &registers);

  // Constants are in place. Register 0 stands for an input that is left out.
  std::vector<uint64_t> initial_{0};
  std::vector<Step> before_claims_;
  std::vector<Step> after_claims_;
  std::vector<Guard> guards_;
};

class HostProgramWriter {
public:
  explicit HostProgramWriter(const Graph &graph) : graph_(graph) {}

  // For a node that is known by Stage::claim. A turn's starts as 0, and is the caller's to count.
  Register register_of(NodeId node);
  HostProgram finish() &&;

private:
  const Graph &graph_;
  std::map<NodeId, Register> registers_;
};

} // namespace davit::formula
