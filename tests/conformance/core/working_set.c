/* Memory follows the working set: a loop keeps what it reuses, and no more. */
#include "support.h"

#include <dlpack/dlpack.h>

#include <pthread.h>
#include <time.h>

#define TURN_BYTES (32 * MIB)
#define MOST_HELD (600 * MIB)
enum { TURNS = 40 };

#define assert_between(value, least, most)                                     \
  do {                                                                         \
    const long long seen = (value);                                            \
    if (seen < (least) || seen > (most)) fail_msg("%s is %lld", #value, seen); \
  } while (false)

static davit_tensor create_bytes(davit_place place, davit_memory memory, int64_t bytes,
                                 davit_stream stream) {
  davit_tensor tensor = 0;
  assert_ok(davit_tensor_create(place, memory, DAVIT_UINT8, &bytes, 1, stream, &tensor));
  return release_later(tensor);
}

/* Work on the whole block, as far as Davit knows, that costs the stand-in no time. */
static void touch(davit_tensor tensor, davit_stream stream) {
  const davit_tensor start = new_slice(tensor, 0, 256);
  assert_ok(davit_tensor_fill(start, NULL, DAVIT_UINT8, stream));
  assert_ok(davit_release(start));
}

static int64_t held(davit_place place, davit_memory memory) {
  const davit_memory_stats stats = stats_of(place, memory);
  return stats.in_use_bytes + stats.cached_bytes + stats.pending_bytes;
}

static int64_t calls_to(const char *function) {
  return stand_in() ? stand_in()->calls_to(function) : 0;
}

typedef void (*turn)(davit_stream stream);

static void allocate_there(davit_stream stream) {
  const davit_tensor tensor = create_bytes(stream, 0, TURN_BYTES, stream);
  touch(tensor, stream);
  assert_ok(davit_release(tensor));
}

static void allocate_elsewhere(davit_stream stream) {
  const davit_tensor tensor = create_bytes(stream, 0, TURN_BYTES, 0);
  touch(tensor, stream);
  assert_ok(davit_release(tensor));
}

static void vary_the_size(davit_stream stream) {
  static int64_t count;
  const davit_tensor tensor = create_bytes(stream, 0, TURN_BYTES - (++count * 4096), stream);
  touch(tensor, stream);
  assert_ok(davit_release(tensor));
}

static void export_there(davit_stream stream) {
  const davit_tensor tensor = create_bytes(stream, 0, TURN_BYTES, stream);
  DLManagedTensorVersioned *exported = NULL;
  touch(tensor, stream);
  assert_ok(davit_dlpack_export(tensor, 0, stream, &exported));
  assert_ok(davit_release(tensor));
  exported->deleter(exported);
}

static void run_ahead_of_the_gpu(davit_device device, turn take_turn) {
  void *raw = foreign_stream_create(device);
  const davit_stream streams[] = {adopt_stream(device, raw), new_stream(device),
                                  adopt_stream(device, PER_THREAD_STREAM)};
  for (int i = 0; i < COUNT_OF(streams); ++i) {
    int64_t most = 0;
    for (int j = 0; j < TURNS; ++j) {
      delay_stream(streams[i], streams[i]);
      take_turn(streams[i]);
      const int64_t now = held(device, DAVIT_MEMORY_DEVICE);
      most = now > most ? now : most;
    }
    assert_ok(davit_memory_trim(device, 0));
    assert_between(most, TURN_BYTES - MIB, MOST_HELD);
  }
  foreign_stream_finish(raw);
}

#define RUNS_AHEAD(take_turn)                                        \
  TEST_EACH_GPU(a_loop_that_runs_ahead_stays_bounded__##take_turn) { \
    run_ahead_of_the_gpu(on->device, take_turn);                     \
  }
RUNS_AHEAD(allocate_there)
RUNS_AHEAD(allocate_elsewhere)
RUNS_AHEAD(vary_the_size)
RUNS_AHEAD(export_there)

static davit_tensor wrap_turn(void *address, davit_stream stream, int *releases) {
  davit_tensor tensor = 0;
  assert_ok(davit_tensor_wrap(0, 0, address, DAVIT_UINT8, (int64_t[]){TURN_BYTES}, NULL, 1, 0,
                              stream, count_call, releases, &tensor));
  return release_later(tensor);
}

TEST_EACH_GPU(imports_held_for_queued_work_stay_bounded) {
  void *address = foreign_allocate(on->device, DAVIT_MEMORY_DEVICE, TURN_BYTES);
  const davit_stream stream = new_stream(on->device);
  int *releases = new_counter();
  int most = 0;
  for (int made = 1; made <= TURNS; ++made) {
    const davit_tensor tensor = wrap_turn(address, stream, releases);
    most = made - *releases > most ? made - *releases : most;
    delay_stream(stream, stream);
    touch(tensor, stream);
    assert_ok(davit_release(tensor));
  }
  assert_ok(davit_synchronize(on->device));
  assert_int_equal(*releases, TURNS);
  assert_between(most, 2, MOST_HELD / TURN_BYTES);
  foreign_free(on->device, DAVIT_MEMORY_DEVICE, address);
}

TEST_EACH_GPU(an_import_used_only_in_its_owners_stream_goes_back_at_once) {
  void *address = foreign_allocate(on->device, DAVIT_MEMORY_DEVICE, TURN_BYTES);
  void *raw = foreign_stream_create(on->device);
  const davit_stream owners[] = {adopt_stream(on->device, raw), 0};
  const davit_stream other = new_stream(on->device);
  for (int i = 0; i < 2 * COUNT_OF(owners); ++i) {
    const davit_stream owner = owners[i / 2];
    const davit_stream worker = i % 2 ? other : owner;
    int *releases = new_counter();
    const davit_tensor tensor = wrap_turn(address, owner, releases);
    assert_ok(davit_tensor_set_owner_stream(tensor, owner));
    hold_stream(on->device, worker);
    touch(tensor, worker);
    assert_ok(davit_release(tensor));
    const int early_releases = *releases;
    resume_stream();
    assert_ok(davit_synchronize(on->device));
    assert_int_equal(early_releases, worker == owner);
    assert_int_equal(*releases, 1);
  }
  foreign_stream_finish(raw);
  foreign_free(on->device, DAVIT_MEMORY_DEVICE, address);
}

TEST_EACH_GPU(pinned_memory_is_held_for_its_copy_whatever_its_owners_stream) {
  void *address = foreign_allocate(on->device, DAVIT_MEMORY_PINNED, WORD_BYTES);
  const davit_tensor target = new_words(on->device, DAVIT_MEMORY_DEVICE, 0);
  int *releases = new_counter();
  davit_tensor tensor = 0;
  assert_ok(wrap_words(on->device, DAVIT_MEMORY_PINNED, address, 0, releases, &tensor));
  assert_ok(davit_tensor_set_owner_stream(tensor, 0));
  hold_stream(on->device, 0);
  assert_ok(davit_tensor_copy(target, tensor, DAVIT_COPY_NON_BLOCKING, 0));
  assert_ok(davit_release(tensor));
  const int early_releases = *releases;
  resume_stream();
  assert_ok(davit_synchronize(on->device));
  assert_true(early_releases == 0 && *releases == 1);
  foreign_free(on->device, DAVIT_MEMORY_PINNED, address);
}

static void use_once(davit_device device, davit_memory memory, int64_t bytes) {
  const davit_stream stream = adopt_stream(device, NULL);
  const davit_tensor tensor = create_bytes(device, memory, bytes, 0);
  touch(tensor, 0);
  assert_ok(davit_release(tensor));
  assert_ok(davit_synchronize(stream));
}

TEST_EACH_GPU(a_large_block_is_kept_for_a_loop_but_not_after_one_use) {
  const int64_t bytes = 640 * MIB;
  use_once(on->device, DAVIT_MEMORY_DEVICE, bytes);
  assert_true(held(on->device, DAVIT_MEMORY_DEVICE) <= 256 * MIB);
  for (int i = 0; i < 3; ++i) use_once(on->device, DAVIT_MEMORY_DEVICE, bytes);
  assert_between(held(on->device, DAVIT_MEMORY_DEVICE), bytes, bytes + (256 * MIB));
}

TEST_EACH_GPU(a_loop_pins_its_memory_once) {
  const int64_t bytes = 96 * MIB;
  for (int i = 0; i < 2; ++i) use_once(on->device, DAVIT_MEMORY_PINNED, bytes);
  const int64_t pinnings = calls_to("cuMemHostAlloc");
  for (int i = 0; i < 6; ++i) {
    use_once(on->device, DAVIT_MEMORY_PINNED, bytes - (i * MIB));
    assert_ok(davit_synchronize(on->device));
    assert_int_equal(stats_of(on->device, DAVIT_MEMORY_PINNED).cached_bytes, bytes);
  }
  assert_int_equal(calls_to("cuMemHostAlloc"), pinnings);
}

TEST_EACH_GPU(pinned_memory_that_was_used_once_goes_back) {
  use_once(on->device, DAVIT_MEMORY_PINNED, 96 * MIB);
  assert_ok(davit_synchronize(on->device));
  assert_int_equal(held(on->device, DAVIT_MEMORY_PINNED), 0);
}

TEST_EACH_GPU(pinned_memory_that_waits_to_be_freed_goes_even_if_the_cache_serves) {
  assert_ok(davit_memory_set_limit(on->device, DAVIT_MEMORY_PINNED, DAVIT_LIMIT_CACHE, 2 * MIB));
  use_once(on->device, DAVIT_MEMORY_PINNED, MIB);
  use_once(on->device, DAVIT_MEMORY_PINNED, 96 * MIB);
  assert_int_equal(held(on->device, DAVIT_MEMORY_PINNED), 97 * MIB);
  use_once(on->device, DAVIT_MEMORY_PINNED, MIB);
  assert_int_equal(held(on->device, DAVIT_MEMORY_PINNED), MIB);
}

static void sleep_briefly(void) { nanosleep(&(struct timespec){0, 20000000}, NULL); }

TEST_EACH_GPU(what_a_loop_kept_goes_back_once_it_has_ended) {
  for (int i = 0; i < 4; ++i) use_once(on->device, DAVIT_MEMORY_DEVICE, 640 * MIB);
  assert_true(held(on->device, DAVIT_MEMORY_DEVICE) >= 640 * MIB);
  for (int i = 0; i < 1000 && held(on->device, DAVIT_MEMORY_DEVICE) > 256 * MIB; ++i)
    sleep_briefly();
  assert_true(held(on->device, DAVIT_MEMORY_DEVICE) <= 256 * MIB);
}

TEST(large_host_blocks_are_kept_only_while_a_loop_goes_on) {
  davit_device cpu = 0;
  assert_ok(davit_device_find("cpu", &cpu));
  const davit_stream stream = adopt_stream(cpu, NULL);
  assert_ok(davit_memory_trim(cpu, 0));
  const int64_t before = held(cpu, DAVIT_MEMORY_HOST);
  allocate_there(stream);
  assert_int_equal(held(cpu, DAVIT_MEMORY_HOST), before);
  for (int i = 0; i < 3; ++i) {
    allocate_there(stream);
    use_once(cpu, DAVIT_MEMORY_HOST, MIB);
  }
  assert_int_equal(held(cpu, DAVIT_MEMORY_HOST), before + TURN_BYTES);
  for (int i = 0; i < 1000 && held(cpu, DAVIT_MEMORY_HOST) > before; ++i) sleep_briefly();
  assert_int_equal(held(cpu, DAVIT_MEMORY_HOST), before);
}

static void loop_on_the_host(void) {
  for (int i = 0; i < 3; ++i)
    assert_ok(davit_release(create_bytes(cpu_device(), DAVIT_MEMORY_HOST, TURN_BYTES, 0)));
  assert_int_equal(held(cpu_device(), DAVIT_MEMORY_HOST), TURN_BYTES);
}

static void loop_and_see_the_block_go(void) {
  loop_on_the_host();
  for (int i = 0; i < 500 && held(cpu_device(), DAVIT_MEMORY_HOST) > 0; ++i) sleep_briefly();
  assert_int_equal(held(cpu_device(), DAVIT_MEMORY_HOST), 0);
}

TEST_IN_FRESH_PROCESS(a_child_forked_during_a_loop_gives_its_host_blocks_back) {
  loop_on_the_host();
  /* The timer's thread is asleep by then, and so has not yet seen the last release. */
  sleep_briefly();
  loop_on_the_host();
  assert_int_equal(status_of_child(loop_and_see_the_block_go), 0);
}

static bool can_neighbour_allocate(davit_device device, int64_t bytes) {
  void *address = NULL;
  foreign_enter(device);
  const bool is_allocated = cu()->cuMemAlloc(&address, (size_t)bytes) == 0;
  if (is_allocated) assert_cu(cuMemFree(address));
  foreign_leave();
  return is_allocated;
}

TEST_IN_FRESH_PROCESS(a_neighbour_can_have_what_is_kept_for_a_loop, if_stand_in) {
  use_machine("");
  const davit_device gpu = device_named("cuda:0");
  for (int i = 0; i < 4; ++i) use_once(gpu, DAVIT_MEMORY_DEVICE, 6 * GIB);
  assert_true(can_neighbour_allocate(gpu, 7 * GIB));
}

TEST_IN_FRESH_PROCESS(a_neighbour_can_have_released_memory_with_no_wait_by_the_program,
                      if_stand_in) {
  use_machine("");
  const davit_device gpu = device_named("cuda:0");
  const davit_tensor idle = create_bytes(gpu, 0, 6 * GIB, 0);
  assert_ok(davit_synchronize(idle));
  assert_ok(davit_release(idle));
  /* The stand-in's streams are idle only at the second look, which the timer takes. */
  bool is_allocated = false;
  for (int i = 0; i < 500 && !(is_allocated = can_neighbour_allocate(gpu, 7 * GIB)); ++i)
    sleep_briefly();
  assert_true(is_allocated);
}

typedef struct churner {
  davit_device device;
  uint64_t seed;
  int failures;
} churner;

static void *churn_pinned_memory(void *argument) {
  churner *self = argument;
  for (int i = 0; i < 1500; ++i) {
    self->seed = self->seed * UINT64_C(6364136223846793005) + 1;
    const int64_t bytes = 1 + (int64_t)(self->seed >> 44);
    davit_tensor tensor = 0;
    davit_error *error =
        davit_tensor_create(self->device, DAVIT_MEMORY_PINNED, DAVIT_UINT8, &bytes, 1, 0, &tensor);
    if (!error) error = davit_release(tensor);
    self->failures += error != NULL;
    davit_error_free(error);
  }
  return NULL;
}

TEST_EACH_GPU(threads_under_a_limit_never_fail_for_memory_that_is_on_its_way_back) {
  assert_ok(davit_memory_set_limit(on->device, DAVIT_MEMORY_PINNED, DAVIT_LIMIT_TOTAL, 5 * MIB));
  churner churners[4];
  pthread_t threads[COUNT_OF(churners)];
  for (int i = 0; i < COUNT_OF(churners); ++i) {
    churners[i] = (churner){on->device, (uint64_t)i, 0};
    assert_int_equal(pthread_create(&threads[i], NULL, churn_pinned_memory, &churners[i]), 0);
  }
  for (int i = 0; i < COUNT_OF(churners); ++i) assert_int_equal(pthread_join(threads[i], NULL), 0);
  for (int i = 0; i < COUNT_OF(churners); ++i) assert_int_equal(churners[i].failures, 0);
}
