// The headers in numeric/, as a user's program would include them. This file is compiled with the
// most careless floating-point flags, which must change nothing.
#include <davit/numeric/normal.hpp>
#include <davit/numeric/philox.hpp>
#include <davit/numeric/uniform.hpp>

extern "C" {
#include "draws.h"
}

using namespace davit::numeric;

namespace {

constexpr i64 blocks = 1 << 16;

Block block_at(Domain domain, u64 index) {
  return philox(counter_of(domain, 6, index), round_keys(5));
}

template <class Bits>
const Bits *from_library(const draw_spec &spec) {
  return static_cast<const Bits *>(
      drawn(new_rng(cpu_device(), 5, 6), &spec, cpu_device(), blocks * 16 / i64{sizeof(Bits)}));
}

// By their bits, since the flags let the compiler assume that nothing is infinite.
template <class Math>
void assert_extremes_are_finite() {
  using Bits = typename Math::Bits;
  const Bits sixteen = Math::to_bits(16);
  const Bits extremes[] = {0, ~Bits{0}};
  for (const Bits radius : extremes) {
    for (const Bits turn : extremes) {
      const auto pair = normal_pair<Math>(radius, turn, {0, 1});
      assert_true(Math::to_bits(Math::abs(pair.even)) < sixteen);
      assert_true(Math::to_bits(Math::abs(pair.odd)) < sixteen);
    }
  }
  assert_true(normal_pair<Math>(0, 0, {0, 1}).even > 6.5);
}

} // namespace

TEST(philox_gives_the_known_answers_of_random123) {
  const struct {
    Block counter;
    u64 key;
    Block answer;
  } known[] = {
      {{{0, 0, 0, 0}}, 0, {{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}}},
      {{{~0U, ~0U, ~0U, ~0U}}, ~u64{0}, {{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}}},
      {{{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}},
       0x299f31d0a4093822,
       {{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}}},
  };
  for (const auto &row : known) {
    const Block ours = philox(row.counter, round_keys(row.key));
    assert_memory_equal(ours.word, row.answer.word, sizeof ours.word);
  }
}

TEST(words_of_all_zeros_or_ones_give_finite_normals) {
  assert_extremes_are_finite<Math32>();
  assert_extremes_are_finite<Math64>();
}

TEST(flags_do_not_change_the_values) {
  const auto *uniform = from_library<u32>(UNIFORM_OF(FLOAT32, -1, 2));
  const auto *single = from_library<u32>(NORMAL_OF(FLOAT32, 1, 3));
  const auto *wide = from_library<u64>(NORMAL_OF(FLOAT64, 1, 3));
  for (i64 i = 0; i < blocks; ++i) {
    const float value =
        uniform_value<Math32>(block_at(Domain::plain, i).word[0], {-1, 3, -1, 0x1.fffffep0F});
    assert_int_equal(Math32::to_bits(value), uniform[4 * i]);

    const Block a = block_at(Domain::normal32, i);
    const auto pair = normal_pair<Math32>(a.word[0], a.word[1], {1, 3});
    assert_int_equal(Math32::to_bits(pair.even), single[4 * i]);
    assert_int_equal(Math32::to_bits(pair.odd), single[(4 * i) + 1]);

    const Block b = block_at(Domain::normal64, i);
    const auto wide_pair = normal_pair<Math64>(join_words(b.word[0], b.word[1]),
                                               join_words(b.word[2], b.word[3]), {1, 3});
    assert_int_equal(Math64::to_bits(wide_pair.even), wide[2 * i]);
    assert_int_equal(Math64::to_bits(wide_pair.odd), wide[(2 * i) + 1]);
  }
}
