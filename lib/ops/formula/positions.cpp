#include "ops/formula/positions.hpp"

#include "core/base/error.hpp"

namespace davit::formula {
namespace {

uint64_t without_wrapping(int32_t op, const Words &inputs) {
  uint64_t result = 0;
  if (static_cast<Op>(op) == Op::add ? __builtin_add_overflow(inputs[0], inputs[1], &result)
                                     : __builtin_mul_overflow(inputs[0], inputs[1], &result))
    fail(DAVIT_ERROR_OUT_OF_RANGE, "these draws would wrap the generator's position past 2^64 - 1");
  return result;
}

} // namespace

Positions::Positions(Graph &graph) : graph_(graph) {
  for (int32_t index = 0; index < std::ssize(graph.call.operands); ++index)
    if (graph.call.operands[index].kind == OperandKind::generator &&
        graph.call.first_of_generator(index) == index)
      cursors[index] = {graph.add({.kind = NodeKind::start, .type = ValueType::u64, .slot = index}),
                        {number(0)}};
}

// For advances. Positions may wrap, since one that would is never claimed.
NodeId Positions::exactly(Op op, NodeId a, NodeId b) {
  if (graph_.is_constant(a, 0)) return op == Op::add ? b : a;
  if (graph_.is_constant(b, 0)) return op == Op::add ? a : b;
  return graph_.compute(without_wrapping, static_cast<int32_t>(op), ValueType::u64, {a, b});
}

NodeId Positions::even(NodeId words) {
  const NodeId odd = graph_.apply(Op::bit_and, words, number(1));
  return graph_.is_known(words) ? exactly(Op::add, words, odd) : graph_.apply(Op::add, words, odd);
}

NodeId Positions::moved(NodeId position, const Advance &advance) {
  position = graph_.apply(Op::add, position, advance.before);
  return advance.after == no_node ? position : graph_.apply(Op::add, even(position), advance.after);
}

Advance Positions::joined(const Advance &first, const Advance &second) {
  if (first.after == no_node) return {exactly(Op::add, first.before, second.before), second.after};
  const NodeId between = exactly(Op::add, first.after, second.before);
  return {first.before,
          second.after == no_node ? between : exactly(Op::add, even(between), second.after)};
}

NodeId Positions::period_of(const Advance &each) {
  return even(exactly(Op::add, each.after, each.before));
}

NodeId Positions::draw(int32_t generator, NodeId count, bool is_wide) {
  if (graph_.always(graph_.apply(Op::equal, count, number(0)))) return number(0);
  Cursor &cursor = cursors.at(generator);
  const NodeId position = moved(cursor.base, cursor.since);
  cursor.since = joined(cursor.since, is_wide ? Advance{number(0), exactly(Op::add, count, count)}
                                              : Advance{count});
  if (!is_wide) return position;
  const NodeId one = number(1);
  return graph_.apply(Op::shift_right, graph_.apply(Op::add, position, one), one);
}

void Positions::start_turn(const Cursors &outside, const Cursors &each, NodeId turn) {
  turn = graph_.convert(turn, Scalar::u64);
  for (const auto &[generator, cursor] : outside) {
    const Advance step = each.empty() ? Advance{number(0)} : each.at(generator).since;
    const NodeId first = moved(cursor.base, cursor.since);
    NodeId base = no_node;
    if (step.after == no_node) {
      base = graph_.apply(Op::add, first, graph_.apply(Op::multiply, turn, step.before));
    } else if (graph_.is_constant(step.before, 0)) {
      // The turn's first draw would round up anyway.
      const NodeId passed = graph_.apply(Op::multiply, turn, period_of(step));
      base = graph_.apply(Op::add, even(first), passed);
    } else {
      const NodeId period = period_of(step);
      const NodeId origin = graph_.apply(Op::subtract, moved(first, step), period);
      base = graph_.apply(Op::add, origin, graph_.apply(Op::multiply, turn, period));
      base = graph_.apply(Op::select, graph_.apply(Op::equal, turn, number(0)), first, base);
    }
    cursors[generator] = {base, {number(0)}};
  }
}

bool Positions::matches(const Cursors &each) const {
  return std::ranges::all_of(cursors, [&](const auto &entry) {
    const Advance &taken = entry.second.since;
    if (!each.empty()) return taken == each.at(entry.first).since;
    return taken.after == no_node && graph_.is_constant(taken.before, 0);
  });
}

void Positions::end_loop(const Cursors &outside, NodeId count) {
  count = graph_.convert(count, Scalar::u64);
  for (auto &[generator, cursor] : cursors) {
    Advance all = cursor.since;
    if (all.after == no_node) {
      all.before = exactly(Op::multiply, all.before, count);
    } else {
      const NodeId others = graph_.apply(Op::subtract, count, number(1));
      all.after = exactly(Op::add, exactly(Op::multiply, period_of(all), others), all.after);
    }
    cursor = outside.at(generator);
    cursor.since = joined(cursor.since, all);
  }
}

} // namespace davit::formula
