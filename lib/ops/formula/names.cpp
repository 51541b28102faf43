// Tells arguments from variables, and follows what flows where.
#include "ops/formula/functions.hpp"
#include "ops/formula/limits.hpp"
#include "ops/formula/spellings.hpp"
#include "ops/formula/syntax.hpp"

#include <limits>
#include <numbers>
#include <ranges>
#include <set>
#include <unordered_map>

namespace davit::formula {
namespace {

constexpr std::pair<std::string_view, double> constants[] = {
    {"pi", std::numbers::pi},
    {"inf", std::numeric_limits<double>::infinity()},
    {"nan", std::numeric_limits<double>::quiet_NaN()}};

class NameResolver {
public:
  NameResolver(Syntax &syntax, std::string_view source) : syntax_(syntax), source_(source) {}

  void resolve() {
    for (size_t index = 0; index < syntax_.statements.size(); ++index) {
      while (!loops_.empty() && loops_.back().statement->end == index) close_loop();
      Statement &statement = syntax_.statements[index];
      bool draws = false;
      for (ExpressionId id = statement.first; id < statement.last; ++id) {
        Expression &expression = syntax_.expressions[id];
        if (expression.kind == ExpressionKind::name && expression.role != Role::dtype)
          read(expression);
        draws = draws || expression.role == Role::generator;
      }
      if (statement.kind == StatementKind::expression && !draws &&
          index + 1 < syntax_.statements.size())
        refuse_unused(statement);
      if (statement.kind == StatementKind::loop) loops_.push_back({.statement = &statement});
      for (Target &target : statement.targets) assign(target);
    }
  }

private:
  struct OpenLoop {
    Statement *statement;
    std::set<NameId> assigned{};
    // Assigned so far in every turn, which an inner loop's assignments need not be.
    std::set<NameId> certain{};
    std::set<NameId> read_early{};
    std::unordered_map<NameId, Place> indexed{};
  };

  [[noreturn]] void refuse_unused(const Statement &statement) const {
    const std::string_view word = syntax_.expressions[statement.first].text;
    if (const std::string_view advice = advice_on_word(word); !advice.empty())
      refuse_at(source_, statement.place, "formulas have no ", named(word), "; ", advice);
    refuse_at(source_, statement.place, "this value is never used, as only the last ",
              "statement gives results; an expression over several lines needs brackets");
  }

  NameId id_of(std::string_view words) {
    const auto [entry, is_new] = ids_.emplace(words, static_cast<NameId>(ids_.size()));
    if (is_new) {
      syntax_.names.push_back({words});
      is_assigned_.push_back(false);
      for (const auto &[name, value] : constants)
        if (name == words) syntax_.names.back().constant = value;
    }
    return entry->second;
  }

  [[noreturn]] void refuse_variable(std::string_view name, Place place) const {
    refuse_at(source_, place, named(name), " is given a value in the formula, but only an ",
              "argument can be indexed, drawn from or hold weights or partial sums");
  }

  void read(Expression &expression) {
    const NameId id = expression.name = id_of(expression.text);
    Name &name = syntax_.names[id];
    if (expression.role != Role::value) {
      if (is_assigned_[id] || name.constant) refuse_variable(name.text, expression.place);
      if (!loops_.empty()) loops_.front().indexed.emplace(id, expression.place);
    }
    for (OpenLoop &loop : std::views::reverse(loops_)) {
      if (loop.certain.contains(id)) break;
      loop.read_early.insert(id);
    }
    if (is_assigned_[id] || name.constant) return;
    if (name.argument == absent) {
      if (std::ssize(syntax_.arguments) == max_arguments)
        refuse_limit_at(source_, expression.place, "a formula has at most ", max_arguments,
                        " arguments");
      name.argument = static_cast<int32_t>(syntax_.arguments.size());
      syntax_.arguments.push_back({std::string(name.text), expression.place});
    }
    Argument &argument = syntax_.arguments[name.argument];
    argument.is_read |= expression.role == Role::value;
    argument.is_generator |= expression.role == Role::generator;
    argument.is_indexed |= expression.role == Role::table;
    argument.is_partial_sums |= expression.role == Role::partial_sums;
    if (expression.role == Role::weights || expression.role == Role::logits) {
      argument.weights = argument.weights.value_or(expression.role);
      argument.has_broadcast_rows |= !expression.has_chosen_row;
    }
    if (argument.weights &&
        (argument.weights != expression.role || argument.is_read || argument.is_generator ||
         argument.is_indexed || argument.is_partial_sums))
      refuse_at(source_, expression.place, named(name.text), " holds the weights of categories, ",
                "and can have no other use; pass it under a second name too");
    if (argument.is_generator &&
        (argument.is_read || argument.is_indexed || argument.is_partial_sums))
      refuse_at(source_, expression.place, named(name.text),
                " is used both as a generator and as a value");
  }

  void assign(Target &target) {
    const NameId id = target.name = id_of(target.text);
    is_assigned_[id] = true;
    if (loops_.empty()) return;
    const auto &indexed = loops_.front().indexed;
    if (const auto use = indexed.find(id); use != indexed.end())
      refuse_variable(target.text, use->second);
    loops_.back().certain.insert(id);
    for (OpenLoop &loop : loops_) loop.assigned.insert(id);
  }

  void close_loop() {
    const OpenLoop &loop = loops_.back();
    for (const NameId id : loop.assigned) {
      loop.statement->assigned.push_back(id);
      if (loop.read_early.contains(id)) loop.statement->carried.push_back(id);
    }
    loops_.pop_back();
  }

  Syntax &syntax_;
  std::string_view source_;
  std::unordered_map<std::string_view, NameId> ids_;
  std::vector<bool> is_assigned_;
  std::vector<OpenLoop> loops_;
};

// For each expression and each version of a variable, those that it flows into. A variable gets a
// new version at each assignment, but has just one throughout a loop.
std::vector<std::vector<int32_t>> flows_of(const Syntax &syntax) {
  std::vector<std::vector<int32_t>> flows(syntax.expressions.size());
  std::vector<int32_t> versions(syntax.names.size(), absent);
  const auto renew = [&](NameId name) {
    flows.emplace_back();
    return std::exchange(versions[name], static_cast<int32_t>(flows.size() - 1));
  };
  size_t loop_end = 0;
  for (size_t index = 0; index < syntax.statements.size(); ++index) {
    const Statement &statement = syntax.statements[index];
    for (ExpressionId id = statement.first; id < statement.last; ++id) {
      const Expression &expression = syntax.expressions[id];
      for (const ExpressionId child : expression.children)
        if (child != absent) flows[child].push_back(id);
      if (expression.name != absent && versions[expression.name] != absent)
        flows[versions[expression.name]].push_back(id);
    }
    if (statement.kind == StatementKind::loop && index >= loop_end) {
      loop_end = statement.end;
      for (const NameId name : statement.assigned)
        if (const int32_t old = renew(name); old != absent) flows[old].push_back(versions[name]);
    }
    if (statement.kind != StatementKind::assignment) continue;
    for (size_t place = 0; place < statement.targets.size(); ++place) {
      const NameId name = statement.targets[place].name;
      if (index >= loop_end) renew(name);
      flows[statement.values[place]].push_back(versions[name]);
    }
  }
  return flows;
}

// For each expression, whether it is such a source or one flows into it.
std::vector<bool> fed_by(const Syntax &syntax, const std::vector<std::vector<int32_t>> &flows,
                         bool (*is_source)(const Expression &)) {
  std::vector<bool> is_fed(flows.size());
  std::vector<int32_t> pending;
  for (ExpressionId id = 0; id < std::ssize(syntax.expressions); ++id)
    if (is_source(syntax.expressions[id])) pending.push_back(id);
  while (!pending.empty()) {
    const int32_t id = pending.back();
    pending.pop_back();
    if (is_fed[id]) continue;
    is_fed[id] = true;
    pending.insert(pending.end(), flows[id].begin(), flows[id].end());
  }
  return is_fed;
}

void follow_flows(Syntax &syntax) {
  const std::vector<std::vector<int32_t>> flows = flows_of(syntax);
  const std::vector<bool> is_reduced = fed_by(syntax, flows, [](const Expression &one) {
    return is_among(one.function, reduction_functions());
  });
  for (const ExpressionId id : syntax.statements.back().values)
    syntax.is_reduced.push_back(is_reduced[id]);
  const std::vector<bool> is_drawn =
      fed_by(syntax, flows, [](const Expression &one) { return one.role == Role::generator; });
  for (size_t id = 0; id < syntax.expressions.size(); ++id)
    syntax.expressions[id].is_drawn = is_drawn[id];
}

} // namespace

void resolve_names(Syntax &syntax, std::string_view source) {
  NameResolver(syntax, source).resolve();
  follow_flows(syntax);
}

} // namespace davit::formula
