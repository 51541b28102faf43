// Matches the arguments of each call to its function's parameters.
#include "ops/formula/functions.hpp"
#include "ops/formula/syntax.hpp"
#include "ops/formula/types.hpp"

#include <algorithm>

namespace davit::formula {
namespace {

// Other libraries' names that are too far from ours to be found as misspellings.
constexpr std::pair<std::string_view, std::string_view> other_names[] = {
    {"arcsin", "asin(x)"},
    {"arccos", "acos(x)"},
    {"arctan", "atan(x)"},
    {"arctan2", "atan2(y, x)"},
    {"ln", "log(x)"},
    {"power", "a ** b"},
    {"square", "x ** 2"},
    {"mod", "a % b"},
    {"absolute", "abs(x)"},
    {"clamp", "clip(x, low, high)"},
    {"float", "float32(x) or float64(x)"},
    {"int", "int32(x) or int64(x)"},
    {"xor", "bitwise_xor(a, b)"},
    {"rand", "uniform(rng)"},
    {"randn", "normal(rng)"},
    {"take", "x[i], with one coordinate for each axis"},
    {"arange", "index(axis)"},
    {"range", "index(axis), or for k in range(n) { ... }"}};

struct Parameter {
  std::string_view name;
  bool is_optional;
  bool is_positional;
};

std::vector<Parameter> parameters_of(const Function &function) {
  std::vector<Parameter> parameters;
  bool is_positional = true;
  for (std::string_view rest = function.parameters; !rest.empty();) {
    const std::string_view item = rest.substr(0, rest.find(", "));
    rest.remove_prefix(std::min(item.size() + 2, rest.size()));
    if (item == "*")
      is_positional = false;
    else
      parameters.push_back({item.substr(0, item.find('=')), item.ends_with('='), is_positional});
  }
  return parameters;
}

class CallResolver {
public:
  CallResolver(Syntax &syntax, std::string_view source) : syntax_(syntax), source_(source) {}

  void resolve() {
    for (Expression &expression : syntax_.expressions) {
      if (expression.kind == ExpressionKind::call) resolve_call(expression);
      if (expression.kind == ExpressionKind::gather)
        syntax_.expressions[expression.children[0]].role = Role::table;
    }
    for (const Expression &expression : syntax_.expressions) {
      if (expression.role != Role::value) continue;
      if (expression.kind == ExpressionKind::string)
        refuse_at(source_, expression.place, "only a dtype can be in quotes");
      if (expression.kind == ExpressionKind::none)
        refuse_at(source_, expression.place, "only axis= can be None");
      if (expression.kind == ExpressionKind::tuple)
        refuse_at(source_, expression.place,
                  "expected one value; only axis= and the results can be a tuple");
    }
  }

private:
  [[noreturn]] void refuse_function(const Expression &call) const {
    std::string hint = suggestion(call.text, function_names());
    for (const auto &[name, ours] : other_names)
      if (name == call.text) hint = text("; write ", ours);
    refuse_at(source_, call.place, "there is no function ", named(call.text), hint);
  }

  static std::string form_of(const Expression &call) {
    return text(call.text, "(", call.function->parameters, ")");
  }

  size_t position_of(const Expression &call, const Expression &given,
                     std::span<const Parameter> parameters) const {
    std::vector<std::string_view> names;
    for (const Parameter &parameter : parameters) {
      if (parameter.name == given.keyword) return names.size();
      names.push_back(parameter.name);
    }
    refuse_at(source_, given.place, form_of(call), " has no parameter ", named(given.keyword),
              suggestion(given.keyword, names));
  }

  void resolve_call(Expression &call) {
    call.function = find_function(call.text);
    if (call.function == nullptr) refuse_function(call);
    if (call.function == &cast_function()) call.scalar = scalar_named(call.text).value_or(Scalar{});
    const std::vector<Parameter> parameters = parameters_of(*call.function);
    std::vector<ExpressionId> ordered(parameters.size(), absent);
    size_t next = 0;
    bool has_keyword = false;
    for (const ExpressionId id : call.children) {
      Expression &given = syntax_.expressions[id];
      if (given.keyword.empty() && has_keyword)
        refuse_at(source_, given.place, "an argument with no name cannot follow one with a name");
      has_keyword = !given.keyword.empty();
      if (!has_keyword && (next == parameters.size() || !parameters[next].is_positional))
        refuse_at(source_, given.place, "too many arguments for ", form_of(call),
                  call.text == "min" || call.text == "max"
                      ? text("; to compare two values, write ", call.text, "imum(a, b)")
                      : text(next < parameters.size() ? "; those after the * need names" : ""));
      const size_t position = has_keyword ? position_of(call, given, parameters) : next++;
      if (std::exchange(ordered[position], id) != absent)
        refuse_at(source_, given.place, named(given.keyword), " is given twice");
      set_role(given, parameters[position], call);
    }
    for (size_t position = 0; position < parameters.size(); ++position)
      if (ordered[position] == absent && !parameters[position].is_optional)
        refuse_at(source_, call.place, form_of(call), " needs ", named(parameters[position].name));
    call.children = std::move(ordered);
    if (call.text == "categorical") resolve_weights(call);
  }

  void resolve_weights(const Expression &call) const {
    const ExpressionId weights = call.children[1];
    const ExpressionId logits = call.children[3];
    if ((weights == absent) == (logits == absent))
      refuse_at(source_, call.place, form_of(call), " needs either weights or logits");
    Expression &given = syntax_.expressions[weights != absent ? weights : logits];
    if (given.kind != ExpressionKind::name)
      refuse_at(source_, given.place, form_of(call), " takes the name of an argument for ",
                weights != absent ? "weights" : "logits");
    given.role = weights != absent ? Role::weights : Role::logits;
    given.has_chosen_row = call.children[2] != absent;
  }

  void set_role(Expression &given, const Parameter &parameter, const Expression &call) const {
    if (parameter.name == "rng" || parameter.name == "partial_sums") {
      given.role = parameter.name == "rng" ? Role::generator : Role::partial_sums;
      if (given.kind != ExpressionKind::name)
        refuse_at(source_, given.place, form_of(call), " takes the name of an argument for ",
                  parameter.name);
    } else if (parameter.name == "dtype") {
      given.role = Role::dtype;
      const bool is_word =
          given.kind == ExpressionKind::name || given.kind == ExpressionKind::string;
      const std::optional<Scalar> scalar = is_word ? scalar_named(given.text) : std::nullopt;
      if (!scalar)
        refuse_at(source_, given.place, "dtype must name a real type, such as int32 or float64",
                  is_word ? suggestion(given.text, function_names()) : "");
      given.scalar = *scalar;
    } else if (parameter.name == "axis" && parameter.is_optional &&
               (given.kind == ExpressionKind::tuple || given.kind == ExpressionKind::none)) {
      given.role = Role::axes;
    }
  }

  Syntax &syntax_;
  std::string_view source_;
};

} // namespace

void resolve_calls(Syntax &syntax, std::string_view source) {
  CallResolver(syntax, source).resolve();
}

} // namespace davit::formula
