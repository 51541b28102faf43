// PTX text as words and punctuation. An opcode keeps its modifiers, but ".reg.b32" is two words.
#pragma once

#include "program.hpp"

#include <optional>

namespace ptx {

class Tokens {
public:
  explicit Tokens(std::string_view text) : text_(text) { advance(); }

  // Empty at the end.
  std::string_view peek() const { return next_; }
  std::string_view take();
  bool take(std::string_view word);
  void expect(std::string_view word);
  u64 take_integer();
  void skip_line();

  // Of the word last taken.
  u32 line() const { return line_; }
  [[noreturn]] void fail(const std::string &what) const;

private:
  void skip_blanks();
  void advance();

  std::string_view text_;
  std::string_view next_;
  std::size_t position_ = 0;
  u32 next_line_ = 1;
  u32 line_ = 1;
};

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// These take a name without its dot.
std::optional<Type> type_named(std::string_view name);
std::optional<Space> space_named(std::string_view name);

// The bits of a literal, or nothing if it is not one of that type.
std::optional<u64> literal(std::string_view word, bool is_negative, Type type);

} // namespace ptx
