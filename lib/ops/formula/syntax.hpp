// A formula's syntax tree. It lies in flat lists, children before parents, so that nothing that
// walks it needs to recurse.
#pragma once

#include "core/layout/scalar.hpp"
#include "ops/formula/source.hpp"

#include <optional>
#include <vector>

namespace davit::formula {

struct Function;

using ExpressionId = int32_t;
using NameId = int32_t;
// For a parameter that is left out, and for a name that is no argument.
inline constexpr int32_t absent = -1;

enum class ExpressionKind : uint8_t {
  literal,
  name,
  string,
  none,
  tuple,
  // Of a function or an operator.
  call,
  // The first child is what is indexed.
  gather,
};

// What an expression's parent takes it for.
enum class Role : uint8_t { value, generator, table, partial_sums, weights, logits, dtype, axes };

struct Expression {
  ExpressionKind kind;
  Place place;
  // A name, a string's contents, a function's name or an operator's key in the table of functions.
  std::string_view text{};
  // Once names are resolved, a call has one for each parameter.
  std::vector<ExpressionId> children{};
  // The parameter that it is passed for, if the text says.
  std::string_view keyword{};
  // A literal's type: boolean, i64, u64 or f64. Or the type that a dtype names.
  Scalar scalar = Scalar::i64;
  uint64_t bits = 0;

  // These are set when names are resolved.
  Role role = Role::value;
  NameId name = absent;
  const Function *function = nullptr;
  // For weights: a computed row is drawn from, so their rows do not broadcast.
  bool has_chosen_row = false;
  // Whether a draw feeds it.
  bool is_drawn = false;
};

enum class StatementKind : uint8_t { expression, assignment, loop };

struct Target {
  std::string_view text;
  Place place;
  NameId name = absent;
};

struct Statement {
  StatementKind kind;
  Place place;
  // All of its expressions, from `first` to before `last`.
  ExpressionId first = 0;
  ExpressionId last = 0;
  // What it assigns, or a loop's variable.
  std::vector<Target> targets{};
  // What it gives, or the arguments of a loop's range.
  std::vector<ExpressionId> values{};

  // A loop's body follows it, up to before this statement.
  size_t end = 0;
  // What a loop assigns, and those of them that a turn may read before it has assigned them.
  std::vector<NameId> assigned{};
  std::vector<NameId> carried{};
};

// What a name is until it is assigned.
struct Name {
  std::string_view text;
  int32_t argument = absent;
  std::optional<double> constant{};
};

struct Argument {
  std::string name;
  // Its first use.
  Place place;
  bool is_read = false;
  bool is_generator = false;
  bool is_indexed = false;
  bool is_partial_sums = false;
  // For one that categories are drawn by, and that has no other use: Role::weights or Role::logits.
  std::optional<Role> weights{};
  bool has_broadcast_rows = false;
};

struct Syntax {
  std::vector<Expression> expressions;
  // The last is in no loop, and gives the results.
  std::vector<Statement> statements;

  // These are set when names are resolved.
  std::vector<Name> names;
  std::vector<Argument> arguments;
  // For each result, whether a reduction feeds it.
  std::vector<bool> is_reduced;
};

// The result points into the text.
Syntax parse(std::string_view source);
// Finds the function of each call, and puts its arguments in the order of the parameters.
void resolve_calls(Syntax &syntax, std::string_view source);
// Finds the arguments, and what each loop carries.
void resolve_names(Syntax &syntax, std::string_view source);

} // namespace davit::formula
