/* Limits that take too long to reach for the conformance suite. */
#include "harness.h"

#include <time.h>

TEST_IN_FRESH_PROCESS(handles_run_out_cleanly) {
  const int64_t limit = INT64_C(1) << 24;
  davit_handle *handles = scratch(limit * (int64_t)sizeof *handles);
  const davit_device cpu = cpu_device();
  for (int64_t i = 0; i < limit; ++i) assert_ok(davit_context_of(cpu, &handles[i]));
  assert_int_equal(report_counts().handles, limit);

  davit_tensor tensor = 0;
  const clock_t start = clock();
  assert_error(davit_tensor_create(cpu, 0, DAVIT_INT8, NULL, 0, 0, &tensor), DAVIT_ERROR_LIMIT,
               "16777216");
  assert_true(clock() - start < CLOCKS_PER_SEC);
  assert_int_equal(stats_of(cpu, DAVIT_MEMORY_HOST).in_use_bytes, 0);
  assert_ok(davit_release(handles[0]));
  assert_ok(davit_tensor_create(cpu, 0, DAVIT_INT8, NULL, 0, 0, &handles[0]));
  for (int64_t i = 0; i < limit; ++i) assert_ok(davit_release(handles[i]));
}
