// The draws. With numbers for parameters, each has the checks and the bits of the library's own.
// A row's first parameter is the generator, and its last the dtype.
#include "ops/formula/drawing.hpp"

namespace davit::formula {
namespace {

using enum Scalar;
using ops::Distribution;

Dtype dtype_in(int32_t detail) { return dtype_of(static_cast<Scalar>(detail)); }

Value bits(const Invocation &call) {
  const Drawing draw(call);
  Distribution::bits(draw.dtype);
  const NodeId node = draw.top_bits(8 * bytes_of(draw.scalar));
  return draw.result(
      call.graph.convert(node, is_signed(draw.scalar) ? draw.scalar : widened(draw.scalar)));
}

using Range = numeric::Uniform<NodeId>;

template <size_t Field>
uint64_t uniform_field(int32_t detail, const Words &inputs) {
  const Dtype dtype = dtype_in(detail);
  const DrawParameters given =
      Distribution::uniform(dtype, value_in<double>(inputs[0]), value_in<double>(inputs[1]))
          .parameters;
  const auto field = [](const auto &range) {
    return word_of(std::array{range.low, range.width, range.least, range.greatest}[Field]);
  };
  return dtype == DAVIT_FLOAT64 ? field(given.uniform64) : field(given.uniform32);
}

Range range_of_numbers(Graph &graph, const Drawing &draw, const Value &low, const Value &high) {
  const auto field = [&](HostFunction function) {
    return graph.compute(function, static_cast<int32_t>(draw.scalar), value_type_of(draw.real),
                         {graph.convert(low.node, f64), graph.convert(high.node, f64)});
  };
  const Range range{field(uniform_field<0>), field(uniform_field<1>), field(uniform_field<2>),
                    field(uniform_field<3>)};
  // This keeps the check, even if the draw is not used.
  graph.decide(graph.apply(Op::less_equal, range.least, range.greatest));
  return range;
}

// As numeric::uniform_from().
Range range_of_values(Graph &graph, const Drawing &draw, const Value &low, const Value &high) {
  const NodeId start = graph.convert(low.node, draw.real);
  const NodeId stop = graph.convert(high.node, draw.real);
  NodeId least = graph.apply(Op::negate, start);
  if (!draw.is_wide && as_float(low.type).scalar == f64) {
    const NodeId has_dropped =
        graph.apply(Op::less, graph.convert(start, f64), graph.convert(low.node, f64));
    least = graph.apply(Op::select, has_dropped, next_down(graph, least), least);
  }
  least = graph.apply(Op::negate, rounded_down(graph, least, draw.scalar));
  const NodeId below = next_down(graph, graph.convert(stop, draw.scalar));
  return {start, graph.apply(Op::subtract, stop, start), least,
          rounded_down(graph, below, draw.scalar)};
}

Value uniform(const Invocation &call) {
  Graph &graph = call.graph;
  const Drawing draw(call);
  Distribution::uniform(draw.dtype, 0, 1);
  const Value low = draw.parameter(0);
  const Value high = draw.parameter(1);
  const bool has_numbers = graph.is_known(low.node) && graph.is_known(high.node);
  const Range range = (has_numbers ? range_of_numbers : range_of_values)(graph, draw, low, high);

  const ValueType type = value_type_of(draw.real);
  const NodeId steps = graph.convert(draw.top_bits(draw.is_wide ? 53 : 24), draw.real);
  NodeId node =
      graph.apply(Op::multiply, steps, graph.number(type, draw.is_wide ? 0x1p-53 : 0x1p-24));
  const NodeId one = graph.number(type, 1);
  if (!graph.is_constant(range.low, 0) || range.width != one || bytes_of(draw.scalar) == 2 ||
      range.greatest != next_down(graph, one)) {
    node = graph.apply(Op::fma, node, range.width, range.low);
    node = graph.apply(Op::minimum, graph.apply(Op::maximum, node, range.least), range.greatest);
  }
  node = rounded_down(graph, node, draw.scalar);
  if (has_numbers) return draw.result(node);

  const auto is_finite = [&](const Value &bound, const char *name) {
    const NodeId held = graph.convert(graph.convert(bound.node, draw.real), draw.scalar);
    if (graph.is_known(held) && !graph.always(draw.is_finite(held)))
      refuse(name, " must be finite in ", draw.dtype);
    return draw.is_finite_in_dtype(bound);
  };
  return draw.result_or_nan(
      node,
      draw.all_of({is_finite(low, "low"), is_finite(high, "high"), draw.is_finite(range.width),
                   graph.apply(Op::less_equal, range.least, range.greatest)}));
}

uint64_t check_normal(int32_t detail, const Words &inputs) {
  Distribution::normal(dtype_in(detail), value_in<double>(inputs[0]), value_in<double>(inputs[1]));
  return 1;
}

Value normal(const Invocation &call) {
  Graph &graph = call.graph;
  const Drawing draw(call);
  const Value mean = draw.parameter(0);
  const Value deviation = draw.parameter(1);
  graph.decide(graph.compute(check_normal, static_cast<int32_t>(draw.scalar), ValueType::boolean,
                             {draw.number(mean, 0), draw.number(deviation, 1)}));
  const auto working = [&](const Value &value) {
    return graph.convert(graph.is_known(value.node) ? draw.number(value, 0) : value.node,
                         draw.real);
  };
  const NodeId scale = working(deviation);
  const NodeId shift = working(mean);
  const NodeId standard = draw.sample(Op::draw_normal, value_type_of(draw.real));
  const NodeId node = graph.convert(graph.apply(Op::fma, standard, scale, shift), draw.scalar);
  const NodeId is_signed_right =
      graph.is_known(scale)
          ? graph.constant(ValueType::boolean, 1)
          : call.lowering.compare(Op::less_equal, {graph.integer(ValueType::i64, 0), {i64, true}},
                                  deviation);
  return draw.result_or_nan(node,
                            draw.all_of({draw.is_finite_in_dtype(mean),
                                         draw.is_finite_in_dtype(deviation), is_signed_right}));
}

Value integers(const Invocation &call) {
  Graph &graph = call.graph;
  Lowering &lowering = call.lowering;
  const Drawing draw(call);
  Distribution::bits(draw.dtype);
  Value low = call[1];
  const Value high = call[2];
  if (is_float(low.type.scalar) || is_float(high.type.scalar))
    refuse("low and high must be integers");
  const bool has_endpoint = call.has(3) && lowering.decided(call[3], "endpoint") != 0;
  const Scalar wide = high.type.scalar == u64 ? u64 : i64;
  Value last = high;
  if (!has_endpoint)
    last = {graph.apply(Op::subtract, graph.convert(high.node, wide),
                        graph.integer(value_type_of(wide), 1)),
            {wide}};

  const std::string holds = text(", which is outside ", draw.dtype);
  NodeId first = lowering.checked(
      low.node, lowering.compare(has_endpoint ? Op::less_equal : Op::less, low, high), low.node,
      {.before = "the range is empty, as low is ",
       .after = has_endpoint ? ", which is above high" : ", which is not below high"});
  first = lowering.checked(first, lowering.fits(low, draw.scalar), low.node,
                           {.before = "low is ", .after = holds});
  first = lowering.checked(first, lowering.fits(last, draw.scalar), last.node,
                           {.before = "the highest value is ", .after = holds});

  const Scalar word = scalar_of(draw.word);
  const NodeId top = graph.convert(last.node, word);
  const NodeId span = graph.apply(Op::subtract, top, graph.convert(first, word));
  const NodeId steps =
      graph.convert(draw.sample(Op::draw_integer, draw.word, span), widened(draw.scalar));
  return draw.result(graph.apply(Op::add, steps, graph.convert(first, widened(draw.scalar))));
}

uint64_t check_bernoulli(int32_t detail, const Words &inputs) {
  Distribution::bernoulli(dtype_in(detail), value_in<double>(inputs[0]));
  return 1;
}

Value bernoulli(const Invocation &call) {
  Graph &graph = call.graph;
  const Drawing draw(call);
  const Value given = call[1];
  graph.decide(graph.compute(check_bernoulli, static_cast<int32_t>(draw.scalar), ValueType::boolean,
                             {draw.number(given, 0)}));
  const NodeId p = graph.convert(given.node, widened(as_float(given.type).scalar));
  const NodeId zero = graph.number(graph[p].type, 0);
  const NodeId one = graph.number(graph[p].type, 1);
  const NodeId threshold =
      graph.convert(graph.apply(Op::multiply, p, graph.number(graph[p].type, 0x1p32)), u32);
  NodeId node = graph.apply(Op::less, graph.convert(draw.top_bits(32), u32), threshold);
  node = graph.convert(graph.apply(Op::bit_or, node, graph.apply(Op::equal, p, one)),
                       widened(draw.scalar));
  if (graph.is_known(p)) return draw.result(node);
  const NodeId is_valid =
      draw.all_of({graph.apply(Op::less_equal, zero, p), graph.apply(Op::less_equal, p, one)});
  if (is_float(draw.scalar)) return draw.result_or_nan(node, is_valid);
  return draw.result(call.lowering.checked(node, is_valid, no_node,
                                           {.before = "an element of p is not from 0 to 1"}));
}

using Lower = Value (*)(const Invocation &);

// Null for a distribution that no formula can draw.
Lower lowering_of(std::string_view name) {
  constexpr std::pair<std::string_view, Lower> own[] = {
      {"bits", bits},         {"uniform", uniform},     {"normal", normal},
      {"integers", integers}, {"bernoulli", bernoulli},
  };
  for (const auto &[own_name, lower] : own)
    if (own_name == name) return lower;
  for (const SamplerTraits &sampler : all_samplers())
    if (sampler.name == name) return lower_sampled_draw;
  return nullptr;
}

// The detail is the place in ops::distribution_rows().
std::vector<Function> list_functions() {
  std::vector<Function> functions;
  const auto rows = ops::distribution_rows();
  for (size_t index = 0; index < rows.size(); ++index) {
    const Lower lower = lowering_of(rows[index].name);
    if (lower == nullptr) continue;
    std::string parameters = "rng, ";
    for (const auto &[name, allowed, usual] : rows[index].parameters())
      parameters += text(name, usual == numeric::samplers::no_default ? ", " : "=, ");
    functions.push_back(row(rows[index].name, interned(parameters + "*, dtype="), lower, index));
  }
  return functions;
}

} // namespace

// The product is just over half a last place, or under a whole one, and where that underflows the
// least subnormal takes over.
NodeId next_down(Graph &graph, NodeId x) {
  const ValueType type = graph[x].type;
  const bool is_f64 = type == ValueType::f64;
  const NodeId step = graph.number(type, is_f64 ? -0x1.0000000000001p-53 : -0x1.000002p-24);
  const NodeId normal = graph.apply(Op::fma, graph.apply(Op::abs, x), step, x);
  return graph.apply(Op::minimum, normal, graph.apply(Op::subtract, x, graph.constant(type, 1)));
}

NodeId rounded_down(Graph &graph, NodeId x, Scalar to) {
  if (bytes_of(to) != 2) return x;
  return graph.apply(Op::round_down, x, no_node, no_node, static_cast<int32_t>(to));
}

std::span<const Function> draw_functions() {
  static const auto &functions = *new std::vector<Function>(list_functions());
  return functions;
}

} // namespace davit::formula
