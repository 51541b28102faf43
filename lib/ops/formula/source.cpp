#include "ops/formula/source.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>

namespace davit::formula {
namespace {

constexpr char32_t byte_order_mark = 0xFEFF;
constexpr size_t longest_name = 60;

// Moves up to `count` characters to the end of a message, which stays printable UTF-8.
void move_characters(std::string &message, std::string_view &bytes, size_t count) {
  for (; count > 0 && !bytes.empty(); --count) {
    const std::string_view before = bytes;
    const char32_t character = take_character(bytes);
    if (character == '\t')
      message += ' ';
    else if (character < ' ' || (character >= 0x7F && character < 0xA0) ||
             character == no_character)
      message += '?';
    else
      message += before.substr(0, before.size() - bytes.size());
  }
}

size_t count_characters(std::string_view bytes) {
  size_t count = 0;
  for (; !bytes.empty(); ++count) take_character(bytes);
  return count;
}

// The insertions, deletions, changes and swaps of neighbours that turn one into the other.
size_t edit_distance(std::string_view one, std::string_view other) {
  std::vector<size_t> older(other.size() + 1);
  std::vector<size_t> old(other.size() + 1);
  std::vector<size_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= one.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= other.size(); ++j) {
      const size_t change = one[i - 1] == other[j - 1] ? 0 : 1;
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + change});
      if (i > 1 && j > 1 && one[i - 1] == other[j - 2] && one[i - 2] == other[j - 1])
        row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

} // namespace

char32_t take_character(std::string_view &bytes) noexcept {
  const auto lead = static_cast<unsigned char>(bytes[0]);
  bytes.remove_prefix(1);
  if (lead < 0x80) return lead;
  const size_t more = std::countl_one(lead) - 1;
  if (more == 0 || more > 3 || more > bytes.size()) return no_character;
  char32_t character = lead & (0x3FU >> more);
  for (const char byte : bytes.substr(0, more)) {
    const auto bits = static_cast<unsigned char>(byte);
    if (bits >> 6U != 2) return no_character;
    character = character << 6U | (bits & 0x3FU);
  }
  constexpr char32_t least[] = {0, 0x80, 0x800, 0x10000};
  if (character < least[more] || character > 0x10FFFF || character >> 11U == 0x1B)
    return no_character;
  bytes.remove_prefix(more);
  return character;
}

std::string located(std::string_view source, Place place, std::string_view message) {
  size_t line = 1;
  size_t start = 0;
  if (std::string_view rest = source; place > 0 && take_character(rest) == byte_order_mark)
    start = source.size() - rest.size();
  for (size_t at = start; at < place; ++at) {
    if (source[at] != '\n' && (source[at] != '\r' || source.substr(at).starts_with("\r\n")))
      continue;
    ++line;
    start = at + 1;
  }
  const size_t before = count_characters(source.substr(start, place - start));
  std::string_view rest = source.substr(start, source.find_first_of("\r\n", start) - start);

  constexpr size_t reach = 60;
  const size_t skipped = before > reach ? before - reach : 0;
  for (size_t count = 0; count < skipped; ++count) take_character(rest);
  std::string shown = skipped > 0 ? "  ..." : "  ";
  const std::string indent(shown.size() + before - skipped, ' ');
  move_characters(shown, rest, 2 * reach);
  return text("line ", line, ", column ", before + 1, ": ", message, "\n", shown,
              rest.empty() ? "\n" : "...\n", indent, "^");
}

std::string without_place(std::string_view words) {
  if (!words.starts_with("line ")) return std::string(words);
  words.remove_prefix(words.find(": ") + 2);
  return std::string(words.substr(0, words.find('\n')));
}

std::string named(std::string_view name) {
  std::string shown(1, '"');
  move_characters(shown, name, longest_name);
  return text(shown, name.empty() ? "\"" : "\"...");
}

std::string suggestion(std::string_view name, std::span<const std::string_view> candidates) {
  if (name.size() > longest_name) return {};
  const std::string wanted = normalized(name);
  std::string_view nearest;
  size_t least = ((name.size() + 1) / 3) + 1;
  for (const std::string_view candidate : candidates) {
    if (candidate.size() > longest_name) continue;
    const size_t distance = edit_distance(wanted, normalized(candidate));
    if (distance >= least) continue;
    least = distance;
    nearest = candidate;
  }
  return nearest.empty() ? "" : text("; did you mean ", named(nearest), "?");
}

} // namespace davit::formula
