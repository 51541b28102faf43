/* What every function promises about bad handles, NULL pointers, flags and struct sizes. */
#include "support.h"

#include <dlpack/dlpack.h>

#define UNTOUCHED UINT64_C(0x5a5a5a5a5a5a5a5a)
#define BAD_HANDLE(call) assert_error(call, DAVIT_ERROR_INVALID_HANDLE, "")
#define BAD_POINTER(call) assert_error(call, DAVIT_ERROR_INVALID_ARGUMENT, "NULL")
#define BAD_FLAGS(call) assert_error(call, DAVIT_ERROR_INVALID_ARGUMENT, "flags")

static const int64_t shape[] = {WORDS};
static uint32_t words[WORDS];

static void refuse_as_device(davit_handle bad) {
  davit_device_info info = {.struct_size = sizeof info};
  uint64_t out = UNTOUCHED;
  int64_t number = -7;
  int32_t flag = -7;
  BAD_HANDLE(davit_device_claim(bad));
  BAD_HANDLE(davit_device_unclaim(bad));
  BAD_HANDLE(davit_device_get_info(bad, &info));
  BAD_HANDLE(davit_device_get_free_bytes(bad, &number));
  BAD_HANDLE(davit_device_get_attribute(bad, 1, &number));
  BAD_HANDLE(davit_device_can_access(bad, cpu_device(), &flag));
  BAD_HANDLE(davit_device_can_access(cpu_device(), bad, &flag));
  BAD_HANDLE(davit_context_create(bad, &out));
  BAD_HANDLE(davit_context_list(bad, NULL, 0, &number));
  if (bad) BAD_HANDLE(davit_device_set_default(bad));
  assert_true(out == UNTOUCHED && number == -7 && flag == -7 && !info.id);
}

static void refuse_as_tensor(davit_handle bad, davit_tensor good) {
  davit_tensor_info info = {.struct_size = sizeof info};
  DLManagedTensorVersioned *versioned = NULL;
  DLManagedTensor *legacy = NULL;
  uint64_t out = UNTOUCHED;
  void *address = NULL;
  int32_t number = -7;
  BAD_HANDLE(davit_tensor_get_info(bad, &info));
  BAD_HANDLE(davit_tensor_create_like(bad, 0, 0, 0, 0, &out));
  BAD_HANDLE(davit_tensor_free(bad));
  BAD_HANDLE(davit_tensor_borrow(bad, 0, 0, &address, &out));
  BAD_HANDLE(davit_tensor_copy(bad, good, 0, 0));
  BAD_HANDLE(davit_tensor_copy(good, bad, 0, 0));
  BAD_HANDLE(davit_tensor_fill(bad, NULL, DAVIT_UINT32, 0));
  BAD_HANDLE(davit_tensor_read(bad, words, sizeof words, 0));
  BAD_HANDLE(davit_tensor_write(bad, words, sizeof words, 0));
  BAD_HANDLE(davit_tensor_to(bad, 0, 0, 0, 0, 0, &out));
  BAD_HANDLE(davit_dlpack_export(bad, 0, 0, &versioned));
  BAD_HANDLE(davit_dlpack_export_legacy(bad, 0, 0, &legacy));
  BAD_HANDLE(davit_dlpack_get_device(bad, &number, &number));
  assert_true(out == UNTOUCHED && number == -7 && !address && !versioned && !legacy && !info.rank);
}

static void refuse_as_stream(davit_handle bad, davit_tensor good) {
  davit_stream_info info = {.struct_size = sizeof info};
  DLManagedTensorVersioned *versioned = NULL;
  uint64_t out = UNTOUCHED;
  void *address = NULL;
  BAD_HANDLE(davit_stream_get_info(bad, &info));
  if (!bad) return;
  BAD_HANDLE(davit_stream_wait(bad, new_event(good)));
  BAD_HANDLE(davit_tensor_create(good, 0, DAVIT_UINT32, shape, 1, bad, &out));
  BAD_HANDLE(davit_tensor_create_like(good, 0, 0, 0, bad, &out));
  BAD_HANDLE(wrap_words(0, DAVIT_MEMORY_HOST, words, bad, NULL, &out));
  BAD_HANDLE(davit_tensor_borrow(good, 0, bad, &address, &out));
  BAD_HANDLE(davit_tensor_copy(good, good, 0, bad));
  BAD_HANDLE(davit_tensor_fill(good, NULL, DAVIT_UINT32, bad));
  BAD_HANDLE(davit_tensor_read(good, words, sizeof words, bad));
  BAD_HANDLE(davit_tensor_write(good, words, sizeof words, bad));
  BAD_HANDLE(davit_dlpack_export(good, 0, bad, &versioned));
  assert_true(out == UNTOUCHED && !address && !versioned);
}

static void refuse_as_event(davit_handle bad, davit_event good) {
  void *raw = NULL;
  double seconds = 0;
  BAD_HANDLE(davit_event_get_raw(bad, &raw));
  BAD_HANDLE(davit_event_get_elapsed(bad, good, &seconds));
  BAD_HANDLE(davit_event_get_elapsed(good, bad, &seconds));
}

static void refuse_as_place(davit_handle bad, davit_tensor good) {
  davit_context_info info = {.struct_size = sizeof info};
  davit_memory_stats stats = {.struct_size = sizeof stats};
  uint64_t out = UNTOUCHED;
  int32_t done = -7;
  BAD_HANDLE(davit_release(bad));
  BAD_HANDLE(davit_synchronize(bad));
  BAD_HANDLE(davit_query(bad, &done));
  BAD_HANDLE(davit_device_of(bad, &out));
  BAD_HANDLE(davit_context_of(bad, &out));
  BAD_HANDLE(davit_context_get_info(bad, &info));
  BAD_HANDLE(davit_context_push(bad));
  BAD_HANDLE(davit_context_on_teardown(bad, count_call, NULL));
  BAD_HANDLE(davit_stream_create(bad, 0, &out));
  BAD_HANDLE(davit_stream_adopt(bad, NULL, &out));
  BAD_HANDLE(davit_stream_wait(0, bad));
  BAD_HANDLE(davit_event_record(bad, 0, &out));
  BAD_HANDLE(davit_memory_get_stats(bad, 0, &stats));
  BAD_HANDLE(davit_memory_set_limit(bad, 0, DAVIT_LIMIT_CACHE, 0));
  BAD_HANDLE(davit_memory_trim(bad, 0));
  BAD_HANDLE(davit_tensor_create(bad, 0, DAVIT_UINT32, shape, 1, 0, &out));
  BAD_HANDLE(davit_tensor_create_like(good, bad, 0, 0, 0, &out));
  BAD_HANDLE(wrap_words(bad, DAVIT_MEMORY_HOST, words, 0, NULL, &out));
  assert_true(out == UNTOUCHED && done == -7);
}

enum { CONTEXT, STREAM, EVENT, TENSOR, BORROW, RNG, DEVICE, KINDS };

static void make_one_of_each(davit_device device, davit_handle handles[KINDS]) {
  void *address = NULL;
  handles[DEVICE] = device;
  handles[STREAM] = new_stream(device);
  handles[TENSOR] = new_words(device, DAVIT_MEMORY_DEFAULT, 3);
  handles[RNG] = new_rng(device);
  assert_ok(davit_context_of(device, &handles[CONTEXT]));
  assert_ok(davit_event_record(device, DAVIT_EVENT_TIMING, &handles[EVENT]));
  assert_ok(davit_tensor_borrow(handles[TENSOR], 0, 0, &address, &handles[BORROW]));
  release_later(handles[CONTEXT]);
  release_later(handles[EVENT]);
  release_later(handles[BORROW]);
}

/* Offers the handle as every kind but `its_kind`. */
static void refuse_as_other_kinds(davit_handle bad, int its_kind, const davit_handle good[KINDS]) {
  if (its_kind != DEVICE) refuse_as_device(bad);
  if (its_kind != TENSOR) refuse_as_tensor(bad, good[TENSOR]);
  if (its_kind != STREAM) refuse_as_stream(bad, good[TENSOR]);
  if (its_kind != EVENT) refuse_as_event(bad, good[EVENT]);
  if (its_kind != CONTEXT) BAD_HANDLE(davit_context_close(bad));
  if (its_kind != BORROW) BAD_HANDLE(davit_borrow_end(bad));
  if (its_kind != STREAM && its_kind != EVENT) BAD_HANDLE(davit_stream_wait(good[STREAM], bad));
}

TEST_EACH_DEVICE(a_handle_of_the_wrong_kind_is_refused_and_stays_live) {
  davit_handle good[KINDS];
  make_one_of_each(on->device, good);
  for (int kind = 0; kind < KINDS; ++kind) refuse_as_other_kinds(good[kind], kind, good);
  refuse_as_other_kinds(0, KINDS, good);
  assert_words(good[TENSOR], 3);
  for (int kind = 0; kind < KINDS; ++kind) assert_ok(davit_release(good[kind]));
}

TEST_EACH_DEVICE(a_stale_handle_is_refused_even_once_its_slot_is_reused) {
  davit_handle stale[KINDS];
  davit_handle good[KINDS];
  make_one_of_each(on->device, stale);
  for (int kind = 0; kind < DEVICE; ++kind) assert_ok(davit_release(stale[kind]));
  make_one_of_each(on->device, good);
  for (int kind = 0; kind < DEVICE; ++kind) {
    refuse_as_other_kinds(stale[kind], KINDS, good);
    refuse_as_place(stale[kind], good[TENSOR]);
  }
  for (int kind = 0; kind < KINDS; ++kind) assert_ok(davit_release(good[kind]));
}

TEST(a_number_that_never_was_a_handle_is_refused) {
  davit_handle good[KINDS];
  make_one_of_each(cpu_device(), good);
  const davit_handle numbers[] = {1,
                                  UINT64_MAX,
                                  (uintptr_t)words,
                                  good[DEVICE] + 1000,
                                  good[DEVICE] ^ (UINT64_C(1) << 40),
                                  good[TENSOR] ^ (UINT64_C(1) << 23),
                                  good[TENSOR] ^ (UINT64_C(1) << 50)};
  for (int i = 0; i < COUNT_OF(numbers); ++i) {
    refuse_as_other_kinds(numbers[i], KINDS, good);
    refuse_as_place(numbers[i], good[TENSOR]);
  }
}

TEST_EACH_DEVICE(releasing_nothing_or_a_device_does_nothing) {
  assert_ok(davit_release(0));
  assert_ok(davit_release(on->device));
  assert_ok(davit_release(on->device));
  assert_int_equal(device_named(on->id), on->device);
}

TEST_EACH_DEVICE(every_handle_knows_its_device_and_context) {
  davit_handle handles[KINDS];
  make_one_of_each(on->device, handles);
  for (int kind = 0; kind < KINDS; ++kind) {
    assert_int_equal(device_of(handles[kind]), on->device);
    assert_int_equal(context_info_of(handles[kind]).id, context_info_of(on->device).id);
    assert_ok(davit_synchronize(handles[kind]));
  }
  assert_int_equal(device_of(new_slice(handles[TENSOR], 1, 2)), on->device);
  int32_t done = 0;
  BAD_HANDLE(davit_query(0, &done));
  BAD_HANDLE(davit_query(handles[RNG], &done));
}

TEST_EACH_DEVICE(a_null_pointer_is_refused) {
  davit_handle good[KINDS];
  make_one_of_each(on->device, good);
  const davit_device device = on->device;
  const davit_tensor tensor = good[TENSOR];
  uint64_t out = UNTOUCHED;
  int64_t count = -7;
  int32_t number = -7;
  davit_dtype dtype = 0;
  void *address = NULL;
  BAD_POINTER(davit_dtype_get_name(DAVIT_BOOL, NULL));
  BAD_POINTER(davit_dtype_parse(NULL, &dtype));
  BAD_POINTER(davit_dtype_parse("bool", NULL));
  BAD_POINTER(davit_query(tensor, NULL));
  BAD_POINTER(davit_backend_get_info(0, NULL));
  BAD_POINTER(davit_device_list(NULL, 0, NULL, 1, &count));
  BAD_POINTER(davit_device_list(NULL, 0, &out, 1, NULL));
  BAD_POINTER(davit_device_select(NULL, DAVIT_SELECT_AND_CLAIM, 0, NULL));
  BAD_POINTER(davit_device_find(NULL, &out));
  BAD_POINTER(davit_device_find("cpu", NULL));
  BAD_POINTER(davit_device_get_default(NULL, NULL));
  BAD_POINTER(davit_device_of(tensor, NULL));
  BAD_POINTER(davit_device_get_info(device, NULL));
  BAD_POINTER(davit_device_get_free_bytes(device, NULL));
  BAD_POINTER(davit_device_get_attribute(device, 1, NULL));
  BAD_POINTER(davit_device_can_access(device, device, NULL));
  BAD_POINTER(davit_context_of(device, NULL));
  BAD_POINTER(davit_context_create(device, NULL));
  BAD_POINTER(davit_context_adopt(NULL, NULL, &out));
  BAD_POINTER(davit_context_adopt("cuda", NULL, NULL));
  BAD_POINTER(davit_context_get_info(device, NULL));
  BAD_POINTER(davit_context_list(device, NULL, 1, &count));
  BAD_POINTER(davit_context_list(device, &out, 1, NULL));
  BAD_POINTER(davit_context_on_teardown(device, NULL, NULL));
  BAD_POINTER(davit_stream_create(device, 0, NULL));
  BAD_POINTER(davit_stream_adopt(device, NULL, NULL));
  BAD_POINTER(davit_stream_get_info(good[STREAM], NULL));
  BAD_POINTER(davit_event_record(device, 0, NULL));
  BAD_POINTER(davit_event_get_elapsed(good[EVENT], good[EVENT], NULL));
  BAD_POINTER(davit_event_get_raw(good[EVENT], NULL));
  BAD_POINTER(davit_memory_get_stats(device, 0, NULL));
  BAD_POINTER(davit_tensor_create(device, 0, DAVIT_UINT32, NULL, 1, 0, &out));
  BAD_POINTER(davit_tensor_create(device, 0, DAVIT_UINT32, shape, 1, 0, NULL));
  BAD_POINTER(davit_tensor_create_like(tensor, 0, 0, 0, 0, NULL));
  BAD_POINTER(wrap_words(0, DAVIT_MEMORY_HOST, words, 0, NULL, NULL));
  BAD_POINTER(davit_tensor_get_info(tensor, NULL));
  BAD_POINTER(davit_tensor_borrow(tensor, 0, 0, NULL, &out));
  BAD_POINTER(davit_tensor_borrow(tensor, 0, 0, &address, NULL));
  BAD_POINTER(davit_tensor_read(tensor, NULL, WORD_BYTES, 0));
  BAD_POINTER(davit_tensor_write(tensor, NULL, WORD_BYTES, 0));
  BAD_POINTER(davit_tensor_to(tensor, 0, 0, 0, 0, 0, NULL));
  BAD_POINTER(davit_dlpack_import(NULL, 0, &out));
  BAD_POINTER(davit_dlpack_import_legacy(NULL, 0, &out));
  BAD_POINTER(davit_dlpack_export(tensor, 0, 0, NULL));
  BAD_POINTER(davit_dlpack_export_legacy(tensor, 0, 0, NULL));
  BAD_POINTER(davit_dlpack_get_device(tensor, NULL, &number));
  BAD_POINTER(davit_dlpack_get_device(tensor, &number, NULL));
  BAD_POINTER(davit_report_get_counts(NULL));
  BAD_POINTER(davit_report_get_text(NULL, 1, &count));
  BAD_POINTER(davit_report_get_text(NULL, 0, NULL));
  BAD_POINTER(davit_threads_get(NULL));
  assert_true(out == UNTOUCHED && count == -7 && number == -7 && !address);
  assert_false(device_info_of(device).is_claimed);
}

TEST(an_unknown_flag_or_value_is_refused) {
  const uint32_t unknown = UINT32_C(1) << 30;
  const davit_device cpu = cpu_device();
  const davit_tensor tensor = new_words(cpu, DAVIT_MEMORY_DEFAULT, 0);
  DLManagedTensorVersioned *versioned = NULL;
  DLManagedTensor *legacy = NULL;
  davit_memory_stats stats = {.struct_size = sizeof stats};
  uint64_t out = UNTOUCHED;
  int64_t count = 0;
  void *address = NULL;
  BAD_FLAGS(davit_device_list(NULL, unknown, NULL, 0, &count));
  BAD_FLAGS(davit_event_record(cpu, unknown, &out));
  BAD_FLAGS(davit_memory_trim(cpu, unknown));
  BAD_FLAGS(davit_tensor_wrap(0, DAVIT_MEMORY_HOST, words, DAVIT_UINT32, shape, NULL, 1, unknown, 0,
                              NULL, NULL, &out));
  BAD_FLAGS(davit_tensor_borrow(tensor, unknown, 0, &address, &out));
  BAD_FLAGS(davit_tensor_copy(tensor, tensor, DAVIT_COPY_ALWAYS, 0));
  BAD_FLAGS(davit_tensor_to(tensor, 0, 0, 0, unknown, 0, &out));
  BAD_FLAGS(davit_dlpack_export(tensor, unknown, 0, &versioned));
  BAD_FLAGS(davit_dlpack_export_legacy(tensor, unknown, 0, &legacy));
  const davit_code code = DAVIT_ERROR_INVALID_ARGUMENT;
  assert_error(davit_device_select(NULL, 77, 0, &out), code, "77");
  assert_error(davit_memory_get_stats(cpu, 77, &stats), code, "77");
  assert_error(davit_memory_set_limit(cpu, 0, 77, 0), code, "77");
  assert_error(davit_tensor_create(cpu, -77, DAVIT_UINT32, shape, 1, 0, &out), code, "-77");
  assert_error(wrap_words(0, 77, words, 0, NULL, &out), code, "77");
  assert_error(davit_device_list(NULL, 0, &out, -77, &count), code, "-77");
  assert_true(out == UNTOUCHED);
}

TEST(a_struct_is_written_only_as_far_as_both_sides_know_it) {
  const davit_tensor tensor = new_words(cpu_device(), DAVIT_MEMORY_DEFAULT, 0);
  davit_report_counts older = {offsetof(davit_report_counts, pushes), -7, -7, -7};
  assert_ok(davit_report_get_counts(&older));
  assert_true(older.handles == report_counts().handles && older.pushes == -7);
  assert_int_equal(older.struct_size, offsetof(davit_report_counts, pushes));

  struct {
    davit_tensor_info info;
    uint64_t added;
  } newer = {.info = {.struct_size = sizeof newer}, .added = UNTOUCHED};
  assert_ok(davit_tensor_get_info(tensor, &newer.info));
  assert_int_equal(newer.info.shape[0], WORDS);
  assert_true(newer.added == UNTOUCHED);

  davit_tensor_info without_axes = {.struct_size = offsetof(davit_tensor_info, shape)};
  assert_ok(davit_tensor_get_info(tensor, &without_axes));
  assert_true(without_axes.rank == 1 && without_axes.shape[0] == 0 && without_axes.strides[0] == 0);

  davit_device_info unset = {0};
  assert_error(davit_device_get_info(cpu_device(), &unset), DAVIT_ERROR_INVALID_ARGUMENT,
               "struct_size");
}
