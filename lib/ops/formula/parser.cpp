// Reads statements.
#include "ops/formula/expression_parser.hpp"
#include "ops/formula/limits.hpp"

#include <algorithm>
#include <span>

namespace davit::formula {
namespace {

constexpr std::string_view loop_form = "a loop is written for k in range(n) { ... }";

bool is_update(const Token &token) {
  return token.kind == TokenKind::symbol && token.text.size() > 1 && token.text.ends_with('=') &&
         !token.is("==") && !token.is("!=") && !token.is("<=") && !token.is(">=");
}

class Parser {
public:
  explicit Parser(std::string_view source)
      : source_(source), tokens_(tokens_of(source)), token_(tokens_.data()) {}

  Syntax parse() && {
    bool ends_with_loop = false;
    for (skip_separators(); token_->kind != TokenKind::end; skip_separators()) {
      ends_with_loop = token_->is("}");
      if (ends_with_loop)
        close_loop();
      else
        read_statement();
    }
    if (syntax_.statements.empty())
      refuse_at(source_, token_->place, "the formula is empty, but must give a result");
    if (ends_with_loop)
      refuse_at(source_, token_->place,
                "the formula ends with a loop; name its result in one more statement");
    const Statement &last = syntax_.statements.back();
    if (std::ssize(last.values) > max_results)
      refuse_limit_at(source_, last.place, "a formula has at most ", max_results, " results");
    return std::move(syntax_);
  }

private:
  ExpressionId next_expression() const {
    return static_cast<ExpressionId>(syntax_.expressions.size());
  }

  void skip_separators() {
    while (token_->kind == TokenKind::separator) ++token_;
  }

  void expect(bool is_found, std::string_view what, std::string_view hint) {
    if (!is_found)
      refuse_at(source_, token_->place, "expected ", what, ", but found ", described(*token_), "; ",
                hint);
    ++token_;
  }

  void read_statement() {
    Statement statement{StatementKind::expression, token_->place, next_expression()};
    if (token_->is("for")) {
      read_loop(statement);
    } else {
      if (token_->kind == TokenKind::name && is_update(token_[1]))
        read_update(statement);
      else
        read_assignment_or_expression(statement);
      if (token_->is("{") || token_->is(":")) expect(false, "an operator", loop_form);
    }
    statement.last = next_expression();
    syntax_.statements.push_back(std::move(statement));
  }

  // Takes the last expression apart.
  std::vector<ExpressionId> take_children() {
    std::vector<ExpressionId> children = std::move(syntax_.expressions.back().children);
    syntax_.expressions.pop_back();
    return children;
  }

  void read_update(Statement &statement) {
    const Token &target = *token_++;
    const Token &update = *token_++;
    statement.kind = StatementKind::assignment;
    statement.targets = {{target.text, target.place}};
    syntax_.expressions.push_back({ExpressionKind::name, target.place, target.text});
    const ExpressionId operand = reader_.read(token_);
    statement.values = {next_expression()};
    syntax_.expressions.push_back({ExpressionKind::call,
                                   update.place,
                                   update.text.substr(0, update.text.size() - 1),
                                   {statement.first, operand}});
  }

  // Moves past "a, b =", if that is what comes next.
  std::vector<Target> read_targets() {
    std::vector<Target> targets;
    const Token *ahead = token_;
    const bool has_bracket = ahead->is("(");
    if (has_bracket) ++ahead;
    while (ahead->kind == TokenKind::name) {
      targets.push_back({ahead->text, ahead->place});
      if (!(++ahead)->is(",")) break;
      ++ahead;
    }
    if (targets.empty() || (has_bracket && !ahead->is(")"))) return {};
    if (has_bracket) ++ahead;
    if (!ahead->is("=")) return {};
    token_ = ahead + 1;
    return targets;
  }

  // Whether a line that could start an expression was more likely meant to go on with the last.
  bool seems_to_go_on(std::span<const Token> line) const {
    if (syntax_.statements.empty() || line.data()[-1].text != "\n") return false;
    if (line[0].is("+")) return true;
    const auto is_read = [&](const Target &target) {
      return std::ranges::find(line, target.text, &Token::text) != line.end();
    };
    const Statement &before = syntax_.statements.back();
    if (before.kind != StatementKind::assignment || std::ranges::any_of(before.targets, is_read))
      return false;
    // Only the end of a loop can lie between the two.
    const Token *last = line.data() - 1;
    while (last->kind == TokenKind::separator) --last;
    return line[0].is("-") && !last->is("}");
  }

  // These would be valid, and give what nobody means.
  void refuse_misreadings(std::span<const Token> line) const {
    if (seems_to_go_on(line))
      refuse_at(source_, line[0].place,
                "this line does not go on from the one before; put the expression in brackets");
    int depth = 0;
    for (size_t at = 0; at < line.size(); ++at) {
      depth += line[at].is("(") || line[at].is("[")   ? 1
               : line[at].is(")") || line[at].is("]") ? -1
                                                      : 0;
      if (depth == 0 && line[at].is(",") && line[at - 1].kind == TokenKind::integer &&
          at + 1 < line.size() && line[at + 1].place == line[at].place + 1 &&
          (line[at + 1].kind == TokenKind::integer || line[at + 1].kind == TokenKind::real))
        refuse_at(source_, line[at].place, "a number has no comma, as in 0.5 or 1_000; ",
                  "between two results, put a space after the comma");
    }
  }

  void read_assignment_or_expression(Statement &statement) {
    const Token *const start = token_;
    statement.targets = read_targets();
    const ExpressionId value = reader_.read(token_);
    if (statement.targets.empty()) refuse_misreadings({start, token_});
    const Expression &root = syntax_.expressions[value];
    const bool is_list = root.kind == ExpressionKind::tuple && !root.children.empty();
    statement.values = is_list ? take_children() : std::vector{value};
    if (statement.targets.empty()) return;
    statement.kind = StatementKind::assignment;
    if (statement.targets.size() != statement.values.size())
      refuse_at(source_, statement.place, "each name takes one value, but there are ",
                statement.targets.size(), " on the left and ", statement.values.size(),
                " on the right");
  }

  void read_loop(Statement &statement) {
    if (std::ssize(open_loops_) == max_loop_depth)
      refuse_limit_at(source_, token_->place, "loops nest at most ", max_loop_depth, " deep");
    ++token_;
    statement.kind = StatementKind::loop;
    statement.targets = {{token_->text, token_->place}};
    expect(token_->kind == TokenKind::name, "a name", loop_form);
    expect(token_->is("in"), "\"in\"", loop_form);
    const Place place = token_->place;
    const Expression &range = syntax_.expressions[reader_.read(token_)];
    const auto is_positional = [&](ExpressionId id) {
      return syntax_.expressions[id].keyword.empty();
    };
    if (range.kind != ExpressionKind::call || range.text != "range" || range.children.empty() ||
        range.children.size() > 3 || !std::ranges::all_of(range.children, is_positional))
      refuse_at(source_, place, "a loop runs over range(n) or range(start, stop[, step])");
    statement.values = take_children();
    skip_separators();
    expect(token_->is("{"), "\"{\"", loop_form);
    open_loops_.push_back(syntax_.statements.size());
  }

  void close_loop() {
    syntax_.statements[open_loops_.back()].end = syntax_.statements.size();
    open_loops_.pop_back();
    ++token_;
  }

  std::string_view source_;
  std::vector<Token> tokens_;
  const Token *token_;
  Syntax syntax_;
  ExpressionParser reader_{source_, syntax_.expressions};
  std::vector<size_t> open_loops_;
};

} // namespace

Syntax parse(std::string_view source) { return Parser(source).parse(); }

} // namespace davit::formula
