/* Threads make mixed calls on handles that they share, and release, free and close them under each
 * other. Each call must work, or be refused for that very reason.
 */
#ifndef DAVIT_TESTS_MIXED_WORK_H
#define DAVIT_TESTS_MIXED_WORK_H

#include <stdint.h>

typedef struct mixed_totals {
  int64_t refusals;
  int64_t checked_reads;
} mixed_totals;

/* Shares `calls` among up to 16 threads, then releases all that they made. */
mixed_totals do_mixed_work(int threads, int64_t calls, uint64_t seed);

/* Release and teardown callbacks that have been registered and have not yet run. */
int64_t callbacks_still_owed(void);

#endif
