// A graph as the schedule sees it: only what the results need and the host cannot work out, and
// with each loop that runs within a pass standing for all that is inside it.
#pragma once

#include "ops/formula/graph.hpp"

namespace davit::formula {

class Outline {
public:
  Outline(const Graph &graph, std::span<const Store> results);

  // In order. Each is in no loop, or directly in one on the host.
  std::vector<NodeId> nodes;
  // For each loop, whether a reduction makes the host run it.
  std::vector<bool> is_on_host;

  bool ends_loop_in_pass(const Node &node) const {
    return node.kind == NodeKind::after_loop && !is_on_host[node.slot];
  }
  // Of a loop in a pass.
  const std::vector<NodeId> &results_of(LoopId loop) const { return loop_results_.at(loop); }
  // Those of `nodes` that a pass must have in order to compute this one.
  std::vector<NodeId> inputs_of(NodeId id) const;

private:
  // The outermost loop that a pass runs around a node of this loop.
  LoopId loop_in_pass(LoopId loop) const;

  const Graph &graph_;
  std::map<LoopId, std::vector<NodeId>> loop_inputs_;
  std::map<LoopId, std::vector<NodeId>> loop_results_;
};

// Visits all that a node's value depends on directly, which for a carry includes the next turn's.
void for_each_need(const Graph &graph, NodeId id, const auto &visit) {
  const Node &node = graph[id];
  for (const NodeId input : node.inputs)
    if (input != no_node) visit(input);
  if (node.kind != NodeKind::carry) return;
  visit(graph.loops[node.slot].carries.at(id));
  visit(graph.loops[node.slot].count);
}

} // namespace davit::formula
