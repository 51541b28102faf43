// Splits a graph into passes.
//
// A value's depth counts the reductions that lie behind it, one after another. Reductions of one
// depth over the same axes share a pass, whose finish also computes what follows from them at their
// own shape. Any other value is computed anew in each pass that needs it, unless it is costly.
//
// A loop with a reduction in it runs on the host. Its body is split in the same way, as a scope of
// its own, and what it carries lies in temporaries. To its scope it is one more step in depth.
#pragma once

#include "ops/formula/outline.hpp"
#include "ops/formula/program.hpp"

namespace davit::formula {

using JobId = int32_t;
inline constexpr JobId no_job = -1;

// The order of the jobs of one depth.
enum class Phase : uint8_t { before_loop, loop, reduction, elementwise };

// A pass, or a loop on the host.
struct Job {
  // The host's loop that it is in.
  LoopId scope;
  int depth;
  Phase phase;
  ShapeId shape = no_axes;
  uint64_t reduced_axes = 0;
  LoopId loop = no_loop;

  // One node for each entry of Pass::reductions.
  std::vector<NodeId> reductions{};
  // In a reduction, these come from the finish.
  std::vector<Store> stores{};
  // As in a Repeat.
  std::vector<std::pair<int32_t, int32_t>> swaps{};
};

// Where a node's value comes from, if it is not computed wherever it is needed.
struct Origin {
  JobId job = no_job;
  // Where any other job finds it.
  int32_t temporary = -1;
  // In a finish, whether its shape still has the reduced axes.
  bool keeps_axes = true;
};

struct Schedule {
  std::vector<Job> jobs;
  // A loop comes both before and after its body.
  std::vector<JobId> order;
  // For each node, and for each loop.
  std::vector<Origin> origins;
  std::vector<bool> is_on_host;
  std::vector<Temporary> temporaries;

  View view_of(int32_t temporary, OperandRole role) const {
    const auto &[scalar, codes] = temporaries[temporary];
    return {Source::temporary, {role, scalar}, temporary, aligned_axes(codes.size())};
  }
};

Schedule schedule_of(const Graph &graph, std::span<const Store> results);

// Whether two nodes of one job differ at most in keeping their axes.
inline bool is_same_reduction(const Node &one, const Node &other) {
  return one.slot == other.slot && one.inputs == other.inputs;
}

} // namespace davit::formula
