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

typedef struct computer {
  pthread_t thread;
  int first;
  int wrong;
  davit_error *error;
} computer;

enum { TEXTS = 700, TURNS = 400 };
static davit_rng shared_rng;

/* More texts than are cached, so that some are thrown out while they are being planned and run. */
static void *compute_sums(void *argument) {
  computer *self = argument;
  const int64_t count = WORDS;
  const davit_operand rng = {sizeof rng, "rng", DAVIT_OPERAND_HANDLE, .handle = shared_rng};
  const davit_formula_call call = {sizeof call, &rng, 1, .shape = &count, .rank = 1};
  pthread_barrier_wait(&starting_line);
  for (int turn = 0; turn < TURNS && !self->error; ++turn) {
    const int term = (turn % 2 ? turn / 2 : self->first + turn) % TEXTS;
    char text[64];
    davit_formula formula = 0;
    davit_tensor result = 0;
    float total = 0;
    snprintf(text, sizeof text, "sum(floor(uniform(rng)) + %d)", term);
    self->error = davit_formula_create(text, &formula);
    if (!self->error) self->error = davit_formula_run(formula, &call, &result, 1);
    if (!self->error) self->error = davit_tensor_read(result, &total, sizeof total, 0);
    if (!self->error) self->error = davit_release(result);
    if (!self->error) self->error = davit_release(formula);
    self->wrong += total != (float)(term * WORDS);
  }
  return NULL;
}

TEST(sixteen_threads_share_a_generator_and_the_cache_of_formulas) {
  static computer computers[THREADS];
  davit_rng_state state = {.struct_size = sizeof state};
  assert_ok(davit_rng_create(cpu_device(), 1, 0, &shared_rng));
  release_later(shared_rng);
  pthread_barrier_init(&starting_line, NULL, THREADS);
  for (int i = 0; i < THREADS; ++i) {
    computers[i].first = i * 45;
    assert_int_equal(pthread_create(&computers[i].thread, NULL, compute_sums, &computers[i]), 0);
  }
  for (int i = 0; i < THREADS; ++i) assert_int_equal(pthread_join(computers[i].thread, NULL), 0);
  for (int i = 0; i < THREADS; ++i) {
    assert_ok(computers[i].error);
    assert_int_equal(computers[i].wrong, 0);
  }
  assert_ok(davit_rng_get_state(shared_rng, &state));
  assert_int_equal(state.position, THREADS * TURNS * WORDS);
}
