#include "scenarios.h"
#include "foreign.h"

#include <dlpack/dlpack.h>

#include <string.h>

/* LARGE words are enough to go through the pinned ring, on several threads. */
enum { SMALL = 1024, LARGE = 5 << 16, MAX_HELD = 64 };

static jmp_buf give_up;
static davit_handle held[MAX_HELD];
static int held_count;
static DLManagedTensorVersioned *exported;
static int callbacks_owed;

static davit_device cpu;
static davit_device first;
static davit_device second;
static bool has_gpu;
static uint32_t sent[LARGE];
static uint32_t received[LARGE];

/* Whether the call failed and must be made again. */
static bool failed(davit_error *error, const char *call) {
  if (error && !recover_from(error, call)) longjmp(give_up, 1);
  return error != NULL;
}

#define STEP(call)                            \
  do {                                        \
    if (failed(call, #call)) assert_ok(call); \
  } while (0)

/* For a call that takes effect even when it fails. */
#define STEP_ONCE(call) failed(call, #call)

static davit_handle *slot(void) {
  assert_true(held_count < MAX_HELD);
  held[held_count] = 0;
  return &held[held_count++];
}

static void drop(davit_handle *handle) {
  assert_ok(davit_release(*handle));
  *handle = 0;
}

static void call_back(void *unused) {
  (void)unused;
  --callbacks_owed;
}

static davit_handle *stream_in(davit_place place) {
  davit_handle *stream = slot();
  STEP(davit_stream_create(place, 0, stream));
  return stream;
}

static davit_handle *words_in(davit_place place, davit_memory memory, int64_t count,
                              davit_stream stream) {
  davit_handle *tensor = slot();
  STEP(davit_tensor_create(place, has_gpu ? memory : DAVIT_MEMORY_DEFAULT, DAVIT_UINT32, &count, 1,
                           stream, tensor));
  return tensor;
}

static void fill(davit_tensor tensor, uint32_t value, davit_stream stream) {
  STEP(davit_tensor_fill(tensor, &value, DAVIT_UINT32, stream));
}

static void expect_words(davit_tensor tensor, uint32_t value, davit_stream stream) {
  STEP(davit_tensor_read(tensor, received, SMALL * sizeof *received, stream));
  for (int i = 0; i < SMALL; ++i) assert_int_equal(received[i], value);
}

static void run_starting(void) {
  davit_device devices[3];
  davit_device_info info = {.struct_size = sizeof info};
  davit_backend_info backend = {.struct_size = sizeof backend};
  int64_t count = 0;
  const char *text = NULL;
  davit_dtype dtype = 0;
  STEP(davit_device_list(NULL, 0, devices, COUNT_OF(devices), &count));
  STEP(davit_backend_get_info(1, &backend));
  /* A driver that failed to start for the list may have started since. */
  assert_true(count == 1 || count == backend.device_count + 1);
  assert_int_equal(backend.device_count > 0, backend.reason[0] == 0);
  for (int64_t i = 0; i < count; ++i) {
    STEP(davit_device_get_info(devices[i], &info));
    STEP(davit_device_find(info.label, &first));
    assert_int_equal(first, devices[i]);
  }
  STEP(davit_device_get_default(&first, &text));
  STEP(davit_dtype_name(0x2080a, &text));
  STEP(davit_dtype_parse(text, &dtype));
  const davit_tensor tensor = *words_in(0, DAVIT_MEMORY_DEFAULT, SMALL, 0);
  fill(tensor, 1, 0);
  expect_words(tensor, 1, 0);
  STEP(davit_report_get_text(NULL, 0, &count));
}

static void find_devices(void) {
  has_gpu = test_device_count() > 1;
  cpu = cpu_device();
  first = test_device_at(has_gpu ? 1 : 0)->device;
  second = test_device_at(test_device_count() - 1)->device;
}

static void run_queueing(void) {
  davit_handle *one = stream_in(first);
  const davit_stream two = *stream_in(first);
  davit_handle *source = words_in(first, DAVIT_MEMORY_DEVICE, SMALL, *one);
  const davit_tensor copy = *words_in(first, DAVIT_MEMORY_DEVICE, SMALL, 0);
  davit_handle *start = slot();
  davit_handle *end = slot();
  int32_t done = 0;
  double seconds = 0;
  STEP(davit_event_record(*one, DAVIT_EVENT_TIMING, start));
  fill(*source, 1, *one);
  STEP(davit_tensor_copy(copy, *source, 0, two));
  fill(*source, 2, 0);
  STEP(davit_query(copy, &done));
  drop(source);
  const davit_tensor successor = *words_in(first, DAVIT_MEMORY_DEVICE, SMALL, *one);
  fill(successor, 3, *one);
  STEP(davit_stream_wait(two, *one));
  drop(one);
  STEP(davit_event_record(two, DAVIT_EVENT_TIMING, end));
  STEP(davit_event_elapsed(*start, *end, &seconds));
  expect_words(copy, 1, 0);
  expect_words(successor, 3, two);

  davit_handle *rng = slot();
  davit_handle *view = slot();
  davit_handle *cast = slot();
  davit_rng_state state = {.struct_size = sizeof state};
  STEP(davit_rng_create(first, 5, 0, rng));
  STEP(davit_tensor_slice(copy, 0, 0, SMALL, 2, view));
  STEP(davit_rng_bits(*rng, *view, NULL, two));
  STEP(davit_rng_get_state(*rng, &state));
  assert_true(state.position >= SMALL / 2);
  STEP(davit_tensor_to(*view, 0, 0, DAVIT_FLOAT64, 0, 0, cast));
  STEP(davit_memory_set_limit(first, 0, DAVIT_LIMIT_CACHE, 0));
  drop(cast);
  STEP(davit_synchronize(0));
}

static void run_transferring(void) {
  const davit_stream here = *stream_in(first);
  const davit_stream there = *stream_in(second);
  const davit_tensor large = *words_in(first, DAVIT_MEMORY_DEVICE, LARGE, here);
  for (uint32_t i = 0; i < LARGE; i += 997) sent[i] = i + 1;
  memset(received, 0xee, sizeof received);
  STEP(davit_threads_set(3));
  STEP(davit_tensor_write(large, sent, sizeof sent, here));
  STEP(davit_tensor_read(large, received, sizeof received, 0));
  assert_true(memcmp(sent, received, sizeof sent) == 0);

  davit_handle *pinned = words_in(first, DAVIT_MEMORY_PINNED, SMALL, 0);
  davit_handle *near = words_in(first, DAVIT_MEMORY_DEVICE, SMALL, 0);
  const davit_tensor far = *words_in(second, DAVIT_MEMORY_DEVICE, SMALL, 0);
  const davit_tensor managed = *words_in(second, DAVIT_MEMORY_MANAGED, SMALL, 0);
  fill(*pinned, 4, 0);
  STEP(davit_tensor_copy(*near, *pinned, DAVIT_COPY_NON_BLOCKING, here));
  drop(pinned);
  STEP(davit_tensor_copy(far, *near, 0, there));
  drop(near);
  STEP(davit_tensor_copy(managed, far, 0, 0));
  expect_words(managed, 4, there);

  const davit_tensor sources[] = {far, *words_in(cpu, DAVIT_MEMORY_HOST, SMALL, 0),
                                  *words_in(cpu, DAVIT_MEMORY_HOST, SMALL, 0)};
  fill(sources[1], 5, 0);
  fill(sources[2], 6, 0);
  davit_handle *results = slot();
  slot();
  slot();
  STEP(davit_tensor_to_batch(sources, 3, first, 0, 0, DAVIT_COPY_ALWAYS, 0, results));
  for (uint32_t i = 0; i < 3; ++i) expect_words(results[i], 4 + i, 0);
  STEP(davit_memory_trim(0, 0));
}

static void *foreign_context;
static void *foreign_stream;
static void *foreign_memory;

static void prepare_foreign(void) {
  static uint32_t host_memory[SMALL];
  find_devices();
  foreign_memory = host_memory;
  if (!has_gpu) return;
  assert_cu(cuCtxCreate(&foreign_context, 0, 0));
  assert_cu(cuStreamCreateWithPriority(&foreign_stream, STREAM_NON_BLOCKING, 0));
  assert_cu(cuMemAlloc(&foreign_memory, SMALL * sizeof(uint32_t)));
  foreign_leave();
}

static void delete_offer(DLManagedTensorVersioned *self) { call_back(self); }

static void run_exchanging(void) {
  static int64_t count = SMALL;
  static DLManagedTensorVersioned offer = {.version = {1, 0}, .deleter = delete_offer};
  offer.dl_tensor = (DLTensor){
      foreign_memory, {has_gpu ? kDLCUDA : kDLCPU, 0}, 1, {kDLUInt, 32, 1}, &count, NULL, 0};
  davit_handle *context = slot();
  davit_handle *theirs = slot();
  davit_handle *imported = slot();
  STEP(has_gpu ? davit_context_adopt("cuda", foreign_context, context)
               : davit_context_of(first, context));
  STEP(davit_stream_adopt(*context, foreign_stream, theirs));
  const davit_stream ours = *stream_in(*context);
  STEP(davit_dlpack_import(&offer, *theirs, imported));
  ++callbacks_owed;
  fill(*imported, 7, ours);
  davit_handle *copy = words_in(*context, DAVIT_MEMORY_DEVICE, SMALL, *theirs);
  STEP(davit_tensor_copy(*copy, *imported, 0, *theirs));
  drop(imported);

  davit_handle *borrow = slot();
  void *address = NULL;
  STEP(davit_tensor_borrow(*copy, DAVIT_BORROW_WRITE, *theirs, &address, borrow));
  const davit_borrow ending = *borrow;
  *borrow = 0;
  STEP_ONCE(davit_borrow_end(ending));

  STEP(davit_memory_set_limit(*context, 0, DAVIT_LIMIT_QUARANTINE, 0));
  STEP(davit_dlpack_export(*copy, 0, *theirs, &exported));
  drop(copy);
  davit_handle *back = slot();
  STEP(davit_dlpack_import(exported, *theirs, back));
  exported = NULL;
  expect_words(*back, 7, ours);
  STEP(davit_dlpack_export(*back, DAVIT_EXPORT_UNORDERED, 0, &exported));
}

static void run_closing(void) {
  davit_handle *context = slot();
  STEP(davit_context_create(second, context));
  STEP(davit_context_on_teardown(*context, call_back, NULL));
  ++callbacks_owed;
  const int inside = held_count;
  STEP(davit_context_push(*context));
  const davit_stream stream = *stream_in(0);
  const davit_tensor tensor = *words_in(0, DAVIT_MEMORY_DEVICE, SMALL, stream);
  words_in(0, DAVIT_MEMORY_PINNED, SMALL, 0);
  STEP_ONCE(davit_context_pop());
  fill(tensor, 8, stream);
  davit_tensor outside = 0;
  STEP(davit_tensor_to(tensor, first, 0, 0, 0, 0, &outside));
  *slot() = outside;
  STEP(davit_context_close(*context));
  for (int i = inside - 1; held[i] != outside; ++i) held[i] = 0;
  expect_words(outside, 8, 0);
  int64_t count = 0;
  davit_handle *listed = slot();
  STEP(davit_context_list(first, listed, 1, &count));
  STEP(davit_memory_trim(0, DAVIT_TRIM_CONTEXTS));
}

const scenario starting = {"starting", NULL, run_starting};
const scenario queueing = {"queueing", find_devices, run_queueing};
const scenario transferring = {"transferring", find_devices, run_transferring};
const scenario exchanging = {"exchanging", prepare_foreign, run_exchanging};
const scenario closing = {"closing", find_devices, run_closing};

void play(const scenario *played) {
  held_count = 0;
  if (setjmp(give_up) == 0) played->run();
  int64_t depth = 0;
  assert_ok(davit_context_current(NULL, &depth));
  if (depth > 0) davit_error_free(davit_context_pop());
  for (int i = 0; i < held_count; ++i) drop(&held[i]);
  if (exported) exported->deleter(exported);
  exported = NULL;
}

int take_callbacks_owed(void) {
  const int owed = callbacks_owed;
  callbacks_owed = 0;
  return owed;
}
