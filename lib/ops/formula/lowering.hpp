// Turns a syntax tree into a graph, for the types and shapes of one call. An error that is thrown
// here gets the line and column of the expression at hand.
#pragma once

#include "ops/formula/formula.hpp"
#include "ops/formula/functions.hpp"
#include "ops/formula/graph.hpp"
#include "ops/formula/positions.hpp"
#include "ops/formula/program.hpp"

namespace davit::formula {

struct Value {
  // It has the value type of `type`. Integers are within that type, but narrow floats need not be.
  NodeId node = no_node;
  Type type;
  // The node's own shape broadcasts to this.
  ShapeId shape = no_axes;
  // An argument or a gather of one, with nothing done to it.
  bool is_verbatim = false;
  bool is_partial_sum = false;
};

class Lowering {
public:
  Lowering(const Formula &formula, const Call &call, Extents &extents);

  const Formula &formula;
  const Call &call;
  Graph graph;
  Positions positions{graph};
  // For each checked node.
  std::map<NodeId, Site> sites;
  // One for each result, once lower() is done.
  std::vector<Store> stores;
  std::vector<ResultType> results;

  void lower();

  // The shape of draws and index().
  ShapeId formula_shape();
  std::optional<ShapeId> formula_shape_if_used() const { return formula_shape_; }
  ShapeId shape_of(const Dims &shape) { return graph.shape_id(graph.extents.codes_of(shape)); }
  int32_t argument_of(ExpressionId name) const;
  // Refuses a partial sum.
  Value value_of(ExpressionId expression) const;

  // In conversions.cpp. The value in the type that it is promoted to, which a number must fit.
  NodeId promote(const Value &value, Scalar to);
  // Whether an integer is within the range of a type.
  NodeId fits(const Value &value, Scalar to);
  NodeId truth_of(const Value &value) { return graph.convert(value.node, Scalar::boolean); }
  // Exact for all integers.
  NodeId compare(Op op, const Value &a, const Value &b);
  // The value, where the condition holds. Anywhere else the call fails, and reports the integer
  // `reported` if there is one. If that is seen now, it fails now.
  NodeId checked(NodeId value, NodeId condition, NodeId reported, Site site);
  // Nothing here is ever computed, being in a loop of no turns.
  bool is_idle() const { return is_idle_; }
  // The value of an integer that the program's structure depends on.
  int64_t decided(const Value &value, std::string_view what);

private:
  friend class LoopLowering;

  void check_operands();
  void lower_statements(size_t first, size_t last);
  Value lower_expression(const Expression &expression);
  bool has_value(NameId name) const;
  Value binding_of(NameId name);
  Value read_argument(int32_t argument);
  Value read_number(int32_t argument);
  // In loops.cpp.
  void lower_loop(size_t statement);
  // In results.cpp.
  void store_result(int32_t index, const Value &value);

  Place place_ = 0;
  std::vector<Value> values_;
  std::vector<Value> bindings_;
  std::optional<ShapeId> formula_shape_;
  LoopId loop_ = no_loop;
  // Of the innermost loop, times those of the loops around it.
  NodeId turns_ = no_node;
  bool is_idle_ = false;
  int expressions_lowered_ = 0;
};

// A call of a function, or a gather, whose children have been lowered.
class Invocation {
public:
  Invocation(Lowering &lowering, const Expression &expression)
      : lowering(lowering), graph(lowering.graph), expression(expression) {}

  Lowering &lowering;
  Graph &graph;
  const Expression &expression;

  template <class Detail>
  Detail detail() const {
    return static_cast<Detail>(expression.function->detail);
  }
  bool has(size_t parameter) const {
    return parameter < expression.children.size() && expression.children[parameter] != absent;
  }
  const Expression &child(size_t parameter) const {
    return lowering.formula.syntax.expressions[expression.children[parameter]];
  }
  Value operator[](size_t parameter) const {
    return lowering.value_of(expression.children[parameter]);
  }
  Value number_or(size_t parameter, double otherwise) const {
    if (has(parameter)) return (*this)[parameter];
    return {graph.number(ValueType::f64, otherwise), {Scalar::f64, true}};
  }
  Scalar dtype_or(size_t parameter, Scalar otherwise) const {
    return has(parameter) ? child(parameter).scalar : otherwise;
  }
  // The broadcast of all its values.
  ShapeId shape() const;
  Value result(NodeId node, Type type) const { return {node, type, shape()}; }
};

// Refuses a dtype that formulas do not take.
void require_real(Dtype dtype, std::string_view name);
// In gathers.cpp.
Value lower_gather(const Invocation &call);
// Counts from the front. `what` is for the message.
int checked_axis(int64_t axis, int rank, std::string_view what);

template <class... Parts>
[[noreturn]] void refuse(const Parts &...parts) {
  fail(DAVIT_ERROR_INVALID_ARGUMENT, parts...);
}

} // namespace davit::formula
