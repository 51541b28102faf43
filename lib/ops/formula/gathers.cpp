// index(), and reading an argument at computed coordinates.
#include "ops/formula/lowering.hpp"

namespace davit::formula {
namespace {

constexpr ValueType i64 = ValueType::i64;

// The node's shape starts at its own axis.
Value index(const Invocation &call) {
  Graph &graph = call.graph;
  const ShapeId shape = call.lowering.formula_shape();
  const int rank = graph.codes(shape).size();
  if (rank == 0) refuse("index needs the formula's shape, which has no axes; give shape=");
  const int axis = checked_axis(call.lowering.decided(call[0], "axis"), rank,
                                text("the formula's shape ", graph.extents_of(shape)));
  View view{
      Source::coordinate, {OperandRole::counter}, 0, std::vector<int8_t>(rank, unmapped), true};
  view.axes[axis] = static_cast<int8_t>(rank - 1 - axis);
  Dims own(rank - axis, 1);
  own[0] = graph.codes(shape)[axis];
  return {graph.access(Op::counter, i64, view, graph.shape_id(own)), {Scalar::i64}, shape};
}

class Gather {
public:
  explicit Gather(const Invocation &call)
      : call_(call), lowering_(call.lowering), graph_(call.graph),
        argument_(lowering_.argument_of(call.expression.children[0])),
        layout_(lowering_.call.operands[argument_].tensor().layout),
        codes_(graph_.extents.codes_of(layout_.shape)) {}

  Value lower() {
    const int rank = layout_.rank();
    const auto count = std::ssize(call_.expression.children) - 1;
    if (count != rank)
      refuse(named(call_.child(0).text), " has shape ", layout_.shape, ", so it takes ", rank,
             rank == 1 ? " coordinate" : " coordinates", ", not ", count,
             count < rank ? "; write index(axis) for the others, or use take" : "");
    for (int axis = 0; axis < rank; ++axis)
      if (const Scalar scalar = call_[axis + 1].type.scalar; !is_integer(scalar))
        refuse("the coordinate on axis ", axis, " is ", dtype_of(scalar),
               ", but must be an integer; ",
               scalar == Scalar::boolean ? "for a mask, write where(mask, a, b)"
                                         : "cast it, as in int64(i)");
    const Scalar scalar = davit::scalar_of(layout_.dtype);
    const ShapeId shape = call_.shape();
    if (is_empty(graph_.codes(shape)) || lowering_.is_idle())
      return {graph_.constant(value_type_of(scalar), 0), {scalar}, shape};
    if (is_empty(codes_))
      fail(DAVIT_ERROR_OUT_OF_RANGE, named(call_.child(0).text), " has shape ", layout_.shape,
           ", so no coordinate is in range");

    View view{Source::argument,
              {OperandRole::read, scalar},
              argument_,
              std::vector<int8_t>(rank, unmapped)};
    NodeId offset = no_node;
    ShapeId folded = no_axes;
    for (int axis = 0; axis < rank; ++axis) {
      const Value coordinate = call_[axis + 1];
      if (const Node node = graph_[coordinate.node]; node.is(Op::counter)) {
        require_index_inside(node, axis);
        view.axes[axis] = std::ranges::max(graph_.views[node.slot].axes);
        view.follows_index = true;
        folded = graph_.broadcast(folded, node.shape);
        continue;
      }
      const NodeId step = offset_along(axis, coordinate);
      offset = offset == no_node ? step : graph_.apply(Op::add, offset, step);
      view.operand.role = OperandRole::gathered;
    }
    return {graph_.access(Op::load, value_type_of(scalar), view, folded, offset),
            {scalar},
            shape,
            true};
  }

private:
  Site site_of(int axis) const {
    return {.code = DAVIT_ERROR_OUT_OF_RANGE,
            .before = "the coordinate ",
            .after = text(" is out of range for axis ", axis, " of ", named(call_.child(0).text),
                          ", whose extent is "),
            .extent = codes_[axis]};
  }

  void require_index_inside(const Node &counter, int axis) {
    const int rank = graph_.codes(lowering_.formula_shape()).size();
    const Dims &own = graph_.codes(counter.shape);
    NodeId last = graph_.apply(Op::subtract, graph_.extent(own[0]), graph_.integer(i64, 1));
    if (lowering_.call.shard != nullptr)
      last = graph_.apply(Op::add, last, graph_.input(i64, Input::origin, rank - own.size()));
    lowering_.checked(last, graph_.apply(Op::less, last, graph_.extent(codes_[axis])), last,
                      site_of(axis));
  }

  NodeId offset_along(int axis, const Value &coordinate) {
    const NodeId zero = graph_.integer(i64, 0);
    const NodeId extent = graph_.extent(codes_[axis]);
    NodeId place = graph_.convert(coordinate.node, Scalar::i64);
    NodeId is_inside = no_node;
    if (!is_signed(coordinate.type.scalar) || is_natural(place)) {
      is_inside = is_below(place, extent);
    } else {
      const NodeId is_reached =
          graph_.apply(Op::less_equal, graph_.apply(Op::negate, extent), place);
      is_inside = graph_.apply(Op::bit_and, is_reached, graph_.apply(Op::less, place, extent));
      const NodeId is_negative = graph_.apply(Op::less, place, zero);
      place = graph_.apply(Op::select, is_negative, graph_.apply(Op::add, place, extent), place);
      // One comparison does as well, but its range is not seen so closely.
      if (!graph_.always(is_inside)) is_inside = is_below(place, extent);
    }
    if (!graph_.always(is_inside))
      place = lowering_.checked(graph_.apply(Op::select, is_inside, place, zero), is_inside,
                                coordinate.node, site_of(axis));
    const NodeId stride = graph_.input(i64, Input::stride, argument_, axis);
    // A product of 64 bits takes a GPU several instructions.
    const bool is_unit = axis == layout_.rank() - 1 &&
                         graph_.always(graph_.apply(Op::equal, stride, graph_.integer(i64, 1)));
    return is_unit ? place : graph_.apply(Op::multiply, place, stride);
  }

  // The host wraps a number at no cost, so its sign makes no other program.
  bool is_natural(NodeId place) {
    return !graph_.is_known(place) &&
           graph_.always(graph_.apply(Op::less_equal, graph_.integer(i64, 0), place));
  }

  NodeId is_below(NodeId place, NodeId extent) {
    const NodeId bits = graph_.convert(place, Scalar::u64);
    return graph_.apply(Op::less, bits, graph_.convert(extent, Scalar::u64));
  }

  const Invocation &call_;
  Lowering &lowering_;
  Graph &graph_;
  const int32_t argument_;
  const Layout &layout_;
  const Dims codes_;
};

constexpr Function functions[] = {row("index", "axis", index, 0)};

} // namespace

Value lower_gather(const Invocation &call) { return Gather(call).lower(); }

std::span<const Function> coordinate_functions() { return functions; }

} // namespace davit::formula
