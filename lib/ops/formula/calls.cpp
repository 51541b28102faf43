// Matches the arguments of each call to its function's parameters.
#include "ops/formula/functions.hpp"
#include "ops/formula/spellings.hpp"
#include "ops/formula/syntax.hpp"
#include "ops/formula/types.hpp"

#include <algorithm>

namespace davit::formula {
namespace {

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
    const std::string_view advice = advice_on_function(call.text);
    refuse_at(source_, call.place, "there is no function ", named(call.text),
              advice.empty() ? suggestion(call.text, function_names()) : text("; ", advice));
  }

  static std::string form_of(const Expression &call) {
    return text(call.text, "(", call.function->parameters, ")");
  }

  size_t position_of(const Expression &call, const Expression &given,
                     std::span<const Parameter> parameters) const {
    std::vector<std::string_view> names;
    for (const Parameter &parameter : parameters) names.push_back(parameter.name);
    for (const std::string_view name : {given.keyword, own_keyword(call.text, given.keyword)})
      if (const auto found = std::ranges::find(names, name); found != names.end())
        return found - names.begin();
    std::string hint = suggestion(given.keyword, names);
    if (given.keyword == "shape" || given.keyword == "size")
      hint = "; the call of the formula gives all draws their shape";
    if (call.text == "where") hint = "; compare with ==";
    refuse_at(source_, given.place, form_of(call), " has no parameter ", named(given.keyword),
              hint);
  }

  void resolve_call(Expression &call) {
    call.text = own_function_name(call.text);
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
                  parameter.name,
                  parameter.name == "rng" ? text(", as in ", call.text, "(rng, ...)") : "");
    } else if (parameter.name == "dtype") {
      given.role = Role::dtype;
      const bool is_word =
          given.kind == ExpressionKind::name || given.kind == ExpressionKind::string;
      const std::optional<Scalar> scalar = is_word ? scalar_named(given.text) : std::nullopt;
      if (!scalar)
        refuse_at(source_, given.place, "dtype must name a real type, such as int32 or float64",
                  is_word ? suggestion(given.text, dtype_names()) : "");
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
