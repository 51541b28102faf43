#include "input.hpp"

namespace fuzz {

uint8_t Input::byte() {
  if (is_spent()) return 0;
  const uint8_t next = rest_.front();
  rest_ = rest_.subspan(1);
  return next;
}

uint64_t Input::word() {
  uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 8) value |= uint64_t{byte()} << shift;
  return value;
}

int64_t Input::usually(int64_t plausible) {
  if (!one_in(24)) return plausible;
  if (one_in(4)) return static_cast<int64_t>(word());
  const uint64_t power = uint64_t{1} << below(64);
  const uint64_t near = power + below(5) - 2;
  return static_cast<int64_t>(one_in(4) ? 0 - near : near);
}

std::string Input::text(std::initializer_list<const char *> tokens) {
  std::string joined;
  do {
    if (!one_in(4))
      joined += pick(tokens);
    else
      for (int count = below(8); count >= 0; --count) joined += static_cast<char>(byte());
  } while (!is_spent() && !one_in(3));
  return joined;
}

void Input::damage(std::string &text) {
  do {
    const size_t at = byte() % (text.size() + 1);
    const size_t removed = below(2);
    const size_t added = below(2);
    text.replace(at, removed, added, static_cast<char>(byte()));
  } while (!is_spent() && one_in(2));
}

} // namespace fuzz
