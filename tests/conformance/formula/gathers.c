/* Reading at computed coordinates, and take. */
#include "calls.h"

#include <string.h>

static const davit_code out_of_range = DAVIT_ERROR_OUT_OF_RANGE;

TEST_EACH_DEVICE(coordinates_broadcast_and_count_from_either_end) {
  const davit_tensor table = counting(on->device, SHAPE(4, 3));
  const davit_tensor rows = reshaped(VECTOR(on->device, INT8, int8_t, 3, -4), SHAPE(2, 1));
  const davit_tensor *results =
      results_of("t[r, index(1)], t[r, -1], t[-index(0), 2 - index(1)], t[index(1), index(1)]",
                 CALL(WITH(HANDLE_AS("t", table), HANDLE_AS("r", rows)), OF_SHAPE(2, 3)));
  assert_values(results[0], int32_t, 9, 10, 11, 0, 1, 2);
  assert_values(results[1], int32_t, 11, 11, 11, 2, 2, 2);
  assert_values(results[2], int32_t, 2, 1, 0, 11, 10, 9);
  assert_values(results[3], int32_t, 0, 4, 8, 0, 4, 8);
}

TEST_EACH_DEVICE(a_coordinate_out_of_range_is_named_and_moves_no_generator) {
  const davit_operand table = HANDLE_AS("t", counting(on->device, SHAPE(4)));
  const davit_rng rng = rng_at(on->device, 7);
  const davit_tensor bad[] = {VECTOR(on->device, INT32, int32_t, 0, 4),
                              VECTOR(on->device, INT64, int64_t, -5, 0),
                              VECTOR(on->device, UINT64, uint64_t, 1, UINT64_MAX)};
  const char *const messages[] = {"coordinate 4 ", "coordinate -5 ",
                                  "coordinate 18446744073709551615 "};
  for (int i = 0; i < COUNT_OF(bad); ++i)
    assert_error_gives(try_formula("sum(normal(rng) + t[i])",
                                   CALL(WITH(table, HANDLE_AS("i", bad[i]), HANDLE_AS("rng", rng))),
                                   NULL),
                       out_of_range, messages[i], "axis 0 of \"t\", whose extent is 4");
  assert_int_equal(state_of(rng).position, 7);
  assert_error(try_formula("1 + t[index(0)]", CALL(WITH(table), OF_SHAPE(5)), NULL), out_of_range,
               "column 5");
  assert_error(try_formula("t[4]", CALL(WITH(table)), NULL), out_of_range, "coordinate 4 ");
  assert_error(
      try_formula("t[0]", CALL(WITH(HANDLE_AS("t", counting(on->device, SHAPE(0))))), NULL),
      out_of_range, "(0,)");
}

TEST_EACH_DEVICE(a_range_that_held_in_one_call_is_not_trusted_in_the_next) {
  const davit_operand table = HANDLE_AS("t", counting(on->device, SHAPE(5)));
  const char *const text = "s = 0; for k in range(n) { s += t[index(0) + k] }; s";
  assert_values(result_of(text, CALL(WITH(table, INTEGER_AS("n", 3)), OF_SHAPE(3))), int32_t, 3, 6,
                9);
  assert_error(try_formula(text, CALL(WITH(table, INTEGER_AS("n", 4)), OF_SHAPE(3)), NULL),
               out_of_range, "coordinate 5 ");
  assert_error(try_formula(text, CALL(WITH(table, INTEGER_AS("n", 3)), OF_SHAPE(4)), NULL),
               out_of_range, "coordinate 5 ");
}

TEST_EACH_GPU(coordinates_that_must_be_in_range_cause_no_wait) {
  const davit_stream stream = new_stream(on->device);
  const davit_tensor out = empty_of(on->device, DAVIT_INT32, SHAPE(2));
  const davit_tensor wide = VECTOR(on->device, INT64, int64_t, -1000, 1000);
  const davit_formula_call *call = CALL(WITH(HANDLE_AS("t", counting(on->device, SHAPE(256))),
                                             HANDLE_AS("i", wide), INTEGER_AS("n", 256)),
                                        INTO(out), .stream = stream);
  const char *const text =
      "s = t[uint8(i)] + t[i % n] + t[clip(i, 0, n - 1)] + t[2 * index(0) - 1]\n"
      "for k in range(2) { s += t[n - 1 - k] }; s";
  result_of(text, call);
  assert_ok(davit_synchronize(stream));
  hold_stream(on->device, stream);
  result_of(text, call);
  resume_stream();
  assert_values(out, int32_t, 24 + 24 + 0 + 255 + 509, 232 + 232 + 255 + 1 + 509);
}

static davit_tensor taken(davit_tensor tensor, davit_tensor indices, int32_t axis) {
  davit_tensor result = 0;
  assert_ok(davit_tensor_take(tensor, indices, axis, 0, 0, &result));
  return release_later(result);
}

TEST_EACH_DEVICE(take_puts_the_axes_of_the_indices_in_place_of_one) {
  const davit_tensor table = counting(on->device, SHAPE(2, 3, 2));
  const davit_tensor indices = reshaped(VECTOR(on->device, INT16, int16_t, -1, 0), SHAPE(2, 1));
  const davit_tensor middle = taken(table, indices, 1);
  assert_shape(middle, 2, 2, 1, 2);
  assert_values(middle, int32_t, 4, 5, 0, 1, 10, 11, 6, 7);
  assert_values(taken(table, indexed(indexed(indices, 0, 0), 0, 0), -1), int32_t, 1, 3, 5, 7, 9,
                11);
  assert_values(taken(permuted(table, AXES(2, 1, 0)), indices, 0), int32_t, 1, 7, 3, 9, 5, 11, 0, 6,
                2, 8, 4, 10);
  assert_shape(taken(table, empty_of(on->device, DAVIT_INT64, SHAPE(0)), 0), 0, 3, 2);
}

TEST_EACH_DEVICE(take_moves_any_type_at_any_alignment_bit_for_bit) {
  const davit_dtype dtypes[] = {DAVIT_BOOL, DAVIT_FLOAT16, WITH_LANES(DAVIT_UINT8, 3),
                                DAVIT_COMPLEX128};
  const davit_tensor indices = VECTOR(on->device, UINT8, uint8_t, 2, 0);
  for (int i = 0; i < COUNT_OF(dtypes); ++i) {
    for (int skipped = 0; skipped < 3; ++skipped) {
      const davit_tensor whole = empty_of(on->device, dtypes[i], SHAPE(3, 8));
      const int64_t element = info_of(whole).byte_count / 24;
      const int64_t row = (8 - skipped) * element;
      const char *bytes = pattern(24 * element, i);
      write_tensor(whole, bytes);
      char *expected = scratch(2 * row);
      memcpy(expected, bytes + ((16 + skipped) * element), row);
      memcpy(expected + row, bytes + (skipped * element), row);
      assert_tensor_bytes(taken(sliced(whole, 1, skipped, 8, 1), indices, 0), expected);
    }
  }
}

TEST_EACH_DEVICE(take_refuses_what_does_not_suit) {
  const davit_tensor table = counting(on->device, SHAPE(3));
  const davit_tensor indices = VECTOR(on->device, INT32, int32_t, 2, 0, 1);
  const davit_code invalid = DAVIT_ERROR_INVALID_ARGUMENT;
  davit_tensor result = 0;
  assert_error(davit_tensor_take(table, indices, 1, 0, 0, &result), out_of_range, "axis is 1");
  assert_error(davit_tensor_take(sliced(table, 0, 0, 2, 1), indices, 0, 0, 0, &result),
               out_of_range, "index 2 ");
  assert_error(davit_tensor_take(table, reinterpreted(indices, DAVIT_FLOAT32), 0, 0, 0, &result),
               invalid, "float32");
  assert_error(davit_tensor_take(table, indices, 0, counting(on->device, SHAPE(2)), 0, &result),
               invalid, "(2,)");
  assert_error(davit_tensor_take(table, indices, 0, read_only(table), 0, &result),
               DAVIT_ERROR_READ_ONLY, "out");
  assert_ok(davit_tensor_take(table, indices, 0, table, 0, &result));
  assert_int_equal(result, 0);
  assert_values(table, int32_t, 2, 0, 1);
}
