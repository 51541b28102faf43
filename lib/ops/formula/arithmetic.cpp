// The operators, and the functions that work element by element.
#include "ops/formula/lowering.hpp"

#include <limits>

namespace davit::formula {
namespace {

constexpr Type plain_integer{Scalar::i64, true};

std::string_view name_of(const Invocation &call) {
  const std::string_view key = call.expression.text;
  return key == "-x" ? "-" : key;
}

[[noreturn]] void refuse_bools(const Invocation &call) {
  refuse(name_of(call),
         " is not defined for bool; cast first, as in int32(x), or use and, or, not");
}

Type common_type(const Invocation &call) {
  Type type = call[0].type;
  for (size_t parameter = 1; call.has(parameter); ++parameter)
    type = promoted(type, call[parameter].type);
  return type;
}

// Among plain numbers, true and false are 1 and 0.
Type arithmetic_type(const Invocation &call) {
  const Type type = common_type(call);
  return type.adapts && !is_float(type.scalar) ? plain_integer : type;
}

uint64_t require_no_overflow(int32_t detail, const Words &inputs) {
  const Wide a = value_in<int64_t>(inputs[0]);
  const Wide b = value_in<int64_t>(inputs[1]);
  const auto fits = [](Wide number) { return number >= INT64_MIN && number <= INT64_MAX; };
  Wide exact = 0;
  switch (static_cast<Op>(detail)) {
  case Op::add: exact = a + b; break;
  case Op::subtract: exact = a - b; break;
  case Op::multiply: exact = a * b; break;
  case Op::negate:
  case Op::abs: exact = -a; break;
  case Op::floor_divide: exact = b == -1 ? -a : 0; break;
  case Op::shift_left: exact = b < 0 ? 0 : a * (Wide{1} << std::min<Wide>(b, 64)); break;
  case Op::power:
    exact = 1;
    for (int factors = 0; factors < std::min<Wide>(b, 64) && fits(exact); ++factors) exact *= a;
    break;
  default: break;
  }
  if (!fits(exact))
    refuse("this integer does not fit int64; make it a float by writing one side as 2.0 is");
  return 1;
}

// Refuses an overflow among numbers that the host knows.
NodeId apply_in(Graph &graph, Type type, Op op, NodeId a, NodeId b, NodeId c = no_node,
                int32_t slot = 0) {
  if (type == plain_integer && graph.is_known(a) && (b == no_node || graph.is_known(b)))
    graph.decide(
        graph.compute(require_no_overflow, static_cast<int32_t>(op), ValueType::boolean, {a, b}));
  return graph.apply(op, a, b, c, slot);
}

// Of all the call's values, in that type. Narrow integers wrap.
Value applied(const Invocation &call, Op op, Type type, int32_t slot = 0) {
  const ShapeId shape = call.shape();
  Graph &graph = call.graph;
  std::array<NodeId, 3> inputs{no_node, no_node, no_node};
  for (size_t parameter = 0; call.has(parameter); ++parameter)
    inputs[parameter] = call.lowering.promote(call[parameter], type.scalar);
  const NodeId node = apply_in(graph, type, op, inputs[0], inputs[1], inputs[2], slot);
  const bool stays_within = op == Op::minimum || op == Op::maximum || op == Op::modulo ||
                            op == Op::shift_right || op == Op::bit_and || op == Op::bit_or ||
                            op == Op::bit_xor;
  return {is_integer(type.scalar) && !stays_within ? graph.convert(node, type.scalar) : node, type,
          shape};
}

// What the operation is for bools, if they have it.
std::optional<Op> for_bools(Op op) {
  if (op == Op::add || op == Op::maximum) return Op::bit_or;
  if (op == Op::multiply || op == Op::minimum) return Op::bit_and;
  return std::nullopt;
}

Value arithmetic(const Invocation &call) {
  const auto op = call.detail<Op>();
  const Type type = arithmetic_type(call);
  if (type.scalar != Scalar::boolean) return applied(call, op, type);
  if (op == Op::abs) return call.result(call[0].node, type);
  const std::optional<Op> logical = for_bools(op);
  if (!logical) refuse_bools(call);
  return applied(call, *logical, type);
}

Value identity(const Invocation &call) { return call.result(call[0].node, call[0].type); }

Type float_type(const Invocation &call) {
  return call.has(1) ? promoted_to_float(call[0].type, call[1].type) : as_float(call[0].type);
}

Value of_floats(const Invocation &call) {
  if (call.has(1) && call[0].type.scalar == Scalar::boolean &&
      arithmetic_type(call).scalar == Scalar::boolean)
    refuse_bools(call);
  return applied(call, call.detail<Op>(), float_type(call));
}

Value math(const Invocation &call) {
  return applied(call, Op::function, float_type(call), call.detail<int32_t>());
}

Value rounding(const Invocation &call) {
  const Type type = call[0].type;
  return is_float(type.scalar) ? applied(call, call.detail<Op>(), type) : identity(call);
}

Value power(const Invocation &call) {
  Graph &graph = call.graph;
  const Type type = arithmetic_type(call);
  if (type.scalar == Scalar::boolean) refuse_bools(call);
  if (is_float(type.scalar)) return math(call);
  const Value exponent = call[1];
  if (graph.always(call.lowering.fits(exponent, Scalar::u64)))
    return applied(call, Op::power, type);
  if (type.adapts) return math(call);
  if (graph.is_known(exponent.node))
    refuse("an integer cannot be raised to a negative power; cast it, as in float32(x)");

  // Read as unsigned, the exponent is right for the bases 1 and -1 alone.
  Value value = applied(call, Op::power, type);
  const ValueType held = value_type_of(type.scalar);
  const NodeId size = graph.apply(Op::abs, call.lowering.promote(call[0], type.scalar));
  const NodeId is_unit = graph.apply(Op::equal, size, graph.integer(held, 1));
  const NodeId is_whole =
      graph.apply(Op::bit_or, is_unit, call.lowering.fits(exponent, Scalar::u64));
  value.node = graph.apply(Op::select, is_whole, value.node, graph.integer(held, 0));
  return value;
}

Value bitwise(const Invocation &call) {
  const auto op = call.detail<Op>();
  const bool shifts = op == Op::shift_left || op == Op::shift_right;
  Type type = common_type(call);
  if (type.scalar == Scalar::boolean && shifts) type = arithmetic_type(call);
  if (is_float(type.scalar))
    refuse(name_of(call), " takes integers", shifts ? "" : " or bool", ", but this is ",
           dtype_of(type.scalar), shifts ? "" : "; put comparisons in brackets: (a < b) & (c < d)");
  if (type.scalar == Scalar::boolean && shifts) refuse_bools(call);
  return applied(call, op, type);
}

Type truth_type(const Invocation &call) {
  return {Scalar::boolean, call[0].type.adapts && (!call.has(1) || call[1].type.adapts)};
}

Value logical(const Invocation &call) {
  const ShapeId shape = call.shape();
  const NodeId a = call.lowering.truth_of(call[0]);
  const NodeId b = call.has(1) ? call.lowering.truth_of(call[1]) : no_node;
  return {call.graph.apply(call.detail<Op>(), a, b), truth_type(call), shape};
}

template <size_t First>
Value comparison(const Invocation &call) {
  const ShapeId shape = call.shape();
  return {call.lowering.compare(call.detail<Op>(), call[First], call[1 - First]), truth_type(call),
          shape};
}

enum class Class : uint8_t { nan, infinite, finite };

Value classify(const Invocation &call) {
  Graph &graph = call.graph;
  const auto wanted = call.detail<Class>();
  const NodeId x = call[0].node;
  const ValueType type = graph[x].type;
  NodeId answer = graph.constant(ValueType::boolean, word_of(wanted == Class::finite));
  if (is_float(type) && wanted == Class::nan) {
    answer = graph.apply(Op::not_equal, x, x);
  } else if (is_float(type)) {
    const NodeId infinity = graph.number(type, std::numeric_limits<double>::infinity());
    answer = graph.apply(wanted == Class::finite ? Op::less : Op::equal, graph.apply(Op::abs, x),
                         infinity);
  }
  return call.result(answer, truth_type(call));
}

Value where(const Invocation &call) {
  const ShapeId shape = call.shape();
  Type type = promoted(call[1].type, call[2].type);
  type.adapts = type.adapts && call[0].type.adapts;
  const NodeId condition = call.lowering.truth_of(call[0]);
  const NodeId a = call.lowering.promote(call[1], type.scalar);
  const NodeId b = call.lowering.promote(call[2], type.scalar);
  return {call.graph.apply(Op::select, condition, a, b), type, shape};
}

// second(first(a, b), c).
Value in_two_steps(const Invocation &call, Op first, Op second) {
  const ShapeId shape = call.shape();
  const Type type = arithmetic_type(call);
  if (type.scalar == Scalar::boolean) {
    first = for_bools(first).value_or(first);
    second = for_bools(second).value_or(second);
  }
  NodeId node = call.lowering.promote(call[0], type.scalar);
  node = apply_in(call.graph, type, first, node, call.lowering.promote(call[1], type.scalar));
  node = apply_in(call.graph, type, second, node, call.lowering.promote(call[2], type.scalar));
  return {node, type, shape};
}

Value clip(const Invocation &call) { return in_two_steps(call, Op::maximum, Op::minimum); }

Value fused_multiply_add(const Invocation &call) {
  const Type type = arithmetic_type(call);
  if (is_float(type.scalar)) return applied(call, Op::fma, type);
  Value value = in_two_steps(call, Op::multiply, Op::add);
  value.node = call.graph.convert(value.node, type.scalar);
  return value;
}

Value sign(const Invocation &call) {
  Graph &graph = call.graph;
  const Type type = arithmetic_type(call);
  if (type.scalar == Scalar::boolean) refuse_bools(call);
  const NodeId x = call.lowering.promote(call[0], type.scalar);
  const ValueType held = graph[x].type;
  const NodeId zero = graph.integer(held, 0);
  // The sum is +0 for either zero, and keeps a NaN.
  NodeId node = graph.apply(Op::add, x, zero);
  if (is_float(held) || is_signed(held)) {
    const NodeId is_negative = graph.apply(Op::less, x, zero);
    node = graph.apply(Op::select, is_negative, graph.integer(held, -1), node);
  }
  const NodeId is_positive = graph.apply(Op::less, zero, x);
  return call.result(graph.apply(Op::select, is_positive, graph.integer(held, 1), node), type);
}

Value cast(const Invocation &call) {
  const Scalar to = call.expression.scalar;
  return call.result(call.graph.convert(call[0].node, to), {to});
}

constexpr std::string_view one = "x";
constexpr std::string_view two = "a, b";

constexpr Function functions[] = {row("+", two, arithmetic, Op::add),
                                  row("-", two, arithmetic, Op::subtract),
                                  row("*", two, arithmetic, Op::multiply),
                                  row("//", two, arithmetic, Op::floor_divide),
                                  row("%", two, arithmetic, Op::modulo),
                                  row("/", two, of_floats, Op::divide),
                                  row("**", two, power, MathFunction::pow),
                                  row("-x", one, arithmetic, Op::negate),
                                  row("+x", one, identity, 0),
                                  row("&", two, bitwise, Op::bit_and),
                                  row("|", two, bitwise, Op::bit_or),
                                  row("~", one, bitwise, Op::bit_not),
                                  row("<<", two, bitwise, Op::shift_left),
                                  row(">>", two, bitwise, Op::shift_right),
                                  row("bitwise_xor", two, bitwise, Op::bit_xor),
                                  row("and", two, logical, Op::bit_and),
                                  row("or", two, logical, Op::bit_or),
                                  row("not", one, logical, Op::bit_not),
                                  row("==", two, comparison<0>, Op::equal),
                                  row("!=", two, comparison<0>, Op::not_equal),
                                  row("<", two, comparison<0>, Op::less),
                                  row("<=", two, comparison<0>, Op::less_equal),
                                  row(">", two, comparison<1>, Op::less),
                                  row(">=", two, comparison<1>, Op::less_equal),
                                  row("where", "condition, a, b", where, 0),
                                  row("minimum", two, arithmetic, Op::minimum),
                                  row("maximum", two, arithmetic, Op::maximum),
                                  row("clip", "x, low, high", clip, 0),
                                  row("abs", one, arithmetic, Op::abs),
                                  row("sign", one, sign, 0),
                                  row("floor", one, rounding, Op::floor),
                                  row("ceil", one, rounding, Op::ceil),
                                  row("round", one, rounding, Op::round),
                                  row("trunc", one, rounding, Op::trunc),
                                  row("fma", "a, b, c", fused_multiply_add, 0),
                                  row("isnan", one, classify, Class::nan),
                                  row("isinf", one, classify, Class::infinite),
                                  row("isfinite", one, classify, Class::finite),
                                  row("sqrt", one, of_floats, Op::sqrt),
#define DAVIT_ROW(name, arity)                                                                 \
  row(#name, (arity) == 1 ? one : two, MathFunction::name == MathFunction::pow ? power : math, \
      MathFunction::name),
                                  DAVIT_MATH_FUNCTIONS(DAVIT_ROW)
#undef DAVIT_ROW
};

constexpr Function casts = row("", one, cast, 0);

} // namespace

std::span<const Function> arithmetic_functions() { return functions; }
const Function &cast_function() { return casts; }

} // namespace davit::formula
