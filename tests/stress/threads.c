/* Races between sixteen threads, which the thread sanitizer watches too. */
#include "harness.h"
#include "mixed_work.h"

#include <pthread.h>
#include <stdio.h>

enum { THREADS = 16, CALLS = 1000000, WORDS = 64 };

TEST(sixteen_threads_share_and_destroy_handles) {
  const mixed_totals totals = do_mixed_work(THREADS, CALLS, 0);
  printf("# %lld calls were refused, and %lld reads checked\n", (long long)totals.refusals,
         (long long)totals.checked_reads);
  assert_true(totals.refusals > CALLS / 100 && totals.refusals < CALLS / 2);
  assert_true(totals.checked_reads > CALLS / 50);
  assert_ok(davit_memory_trim(0, DAVIT_TRIM_CONTEXTS));
  assert_int_equal(callbacks_still_owed(), 0);
}

typedef struct first_caller {
  pthread_t thread;
  uint32_t sent;
  uint32_t received[WORDS];
  davit_error *error;
} first_caller;

static pthread_barrier_t starting_line;

static void *use_default_device(void *argument) {
  first_caller *self = argument;
  pthread_barrier_wait(&starting_line);
  davit_tensor tensor = 0;
  self->error = davit_tensor_create(0, 0, DAVIT_UINT32, (int64_t[]){WORDS}, 1, 0, &tensor);
  if (!self->error) self->error = davit_tensor_fill(tensor, &self->sent, DAVIT_UINT32, 0);
  if (!self->error)
    self->error = davit_tensor_read(tensor, self->received, sizeof self->received, 0);
  if (!self->error) self->error = davit_release(tensor);
  return NULL;
}

TEST_IN_FRESH_PROCESS(sixteen_threads_make_the_first_call_at_once) {
  static first_caller callers[THREADS];
  pthread_barrier_init(&starting_line, NULL, THREADS);
  for (int i = 0; i < THREADS; ++i) {
    callers[i].sent = (uint32_t)(i + 1) * 0x10001;
    assert_int_equal(pthread_create(&callers[i].thread, NULL, use_default_device, &callers[i]), 0);
  }
  for (int i = 0; i < THREADS; ++i) assert_int_equal(pthread_join(callers[i].thread, NULL), 0);
  for (int i = 0; i < THREADS; ++i) {
    assert_ok(callers[i].error);
    for (int word = 0; word < WORDS; ++word)
      assert_int_equal(callers[i].received[word], callers[i].sent);
  }
  if (stand_in()) assert_int_equal(stand_in_now().primary_retains, 1);
}
