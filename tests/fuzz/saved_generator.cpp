#include "targets.hpp"

#include <array>
#include <cstring>

namespace fuzz {
namespace {

void append_word(std::string &bytes, uint64_t word) {
  for (int shift = 0; shift < 64; shift += 8) bytes += static_cast<char>(word >> shift);
}

// With a right checksum, which a fuzzer would never find.
std::string sealed(std::string bytes) {
  uint64_t hash = 0xCBF29CE484222325U;
  for (const char byte : bytes) hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001B3U;
  append_word(bytes, hash);
  return bytes;
}

} // namespace

bool saved_generator(Input &input) {
  const std::string header("DRNG\1\0\0\0", 8);
  std::string body = header;
  for (int field = 0; field < 3; ++field) append_word(body, input.word());
  if (input.one_in(2)) input.damage(body);
  std::string bytes = sealed(body);
  if (input.one_in(4)) input.damage(bytes);
  if (input.one_in(16)) bytes.resize(input.below(64));
  const bool is_sound = bytes.size() == DAVIT_RNG_SAVED_BYTES && bytes.starts_with(header) &&
                        bytes == sealed(bytes.substr(0, bytes.size() - 8));

  // Exactly as long as it is said to be, so that a sanitizer sees a read past the end.
  const std::vector<uint8_t> given(bytes.begin(), bytes.end());
  davit_rng rng = 0;
  const std::string why =
      refusal(davit_rng_load(Arena::host().device, given.data(), std::ssize(given), &rng));
  REQUIRE(why.empty() == is_sound && (rng != 0) == is_sound);
  if (!is_sound) return false;

  davit_rng_state state{};
  state.struct_size = sizeof state;
  std::vector<uint8_t> saved(DAVIT_RNG_SAVED_BYTES);
  int64_t length = 0;
  require_ok(davit_rng_get_state(rng, &state));
  require_ok(davit_rng_save(rng, saved.data(), std::ssize(saved), &length));
  require_ok(davit_release(rng));
  const std::array fields{state.seed, state.sequence, state.position};
  REQUIRE(saved == given && std::memcmp(fields.data(), &given[8], sizeof fields) == 0);
  return true;
}

} // namespace fuzz
