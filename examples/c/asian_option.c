/* Prices an Asian call, which pays on a share's average price, with its standard error. It prints
 * the same on every device, and in every language.
 *
 *   cc asian_option.c $(pkg-config --cflags --libs davit) -lm
 *   ./a.out [PATHS]
 */
#include "support.h"

#include <davit/davit.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Written for one path. No step of a path is ever in memory. */
static const char *const text = "s = float32(spot); total = float32(0)\n"
                                "for step in range(steps) {\n"
                                "  s = s * exp(drift + vol * normal(rng))\n"
                                "  total = total + s\n"
                                "}\n"
                                "payoff = discount * maximum(total / steps - strike, 0)\n"
                                "payoff, mean(payoff), std(payoff, ddof=1)";

/* Waits for a float32 result of one element. */
static double item(davit_tensor tensor) {
  float value;
  check(davit_tensor_read(tensor, &value, sizeof value, 0));
  return value;
}

int main(int argc, char **argv) {
  char *end = "";
  const int64_t paths = argc > 1 ? strtoll(argv[1], &end, 10) : 1000000;
  if (*end || paths < 2) {
    fputs("error: PATHS must be a whole number, at least 2\n", stderr);
    return EXIT_FAILURE;
  }
  print_device();

  davit_rng rng;
  davit_formula formula;
  check(davit_rng_create(0, 42, 0, &rng));
  check(davit_formula_create(text, &formula));

  /* One year in 64 steps, at 5% interest and 20% volatility. */
  const davit_operand operands[] = {real("spot", 100),
                                    real("strike", 100),
                                    real("drift", 0.00046875),
                                    real("vol", 0.025),
                                    real("discount", 0.951229424500714),
                                    integer("steps", 64),
                                    handle("rng", rng)};
  const davit_formula_call call = {sizeof call, operands, COUNT_OF(operands), .shape = &paths,
                                   .rank = 1};
  enum { PAYOFF, PRICE, DEVIATION, RESULT_COUNT };
  davit_tensor results[RESULT_COUNT];
  check(davit_formula_run(formula, &call, results, RESULT_COUNT));

  const double error = item(results[DEVIATION]) / sqrt((double)paths);
  printf("price: %.4f +- %.4f\n", item(results[PRICE]), error);
  printf("digest: %016" PRIx64 "\n", digest(results[PAYOFF]));
  release(results, RESULT_COUNT);
  release((davit_handle[]){formula, rng}, 2);
  return EXIT_SUCCESS;
}
