/* How much stack a call takes. */
#include "../copy/shorthands.h"
#include "../core/support.h"
#include "small_stack.h"

#include <pthread.h>

enum { PAINT = 0xa5, ROOM = 8 << 20, ON_THE_CPU = 20 << 10, ON_A_GPU = 64 << 10 };

typedef struct measurement {
  void (*function)(void);
  const unsigned char *top;
} measurement;

static void *run_measured(void *data) {
  measurement *run = data;
  run->top = __builtin_frame_address(0);
  run->function();
  return NULL;
}

static void assert_fits(void (*function)(void), int promised) {
  unsigned char *stack = memset(scratch(ROOM), PAINT, ROOM);
  measurement run = {function, NULL};
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  assert_int_equal(pthread_attr_setstack(&attributes, stack, ROOM), 0);
  assert_int_equal(pthread_create(&thread, &attributes, run_measured, &run), 0);
  assert_int_equal(pthread_join(thread, NULL), 0);
  pthread_attr_destroy(&attributes);
  /* A sanitizer makes frames larger, so only the plain build measures them. */
  if (SANITIZED) return;
  while (*stack == PAINT) ++stack;
  printf("# %d bytes of stack\n", (int)(run.top - stack));
  assert_true(run.top - stack <= promised);
}

void assert_fits_a_small_stack(void (*function)(void)) { assert_fits(function, ON_THE_CPU); }

static void take_the_tour(void) { tour(cpu_device(), check_nothing); }

TEST(every_entry_point_fits_a_small_stack) { assert_fits_a_small_stack(take_the_tour); }

static davit_device toured_gpu;

static void tour_the_gpu(void) { tour(toured_gpu, check_nothing); }

TEST_EACH_GPU(every_entry_point_fits_the_stack_promised_for_a_gpu) {
  toured_gpu = on->device;
  assert_fits(tour_the_gpu, ON_A_GPU);
}

static davit_tensor transposed(davit_dtype dtype) {
  return permuted(empty_of(cpu_device(), dtype, SHAPE(301, 3, 401)), AXES(2, 1, 0));
}

static void draw_transposed(void) {
  const davit_rng rng = new_rng(cpu_device());
  const davit_dtype floats[] = {DAVIT_FLOAT16, DAVIT_BFLOAT16, DAVIT_FLOAT32, DAVIT_FLOAT64};
  const davit_dtype integers[] = {DAVIT_INT8, DAVIT_INT16, DAVIT_INT32, DAVIT_INT64};
  for (int i = 0; i < COUNT_OF(floats); ++i) {
    assert_ok(davit_rng_normal(rng, transposed(floats[i]), 0, 1, NULL, 0));
    assert_ok(davit_rng_uniform(rng, transposed(floats[i]), 0, 1, NULL, 0));
    assert_ok(davit_rng_integers(rng, transposed(integers[i]), 0, 99, NULL, 0));
    assert_ok(davit_rng_bernoulli(rng, transposed(integers[i]), 0.5, NULL, 0));
  }
}

TEST(transposed_draws_fit_a_small_stack) { assert_fits_a_small_stack(draw_transposed); }

static void copy_awkward_layouts(void) {
  const davit_dtype types[] = {DAVIT_UINT8, DAVIT_BFLOAT16, DAVIT_FLOAT16, DAVIT_FLOAT64};
  for (int i = 0; i < COUNT_OF(types); ++i) {
    const davit_tensor whole = transposed(types[i]);
    assert_ok(davit_tensor_fill(whole, NULL, types[i], 0));
    const davit_tensor views[] = {whole, sliced(whole, 0, 0, 401, 2), sliced(whole, 2, 0, 9, 1)};
    for (int j = 0; j < COUNT_OF(types); ++j) {
      davit_tensor results[COUNT_OF(views)];
      assert_ok(davit_tensor_to_batch(views, COUNT_OF(views), 0, 0, types[j],
                                      DAVIT_COPY_ALWAYS | DAVIT_COPY_CONTIGUOUS, 0, results));
      for (int k = 0; k < COUNT_OF(views); ++k)
        assert_ok(davit_tensor_copy(views[k], release_later(results[k]), 0, 0));
    }
    /* The two overlap, which takes a temporary. */
    assert_ok(davit_tensor_copy(sliced(whole, 0, 1, 401, 1), sliced(whole, 0, 0, 400, 1), 0, 0));
  }
}

TEST(copies_and_batches_fit_a_small_stack) { assert_fits_a_small_stack(copy_awkward_layouts); }

/* The search for an overlap goes one call deeper for each axis. */
static void refuse_the_most_axes(void) {
  enum { RANK = 62 };
  int64_t shape[RANK];
  int64_t strides[RANK];
  for (int axis = 0; axis < RANK; ++axis) shape[axis] = 2, strides[axis] = 1;
  const davit_tensor bytes = empty_of(cpu_device(), DAVIT_UINT8, SHAPE(RANK + 1));
  assert_error(davit_tensor_fill(strided(bytes, shape, RANK, strides, 0), NULL, DAVIT_UINT8, 0),
               DAVIT_ERROR_INVALID_ARGUMENT, "overlaps itself");
}

TEST(an_error_about_many_axes_fits_a_small_stack) {
  assert_fits_a_small_stack(refuse_the_most_axes);
}

static davit_error *run_formula(const char *text, const davit_formula_call *call) {
  davit_formula formula = 0;
  davit_tensor result = 0;
  assert_ok(davit_formula_create(text, &formula));
  davit_error *error = davit_formula_run(release_later(formula), call, &result, 1);
  assert_ok(davit_release(result));
  return error;
}

#define EIGHT_TIMES(text) text text text text text text text text
#define IN_EVERY_LOOP(body) "s = x;" EIGHT_TIMES("for k in range(1) {") body EIGHT_TIMES("}") "s"

/* Only loops recurse. An error takes most, as it unwinds from the innermost. */
static void run_the_deepest_formulas(void) {
  const davit_tensor x = transposed(DAVIT_FLOAT32);
  const davit_operand operands[] = {
      {sizeof(davit_operand), "x", DAVIT_OPERAND_HANDLE, .handle = x},
      {sizeof(davit_operand), "rng", DAVIT_OPERAND_HANDLE, .handle = new_rng(cpu_device())}};
  const davit_formula_call call = {sizeof call, operands, 2, .place = cpu_device()};
  assert_ok(davit_tensor_fill(x, NULL, DAVIT_FLOAT32, 0));
  assert_ok(run_formula(IN_EVERY_LOOP("s += lgamma(normal(rng)) ** x[0, 0, k];"), &call));
  assert_ok(run_formula(IN_EVERY_LOOP("s += var(s + uniform(rng), axis=1, keepdims=1);"), &call));
  assert_error(run_formula(IN_EVERY_LOOP("s += x[999, 0, 0] + bits(rng);"), &call),
               DAVIT_ERROR_OUT_OF_RANGE, "999");

  const davit_tensor indices = counting(cpu_device(), SHAPE(3));
  davit_tensor taken = 0;
  assert_ok(davit_tensor_take(x, indices, 1, 0, 0, &taken));
  assert_ok(davit_release(taken));
}

TEST(formulas_fit_a_small_stack) { assert_fits_a_small_stack(run_the_deepest_formulas); }

/* The result is `before` and then `after`, each `count` times, round `middle`. */
static const char *nested(const char *before, const char *middle, const char *after, int count) {
  char *const text = scratch((int64_t)(strlen(before) + strlen(after)) * count + 64);
  char *end = text;
  for (int i = 0; i < count; ++i) end = stpcpy(end, before);
  end = stpcpy(end, middle);
  for (int i = 0; i < count; ++i) end = stpcpy(end, after);
  return text;
}

static davit_device computing_device;

static davit_error *evaluate(const char *text) {
  const davit_tensor rows = empty_of(computing_device, DAVIT_FLOAT32, SHAPE(37, 21));
  write_tensor(rows, scratch(37 * 21 * sizeof(float)));
  const davit_operand operands[] = {
      {sizeof *operands, "x", DAVIT_OPERAND_HANDLE, .handle = permuted(rows, AXES(1, 0))},
      {sizeof *operands, "rng", DAVIT_OPERAND_HANDLE, .handle = new_rng(computing_device)}};
  const davit_formula_call call = {sizeof call, operands,
                                   .operand_count = strstr(text, "rng") ? 2 : 1};
  davit_formula formula = 0;
  davit_tensor result = 0;
  davit_error *error = davit_formula_create(text, &formula);
  if (!error) error = davit_formula_run(release_later(formula), &call, &result, 1);
  if (!error) release_later(result);
  return error;
}

/* Each limit on nesting, chains that a recursive compiler would follow, and each kind of pass. */
static void compute_deep_formulas(void) {
  assert_ok(evaluate(nested("abs(1 - ", "x", ")", 256)));
  assert_ok(evaluate(nested("-", "x", " + x", 2000)));
  assert_ok(evaluate(nested("x = x * x + 1;", "x", "", 1000)));
  assert_ok(evaluate(nested("for k in range(1) {", "x += sum(x + normal(rng))", "}; x = x", 8)));
  assert_ok(evaluate(nested("for k in range(1) {", "x += uniform(rng)", "}; x = x", 8)));
  assert_ok(evaluate("var(lgamma(x), axis=0) + mean(float64(x) ** x) + argmax(sin(x), axis=0)"));
  assert_ok(evaluate("partial_sum(x[integers(rng, 0, 9), int32(x)], axis=1)"));
  assert_error(evaluate(nested("(", "x", ")", 257)), DAVIT_ERROR_LIMIT, "nest");
  assert_error(evaluate(nested("for k in range(1) {", "x = x << 1", "}; x = x", 8)),
               DAVIT_ERROR_INVALID_ARGUMENT, "integers");
  assert_error(evaluate("x[int32(x) + 99, 0]"), DAVIT_ERROR_OUT_OF_RANGE, "99");
}

TEST_EACH_DEVICE(deep_formulas_fit_a_small_stack) {
  computing_device = on->device;
  assert_fits(compute_deep_formulas, on->is_gpu ? ON_A_GPU : ON_THE_CPU);
}
