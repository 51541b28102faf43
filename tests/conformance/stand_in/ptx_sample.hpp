// Some of everything in Davit's numeric headers, for nvcc and for the host.
#pragma once

#include "core/layout/exact_sum.hpp"

#include <davit/numeric/convert.hpp>
#include <davit/numeric/division.hpp>
#include <davit/numeric/float8.hpp>
#include <davit/numeric/math.hpp>
#include <davit/numeric/normal.hpp>
#include <davit/numeric/philox.hpp>

namespace numeric_sample {

using namespace davit::numeric;

constexpr int most_results = 128;

struct Results {
  u64 *next;

  template <class Value>
  DAVIT_NUMERIC void add(Value value) {
    u64 bits = 0;
    memcpy(&bits, &value, sizeof value);
    *next++ = bits;
  }
  DAVIT_NUMERIC void add(float value) { add(value == value ? bit_cast<u32>(value) : 1); }
  DAVIT_NUMERIC void add(double value) { add(value == value ? bit_cast<u64>(value) : 1); }
};

template <class From>
DAVIT_NUMERIC void add_conversions(Results &results, From value) {
  results.add(convert<signed char>(value));
  results.add(convert<u32>(value));
  results.add(convert<i64>(value));
  results.add(convert<Float16>(value));
  results.add(convert<BFloat16>(value));
  results.add(convert<float>(value));
  results.add(convert<double>(value));
}

template <class T>
DAVIT_NUMERIC void add_division(Results &results, T a, T b) {
  const Division<T> division = floor_division(a, b);
  results.add(division.quotient);
  results.add(division.remainder);
}

template <class Math>
DAVIT_NUMERIC void add_reals(Results &results, u64 first, u64 second, bool is_moderate) {
  using Real = typename Math::Real;
  const auto a = static_cast<typename Math::Bits>(first);
  const auto b = static_cast<typename Math::Bits>(second);
  const auto pair = normal_pair<Math>(a, b, {1, 2});
  const Real x = is_moderate ? pair.even : bit_cast<Real>(a);
  const Real y = is_moderate ? pair.odd : bit_cast<Real>(b);
  add_conversions(results, x);
  const Float8Format format(3, 7, Float8Specials{});
  results.add(format.encode(convert<float>(x)));
  results.add(format.decode(static_cast<u8>(a)));
  add_division(results, x, y);
#define CALL_1(name) results.add(math::name<Math>(x));
#define CALL_2(name) results.add(math::name<Math>(x, y));
#define CALL(name, arity) CALL_##arity(name)
  DAVIT_MATH_FUNCTIONS(CALL)
}

DAVIT_NUMERIC void compute(u32 index, u64 *all) {
  Results results{all + (u64{index} * most_results)};
  const Block block = philox({{index, 1, 2, 3}}, round_keys(index / 7));
  const u64 a = join_words(block.word[0], block.word[1]);
  const u64 b = join_words(block.word[2], block.word[3]);
  const i64 number = static_cast<i64>(a) >> (b % 64);
  add_reals<Math32>(results, a, b, index % 2 == 0);
  add_reals<Math64>(results, a, b, index % 2 == 0);
  add_conversions(results, number);
  add_conversions(results, Float16{static_cast<u16>(a)});
  add_division(results, static_cast<i64>(b), number);
  add_division(results, static_cast<i32>(a), static_cast<i32>(b) >> (a % 32));

  i64 words[davit::exact_sum::partial_sum_words] = {};
  words[a % 64] = number / 4;
  words[(a % 64) + (b % 4)] -= static_cast<i64>(b) / 4;
  davit::exact_sum::normalize(words);
  results.add(davit::exact_sum::round_partial_sum(words, false));
}

} // namespace numeric_sample
