// Philox4x32-10, and how Davit's stream lays out its counter. docs/random.md is the specification.
#ifndef DAVIT_NUMERIC_PHILOX_HPP
#define DAVIT_NUMERIC_PHILOX_HPP

#include <davit/numeric/portable.hpp>

namespace davit::numeric {

constexpr int philox_rounds = 10;

/// A counter, or the four words made from it. `Word` may be a vector of several blocks' words.
template <class Word>
struct BlockOf {
  Word word[4];
};
using Block = BlockOf<u32>;

/// Every round's key. As a kernel's parameter it costs no instructions.
struct RoundKeys {
  u32 key[philox_rounds][2];
};

DAVIT_NUMERIC u32 low_word(u64 value) { return static_cast<u32>(value); }
DAVIT_NUMERIC u32 high_word(u64 value) { return static_cast<u32>(value >> 32); }
DAVIT_NUMERIC u64 join_words(u32 low, u32 high) { return low | (u64{high} << 32); }

DAVIT_NUMERIC RoundKeys round_keys(u64 seed) {
  RoundKeys keys{};
  for (u32 round = 0; round < philox_rounds; ++round) {
    keys.key[round][0] = low_word(seed) + (round * 0x9E3779B9U);
    keys.key[round][1] = high_word(seed) + (round * 0xBB67AE85U);
  }
  return keys;
}

struct ScalarWords {
  using Word = u32;
  static DAVIT_NUMERIC u64 multiply(u32 word, u32 factor) { return u64{word} * factor; }
  static DAVIT_NUMERIC u32 low(u64 product) { return low_word(product); }
  static DAVIT_NUMERIC u32 high(u64 product) { return high_word(product); }
};

template <class Words, class Word = typename Words::Word>
DAVIT_NUMERIC BlockOf<Word> philox_round(const BlockOf<Word> &in, Word key0, Word key1) {
  const auto p = Words::multiply(in.word[0], 0xD2511F53U);
  const auto q = Words::multiply(in.word[2], 0xCD9E8D57U);
  return {{Words::high(q) ^ (in.word[1] ^ key0), Words::low(q),
           Words::high(p) ^ (in.word[3] ^ key1), Words::low(p)}};
}

DAVIT_NUMERIC Block philox(Block counter, const RoundKeys &keys) {
  for (const auto &key : keys.key) counter = philox_round<ScalarWords>(counter, key[0], key[1]);
  return counter;
}

/// The top two bits of counter word 1. Draws that read neighbouring words, as a normal does, have
/// words of their own, so they never correlate with other kinds taken in turn.
enum class Domain : u8 { plain = 0, normal32 = 1, normal64 = 2, derived = 3 };

/// The counter of the block that holds positions 4 * block to 4 * block + 3.
DAVIT_NUMERIC Block counter_of(Domain domain, u64 sequence, u64 block) {
  return {{low_word(block), high_word(block) | (static_cast<u32>(domain) << 30), low_word(sequence),
           high_word(sequence)}};
}

enum class Purpose : u8 { retry = 0, child = 1, child_group = 2, permutation = 64, sobol = 65 };

/// Names one stream of words.
struct StreamId {
  u64 seed;
  u64 sequence;
};

DAVIT_NUMERIC StreamId derived(StreamId from, u32 index, Purpose purpose) {
  const u64 block = join_words(index, static_cast<u32>(purpose));
  const Block out =
      philox(counter_of(Domain::derived, from.sequence, block), round_keys(from.seed));
  return {join_words(out.word[0], out.word[1]), join_words(out.word[2], out.word[3])};
}

/// The seed under which a rejected integer rereads its position. Retries count from 1.
DAVIT_NUMERIC u64 retry_seed(StreamId stream, u32 retry) {
  return derived(stream, retry, Purpose::retry).seed;
}

DAVIT_NUMERIC StreamId child_of(StreamId parent, u64 index) {
  // The counter has room for 32 bits of index, so larger ones take two steps.
  if (high_word(index) != 0) parent = derived(parent, high_word(index), Purpose::child_group);
  return derived(parent, low_word(index), Purpose::child);
}

} // namespace davit::numeric

#endif
