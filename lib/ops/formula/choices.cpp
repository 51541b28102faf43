// The draws of a permutation and of a category. Whatever its dtype, each takes the positions of a
// draw of 64-bit elements, so that the dtype changes no value.
#include "ops/formula/lowering.hpp"
#include "ops/formula/weights.hpp"

namespace davit::formula {
namespace {

using enum ValueType;

NodeId count_of(Graph &graph, ShapeId shape) {
  if (graph.call.shard != nullptr) return graph.input(u64, Input::whole_count, 0);
  NodeId count = graph.integer(i64, 1);
  for (const int64_t code : graph.codes(shape))
    count = graph.apply(Op::multiply, count, graph.extent(code));
  return graph.convert(count, Scalar::u64);
}

class Choosing {
public:
  explicit Choosing(const Invocation &call)
      : scalar(call.dtype_or(call.expression.children.size() - 1, Scalar::i64)),
        shape(call.lowering.formula_shape()),
        generator(call.graph.call.first_of_generator(
            call.lowering.argument_of(call.expression.children[0]))),
        count(count_of(call.graph, shape)),
        first(call.lowering.positions.draw(generator, count, true)), lowering_(call.lowering),
        graph_(call.graph) {
    if (!is_integer(scalar))
      fail(DAVIT_ERROR_UNSUPPORTED, call.expression.text, " gives integers, not ",
           dtype_of(scalar));
  }

  const Scalar scalar;
  const ShapeId shape;
  const int32_t generator;
  const NodeId count;
  const NodeId first;

  // Counts the formula's elements, in a shard's whole.
  NodeId along_stream(Op op, NodeId a = no_node) const {
    const View view{
        Source::stream, {OperandRole::counter}, 0, aligned_axes(graph_.codes(shape).size()), true};
    return graph_.access(op, u64, view, shape, a, no_node, a == no_node ? 0 : generator);
  }

  // The i64 `place`, which must be from 0 to below `end`.
  NodeId checked_below(const Value &place, NodeId end, Site site) const {
    if (!is_integer(place.type.scalar))
      refuse("expected an integer, but this is ", dtype_of(place.type.scalar));
    const NodeId own = graph_.convert(place.node, Scalar::i64);
    const NodeId zero = graph_.integer(i64, 0);
    const NodeId is_inside = graph_.apply(Op::bit_and, graph_.apply(Op::less_equal, zero, own),
                                          graph_.apply(Op::less, own, end));
    if (graph_.always(is_inside)) return own;
    site.code = DAVIT_ERROR_OUT_OF_RANGE;
    return lowering_.checked(graph_.apply(Op::select, is_inside, own, zero), is_inside, place.node,
                             std::move(site));
  }

  // `node` is never above the i64 `last`. Saying so spares a gather by it the check.
  Value result(NodeId node, NodeId last, ShapeId own_shape) const {
    lowering_.checked(last, lowering_.fits({last, {Scalar::i64}}, scalar), last,
                      {.before = "the highest value is ",
                       .after = text(", which is outside ", dtype_of(scalar))});
    node = graph_.apply(Op::minimum, node, graph_.convert(last, scalar_of(graph_[node].type)));
    return {graph_.convert(node, widened(scalar)), {scalar}, own_shape};
  }

private:
  Lowering &lowering_;
  Graph &graph_;
};

Value permutation(const Invocation &call) {
  Graph &graph = call.graph;
  Lowering &lowering = call.lowering;
  const Choosing draw(call);
  if (!graph.is_known(call[1].node) || !is_integer(call[1].type.scalar))
    refuse("n must be an integer that follows from numbers alone, not from a tensor or a turn");
  const NodeId n = lowering.promote({call[1].node, {call[1].type.scalar, true}}, Scalar::i64);
  const NodeId zero = graph.integer(i64, 0);
  lowering.checked(n, graph.apply(Op::less_equal, zero, n), n,
                   {.before = "n is ", .after = ", but cannot be negative"});
  const ShapeId shape = call.has(2) ? call[2].shape : draw.shape;
  NodeId index = graph.constant(u64, 0);
  if (!call.has(2)) {
    lowering.checked(n, graph.apply(Op::less_equal, draw.count, graph.convert(n, Scalar::u64)), n,
                     {.before = "n is ",
                      .after = ", which is too few to give every element a value of its own"});
    index = draw.along_stream(Op::counter);
  } else if (!is_empty(graph.codes(shape))) {
    index =
        graph.convert(draw.checked_below(
                          call[2], n, {.before = "the index ", .after = " is not from 0 to n - 1"}),
                      Scalar::u64);
  }
  const NodeId last =
      graph.apply(Op::maximum, graph.apply(Op::subtract, n, graph.integer(i64, 1)), zero);
  const NodeId node =
      graph.add({.op = Op::permute,
                 .type = u64,
                 .inputs = {draw.first, index, graph.convert(last, Scalar::u64), no_node},
                 .immediate = static_cast<uint64_t>(draw.generator)});
  return draw.result(node, last, shape);
}

uint64_t guide_shift(int32_t /*detail*/, const Words &inputs) {
  return 64 - guide_bits((inputs[0] - 1) * inputs[1]);
}

// By now the argument is a table, as weights.hpp lays it out.
Value categorical(const Invocation &call) {
  constexpr size_t weights = 1, row = 2, logits = 3;
  Graph &graph = call.graph;
  const Choosing draw(call);
  const int32_t argument =
      call.lowering.argument_of(call.expression.children[call.has(weights) ? weights : logits]);
  const std::string name = named(call.lowering.formula.syntax.arguments[argument].name);
  Dims codes = graph.extents.codes_of(graph.call.operands[argument].tensor().layout.shape);
  const int rank = codes.size();
  const NodeId count = graph.extent(codes[rank - 1]);
  const int64_t height_code = codes[rank - 2];
  const NodeId height = graph.extent(height_code);
  codes.pop_back();
  codes.pop_back();

  View view{
      Source::argument, {OperandRole::gathered, Scalar::u64}, argument, aligned_axes(rank, 2)};
  ShapeId rows = graph.shape_id(codes);
  NodeId start = graph.integer(i64, 0);
  if (call.has(row) && codes.size() != 1)
    refuse("with a row, ", name, " must have two axes, but it has ", rank - 1);
  const ShapeId others = call.has(row) ? call[row].shape : rows;
  if (graph.try_broadcast(draw.shape, others) != draw.shape)
    refuse(call.has(row) ? "row has" : text("the rows of ", name, " have"), " shape ",
           graph.extents_of(others), ", which does not broadcast to the draw's shape ",
           graph.extents_of(draw.shape));
  const NodeId last = graph.apply(Op::subtract, count, graph.integer(i64, 1));
  if (is_empty(graph.codes(draw.shape)) || call.lowering.is_idle())
    return draw.result(graph.constant(u32, 0), last, draw.shape);
  if (call.has(row)) {
    if (is_empty(codes)) fail(DAVIT_ERROR_OUT_OF_RANGE, name, " has no rows");
    const NodeId place = draw.checked_below(
        call[row], graph.extent(codes[0]),
        {.before = "the row ",
         .after = text(" is out of range for ", name, ", whose count of rows is "),
         .extent = codes[0]});
    start = graph.apply(Op::multiply, place, graph.apply(Op::multiply, height, count));
    view.axes[0] = unmapped;
    rows = no_axes;
  }

  const auto word_at = [&](NodeId offset) {
    return graph.access(Op::load, u64, view, rows, graph.apply(Op::add, start, offset));
  };
  const NodeId bits = draw.along_stream(Op::draw_bits, draw.first);
  NodeId first = graph.constant(u32, 0);
  NodeId more = graph.convert(last, Scalar::u32);
  if (height_code != 1) {
    const NodeId top =
        graph.apply(Op::shift_right, bits, graph.compute(guide_shift, 0, u64, {height, count}));
    const NodeId entry = word_at(graph.apply(Op::add, count, graph.convert(top, Scalar::i64)));
    first = graph.convert(entry, Scalar::u32);
    more = graph.convert(graph.apply(Op::shift_right, entry, graph.constant(u64, 32)), Scalar::u32);
  }
  const NodeId limit = graph.apply(Op::multiply_high, bits, word_at(last));
  const NodeId passed =
      graph.add({.op = Op::search,
                 .type = u32,
                 .slot = place_in(graph.views, view),
                 .inputs = {graph.apply(Op::add, start, graph.convert(first, Scalar::i64)), more,
                            limit, no_node},
                 .shape = rows});
  return draw.result(graph.apply(Op::add, first, passed), last, draw.shape);
}

constexpr Function functions[] = {
    row("permutation", "rng, n, index=, *, dtype=", permutation, 0),
    row("categorical", "rng, weights=, row=, *, logits=, dtype=", categorical, 0),
};

} // namespace

std::span<const Function> choice_functions() { return functions; }

} // namespace davit::formula
