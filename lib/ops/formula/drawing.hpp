// What the draws of a formula share.
#pragma once

#include "ops/formula/lowering.hpp"
#include "ops/random/table.hpp"

#include <limits>

namespace davit::formula {

// One draw in the text, which takes its positions whether or not its value is used.
class Drawing {
public:
  explicit Drawing(const Invocation &call)
      : row(ops::distribution_rows()[call.detail<size_t>()]),
        scalar(call.dtype_or(call.expression.children.size() - 1, davit::scalar_of(row.dtype))),
        dtype(dtype_of(scalar)), is_wide(bytes_of(scalar) == 8),
        word(is_wide ? ValueType::u64 : ValueType::u32), real(is_wide ? Scalar::f64 : Scalar::f32),
        call_(call), graph_(call.graph), shape_(call.lowering.formula_shape()),
        generator_(
            graph_.call.first_of_generator(call.lowering.argument_of(call.expression.children[0]))),
        first_(call.lowering.positions.draw(generator_, count(), is_wide)) {}

  const ops::DistributionRow &row;
  const Scalar scalar;
  const Dtype dtype;
  const bool is_wide;
  const ValueType word;
  // What a draw of floats is computed in.
  const Scalar real;

  // One of the row's, or its default.
  Value parameter(size_t index) const {
    return call_.number_or(index + 1, row.parameters()[index].usual);
  }

  NodeId sample(Op op, ValueType type, NodeId parameter = no_node) const {
    return graph_.access(op, type, counter(), shape_, first_, parameter, generator_);
  }

  NodeId sample(Sampler sampler, ValueType type, std::span<const NodeId> parameters) const {
    const SampleCode code{static_cast<uint32_t>(generator_), sampler, is_wide};
    NodeKey key{.op = Op::sample,
                .type = type,
                .slot = place_in(graph_.views, counter()),
                .inputs = {first_},
                .immediate = code.immediate(),
                .shape = shape_};
    std::ranges::copy(parameters, key.inputs.begin() + 1);
    return graph_.add(key);
  }

  NodeId top_bits(int count) const {
    return graph_.apply(Op::shift_right, sample(Op::draw_bits, word),
                        graph_.integer(word, (is_wide ? 64 : 32) - count));
  }

  Value result(NodeId node) const {
    return {node, {scalar}, graph_.broadcast(shape_, call_.shape())};
  }

  // For a float with parameters that are not numbers.
  Value result_or_nan(NodeId node, NodeId is_valid) const {
    const NodeId nan = graph_.number(graph_[node].type, std::numeric_limits<double>::quiet_NaN());
    return result(graph_.apply(Op::select, is_valid, node, nan));
  }

  // As an f64 for the host's check. One that the host does not know is `otherwise`.
  NodeId number(const Value &value, double otherwise) const {
    return graph_.is_known(value.node) ? graph_.convert(value.node, Scalar::f64)
                                       : graph_.number(ValueType::f64, otherwise);
  }

  // True for a number, which the host checks.
  NodeId is_finite_in_dtype(const Value &value) const {
    if (graph_.is_known(value.node)) return graph_.constant(ValueType::boolean, 1);
    return is_finite(graph_.convert(graph_.convert(value.node, real), scalar));
  }

  NodeId is_finite(NodeId node) const {
    const NodeId infinity =
        graph_.number(graph_[node].type, std::numeric_limits<double>::infinity());
    return graph_.apply(Op::less, graph_.apply(Op::abs, node), infinity);
  }

  NodeId all_of(std::initializer_list<NodeId> conditions) const {
    NodeId all = graph_.constant(ValueType::boolean, 1);
    for (const NodeId condition : conditions) all = graph_.apply(Op::bit_and, all, condition);
    return all;
  }

private:
  View counter() const {
    return {
        Source::stream, {OperandRole::counter}, 0, aligned_axes(graph_.codes(shape_).size()), true};
  }

  NodeId count() const {
    if (graph_.call.shard != nullptr) return graph_.input(ValueType::u64, Input::whole_count, 0);
    NodeId count = graph_.integer(ValueType::i64, 1);
    for (const int64_t code : graph_.codes(shape_))
      count = graph_.apply(Op::multiply, count, graph_.extent(code));
    return graph_.convert(count, Scalar::u64);
  }

  const Invocation &call_;
  Graph &graph_;
  const ShapeId shape_;
  const int32_t generator_;
  const NodeId first_;
};

// In draws.cpp. The float below a finite one.
NodeId next_down(Graph &graph, NodeId x);
// Rounds an f32 toward minus infinity, if the type has 16 bits.
NodeId rounded_down(Graph &graph, NodeId x, Scalar to);

// In sampled_draws.cpp.
Value lower_sampled_draw(const Invocation &call);

} // namespace davit::formula
