// Gives each result its type and shape, and the store that writes it.
#include "ops/formula/lowering.hpp"

namespace davit::formula {
namespace {

// A store would make every NaN the fixed one, so the element moves as an integer.
void move_bits(Graph &graph, Store &store) {
  const Node load = graph[store.node];
  View view = graph.views[load.slot];
  const Scalar bits = unsigned_of(bytes_of(view.operand.scalar));
  view.operand.scalar = store.view.operand.scalar = bits;
  store.node = graph.access(Op::load, value_type_of(bits), view, load.shape, load.inputs[0]);
}

// A store narrows by itself.
NodeId converted_for_store(Graph &graph, NodeId node, Scalar to) {
  node = graph.convert(node, to);
  const Node &last = graph[node];
  const bool only_narrows = last.is(Op::convert) && static_cast<Scalar>(last.slot) == to &&
                            graph[last.inputs[0]].type == last.type;
  return only_narrows ? last.inputs[0] : node;
}

// For the codes of a shape, and of one that it broadcasts to.
bool is_repeated(const Dims &own, const Dims &whole) {
  return own.size() - std::ranges::count(own, 1) != whole.size() - std::ranges::count(whole, 1);
}

void store_partial_sum(Graph &graph, const Tensor *out, Store &store, ResultType &result) {
  Dims codes = graph.codes(store.shape);
  if (codes.size() == DAVIT_MAX_RANK)
    fail(DAVIT_ERROR_LIMIT, "a partial sum adds an axis, but there are ", codes.size(), " already");
  codes.push_back(Extents::code_of_partial_sum);
  const Dims shape = graph.extents.shape_of(codes);
  if (out != nullptr && (out->layout.dtype != DAVIT_INT64 || out->layout.shape != shape))
    refuse("the out is ", out->layout.dtype, " of shape ", out->layout.shape,
           ", but this partial sum is int64 of shape ", shape);
  result = {DAVIT_INT64, codes, true};

  NodeKey key = graph[store.node];
  if (key.kind == NodeKind::after_loop) refuse("a partial sum cannot come out of a loop");
  const bool has_terms = key.kind == NodeKind::reduction;
  store.view.axes = aligned_axes(codes.size(), has_terms ? 1 : 0);
  if (has_terms) {
    // Each result needs a reduction of its own.
    key.inputs[1] = graph.integer(ValueType::i32, store.view.index);
    store.node = graph.add(key);
  } else {
    store.shape = graph.shape_id(codes);
  }
}

} // namespace

void Lowering::store_result(int32_t index, const Value &value) {
  const Tensor *const out = call.outs[index].get();
  const Scalar scalar = out != nullptr ? davit::scalar_of(out->layout.dtype) : value.type.scalar;
  Store &store = stores.emplace_back(
      Store{value.node, {Source::result, {OperandRole::written, scalar}, index}, value.shape});
  ResultType &result = results.emplace_back();
  if (value.is_partial_sum) return store_partial_sum(graph, out, store, result);

  if (call.shape != nullptr && !formula.syntax.is_reduced[index]) {
    const std::optional<ShapeId> both = graph.try_broadcast(store.shape, formula_shape());
    if (!both)
      refuse("this result has shape ", graph.extents_of(store.shape),
             ", which does not broadcast with shape=", graph.extents_of(formula_shape()));
    store.shape = *both;
  }
  if (out != nullptr) {
    const ShapeId shape = shape_of(out->layout.shape);
    if (graph.try_broadcast(store.shape, shape) != shape)
      refuse("this result has shape ", graph.extents_of(store.shape),
             ", which does not broadcast to its out's ", graph.extents_of(shape));
    store.shape = shape;
  }
  // Such an out gives the draws no shape, so one draw would pass for many.
  if (call.shape == nullptr && formula.syntax.is_reduced[index] &&
      formula.syntax.expressions[formula.syntax.statements.back().values[index]].is_drawn &&
      is_repeated(graph.codes(value.shape), graph.codes(store.shape)))
    refuse("this result has shape ", graph.extents_of(value.shape),
           ", and its draws would repeat in its out's ", graph.extents_of(store.shape),
           "; give shape=");
  result = {dtype_of(scalar), graph.codes(store.shape)};
  store.view.axes = aligned_axes(result.codes.size());

  if (value.is_verbatim && scalar == value.type.scalar && is_float(scalar) &&
      graph[value.node].is(Op::load))
    move_bits(graph, store);
  else
    store.node = converted_for_store(graph, value.node, scalar);
}

} // namespace davit::formula
