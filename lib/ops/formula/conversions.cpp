// How values meet: promotion, comparison across types, and the checks that go with them.
#include "ops/formula/lowering.hpp"

#include <cmath>

namespace davit::formula {
namespace {

uint64_t require_within_f32(int32_t /*detail*/, const Words &inputs) {
  const auto value = value_in<double>(inputs[0]);
  if (std::isfinite(value) && !std::isfinite(numeric::convert<float>(value)))
    refuse("the number ", value, " does not fit float32; cast the other side with float64(x)");
  return 1;
}

// An i64 or narrower with a u64.
NodeId compare_across_signs(Graph &graph, Op op, const Value &a, const Value &b) {
  const bool is_first_signed = is_signed(a.type.scalar);
  const NodeId signed_one = is_first_signed ? a.node : b.node;
  const NodeId is_negative =
      graph.apply(Op::less, signed_one, graph.integer(graph[signed_one].type, 0));
  const NodeId x = graph.convert(a.node, Scalar::u64);
  const NodeId otherwise = graph.apply(op, x, graph.convert(b.node, Scalar::u64));
  if (op == Op::not_equal || (op != Op::equal && is_first_signed))
    return graph.apply(Op::bit_or, is_negative, otherwise);
  return graph.apply(Op::bit_and, graph.apply(Op::bit_not, is_negative), otherwise);
}

} // namespace

NodeId Lowering::fits(const Value &value, Scalar to) {
  const Scalar from = value.type.scalar;
  const auto bound = [&](Wide number) {
    return graph.integer(value_type_of(from), static_cast<int64_t>(number));
  };
  NodeId condition = graph.constant(ValueType::boolean, 1);
  if (least_of(from) < least_of(to))
    condition = graph.apply(Op::less_equal, bound(least_of(to)), value.node);
  if (greatest_of(from) <= greatest_of(to)) return condition;
  return graph.apply(Op::bit_and, condition,
                     graph.apply(Op::less_equal, value.node, bound(greatest_of(to))));
}

NodeId Lowering::promote(const Value &value, Scalar to) {
  NodeId node = value.node;
  if (value.type.adapts && !is_float(to))
    node =
        checked(node, fits(value, to), node,
                {.before = "the number ",
                 .after = text(" does not fit ", dtype_of(to), "; cast to a type that holds it")});
  if (value.type == Type{Scalar::f64, true} && to != Scalar::f64 && graph.is_known(node))
    graph.decide(graph.compute(require_within_f32, 0, ValueType::boolean, {node}));
  return graph.convert(node, widened(to));
}

NodeId Lowering::compare(Op op, const Value &a, const Value &b) {
  const Scalar one = a.type.scalar;
  const Scalar other = b.type.scalar;
  Scalar common = Scalar::i64;
  if (is_float(one) || is_float(other)) {
    common = promoted(a.type, b.type).scalar;
    const NodeId x = promote(a, common);
    return graph.apply(op, x, promote(b, common));
  }
  // The narrowest type that holds both. A number is asked, so that it widens nothing needlessly.
  for (const Scalar candidate :
       {widened(a.type.adapts ? other : one), Scalar::u32, Scalar::i32, Scalar::i64, Scalar::u64}) {
    const auto holds = [&](const Value &value, const Value &beside) {
      const NodeId condition = fits(value, candidate);
      if (graph.is_constant(condition, 1)) return true;
      return value.type.adapts && !graph.is_known(beside.node) && graph.always(condition);
    };
    if (candidate == Scalar::boolean || !holds(a, b) || !holds(b, a)) continue;
    const NodeId x = graph.convert(a.node, candidate);
    return graph.apply(op, x, graph.convert(b.node, candidate));
  }
  return compare_across_signs(graph, op, a, b);
}

NodeId Lowering::checked(NodeId value, NodeId condition, NodeId reported, Site site) {
  if (is_idle_ || graph.always(condition)) return value;
  site.place = place_;
  if (reported != no_node)
    site.value_type = graph[reported].type == ValueType::u64 ? ValueType::u64 : ValueType::i64;
  reported =
      reported != no_node ? graph.convert(reported, Scalar::i64) : graph.integer(ValueType::i64, 0);
  if (graph.is_known(condition))
    throw Error(site.code, site.message(graph[reported].value, graph.extents));
  // The same check at another place is the same node, so that equal gathers are merged.
  const NodeId before = graph.size();
  const NodeId node = graph.add({.kind = NodeKind::checked,
                                 .type = graph[value].type,
                                 .inputs = {value, condition, reported, no_node}});
  if (node >= before) sites.emplace(node, std::move(site));
  return node;
}

} // namespace davit::formula
