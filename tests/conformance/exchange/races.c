/* Hand-overs with a slow producer, a slow consumer and an early release, in every protocol. */
#include "columns.h"

#include <pthread.h>

/* Imports WORDS that are ready once all that `producer` now holds is done. */
typedef davit_tensor (*importer)(const test_device *on, void *address, void *producer,
                                 int **releases);

static offer *offer_words(const test_device *on, void *address, int **releases) {
  static int64_t count = WORDS;
  offer *offered =
      new_offer((DLTensor){address, dl_device(on), 1, {kDLUInt, 32, 1}, &count, NULL, 0});
  *releases = &offered->deletions;
  return offered;
}

static davit_tensor from_dlpack(const test_device *on, void *address, void *producer,
                                int **releases) {
  davit_tensor tensor = 0;
  assert_ok(davit_dlpack_import(&offer_words(on, address, releases)->versioned,
                                adopt_stream(on->device, producer), &tensor));
  return release_later(tensor);
}

static davit_tensor from_batch(const test_device *on, void *address, void *producer,
                               int **releases) {
  DLManagedTensor *entries[2] = {&offer_words(on, address, releases)->legacy};
  entries[1] = &offer_words(on, address, releases)->legacy;
  const davit_stream stream = producer == LEGACY_STREAM ? 0 : adopt_stream(on->device, producer);
  davit_tensor tensors[2] = {0};
  assert_ok(davit_dlpack_import_batch(NULL, entries, 2, 0, stream, tensors));
  assert_ok(davit_release(tensors[0]));
  return release_later(tensors[1]);
}

static davit_tensor import_words(void *address, void *producer, uint32_t flags, int *releases) {
  davit_cuda_array array = cuda_vector(address, "<u4", WORDS);
  array.has_stream = producer != NULL;
  array.stream = producer;
  davit_tensor tensor = 0;
  assert_ok(davit_cuda_array_import(&array, 0, flags, count_call, releases, &tensor));
  return release_later(tensor);
}

static davit_tensor from_cuda_array(const test_device *on, void *address, void *producer,
                                    int **releases) {
  (void)on;
  *releases = new_counter();
  return import_words(address, producer, DAVIT_CUDA_ARRAY_LASTING_STREAM, *releases);
}

static davit_tensor from_arrow(const test_device *on, void *address, void *producer,
                               int **releases) {
  column *offered = new_column(on, "I", address, WORDS);
  void *event = NULL;
  assert_ok(davit_event_get_raw(new_event(adopt_stream(on->device, producer)), &event));
  offered->device.sync_event = (void *)&event;
  *releases = &offered->releases;
  /* The default stream would follow the legacy and per-thread ones with no wait. */
  davit_tensor tensor = 0;
  assert_ok(
      davit_arrow_import(&offered->schema, &offered->device, 0, new_stream(on->device), &tensor));
  return release_later(tensor);
}

/* Another library's memory and its three kinds of stream. */
typedef struct peer {
  void *memory;
  void *streams[3];
} peer;

static peer new_peer(const test_device *on) {
  return (peer){info_of(new_words(on->device, DAVIT_MEMORY_DEFAULT, 0)).address,
                {foreign_stream_create(on->device), LEGACY_STREAM, PER_THREAD_STREAM}};
}

static void finish_peer(const peer *other) {
  assert_ok(davit_synchronize(0));
  foreign_stream_finish(other->streams[0]);
}

static void fill_slowly(const test_device *on, void *address, uint32_t value, void *stream) {
  delay_raw_stream(on->device, stream);
  foreign_fill(on->device, address, value, stream);
}

static void assert_read_on(davit_stream stream, davit_tensor tensor, uint32_t value) {
  void *words = scratch(WORD_BYTES);
  assert_ok(davit_tensor_read(tensor, words, WORD_BYTES, stream));
  assert_int_equal(words_equal_to(words, value), WORDS);
}

static void read_after_slow_producer(const test_device *on, importer bring_in) {
  const peer other = new_peer(on);
  const davit_stream reader = new_stream(on->device);
  for (uint32_t i = 0; i < COUNT_OF(other.streams); ++i) {
    int *releases = NULL;
    fill_slowly(on, other.memory, 7 + i, other.streams[i]);
    assert_read_on(reader, bring_in(on, other.memory, other.streams[i], &releases), 7 + i);
  }
  finish_peer(&other);
}

static void release_while_reading(const test_device *on, importer bring_in) {
  const peer other = new_peer(on);
  const davit_stream reader = new_stream(on->device);
  const davit_tensor copy = new_words(on->device, DAVIT_MEMORY_DEFAULT, 0);
  int *releases = NULL;
  foreign_fill(on->device, other.memory, 7, other.streams[0]);
  const davit_tensor tensor = bring_in(on, other.memory, other.streams[0], &releases);
  hold_stream(reader, reader);
  assert_ok(davit_tensor_copy(copy, tensor, 0, reader));
  assert_ok(davit_release(tensor));
  const int early_releases = *releases;
  resume_stream();
  finish_peer(&other);
  assert_true(early_releases == 0 && *releases == 1);
  assert_words(copy, 7);
}

#define IMPORT_RACES(bring_in)                                            \
  TEST_EACH_GPU(a_tensor_##bring_in##_is_read_after_a_slow_producer) {    \
    read_after_slow_producer(on, bring_in);                               \
  }                                                                       \
  TEST_EACH_GPU(a_tensor_##bring_in##_goes_back_only_after_davits_work) { \
    release_while_reading(on, bring_in);                                  \
  }

IMPORT_RACES(from_dlpack)
IMPORT_RACES(from_batch)
IMPORT_RACES(from_cuda_array)
IMPORT_RACES(from_arrow)

TEST_EACH_GPU(a_cuda_array_with_no_stream_is_read_after_the_default_one) {
  const peer other = new_peer(on);
  const davit_stream reader = new_stream(on->device);
  fill_slowly(on, other.memory, 7, LEGACY_STREAM);
  assert_read_on(reader, import_words(other.memory, NULL, 0, new_counter()), 7);
  finish_peer(&other);
}

static void produce_after_slow_davit(const test_device *on, uint32_t flags) {
  const peer other = new_peer(on);
  const davit_stream ours = new_stream(on->device);
  for (uint32_t i = 0; i < COUNT_OF(other.streams); ++i) {
    const davit_tensor tensor = import_words(other.memory, other.streams[i], flags, new_counter());
    delay_stream(ours, ours);
    fill_words(tensor, 7 + i, ours);
    const void *words = foreign_read(on->device, other.memory, other.streams[i]);
    assert_int_equal(words_equal_to(words, 7 + i), WORDS);
  }
  finish_peer(&other);
}

TEST_EACH_GPU(a_cuda_arrays_producer_is_held_back_by_an_event) {
  produce_after_slow_davit(on, DAVIT_CUDA_ARRAY_LASTING_STREAM);
}

TEST_EACH_GPU(a_cuda_arrays_producer_is_held_back_by_waiting) { produce_after_slow_davit(on, 0); }

typedef struct errand {
  davit_tensor tensor;
  davit_stream stream;
  davit_error *error;
} errand;

static void *fill_with_sevens(void *argument) {
  errand *task = argument;
  task->error = davit_tensor_fill(task->tensor, &(uint32_t){7}, DAVIT_UINT32, task->stream);
  return NULL;
}

TEST_EACH_GPU(a_per_thread_producer_is_held_back_behind_another_threads_work) {
  const peer other = new_peer(on);
  errand task = {import_words(other.memory, PER_THREAD_STREAM, 0, new_counter()),
                 new_stream(on->device), NULL};
  delay_stream(task.stream, task.stream);
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, fill_with_sevens, &task), 0);
  assert_int_equal(pthread_join(thread, NULL), 0);
  assert_ok(task.error);
  const void *words = foreign_read(on->device, other.memory, PER_THREAD_STREAM);
  assert_int_equal(words_equal_to(words, 7), WORDS);
  finish_peer(&other);
}

TEST_EACH_GPU(work_on_the_producers_own_stream_blocks_no_host) {
  const peer other = new_peer(on);
  const davit_stream theirs = adopt_stream(on->device, other.streams[0]);
  const davit_tensor tensor = import_words(other.memory, other.streams[0], 0, new_counter());
  hold_stream(theirs, theirs);
  fill_words(tensor, 7, theirs);
  resume_stream();
  assert_words(tensor, 7);
  finish_peer(&other);
}

/* An export in any protocol. */
typedef struct loan {
  const void *data;
  DLManagedTensorVersioned *managed;
  davit_borrow borrow;
  struct ArrowDeviceArray device;
} loan;

/* Does what the protocol asks of a consumer that works on this stream. */
typedef loan (*exporter)(davit_tensor tensor, void *consumer);

static loan to_dlpack(davit_tensor tensor, void *consumer) {
  loan lent = {0};
  assert_ok(davit_dlpack_export(tensor, 0, adopt_stream(tensor, consumer), &lent.managed));
  lent.data = lent.managed->dl_tensor.data;
  return lent;
}

static loan to_cuda_array(davit_tensor tensor, void *consumer) {
  loan lent = {0};
  davit_cuda_array array = {.struct_size = sizeof array};
  assert_ok(davit_cuda_array_export(tensor, 0, &array, &lent.borrow));
  assert_ok(davit_stream_wait(adopt_stream(tensor, consumer), adopt_stream(tensor, array.stream)));
  lent.data = array.data;
  return lent;
}

static loan to_arrow(davit_tensor tensor, void *consumer) {
  loan lent = {0};
  struct ArrowSchema schema;
  assert_ok(davit_arrow_export(tensor, 0, 0, &schema, &lent.device));
  schema.release(&schema);
  foreign_enter(tensor);
  assert_cu(cuStreamWaitEvent(consumer, *(void **)lent.device.sync_event, 0));
  foreign_leave();
  lent.data = lent.device.array.buffers[1];
  return lent;
}

static void end_loan(loan *lent) {
  if (lent->managed) lent->managed->deleter(lent->managed);
  if (lent->borrow) assert_ok(davit_borrow_end(lent->borrow));
  if (lent->device.array.release) lent->device.array.release(&lent->device.array);
}

static void consume_after_slow_davit(const test_device *on, exporter lend) {
  const peer other = new_peer(on);
  const davit_stream ours = new_stream(on->device);
  const davit_tensor tensor = new_words(on->device, DAVIT_MEMORY_DEFAULT, 0);
  for (uint32_t i = 0; i < COUNT_OF(other.streams); ++i) {
    delay_stream(ours, ours);
    fill_words(tensor, 7 + i, ours);
    loan lent = lend(tensor, other.streams[i]);
    const void *words = foreign_read(on->device, lent.data, other.streams[i]);
    end_loan(&lent);
    assert_int_equal(words_equal_to(words, 7 + i), WORDS);
  }
  finish_peer(&other);
}

static void reuse_under_slow_consumer(const test_device *on, exporter lend) {
  const peer other = new_peer(on);
  for (uint32_t i = 0; i < COUNT_OF(other.streams); ++i) {
    const davit_tensor tensor = new_words(on->device, DAVIT_MEMORY_DEFAULT, 7 + i);
    loan lent = lend(tensor, other.streams[i]);
    delay_raw_stream(on->device, other.streams[i]);
    foreign_copy(on->device, other.memory, lent.data, other.streams[i]);
    end_loan(&lent);
    assert_ok(davit_release(tensor));
    new_words(on->device, DAVIT_MEMORY_DEFAULT, 1);
    const void *words = foreign_read(on->device, other.memory, other.streams[i]);
    assert_int_equal(words_equal_to(words, 7 + i), WORDS);
  }
  finish_peer(&other);
}

#define EXPORT_RACES(lend)                                                \
  TEST_EACH_GPU(an_export_##lend##_is_read_after_davits_slow_work) {      \
    consume_after_slow_davit(on, lend);                                   \
  }                                                                       \
  TEST_EACH_GPU(an_export_##lend##_is_not_reused_under_a_slow_consumer) { \
    reuse_under_slow_consumer(on, lend);                                  \
  }

EXPORT_RACES(to_dlpack)
EXPORT_RACES(to_cuda_array)
EXPORT_RACES(to_arrow)
