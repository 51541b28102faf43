/* Four formulas on the best device. Every machine prints the same, as does ../python/formulas.py.
 *
 *   cc formulas.c $(pkg-config --cflags --libs davit)
 *   ./a.out [PATHS]
 */
#include <davit/davit.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static void check(davit_error *error) {
  if (!error) return;
  fprintf(stderr, "error: %s\n", davit_error_message(error));
  davit_error_free(error);
  exit(EXIT_FAILURE);
}

/* A tensor or a generator. */
static davit_operand handle(const char *name, davit_handle value) {
  return (davit_operand){sizeof(davit_operand), name, DAVIT_OPERAND_HANDLE, .handle = value};
}

static davit_operand integer(const char *name, int64_t value) {
  return (davit_operand){sizeof(davit_operand), name, DAVIT_OPERAND_INTEGER, .integer = value};
}

static davit_operand real(const char *name, double value) {
  return (davit_operand){sizeof(davit_operand), name, DAVIT_OPERAND_REAL, .real = value};
}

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

/* On the default device. */
static davit_tensor empty(davit_dtype dtype, const int64_t *shape, int32_t rank) {
  davit_tensor tensor;
  check(davit_tensor_create(0, DAVIT_MEMORY_DEFAULT, dtype, shape, rank, 0, &tensor));
  return tensor;
}

static void release(const davit_handle *handles, int count) {
  for (int i = 0; i < count; ++i) check(davit_release(handles[i]));
}

/* Prints a digest of a result, and releases it. */
static void show(const char *name, davit_tensor result) {
  davit_tensor_info info = {.struct_size = sizeof info};
  check(davit_tensor_get_info(result, &info));
  uint32_t *words = malloc(info.byte_count);
  if (!words) {
    perror("malloc");
    exit(EXIT_FAILURE);
  }
  check(davit_tensor_read(result, words, info.byte_count, 0));

  /* Word i counts 2i + 1 times, modulo 2^64. */
  uint64_t digest = 0;
  for (int64_t i = 0; i < info.byte_count / 4; ++i) digest += (uint64_t)((2 * i) + 1) * words[i];
  printf("%s: %016" PRIx64 "\n", name, digest);
  free(words);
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
  davit_device device;
  davit_device_info info = {.struct_size = sizeof info};
  check(davit_device_get_default(&device, NULL));
  check(davit_device_get_info(device, &info));
  printf("device: %s (%s)\n", info.id, info.name);

  davit_rng rng;
  check(davit_rng_create(device, 42, 0, &rng));
  normalise(rng);
  softmax(rng);
  price(rng, argc > 1 ? strtoll(argv[1], NULL, 10) : 10000000);
  gather(rng);
  check(davit_release(rng));
  return EXIT_SUCCESS;
}
