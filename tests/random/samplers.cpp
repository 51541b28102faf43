// davit::Random's samplers, one element at a time, beside the library's vectors. This file is
// compiled with the most careless floating-point flags, which must change nothing.
#include <davit/numeric/random.hpp>

#include <cstring>

extern "C" {
#include "sampled.h"
}

using namespace davit::numeric;

namespace {

// Enough for each inversion to reach its tails.
constexpr i64 count = SANITIZED ? 3000 : 100000;
constexpr u64 start = 3;

template <class Row, class T, class Method>
void compare(const sampled_spec &spec, Method method) {
  const auto *expected = static_cast<const T *>(sampled_at(cpu_device(), start, &spec, count));
  const davit_rng_state state = state_of(rng_at(cpu_device(), start));
  const davit::Random random(state.seed, state.sequence, state.position);
  const double *given = spec.parameters;
  for (i64 i = 0; i < count; ++i) {
    T value{};
    if constexpr (Row::count == 1) value = method(random, i, given[0]);
    if constexpr (Row::count == 2) value = method(random, i, given[0], given[1]);
    if constexpr (Row::count == 4)
      value = method(random, i, given[0], given[1], given[2], given[3]);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): it is the bits that must agree.
    if (std::memcmp(&value, expected + i, sizeof value) != 0)
      fail_msg("entry %d of sampled.inc differs at %d", static_cast<int>(&spec - each_sampled) + 1,
               static_cast<int>(i));
  }
}

} // namespace

#define COMPARE(method, Row, type, T)                                                      \
  if (std::strcmp(spec->name, #method) == 0 && spec->dtype == DAVIT_##type) {              \
    compare<samplers::row::Row, T>(*spec, [](davit::Random random, i64 i, auto... given) { \
      return random.method<T>(i, given...);                                                \
    });                                                                                    \
    ++compared;                                                                            \
  }
#define REALS(method, Row, ...) \
  COMPARE(method, Row, FLOAT32, float) COMPARE(method, Row, FLOAT64, double)
#define COUNTS(method, Row, ...) COMPARE(method, Row, INT64, i64)

// NOLINTNEXTLINE(readability-function-cognitive-complexity,readability-function-size)
TEST(each_method_gives_the_librarys_values) {
  i64 compared = 0;
  FOR_EACH_SAMPLED(spec){
      DAVIT_REAL_SAMPLERS(REALS) DAVIT_COUNT_SAMPLERS(COUNTS)
          COMPARE(truncated_normal, TruncatedNormal, FLOAT16, Float16)
              COMPARE(truncated_normal, TruncatedNormal, BFLOAT16, BFloat16)
                  COMPARE(gamma, Gamma, FLOAT16, Float16) COMPARE(exponential, Exponential,
                                                                  BFLOAT16, BFloat16)
                      COMPARE(poisson, Poisson, UINT8, u8) COMPARE(binomial, Binomial, INT16, short)
                          COMPARE(geometric, Geometric, INT32,
                                  i32)} assert_int_equal(compared, sampled_count);
}

TEST(a_parameter_that_is_left_out_has_its_default) {
  davit::Random random(1, 2, 3);
  assert_int_equal(bit_cast<u32>(random.truncated_normal<float>(4, -1, 2.0F)),
                   bit_cast<u32>(random.truncated_normal<float>(4, -1.0, 2.0, 0.0, 1.0)));
  assert_int_equal(random.poisson<i32>(0, -1), -1);
}

// The specification names the one, and the samplers use the other.
TEST(the_short_logarithm_is_that_of_formulas) {
  for (u32 bits = 0x00800000; bits < 0x7F800000; bits += 9973) {
    const auto narrow = samplers::Single<float>::from_bits(bits);
    const auto wide = samplers::Single<double>::from_bits(join_words(bits, bits));
    assert_int_equal(samplers::positive_log(narrow).bits(), math::detail::log(narrow).bits());
    assert_int_equal(samplers::positive_log(wide).bits(), math::detail::log(wide).bits());
  }
}
