// The reductions, as the few that back ends have and what follows from their results.
#include "ops/formula/lowering.hpp"

#include <limits>

namespace davit::formula {
namespace {

using enum Scalar;

// The parameters that all share. One more may follow.
enum Parameter : uint8_t { of_x, of_axis, of_keepdims, of_own };

class Reducing {
public:
  explicit Reducing(const Invocation &call) : x(call[of_x]), call_(call), graph_(call.graph) {
    const int rank = graph_.codes(x.shape).size();
    if (rank == 0) refuse_forgotten_shape();
    if (!call.has(of_axis) || call.child(of_axis).kind == ExpressionKind::none) {
      axes_ = rank == 0 ? 0 : ~uint64_t{0} >> (64 - rank);
    } else if (call.child(of_axis).kind == ExpressionKind::tuple) {
      for (const ExpressionId id : call.child(of_axis).children)
        add_axis(call.lowering.value_of(id), rank);
    } else {
      add_axis(call[of_axis], rank);
    }
    keeps_axes_ =
        call.has(of_keepdims) && call.lowering.decided(call[of_keepdims], "keepdims") != 0;
    for (int axis = 0; axis < rank; ++axis)
      if (is_reduced(axis)) reduced_.push_back(graph_.codes(x.shape)[axis]);
  }

  const Value x;

  bool has_no_terms() const { return is_empty(reduced_); }
  Value result(NodeId node, Scalar scalar) const { return {node, {scalar}, shape(keeps_axes_)}; }

  // Of no terms it is 0.
  NodeId reduce(Reducer reducer, NodeId terms, ValueType type, bool keeps_axes = false) const {
    if (has_no_terms()) return graph_.constant(type, 0);
    keeps_axes = keeps_axes || keeps_axes_;
    return graph_.add(
        {.kind = NodeKind::reduction,
         .type = type,
         .slot = static_cast<int32_t>(reducer),
         .inputs = {terms, no_node, no_node, no_node},
         .immediate = static_cast<uint64_t>(place_in(graph_.spans, {x.shape, axes_, keeps_axes})),
         .shape = shape(keeps_axes)});
  }

  // The count of terms, as an f64.
  NodeId count() const {
    NodeId count = graph_.integer(ValueType::i64, 1);
    for (const int64_t code : reduced_)
      count = graph_.apply(Op::multiply, count, graph_.extent(code));
    return graph_.convert(count, f64);
  }

  NodeId integer_sum(bool keeps_axes = false) const {
    const Scalar total = is_integer(x.type.scalar) && !is_signed(x.type.scalar) ? u64 : i64;
    return reduce(Reducer::sum, graph_.convert(x.node, total), value_type_of(total), keeps_axes);
  }

  // What `/` makes of the terms, though that is f64 for bool, as in NumPy.
  Scalar float_type() const { return x.type.scalar == boolean ? f64 : as_float(x.type).scalar; }
  NodeId float_terms() const { return graph_.convert(x.node, widened(float_type())); }

  // That of float_terms(), as an f64.
  NodeId mean(bool keeps_axes = false) const {
    // A sum of short integers is exact too, and costs less.
    const NodeId sum = !is_float(x.type.scalar) && bytes_of(x.type.scalar) <= 2
                           ? graph_.convert(integer_sum(keeps_axes), f64)
                           : reduce(Reducer::exact_sum, float_terms(), ValueType::f64, keeps_axes);
    return graph_.apply(Op::divide, sum, count());
  }

  // Of 64-bit integers, which no f64 holds: the exact sum, rounded once to an f64. Each third of
  // their bits has a sum of its own, which has room for 2^41 terms.
  NodeId long_integer_sum() const {
    const ValueType type = value_type_of(x.type.scalar);
    const auto with = [&](Op op, NodeId node, int64_t number) {
      return graph_.apply(op, node, graph_.integer(type, number));
    };
    const auto above = [&](NodeId node, int bits) { return with(Op::shift_right, node, bits); };
    const auto below = [&](NodeId node, int bits) {
      return with(Op::bit_and, node, (int64_t{1} << bits) - 1);
    };
    // Each sum carries into the next, and `rest` collects the bits that stay behind.
    NodeId top = graph_.integer(type, 0);
    NodeId rest = top;
    for (const int first : {0, 21, 42}) {
      const bool is_last = first == 42;
      const NodeId terms = is_last ? above(x.node, first) : below(above(x.node, first), 21);
      const NodeId sum = graph_.apply(Op::add, top, reduce(Reducer::sum, terms, type));
      const int width = is_last ? 53 - first : 21;
      rest = graph_.apply(Op::add, rest, with(Op::shift_left, below(sum, width), first));
      top = above(sum, width);
    }
    return graph_.apply(Op::fma, graph_.convert(top, f64), graph_.number(ValueType::f64, 0x1p53),
                        graph_.convert(rest, f64));
  }

private:
  // A simulation of one path would pass for a result.
  void refuse_forgotten_shape() const {
    if (graph_.call.shape == nullptr && call_.child(of_x).is_drawn &&
        call_.lowering.formula_shape_if_used() == no_axes)
      refuse(call_.expression.text, " is of one value, since nothing gives the draws a shape; ",
             "give shape=");
  }

  bool is_reduced(int axis) const {
    return (axes_ >> (graph_.codes(x.shape).size() - 1 - axis) & 1U) != 0;
  }

  void add_axis(const Value &value, int rank) {
    const int axis = checked_axis(call_.lowering.decided(value, "axis"), rank,
                                  text("a value of shape ", graph_.extents_of(x.shape)));
    if (is_reduced(axis)) refuse("axis ", axis, " is given twice");
    axes_ |= uint64_t{1} << (rank - 1 - axis);
  }

  ShapeId shape(bool keeps_axes) const {
    const Dims &whole = graph_.codes(x.shape);
    Dims kept;
    for (int axis = 0; axis < whole.size(); ++axis)
      if (!is_reduced(axis) || keeps_axes) kept.push_back(is_reduced(axis) ? 1 : whole[axis]);
    return graph_.shape_id(kept);
  }

  const Invocation &call_;
  Graph &graph_;
  uint64_t axes_ = 0;
  bool keeps_axes_ = false;
  Dims reduced_;
};

bool needs_odd_rounding(Scalar result) { return is_float(result) && result != f64; }

Value sum(const Invocation &call) {
  const Reducing over(call);
  const Scalar terms = over.x.type.scalar;
  if (over.x.type.adapts && call.graph.call.shape != nullptr && !call.graph.call.shape->empty())
    refuse("this is the sum of one number, which shape= does not repeat; multiply it by the count");
  if (!is_float(terms) && !is_float(call.dtype_or(of_own, terms))) {
    const NodeId total = over.integer_sum();
    const Scalar to = call.dtype_or(of_own, scalar_of(call.graph[total].type));
    return over.result(call.graph.convert(total, to), to);
  }
  const Scalar to = call.dtype_or(of_own, terms);
  const Reducer reducer = needs_odd_rounding(to) ? Reducer::exact_sum_to_odd : Reducer::exact_sum;
  return over.result(
      call.graph.convert(over.reduce(reducer, over.float_terms(), ValueType::f64), to), to);
}

Value mean(const Invocation &call) {
  const Reducing over(call);
  const Scalar to = call.dtype_or(of_own, over.float_type());
  const Scalar terms = over.x.type.scalar;
  const NodeId node = terms == i64 || terms == u64
                          ? call.graph.apply(Op::divide, over.long_integer_sum(), over.count())
                          : over.mean();
  return over.result(call.graph.convert(node, to), to);
}

// Far out, the square of an f64 mean's own rounding error would overflow. Deviations from such a
// mean are 0 or huge, so scaling them down by a power of two is exact.
NodeId scale_for(Graph &graph, NodeId mean) {
  const auto number = [&](double value) { return graph.number(ValueType::f64, value); };
  const NodeId is_far_out = graph.apply(Op::less, number(0x1p450), graph.apply(Op::abs, mean));
  return graph.apply(Op::select, is_far_out, number(0x1p-560), number(1));
}

// The deviations are from a rounded mean, so their own sum is not quite 0, and corrects for that.
Value spread(const Invocation &call) {
  Graph &graph = call.graph;
  const Reducing over(call);
  const Value ddof = call.number_or(of_own, 0);
  if (!graph.is_known(ddof.node)) refuse("ddof must follow from numbers alone");
  const Scalar to = over.float_type();
  const NodeId centre = graph.convert(over.mean(true), widened(to));
  const NodeId scale = to == f64 ? scale_for(graph, centre) : no_node;
  const NodeId deviation =
      scale == no_node
          ? graph.apply(Op::subtract, over.float_terms(), centre)
          : graph.apply(Op::fma, over.float_terms(), scale,
                        graph.apply(Op::negate, graph.apply(Op::multiply, centre, scale)));
  const NodeId total = over.reduce(Reducer::exact_sum, deviation, ValueType::f64);
  const NodeId squares = over.reduce(
      Reducer::exact_sum, graph.apply(Op::multiply, deviation, deviation), ValueType::f64);

  const NodeId zero = graph.number(ValueType::f64, 0);
  const NodeId greatest = graph.number(ValueType::f64, std::numeric_limits<double>::max());
  NodeId node = graph.apply(Op::multiply, total, graph.apply(Op::divide, total, over.count()));
  // If the squares overflow, the answer is infinite and not NaN.
  node = graph.apply(Op::subtract, squares, graph.apply(Op::minimum, node, greatest));
  node = graph.apply(Op::maximum, node, zero);
  const NodeId count = over.count();
  const NodeId freedom = graph.apply(Op::subtract, count, graph.convert(ddof.node, f64));
  node = graph.apply(Op::divide, node, graph.apply(Op::maximum, freedom, zero));
  const bool is_root = call.detail<bool>();
  if (is_root) node = graph.apply(Op::sqrt, node);
  if (scale != no_node) {
    // The same scale, in the result's shape.
    const NodeId divisor = scale_for(graph, over.mean());
    node = graph.apply(Op::divide, node, divisor);
    if (!is_root) node = graph.apply(Op::divide, node, divisor);
  }
  return over.result(graph.convert(node, to), to);
}

NodeId ordered_terms(const Invocation &call, const Reducing &over) {
  if (over.has_no_terms())
    refuse(call.expression.text, " needs at least one element, but the shape is ",
           call.graph.extents_of(over.x.shape));
  return over.x.type.scalar == boolean ? call.graph.convert(over.x.node, u32) : over.x.node;
}

Value extreme(const Invocation &call) {
  const Reducing over(call);
  const NodeId terms = ordered_terms(call, over);
  const NodeId node = over.reduce(call.detail<Reducer>(), terms, call.graph[terms].type);
  return over.result(call.graph.convert(node, widened(over.x.type.scalar)), over.x.type.scalar);
}

Value place_of_extreme(const Invocation &call) {
  if (call.has(of_axis) && call.child(of_axis).kind == ExpressionKind::tuple)
    refuse(call.expression.text, " takes one axis, or none for all of them");
  const Reducing over(call);
  return over.result(over.reduce(call.detail<Reducer>(), ordered_terms(call, over), ValueType::i64),
                     i64);
}

Value any_or_all(const Invocation &call) {
  Graph &graph = call.graph;
  const Reducing over(call);
  const auto reducer = call.detail<Reducer>();
  if (over.has_no_terms())
    return over.result(graph.constant(ValueType::boolean, word_of(reducer == Reducer::minimum)),
                       boolean);
  const NodeId terms = graph.convert(call.lowering.truth_of(over.x), u32);
  return over.result(graph.convert(over.reduce(reducer, terms, ValueType::u32), boolean), boolean);
}

Value partial_sum(const Invocation &call) {
  const Reducing over(call);
  if (!is_float(over.x.type.scalar))
    refuse("partial_sum takes floats; a sum of integers can be added up as it is");
  const NodeId terms = call.graph.convert(over.x.node, f64);
  Value value = over.result(over.reduce(Reducer::partial_sum, terms, ValueType::i64), i64);
  value.is_partial_sum = true;
  return value;
}

Value finish_sum(const Invocation &call) {
  const int32_t argument = call.lowering.argument_of(call.expression.children[0]);
  const Layout &layout = call.lowering.call.operands[argument].tensor().layout;
  if (layout.dtype != DAVIT_INT64 || layout.shape.empty() ||
      layout.shape.back() != exact_sum::partial_sum_words)
    refuse(named(call.child(0).text), " is ", layout.dtype, " of shape ", layout.shape,
           ", but partial sums are int64 with a last axis of ", exact_sum::partial_sum_words);
  const Scalar to = call.dtype_or(1, f64);
  if (!is_float(to)) refuse("dtype is ", dtype_of(to), ", but finish_sum gives a float");
  const ShapeId shape = call.lowering.shape_of({layout.shape.begin(), layout.shape.end() - 1});
  const View view{
      Source::argument, {OperandRole::partial_sums, i64}, argument, aligned_axes(layout.rank(), 1)};
  const NodeId total = call.graph.access(Op::load, ValueType::f64, view, shape, no_node, no_node,
                                         needs_odd_rounding(to) ? 1 : 0);
  return {call.graph.convert(total, to), {to}, shape};
}

constexpr std::string_view plain = "x, *, axis=, keepdims=";
constexpr std::string_view with_dtype = "x, *, axis=, keepdims=, dtype=";
constexpr std::string_view with_ddof = "x, *, axis=, keepdims=, ddof=";

constexpr Function functions[] = {
    row("sum", with_dtype, sum, 0),
    row("mean", with_dtype, mean, 0),
    row("var", with_ddof, spread, false),
    row("std", with_ddof, spread, true),
    row("min", plain, extreme, Reducer::minimum),
    row("max", plain, extreme, Reducer::maximum),
    row("argmin", plain, place_of_extreme, Reducer::arg_minimum),
    row("argmax", plain, place_of_extreme, Reducer::arg_maximum),
    row("any", plain, any_or_all, Reducer::maximum),
    row("all", plain, any_or_all, Reducer::minimum),
    row("partial_sum", plain, partial_sum, 0),
    row("finish_sum", "partial_sums, *, dtype=", finish_sum, 0),
};

} // namespace

std::span<const Function> reduction_functions() { return functions; }

} // namespace davit::formula
