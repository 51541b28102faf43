/* Mixed work on several threads for DAVIT_SOAK_SECONDS, with flat memory and handle counts. */
#include "harness.h"
#include "mixed_work.h"
#include "process_bytes.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { THREADS = 8, CALLS_PER_ROUND = 40000, BRIEF_SECONDS = 3, LEAST_ROUNDS = 16 };

typedef struct footprint {
  int64_t heap_bytes;
  int64_t resident_bytes;
} footprint;

static footprint measure(void) {
  /* The C library may otherwise keep some 64 MiB of what has been freed. */
  malloc_trim(0);
  const struct mallinfo2 heap = mallinfo2();
  return (footprint){(int64_t)(heap.uordblks + heap.hblkhd), process_bytes().resident};
}

/* The lowest reading, since caches make single ones swing and a leak raises them all. */
static void keep_lowest(footprint *lowest, footprint now) {
  if (!lowest->resident_bytes || now.resident_bytes < lowest->resident_bytes)
    lowest->resident_bytes = now.resident_bytes;
  if (!lowest->heap_bytes || now.heap_bytes < lowest->heap_bytes)
    lowest->heap_bytes = now.heap_bytes;
}

/* Large enough for the worker threads and the transfer buffers, and of a new size each time. */
static void do_large_work(int64_t round) {
  const davit_device device = test_device_at((int)(round % test_device_count()))->device;
  const int64_t shape[] = {1024 + (round * 37 % 512), 1024};
  davit_handle made[5] = {0};
  assert_ok(davit_rng_create(device, (uint64_t)round, 0, &made[0]));
  assert_ok(davit_tensor_create(cpu_device(), 0, DAVIT_FLOAT32, shape, 2, 0, &made[1]));
  assert_ok(davit_rng_normal(made[0], made[1], 0, 1, NULL, 0));
  assert_ok(davit_tensor_permute(made[1], (int32_t[]){1, 0}, 2, &made[2]));
  assert_ok(davit_tensor_to(made[2], device, 0, DAVIT_FLOAT16, DAVIT_COPY_CONTIGUOUS, 0, &made[3]));
  assert_ok(davit_tensor_to(made[3], cpu_device(), 0, 0, DAVIT_COPY_ALWAYS, 0, &made[4]));
  for (int i = 0; i < COUNT_OF(made); ++i) assert_ok(davit_release(made[i]));
}

TEST(memory_and_handle_counts_stay_flat) {
  const char *asked = getenv("DAVIT_SOAK_SECONDS");
  const double seconds = asked ? strtod(asked, NULL) : BRIEF_SECONDS;
  const time_t start = time(NULL);
  footprint quarters[4] = {{0}};
  int64_t round = 0;
  for (int quarter = 0; quarter < 4; ++quarter) {
    const int64_t first = round;
    while (difftime(time(NULL), start) < seconds * (quarter + 1) / 4 ||
           round < first + LEAST_ROUNDS / 4) {
      do_large_work(round);
      do_mixed_work(THREADS, CALLS_PER_ROUND, (uint64_t)round++);
      const davit_report_counts held = report_counts();
      assert_int_equal(held.handles + held.pushes + held.exports, 0);
      assert_ok(davit_memory_trim(0, 0));
      keep_lowest(&quarters[quarter], measure());
    }
    printf("# after %lld rounds: heap %lld KiB, resident %lld KiB\n", (long long)round,
           (long long)(quarters[quarter].heap_bytes / KIB),
           (long long)(quarters[quarter].resident_bytes / KIB));
  }
  /* The first quarter warms up. */
  assert_true(quarters[3].heap_bytes - quarters[1].heap_bytes < 256 * KIB);
  assert_true(quarters[3].resident_bytes - quarters[1].resident_bytes < 16 * MIB);
  assert_ok(davit_memory_trim(0, DAVIT_TRIM_CONTEXTS));
  assert_int_equal(callbacks_still_owed(), 0);
}
