#include "ops/formula/expression_parser.hpp"

#include "ops/formula/spellings.hpp"

#include <utility>

namespace davit::formula {
namespace {

using enum ExpressionKind;

// Python's order. The "and" that joins a chain of comparisons binds just less than they do.
enum Precedence : uint8_t {
  of_or = 1,
  of_and,
  of_not,
  of_chain,
  of_comparison,
  of_bit_or,
  of_bit_and,
  of_shift,
  of_sum,
  of_product,
  of_sign,
  of_power,
};

constexpr std::pair<std::string_view, Precedence> infix_operators[] = {
    {"or", of_or},        {"and", of_and},       {"<", of_comparison},  {"<=", of_comparison},
    {">", of_comparison}, {">=", of_comparison}, {"==", of_comparison}, {"!=", of_comparison},
    {"|", of_bit_or},     {"&", of_bit_and},     {"<<", of_shift},      {">>", of_shift},
    {"+", of_sum},        {"-", of_sum},         {"*", of_product},     {"/", of_product},
    {"//", of_product},   {"%", of_product},     {"**", of_power}};

bool closes(const Token &token) { return token.is(")") || token.is("]"); }

bool ends_statement(const Token &token) {
  return token.kind == TokenKind::separator || token.kind == TokenKind::end || token.is("{") ||
         token.is("}") || token.is(":");
}

std::string in_place_of_member(const Token &owner, const Token &member, bool is_called) {
  const bool is_module = owner.text == "np" || owner.text == "numpy" || owner.text == "math" ||
                         owner.text == "torch" || owner.text == "jnp";
  if (is_module) return text("write ", named(member.text), " alone");
  if (!is_called) return "pass such a value as an argument";
  return text("write ", named(text(member.text, "(", owner.text, ", ...)")));
}

} // namespace

ExpressionId ExpressionParser::read(const Token *&token) {
  pending_.push_back({.kind = tuple, .place = token->place});
  for (bool is_complete = false; open_brackets_ > 0 || !ends_statement(*token) || !is_complete;) {
    const bool follows_comma = pending_.back().has_comma && token[-1].is(",");
    if (follows_comma && open_brackets_ == 0 && ends_statement(*token)) break;
    is_complete = is_complete ? read_infix(token) : read_operand(token);
  }
  reduce(of_or);
  close();
  return std::exchange(operands_, {}).back();
}

bool ExpressionParser::read_operand(const Token *&token) {
  const Token &first = *token++;
  const size_t base = operands_.size();
  Pending &top = pending_.back();
  const bool starts_item = top.precedence == 0 && top.keyword.empty();
  if (first.kind == TokenKind::name && token->is("=") && starts_item && top.kind == call) {
    top.keyword = first.text;
    ++token;
  } else if (first.kind == TokenKind::name && (token->is("(") || token->is("["))) {
    pending_.push_back({token->is("(") ? call : gather, first.place, first.text, 0, base});
    if (token++->is("[")) read_leaf(first);
    ++open_brackets_;
  } else if (first.is("(")) {
    pending_.push_back({.kind = tuple, .place = first.place, .base = base});
    ++open_brackets_;
  } else if (first.is("-") || first.is("+") || first.is("~")) {
    const char *const key = first.is("-") ? "-x" : first.is("+") ? "+x" : "~";
    pending_.push_back({call, first.place, key, of_sign, base});
  } else if (first.is("not")) {
    pending_.push_back({call, first.place, "not", of_not, base});
  } else if (closes(first) && starts_item && open_brackets_ > 0) {
    close();
    --open_brackets_;
    return true;
  } else {
    read_leaf(first);
    return true;
  }
  return false;
}

void ExpressionParser::read_leaf(const Token &token) {
  Expression leaf{.kind = literal, .place = token.place, .text = token.text, .bits = token.bits};
  if (token.kind == TokenKind::name) {
    leaf.kind = name;
  } else if (token.kind == TokenKind::string) {
    leaf.kind = string;
  } else if (token.kind == TokenKind::integer) {
    leaf.scalar = token.bits > INT64_MAX ? Scalar::u64 : Scalar::i64;
  } else if (token.kind == TokenKind::real) {
    leaf.scalar = Scalar::f64;
  } else if (token.is("true") || token.is("True") || token.is("false") || token.is("False")) {
    leaf.scalar = Scalar::boolean;
    leaf.bits = token.is("true") || token.is("True") ? 1 : 0;
  } else if (token.is("None")) {
    leaf.kind = none;
  } else {
    const char *hint = "";
    if (token.text == "\n") hint = "; to go on over several lines, put the expression in brackets";
    if (token.is("[")) hint = "; formulas have no lists, and several axes go in round brackets";
    if (token.is(":")) hint = "; formulas have no slices, so use index(axis) or pass a view";
    if (token.is("if")) hint = "; choose with where(condition, a, b)";
    refuse_at(source_, token.place, "expected a value, but found ", described(token), hint);
  }
  add(std::move(leaf), operands_.size());
}

bool ExpressionParser::read_infix(const Token *&token) {
  const Token &first = *token++;
  if (first.is(",")) {
    end_item();
    pending_.back().has_comma = true;
    return false;
  }
  if (closes(first) && open_brackets_ > 0) {
    end_item();
    close();
    --open_brackets_;
    return true;
  }
  for (const auto &[symbol, precedence] : infix_operators) {
    if (!first.is(symbol)) continue;
    push_operator(first, precedence);
    return false;
  }
  refuse_infix(first);
}

void ExpressionParser::refuse_infix(const Token &token) const {
  const Token &before = (&token)[-1];
  if (token.is(".") && before.kind == TokenKind::name && (&token)[1].kind == TokenKind::name)
    refuse_at(source_, before.place, "formulas have no modules, methods or attributes; ",
              in_place_of_member(before, (&token)[1], (&token)[2].is("(")));
  for (const Token *word : {&before, &token})
    if (const std::string_view advice = advice_on_word(word->text); !advice.empty())
      refuse_at(source_, word->place, "formulas have no ", named(word->text), "; ", advice);
  const char *hint = "";
  if (token.kind <= TokenKind::real || token.is("(")) hint = "; a product needs a *";
  if (token.is(".")) hint = "; formulas have no methods, so for x.sum() write sum(x)";
  if (token.is("if")) hint = "; for \"a if c else b\" write where(c, a, b)";
  if (token.is("=")) hint = "; compare with ==, and assign only to plain names";
  if (token.is("[")) hint = "; only an argument can be indexed, with all its coordinates at once";
  if (token.is(":")) hint = "; formulas have no slices, so use index(axis) or pass a view";
  refuse_at(source_, token.place, "expected an operator, but found ", described(token), hint);
}

void ExpressionParser::push_operator(const Token &token, int precedence) {
  // Powers group from the right, and comparisons chain.
  const bool keeps_equal = precedence == of_power || precedence == of_comparison;
  if (precedence == of_comparison) reduce(of_shift);
  const bool follows_bits = precedence == of_comparison && pending_.back().precedence > precedence;
  reduce(keeps_equal ? precedence + 1 : precedence);
  if (precedence == of_comparison && pending_.back().precedence == of_comparison) {
    if (follows_bits)
      refuse_at(source_, token.place, "& and | bind more tightly than comparisons; write ",
                "a < b and c < d, or put brackets round what belongs together");
    const ExpressionId middle = operands_.back();
    reduce(of_chain);
    pending_.push_back({call, token.place, "and", of_chain, operands_.size() - 1});
    operands_.push_back(middle);
  }
  pending_.push_back({call, token.place, token.text, precedence, operands_.size() - 1});
}

// Applies the pending operators that bind at least this tightly.
void ExpressionParser::reduce(int precedence) {
  for (; pending_.back().precedence >= precedence; pending_.pop_back()) {
    const Pending &top = pending_.back();
    Expression &operand = expressions_[operands_.back()];
    // The least int64 is the only one whose magnitude is none.
    if (top.text == "-x" && operand.kind == literal && operand.scalar == Scalar::u64 &&
        operand.bits == uint64_t{1} << 63U)
      operand.scalar = Scalar::i64;
    else
      add({.kind = call, .place = top.place, .text = top.text}, top.base);
  }
}

void ExpressionParser::end_item() {
  reduce(of_or);
  if (pending_.back().kind == call)
    expressions_[operands_.back()].keyword = std::exchange(pending_.back().keyword, {});
}

void ExpressionParser::close() {
  const Pending top = pending_.back();
  pending_.pop_back();
  if (top.kind != tuple || top.has_comma || operands_.size() == top.base)
    add({.kind = top.kind, .place = top.place, .text = top.text}, top.base);
}

// The operands from `base` up become its children.
void ExpressionParser::add(Expression expression, size_t base) {
  expression.children.assign(operands_.begin() + static_cast<ptrdiff_t>(base), operands_.end());
  operands_.resize(base);
  operands_.push_back(static_cast<ExpressionId>(expressions_.size()));
  expressions_.push_back(std::move(expression));
}

} // namespace davit::formula
