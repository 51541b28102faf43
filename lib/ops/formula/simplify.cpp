// Rewrites that keep every bit, but for which NaN a value is.
#include "ops/formula/graph.hpp"

#include <cmath>

namespace davit::formula {
namespace {

bool commutes(Op op) {
  return op == Op::add || op == Op::multiply || op == Op::bit_and || op == Op::bit_or ||
         op == Op::bit_xor;
}

// The lowest bits of their results depend only on the lowest bits of their inputs.
bool wraps(Op op) { return commutes(op) || op == Op::subtract || op == Op::negate; }

bool holds(Scalar outer, Scalar inner) {
  if (is_float(outer) || is_float(inner)) return outer == inner;
  return least_of(outer) <= least_of(inner) && greatest_of(outer) >= greatest_of(inner);
}

} // namespace

NodeId Graph::simplified(const NodeKey &key) {
  const NodeId a = key.inputs[0];
  const NodeId b = key.inputs[1];
  const Node first = nodes_[a];
  if (key.op == Op::select)
    return first.stage == Stage::constant ? key.inputs[first.value != 0 ? 1 : 2] : no_node;

  if (key.op == Op::convert) {
    const auto to = static_cast<Scalar>(key.slot);
    if (first.type != key.type) return no_node;
    Scalar from = scalar_of(first.type);
    if (first.is(Op::convert) || first.is(Op::round_down)) from = static_cast<Scalar>(first.slot);
    if (first.is(Op::load) && views[first.slot].operand.role != OperandRole::partial_sums)
      from = views[first.slot].operand.scalar;
    if (to == scalar_of(key.type) || holds(to, from)) return a;
    if (!is_integer(to) || first.kind != NodeKind::operation || !wraps(first.op)) return no_node;
    // A run of narrow arithmetic needs to wrap only at its end.
    NodeKey unwrapped = first;
    for (NodeId &input : unwrapped.inputs)
      if (input != no_node && nodes_[input].is(Op::convert) && nodes_[input].slot == key.slot &&
          nodes_[nodes_[input].inputs[0]].type == key.type)
        input = nodes_[input].inputs[0];
    NodeKey wrapped = key;
    wrapped.inputs[0] = add(unwrapped);
    return add(wrapped);
  }

  if (b != no_node && nodes_[b].stage == Stage::constant)
    return simplified_by_constant(key, a, nodes_[b].value);
  if (commutes(key.op) && first.stage == Stage::constant)
    return simplified_by_constant(key, b, first.value);
  return no_node;
}

// `word` is the second input, or either one if they commute.
NodeId Graph::simplified_by_constant(const NodeKey &key, NodeId other, uint64_t word) {
  const ValueType type = nodes_[other].type;
  if (type == ValueType::boolean) {
    if (key.op != Op::bit_and && key.op != Op::bit_or) return no_node;
    return (key.op == Op::bit_and) == (word != 0) ? other : constant(type, word);
  }

  const auto value = value_in<double>(converted(word, type, Scalar::f64));
  const bool is_power = key.op == Op::power ||
                        (key.op == Op::function && key.slot == static_cast<int>(MathFunction::pow));
  if (is_power && (value == 2 || value == 3)) {
    const NodeId square = apply(Op::multiply, other, other);
    return value == 2 ? square : apply(Op::multiply, square, other);
  }
  if (value == 1 && (key.op == Op::multiply || key.op == Op::divide)) return other;

  if (is_float(type)) {
    int exponent = 0;
    // The reciprocal must be exact in an f32 too.
    if (key.op == Op::divide && std::abs(std::frexp(value, &exponent)) == 0.5 &&
        std::abs(exponent) < 126)
      return apply(Op::multiply, other, number(type, 1 / value));
    return no_node;
  }
  if (word == 0 && (key.op == Op::add || key.op == Op::subtract || key.op == Op::shift_left ||
                    key.op == Op::shift_right))
    return other;
  if (word == 0 && key.op == Op::multiply) return constant(type, 0);
  if (value <= 0 || !std::has_single_bit(word)) return no_node;
  if (key.op == Op::floor_divide)
    return apply(Op::shift_right, other, integer(type, std::countr_zero(word)));
  return key.op == Op::modulo ? apply(Op::bit_and, other, constant(type, word - 1)) : no_node;
}

} // namespace davit::formula
