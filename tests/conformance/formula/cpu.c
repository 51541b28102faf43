/* What only large work reaches on the CPU, at each instruction level and on one thread or several.
 */
#include "calls.h"

#include <math.h>
#include <stdlib.h>

enum { COLUMNS = 3, PAIRS = SANITIZED ? 100003 : 400003, ROWS = (2 * PAIRS) + 3 };

/* Each column has terms from 2^lowest to 2^highest, the same negated in reverse, and three that
 * only an exact sum rounds up: 1, half its ulp, and the least f32.
 */
static double *hard_terms(int bits, int lowest, int highest) {
  const uint64_t *noise = pattern(INT64_C(8) * PAIRS * COLUMNS, highest);
  double *terms = scratch(INT64_C(8) * ROWS * COLUMNS);
  const int64_t half = (int64_t)PAIRS * COLUMNS;
  for (int64_t i = 0; i < half; ++i) {
    const int exponent = lowest + (int)(noise[i] % (highest - lowest + 1));
    terms[i] = ldexp((double)(noise[i] >> (64 - bits)), exponent - bits);
    terms[(2 * half) - COLUMNS - (i / COLUMNS * COLUMNS) + (i % COLUMNS)] = -terms[i];
  }
  const double last[] = {1, ldexp(1, -bits), 0x1p-149};
  for (int i = 0; i < 3 * COLUMNS; ++i) terms[(2 * half) + i] = last[i / COLUMNS];
  return terms;
}

static void check_sums(int bits, int lowest, int highest) {
  const davit_tensor x =
      new_tensor(cpu_device(), DAVIT_MEMORY_DEFAULT, DAVIT_FLOAT64, I64(ROWS, COLUMNS), 2);
  write_tensor(x, hard_terms(bits, lowest, highest));
  const char *text = bits == 24 ? "y = float32(x); float64(sum(y, axis=0)), float64(sum(y))"
                                : "sum(x, axis=0), sum(x)";
  const double ulp = ldexp(1, 1 - bits);
  for (int threads = 1; threads <= 5; threads += 4) {
    assert_ok(davit_threads_set(threads));
    const davit_tensor *sums = results_of(text, CALL(WITH(HANDLE_AS("x", x))));
    assert_tensor_bytes(sums[0], ARRAY_OF(double, 1 + ulp, 1 + ulp, 1 + ulp));
    assert_tensor_bytes(sums[1], ARRAY_OF(double, 3 + (2 * ulp)));
  }
}

/* A result this large is written past the cache. */
static void check_large_result(void) {
  const int64_t count = (2 * MIB) + 5;
  const double *values =
      read_tensor(result_of("index(0) / 4", CALL(OF_SHAPE(count), .place = cpu_device())));
  int64_t wrong = 0;
  for (int64_t i = 0; i < count; ++i) wrong += values[i] != (double)i / 4;
  assert_int_equal(wrong, 0);
}

/* A level that the processor lacks gives way to the next. */
static void check_level(const char *level) {
  assert_int_equal(setenv("DAVIT_SIMD", level, 1), 0);
  check_sums(24, -149, 127);
  check_sums(24, 0, 2);
  check_sums(53, -80, 80);
  check_sums(53, -1074, 1024);
  check_large_result();
}

TEST_IN_FRESH_PROCESS(large_work_is_exact_on_the_portable_path) { check_level("portable"); }
TEST_IN_FRESH_PROCESS(large_work_is_exact_with_up_to_avx2) { check_level("avx2"); }
TEST_IN_FRESH_PROCESS(large_work_is_exact_with_up_to_avx512) { check_level("avx512"); }
