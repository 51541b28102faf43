/* Plain dlopen and dlclose. This program does not link the library, so its handle is the last. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <davit/davit.h>
#include <dlpack/dlpack.h>

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

static const char *library_path;

#define LOAD(library, name)                                         \
  __typeof__(name) *name##_loaded = NULL;                           \
  {                                                                 \
    void *symbol = dlsym(library, #name);                           \
    assert_non_null(symbol);                                        \
    memcpy((void *)&name##_loaded, (void *)&symbol, sizeof symbol); \
  }

static void the_library_is_not_linked(void **state) {
  (void)state;
  assert_null(dlopen(library_path, RTLD_NOW | RTLD_NOLOAD));
}

enum { VALUE_COUNT = 1000 };

/* Opens the library, sends values to the default device, and closes it with the tensor held. */
static davit_tensor upload_and_close(const int32_t *values) {
  void *library = dlopen(library_path, RTLD_NOW | RTLD_LOCAL);
  assert_non_null(library);
  LOAD(library, davit_tensor_create)
  LOAD(library, davit_tensor_write)
  const int64_t count = VALUE_COUNT;
  davit_tensor tensor = 0;
  assert_null(davit_tensor_create_loaded(0, 0, DAVIT_INT32, &count, 1, 0, &tensor));
  assert_null(davit_tensor_write_loaded(tensor, values, count * (int64_t)sizeof *values, 0));
  assert_int_equal(dlclose(library), 0);
  return tensor;
}

static void download_and_close(davit_tensor tensor, int32_t *values) {
  void *library = dlopen(library_path, RTLD_NOW | RTLD_LOCAL);
  assert_non_null(library);
  LOAD(library, davit_tensor_read)
  LOAD(library, davit_release)
  LOAD(library, davit_report_get_counts)
  assert_null(davit_tensor_read_loaded(tensor, values, VALUE_COUNT * (int64_t)sizeof *values, 0));
  assert_null(davit_release_loaded(tensor));
  davit_report_counts counts = {.struct_size = sizeof counts};
  assert_null(davit_report_get_counts_loaded(&counts));
  assert_int_equal(counts.handles, 0);
  assert_int_equal(dlclose(library), 0);
}

static void it_opens_again_with_its_handles_still_good(void **state) {
  (void)state;
  for (int32_t round = 1; round <= 20; ++round) {
    int32_t sent[VALUE_COUNT];
    int32_t received[VALUE_COUNT] = {0};
    for (int32_t i = 0; i < VALUE_COUNT; ++i) sent[i] = round * i;
    download_and_close(upload_and_close(sent), received);
    assert_memory_equal(received, sent, sizeof sent);
  }
}

static void a_deleter_works_after_dlclose(void **state) {
  (void)state;
  void *library = dlopen(library_path, RTLD_NOW | RTLD_LOCAL);
  assert_non_null(library);
  LOAD(library, davit_device_find)
  LOAD(library, davit_tensor_create)
  LOAD(library, davit_tensor_fill)
  LOAD(library, davit_dlpack_export)
  LOAD(library, davit_release)

  /* Large enough to start worker threads, whose code must stay mapped too. */
  const int64_t count = INT64_C(32) << 20;
  const uint8_t seven = 7;
  davit_device cpu = 0;
  davit_tensor tensor = 0;
  DLManagedTensorVersioned *exported = NULL;
  assert_null(davit_device_find_loaded("cpu", &cpu));
  assert_null(davit_tensor_create_loaded(cpu, 0, DAVIT_UINT8, &count, 1, 0, &tensor));
  assert_null(davit_tensor_fill_loaded(tensor, &seven, DAVIT_UINT8, 0));
  assert_null(davit_dlpack_export_loaded(tensor, 0, 0, &exported));
  assert_null(davit_release_loaded(tensor));

  assert_int_equal(dlclose(library), 0);
  assert_int_equal(((const uint8_t *)exported->dl_tensor.data)[count - 1], 7);
  exported->deleter(exported);
}

static void count_success(void *counter, const davit_error *error) {
  *(atomic_int *)counter += error == NULL;
}

/* On a GPU, threads of the library's are still waiting. */
static void news_comes_after_dlclose(void **state) {
  (void)state;
  void *library = dlopen(library_path, RTLD_NOW | RTLD_LOCAL);
  assert_non_null(library);
  LOAD(library, davit_tensor_create)
  LOAD(library, davit_tensor_fill)
  LOAD(library, davit_notify)
  LOAD(library, davit_release)
  static atomic_int told;
  const int64_t count = INT64_C(32) << 20;
  davit_tensor tensor = 0;
  assert_null(davit_tensor_create_loaded(0, 0, DAVIT_UINT8, &count, 1, 0, &tensor));
  assert_null(davit_tensor_fill_loaded(tensor, NULL, DAVIT_UINT8, 0));
  assert_null(davit_notify_loaded(tensor, count_success, &told));
  assert_null(davit_release_loaded(tensor));
  assert_int_equal(dlclose(library), 0);
  const struct timespec millisecond = {.tv_nsec = 1000000};
  for (int waits = 0; told == 0 && waits < 5000; ++waits) nanosleep(&millisecond, NULL);
  assert_int_equal(told, 1);
}

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  library_path = argv[1];
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_library_is_not_linked),
      cmocka_unit_test(it_opens_again_with_its_handles_still_good),
      cmocka_unit_test(a_deleter_works_after_dlclose),
      cmocka_unit_test(news_comes_after_dlclose),
  };
  cmocka_set_message_output(CM_OUTPUT_TAP);
  return cmocka_run_group_tests(tests, NULL, NULL);
}
