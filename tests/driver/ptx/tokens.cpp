#include "tokens.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

namespace ptx {
namespace {

bool is_in_word(char letter) {
  return is_digit(letter) || ((letter | 32) >= 'a' && (letter | 32) <= 'z') || letter == '_' ||
         letter == '$' || letter == '%' || letter == '.';
}

template <class Value, class... Base>
std::optional<Value> number(std::string_view word, Base... base) {
  Value value{};
  const char *end = word.data() + word.size();
  const auto result = std::from_chars(end - word.size(), end, value, base...);
  if (result.ec != std::errc{} || result.ptr != end) return {};
  return value;
}

bool has_prefix(std::string_view word, char letter) {
  return word.size() > 2 && word[0] == '0' && (word[1] | 32) == letter;
}

std::optional<u64> integer(std::string_view word) {
  if (word.ends_with('U')) word.remove_suffix(1);
  if (has_prefix(word, 'x')) return number<u64>(word.substr(2), 16);
  if (has_prefix(word, 'b')) return number<u64>(word.substr(2), 2);
  return number<u64>(word, word.starts_with('0') ? 8 : 10);
}

std::optional<u64> real(std::string_view word, unsigned bits) {
  std::optional<double> value;
  if (has_prefix(word, 'f') || has_prefix(word, 'd')) {
    const unsigned given = has_prefix(word, 'f') ? 32 : 64;
    const auto pattern = number<u64>(word.substr(2), 16);
    if (!pattern || word.size() != 2 + (given / 4)) return {};
    if (given == bits) return pattern;
    value = given == 32 ? std::bit_cast<float>(static_cast<u32>(*pattern))
                        : std::bit_cast<double>(*pattern);
  } else {
    value = number<double>(word);
  }
  if (!value || bits < 32) return {};
  return bits == 32 ? std::bit_cast<u32>(static_cast<float>(*value)) : std::bit_cast<u64>(*value);
}

} // namespace

std::string describe_line(std::string_view text, u32 line) {
  for (u32 at = 1; at < line; ++at) text.remove_prefix(text.find('\n') + 1);
  text = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return "PTX line " + std::to_string(line) + " `" + std::string(text.substr(0, 200)) + "`";
}

void Tokens::skip_blanks() {
  while (position_ < text_.size()) {
    const std::string_view rest = text_.substr(position_);
    std::size_t length = 1;
    if (rest.starts_with("//"))
      length = std::min(rest.find('\n'), rest.size());
    else if (rest.starts_with("/*"))
      length = std::min(rest.find("*/", 2), rest.size() - 2) + 2;
    else if (rest[0] != ' ' && rest[0] != '\t' && rest[0] != '\n' && rest[0] != '\r')
      return;
    next_line_ += static_cast<u32>(std::count(rest.begin(), rest.begin() + length, '\n'));
    position_ += length;
  }
}

void Tokens::advance() {
  skip_blanks();
  const std::string_view rest = text_.substr(position_);
  std::size_t length = rest.empty() ? 0 : 1;
  if (rest.starts_with('"')) {
    length = std::min(rest.find('"', 1), rest.size() - 1) + 1;
  } else if (length && is_in_word(rest[0])) {
    for (; length < rest.size(); ++length) {
      const char letter = rest[length];
      const bool is_exponent = (letter == '-' || letter == '+') && is_digit(rest[0]) &&
                               (rest[length - 1] | 32) == 'e' && !has_prefix(rest, 'x');
      if (letter == ':' && rest.substr(length).starts_with("::"))
        ++length;
      else if (letter == '.' ? rest[0] == '.' : !is_in_word(letter) && !is_exponent)
        break;
    }
  }
  next_ = rest.substr(0, length);
  position_ += length;
}

std::string_view Tokens::take() {
  const std::string_view word = next_;
  if (word.empty()) fail("the text ends too soon");
  line_ = next_line_;
  advance();
  return word;
}

bool Tokens::take(std::string_view word) {
  if (next_ != word) return false;
  take();
  return true;
}

void Tokens::expect(std::string_view word) {
  if (!take(word)) fail("expected " + std::string(word) + " before " + std::string(next_));
}

u64 Tokens::take_integer() {
  const bool is_negative = take("-");
  const auto value = literal(take(), is_negative, u64_type);
  if (!value) fail("expected an integer");
  return *value;
}

void Tokens::skip_line() {
  while (!next_.empty() && next_line_ == line_) advance();
}

void Tokens::fail(const std::string &what) const {
  throw Failure(describe_line(text_, line_) + ": " + what);
}

std::optional<Type> type_named(std::string_view name) {
  if (name == "pred") return predicate_type;
  if (name == "f16x2") return Type{Kind::real, 32, true};
  if (name == "bf16x2") return Type{Kind::bfloat, 32, true};
  if (name == "bf16") return Type{Kind::bfloat, 16};
  if (name.empty()) return {};
  const std::size_t kind = std::string_view("busf").find(name[0]);
  const unsigned bits = number<unsigned>(name.substr(1)).value_or(0);
  if (kind == std::string_view::npos || bits < 8 || bits > 64 || !std::has_single_bit(bits))
    return {};
  return Type{static_cast<Kind>(kind), bits};
}

std::optional<Space> space_named(std::string_view name) {
  if (name == "global") return Space::global;
  if (name == "const") return Space::constant;
  if (name == "shared" || name == "shared::cta") return Space::shared;
  if (name == "local") return Space::local;
  if (name == "param") return Space::parameter;
  return {};
}

std::optional<u64> literal(std::string_view word, bool is_negative, Type type) {
  if (const auto value = integer(word)) {
    if (type.is_float()) return {};
    if (type.bits == 1) return *value != 0;
    return (is_negative ? 0 - *value : *value) & low_bits(type.bits);
  }
  if (!type.is_float() && type.kind != Kind::untyped) return {};
  const auto value = real(word, type.bits);
  if (!value) return {};
  return *value ^ (u64{is_negative} << (type.bits - 1));
}

} // namespace ptx
