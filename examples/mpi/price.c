/* Prices an option on any number of ranks, each with its own device, and always gets the same bits.
 * Each rank sums the payoffs of its own paths exactly, as integers, which MPI adds.
 *
 *   mpicc price.c $(pkg-config --cflags --libs davit) -o price
 *   mpiexec -n 5 ./price
 */
#include "ranks.h"

enum { PARTIAL_SUM_WORDS = 72 };
static const int64_t paths = 100003;

static const char payoffs[] =
    "s = float64(100)\n"
    "for month in range(12) {\n"
    "  s = s * exp(0.0025 + 0.2 / sqrt(12) * normal(rng, dtype=float64))\n"
    "}\n"
    "partial_sum(maximum(s - 105, 0))";
static const char discounted_mean[] = "exp(-0.05) * finish_sum(words) / paths";

/* Reads the formula's one result into `values`. */
static void evaluate(const char *text, const davit_formula_call *call, void *values,
                     int64_t bytes) {
  davit_formula formula;
  davit_tensor result;
  check(davit_formula_create(text, &formula));
  check(davit_formula_run(formula, call, &result, 1));
  check(davit_tensor_read(result, values, bytes, 0));
  check(davit_release(result));
  check(davit_release(formula));
}

static void sum_own_paths(int rank, int ranks, int64_t *words) {
  /* Every rank starts from the same state. The shard is all that differs. */
  const int64_t first = paths * rank / ranks;
  const int64_t count = (paths * (rank + 1) / ranks) - first;
  const davit_shard shard = {sizeof shard, &paths, &first, 1};
  davit_operand rng = {sizeof rng, "rng", .kind = DAVIT_OPERAND_HANDLE};
  check(davit_rng_create(pick_device(), 42, 0, &rng.handle));

  const davit_formula_call call = {sizeof call,     &rng,      1,
                                   .shape = &count, .rank = 1, .shard = &shard};
  evaluate(payoffs, &call, words, PARTIAL_SUM_WORDS * sizeof *words);
  check(davit_release(rng.handle));
}

static double price_of(int64_t *words) {
  davit_tensor total;
  check(davit_tensor_wrap(0, DAVIT_MEMORY_HOST, words, DAVIT_INT64, (int64_t[]){PARTIAL_SUM_WORDS},
                          NULL, 1, 0, 0, NULL, NULL, &total));
  const davit_operand operands[] = {
      {sizeof *operands, "words", DAVIT_OPERAND_HANDLE, .handle = total},
      {sizeof *operands, "paths", DAVIT_OPERAND_INTEGER, .integer = paths}};
  const davit_formula_call call = {sizeof call, operands, .operand_count = 2};
  double price;
  evaluate(discounted_mean, &call, &price, sizeof price);
  check(davit_release(total));
  return price;
}

int main(int argc, char **argv) {
  int rank;
  int ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  int64_t words[PARTIAL_SUM_WORDS];
  sum_own_paths(rank, ranks, words);
  MPI_Allreduce(MPI_IN_PLACE, words, PARTIAL_SUM_WORDS, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  const double price = price_of(words);
  if (rank == 0) printf("price: %.4f, or to the last bit %a\n", price, price);
  MPI_Finalize();
  return EXIT_SUCCESS;
}
