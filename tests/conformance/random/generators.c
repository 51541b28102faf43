/* A generator's state: made, moved, shared and saved. */
#include "draws.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static const draw_spec words = BITS_OF(UINT32);

static void assert_state(davit_rng rng, uint64_t seed, uint64_t sequence, uint64_t position) {
  const davit_rng_state state = state_of(rng);
  assert_int_equal(state.seed, seed);
  assert_int_equal(state.sequence, sequence);
  assert_int_equal(state.position, position);
}

static davit_rng default_of(davit_place place) {
  davit_rng rng = 0;
  assert_ok(davit_rng_get_default(place, &rng));
  return release_later(rng);
}

static davit_rng child_of(davit_rng parent, uint64_t index) {
  davit_rng child = 0;
  assert_ok(davit_rng_derive(parent, index, &child));
  return release_later(child);
}

TEST(the_state_can_be_set_skipped_and_reseeded) {
  const davit_rng rng = new_rng(cpu_device(), 1, 2);
  assert_state(rng, 1, 2, 0);
  davit_rng_state state = {sizeof state, 4, 5, 6};
  assert_ok(davit_rng_set_state(rng, &state));
  state.position = 0;
  assert_ok(davit_rng_skip(rng, UINT64_C(1) << 63, &state));
  assert_int_equal(state.position, 6);
  assert_state(rng, 4, 5, (UINT64_C(1) << 63) + 6);
  assert_ok(davit_rng_reseed(rng, 9));
  assert_state(rng, 9, 5, 0);
}

TEST(words_are_taken_back_only_from_the_state_that_is_named) {
  const davit_rng rng = new_rng(cpu_device(), 1, 2);
  assert_ok(davit_rng_skip(rng, 10, NULL));
  const davit_rng_state others[] = {
      {sizeof others[0], 1, 2, 9}, {sizeof others[0], 1, 3, 10}, {sizeof others[0], 0, 2, 10}};
  for (int i = 0; i < COUNT_OF(others); ++i) assert_ok(davit_rng_take_back(rng, &others[i], 4));
  const davit_rng_state end = state_of(rng);
  assert_error(davit_rng_take_back(rng, &end, 11), DAVIT_ERROR_OUT_OF_RANGE, "words is 11");
  assert_error(davit_rng_take_back(rng, NULL, 1), DAVIT_ERROR_INVALID_ARGUMENT, "end");
  assert_state(rng, 1, 2, 10);
  assert_ok(davit_rng_take_back(rng, &end, 4));
  assert_state(rng, 1, 2, 6);
}

TEST(missing_arguments_are_refused) {
  const davit_code invalid = DAVIT_ERROR_INVALID_ARGUMENT;
  const davit_rng rng = new_rng(cpu_device(), 1, 2);
  davit_rng_state unsized = {0};
  assert_error(davit_rng_create(cpu_device(), 0, 0, NULL), invalid, "rng");
  assert_error(davit_rng_clone(rng, 0, NULL), invalid, "clone");
  assert_error(davit_rng_derive(rng, 0, NULL), invalid, "child");
  assert_error(davit_rng_get_state(rng, NULL), invalid, "state");
  assert_error(davit_rng_set_state(rng, &unsized), invalid, "struct_size");
  assert_error(davit_rng_skip(rng, 1, &unsized), invalid, "struct_size");
  assert_state(rng, 1, 2, 0);
}

TEST(entropy_gives_a_new_stream_each_time) {
  davit_rng a = 0;
  davit_rng b = 0;
  assert_ok(davit_rng_create_from_entropy(cpu_device(), &a));
  assert_ok(davit_rng_create_from_entropy(cpu_device(), &b));
  assert_int_not_equal(state_of(release_later(a)).seed, state_of(release_later(b)).seed);
  assert_int_not_equal(state_of(a).sequence, state_of(b).sequence);
}

TEST_EACH_PAIR(a_clone_keeps_the_state_and_goes_its_own_way) {
  const davit_rng rng = new_rng(from->device, 1, 2);
  assert_ok(davit_rng_skip(rng, 3, NULL));
  davit_rng moved = 0;
  davit_rng kept = 0;
  assert_ok(davit_rng_clone(rng, to->device, &moved));
  assert_ok(davit_rng_clone(release_later(moved), 0, &kept));
  assert_int_equal(device_of(moved), to->device);
  assert_int_equal(device_of(release_later(kept)), to->device);
  assert_ok(davit_rng_skip(moved, 10, NULL));
  assert_state(moved, 1, 2, 13);
  assert_state(kept, 1, 2, 3);
  assert_state(rng, 1, 2, 3);
}

TEST_EACH_PAIR(a_generator_fills_tensors_away_from_home) {
  const void *values = drawn(rng_at(from->device, 5), &words, to->device, 100);
  if (can_check_kernel_values(to)) assert_memory_equal(values, expected_at(5, &words, 100), 400);
}

TEST_EACH_DEVICE(children_are_frozen_and_ignore_the_position) {
  const struct {
    uint64_t index, seed, sequence;
  } frozen[] = {
#include "children.inc"
  };
  const davit_rng parent = rng_at(on->device, 77);
  for (int64_t row = 0; row < COUNT_OF(frozen); ++row) {
    const davit_rng child = child_of(parent, frozen[row].index);
    assert_state(child, frozen[row].seed, frozen[row].sequence, 0);
    assert_int_equal(device_of(child), on->device);
  }
  assert_int_equal(state_of(parent).position, 77);
}

TEST_EACH_DEVICE(a_default_is_shared_and_outlives_its_handles) {
  const davit_rng first = default_of(on->device);
  assert_ok(davit_rng_reseed(first, 42));
  drawn(first, &words, on->device, 5);
  assert_ok(davit_release(first));
  const uint64_t reserved = on->is_gpu ? 0xFFFF000200000000 + on->index : 0xFFFF000100000000;
  assert_state(default_of(on->device), 42, reserved, 5);

  davit_rng_state other = {sizeof other, 1, 2, 3};
  assert_ok(davit_rng_set_state(default_of(on->device), &other));
  assert_ok(davit_rng_reseed(default_of(on->device), 42));
  assert_state(default_of(on->device), 42, reserved, 0);
}

static uint64_t seed_in_child(davit_rng rng) {
#if defined(_WIN32)
  (void)rng;
  skip_because("Windows has no fork");
#else
  int ends[2];
  assert_int_equal(pipe(ends), 0);
  davit_rng_state state = {.struct_size = sizeof state};
  const pid_t child = fork();
  assert_true(child >= 0);
  if (child == 0)
    _exit(davit_rng_get_state(rng, &state) != NULL ||
          write(ends[1], &state, sizeof state) != sizeof state);
  int status = -1;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
  assert_int_equal(read(ends[0], &state, sizeof state), sizeof state);
  close(ends[0]);
  close(ends[1]);
  return state.seed;
#endif
}

TEST_IN_FRESH_PROCESS(only_an_unseeded_default_changes_in_a_forked_child) {
  const davit_rng rng = default_of(cpu_device());
  const uint64_t seed = state_of(rng).seed;
  const uint64_t first_childs = seed_in_child(rng);
  assert_int_not_equal(first_childs, seed);
  assert_int_not_equal(first_childs, seed_in_child(rng));
  assert_int_equal(state_of(rng).seed, seed);
  assert_ok(davit_rng_reseed(rng, 42));
  assert_int_equal(seed_in_child(rng), 42);
}

enum { THREADS = 4, DRAWS = 2000, EACH = 3 };

typedef struct sharer {
  pthread_t thread;
  davit_rng rng;
  davit_tensor tensor;
  uint64_t *values;
  davit_error *error;
} sharer;

static void *draw_repeatedly(void *argument) {
  sharer *self = argument;
  for (int64_t i = 0; i < DRAWS && self->error == NULL; ++i) {
    self->error = davit_rng_bits(self->rng, self->tensor, NULL, 0);
    if (self->error == NULL)
      self->error =
          davit_tensor_read(self->tensor, self->values + (i * EACH), INT64_C(8) * EACH, 0);
  }
  return NULL;
}

static int compare_values(const void *a, const void *b) { return memcmp(a, b, 8); }

TEST(threads_that_share_a_generator_get_disjoint_ranges) {
  const int64_t each = (int64_t)DRAWS * EACH;
  const int64_t total = THREADS * each;
  const davit_rng rng = rng_at(cpu_device(), 0);
  uint64_t *values = scratch(8 * total);
  sharer sharers[THREADS];
  for (int i = 0; i < THREADS; ++i)
    sharers[i] = (sharer){.rng = rng,
                          .tensor = new_vector(cpu_device(), DAVIT_UINT64, EACH, NULL),
                          .values = values + (i * each)};
  for (int i = 0; i < THREADS; ++i)
    assert_int_equal(pthread_create(&sharers[i].thread, NULL, draw_repeatedly, &sharers[i]), 0);
  for (int i = 0; i < THREADS; ++i) pthread_join(sharers[i].thread, NULL);
  for (int i = 0; i < THREADS; ++i) assert_ok(sharers[i].error);

  uint64_t *expected = expected_at(0, &(draw_spec)BITS_OF(UINT64), total);
  qsort(values, total, 8, compare_values);
  qsort(expected, total, 8, compare_values);
  assert_memory_equal(values, expected, 8 * total);
}

/* Seed 1, sequence 2 and position 3, as version 1 writes them. */
static const uint8_t saved[DAVIT_RNG_SAVED_BYTES] = {
    'D', 'R', 'N', 'G', 1, 0, 0, 0, 1, 0, 0, 0, 0,    0,    0,    0,    2,    0,    0,    0,
    0,   0,   0,   0,   3, 0, 0, 0, 0, 0, 0, 0, 0x51, 0x77, 0x43, 0x74, 0x70, 0xB3, 0x64, 0x60};

TEST(the_saved_form_is_frozen) {
  davit_rng rng = 0;
  assert_ok(davit_rng_load(cpu_device(), saved, sizeof saved, &rng));
  assert_state(release_later(rng), 1, 2, 3);
  uint8_t bytes[64] = {0};
  int64_t length = 0;
  assert_ok(davit_rng_save(rng, NULL, 0, &length));
  assert_int_equal(length, sizeof saved);
  assert_error(davit_rng_save(rng, bytes, length - 1, &length), DAVIT_ERROR_INVALID_ARGUMENT,
               "capacity");
  assert_ok(davit_rng_save(rng, bytes, sizeof bytes, &length));
  assert_memory_equal(bytes, saved, sizeof saved);
}

TEST(damaged_bytes_are_refused) {
  davit_rng rng = 0;
  uint8_t bytes[sizeof saved + 1] = {0};
  memcpy(bytes, saved, sizeof saved);
  for (size_t bit = 0; bit < 8 * sizeof saved; ++bit) {
    bytes[bit / 8] ^= 1U << bit % 8;
    assert_error(davit_rng_load(cpu_device(), bytes, sizeof saved, &rng),
                 DAVIT_ERROR_INVALID_ARGUMENT, bit < 32 ? "not a saved generator" : "damaged");
    bytes[bit / 8] ^= 1U << bit % 8;
  }
  for (int64_t length = 0; length <= COUNT_OF(bytes); ++length)
    if (length != sizeof saved)
      assert_error(davit_rng_load(cpu_device(), bytes, length, &rng), DAVIT_ERROR_INVALID_ARGUMENT,
                   "length");
  assert_int_equal(rng, 0);
}

TEST(a_later_version_is_told_from_damage) {
  uint8_t bytes[56] = {'D', 'R', 'N', 'G', 2};
  uint64_t sum = 0xCBF29CE484222325;
  for (int i = 0; i < 48; ++i) sum = (sum ^ bytes[i]) * 0x100000001B3;
  for (int i = 0; i < 8; ++i) bytes[48 + i] = (uint8_t)(sum >> (8 * i));
  davit_rng rng = 0;
  assert_error(davit_rng_load(cpu_device(), bytes, sizeof bytes, &rng), DAVIT_ERROR_UNSUPPORTED,
               "version 2");
}
