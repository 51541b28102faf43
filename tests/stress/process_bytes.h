/* This process's memory, as Linux counts it. */
#ifndef DAVIT_TESTS_PROCESS_BYTES_H
#define DAVIT_TESTS_PROCESS_BYTES_H

#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct process_size {
  int64_t mapped;
  int64_t resident;
} process_size;

static inline process_size process_bytes(void) {
  char line[128];
  FILE *file = fopen("/proc/self/statm", "r");
  assert_non_null(file);
  assert_non_null(fgets(line, sizeof line, file));
  assert_int_equal(fclose(file), 0);
  const int64_t page = sysconf(_SC_PAGESIZE);
  char *rest = NULL;
  const int64_t mapped = strtoll(line, &rest, 10) * page;
  return (process_size){mapped, strtoll(rest, NULL, 10) * page};
}

#endif
