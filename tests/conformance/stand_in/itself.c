/* The stand-in must catch what the other tests rely on it to catch. */
#include "support.h"

#include <dlfcn.h>
#include <string.h>

enum { NOT_INITIALIZED = 3, NOT_READY = 600, CAPTURE_UNSUPPORTED = 900, CAPTURE_INVALIDATED = 901 };

static void *first;
static void *second;
static void *memory;
static uint32_t *pinned;

static void set_up(void) {
  void *context = NULL;
  assert_cu(cuCtxCreate(&context, 0, 0));
  assert_cu(cuStreamCreateWithPriority(&first, STREAM_NON_BLOCKING, 0));
  assert_cu(cuStreamCreateWithPriority(&second, STREAM_NON_BLOCKING, 0));
  assert_cu(cuMemAlloc(&memory, 8));
  assert_cu(cuMemHostAlloc((void **)&pinned, 8, 0));
  pinned[0] = 0;
}

TEST_IN_FRESH_PROCESS(work_runs_only_when_something_needs_it) {
  set_up();
  assert_cu(cuMemsetD32Async(pinned, 1, 1, first));
  assert_cu(cuStreamSynchronize(second));
  assert_cu(cuStreamSynchronize(LEGACY_STREAM));
  assert_int_equal(cu()->cuStreamQuery(first), NOT_READY);
  assert_int_equal(pinned[0], 0);
  assert_cu(cuStreamQuery(first));
  assert_int_equal(pinned[0], 1);
}

TEST_IN_FRESH_PROCESS(the_legacy_stream_orders_itself_with_blocking_streams) {
  set_up();
  assert_cu(cuMemsetD32Async(memory, 1, 1, PER_THREAD_STREAM));
  assert_cu(cuMemsetD32Async(memory, 2, 1, LEGACY_STREAM));
  assert_cu(cuMemcpyAsync(pinned, memory, 4, PER_THREAD_STREAM));
  assert_cu(cuStreamSynchronize(PER_THREAD_STREAM));
  assert_int_equal(pinned[0], 2);
}

TEST_IN_FRESH_PROCESS(a_hold_outlasts_polling_and_reports_a_wait) {
  set_up();
  stand_in()->hold(first);
  for (int i = 0; i < 5000; ++i) assert_int_equal(cu()->cuStreamQuery(first), NOT_READY);
  assert_false(stand_in()->resume());
  stand_in()->hold(first);
  assert_cu(cuMemFreeHost(pinned));
  assert_true(stand_in()->resume());
}

TEST_IN_FRESH_PROCESS(an_unsafe_call_ruins_a_capture) {
  set_up();
  void *graph = NULL;
  assert_cu(cuStreamBeginCapture(first, CAPTURE_MODE_GLOBAL));
  assert_int_equal(cu()->cuMemAlloc(&memory, 8), CAPTURE_UNSUPPORTED);
  assert_int_equal(cu()->cuStreamEndCapture(first, &graph), CAPTURE_INVALIDATED);
}

static void expect_no_driver(void) { assert_int_equal(cu()->cuInit(0), NOT_INITIALIZED); }

TEST_IN_FRESH_PROCESS(a_forked_child_has_no_driver) {
  set_up();
  assert_int_equal(status_of_child(expect_no_driver), 0);
}

TEST(a_symbol_is_given_only_at_its_version) {
  int (*get_proc_address)(const char *, void **, int, uint64_t, int *) = NULL;
  void *symbol = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuGetProcAddress_v2");
  memcpy((void *)&get_proc_address, (void *)&symbol, sizeof symbol);
  assert_int_equal(get_proc_address("cuMemAlloc", &symbol, 3020, 0, NULL), 0);
  assert_non_null(symbol);
  assert_int_equal(get_proc_address("cuMemAlloc", &symbol, 2000, 0, NULL), 0);
  assert_null(symbol);
  assert_int_not_equal(get_proc_address("cuMemAlloc", &symbol, 99000, 0, NULL), 0);
}

static void race(void) {
  set_up();
  assert_cu(cuMemsetD32Async(memory, 1, 2, first));
  assert_cu(cuMemcpyAsync(pinned, memory, 4, second));
}

static void use_after_free(void) {
  set_up();
  assert_cu(cuMemFree(memory));
  assert_cu(cuMemsetD32Async(memory, 1, 1, first));
}

static void overrun(void) {
  set_up();
  assert_cu(cuMemsetD32Async(memory, 1, 3, first));
}

static void use_dead_stream(void) {
  set_up();
  assert_cu(cuStreamDestroy(first));
  assert_cu(cuStreamQuery(first));
}

static void use_in_another_context(void) {
  set_up();
  void *context = NULL;
  assert_cu(cuCtxCreate(&context, 0, 1));
  assert_cu(cuMemsetD32Async(memory, 1, 1, LEGACY_STREAM));
}

static void release_too_often(void) {
  set_up();
  assert_cu(cuDevicePrimaryCtxRelease(0));
}

static void load_half_written_cubin(void) {
  set_up();
  /* Two sections from byte 64 on, with their names in the second. */
  load_module((unsigned char[192]){0x7F, 'E', 'L', 'F', [40] = 64, [60] = 2, [62] = 1});
}

static void load_half_written_fatbin(void) {
  set_up();
  load_module((unsigned char[96]){0x50, 0xED, 0x55, 0xBA, 1, 0, 16, 0, 80});
}

TEST_IN_FRESH_PROCESS(misuse_aborts_with_its_cause) {
  assert_aborts(race, "races");
  assert_aborts(use_after_free, "no live allocation");
  assert_aborts(overrun, "past the end");
  assert_aborts(use_dead_stream, "not a live stream");
  assert_aborts(use_in_another_context, "cannot reach");
  assert_aborts(release_too_often, "not retained");
  assert_aborts(load_half_written_cubin, "a real driver crashes");
  assert_aborts(load_half_written_fatbin, "a real driver hangs");
}
