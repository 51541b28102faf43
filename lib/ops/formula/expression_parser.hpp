// Reads expressions by operator precedence, with stacks of its own in place of recursion.
#pragma once

#include "ops/formula/syntax.hpp"
#include "ops/formula/tokens.hpp"

namespace davit::formula {

class ExpressionParser {
public:
  ExpressionParser(std::string_view source, std::vector<Expression> &expressions)
      : source_(source), expressions_(expressions) {}

  // Reads one expression, or several with commas as a tuple, and moves past it.
  ExpressionId read(const Token *&token);

private:
  // An operator that waits for its operands, or an open bracket.
  struct Pending {
    // For a bracket, `tuple` stands for plain brackets too.
    ExpressionKind kind;
    Place place;
    std::string_view text{};
    // 0 for a bracket.
    int precedence = 0;
    // The height of the operands' stack below its first.
    size_t base = 0;
    bool has_comma = false;
    std::string_view keyword{};
  };

  // These say whether an operand is complete.
  bool read_operand(const Token *&token);
  bool read_infix(const Token *&token);
  void read_leaf(const Token &token);
  void push_operator(const Token &token, int precedence);
  void reduce(int precedence);
  void end_item();
  void close();
  void add(Expression expression, size_t base);
  [[noreturn]] void refuse_infix(const Token &token) const;

  std::string_view source_;
  std::vector<Expression> &expressions_;
  std::vector<ExpressionId> operands_;
  std::vector<Pending> pending_;
  int open_brackets_ = 0;
};

} // namespace davit::formula
