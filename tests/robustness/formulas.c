/* A scenario of formulas. A failed call must leave the generator, or the repeat would differ. */
#include "steps.h"

enum { COUNT = 8 };

static davit_operand handle(const char *name, davit_handle value) {
  return (davit_operand){sizeof(davit_operand), name, DAVIT_OPERAND_HANDLE, .handle = value};
}

static void expect(davit_tensor tensor, uint32_t start, uint32_t step) {
  uint32_t words[COUNT];
  STEP(davit_tensor_read(tensor, words, sizeof words, 0));
  for (uint32_t i = 0; i < COUNT; ++i) assert_int_equal(words[i], start + (step * i));
}

static void run_computing(void) {
  const davit_stream stream = *stream_in(first);
  const davit_tensor x = *words_in(first, DAVIT_MEMORY_DEVICE, COUNT, 0);
  const uint32_t words[COUNT] = {0, 1, 2, 3, 4, 5, 6, 7};
  davit_handle *rng = slot();
  davit_handle *formula = slot();
  davit_handle *results = slot();
  slot();
  STEP(davit_tensor_write(x, words, sizeof words, 0));
  STEP(davit_rng_create(first, 1, 2, rng));

  /* Two passes with a temporary, a checked gather, and an out that is read at other places. */
  STEP(davit_formula_create("x + uint32(sum(x * 0.5) + uniform(rng) / 2), x[7 - x]", formula));
  const davit_operand operands[] = {handle("x", x), handle("rng", *rng)};
  const davit_tensor out[] = {0, x};
  const davit_formula_call call = {sizeof call, operands, 2, out, 2, .stream = stream};
  davit_rng_state state = {.struct_size = sizeof state};
  /* A driver that fails in the middle of a call can leave an out half written. */
  if (STEP_ONCE(davit_formula_run(*formula, &call, results, 2))) {
    assert_true(results[0] == 0 && results[1] == 0);
    assert_ok(davit_tensor_write(x, words, sizeof words, 0));
    assert_ok(davit_formula_run(*formula, &call, results, 2));
  }
  drop(formula);
  STEP(davit_rng_get_state(*rng, &state));
  assert_int_equal(state.position, COUNT);
  expect(results[0], 14, 1);
  expect(x, 7, UINT32_MAX);
}

const scenario computing = {"computing", find_devices, run_computing, NULL};
