// Makes a chunk of Philox words, small enough to stay in the first cache, then turns it into
// elements. Compiled once per instruction set, so it calls no inline function that is not forced.
#include "cpu/random/generate.hpp"

#include "cpu/random/vectors.hpp"

#include <bit>
#include <type_traits>

namespace davit::cpu::random::DAVIT_SIMD_LEVEL {
namespace {

using numeric::Domain;

static_assert(std::endian::native == std::endian::little);

// A group is one block for each 64-bit lane, which makes two vectors of words.
constexpr size_t group_bytes = 2 * vector_bytes;
// Groups made side by side hide the multiplier's latency. More would not fit the registers.
constexpr size_t batch_groups = vector_bytes == 64 ? 4 : 3;
constexpr size_t chunk_bytes = 1536;

struct alignas(64) Chunk {
  std::byte bytes[chunk_bytes];
};

// Which blocks a chunk holds.
struct Span {
  Domain domain;
  u64 sequence;
  u64 block;
  size_t groups;

  size_t bytes() const { return groups * group_bytes; }
};

// Interleaving is cheap only within 16 bytes, so the lanes hold blocks in the order it needs.
template <size_t... Lane>
DAVIT_NUMERIC U64s lane_blocks(std::index_sequence<Lane...> /*lanes*/) {
  return U64s{((Lane / 2) + (Lane % 2 * lanes64 / 2))...};
}

template <size_t... Lane>
DAVIT_NUMERIC U64s join_words(U64s low, U64s high, std::index_sequence<Lane...> /*lanes*/) {
  return bit_cast<U64s>(__builtin_shufflevector(bit_cast<U32s>(low), bit_cast<U32s>(high << 32),
                                                (Lane + (Lane % 2 * lanes32))...));
}

template <size_t Groups>
DAVIT_NUMERIC void make_groups(const Span &span, size_t group, const numeric::RoundKeys &keys,
                               std::byte *out) {
  using Words = VectorWords;
  const auto fixed = numeric::counter_of(span.domain, span.sequence, 0);
  numeric::BlockOf<U64s> blocks[Groups];
#pragma GCC unroll 4
  for (size_t i = 0; i < Groups; ++i) {
    const U64s index =
        lane_blocks(std::make_index_sequence<lanes64>()) + (span.block + ((group + i) * lanes64));
    blocks[i] = {{index, (index >> 32) | Words::splat(fixed.word[1]), Words::splat(fixed.word[2]),
                  Words::splat(fixed.word[3])}};
  }
#pragma GCC unroll 10
  for (const auto &key : keys.key) {
#pragma GCC unroll 4
    for (auto &block : blocks)
      block = numeric::philox_round<Words>(block, Words::splat(key[0]), Words::splat(key[1]));
  }
#pragma GCC unroll 4
  for (size_t i = 0; i < Groups; ++i) {
    constexpr std::make_index_sequence<lanes32> lanes;
    const U64s front = join_words(blocks[i].word[0], blocks[i].word[1], lanes);
    const U64s back = join_words(blocks[i].word[2], blocks[i].word[3], lanes);
    std::byte *const to = out + ((group + i) * group_bytes);
    store(to, shuffle<Shuffle::zip_low>(front, back));
    store(to + vector_bytes, shuffle<Shuffle::zip_high>(front, back));
  }
}

[[gnu::noinline]] void make_words(const Span &span, const numeric::RoundKeys &keys, Chunk &words) {
  size_t group = 0;
  for (; group + batch_groups <= span.groups; group += batch_groups)
    make_groups<batch_groups>(span, group, keys, words.bytes);
  for (; group < span.groups; ++group) make_groups<1>(span, group, keys, words.bytes);
}

enum class F16 : u16 {};
enum class BF16 : u16 {};

template <class Element>
constexpr bool is_wide = sizeof(Element) == 8;
template <class Element>
using BitsOf = std::conditional_t<is_wide<Element>, u64, u32>;
template <class Element>
using MathOf = std::conditional_t<is_wide<Element>, Math64, Math32>;
// How many bytes of words make one byte of elements.
template <class Element>
constexpr size_t shrink = sizeof(BitsOf<Element>) / sizeof(Element);

template <class Element, class Narrow, class Wide>
DAVIT_NUMERIC auto by_width(const Narrow &narrow, const Wide &wide) {
  if constexpr (is_wide<Element>)
    return wide;
  else
    return narrow;
}

template <class Element>
struct Uniform {
  using Math = MathOf<Element>;
  static constexpr Domain domain = Domain::plain;

  static void convert(const DrawPlan &plan, const Span &span, Chunk &words, std::byte *out) {
    const auto range = by_width<Element>(plan.parameters.uniform32, plan.parameters.uniform64);
    const size_t bytes = span.bytes();
    for (size_t at = 0; at < bytes; at += vector_bytes, out += vector_bytes / shrink<Element>) {
      const auto value =
          numeric::uniform_value<Math>(load<typename Math::Bits>(words.bytes + at), range);
      if constexpr (std::is_same_v<Element, F16>)
        store(out, f16_down(value));
      else if constexpr (std::is_same_v<Element, BF16>)
        store(out, bf16_down(value));
      else
        store(out, value);
    }
  }
};

template <class Element>
struct Normal {
  using Math = MathOf<Element>;
  static constexpr Domain domain = is_wide<Element> ? Domain::normal64 : Domain::normal32;

  static void convert(const DrawPlan &plan, const Span &span, Chunk &words, std::byte *out) {
    const auto normal = by_width<Element>(plan.parameters.normal32, plan.parameters.normal64);
    const size_t bytes = span.bytes();
    for (size_t at = 0; at < bytes; at += group_bytes, out += group_bytes / shrink<Element>) {
      const auto a = load<typename Math::Real>(words.bytes + at);
      const auto b = load<typename Math::Real>(words.bytes + at + vector_bytes);
      const auto pair =
          numeric::normal_pair<Math>(Math::to_bits(shuffle<Shuffle::evens>(a, b)),
                                     Math::to_bits(shuffle<Shuffle::odds>(a, b)), normal);
      put(out, shuffle<Shuffle::zip_low>(pair.even, pair.odd));
      put(out + (vector_bytes / shrink<Element>), shuffle<Shuffle::zip_high>(pair.even, pair.odd));
    }
  }

  static DAVIT_NUMERIC void put(std::byte *out, typename Math::Real value) {
    if constexpr (std::is_same_v<Element, F16>)
      store(out, f16_nearest(value));
    else if constexpr (std::is_same_v<Element, BF16>)
      store(out, bf16_nearest(value));
    else
      store(out, value);
  }
};

// The discrete kinds are plain loops, which the compiler vectorises.
template <class Element>
struct Integers {
  using Bits = BitsOf<Element>;
  static constexpr Domain domain = Domain::plain;

  static void convert(const DrawPlan &plan, const Span &span, Chunk &words, std::byte *out) {
    const auto range = by_width<Element>(plan.parameters.integers32, plan.parameters.integers64);
    const size_t count = span.bytes() / sizeof(Bits);
    if (range.span == ~Bits{0}) {
      for (size_t i = 0; i < count; ++i) put(out, i, range.low + get(words, i));
      return;
    }
    for (u32 retry = 1; !attempt_all(words, count, range, out); ++retry) {
      Chunk fresh;
      make_words(span, numeric::round_keys(numeric::retry_seed(plan.stream, retry)), fresh);
      for (size_t i = 0; i < count; ++i) {
        const Bits old = get(words, i);
        const Bits next = get(fresh, i);
        store(words.bytes + (i * sizeof(Bits)),
              numeric::attempt_integer(old, range).rejected ? next : old);
      }
    }
  }

  static bool attempt_all(const Chunk &words, size_t count, numeric::Integers<Bits> range,
                          std::byte *__restrict out) {
    u32 rejected = 0;
    for (size_t i = 0; i < count; ++i) {
      const auto attempt = numeric::attempt_integer(get(words, i), range);
      put(out, i, attempt.value);
      rejected |= attempt.rejected ? ~0U : 0U;
    }
    return rejected == 0;
  }

  static DAVIT_NUMERIC Bits get(const Chunk &words, size_t i) {
    return load<Bits>(words.bytes + (i * sizeof(Bits)));
  }
  static DAVIT_NUMERIC void put(std::byte *out, size_t i, Bits value) {
    store(out + (i * sizeof(Element)), static_cast<Element>(value));
  }
};

template <class Element>
struct Bernoulli {
  using Bits = BitsOf<Element>;
  static constexpr Domain domain = Domain::plain;

  static void convert(const DrawPlan &plan, const Span &span, Chunk &words,
                      std::byte *__restrict out) {
    const numeric::Bernoulli trial = plan.parameters.bernoulli;
    const size_t count = span.bytes() / sizeof(Bits);
    for (size_t i = 0; i < count; ++i) {
      const auto last_word = load<u32>(words.bytes + ((i + 1) * sizeof(Bits)) - sizeof(u32));
      store(out + (i * sizeof(Element)), numeric::bernoulli_value<Element>(last_word, trial));
    }
  }
};

template <class Sampler, class Element>
void generate_with(const DrawPlan &plan, u64 first, u64 count, std::byte *out) {
  constexpr size_t per_block = 16 / sizeof(BitsOf<Element>);
  constexpr size_t per_group = group_bytes / sizeof(BitsOf<Element>);
  constexpr size_t per_chunk = chunk_bytes / sizeof(BitsOf<Element>);
  const auto keys = numeric::round_keys(plan.stream.seed);
  Chunk words;
  Chunk partial;
  while (count > 0) {
    const size_t lead = first % per_block;
    const size_t taken = count < per_chunk - lead ? count : per_chunk - lead;
    const Span span{Sampler::domain, plan.stream.sequence, first / per_block,
                    (lead + taken + per_group - 1) / per_group};
    const bool whole = taken == span.groups * per_group;
    make_words(span, keys, words);
    Sampler::convert(plan, span, words, whole ? out : partial.bytes);
    if (!whole)
      __builtin_memcpy(out, partial.bytes + (lead * sizeof(Element)), taken * sizeof(Element));
    first += taken;
    count -= taken;
    out += taken * sizeof(Element);
  }
}

} // namespace

void generate(const DrawPlan &plan, uint64_t first, uint64_t count, std::byte *out) {
  switch (plan.kind) {
#define DAVIT_DRAW_CASE(name, distribution, element)                        \
  case DrawKind::name:                                                      \
    generate_with<distribution<element>, element>(plan, first, count, out); \
    break;
    DAVIT_DRAW_KINDS(DAVIT_DRAW_CASE) // NOLINT(bugprone-macro-parentheses): they are types
#undef DAVIT_DRAW_CASE
  }
}

} // namespace davit::cpu::random::DAVIT_SIMD_LEVEL
