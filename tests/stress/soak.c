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

typedef struct readings {
  int64_t lowest;
  int64_t sum;
  int64_t count;
} readings;

static void add_reading(readings *all, int64_t bytes) {
  if (!all->count++ || bytes < all->lowest) all->lowest = bytes;
  all->sum += bytes;
}

/* A leak raises both the lowest reading and the mean. A cache that fills for a while raises only
 * the mean, and a round that happens to end with a context closed lowers only the lowest.
 */
static int64_t growth(readings early, readings late) {
  const int64_t of_lowest = late.lowest - early.lowest;
  const int64_t of_mean = (late.sum / late.count) - (early.sum / early.count);
  return of_lowest < of_mean ? of_lowest : of_mean;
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
  readings heap[4] = {{0}};
  readings resident[4] = {{0}};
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
      const footprint now = measure();
      add_reading(&heap[quarter], now.heap_bytes);
      add_reading(&resident[quarter], now.resident_bytes);
    }
    printf("# after %lld rounds: heap %lld KiB at least and %lld on average, resident %lld KiB\n",
           (long long)round, (long long)(heap[quarter].lowest / KIB),
           (long long)(heap[quarter].sum / heap[quarter].count / KIB),
           (long long)(resident[quarter].lowest / KIB));
  }
  /* The first quarter warms up. */
  assert_true(growth(heap[1], heap[3]) < 256 * KIB);
  assert_true(growth(resident[1], resident[3]) < 16 * MIB);
  assert_ok(davit_memory_trim(0, DAVIT_TRIM_CONTEXTS));
  assert_int_equal(callbacks_still_owed(), 0);
}
