// Snippets for draws. Each takes the element's index in the stream, the seed and the sequence.
//
// "one" gives that element. "block" gives all of its Philox block, and also takes the 20 round
// keys. "across" takes those values, and gives as many from the element itself on.
#include "cuda/formula/snippet.cuh"

#include <davit/numeric/discrete.hpp>
#include <davit/numeric/normal.hpp>
#include <davit/numeric/uniform.hpp>

namespace davit::cuda::formula {

using numeric::Block;
using numeric::Domain;
using numeric::StreamId;

template <class Word>
struct Words {
  static constexpr u32 count = 16 / sizeof(Word);
  Word word[count];

  // With no index, which would move the words from registers to memory.
  __device__ __forceinline__ Word at(u32 place) const {
    Word chosen = word[0];
    for (u32 other = 1; other < count; ++other) chosen = place == other ? word[other] : chosen;
    return chosen;
  }
};

template <class Bits>
struct RawBits {
  using Word = Bits;
  static constexpr Domain domain = Domain::plain;

  static __device__ __forceinline__ Words<Word> from(const Words<Word> &bits) { return bits; }
};

template <class Math>
struct RawNormal {
  using Word = typename Math::Bits;
  static constexpr Domain domain = sizeof(Word) == 8 ? Domain::normal64 : Domain::normal32;

  static __device__ __forceinline__ Words<Word> from(Words<Word> bits) {
    for (u32 even = 0; even < Words<Word>::count; even += 2) {
      const auto radius = numeric::normal_radius<Math>(bits.word[even]);
      const auto direction = numeric::normal_direction<Math>(bits.word[even + 1]);
      bits.word[even] = Math::to_bits(numeric::exact_multiply(radius, direction.even));
      bits.word[even + 1] = Math::to_bits(numeric::exact_multiply(radius, direction.odd));
    }
    return bits;
  }
};

// The values of the block that holds an element.
template <class Kind, class Word = typename Kind::Word>
__device__ __forceinline__ Words<Word> block_of(u64 element, u64 sequence,
                                                const numeric::RoundKeys &keys) {
  const Block counter = numeric::counter_of(Kind::domain, sequence, element / Words<Word>::count);
  return Kind::from(bit_cast<Words<Word>>(numeric::philox(counter, keys)));
}

template <class Kind, class Word = typename Kind::Word>
__device__ __noinline__ Word draw_one(u64 element, StreamId stream) {
  return block_of<Kind>(element, stream.sequence, numeric::round_keys(stream.seed))
      .at(element % Words<Word>::count);
}

// Joins the end of the element's own block to the start of the next.
template <class Kind, class Word = typename Kind::Word>
__device__ __noinline__ Words<Word> draw_across(Words<Word> own, u64 element, StreamId stream) {
  constexpr u32 count = Words<Word>::count;
  const auto next =
      block_of<Kind>(element + count, stream.sequence, numeric::round_keys(stream.seed));
  Words<Word> joined;
  for (u32 lane = 0; lane < count; ++lane) {
    const u32 place = lane + (static_cast<u32>(element) % count);
    joined.word[lane] = place < count ? own.at(place) : next.at(place - count);
  }
  return joined;
}

__device__ __forceinline__ StreamId given_stream() { return {input<u64, 1>(), input<u64, 2>()}; }

template <class Word>
__device__ __forceinline__ Words<Word> given_words() {
  if constexpr (sizeof(Word) == 4)
    return {{input<Word, 3>(), input<Word, 4>(), input<Word, 5>(), input<Word, 6>()}};
  else
    return {{input<Word, 3>(), input<Word, 4>()}};
}

template <class Word>
__device__ __forceinline__ void give(const Words<Word> &values) {
  output<0>(values.word[0]);
  output<1>(values.word[1]);
  if constexpr (sizeof(Word) == 4) {
    output<2>(values.word[2]);
    output<3>(values.word[3]);
  }
}

#define DAVIT_DRAW(name, Kind)                                                              \
  DAVIT_SNIPPET(name##_one) { output<0>(draw_one<Kind>(input<u64, 0>(), given_stream())); } \
  DAVIT_SNIPPET(name##_block) {                                                             \
    give(block_of<Kind>(input<u64, 0>(), input<u64, 2>(), given_keys()));                   \
  }                                                                                         \
  DAVIT_SNIPPET(name##_across) {                                                            \
    give(draw_across<Kind>(given_words<Kind::Word>(), input<u64, 0>(), given_stream()));    \
  }
DAVIT_DRAW(bits_u32, RawBits<u32>)
DAVIT_DRAW(bits_u64, RawBits<u64>)
DAVIT_DRAW(normal_f32, RawNormal<numeric::Math32>)
DAVIT_DRAW(normal_f64, RawNormal<numeric::Math64>)

template <class Bits>
__device__ __noinline__ Bits checked_integer(Bits bits, Bits span, u64 element, StreamId stream) {
  const auto range = numeric::integers_from<Bits>(0, span);
  auto attempt = numeric::attempt_integer(bits, range);
  for (u32 retry = 1; attempt.rejected; ++retry) {
    const StreamId other{numeric::retry_seed(stream, retry), stream.sequence};
    attempt = numeric::attempt_integer(draw_one<RawBits<Bits>>(element, other), range);
  }
  return attempt.value;
}

// Also takes the element's raw bits and the span. The true threshold needs a division, but is never
// above the span.
template <class Bits>
__device__ __forceinline__ void draw_integer() {
  const auto element = input<u64, 0>();
  const StreamId stream = given_stream();
  const auto bits = input<Bits, 3>();
  const auto span = input<Bits, 4>();
  const auto attempt = numeric::attempt_integer(bits, numeric::Integers<Bits>{0, span, span});
  output<0>(attempt.rejected ? checked_integer(bits, span, element, stream) : attempt.value);
}

DAVIT_SNIPPET(integer_u32) { draw_integer<u32>(); }
DAVIT_SNIPPET(integer_u64) { draw_integer<u64>(); }

} // namespace davit::cuda::formula
