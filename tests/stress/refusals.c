/* Input past each stated limit is refused within a second, with no more than 64 MiB to spare. */
#include "harness.h"
#include "process_bytes.h"

#include <dlpack/dlpack.h>

#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

static const int64_t too_many = (INT64_C(1) << 24) + 1;

static void cap_memory(void) {
  const rlim_t cap = (rlim_t)(process_bytes().mapped + (64 * MIB));
  assert_int_equal(setrlimit(RLIMIT_AS, &(struct rlimit){cap, cap}), 0);
}

/* Processor time, so that a busy machine does not fail it. */
#define assert_refused_quickly(call, code, fragment) \
  do {                                               \
    const clock_t start = clock();                   \
    assert_error(call, code, fragment);              \
    assert_true(clock() - start < CLOCKS_PER_SEC);   \
  } while (0)

#define assert_past_limit(call, fragment) assert_refused_quickly(call, DAVIT_ERROR_LIMIT, fragment)

TEST_IN_FRESH_PROCESS(too_many_axes) {
  const davit_tensor one = new_vector(cpu_device(), DAVIT_INT8, 1, NULL);
  int64_t ones[DAVIT_MAX_RANK + 1];
  for (int i = 0; i < COUNT_OF(ones); ++i) ones[i] = 1;
  cap_memory();
  /* The array is far shorter than the second rank says, so it must not be read. */
  const int32_t ranks[] = {DAVIT_MAX_RANK + 1, INT32_MAX};
  for (int i = 0; i < COUNT_OF(ranks); ++i) {
    const int32_t rank = ranks[i];
    davit_tensor made = 0;
    DLManagedTensor managed = {{ones, {kDLCPU, 0}, rank, {kDLInt, 8, 1}, ones, ones, 0}, 0, 0};
    assert_past_limit(davit_tensor_create(one, 0, DAVIT_INT8, ones, rank, 0, &made), "64");
    assert_past_limit(davit_tensor_reshape(one, ones, rank, &made), "64");
    assert_past_limit(davit_tensor_broadcast(one, ones, rank, &made), "64");
    assert_past_limit(davit_tensor_view(one, ones, ones, rank, 0, 0, &made), "64");
    assert_past_limit(davit_dlpack_import_legacy(&managed, 0, &made), "64");
  }
}

TEST_IN_FRESH_PROCESS(too_many_bytes) {
  const davit_tensor one = new_vector(cpu_device(), DAVIT_INT64, 1, NULL);
  const int64_t past_63_bits[] = {GIB, GIB};
  const int64_t past_all_memory[] = {GIB, MIB};
  cap_memory();
  davit_tensor made = 0;
  assert_past_limit(davit_tensor_create(one, 0, DAVIT_INT64, past_63_bits, 2, 0, &made), "63");
  assert_past_limit(davit_tensor_broadcast(one, past_63_bits, 2, &made), "63");
  assert_refused_quickly(davit_tensor_create(one, 0, DAVIT_INT8, past_all_memory, 2, 0, &made),
                         DAVIT_ERROR_OUT_OF_MEMORY, "");
  davit_tensor vast = 0;
  assert_ok(davit_tensor_broadcast(one, past_all_memory, 2, &vast));
  assert_refused_quickly(
      davit_tensor_to(release_later(vast), 0, 0, 0, DAVIT_COPY_CONTIGUOUS, 0, &made),
      DAVIT_ERROR_OUT_OF_MEMORY, "");
}

TEST_IN_FRESH_PROCESS(too_many_entries) {
  davit_tensor source = new_vector(cpu_device(), DAVIT_INT8, 1, NULL);
  DLManagedTensorVersioned *managed = NULL;
  const int32_t zero = 0;
  cap_memory();
  const int64_t counts[] = {too_many, INT64_MAX};
  for (int i = 0; i < COUNT_OF(counts); ++i) {
    davit_tensor made = 0;
    assert_past_limit(davit_tensor_to_batch(&source, counts[i], 0, 0, 0, 0, 0, &made), "");
    assert_past_limit(davit_dlpack_import_batch(&managed, NULL, counts[i], 0, 0, &made), "");
    assert_past_limit(davit_dlpack_check_batch(&zero, &zero, counts[i], 0, 0, NULL), "");
  }
}

TEST_IN_FRESH_PROCESS(too_many_pushes_or_threads) {
  const davit_device cpu = cpu_device();
  cap_memory();
  for (int i = 0; i < DAVIT_MAX_PUSH_DEPTH; ++i) assert_ok(davit_context_push(cpu));
  assert_past_limit(davit_context_push(cpu), "1024");
  for (int i = 0; i < DAVIT_MAX_PUSH_DEPTH; ++i) assert_ok(davit_context_pop());
  assert_refused_quickly(davit_threads_set(1025), DAVIT_ERROR_INVALID_ARGUMENT, "1024");
}
