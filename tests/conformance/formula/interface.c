/* The handle, the structs of a call, where it runs, and the caches. */
#include "calls.h"

#include <stdio.h>
#include <string.h>

static const davit_code invalid = DAVIT_ERROR_INVALID_ARGUMENT;

TEST(a_formula_lists_its_arguments_in_order_of_first_use) {
  const davit_formula formula = formula_of("y = σ * t[i]; σ = 2; y + normal(rng) * σ, y");
  davit_formula_info info = {.struct_size = sizeof info};
  assert_ok(davit_formula_get_info(formula, &info));
  assert_int_equal(info.argument_count, 4);
  assert_int_equal(info.result_count, 2);
  const char *const names[] = {"σ", "t", "i", "rng"};
  const uint32_t uses[] = {0, DAVIT_FORMULA_INDEXED, 0, DAVIT_FORMULA_GENERATOR};
  const char *name = NULL;
  uint32_t flags = 0;
  for (int i = 0; i < COUNT_OF(names); ++i) {
    assert_ok(davit_formula_get_argument(formula, i, &name, &flags));
    assert_string_equal(name, names[i]);
    assert_int_equal(flags, uses[i]);
  }
  assert_error(davit_formula_get_argument(formula, 4, &name, &flags), DAVIT_ERROR_OUT_OF_RANGE,
               "4");
  assert_error(davit_formula_get_argument(formula, -1, &name, &flags), DAVIT_ERROR_OUT_OF_RANGE,
               "");
}

TEST(bad_pointers_sizes_and_handles_are_refused) {
  davit_formula formula = 0;
  assert_error(davit_formula_create(NULL, &formula), invalid, "text");
  assert_error(davit_formula_create("x", NULL), invalid, "formula");
  formula = formula_of("x + 1");
  const davit_tensor x = counting(cpu_device(), SHAPE(2));
  davit_tensor result = 0;
  const davit_formula_call unsized = {0};
  assert_error(davit_formula_run(formula, NULL, &result, 1), invalid, "call");
  assert_error(davit_formula_run(formula, &unsized, &result, 1), invalid, "struct_size");
  assert_error(davit_formula_run(x, CALL(), &result, 1), DAVIT_ERROR_INVALID_HANDLE, "formula");
  assert_error(davit_formula_run(formula, CALL(WITH(HANDLE_AS("x", x))), NULL, 0), invalid,
               "result_count");
  assert_error(try_formula("x", CALL(.operand_count = 1), NULL), invalid, "operands");
  assert_error(try_formula("x", CALL(WITH(HANDLE_AS("x", formula))), NULL),
               DAVIT_ERROR_INVALID_HANDLE, "kind formula");
  assert_error(try_formula("x", CALL(WITH({.struct_size = sizeof(davit_operand)})), NULL), invalid,
               "kind");
  assert_error(try_formula("x", CALL(WITH(REAL_AS(NULL, 1), REAL_AS(NULL, 2))), NULL), invalid,
               "operand_count");
  assert_error(try_formula("x", CALL(WITH(REAL_AS(NULL, 1), REAL_AS("x", 2))), NULL), invalid,
               "twice");
  assert_error(try_formula("1", CALL(INTO(x, x)), NULL), invalid, "count of outs");
  assert_error(try_formula("1", CALL(OF_SHAPE(-1)), NULL), invalid, "negative");
  assert_error(try_formula("1", CALL(.rank = 1), NULL), invalid, "shape");
  assert_int_equal(result, 0);
}

TEST(operands_may_be_longer_than_this_version_knows) {
  struct {
    davit_operand operand;
    uint64_t later;
  } longer[] = {{INTEGER_AS(NULL, 7), 0}, {INTEGER_AS(NULL, 2), 0}};
  longer[0].operand.struct_size = longer[1].operand.struct_size = sizeof longer[0];
  const davit_formula_call *call =
      CALL(.operands = &longer[0].operand, .operand_count = 2, .place = cpu_device());
  assert_values(result_of("a - b", call), int64_t, 5);
  longer[1].later = 1;
  assert_error(try_formula("a - b", call, NULL), invalid, "sets a field");
}

TEST_EACH_DEVICE(numbers_adapt_unless_they_have_a_dtype) {
  const davit_tensor x = VECTOR(on->device, UINT8, uint8_t, 200, 100);
  assert_values(result_of("x + n", CALL(WITH(HANDLE_AS("x", x), INTEGER_AS("n", 100)))), uint8_t,
                44, 200);
  const davit_operand typed = OPERAND("n", INTEGER, .dtype = DAVIT_INT16, .integer = 100);
  assert_values(result_of("x + n", CALL(WITH(HANDLE_AS("x", x), typed))), int16_t, 300, 200);
  const davit_operand large = OPERAND("n", INTEGER, .dtype = DAVIT_UINT64, .integer = -1);
  assert_values(result_of("n - x", CALL(WITH(HANDLE_AS("x", x), large))), uint64_t,
                UINT64_MAX - 200, UINT64_MAX - 100);
}

/* The same text, types and shapes, so each call finds what the one before has left. */
TEST_EACH_DEVICE(a_cached_formula_still_checks_its_numbers) {
  const davit_tensor x = VECTOR(on->device, UINT8, uint8_t, 200, 100);
  const int64_t numbers[] = {150, 300, -1, 50, 150};
  for (int i = 0; i < COUNT_OF(numbers); ++i) {
    const int64_t n = numbers[i];
    const davit_formula_call *call = CALL(WITH(HANDLE_AS("x", x), INTEGER_AS("n", n)));
    assert_values(result_of("x < n", call), uint8_t, 200 < n, 100 < n);
    if (n < 0 || n > 255)
      assert_error(try_formula("x - n", call, NULL), invalid, "does not fit uint8");
    else
      assert_values(result_of("x - n", call), uint8_t, (uint8_t)(200 - n), (uint8_t)(100 - n));
  }
  const davit_tensor square = counting(on->device, SHAPE(2, 2));
  for (int axis = 0; axis < 4; ++axis)
    assert_values(
        result_of("sum(x, axis=a)", CALL(WITH(HANDLE_AS("x", square), INTEGER_AS("a", axis % 2)))),
        int64_t, axis % 2 == 0 ? 2 : 1, axis % 2 == 0 ? 4 : 5);
}

TEST_EACH_DEVICE(describing_runs_nothing) {
  const davit_formula formula = formula_of("x * normal(rng), argmax(x, axis=0)");
  const davit_rng rng = new_rng(on->device, 1, 2);
  const davit_formula_call *call =
      CALL(WITH(HANDLE_AS("x", counting(on->device, SHAPE(2, 3))), HANDLE_AS("rng", rng)));
  davit_tensor_info info = {.struct_size = sizeof info};
  assert_ok(davit_formula_describe(formula, call, 0, &info));
  assert_int_equal(info.dtype, DAVIT_FLOAT64);
  assert_int_equal(info.byte_count, 48);
  assert_int_equal(info.strides[0], 3);
  assert_int_equal(info.device, on->device);
  assert_null(info.address);
  assert_ok(davit_formula_describe(formula, call, 1, &info));
  assert_int_equal(info.dtype, DAVIT_INT64);
  assert_int_equal(info.rank, 1);
  assert_error(davit_formula_describe(formula, call, 2, &info), DAVIT_ERROR_OUT_OF_RANGE, "2");
  assert_int_equal(state_of(rng).position, 0);
}

static uint64_t context_id(davit_place place) { return context_info_of(place).id; }

TEST_EACH_DEVICE(it_runs_where_its_tensors_place_stream_or_generator_are) {
  const davit_context context = new_context(on->device);
  const davit_tensor x = counting(context, SHAPE(2));
  const davit_rng rng = new_rng(context, 1, 2);
  const davit_rng outside = new_rng(on->device, 1, 2);
  const davit_tensor results[] = {
      result_of("x + bits(r)", CALL(WITH(HANDLE_AS("r", outside), HANDLE_AS("x", x)))),
      result_of("bits(r)", CALL(WITH(HANDLE_AS("r", outside)), .place = context)),
      result_of("bits(r)", CALL(WITH(HANDLE_AS("r", outside)), .stream = new_stream(context))),
      result_of("bits(r)", CALL(WITH(HANDLE_AS("r", rng))))};
  for (int i = 0; i < COUNT_OF(results); ++i)
    assert_int_equal(context_id(results[i]), context_id(context));

  const davit_code mismatch = DAVIT_ERROR_CONTEXT_MISMATCH;
  const davit_tensor y = counting(on->device, SHAPE(2));
  const davit_operand given = HANDLE_AS("x", x);
  assert_error_gives(try_formula("x + y", CALL(WITH(given, HANDLE_AS("y", y))), NULL), mismatch,
                     "\"x\"", "\"y\"");
  assert_error(try_formula("x", CALL(WITH(given), INTO(y)), NULL), mismatch, "out");
  assert_error(try_formula("x", CALL(WITH(given), .place = y), NULL), mismatch, "place");
  assert_error(try_formula("x", CALL(WITH(given), .stream = new_stream(y)), NULL), mismatch,
               "stream");
}

TEST_EACH_GPU(pinned_memory_counts_as_the_cpus) {
  const davit_tensor pinned = new_tensor(on->device, DAVIT_MEMORY_PINNED, DAVIT_INT32, SHAPE(2));
  write_tensor(pinned, I32(5, 6));
  const davit_operand x = HANDLE_AS("x", pinned);
  const davit_tensor sum =
      result_of("x + y", CALL(WITH(x, HANDLE_AS("y", counting(cpu_device(), SHAPE(2)))),
                              .stream = new_stream(on->device)));
  assert_int_equal(device_of(sum), cpu_device());
  assert_values(sum, int32_t, 5, 7);
  assert_error(
      try_formula("x + y", CALL(WITH(x, HANDLE_AS("y", counting(on->device, SHAPE(2))))), NULL),
      DAVIT_ERROR_CONTEXT_MISMATCH, "pinned");
}

TEST_EACH_GPU(it_is_ordered_against_work_on_other_streams) {
  const davit_stream slow = new_stream(on->device);
  const davit_stream quick = new_stream(on->device);
  const davit_tensor x = counting(on->device, SHAPE(3));
  const davit_operand given = HANDLE_AS("x", x);
  for (int turn = 0; turn < 2; ++turn) {
    delay_stream(on->device, slow);
    result_of("x + 10", CALL(WITH(given), INTO(x), .stream = slow));
    const davit_tensor seen = result_of("x - min(x)  + x", CALL(WITH(given), .stream = quick));
    assert_values(seen, int32_t, 10 + (10 * turn), 12 + (10 * turn), 14 + (10 * turn));
  }
}

static void count_teardown(void *count) { ++*(int *)count; }

TEST_EACH_DEVICE(the_caches_keep_no_context_open) {
  const davit_formula formula = formula_of("sum(index(0) * 3)");
  int *teardowns = scratch(sizeof *teardowns);
  /* A new context's engine is likely to lie where the last one's did. */
  for (int turn = 0; turn < 3; ++turn) {
    const davit_context context = new_context(on->device);
    assert_ok(davit_context_on_teardown(context, count_teardown, teardowns));
    davit_tensor total = 0;
    assert_ok(davit_formula_run(formula, CALL(OF_SHAPE(4), .place = context), &total, 1));
    assert_values(total, int64_t, 18);
    assert_ok(davit_release(total));
    assert_ok(davit_release(context));
    assert_ok(davit_synchronize(0));
    assert_int_equal(*teardowns, turn + 1);
  }
}

TEST(a_handle_outlasts_its_place_in_the_cache) {
  const davit_formula kept = formula_of("n * 2");
  const davit_tensor out = empty_of(cpu_device(), DAVIT_INT64, NULL, 0);
  for (int i = 0; i < 6000; ++i) {
    char text[32];
    snprintf(text, sizeof text, "%d + 1", i);
    assert_ok(try_formula(text, CALL(INTO(out)), NULL));
    assert_int_equal(*(const int64_t *)info_of(out).address, i + 1);
  }
  assert_ok(davit_formula_run(kept, CALL(WITH(INTEGER_AS("n", 21)), INTO(out)), NULL, 0));
  assert_values(out, int64_t, 42);
}
