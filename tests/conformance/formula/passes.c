/* Formulas that are split into passes in each of the ways that there are. */
#include "calls.h"

#include <math.h>

TEST_EACH_DEVICE(each_value_has_its_own_shape) {
  const davit_tensor x = counting(on->device, SHAPE(2, 3));
  const davit_tensor y = VECTOR(on->device, INT32, int32_t, 100, 200);
  const davit_tensor *results =
      results_of("top = max(x, axis=1, keepdims=true); s = sum(x, axis=1)\n"
                 "y + s, top - x, top + s, y * 2, argmax(-abs(x - 4)), any(x > 4, axis=0)",
                 CALL(WITH(HANDLE_AS("x", x), HANDLE_AS("y", y))));
  assert_values(results[0], int64_t, 103, 212);
  assert_values(results[1], int32_t, 2, 1, 0, 2, 1, 0);
  assert_shape(results[2], 2, 2);
  assert_values(results[2], int64_t, 5, 14, 8, 17);
  assert_values(results[3], int32_t, 200, 400);
  assert_values(results[4], int64_t, 4);
  assert_values(results[5], uint8_t, 0, 0, 1);
}

TEST_EACH_DEVICE(more_sums_than_one_pass_holds_are_split) {
  const davit_tensor x = VECTOR(on->device, FLOAT64, double, 1e30, 1, -1e30, 3);
  const davit_tensor *results =
      results_of("sum(x), sum(x * 2), sum(x * 4) + sum(x * 8), sum(x * 16) - mean(x), "
                 "var(clip(x, 1, 3)), std(x * 0 + 0.1)",
                 CALL(WITH(HANDLE_AS("x", x))));
  const double expected[] = {4, 8, 48, 63, 1, 0};
  for (int i = 0; i < COUNT_OF(expected); ++i) assert_values(results[i], double, expected[i]);
}

TEST_EACH_DEVICE(huge_values_have_a_spread_too) {
  /* Three times this rounds, so the mean is a last place off, and that squared is beyond f64. */
  const double huge = 0x1.999999999999ap+900;
  const davit_tensor x =
      reshaped(VECTOR(on->device, FLOAT64, double, huge, huge, huge, 0, 0x1p700, 0x1p701, 1, 2, 3),
               SHAPE(3, 3));
  const davit_tensor *results =
      results_of("var(x, axis=1, ddof=1), std(x, axis=1, ddof=1)", CALL(WITH(HANDLE_AS("x", x))));
  assert_values(results[0], double, 0, INFINITY, 1);
  assert_values(results[1], double, 0, 0x1p700, 1);
}

TEST_EACH_DEVICE(nothing_reduces_to_its_identity) {
  const davit_tensor x = empty_of(on->device, DAVIT_FLOAT32, SHAPE(2, 0));
  const davit_tensor *results =
      results_of("sum(x, axis=1), isnan(mean(x)) and isnan(var(x)), any(x), all(x, axis=1), x + 1, "
                 "max(x, axis=0), partial_sum(x)",
                 CALL(WITH(HANDLE_AS("x", x))));
  assert_values(results[0], float, 0, 0);
  assert_values(results[1], uint8_t, 1);
  assert_values(results[2], uint8_t, 0);
  assert_values(results[3], uint8_t, 1, 1);
  assert_shape(results[4], 2, 0);
  assert_shape(results[5], 0);
  assert_shape(results[6], 72);
  assert_tensor_bytes(results[6], scratch(72 * sizeof(int64_t)));
}

TEST_EACH_DEVICE(partial_sums_add_up_to_the_whole) {
  const davit_tensor x = reshaped(VECTOR(on->device, FLOAT32, float, 1e30F, 1, 2, 3), SHAPE(2, 2));
  const davit_tensor y =
      reshaped(VECTOR(on->device, FLOAT32, float, -1e30F, 4, 5, INFINITY), SHAPE(2, 2));
  const davit_tensor *parts = results_of("p = partial_sum(x, axis=1); p, partial_sum(y, axis=1), p",
                                         CALL(WITH(HANDLE_AS("x", x), HANDLE_AS("y", y))));
  assert_shape(parts[0], 2, 72);
  assert_same_elements(parts[0], parts[2]);
  const davit_tensor both =
      result_of("p + q", CALL(WITH(HANDLE_AS("p", parts[0]), HANDLE_AS("q", parts[1]))));
  assert_values(result_of("finish_sum(p, dtype=float32)", CALL(WITH(HANDLE_AS("p", both)))), float,
                5, INFINITY);
}

TEST_EACH_DEVICE(loops_carry_values_of_any_shape) {
  const davit_tensor x = counting(on->device, SHAPE(3));
  const davit_tensor y = counting(on->device, SHAPE(2));
  const char *const text = "a, b, s, t = 0, 1, 0, y\n"
                           "for k in range(n) {\n"
                           "  old = a\n"
                           "  a, b = b, a + b\n"
                           "  for j in range(2) { s += x * k + max(x) }\n"
                           "  t = t * 2\n"
                           "}\n";
  const davit_tensor *results =
      results_of(repeated(text, "a, s, t, s + a, old", 1, ""),
                 CALL(WITH(HANDLE_AS("x", x), HANDLE_AS("y", y), INTEGER_AS("n", 6))));
  assert_values(results[0], int64_t, 8);
  assert_values(results[1], int32_t, 24, 54, 84);
  assert_values(results[2], int32_t, 0, 64);
  assert_values(results[3], int32_t, 32, 62, 92);
  assert_values(results[4], int64_t, 5);
  assert_values(result_of(repeated(text, "s", 1, ""),
                          CALL(WITH(HANDLE_AS("x", x), HANDLE_AS("y", y), INTEGER_AS("n", -1)))),
                int32_t, 0, 0, 0);
}

TEST_EACH_DEVICE(a_loop_with_a_reduction_equals_its_turns_written_out) {
  const davit_tensor x = VECTOR(on->device, FLOAT32, float, 1, 2, 4, 8, 3);
  const char *const turn = "for j in range(2) { v = v - mean(v) * k + normal(rng)\n"
                           "  for i in range(3) { v = v * 0.5 + i } }\n"
                           "total += max(v); v = v / std(v)\n";
  const char *const written_out = "k += 1\n"
                                  "v = v - mean(v) * k + normal(rng)\n"
                                  "v = ((v * 0.5 + 0) * 0.5 + 1) * 0.5 + 2\n"
                                  "v = v - mean(v) * k + normal(rng)\n"
                                  "v = ((v * 0.5 + 0) * 0.5 + 1) * 0.5 + 2\n"
                                  "total += max(v); v = v / std(v)\n";
  const davit_tensor *looped =
      results_of(repeated("total = 0; for k in range(1, 4) {", turn, 1, "}; v, total"),
                 CALL(WITH(HANDLE_AS("v", x), HANDLE_AS("rng", rng_at(on->device, 3)))));
  const davit_tensor *plain =
      results_of(repeated("total = 0; k = 0\n", written_out, 3, "v, total"),
                 CALL(WITH(HANDLE_AS("v", x), HANDLE_AS("rng", rng_at(on->device, 3)))));
  assert_same_elements(looped[0], plain[0]);
  assert_same_elements(looped[1], plain[1]);
}

TEST_EACH_DEVICE(a_path_that_several_passes_need_gives_each_the_same_values) {
  const char *const path =
      "s = float32(1); top = s\n"
      "for k in range(5) { s *= exp(0.1 * normal(rng)); top = maximum(top, s) }\n";
  const davit_tensor *paths =
      results_of(repeated(path, "s, top", 1, ""),
                 CALL(WITH(HANDLE_AS("rng", rng_at(on->device, 0))), OF_SHAPE(100)));
  const char *const summary = "mean(s), std(top), s - min(s)";
  const davit_tensor *apart =
      results_of(summary, CALL(WITH(HANDLE_AS("s", paths[0]), HANDLE_AS("top", paths[1]))));
  const davit_tensor *fused =
      results_of(repeated(path, summary, 1, ""),
                 CALL(WITH(HANDLE_AS("rng", rng_at(on->device, 0))), OF_SHAPE(100)));
  for (int i = 0; i < 3; ++i) assert_same_elements(fused[i], apart[i]);
}

TEST_EACH_DEVICE(only_a_plain_argument_keeps_its_nan) {
  const davit_tensor x = VECTOR(on->device, FLOAT32, uint32_t, 0xFFA00001);
  const davit_tensor *results = results_of("y = x; y, x * 1, x[0]", CALL(WITH(HANDLE_AS("x", x))));
  assert_values(results[0], uint32_t, 0xFFA00001);
  assert_values(results[1], uint32_t, 0x7FC00000);
  assert_values(results[2], uint32_t, 0xFFA00001);
}
