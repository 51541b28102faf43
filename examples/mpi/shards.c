/* Each rank draws its own block of one matrix of normals, on its own device. The gathered matrix is
 * the same for any number of ranks and either split.
 *
 *   mpicc shards.c $(pkg-config --cflags --libs davit) -o shards
 *   mpiexec -n 4 ./shards columns
 */
#include "ranks.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const int64_t whole[2] = {1001, 2003};

typedef struct block {
  int64_t shape[2];
  int64_t origin[2];
} block;

static block block_of(int rank, int ranks, int axis) {
  block part = {{whole[0], whole[1]}, {0, 0}};
  part.origin[axis] = whole[axis] * rank / ranks;
  part.shape[axis] = (whole[axis] * (rank + 1) / ranks) - part.origin[axis];
  return part;
}

static uint32_t *draw_block(const block *part) {
  const davit_device device = pick_device();
  davit_rng rng;
  davit_tensor tensor;
  /* Every rank starts from the same state. The shard is all that differs. */
  const davit_shard shard = {sizeof shard, whole, part->origin, 2};
  check(davit_rng_create(device, 42, 0, &rng));
  check(
      davit_tensor_create(device, DAVIT_MEMORY_DEFAULT, DAVIT_FLOAT32, part->shape, 2, 0, &tensor));
  check(davit_rng_normal(rng, tensor, 0.0, 1.0, &shard, 0));

  const int64_t bytes = part->shape[0] * part->shape[1] * 4;
  uint32_t *words = malloc(bytes + 1);
  if (!words) give_up("out of memory");
  check(davit_tensor_read(tensor, words, bytes, 0));
  check(davit_release(tensor));
  check(davit_release(rng));
  return words;
}

static void gather_and_print(int ranks, int axis) {
  uint32_t *matrix = calloc(whole[0] * whole[1], sizeof *matrix);
  if (!matrix) give_up("out of memory");
  for (int rank = 0; rank < ranks; ++rank) {
    const block part = block_of(rank, ranks, axis);
    MPI_Datatype place;
    MPI_Type_vector((int)part.shape[0], (int)part.shape[1], (int)whole[1], MPI_UINT32_T, &place);
    MPI_Type_commit(&place);
    MPI_Recv(matrix + (part.origin[0] * whole[1]) + part.origin[1], 1, place, rank, 0,
             MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Type_free(&place);
  }

  /* Word i counts 2i + 1 times, modulo 2^64. */
  uint64_t digest = 0;
  for (int64_t i = 0; i < whole[0] * whole[1]; ++i) digest += (uint64_t)((2 * i) + 1) * matrix[i];
  printf("digest: %016" PRIx64 "\n", digest);
  free(matrix);
}

int main(int argc, char **argv) {
  int rank;
  int ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int axis = argc == 2 && strcmp(argv[1], "columns") == 0;
  if (argc != 2 || (axis == 0 && strcmp(argv[1], "rows") != 0)) give_up("say rows or columns");

  const block part = block_of(rank, ranks, axis);
  uint32_t *words = draw_block(&part);
  MPI_Request sending;
  MPI_Isend(words, (int)(part.shape[0] * part.shape[1]), MPI_UINT32_T, 0, 0, MPI_COMM_WORLD,
            &sending);
  if (rank == 0) gather_and_print(ranks, axis);
  MPI_Wait(&sending, MPI_STATUS_IGNORE);
  free(words);
  MPI_Finalize();
  return EXIT_SUCCESS;
}
