// Reduces an angle of any size by multiples of pi / 2, after Payne and Hanek.
//
// The angle is a whole number m times 2^e. Only its product with 2 / pi modulo 4 matters, so the
// bits of 2 / pi that give multiples of 4 are left out, and the next 192 are multiplied by m. No
// f64 is within 2^-62 of a quarter turn, so the top 128 bits of the product leave at least 64 good
// ones.
#ifndef DAVIT_NUMERIC_MATH_HUGE_ANGLE_HPP
#define DAVIT_NUMERIC_MATH_HUGE_ANGLE_HPP

#include <davit/numeric/math/wide.hpp>

namespace davit::numeric::math::detail {

/// An angle as quadrant pi / 2 + rest. Only the low two bits of `quadrant` count.
template <class N>
struct ReducedAngle {
  Wide<N> rest;
  typename N::Bits quadrant;
};

DAVIT_NUMERIC u64 product_high(u64 a, u64 b) {
#ifdef __CUDA_ARCH__
  return __umul64hi(a, b);
#else
  const u64 mask = 0xFFFFFFFFU;
  const u64 middle = ((a >> 32) * (b & mask)) + (((a & mask) * (b & mask)) >> 32);
  return ((a >> 32) * (b >> 32)) + (middle >> 32) +
         ((((a & mask) * (b >> 32)) + (middle & mask)) >> 32);
#endif
}

/// The 64 bits that start `shift` bits into `high`, for a shift below 64.
DAVIT_NUMERIC u64 bits_across(u64 high, u64 low, int shift) {
  return (high << shift) | ((low >> 1) >> (63 - shift));
}

/// Four words in a row out of a list. Selecting them spares GPU code a table in memory.
struct WordWindow {
  int wanted;
  u64 word[4];

  template <class... Words>
  DAVIT_NUMERIC void offer(u64 next, Words... later) {
    const bool takes = wanted-- > 0;
    word[0] = takes ? word[1] : word[0];
    word[1] = takes ? word[2] : word[1];
    word[2] = takes ? word[3] : word[2];
    word[3] = takes ? next : word[3];
    if constexpr (sizeof...(later) > 0) offer(later...);
  }
};

/// For one a >= 1. Static, so that each instruction set keeps a copy of its own.
template <class N>
static DAVIT_NUMERIC_RARE ReducedAngle<N> reduce_huge_angle(N a) {
  using Bits = typename N::Bits;
  if (a == N::infinity()) return {{N::nan(), 0}, 0};
  const u64 m = (a.bits() - N::top(a.bits())) | (Bits{1} << N::fraction_bits);
  // Counted from a word of zeros before the point of 2 / pi.
  const int start =
      static_cast<int>(a.bits() >> N::fraction_bits) - N::bias - N::fraction_bits + 62;
  WordWindow window{(start >> 6) + 3, {}};
  window.offer(0xA2F9836E4E441529U, 0xFC2757D1F534DDC0U, 0xDB6295993C439041U, 0xFE5163ABDEBBC561U,
               0xB7246E3A424DD2E0U);
  if constexpr (!N::is_f32)
    window.offer(0x06492EEA09D1921CU, 0xFE1DEB1CB129A73EU, 0xE88235F52EBB4484U, 0xE99C7026B45F7E41U,
                 0x3991D639835339F4U, 0x9C845F8BBDF9283BU, 0x1FF897FFDE05980FU, 0xEF2F118B5A0A6D1FU,
                 0x6D367ECF27CB09B7U, 0x4F463F669E5FEA2DU, 0x7527BAC7EBE5F17BU, 0x3D0739F78A5292EAU,
                 0x6BFB5FB11F8D5D08U, 0x56033046FC7B6BABU);
  const u64 first = bits_across(window.word[0], window.word[1], start & 63);
  const u64 second = bits_across(window.word[1], window.word[2], start & 63);
  const u64 carried = product_high(m, bits_across(window.word[2], window.word[3], start & 63));
  u64 low = (m * second) + carried;
  u64 high = (m * first) + product_high(m, second) + (low < carried ? 1 : 0);

  // Past half a quadrant, measure back from the next one.
  const u64 is_past = (high >> 61) & 1;
  const u64 quadrant = (high >> 62) + is_past;
  high = bits_across(high, low, 2) ^ (0 - is_past);
  low = (low << 2) ^ (0 - is_past);

  // Three pieces of the fraction, each of which the type holds exactly.
  constexpr int piece = N::fraction_bits;
  const N top = N::from_small(static_cast<Bits>(high >> (64 - piece)));
  const N middle = N::from_small(static_cast<Bits>(bits_across(high, low, piece) >> (64 - piece)));
  const u64 last = bits_across(bits_across(high, low, piece), low << piece, piece);
  const auto sum = ordered_sum(top * N::epsilon, middle * (N::epsilon * N::epsilon));
  const N sum_low = fma(N::from_small(static_cast<Bits>(last >> (64 - piece))),
                        N::epsilon * N::epsilon * N::epsilon, sum.low);
  const auto product = wide_product(sum.high, half_pi<N>().high);
  const auto rest = ordered_sum(
      product.high, fma(sum_low, half_pi<N>().high, fma(sum.high, half_pi<N>().low, product.low)));
  const auto sign = static_cast<Bits>(is_past << (N::width - 1));
  return {{flip(rest.high, sign), flip(rest.low, sign)}, static_cast<Bits>(quadrant)};
}

/// Replaces `angle` in the lanes where a is above `limit`.
template <class N>
DAVIT_NUMERIC void reduce_huge_lanes(N a, double limit, ReducedAngle<N> &angle) {
  if (!N::any(a > limit)) return;
  if constexpr (N::Operations::lanes == 1) {
    angle = reduce_huge_angle(a);
  } else {
    using Lane = Number<typename N::Operations::Lane>;
    // Copies, since indexing by a variable would put the usual path's values in memory too.
    struct Lanes {
      typename Lane::Real high[N::Operations::lanes];
      typename Lane::Real low[N::Operations::lanes];
      typename Lane::Bits quadrant[N::Operations::lanes];
    };
    const auto inputs = bit_cast<Lanes>(ReducedAngle<N>{{a, a}, angle.quadrant});
    auto lanes = bit_cast<Lanes>(angle);
    for (int i = 0; i < N::Operations::lanes; ++i) {
      if (!(Lane::of(inputs.high[i]) > limit)) continue;
      const auto reduced = reduce_huge_angle(Lane::of(inputs.high[i]));
      lanes.high[i] = reduced.rest.high.value;
      lanes.low[i] = reduced.rest.low.value;
      lanes.quadrant[i] = reduced.quadrant;
    }
    angle = bit_cast<ReducedAngle<N>>(lanes);
  }
}

} // namespace davit::numeric::math::detail

#endif
