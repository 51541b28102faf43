#include "ops/formula/schedule.hpp"

#include <climits>
#include <tuple>

namespace davit::formula {
namespace {

// In simple operations. From this cost up, a round trip through memory is cheaper.
constexpr int costly = 200;
constexpr int cost_of_function = 20;
constexpr JobId several_jobs = -2;

bool is_exact(const Node &reduction) {
  const auto reducer = static_cast<Reducer>(reduction.slot);
  return reducer == Reducer::exact_sum || reducer == Reducer::exact_sum_to_odd ||
         reducer == Reducer::partial_sum;
}

class Scheduler {
public:
  Scheduler(const Graph &graph, std::span<const Store> results)
      : graph_(graph), outline_(graph, results), facts_(graph.size()) {
    schedule_.origins.resize(graph.size());
    schedule_.is_on_host = outline_.is_on_host;
  }

  Schedule schedule(std::span<const Store> results) && {
    for (const NodeId id : outline_.nodes) study(id);
    for (const Store &store : results) add_last_store(no_loop, store);
    for (const NodeId id : outline_.nodes)
      if (graph_[id].kind == NodeKind::carry) add_carry(id);
    for (size_t place = outline_.nodes.size(); place-- > 0;) decide(outline_.nodes[place]);
    add_to_order(no_loop);
    return std::move(schedule_);
  }

private:
  struct Facts {
    LoopId scope = no_loop;
    int depth = 0;
    // Of computing it from what is sure to be in memory.
    int cost = 0;
    // That needs nothing that a finish lacks.
    bool is_plain = true;
    // The last reduction of its own depth that it waits for.
    JobId latest = no_job;
    // In that one's.
    bool is_in_finish = false;
    JobId user = no_job;
    // Some of its elements would be computed more than once.
    bool is_repeated = false;
  };

  void study(NodeId id) {
    const Node &node = graph_[id];
    Facts &own = facts_[id];
    own.scope = node.loop;
    const bool draws = node.kind == NodeKind::operation && (is_draw(node.op) || is_choice(node.op));
    own.cost = outline_.ends_loop_in_pass(node) ? costly
               : draws || node.is(Op::function) ? cost_of_function
                                                : 1;
    own.is_plain = !draws && !outline_.ends_loop_in_pass(node) && node.kind != NodeKind::checked &&
                   !(node.is(Op::load) && node.inputs[0] != no_node);
    total_cost_ = std::min(total_cost_ + own.cost, costly);

    const std::vector<NodeId> inputs = outline_.inputs_of(id);
    for (const NodeId input : inputs) {
      const Facts &other = facts_[input];
      if (other.scope == own.scope) own.depth = std::max(own.depth, other.depth);
      if (other.is_in_finish) continue;
      // A value that is reached in two ways counts twice, hence the bound.
      own.cost = std::min(own.cost + other.cost, total_cost_);
      own.is_plain = own.is_plain && other.is_plain;
    }
    if (node.kind == NodeKind::reduction)
      add_reduction(id);
    else if (node.kind == NodeKind::after_loop && !outline_.ends_loop_in_pass(node))
      own.depth = schedule_.jobs[job_of_loop(node.slot)].depth;
    else
      try_finish(id, inputs);
    deepest_[own.scope] = std::max(deepest_[own.scope], own.depth);
  }

  void add_reduction(NodeId id) {
    const Node &node = graph_[id];
    const Span &span = graph_.spans[node.immediate];
    Facts &own = facts_[id];
    const Job wanted{own.scope, ++own.depth, Phase::reduction, span.shape, span.axes};
    const auto [entry, is_new] = reductions_.try_emplace(
        {job_for(wanted, true), node.slot, node.inputs[0], node.inputs[1]}, no_job);
    if (is_new) {
      entry->second = job_for(wanted);
      const std::vector<NodeId> &others = schedule_.jobs[entry->second].reductions;
      const auto exact =
          std::ranges::count_if(others, [&](NodeId other) { return is_exact(graph_[other]); });
      if (others.size() == Pass::max_reductions ||
          (is_exact(node) && exact == Pass::max_exact_sums))
        entry->second = add_job(wanted);
      schedule_.jobs[entry->second].reductions.push_back(id);
    }
    own.latest = entry->second;
    own.is_in_finish = true;
    schedule_.origins[id] = {.job = own.latest, .keeps_axes = span.keeps_axes};
  }

  void try_finish(NodeId id, std::span<const NodeId> inputs) {
    Facts &own = facts_[id];
    const auto latest_of = [&](NodeId input) {
      const Facts &other = facts_[input];
      return other.scope == own.scope && other.depth == own.depth ? other.latest : no_job;
    };
    for (const NodeId input : inputs) own.latest = std::max(own.latest, latest_of(input));
    if (own.latest == no_job || !own.is_plain) return;
    std::optional<bool> keeps_axes;
    for (const NodeId input : inputs) {
      const Facts &other = facts_[input];
      if (latest_of(input) != own.latest) {
        if (!other.is_in_finish && other.cost >= costly) return;
        continue;
      }
      const bool keeps = schedule_.origins[input].keeps_axes;
      if (!other.is_in_finish || graph_[input].shape != graph_[id].shape ||
          keeps_axes.value_or(keeps) != keeps)
        return;
      keeps_axes = keeps;
    }
    own.is_in_finish = true;
    schedule_.origins[id] = {.job = own.latest, .keeps_axes = keeps_axes.value_or(true)};
  }

  static auto key_of(const Job &job) {
    return std::tuple(job.scope, job.depth, job.phase, job.shape, job.reduced_axes);
  }

  JobId add_job(const Job &job) {
    const auto id = static_cast<JobId>(schedule_.jobs.size());
    schedule_.jobs.push_back(job);
    jobs_[key_of(job)].push_back(id);
    return id;
  }

  // Only reductions can have several jobs alike.
  JobId job_for(const Job &job, bool is_first = false) {
    const auto alike = jobs_.find(key_of(job));
    if (alike == jobs_.end()) return add_job(job);
    return is_first ? alike->second.front() : alike->second.back();
  }

  // It follows all of its scope that was written before its end.
  JobId job_of_loop(LoopId loop) {
    const auto [entry, is_new] = loop_jobs_.try_emplace(loop, no_job);
    const LoopId scope = graph_.loops[loop].outer;
    if (is_new)
      entry->second = add_job({scope, deepest_[scope] + 1, Phase::loop, no_axes, 0, loop});
    return entry->second;
  }

  int32_t add_temporary(NodeId id) {
    schedule_.temporaries.push_back({scalar_of(graph_[id].type), graph_.codes(graph_[id].shape)});
    return static_cast<int32_t>(schedule_.temporaries.size() - 1);
  }

  // Grows along any chain of broadcasts.
  std::pair<int64_t, int> size_of(ShapeId shape) const {
    const Dims &codes = graph_.codes(shape);
    return {codes.size() - std::ranges::count(codes, 1), codes.size()};
  }

  void add_user(NodeId id, JobId user) {
    Facts &own = facts_[id];
    own.user = own.user == no_job || own.user == user ? user : several_jobs;
    own.is_repeated = own.is_repeated || own.user == several_jobs ||
                      schedule_.jobs[user].scope != own.scope ||
                      size_of(schedule_.jobs[user].shape).first > size_of(graph_[id].shape).first;
  }

  void add_store(JobId job, const Store &store) {
    schedule_.jobs[job].stores.push_back(store);
    add_user(store.node, job);
  }

  // A result, or what a turn on the host hands to the next.
  void add_last_store(LoopId scope, const Store &store) {
    const Facts &own = facts_[store.node];
    const bool is_at_hand =
        own.is_in_finish && own.scope == scope && graph_[store.node].shape == store.shape;
    add_store(is_at_hand ? own.latest : job_for({scope, INT_MAX, Phase::elementwise, store.shape}),
              store);
  }

  void add_carry(NodeId id) {
    const Node &carry = graph_[id];
    const JobId loop = job_of_loop(carry.slot);
    const int32_t current = schedule_.origins[id].temporary = add_temporary(id);
    const int32_t next = add_temporary(id);
    schedule_.jobs[loop].swaps.emplace_back(current, next);
    const JobId before = job_for(
        {schedule_.jobs[loop].scope, schedule_.jobs[loop].depth, Phase::before_loop, carry.shape});
    add_store(before,
              {carry.inputs[0], schedule_.view_of(current, OperandRole::written), carry.shape});
    add_last_store(carry.slot, {graph_.loops[carry.slot].carries.at(id),
                                schedule_.view_of(next, OperandRole::written), carry.shape});
  }

  // One run of a loop should give all of its results.
  void share_among_results(const std::vector<NodeId> &results) {
    const bool is_repeated = std::ranges::any_of(results, [&](NodeId id) {
      return facts_[id].is_repeated || facts_[id].user != facts_[results[0]].user;
    });
    for (const NodeId id : results) facts_[id].is_repeated = is_repeated;
  }

  // All of its users are known by now.
  void decide(NodeId id) {
    const Node &node = graph_[id];
    const Facts &own = facts_[id];
    Origin &origin = schedule_.origins[id];
    if (node.kind == NodeKind::after_loop && !outline_.ends_loop_in_pass(node))
      origin.temporary = schedule_.origins[node.inputs[0]].temporary;
    if (outline_.ends_loop_in_pass(node) && id == outline_.results_of(node.slot).back())
      share_among_results(outline_.results_of(node.slot));
    if (own.user == no_job) return;

    if (!own.is_in_finish && own.cost >= costly && own.is_repeated)
      origin.job = job_for({own.scope, own.depth, Phase::elementwise, node.shape});
    if (origin.job != no_job && own.user != origin.job) {
      origin.temporary = add_temporary(id);
      schedule_.jobs[origin.job].stores.push_back(
          {id, schedule_.view_of(origin.temporary, OperandRole::written), node.shape});
    }
    for (const NodeId input : outline_.inputs_of(id))
      add_user(input, origin.job != no_job ? origin.job : own.user);
  }

  // Recurses once for each level of loops.
  void add_to_order(LoopId scope) {
    std::vector<JobId> ids;
    for (auto entry = jobs_.lower_bound({scope, 0, Phase{}, 0, 0});
         entry != jobs_.end() && std::get<0>(entry->first) == scope; ++entry)
      ids.insert(ids.end(), entry->second.begin(), entry->second.end());
    std::ranges::sort(ids, {}, [&](JobId id) {
      const Job &job = schedule_.jobs[id];
      return std::tuple(job.depth, job.phase,
                        size_of(job.phase == Phase::elementwise ? job.shape : no_axes), id);
    });
    for (const JobId id : ids) {
      schedule_.order.push_back(id);
      if (schedule_.jobs[id].phase != Phase::loop) continue;
      add_to_order(schedule_.jobs[id].loop);
      schedule_.order.push_back(id);
    }
  }

  const Graph &graph_;
  const Outline outline_;
  Schedule schedule_;
  std::vector<Facts> facts_;
  int total_cost_ = 0;
  std::map<LoopId, JobId> loop_jobs_;
  std::map<LoopId, int> deepest_;
  std::map<std::tuple<LoopId, int, Phase, ShapeId, uint64_t>, std::vector<JobId>> jobs_;
  std::map<std::tuple<JobId, int32_t, NodeId, NodeId>, JobId> reductions_;
};

} // namespace

Schedule schedule_of(const Graph &graph, std::span<const Store> results) {
  return Scheduler(graph, results).schedule(results);
}

} // namespace davit::formula
