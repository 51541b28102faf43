/* DLPack import and export, in both generations of its struct. */
#include "support.h"

#include <dlpack/dlpack.h>

static const DLDataType int32 = {kDLInt, 32, 1};
static const DLDevice on_cpu = {kDLCPU, 0};

/* One tensor, offered in either struct. */
typedef struct offer {
  DLManagedTensorVersioned versioned;
  DLManagedTensor legacy;
  int deletions;
} offer;

static void delete_versioned(DLManagedTensorVersioned *self) { count_call(self->manager_ctx); }
static void delete_legacy(DLManagedTensor *self) { count_call(self->manager_ctx); }

static offer *new_offer(DLTensor tensor) {
  offer *made = scratch(sizeof *made);
  made->versioned =
      (DLManagedTensorVersioned){{1, 0}, &made->deletions, delete_versioned, 0, tensor};
  made->legacy = (DLManagedTensor){tensor, &made->deletions, delete_legacy};
  return made;
}

static davit_error *try_import(offer *offered, bool is_legacy, davit_tensor *tensor) {
  return is_legacy ? davit_dlpack_import_legacy(&offered->legacy, 0, tensor)
                   : davit_dlpack_import(&offered->versioned, 0, tensor);
}

static davit_tensor import(offer *offered, bool is_legacy) {
  davit_tensor tensor = 0;
  assert_ok(try_import(offered, is_legacy, &tensor));
  return release_later(tensor);
}

/* What an export says, kept after its deleter has run. */
typedef struct exported {
  DLTensor tensor;
  uint64_t flags;
  int64_t shape[4];
  int64_t strides[4];
} exported;

static exported look_at_export(davit_tensor tensor, uint32_t flags, bool is_legacy) {
  DLManagedTensorVersioned *versioned = NULL;
  DLManagedTensor *legacy = NULL;
  assert_ok(is_legacy ? davit_dlpack_export_legacy(tensor, flags, 0, &legacy)
                      : davit_dlpack_export(tensor, flags, 0, &versioned));
  exported seen = {.tensor = is_legacy ? legacy->dl_tensor : versioned->dl_tensor};
  for (int i = 0; i < seen.tensor.ndim; ++i) {
    assert_non_null(seen.tensor.strides);
    seen.shape[i] = seen.tensor.shape[i];
    seen.strides[i] = seen.tensor.strides[i];
  }
  assert_int_equal(report_counts().exports, 1);
  if (is_legacy) {
    legacy->deleter(legacy);
  } else {
    assert_true(versioned->version.major == 1 && versioned->version.minor >= 1);
    seen.flags = versioned->flags;
    versioned->deleter(versioned);
  }
  int32_t type = 0;
  int32_t id = -1;
  assert_ok(davit_dlpack_get_device(tensor, &type, &id));
  assert_true(type == (int32_t)seen.tensor.device.device_type &&
              id == seen.tensor.device.device_id);
  assert_int_equal(seen.tensor.byte_offset, 0);
  return seen;
}

static DLDevice dl_device(const test_device *device) {
  return device->is_gpu ? (DLDevice){kDLCUDA, device->index} : on_cpu;
}

/* Memory with these contents on the device, for another library to offer. */
static char *buffer_on(const test_device *device, const void *values, int64_t bytes) {
  const davit_tensor backing = new_vector(device->device, DAVIT_UINT8, bytes, values);
  assert_ok(davit_synchronize(backing));
  return info_of(backing).address;
}

#define EACH_STRUCT(is_legacy) for (int is_legacy = 0; is_legacy <= 1; ++is_legacy)

TEST_EACH_DEVICE(a_byte_offset_is_honoured_and_folded_into_the_address) {
  const int32_t values[] = {0, 1, 2, 3, 4, 5, 6, 7};
  char *base = buffer_on(on, values, sizeof values);
  EACH_STRUCT(is_legacy) {
    offer *offered =
        new_offer((DLTensor){base, dl_device(on), 1, int32, (int64_t[]){4}, (int64_t[]){1}, 12});
    const davit_tensor tensor = import(offered, is_legacy);
    assert_int_equal(device_of(tensor), on->device);
    assert_tensor_bytes(tensor, values + 3);
    const exported seen = look_at_export(tensor, 0, is_legacy);
    assert_ptr_equal(seen.tensor.data, base + 12);
    assert_int_equal(seen.tensor.device.device_type, dl_device(on).device_type);
    assert_int_equal(seen.tensor.device.device_id, dl_device(on).device_id);
    assert_int_equal(offered->deletions, 0);
    assert_ok(davit_release(tensor));
    assert_ok(davit_synchronize(on->device));
    assert_int_equal(offered->deletions, 1);
  }
}

TEST_EACH_DEVICE(null_strides_are_row_major_and_rank_0_is_one_element) {
  const int32_t values[] = {0, 1, 2, 3, 4, 5};
  char *matrix = buffer_on(on, values, sizeof values);
  char *scalar = buffer_on(on, &(double){7.5}, sizeof(double));
  EACH_STRUCT(is_legacy) {
    davit_tensor tensor =
        import(new_offer((DLTensor){matrix, dl_device(on), 2, int32, (int64_t[]){2, 3}, NULL, 0}),
               is_legacy);
    assert_tensor_bytes(tensor, values);
    const exported seen = look_at_export(tensor, 0, is_legacy);
    assert_true(seen.shape[0] == 2 && seen.shape[1] == 3);
    assert_true(seen.strides[0] == 3 && seen.strides[1] == 1);

    tensor =
        import(new_offer((DLTensor){scalar, dl_device(on), 0, {kDLFloat, 64, 1}, NULL, NULL, 0}),
               is_legacy);
    assert_tensor_bytes(tensor, &(double){7.5});
    assert_int_equal(look_at_export(tensor, 0, is_legacy).tensor.ndim, 0);
  }
}

TEST(negative_strides_go_in_and_out_unchanged) {
  static int32_t values[] = {0, 1, 2, 3, 4, 5};
  int64_t shape[] = {2, 3};
  int64_t strides[] = {3, -1};
  const davit_tensor tensor =
      import(new_offer((DLTensor){values + 2, on_cpu, 2, int32, shape, strides, 0}), false);
  assert_tensor_bytes(tensor, ((int32_t[]){2, 1, 0, 5, 4, 3}));
  const exported seen = look_at_export(tensor, 0, false);
  assert_true(seen.tensor.data == values + 2 && seen.strides[0] == 3 && seen.strides[1] == -1);
}

TEST_EACH_DEVICE(an_empty_tensor_needs_no_address_query_or_launch) {
  const davit_tensor live = new_words(on->device, DAVIT_MEMORY_DEFAULT, 0);
  const davit_rng rng = new_rng(on->device);
  const int64_t queries = stand_in() ? stand_in()->calls_to("cuPointerGetAttributes") : 0;
  const int64_t launches = stand_in() ? stand_in_now().launches : 0;
  EACH_STRUCT(is_legacy) {
    offer *offered = new_offer(
        (DLTensor){NULL, dl_device(on), 3, int32, (int64_t[]){2, 0, 3}, (int64_t[]){7, 7, 7}, 0});
    const davit_tensor tensor = import(offered, is_legacy);
    assert_int_equal(device_of(tensor), on->device);
    davit_tensor cast = 0;
    assert_ok(davit_tensor_to(tensor, 0, 0, DAVIT_FLOAT32, 0, 0, &cast));
    assert_ok(davit_tensor_copy(tensor, release_later(cast), 0, 0));
    assert_ok(davit_tensor_fill(tensor, &(double){1}, DAVIT_FLOAT64, 0));
    assert_ok(davit_rng_normal(rng, cast, 0, 1, NULL, 0));
    const exported seen = look_at_export(cast, 0, is_legacy);
    assert_true(!seen.tensor.data && seen.tensor.dtype.code == kDLFloat);
    assert_memory_equal(seen.shape, ((int64_t[]){2, 0, 3}), 3 * sizeof(int64_t));
    assert_null(look_at_export(new_slice(live, 7, 7), 0, is_legacy).tensor.data);
    assert_ok(davit_release(tensor));
    assert_ok(davit_synchronize(on->device));
    assert_int_equal(offered->deletions, 1);
  }
  if (!stand_in()) return;
  assert_int_equal(stand_in()->calls_to("cuPointerGetAttributes"), queries);
  assert_int_equal(stand_in_now().launches, launches);
}

TEST_EACH_DEVICE(every_type_keeps_its_code) {
  const DLDataType types[] = {
      {kDLBool, 8, 1},          {kDLUInt, 8, 1},          {kDLBfloat, 16, 1}, {kDLComplex, 64, 1},
      {kDLFloat8_e4m3fn, 8, 1}, {kDLFloat4_e2m1fn, 4, 2}, {kDLFloat, 32, 2}};
  const unsigned char values[24] = {1, 0, 1};
  char *buffer = buffer_on(on, values, sizeof values);
  for (int i = 0; i < COUNT_OF(types); ++i) {
    const davit_tensor tensor = import(
        new_offer((DLTensor){buffer, dl_device(on), 1, types[i], (int64_t[]){3}, NULL, 0}), i % 2);
    if (i == 0) assert_int_equal(info_of(tensor).dtype, DAVIT_BOOL);
    assert_int_equal(info_of(tensor).byte_count, 3 * types[i].bits * types[i].lanes / 8);
    assert_tensor_bytes(tensor, values);
    const exported seen = look_at_export(tensor, 0, i % 2);
    assert_memory_equal(&seen.tensor.dtype, &types[i], sizeof types[i]);
  }
}

TEST_EACH_DEVICE(read_only_stays_read_only) {
  const int32_t values[] = {1, 2, 3, 4};
  offer *offered = new_offer((DLTensor){buffer_on(on, values, sizeof values), dl_device(on), 1,
                                        int32, (int64_t[]){4}, NULL, 0});
  const davit_tensor writable = import(offered, false);
  assert_int_equal(look_at_export(writable, 0, false).flags, 0);
  assert_int_equal(look_at_export(writable, DAVIT_EXPORT_IS_COPY, false).flags,
                   DLPACK_FLAG_BITMASK_IS_COPIED);
  write_tensor(writable, values);
  assert_ok(davit_synchronize(writable));

  offer *guarded = new_offer(offered->versioned.dl_tensor);
  guarded->versioned.flags = DLPACK_FLAG_BITMASK_READ_ONLY;
  const davit_tensor view = new_slice(import(guarded, false), 0, 4);
  const davit_code code = DAVIT_ERROR_READ_ONLY;
  DLManagedTensor *legacy = NULL;
  davit_borrow borrow = 0;
  void *address = NULL;
  assert_true(info_of(view).is_read_only);
  assert_error(davit_tensor_fill(view, NULL, DAVIT_INT32, 0), code, "read-only");
  assert_error(davit_tensor_copy(view, writable, 0, 0), code, "read-only");
  assert_error(davit_tensor_write(view, values, sizeof values, 0), code, "read-only");
  assert_error(davit_rng_bits(new_rng(view), view, NULL, 0), code, "read-only");
  assert_error(davit_tensor_borrow(view, DAVIT_BORROW_WRITE, 0, &address, &borrow), code, "");
  assert_error(davit_dlpack_export_legacy(view, 0, 0, &legacy), code, "read-only");
  assert_ok(davit_tensor_borrow(view, 0, 0, &address, &borrow));
  assert_ok(davit_borrow_end(borrow));
  assert_int_equal(look_at_export(view, 0, false).flags, DLPACK_FLAG_BITMASK_READ_ONLY);
  assert_tensor_bytes(view, values);
}

TEST_EACH_GPU(pinned_and_managed_memory_keeps_its_kind_and_its_gpu) {
  for (davit_memory memory = DAVIT_MEMORY_PINNED; memory <= DAVIT_MEMORY_MANAGED; ++memory) {
    if (!supports(on, memory)) continue;
    const DLDevice where = {memory == DAVIT_MEMORY_PINNED ? kDLCUDAHost : kDLCUDAManaged, 0};
    int32_t *values = foreign_allocate(on->device, memory, 16 * sizeof(int32_t));
    for (int i = 0; i < 16; ++i) values[i] = 100 + i;
    offer *offered = new_offer((DLTensor){values, where, 1, int32, (int64_t[]){16}, NULL, 0});
    const davit_tensor tensor = import(offered, false);
    const davit_tensor tail = new_slice(tensor, 4, 16);
    const davit_tensor_info info = info_of(tail);
    assert_true(info.address == values + 4 && info.memory == memory && info.device == on->device);
    assert_tensor_bytes(tail, values + 4);
    davit_tensor copy = 0;
    assert_ok(davit_tensor_to(tail, on->device, DAVIT_MEMORY_DEVICE, 0, 0, 0, &copy));
    assert_tensor_bytes(release_later(copy), values + 4);
    const exported seen = look_at_export(tail, 0, false);
    assert_true(seen.tensor.device.device_type == where.device_type &&
                !seen.tensor.device.device_id);
    assert_ok(davit_tensor_free(tensor));
    assert_ok(davit_synchronize(on->device));
    assert_int_equal(offered->deletions, 1);
    foreign_free(on->device, memory, values);
  }
}

TEST_TWO_GPUS(the_address_decides_the_gpu_whatever_the_id_says) {
  char *buffer = buffer_on(on, "abcd", 4);
  const davit_tensor tensor =
      import(new_offer((DLTensor){buffer, dl_device(other), 0, int32, NULL, NULL, 0}), false);
  assert_int_equal(device_of(tensor), on->device);
}

static void assert_refused(DLTensor tensor, davit_code code, const char *fragment) {
  EACH_STRUCT(is_legacy) {
    offer *offered = new_offer(tensor);
    davit_tensor out = 0;
    assert_error(try_import(offered, is_legacy, &out), code, fragment);
    assert_ok(davit_synchronize(0));
    assert_true(offered->deletions == 0 && out == 0);
  }
}

TEST(a_refused_import_stays_the_callers) {
  static int32_t data[8];
  int64_t four[] = {4};
  const davit_code invalid = DAVIT_ERROR_INVALID_ARGUMENT;
  const davit_code unsupported = DAVIT_ERROR_UNSUPPORTED;
  assert_refused((DLTensor){data, {kDLMetal, 0}, 1, int32, four, NULL, 0}, unsupported, "8");
  assert_refused((DLTensor){data, on_cpu, 1, {99, 8, 1}, four, NULL, 0}, unsupported, "99");
  assert_refused((DLTensor){data, on_cpu, 1, {17, 8, 1}, four, NULL, 0}, unsupported, "17");
  assert_refused((DLTensor){data, on_cpu, 1, {kDLInt, 32, 0}, four, NULL, 0}, unsupported, "");
  assert_refused((DLTensor){data, on_cpu, -1, int32, four, NULL, 0}, invalid, "-1");
  assert_refused((DLTensor){data, on_cpu, 65, int32, four, NULL, 0}, DAVIT_ERROR_LIMIT, "65");
  assert_refused((DLTensor){data, on_cpu, 1, int32, NULL, NULL, 0}, invalid, "NULL");
  assert_refused((DLTensor){data, on_cpu, 1, int32, (int64_t[]){-4}, NULL, 0}, invalid, "-4");
  assert_refused((DLTensor){NULL, on_cpu, 1, int32, four, NULL, 0}, invalid, "NULL");
  assert_refused((DLTensor){NULL, on_cpu, 1, int32, four, NULL, 16}, invalid, "NULL");
  assert_refused((DLTensor){data, on_cpu, 1, int32, four, NULL, 1}, invalid, "align");
  /* What a producer sends after dividing a stride of -8 bytes as unsigned. */
  assert_refused(
      (DLTensor){data, on_cpu, 1, {kDLInt, 64, 1}, four, (int64_t[]){(INT64_C(1) << 61) - 1}, 0},
      DAVIT_ERROR_LIMIT, "");
  assert_refused((DLTensor){data, {kDLCUDA, 0}, 1, int32, four, NULL, 0},
                 test_device_count() > 1 ? invalid : DAVIT_ERROR_UNAVAILABLE, "");

  offer *offered = new_offer((DLTensor){data, on_cpu, 1, int32, four, NULL, 0});
  davit_tensor tensor = 0;
  assert_error(try_import(offered, false, NULL), invalid, "NULL");
  offered->versioned.version = (DLPackVersion){2, 0};
  assert_error(try_import(offered, false, &tensor), unsupported, "version");
  assert_int_equal(offered->deletions, 0);
  offered->versioned.version = (DLPackVersion){1, 99};
  assert_ok(davit_release(import(offered, false)));
  assert_int_equal(offered->deletions, 1);
}

TEST(a_deleter_may_be_null) {
  static int32_t value = 3;
  offer *offered = new_offer((DLTensor){&value, on_cpu, 0, int32, NULL, NULL, 0});
  offered->versioned.deleter = NULL;
  offered->legacy.deleter = NULL;
  EACH_STRUCT(is_legacy) assert_tensor_bytes(import(offered, is_legacy), &value);
}

TEST_EACH_DEVICE(our_own_export_comes_back_as_a_view) {
  const davit_tensor tensor = new_words(on->device, DAVIT_MEMORY_DEFAULT, 2);
  DLManagedTensorVersioned *versioned = NULL;
  DLManagedTensor *legacy = NULL;
  davit_tensor back[2] = {0};
  assert_ok(davit_dlpack_export(tensor, 0, 0, &versioned));
  assert_ok(davit_dlpack_export_legacy(tensor, 0, 0, &legacy));
  assert_ok(davit_dlpack_import(versioned, 0, &back[0]));
  assert_ok(davit_dlpack_import_legacy(legacy, 0, &back[1]));
  for (int i = 0; i < 2; ++i) {
    assert_int_equal(info_of(release_later(back[i])).storage_id, info_of(tensor).storage_id);
    assert_words(back[i], 2);
  }
}

static void call_deleter(void *managed) { ((DLManagedTensorVersioned *)managed)->deleter(managed); }

TEST_EACH_DEVICE(an_export_holds_its_memory_until_any_thread_deletes_it) {
  const davit_tensor tensor = new_words(on->device, DAVIT_MEMORY_DEFAULT, 2);
  DLManagedTensorVersioned *managed = NULL;
  assert_ok(davit_dlpack_export(tensor, 0, 0, &managed));
  assert_ok(davit_tensor_free(tensor));
  assert_ok(davit_memory_trim(0, DAVIT_TRIM_CONTEXTS));
  assert_true(stats_of(on->device, DAVIT_MEMORY_DEFAULT).in_use_bytes >= WORD_BYTES);
  const void *data = managed->dl_tensor.data;
  assert_int_equal(words_equal_to(on->is_gpu ? foreign_read(on->device, data, NULL) : data, 2),
                   WORDS);
  on_new_thread(call_deleter, managed);
  assert_int_equal(stats_of(on->device, DAVIT_MEMORY_DEFAULT).in_use_bytes, 0);
}

TEST_EACH_GPU(an_import_is_read_after_the_producers_work) {
  void *raw = foreign_stream_create(on->device);
  void *address = foreign_allocate(on->device, DAVIT_MEMORY_DEVICE, WORD_BYTES);
  const davit_stream reader = new_stream(on->device);
  const davit_stream producer = adopt_stream(on->device, raw);
  EACH_STRUCT(is_legacy) {
    offer *offered =
        new_offer((DLTensor){address, dl_device(on), 1, int32, (int64_t[]){WORDS}, NULL, 0});
    davit_tensor tensor = 0;
    void *words = scratch(WORD_BYTES);
    delay_raw_stream(on->device, raw);
    foreign_fill(on->device, address, 7 + (uint32_t)is_legacy, raw);
    assert_ok(is_legacy ? davit_dlpack_import_legacy(&offered->legacy, producer, &tensor)
                        : davit_dlpack_import(&offered->versioned, producer, &tensor));
    assert_ok(davit_tensor_read(tensor, words, WORD_BYTES, reader));
    assert_ok(davit_release(tensor));
    assert_int_equal(words_equal_to(words, 7 + (uint32_t)is_legacy), WORDS);
  }
  foreign_stream_finish(raw);
  foreign_free(on->device, DAVIT_MEMORY_DEVICE, address);
}

TEST_EACH_GPU(an_export_is_read_after_davits_work) {
  const davit_stream ours = new_stream(on->device);
  const davit_tensor tensor = new_words(on->device, DAVIT_MEMORY_DEFAULT, 0);
  void *consumers[] = {foreign_stream_create(on->device), NULL, LEGACY_STREAM, PER_THREAD_STREAM};
  for (uint32_t i = 0; i < COUNT_OF(consumers); ++i) {
    const davit_stream consumer = consumers[i] ? adopt_stream(on->device, consumers[i]) : 0;
    DLManagedTensorVersioned *managed = NULL;
    delay_stream(ours, ours);
    fill_words(tensor, 7 + i, ours);
    assert_ok(davit_dlpack_export(tensor, 0, consumer, &managed));
    const void *words = foreign_read(on->device, managed->dl_tensor.data, consumers[i]);
    managed->deleter(managed);
    assert_int_equal(words_equal_to(words, 7 + i), WORDS);
  }
  foreign_stream_finish(consumers[0]);
}

TEST_EACH_GPU(an_export_blocks_no_host_and_an_unordered_one_adds_no_wait) {
  const stand_in_control *driver = require_stand_in();
  const davit_stream ours = new_stream(on->device);
  const davit_tensor tensor = new_words(on->device, DAVIT_MEMORY_DEFAULT, 0);
  hold_stream(ours, ours);
  fill_words(tensor, 1, ours);
  const int64_t waits = driver->calls_to("cuStreamWaitEvent");
  look_at_export(tensor, DAVIT_EXPORT_UNORDERED, false);
  assert_int_equal(driver->calls_to("cuStreamWaitEvent"), waits);
  look_at_export(tensor, 0, false);
  assert_int_equal(driver->calls_to("cuStreamWaitEvent"), waits + 1);
  resume_stream();
}

TEST_EACH_GPU(an_export_that_the_host_can_read_is_finished) {
  const davit_stream ours = new_stream(on->device);
  const davit_tensor source = new_words(on->device, DAVIT_MEMORY_DEVICE, 7);
  for (davit_memory memory = DAVIT_MEMORY_PINNED; memory <= DAVIT_MEMORY_MANAGED; ++memory) {
    if (!supports(on, memory)) continue;
    const davit_tensor tensor = new_words(on->device, memory, 0);
    delay_stream(ours, ours);
    assert_ok(davit_tensor_copy(tensor, source, DAVIT_COPY_NON_BLOCKING, ours));
    assert_int_equal(words_equal_to(look_at_export(tensor, 0, false).tensor.data, 7), WORDS);
  }
}
