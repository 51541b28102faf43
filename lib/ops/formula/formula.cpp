#include "ops/formula/formula.hpp"

#include "core/context/registry.hpp"
#include "ops/formula/cache.hpp"
#include "ops/formula/functions.hpp"
#include "ops/formula/limits.hpp"

namespace davit::formula {
namespace {

constinit Cache<Formula, 1024, size_t{16} << 20U> formulas;
constinit std::atomic<uint64_t> next_id{1};

Syntax syntax_of(std::string_view source) {
  Syntax syntax = parse(source);
  resolve_calls(syntax, source);
  resolve_names(syntax, source);
  return syntax;
}

} // namespace

Ref<Formula> Formula::of(std::string_view source) {
  if (std::ssize(source) > max_text_bytes)
    fail(DAVIT_ERROR_LIMIT, "the formula has ", source.size(), " bytes, but the limit is ",
         max_text_bytes);
  const uint64_t hash = std::hash<std::string_view>()(source);
  Ref<Formula> formula =
      formulas.find(hash, [&](const Formula &known) { return known.source == source; });
  if (formula) return formula;
  formula = make<Formula>(source);
  formulas.add(hash, formula,
               source.size() + (2 * sizeof(Expression) * formula->syntax.expressions.size()));
  return formula;
}

Formula::Formula(std::string_view words)
    : id(next_id++), source(words), syntax(syntax_of(source)) {}

size_t Formula::argument_named(const char *name, size_t likely) const {
  const std::string_view wanted = name;
  if (likely < argument_count() && syntax.arguments[likely].name == wanted) return likely;
  for (size_t index = 0; index < argument_count(); ++index)
    if (syntax.arguments[index].name == wanted) return index;

  constexpr size_t most_listed = 12;
  std::vector<std::string_view> names;
  std::string list;
  for (const Argument &argument : syntax.arguments) {
    if (names.size() < most_listed) list += text(list.empty() ? "" : ", ", named(argument.name));
    if (names.size() == most_listed) list += ", ...";
    names.emplace_back(argument.name);
  }
  std::string hint = suggestion(wanted, names);
  if (hint.empty()) hint = list.empty() ? "; it has none" : text("; it has ", list);
  for (const Name &known : syntax.names)
    if (known.text == wanted)
      hint = known.constant ? "; that is a constant" : "; it assigns that before it reads it";
  fail(DAVIT_ERROR_INVALID_ARGUMENT, "the formula has no argument ", named(wanted), hint);
}

void Formula::refuse_missing(size_t argument) const {
  const Argument &missing = syntax.arguments[argument];
  std::vector<std::string_view> others;
  for (const Name &name : syntax.names)
    if (name.text != missing.name) others.push_back(name.text);
  std::string hint = suggestion(missing.name, others);
  if (missing.name == "e") hint = "; for Euler's number, write exp(1)";
  if (hint.empty() && find_function(missing.name) != nullptr)
    hint = "; to call the function, give it brackets";
  refuse_at(source, missing.place, "no value was given for ", named(missing.name), hint);
}

FormulaHandle::FormulaHandle(Ref<Formula> formula)
    : formula(std::move(formula)), cpu_(primary_context(cpu_device())) {}

} // namespace davit::formula
