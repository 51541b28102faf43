#include "ops/formula/tokens.hpp"

#include "ops/formula/limits.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <utility>

namespace davit::formula {
namespace {

using Spelling = std::pair<std::string_view, std::string_view>;

// Each comes before those that it starts with.
constexpr std::string_view symbols[] = {
    "**=", "//=", "<<=", ">>=", "**", "//", "<<", ">>", "<=", ">=", "==", "!=", "+=",
    "-=",  "*=",  "/=",  "%=",  "&=", "|=", "+",  "-",  "*",  "/",  "%",  "&",  "|",
    "~",   "<",   ">",   "=",   "(",  ")",  "[",  "]",  "{",  "}",  ",",  ":",  "."};
constexpr std::string_view reserved_words[] = {"and",  "or",   "not",   "for",   "in",   "if",
                                               "else", "true", "false", "False", "True", "None"};
// What word processors and web pages put in place of ASCII.
constexpr Spelling typeset_symbols[] = {{"\u2212", "-"},  {"\u00D7", "*"},  {"\u00F7", "/"},
                                        {"\u2264", "<="}, {"\u2265", ">="}, {"\u2260", "!="}};
// Other languages' symbols, and what to say about each.
constexpr Spelling foreign_symbols[] = {
    {"^", "^ is no operator here; write a ** b for a power, or bitwise_xor(a, b)"},
    {"&&", "&& is no operator here; write \"and\""},
    {"||", "|| is no operator here; write \"or\""},
    {":=", ":= is no operator here; assign with ="},
    {"<>", "<> is no operator here; write !="},
    {"?", "? is no operator here; write where(condition, a, b)"},
    {"@", "@ is no operator here; formulas have no matrix product"},
    {"\u2013", "this is an en dash (U+2013); write - for a minus"},
    {"\u2014", "this is an em dash (U+2014); write - for a minus"},
    {"\u00B7", "this is a middle dot (U+00B7); write * for a product"},
    {"\u00B2", "this is a superscript (U+00B2); write ** 2 for a square"},
    {"\u00B3", "this is a superscript (U+00B3); write ** 3 for a cube"}};

constexpr bool is_within(char32_t character, char32_t first, char32_t last) {
  return character >= first && character <= last;
}

bool is_digit(char32_t character) { return is_within(character, '0', '9'); }

bool is_blank(char32_t character) {
  return character == ' ' || character == '\t' || character == '\f' || character == '\v' ||
         character == 0xA0 || is_within(character, 0x2000, 0x200B) || character == 0x202F ||
         character == 0x3000 || character == 0xFEFF;
}

bool is_quote(char32_t character) {
  return character == '"' || character == '\'' || is_within(character, 0x2018, 0x201F);
}

// Beyond ASCII, all but the blocks of punctuation and symbols.
bool is_letter(char32_t character) {
  if (character < 0xC0)
    return is_within(character | 0x20U, 'a', 'z') || character == '_' || character == 0xB5;
  if (is_within(character, 0x2000, 0x303F))
    return is_within(character, 0x2080, 0x209C) || is_within(character, 0x2100, 0x214F);
  return character != 0xD7 && character != 0xF7 && !is_within(character, 0xFE00, 0xFFFF) &&
         character != no_character;
}

class Scanner {
public:
  explicit Scanner(std::string_view source) : source_(source), rest_(source) {}

  std::vector<Token> scan() && {
    while (!rest_.empty()) scan_one();
    if (!open_.empty())
      refuse_at(source_, open_.back(), "this ", source_.substr(open_.back(), 1),
                " is never closed");
    add(TokenKind::end, place(), "");
    return std::move(tokens_);
  }

private:
  Place place() const { return static_cast<Place>(source_.size() - rest_.size()); }
  std::string_view since(Place start) const { return source_.substr(start, place() - start); }
  char32_t peek(size_t skipped = 0) const {
    std::string_view ahead = rest_.substr(std::min(skipped, rest_.size()));
    return ahead.empty() ? 0 : take_character(ahead);
  }
  bool skip(std::string_view words) {
    if (!rest_.starts_with(words)) return false;
    rest_.remove_prefix(words.size());
    return true;
  }
  void skip_word() {
    while (is_letter(peek()) || is_digit(peek())) take_character(rest_);
  }
  void add(TokenKind kind, Place start, std::string_view words, uint64_t bits = 0) {
    tokens_.push_back({kind, start, words, bits});
  }

  void scan_one() {
    const Place start = place();
    const char32_t first = peek();
    if (is_blank(first)) {
      take_character(rest_);
    } else if (first == '#') {
      rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
    } else if (skip("\\\r\n") || skip("\\\n")) {
      return;
    } else if (skip("\r\n") || skip("\n") || skip("\r")) {
      if (open_.empty() || source_[open_.back()] == '{') add(TokenKind::separator, start, "\n");
    } else if (skip(";")) {
      add(TokenKind::separator, start, ";");
    } else if (is_digit(first) || (first == '.' && is_digit(peek(1)))) {
      scan_number();
    } else if (is_letter(first)) {
      skip_word();
      const bool is_reserved = std::ranges::count(reserved_words, since(start)) != 0;
      add(is_reserved ? TokenKind::symbol : TokenKind::name, start, since(start));
    } else if (is_quote(first)) {
      scan_string();
    } else {
      scan_symbol();
    }
  }

  void scan_string() {
    const Place start = place();
    take_character(rest_);
    const Place first = place();
    while (!is_quote(peek())) {
      if (rest_.empty() || peek() == '\n') refuse_at(source_, start, "this quote is never closed");
      take_character(rest_);
    }
    add(TokenKind::string, start, since(first));
    take_character(rest_);
  }

  void scan_symbol() {
    const Place start = place();
    for (const auto &[symbol, message] : foreign_symbols)
      if (rest_.starts_with(symbol)) refuse_at(source_, start, message);
    for (const auto &[typeset, symbol] : typeset_symbols)
      if (skip(typeset)) return add(TokenKind::symbol, start, symbol);
    for (const std::string_view symbol : symbols) {
      if (!skip(symbol)) continue;
      pair_bracket(start);
      return add(TokenKind::symbol, start, symbol);
    }
    const char32_t character = take_character(rest_);
    if (character == '!') refuse_at(source_, start, "! is no operator here; write \"not\"");
    if (character == no_character)
      refuse_at(source_, start, "the byte ", quoted(since(start)), " is not UTF-8");
    const std::string digits = hexadecimal(uint64_t{character}).substr(2);
    std::string code(digits.size() < 4 ? 4 - digits.size() : 0, '0');
    for (const char digit : digits) code += digit >= 'a' ? static_cast<char>(digit - 32) : digit;
    refuse_at(source_, start, "the character ", named(since(start)), " (U+", code,
              ") has no meaning in a formula");
  }

  void pair_bracket(Place start) {
    constexpr std::string_view opening = "([{";
    constexpr std::string_view closing = ")]}";
    if (opening.find(source_[start]) != std::string_view::npos) {
      if (std::ssize(open_) == max_bracket_depth)
        refuse_limit_at(source_, start, "brackets nest at most ", max_bracket_depth, " deep");
      open_.push_back(start);
    } else if (const size_t kind = closing.find(source_[start]); kind != std::string_view::npos) {
      if (open_.empty()) refuse_at(source_, start, "this ", since(start), " closes nothing");
      if (source_[open_.back()] != opening[kind])
        refuse_at(source_, start, "this ", since(start), " does not match the ",
                  source_.substr(open_.back(), 1), " before it");
      open_.pop_back();
    }
  }

  // Takes in any letters that follow, so that "2x" is refused as a whole.
  void scan_number() {
    const Place start = place();
    int base = 10;
    if (skip("0x") || skip("0X")) base = 16;
    if (base == 10 && (skip("0b") || skip("0B"))) base = 2;
    if (base == 10 && (skip("0o") || skip("0O"))) base = 8;
    const Place first = place();
    skip_word();
    if (base == 10 && skip(".")) skip_word();
    if (base == 10 && (source_[place() - 1] | 0x20) == 'e' && is_digit(peek(1)) &&
        (skip("-") || skip("+")))
      skip_word();

    std::string digits(since(first));
    const bool has_stray_mark = digits.ends_with('_') || digits.find("__") != std::string::npos;
    std::erase(digits, '_');
    const bool is_real = base == 10 && digits.find_first_of(".eE") != std::string::npos;
    const char *const end = digits.data() + digits.size();
    uint64_t integer = 0;
    double real = 0;
    const auto [stop, error] = is_real ? std::from_chars(digits.data(), end, real)
                                       : std::from_chars(digits.data(), end, integer, base);
    if (stop != end || error == std::errc::invalid_argument || has_stray_mark)
      refuse_at(source_, start, named(since(start)),
                " is neither a number nor a name; a product needs a *");
    // A real that is too small is 0.
    if (error != std::errc() && digits.find('-') == std::string::npos)
      refuse_at(source_, start, named(since(start)), " is too large for ",
                is_real ? "float64" : "64 bits; write it with a decimal point");
    add(is_real ? TokenKind::real : TokenKind::integer, start, since(start),
        is_real ? std::bit_cast<uint64_t>(real) : integer);
  }

  std::string_view source_;
  std::string_view rest_;
  std::vector<Token> tokens_;
  std::vector<Place> open_;
};

} // namespace

std::vector<Token> tokens_of(std::string_view source) { return Scanner(source).scan(); }

std::string described(const Token &token) {
  if (token.kind == TokenKind::end) return "the end of the text";
  return token.text == "\n" ? "the end of the line" : named(token.text);
}

} // namespace davit::formula
