/* A formula's draws are the library's own. */
#include "calls.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { COUNT = 37, START = 5 };

static const char *text_of(const draw_spec *spec) {
  static const char *const calls[] = {"bits(rng", "uniform(rng, a, b", "normal(rng, a, b",
                                      "integers(rng, a, b, endpoint=true", "bernoulli(rng, a"};
  const char *dtype = NULL;
  assert_ok(davit_dtype_get_name(spec->dtype, &dtype));
  char *text = scratch(128);
  snprintf(text, 128, "both = a + b; %s, dtype=%s)", calls[spec->distribution], dtype);
  return text;
}

static davit_operand parameter(const draw_spec *spec, int which, davit_place place,
                               bool is_tensor) {
  const char *name = which == 0 ? "a" : "b";
  const bool is_integer = spec->distribution == INTEGERS;
  const davit_dtype integers = spec->dtype == DAVIT_UINT64 ? DAVIT_UINT64 : DAVIT_INT64;
  if (is_tensor && is_integer)
    return (davit_operand)HANDLE_AS(name, new_vector(place, integers, 1, &spec->integer[which]));
  if (is_tensor)
    return (davit_operand)HANDLE_AS(name, new_vector(place, DAVIT_FLOAT64, 1, &spec->real[which]));
  if (!is_integer) return (davit_operand)REAL_AS(name, spec->real[which]);
  return (davit_operand)OPERAND(name, INTEGER, .dtype = integers, .integer = spec->integer[which]);
}

static void check_draw(const draw_spec *spec, davit_place place) {
  for (int is_tensor = 0; is_tensor < 2; ++is_tensor) {
    const davit_rng rng = rng_at(place, START);
    const davit_rng twin = rng_at(place, START);
    const davit_tensor values = result_of(
        text_of(spec), CALL(WITH(HANDLE_AS("rng", rng), parameter(spec, 0, place, is_tensor),
                                 parameter(spec, 1, place, is_tensor)),
                            OF_SHAPE(COUNT)));
    assert_tensor_bytes(values, drawn(twin, spec, cpu_device(), COUNT));
    assert_int_equal(state_of(rng).position, state_of(twin).position);
  }
}

TEST_EACH_DEVICE(each_draw_has_the_librarys_bits_with_numbers_or_tensors) {
  /* The first few hold so few values that most draws are clamped. */
  static const draw_spec more[] = {UNIFORM_OF(FLOAT32, 1.00000001, 1.0000003),
                                   UNIFORM_OF(FLOAT64, -1 - 0x1p-51, -1),
                                   UNIFORM_OF(FLOAT16, 0.9991, 1.002),
                                   UNIFORM_OF(BFLOAT16, -0x1p-131, 0x1p-132),
                                   BERNOULLI_OF(BOOL, 1),
                                   BITS_OF(INT8),
                                   BITS_OF(UINT16),
                                   BITS_OF(INT64)};
  FOR_EACH_KERNEL(spec) check_draw(spec, on->device);
  for (int i = 0; i < COUNT_OF(more); ++i) check_draw(&more[i], on->device);
}

TEST_EACH_DEVICE(draws_of_both_widths_keep_their_places_in_nested_loops) {
  static const char *const turns[] = {"N", "W", "NW", "WN", "NWN", "WNW"};
  static const draw_spec narrow = BITS_OF(UINT32);
  static const draw_spec wide = BITS_OF(UINT64);
  for (int i = 0; i < COUNT_OF(turns); ++i) {
    const char *body = "";
    for (const char *kind = turns[i]; *kind != 0; ++kind)
      body = repeated(body,
                      *kind == 'N' ? "s = s * 3 + bits(a);" : "s = s * 3 + bits(b, dtype=uint64);",
                      1, "");
    const davit_rng rng = rng_at(on->device, START + i);
    const davit_tensor sums =
        result_of(repeated("s = uint64(0); for k in range(3) { for j in range(3) {", body, 1,
                           "}; bits(a) }; s + bits(b)"),
                  CALL(WITH(HANDLE_AS("a", rng), HANDLE_AS("b", rng)), OF_SHAPE(3)));

    const davit_rng twin = rng_at(cpu_device(), START + i);
    uint64_t expected[3] = {0};
    for (int turn = 0; turn < 9; ++turn) {
      for (const char *kind = turns[i]; *kind != 0; ++kind) {
        const void *words = drawn(twin, *kind == 'N' ? &narrow : &wide, cpu_device(), 3);
        for (int at = 0; at < 3; ++at)
          expected[at] = (expected[at] * 3) + (*kind == 'N' ? ((const uint32_t *)words)[at]
                                                            : ((const uint64_t *)words)[at]);
      }
      if (turn % 3 == 2) drawn(twin, &narrow, cpu_device(), 3);
    }
    const uint32_t *last = drawn(twin, &narrow, cpu_device(), 3);
    for (int at = 0; at < 3; ++at) expected[at] += last[at];
    assert_tensor_bytes(sums, expected);
    assert_int_equal(state_of(rng).position, state_of(twin).position);
  }
}

TEST_EACH_DEVICE(a_shard_gets_its_part_of_the_whole) {
  static const draw_spec words = BITS_OF(UINT32);
  const uint32_t *whole = expected_at(START, &words, 20);
  const davit_rng rng = rng_at(on->device, START);
  davit_shard shard = {sizeof shard, I64(4, 5), I64(1, 3), 2};
  const davit_formula_call *call =
      CALL(WITH(HANDLE_AS("rng", rng), HANDLE_AS("t", counting(on->device, SHAPE(5, 4)))),
           OF_SHAPE(2, 2), .shard = &shard);
  const char *const text = "bits(rng), index(0) * 10 + index(1), t[index(1), index(0)]";
  const davit_tensor *results = results_of(text, call);
  assert_values(results[0], uint32_t, whole[8], whole[9], whole[13], whole[14]);
  assert_values(results[1], int64_t, 13, 14, 23, 24);
  assert_values(results[2], int32_t, 13, 17, 14, 18);
  shard.origin = I64(3, 0);
  assert_error(try_formula(text, call, NULL), DAVIT_ERROR_OUT_OF_RANGE, "leaves");
  assert_int_equal(state_of(rng).position, START + 20);
}

TEST_EACH_DEVICE(a_bad_element_gives_nan_or_an_error) {
  const davit_rng rng = rng_at(on->device, START);
  const davit_tensor x = VECTOR(on->device, FLOAT32, float, 1, -1, INFINITY);
  const davit_formula_call *call = CALL(WITH(HANDLE_AS("rng", rng), HANDLE_AS("x", x)));
  const davit_code invalid = DAVIT_ERROR_INVALID_ARGUMENT;
  assert_error(try_formula("bernoulli(rng, x)", call, NULL), invalid, "from 0 to 1");
  assert_error(try_formula("integers(rng, 0, int8(x))", call, NULL), invalid, "empty");
  assert_error(try_formula("normal(rng, x, -1)", call, NULL), invalid, "negative");
  assert_error(try_formula("x + uniform(rng, 1, 1)", call, NULL), invalid, "below high");
  assert_error(try_formula("x + integers(rng, 0, 300, dtype=uint8)", call, NULL), invalid, "299");
  assert_int_equal(state_of(rng).position, START);
  const davit_tensor *results = results_of("isnan(normal(rng, 0, x)), isnan(uniform(rng, 0, x)), "
                                           "isnan(bernoulli(rng, x, dtype=float32))",
                                           call);
  for (int i = 0; i < 3; ++i) assert_values(results[i], uint8_t, 0, 1, 1);
}

TEST_EACH_DEVICE(no_generator_moves_if_one_would_wrap) {
  const davit_rng first = rng_at(on->device, START);
  const davit_rng last = rng_at(on->device, UINT64_MAX - 3);
  assert_error(try_formula("bits(a) + bits(b)",
                           CALL(WITH(HANDLE_AS("a", first), HANDLE_AS("b", last)), OF_SHAPE(4)),
                           NULL),
               DAVIT_ERROR_OUT_OF_RANGE, "wrap");
  assert_int_equal(state_of(first).position, START);
  assert_int_equal(state_of(last).position, UINT64_MAX - 3);
}
