/* Compiles a kernel at run time, and prices an option with it. Needs a GPU and NVRTC.
 *
 *   cc option_pricer.c $(pkg-config --cflags --libs davit) -lm
 *   ./a.out ../kernels/option_pricer.cu
 */
#include <davit/davit.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const int64_t paths = 1 << 24;
static const double spot = 100, strike = 105, rate = 0.05, volatility = 0.2, years = 1;

static void check(davit_error *error) {
  if (!error) return;
  fprintf(stderr, "error: %s\n", davit_error_message(error));
  davit_error_free(error);
  exit(EXIT_FAILURE);
}

static const char *read_source(const char *path) {
  static char source[1 << 16];
  FILE *file = fopen(path, "rb");
  if (!file) {
    perror(path);
    exit(EXIT_FAILURE);
  }
  source[fread(source, 1, sizeof source - 1, file)] = 0;
  fclose(file);
  return source;
}

static davit_argument real(double value) {
  return (davit_argument){.struct_size = sizeof(davit_argument),
                          .kind = DAVIT_ARGUMENT_REAL,
                          .dtype = DAVIT_FLOAT64,
                          .real = value};
}

static davit_argument argument(davit_argument_kind kind, davit_dtype dtype, davit_handle handle,
                               int64_t integer) {
  return (davit_argument){.struct_size = sizeof(davit_argument),
                          .kind = kind,
                          .dtype = dtype,
                          .handle = handle,
                          .integer = integer};
}

static double black_scholes(void) {
  const double spread = volatility * sqrt(years);
  const double d1 = (log(spot / strike) + rate * years) / spread + spread / 2;
  const double d2 = d1 - spread;
  return (spot * erfc(-d1 / sqrt(2)) - strike * exp(-rate * years) * erfc(-d2 / sqrt(2))) / 2;
}

int main(int argc, char **argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: %s option_pricer.cu\n", argv[0]);
    return EXIT_FAILURE;
  }
  davit_device gpu;
  davit_module module;
  davit_kernel kernel;
  check(davit_device_find("gpu", &gpu));
  check(davit_module_compile(gpu, read_source(argv[1]), argv[1], NULL, 0, NULL, 0, &module));
  check(davit_module_get_kernel(module, "price_option", &kernel));

  uint64_t totals[2] = {0, 0};
  const int64_t two = 2;
  davit_rng rng;
  davit_tensor sums;
  check(davit_rng_create(gpu, 42, 0, &rng));
  check(davit_tensor_create(gpu, DAVIT_MEMORY_DEFAULT, DAVIT_UINT64, &two, 1, 0, &sums));
  check(davit_tensor_write(sums, totals, sizeof totals, 0));

  davit_launch_shape shape = {.struct_size = sizeof shape};
  check(davit_kernel_suggest_shape(kernel, paths, 0, &shape));
  const davit_argument arguments[] = {argument(DAVIT_ARGUMENT_WRITE, DAVIT_UINT64, sums, 0),
                                      argument(DAVIT_ARGUMENT_RANDOM, DAVIT_FLOAT64, rng, paths),
                                      argument(DAVIT_ARGUMENT_INTEGER, DAVIT_INT64, 0, paths),
                                      real(spot),
                                      real(strike),
                                      real(rate),
                                      real(volatility),
                                      real(years)};
  check(davit_kernel_launch(kernel, &shape, arguments, sizeof arguments / sizeof *arguments, 0));
  check(davit_tensor_read(sums, totals, sizeof totals, 0));

  const double price = (double)totals[0] / 1e6 / (double)paths;
  const double variance = (double)totals[1] / 1e6 / (double)paths - price * price;
  printf("price: %.6f\n", price);
  printf("standard error: %.6f\n", sqrt(variance / (double)paths));
  printf("Black-Scholes: %.6f\n", black_scholes());

  check(davit_release(sums));
  check(davit_release(rng));
  check(davit_release(kernel));
  check(davit_release(module));
  return EXIT_SUCCESS;
}
