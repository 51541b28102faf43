// The draws of numeric/samplers/list.hpp. The host checks the parameters that are numbers, and the
// sampler itself the others.
#include "ops/formula/drawing.hpp"

#include <davit/numeric/samplers/sample.hpp>

#include <limits>

namespace davit::formula {
namespace {

using enum Scalar;
using numeric::samplers::Allowed;
using numeric::samplers::Parameter;

std::string requirement(Allowed allowed) {
  using namespace numeric::samplers;
  switch (allowed) {
  case Allowed::finite: return "finite";
  case Allowed::not_negative: return "finite and not negative";
  case Allowed::positive: return "finite and above 0";
  case Allowed::lower_bound: return "below infinity";
  case Allowed::upper_bound: return "above minus infinity";
  case Allowed::probability: return "from 0 to 1";
  case Allowed::rate: return text("from 0 to ", most_rate);
  case Allowed::trials: return "a whole number from 0 to 2^53 - 1";
  default: return text("from ", least_chance, " to 1");
  }
}

bool is_allowed(Allowed allowed, double value) {
  return numeric::samplers::is_allowed(allowed, numeric::samplers::Single<double>(value));
}

bool is_bound(Allowed allowed) {
  return allowed == Allowed::lower_bound || allowed == Allowed::upper_bound;
}

// What the host's functions are told of a parameter.
struct Detail {
  Sampler sampler;
  uint8_t index;
  // Of the draw, or f64 for counts.
  Scalar scalar;
  uint8_t unused = 0;

  const SamplerTraits &traits() const { return all_samplers()[static_cast<size_t>(sampler)]; }
  const Parameter &parameter(int later = 0) const { return traits().parameters[index + later]; }

  double working(double given, int later = 0) const {
    using numeric::samplers::working_parameter;
    const Allowed allowed = parameter(later).allowed;
    if (scalar == f16) return working_parameter<numeric::Float16>(allowed, given);
    if (scalar == bf16) return working_parameter<numeric::BFloat16>(allowed, given);
    return scalar == f32 ? working_parameter<float>(allowed, given) : given;
  }
};

uint64_t checked_number(int32_t code, const Words &inputs) {
  const auto detail = std::bit_cast<Detail>(code);
  const auto &[name, allowed, usual] = detail.parameter();
  const auto given = value_in<double>(inputs[0]);
  if (!is_allowed(allowed, given))
    refuse(name, " is ", given, ", but must be ", requirement(allowed));
  const double working = detail.working(given);
  if (!is_allowed(allowed, working))
    refuse(name, " is ", given, ", but must be ", requirement(allowed), " in ",
           dtype_of(is_bound(allowed) ? detail.scalar : f32));
  return detail.scalar == f64 ? word_of(working) : word_of(static_cast<float>(working));
}

uint64_t check_bounds(int32_t code, const Words &inputs) {
  const auto detail = std::bit_cast<Detail>(code);
  const auto low = value_in<double>(inputs[0]);
  const auto high = value_in<double>(inputs[1]);
  if (low < high && detail.working(low) <= detail.working(high, 1)) return 1;
  refuse(detail.parameter().name, " is ", low, " and ", detail.parameter(1).name, " is ", high,
         ", but that range is empty", low < high ? text(" in ", dtype_of(detail.scalar)) : "");
}

// Whether every count fits.
uint64_t always_fits(int32_t code, const Words &inputs) {
  const auto detail = std::bit_cast<Detail>(code);
  const double given[] = {value_in<double>(inputs[0]), value_in<double>(inputs[1])};
  return detail.traits().most(given) <= static_cast<double>(greatest_of(detail.scalar)) ? 1 : 0;
}

class SampledDraw {
public:
  SampledDraw(const Invocation &call, Sampler sampler)
      : call_(call), graph_(call.graph), draw_(call), sampler_(sampler),
        traits_(all_samplers()[static_cast<size_t>(sampler)]),
        working_(traits_.gives_counts() ? f64 : draw_.real) {}

  Value lower() && {
    if (traits_.gives_counts() ? !is_integer(draw_.scalar) : !draw_.dtype.is_wide_float())
      fail(DAVIT_ERROR_UNSUPPORTED, "the dtype is ", draw_.dtype, ", but ", traits_.name, " needs ",
           traits_.gives_counts() ? "an integer type" : "float16, bfloat16, float32 or float64");
    for (size_t index = 0; index < traits_.parameters.size(); ++index) read_parameter(index);
    for (size_t index = 0; index < traits_.parameters.size(); ++index)
      if (traits_.parameters[index].allowed == Allowed::lower_bound) require_range(index);
    const ValueType type = traits_.gives_counts() ? ValueType::i64 : value_type_of(working_);
    NodeId node = draw_.sample(sampler_, type, parameters_);
    if (traits_.gives_counts()) node = checked_count(node);
    return draw_.result(graph_.convert(node, draw_.scalar));
  }

private:
  int32_t detail(size_t index, Scalar scalar) const {
    return std::bit_cast<int32_t>(Detail{sampler_, static_cast<uint8_t>(index), scalar});
  }

  void read_parameter(size_t index) {
    const Value value = draw_.parameter(index);
    const Allowed allowed = traits_.parameters[index].allowed;
    NodeId node = no_node;
    if (graph_.is_known(value.node)) {
      node =
          graph_.compute(checked_number, detail(index, traits_.gives_counts() ? f64 : draw_.scalar),
                         value_type_of(working_), {graph_.convert(value.node, f64)});
      // This keeps the check, even if the draw is not used.
      graph_.decide(graph_.apply(Op::equal, node, node));
    } else {
      node = is_bound(allowed) ? inward(value, allowed == Allowed::lower_bound)
                               : graph_.convert(value.node, working_);
      bad_elements_ += text(bad_elements_.empty() ? "" : ", or ", "an element of ",
                            traits_.parameters[index].name, " is not ", requirement(allowed));
    }
    parameters_.push_back(node);
  }

  // As numeric::samplers::working_parameter().
  NodeId inward(const Value &bound, bool is_lower) {
    const auto mirrored = [&](NodeId x) { return is_lower ? graph_.apply(Op::negate, x) : x; };
    NodeId node = mirrored(graph_.convert(bound.node, working_));
    if (working_ == f32 && as_float(bound.type).scalar == f64) {
      const NodeId has_risen = graph_.apply(Op::less, mirrored(graph_.convert(bound.node, f64)),
                                            graph_.convert(node, f64));
      const NodeId greatest = graph_.number(ValueType::f32, std::numeric_limits<float>::max());
      const NodeId below = graph_.apply(Op::select, graph_.apply(Op::less, greatest, node),
                                        greatest, next_down(graph_, node));
      node = graph_.apply(Op::select, has_risen, below, node);
    }
    const NodeId narrow = rounded_down(graph_, node, draw_.scalar);
    if (narrow != node) node = graph_.apply(Op::select, draw_.is_finite(node), narrow, node);
    return mirrored(node);
  }

  // The sampler allows equal bounds, since moving them inward can make them so.
  void require_range(size_t index) {
    const Value low = draw_.parameter(index);
    const Value high = draw_.parameter(index + 1);
    if (graph_.is_known(low.node) && graph_.is_known(high.node)) {
      graph_.decide(
          graph_.compute(check_bounds, detail(index, draw_.scalar), ValueType::boolean,
                         {graph_.convert(low.node, f64), graph_.convert(high.node, f64)}));
      return;
    }
    const Scalar common = std::max(working_, promoted_to_float(low.type, high.type).scalar);
    const NodeId is_range = graph_.apply(Op::less, graph_.convert(low.node, widened(common)),
                                         graph_.convert(high.node, widened(common)));
    const NodeId nan =
        graph_.number(value_type_of(working_), std::numeric_limits<double>::quiet_NaN());
    parameters_[index] = graph_.apply(Op::select, is_range, parameters_[index], nan);
  }

  // With numbers that cannot give too large a count, there is no check, and so no wait for a GPU.
  NodeId checked_count(NodeId count) {
    const auto integer = [&](Wide value) {
      return graph_.integer(ValueType::i64, static_cast<int64_t>(value));
    };
    NodeId node = count;
    if (!bad_elements_.empty())
      node = call_.lowering.checked(node, graph_.apply(Op::less_equal, integer(0), count), no_node,
                                    {.before = bad_elements_});
    if (draw_.is_wide) return node;
    if (bad_elements_.empty() &&
        graph_.decide(graph_.compute(always_fits, detail(0, draw_.scalar), ValueType::boolean,
                                     {parameters_.front(), parameters_.back()})) != 0)
      return node;
    return call_.lowering.checked(
        node, graph_.apply(Op::less_equal, count, integer(greatest_of(draw_.scalar))), count,
        {.code = DAVIT_ERROR_OUT_OF_RANGE,
         .before = text(traits_.name, " drew "),
         .after = text(", which does not fit ", draw_.dtype)});
  }

  const Invocation &call_;
  Graph &graph_;
  const Drawing draw_;
  const Sampler sampler_;
  const SamplerTraits &traits_;
  const Scalar working_;
  std::vector<NodeId> parameters_;
  // Says what may be wrong with the parameters that the host cannot check.
  std::string bad_elements_;
};

} // namespace

Value lower_sampled_draw(const Invocation &call) {
  const auto samplers = all_samplers();
  const auto found = std::ranges::find_if(samplers, [&](const SamplerTraits &traits) {
    return traits.name == call.expression.function->name;
  });
  return SampledDraw(call, static_cast<Sampler>(found - samplers.begin())).lower();
}

} // namespace davit::formula
