/* Results that go to the caller's tensors. */
#include "calls.h"

TEST_EACH_DEVICE(a_result_broadcasts_and_converts_to_its_out) {
  const davit_tensor x = VECTOR(on->device, FLOAT64, double, 1.5, 300);
  const davit_tensor bytes = empty_of(on->device, DAVIT_UINT8, SHAPE(2, 2));
  const davit_tensor totals = empty_of(on->device, DAVIT_FLOAT32, SHAPE(3));
  const davit_tensor *results =
      results_of("x + index(0), sum(x), x", CALL(WITH(HANDLE_AS("x", x)), INTO(bytes, totals, 0)));
  assert_int_equal(results[0], 0);
  assert_values(bytes, uint8_t, 1, 255, 2, 255);
  assert_values(totals, float, 301.5F, 301.5F, 301.5F);
  assert_values(results[2], double, 1.5, 300);
}

TEST_EACH_DEVICE(arguments_are_read_as_they_were_before_the_call) {
  enum { LONG = 5000 };
  const davit_tensor x = counting(on->device, SHAPE(LONG));
  const davit_operand given = HANDLE_AS("x", x);
  const davit_tensor shifted =
      result_of("int32(maximum(index(0) * 2 - 2, 0))", CALL(OF_SHAPE(LONG), .place = x));
  result_of("x * 2", CALL(WITH(HANDLE_AS("x", sliced(x, 0, 0, LONG - 1, 1))),
                          INTO(sliced(x, 0, 1, LONG, 1))));
  assert_same_elements(x, shifted);

  const davit_tensor reversed = result_of("x[-1 - index(0)]", CALL(WITH(given), OF_SHAPE(LONG)));
  result_of("x[-1 - index(0)]", CALL(WITH(given), INTO(x)));
  assert_same_elements(x, reversed);

  const davit_tensor centred = result_of("x - x[0]", CALL(WITH(given)));
  result_of("x - first", CALL(WITH(given, HANDLE_AS("first", sliced(x, 0, 0, 1, 1))), INTO(x)));
  assert_same_elements(x, centred);
}

TEST_EACH_DEVICE(an_out_that_an_early_pass_writes_is_not_read_by_a_later_one) {
  const davit_tensor x = VECTOR(on->device, INT64, int64_t, 1, 2, 3);
  const davit_tensor y = VECTOR(on->device, INT64, int64_t, 4, 5, 6);
  const davit_operand both[] = {HANDLE_AS("x", x), HANDLE_AS("y", y)};
  result_of("y, x", CALL(WITH(both[0], both[1]), INTO(x, y)));
  assert_values(x, int64_t, 4, 5, 6);
  assert_values(y, int64_t, 1, 2, 3);
  const davit_tensor *results =
      results_of("sum(x), x - sum(x)", CALL(WITH(both[0]), INTO(indexed(x, 0, 0), 0)));
  assert_values(results[1], int64_t, -11, -10, -9);
  assert_values(x, int64_t, 15, 5, 6);
}

TEST_EACH_DEVICE(outs_may_interleave_but_not_overlap) {
  const davit_tensor pairs = counting(on->device, SHAPE(2, 2));
  const davit_tensor left = indexed(pairs, 1, 0);
  const davit_code invalid = DAVIT_ERROR_INVALID_ARGUMENT;
  assert_error(try_formula("7, 8", CALL(INTO(left, indexed(pairs, 0, 0))), NULL), invalid,
               "overlaps out 0");
  assert_error(try_formula("7", CALL(INTO(broadcast(left, SHAPE(2, 2)))), NULL), invalid,
               "overlaps itself");
  assert_error(try_formula("7", CALL(INTO(read_only(left))), NULL), DAVIT_ERROR_READ_ONLY, "out");
  assert_error(try_formula("7, x",
                           CALL(WITH(HANDLE_AS("x", pairs)), INTO(left, indexed(pairs, 1, 1))),
                           NULL),
               invalid, "(2, 2)");
  assert_values(pairs, int32_t, 0, 1, 2, 3);
  result_of("7, 8", CALL(INTO(left, indexed(pairs, 1, 1))));
  assert_values(pairs, int32_t, 7, 8, 7, 8);
}
