// Cuts a formula's text into words.
#pragma once

#include "ops/formula/source.hpp"

#include <vector>

namespace davit::formula {

enum class TokenKind : uint8_t {
  name,
  integer,
  real,
  // Its text has no quotes.
  string,
  // An operator, a bracket or a reserved word, in its ASCII spelling.
  symbol,
  // A semicolon, or a line's end outside round and square brackets.
  separator,
  end,
};

struct Token {
  TokenKind kind;
  Place place;
  std::string_view text;
  // A u64, or the bits of an f64.
  uint64_t bits = 0;

  bool is(std::string_view symbol) const { return kind == TokenKind::symbol && text == symbol; }
};

// The last is the end. Brackets of all three kinds are known to pair up.
std::vector<Token> tokens_of(std::string_view source);
// For "expected ..., but found " and this.
std::string described(const Token &token);

} // namespace davit::formula
