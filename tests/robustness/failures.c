/* Fails the Nth driver call, or the Nth host allocation, for the Ns of each scenario. Each N has a
 * process of its own, so that what happens only on first use fails too.
 */
#include "allocator.h"
#include "scenarios.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { DRIVER_OUT_OF_MEMORY = 2, DRIVER_UNKNOWN = 999 };

typedef enum duration {
  ONCE,
  /* The call is then made again. */
  UNTIL_AN_ERROR,
  /* The scenario gives up, and its releases meet the failure too. */
  TO_THE_END
} duration;

static struct {
  const scenario *played;
  /* 0 fails host allocations instead. */
  int driver_code;
  duration lasts;
  int64_t nth;
} trial;

/* Shared with the children. */
static struct {
  bool has_struck;
  int64_t errors;
  int64_t blocks_without_failure;
} *outcome;

static bool is_failing;
static const char *failed_function;
static _Atomic int64_t warnings;

static void count_warning(void *user, davit_log_level level, const char *message) {
  (void)user;
  (void)message;
  warnings += level == DAVIT_LOG_WARNING;
}

static void start_failing(void) {
  is_failing = true;
  if (trial.driver_code)
    stand_in()->start_failing(NULL, trial.nth, trial.lasts != ONCE, trial.driver_code);
  else
    allocator_start_failing(trial.nth, trial.lasts != ONCE);
}

static void stop_failing(void) {
  if (!is_failing) return;
  is_failing = false;
  if (trial.driver_code) failed_function = stand_in()->stop_failing();
  outcome->has_struck = trial.driver_code ? failed_function != NULL : allocator_stop_failing();
}

bool recover_from(davit_error *error, const char *call) {
  const davit_code code = davit_error_code(error);
  /* The driver's word is all there is on whether a descriptor is sound. */
  const bool blames_input = code == DAVIT_ERROR_INVALID_ARGUMENT && trial.played == &passing;
  const bool is_the_drivers = (code == DAVIT_ERROR_DRIVER || blames_input) && trial.driver_code &&
                              davit_error_driver_code(error) == trial.driver_code;
  const bool is_memory = code == DAVIT_ERROR_OUT_OF_MEMORY && trial.driver_code != DRIVER_UNKNOWN;
  if (!is_failing || !(is_the_drivers || is_memory) || !davit_error_message(error)[0])
    harness_assert_ok(error, call, __FILE__, __LINE__);
  davit_error_free(error);
  ++outcome->errors;
  if (trial.lasts == TO_THE_END) return false;
  stop_failing();
  assert_true(outcome->has_struck);
  return true;
}

static int64_t driver_objects(void) {
  if (!stand_in()) return 0;
  const stand_in_counts now = stand_in_now();
  return now.primary_retains + now.created_contexts + now.streams + now.events + now.pools +
         now.allocations;
}

/* Another thread may still be letting go of some, so a count above `most` is given time to fall. */
static int64_t settled_driver_objects(int64_t most) {
  for (int naps = 0; naps < 2000 && driver_objects() > most; ++naps) {
    usleep(1000);
    assert_ok(davit_memory_trim(0, DAVIT_TRIM_CONTEXTS));
  }
  return driver_objects();
}

static int open_descriptors(void) {
  int count = 0;
  for (int number = 0; number < 32; ++number) count += fcntl(number, F_GETFD) >= 0;
  return count;
}

/* UBSan opens a pipe for a moment to check a pointer, and may do so on another thread. */
static int settled_descriptors(int most) {
  int count = open_descriptors();
  for (int naps = 0; naps < 2000 && count > most; ++naps) {
    usleep(1000);
    count = open_descriptors();
  }
  return count;
}

static void assert_nothing_is_held(void) {
  assert_ok(davit_memory_trim(0, DAVIT_TRIM_CONTEXTS));
  const davit_report_counts held = report_counts();
  assert_true(held.handles == 0 && held.pushes == 0 && held.exports == 0);
  if (stand_in()) assert_int_equal(stand_in()->stack_depth(), 0);
}

static void run_trial(void) {
  if (trial.played->prepare) trial.played->prepare();
  assert_ok(davit_log_set(count_warning, NULL, DAVIT_LOG_INFO));
  const int64_t objects_before = driver_objects();
  const int descriptors_before = open_descriptors();

  start_failing();
  play(trial.played);
  stop_failing();
  assert_nothing_is_held();
  /* If the driver cannot say that an import is idle before its context goes, it must be kept. */
  const int owed = take_callbacks_owed();
  if (owed < 0 || !trial.driver_code || trial.lasts == ONCE || warnings == 0)
    assert_int_equal(owed, 0);
  /* What the driver refused to take back is lost, but never in silence. */
  const int64_t excused = !trial.driver_code ? 0 : trial.lasts == ONCE ? warnings > 0 : warnings;
  const int64_t lost = settled_driver_objects(objects_before + excused) - objects_before;
  if (lost > excused)
    fail_msg("leaked %d driver objects, with %d warnings, after a failure of %s", (int)lost,
             (int)warnings, failed_function ? failed_function : "operator new");
  if (lost <= 0) assert_true(settled_descriptors(descriptors_before) <= descriptors_before);

  /* What was never given back is not the owner's to offer again. */
  if (owed > 0 && trial.played->prepare) trial.played->prepare();
  const int64_t objects_between = driver_objects();
  play(trial.played);
  assert_nothing_is_held();
  assert_int_equal(take_callbacks_owed(), 0);
  if (settled_driver_objects(objects_between) > objects_between) {
    const stand_in_counts now = stand_in_now();
    fail_msg("a run with no failure left %d more driver objects, after a failure of %s; there are "
             "%d streams, %d events, %d pools and %d allocations",
             (int)(driver_objects() - objects_between),
             failed_function ? failed_function : "operator new", (int)now.streams, (int)now.events,
             (int)now.pools, (int)now.allocations);
  }
  /* What is kept for the life of the process is no leak, and a run with no failure keeps it too. */
  if (trial.nth == INT64_MAX) outcome->blocks_without_failure = allocator_live_blocks();
  /* The reason why a driver failed to start is one such thing. */
  const bool keeps_a_reason = trial.driver_code && trial.played == &starting;
  if (allocator_live_blocks() > outcome->blocks_without_failure && !keeps_a_reason)
    fail_msg("leaked %d host blocks",
             (int)(allocator_live_blocks() - outcome->blocks_without_failure));
}

static void assert_trial_passes(int64_t nth) {
  trial.nth = nth;
  outcome->has_struck = false;
  const int status = status_of_child(run_trial);
  if (status != 0)
    fail_msg("failing number %lld of %s ended with wait status %d", (long long)nth,
             trial.played->name, status);
}

/* Compiling a formula takes thousands of allocations, so each of a scenario's three sweeps fails
 * its own share of them. Between them they fail all of `computing`'s, unless a sanitizer slows
 * each fork.
 */
static int64_t allocation_step(const scenario *played) {
  if (played != &computing && played != &sampling && played != &choosing && played != &recording &&
      played != &capturing)
    return 1;
  const int64_t step = played == &computing || !stand_in() ? 3 : 16;
#ifdef __SANITIZE_ADDRESS__
  return 7 * step;
#else
  return step;
#endif
}

static void sweep(const scenario *played, int driver_code, duration lasts) {
  if (stand_in()) allocator_exempt(stand_in()->is_calling);
  outcome = mmap(NULL, sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  assert_true(outcome != MAP_FAILED);
  trial.played = played;
  trial.driver_code = driver_code;
  trial.lasts = lasts;
  assert_trial_passes(INT64_MAX);
  const int64_t step = driver_code ? 1 : allocation_step(played);
  int64_t trials = 0;
  do assert_trial_passes(1 + (lasts % step) + (step * trials++));
  while (outcome->has_struck);
  assert_true(outcome->errors > 0);
  printf("# note: %d failures gave %d errors\n", (int)trials - 1, (int)outcome->errors);
}

#define SWEEPS(played, applies)                                                          \
  TEST_IN_FRESH_PROCESS(played##_survives_one_failed_allocation, applies) {              \
    sweep(&played, 0, ONCE);                                                             \
  }                                                                                      \
  TEST_IN_FRESH_PROCESS(played##_survives_a_spell_of_failed_allocations, applies) {      \
    sweep(&played, 0, UNTIL_AN_ERROR);                                                   \
  }                                                                                      \
  TEST_IN_FRESH_PROCESS(played##_is_abandoned_with_no_memory_left, applies) {            \
    sweep(&played, 0, TO_THE_END);                                                       \
  }                                                                                      \
  TEST_IN_FRESH_PROCESS(played##_survives_one_failed_driver_call, if_stand_in) {         \
    sweep(&played, DRIVER_UNKNOWN, ONCE);                                                \
  }                                                                                      \
  TEST_IN_FRESH_PROCESS(played##_survives_one_driver_call_out_of_memory, if_stand_in) {  \
    sweep(&played, DRIVER_OUT_OF_MEMORY, ONCE);                                          \
  }                                                                                      \
  TEST_IN_FRESH_PROCESS(played##_survives_a_spell_of_failed_driver_calls, if_stand_in) { \
    sweep(&played, DRIVER_UNKNOWN, UNTIL_AN_ERROR);                                      \
  }                                                                                      \
  TEST_IN_FRESH_PROCESS(played##_is_abandoned_with_the_driver_failing, if_stand_in) {    \
    sweep(&played, DRIVER_UNKNOWN, TO_THE_END);                                          \
  }

SWEEPS(starting, always)
SWEEPS(queueing, always)
SWEEPS(transferring, always)
SWEEPS(notifying, always)
SWEEPS(exchanging, always)
SWEEPS(batching, always)
SWEEPS(sharing_cuda_arrays, if_stand_in)
SWEEPS(sharing_columns, always)
SWEEPS(importing_tables, always)
SWEEPS(launching, always)
SWEEPS(sharing_with_opengl, always)
SWEEPS(computing, always)
SWEEPS(sampling, always)
SWEEPS(choosing, always)
SWEEPS(passing, always)
SWEEPS(recording, always)
SWEEPS(capturing, if_stand_in)
SWEEPS(closing, always)
