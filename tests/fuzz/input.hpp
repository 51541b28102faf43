#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>

namespace fuzz {

// Turns a fuzzer's bytes into choices. Most are plausible, so that a whole descriptor often is.
class Input {
public:
  explicit Input(std::span<const uint8_t> bytes) : rest_(bytes) {}

  bool is_spent() const { return rest_.empty(); }
  // 0 once the bytes are spent.
  uint8_t byte();
  uint64_t word();
  int below(int bound) { return byte() % bound; }
  bool one_in(int odds) { return below(odds) == odds - 1; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(static_cast<int>(choices.size()))];
  }

  // Now and then any number, or one near a power of two, in place of this one.
  int64_t usually(int64_t plausible);
  // A mix of these tokens and any other bytes.
  std::string text(std::initializer_list<const char *> tokens);
  // A few bytes of the text are replaced, removed or added.
  void damage(std::string &text);

private:
  std::span<const uint8_t> rest_;
};

} // namespace fuzz
