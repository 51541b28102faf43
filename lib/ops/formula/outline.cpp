#include "ops/formula/outline.hpp"

namespace davit::formula {
namespace {

std::vector<NodeId> needed_for(const Graph &graph, std::span<const Store> results) {
  std::vector<bool> is_seen(graph.size());
  std::vector<NodeId> needed;
  const auto add = [&](NodeId id) {
    if (graph[id].stage == Stage::pass && !is_seen[id]) needed.push_back(id);
    is_seen[id] = true;
  };
  for (const Store &store : results) add(store.node);
  for (size_t done = 0; done < needed.size();) for_each_need(graph, needed[done++], add);
  std::ranges::sort(needed);
  return needed;
}

// Each once, and none that the host knows.
void tidy(const Graph &graph, std::vector<NodeId> &inputs) {
  std::erase_if(inputs, [&](NodeId id) { return id == no_node || graph[id].stage != Stage::pass; });
  std::ranges::sort(inputs);
  inputs.erase(std::ranges::unique(inputs).begin(), inputs.end());
}

} // namespace

Outline::Outline(const Graph &graph, std::span<const Store> results)
    : is_on_host(graph.loops.size()), graph_(graph) {
  const std::vector<NodeId> needed = needed_for(graph, results);
  for (const NodeId id : needed)
    if (graph[id].kind == NodeKind::reduction)
      for (LoopId loop = graph[id].loop; loop != no_loop; loop = graph.loops[loop].outer)
        is_on_host[loop] = true;

  for (const NodeId id : needed) {
    const LoopId loop = loop_in_pass(graph[id].loop);
    if (loop == no_loop) {
      nodes.push_back(id);
      if (ends_loop_in_pass(graph[id])) loop_results_[graph[id].slot].push_back(id);
      continue;
    }
    for_each_need(graph, id, [&](NodeId input) {
      if (loop_in_pass(graph[input].loop) == no_loop) loop_inputs_[loop].push_back(input);
    });
  }
  for (auto &[loop, inputs] : loop_inputs_) tidy(graph, inputs);
}

LoopId Outline::loop_in_pass(LoopId loop) const {
  LoopId outermost = no_loop;
  for (; loop != no_loop && !is_on_host[loop]; loop = graph_.loops[loop].outer) outermost = loop;
  return outermost;
}

std::vector<NodeId> Outline::inputs_of(NodeId id) const {
  const Node &node = graph_[id];
  if (ends_loop_in_pass(node)) return loop_inputs_.at(node.slot);
  // What a loop on the host carries is in memory.
  if (node.kind == NodeKind::carry || node.kind == NodeKind::after_loop) return {};
  std::vector<NodeId> inputs(node.inputs.begin(), node.inputs.end());
  tidy(graph_, inputs);
  return inputs;
}

} // namespace davit::formula
