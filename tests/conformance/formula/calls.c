#include "calls.h"

#include <string.h>

davit_formula formula_of(const char *text) {
  davit_formula formula = 0;
  assert_ok(davit_formula_create(text, &formula));
  return release_later(formula);
}

davit_error *try_formula(const char *text, const davit_formula_call *call, davit_tensor *results) {
  davit_formula formula = 0;
  davit_error *error = davit_formula_create(text, &formula);
  if (error != NULL) return error;
  davit_tensor made[MOST_RESULTS] = {0};
  error = davit_formula_run(formula, call, made, MOST_RESULTS);
  assert_ok(davit_release(formula));
  for (int i = 0; i < MOST_RESULTS; ++i)
    if (made[i] != 0) release_later(made[i]);
  if (results != NULL) memcpy(results, made, sizeof made);
  return error;
}

const davit_tensor *results_of(const char *text, const davit_formula_call *call) {
  davit_tensor *results = scratch(MOST_RESULTS * sizeof *results);
  assert_ok(try_formula(text, call, results));
  return results;
}

davit_tensor result_of(const char *text, const davit_formula_call *call) {
  return results_of(text, call)[0];
}

void assert_same_elements(davit_tensor first, davit_tensor second) {
  assert_int_equal(info_of(first).dtype, info_of(second).dtype);
  assert_int_equal(info_of(first).element_count, info_of(second).element_count);
  assert_tensor_bytes(first, read_tensor(second));
}

char *repeated(const char *start, const char *middle, int count, const char *end) {
  const size_t step = strlen(middle);
  char *text = scratch((int64_t)(strlen(start) + (step * count) + strlen(end) + 1));
  char *next = text + strlen(start);
  memcpy(text, start, strlen(start) + 1);
  for (int i = 0; i < count; ++i, next += step) memcpy(next, middle, step + 1);
  memcpy(next, end, strlen(end) + 1);
  return text;
}
