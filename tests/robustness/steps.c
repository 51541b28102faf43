#include "steps.h"

enum { MAX_HELD = 64 };

static jmp_buf give_up;
static davit_handle held[MAX_HELD];
static int held_count;

int callbacks_owed;
davit_device cpu;
davit_device first;
davit_device second;
bool has_gpu;

void find_devices(void) {
  has_gpu = test_device_count() > 1;
  cpu = cpu_device();
  first = test_device_at(has_gpu ? 1 : 0)->device;
  second = test_device_at(test_device_count() - 1)->device;
}

bool failed(davit_error *error, const char *call) {
  if (error && !recover_from(error, call)) longjmp(give_up, 1);
  return error != NULL;
}

davit_handle *slot(void) {
  assert_true(held_count < MAX_HELD);
  held[held_count] = 0;
  return &held[held_count++];
}

void drop(davit_handle *handle) {
  assert_ok(davit_release(*handle));
  *handle = 0;
}

void call_back(void *unused) {
  (void)unused;
  --callbacks_owed;
}

davit_handle *stream_in(davit_place place) {
  davit_handle *stream = slot();
  STEP(davit_stream_create(place, 0, stream));
  return stream;
}

davit_handle *words_in(davit_place place, davit_memory memory, int64_t count, davit_stream stream) {
  davit_handle *tensor = slot();
  STEP(davit_tensor_create(place, has_gpu ? memory : DAVIT_MEMORY_DEFAULT, DAVIT_UINT32, &count, 1,
                           stream, tensor));
  return tensor;
}

void fill(davit_tensor tensor, uint32_t value, davit_stream stream) {
  STEP(davit_tensor_fill(tensor, &value, DAVIT_UINT32, stream));
}

void expect_words(davit_tensor tensor, uint32_t value, davit_stream stream) {
  static uint32_t received[SMALL];
  STEP(davit_tensor_read(tensor, received, sizeof received, stream));
  for (int i = 0; i < SMALL; ++i) assert_int_equal(received[i], value);
}

void play(const scenario *played) {
  held_count = 0;
  if (setjmp(give_up) == 0) played->run();
  int64_t depth = 0;
  assert_ok(davit_context_get_current(NULL, &depth));
  if (depth > 0) davit_error_free(davit_context_pop());
  for (int i = 0; i < held_count; ++i) drop(&held[i]);
  if (played->finish) played->finish();
}

int take_callbacks_owed(void) {
  const int owed = callbacks_owed;
  callbacks_owed = 0;
  return owed;
}
