/* What each rank of an example needs: a device, and a way to end the job. */
#ifndef RANKS_H
#define RANKS_H

#include <davit/davit.h>
#include <mpi.h>

#include <stdio.h>
#include <stdlib.h>

static _Noreturn void give_up(const char *message) {
  fprintf(stderr, "error: %s\n", message);
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  abort();
}

static void check(davit_error *error) {
  if (error) give_up(davit_error_message(error));
}

/* The ranks on one machine take its GPUs in turn, or else its CPU. */
static davit_device pick_device(void) {
  MPI_Comm machine;
  int local_rank;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &local_rank);
  MPI_Comm_free(&machine);

  enum { MOST_GPUS = 64 };
  davit_device devices[MOST_GPUS];
  int64_t count;
  check(davit_device_list("gpu", 0, devices, MOST_GPUS, &count));
  if (count > 0) return devices[local_rank % count % MOST_GPUS];
  check(davit_device_find("cpu", devices));
  return devices[0];
}

#endif
