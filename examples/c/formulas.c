/* Four formulas on the best device. Every machine prints the same, as does ../python/formulas.py.
 *
 *   cc formulas.c $(pkg-config --cflags --libs davit)
 *   ./a.out [PATHS]
 */
#include "support.h"

#include <davit/davit.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* For a formula with one result. With a NULL shape, the operands give it. */
static davit_tensor evaluate(const char *text, const davit_operand *operands, int64_t count,
                             const int64_t *shape, int32_t rank) {
  const davit_formula_call call = {sizeof call, operands, count, .shape = shape, .rank = rank};
  davit_formula formula;
  davit_tensor result;
  check(davit_formula_create(text, &formula));
  check(davit_formula_run(formula, &call, &result, 1));
  check(davit_release(formula));
  return result;
}

/* Prints a digest of a result, and releases it. */
static void show(const char *name, davit_tensor result) {
  printf("%s: %016" PRIx64 "\n", name, digest(result));
  check(davit_release(result));
}

/* One pass converts, normalises and puts the channels first. */
static void normalise(davit_rng rng) {
  const davit_tensor images = empty(DAVIT_UINT8, (int64_t[]){16, 224, 224, 3}, 4);
  const davit_tensor mu = empty(DAVIT_FLOAT32, (int64_t[]){3, 1, 1}, 3);
  const davit_tensor sigma = empty(DAVIT_FLOAT32, (int64_t[]){3, 1, 1}, 3);
  davit_tensor x;
  check(davit_rng_bits(rng, images, NULL, 0));
  check(davit_tensor_write(mu, (float[]){0.485F, 0.456F, 0.406F}, 3 * sizeof(float), 0));
  check(davit_tensor_write(sigma, (float[]){0.229F, 0.224F, 0.225F}, 3 * sizeof(float), 0));
  check(davit_tensor_permute(images, (int32_t[]){0, 3, 1, 2}, 4, &x));

  const davit_operand operands[] = {handle("x", x), handle("mu", mu), handle("sigma", sigma)};
  show("images", evaluate("(x / 255 - mu) / sigma", operands, COUNT_OF(operands), NULL, 0));
  release((davit_handle[]){images, mu, sigma, x}, 4);
}

/* A reduction's result can be used again. */
static void softmax(davit_rng rng) {
  const char *text = "e = exp(x - max(x, axis=-1, keepdims=true));"
                     "e / sum(e, axis=-1, keepdims=true)";
  const davit_tensor logits = empty(DAVIT_FLOAT32, (int64_t[]){256, 1000}, 2);
  check(davit_rng_normal(rng, logits, 0, 1, NULL, 0));

  const davit_operand x = handle("x", logits);
  show("softmax", evaluate(text, &x, 1, NULL, 0));
  check(davit_release(logits));
}

/* No path is ever in memory. */
static void price(davit_rng rng, int64_t paths) {
  const char *text = "s = float32(spot)\n"
                     "for step in range(steps) { s = s * exp(drift + vol * normal(rng)) }\n"
                     "mean(maximum(s - strike, 0))";
  const davit_operand operands[] = {real("spot", 100),   real("strike", 105),   real("drift", 1e-4),
                                    real("vol", 0.0126), integer("steps", 252), handle("rng", rng)};
  const davit_tensor result = evaluate(text, operands, COUNT_OF(operands), &paths, 1);

  float value;
  char name[64];
  check(davit_tensor_read(result, &value, sizeof value, 0));
  snprintf(name, sizeof name, "a price of %.4f", value);
  show(name, result);
}

/* A batch of rows from a data set. */
static void gather(davit_rng rng) {
  const davit_tensor table = empty(DAVIT_FLOAT32, (int64_t[]){10000, 784}, 2);
  const davit_tensor order = empty(DAVIT_INT64, (int64_t[]){1024, 1}, 2);
  davit_tensor rows;
  check(davit_rng_uniform(rng, table, 0, 1, NULL, 0));
  check(davit_rng_integers(rng, order, 0, 9999, NULL, 0));
  check(davit_tensor_slice(order, 0, 0, 256, 1, &rows));

  const davit_operand operands[] = {handle("table", table), handle("rows", rows)};
  const int64_t shape[] = {256, 784};
  show("batch", evaluate("table[rows, index(1)]", operands, COUNT_OF(operands), shape, 2));
  release((davit_handle[]){table, order, rows}, 3);
}

int main(int argc, char **argv) {
  print_device();

  davit_rng rng;
  check(davit_rng_create(0, 42, 0, &rng));
  normalise(rng);
  softmax(rng);
  price(rng, argc > 1 ? strtoll(argv[1], NULL, 10) : 10000000);
  gather(rng);
  check(davit_release(rng));
  return EXIT_SUCCESS;
}
