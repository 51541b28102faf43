// The ranges of integers and booleans, as values that the host works out for each call. They spare
// a pass the checks that cannot fail, and with them a GPU's caller the wait.
#include "ops/formula/graph.hpp"

namespace davit::formula {
namespace {

struct Range {
  Wide least;
  Wide greatest;
};

Range range_of(Scalar scalar) { return {least_of(scalar), greatest_of(scalar)}; }

// What the host function is asked, which travels as its detail.
struct Question {
  Op op;
  Scalar from;
  Scalar to;
  bool is_greatest;
};

template <class Operation>
Range at_corners(Range a, Range b, const Operation &operation) {
  const auto [least, greatest] =
      std::minmax({operation(a.least, b.least), operation(a.least, b.greatest),
                   operation(a.greatest, b.least), operation(a.greatest, b.greatest)});
  return {least, greatest};
}

Range truth(bool is_always, bool is_ever) { return {is_always ? 1 : 0, is_ever ? 1 : 0}; }

// Of the exact result, before any wrapping.
std::optional<Range> range_after(Op op, Range a, Range b) {
  const bool are_short = a.greatest <= INT64_MAX && b.greatest <= INT64_MAX;
  const bool is_short_shift = are_short && b.least >= 0 && b.greatest < 32;
  const auto floor_divide = [](Wide x, Wide y) { return (x / y) - (x % y < 0 ? 1 : 0); };
  switch (op) {
  case Op::convert: return a;
  case Op::add: return Range{a.least + b.least, a.greatest + b.greatest};
  case Op::subtract: return Range{a.least - b.greatest, a.greatest - b.least};
  case Op::negate: return Range{-a.greatest, -a.least};
  case Op::abs:
    return Range{std::max({a.least, -a.greatest, Wide{0}}), std::max(-a.least, a.greatest)};
  case Op::minimum: return Range{std::min(a.least, b.least), std::min(a.greatest, b.greatest)};
  case Op::maximum: return Range{std::max(a.least, b.least), std::max(a.greatest, b.greatest)};
  case Op::select: return Range{std::min(a.least, b.least), std::max(a.greatest, b.greatest)};
  case Op::less: return truth(a.greatest < b.least, a.least < b.greatest);
  case Op::less_equal: return truth(a.greatest <= b.least, a.least <= b.greatest);
  case Op::draw_integer: return Range{0, b.greatest};
  case Op::modulo: return Range{std::min(b.least + 1, Wide{0}), std::max(b.greatest - 1, Wide{0})};
  case Op::multiply:
    if (are_short) return at_corners(a, b, std::multiplies<>());
    break;
  case Op::floor_divide:
    if (b.least > 0) return at_corners(a, b, floor_divide);
    break;
  case Op::shift_left:
    if (is_short_shift) return at_corners(a, b, [](Wide x, Wide y) { return x * (Wide{1} << y); });
    break;
  case Op::shift_right:
    if (b.least >= 0 && b.greatest < 64)
      return at_corners(a, b, [](Wide x, Wide y) { return x >> y; });
    break;
  case Op::bit_and:
    if (a.least >= 0 && b.least >= 0) return Range{0, std::min(a.greatest, b.greatest)};
    if (a.least >= 0 || b.least >= 0) return Range{0, a.least >= 0 ? a.greatest : b.greatest};
    break;
  default: break;
  }
  return std::nullopt;
}

uint64_t one_end(Range range, bool is_greatest) {
  if (range.greatest > INT64_MAX) range = range_of(Scalar::i64);
  return static_cast<uint64_t>(is_greatest ? range.greatest : range.least);
}

uint64_t answer(int32_t detail, const Words &inputs) {
  auto [op, from, to, is_greatest] = std::bit_cast<Question>(detail);
  const auto given = [&](size_t first) {
    Range range{value_in<int64_t>(inputs[first]), value_in<int64_t>(inputs[first + 1])};
    // A loop of no turns, or an empty axis, ends below its start. A divisor could then be 0.
    range.greatest = std::max(range.least, range.greatest);
    return from == Scalar::u64 && range.least < 0 ? range_of(from) : range;
  };
  if (from == Scalar::boolean && op == Op::bit_and) op = Op::minimum;
  if (from == Scalar::boolean && op == Op::bit_or) op = Op::maximum;
  const Range whole = range_of(to);
  const Range range = range_after(op, given(0), given(2)).value_or(whole);
  const bool may_wrap = range.least < whole.least || range.greatest > whole.greatest;
  return one_end(may_wrap ? whole : range, is_greatest);
}

} // namespace

Graph::Bounds Graph::find_bounds(NodeId id) {
  constexpr ValueType i64 = ValueType::i64;
  const Node node = nodes_[id];
  if (is_float(node.type) || is_known(id)) return {};
  // Those of known values are made only when they are needed, as most of them are bounds too.
  const auto bounds_of = [&](NodeId input) {
    if (!is_known(input)) return bounds_[input];
    const NodeId value = convert(input, Scalar::i64);
    return Bounds{value, value};
  };
  if (node.kind == NodeKind::checked) return bounds_of(node.inputs[0]);

  const auto up_to = [&](NodeId first, NodeId count) {
    return Bounds{first, apply(Op::add, first, apply(Op::subtract, count, integer(i64, 1)))};
  };
  if (node.kind == NodeKind::turn) return up_to(integer(i64, 0), loops[node.slot].count);
  if (node.is(Op::counter) && views[node.slot].source == Source::coordinate) {
    const std::vector<int8_t> &axes = views[node.slot].axes;
    const auto axis = static_cast<int32_t>(std::ranges::max_element(axes) - axes.begin());
    const NodeId origin = call.shard != nullptr ? input(i64, Input::origin, axis) : integer(i64, 0);
    return up_to(origin, extent(codes(node.shape)[0]));
  }

  Scalar to = scalar_of(node.type);
  if (node.is(Op::load)) to = views[node.slot].operand.scalar;
  if (node.is(Op::convert)) to = static_cast<Scalar>(node.slot);
  const size_t skipped = node.is(Op::select) ? 1 : 0;
  const NodeId a = node.inputs[node.is(Op::draw_integer) ? 1 : skipped];
  const NodeId b = node.inputs[skipped + 1] != no_node ? node.inputs[skipped + 1] : a;
  if (node.kind != NodeKind::operation || node.op == Op::load || node.op == Op::sample ||
      a == no_node || is_float(nodes_[a].type))
    return {constant(i64, one_end(range_of(to), false)),
            constant(i64, one_end(range_of(to), true))};

  const Bounds x = bounds_of(a);
  const Bounds y = bounds_of(b);
  const auto ask = [&](bool is_greatest) {
    const Question question{node.op, scalar_of(nodes_[a].type), to, is_greatest};
    return compute(answer, std::bit_cast<int32_t>(question), i64,
                   {x.least, x.greatest, y.least, y.greatest});
  };
  return {ask(false), ask(true)};
}

bool Graph::always(NodeId condition) {
  if (is_known(condition)) return decide(condition) != 0;
  while (std::ssize(bounds_) <= condition)
    bounds_.push_back(find_bounds(static_cast<NodeId>(bounds_.size())));
  return decide(bounds_[condition].least) != 0;
}

} // namespace davit::formula
