/* The CUDA array interface. races.c has its stream rule. */
#include "offers.h"

static davit_tensor import_array(davit_cuda_array array, uint32_t flags) {
  davit_tensor tensor = 0;
  assert_ok(davit_cuda_array_import(&array, 0, flags, NULL, NULL, &tensor));
  return release_later(tensor);
}

static davit_cuda_array export_array(davit_tensor tensor, davit_stream stream) {
  davit_cuda_array array = {.struct_size = sizeof array};
  davit_borrow borrow = 0;
  assert_ok(davit_cuda_array_export(tensor, stream, &array, &borrow));
  assert_ok(davit_borrow_end(borrow));
  assert_true(array.version == 3 && array.has_stream && !array.has_mask);
  return array;
}

static void assert_refused(davit_cuda_array array, uint32_t flags, davit_code code,
                           const char *words) {
  int *releases = new_counter();
  davit_tensor tensor = 0;
  assert_error(davit_cuda_array_import(&array, 0, flags, count_call, releases, &tensor), code,
               words);
  assert_ok(davit_synchronize(0));
  assert_true(*releases == 0 && tensor == 0);
}

static davit_cuda_array matrix(void *data, int64_t rows, int64_t columns) {
  davit_cuda_array array = cuda_vector(data, "<i4", rows);
  array.rank = 2;
  array.shape[1] = columns;
  return array;
}

static davit_cuda_array strided(davit_cuda_array array, int64_t first, int64_t second) {
  array.has_strides = 1;
  array.strides[0] = first;
  array.strides[1] = second;
  return array;
}

TEST_EACH_GPU(a_cuda_array_of_any_version_is_shared_until_its_owner_is_released) {
  char *buffer = buffer_on(on, counting, sizeof counting);
  for (int32_t version = 0; version <= 3; ++version) {
    davit_cuda_array array = matrix(buffer, 2, 3);
    array.version = version;
    array.strides[0] = 77;
    int *releases = new_counter();
    davit_tensor tensor = 0;
    assert_ok(davit_cuda_array_import(&array, version % 2 ? on->device : 0, 0, count_call, releases,
                                      &tensor));
    const davit_tensor_info info = info_of(release_later(tensor));
    assert_true(info.address == buffer && info.device == on->device && !info.is_read_only);
    assert_true(info.strides[0] == 3 && info.strides[1] == 1);
    assert_tensor_bytes(tensor, counting);
    const davit_cuda_array back = export_array(tensor, 0);
    assert_true(back.data == buffer && back.rank == 2 && back.shape[0] == 2 && back.shape[1] == 3);
    assert_true(!back.has_strides && back.strides[0] == 12 && back.stream == LEGACY_STREAM);
    assert_int_equal(*releases, 0);
    assert_ok(davit_release(tensor));
    assert_ok(davit_synchronize(on->device));
    assert_int_equal(*releases, 1);
  }
}

TEST_EACH_GPU(a_cuda_arrays_strides_count_bytes) {
  char *buffer = buffer_on(on, counting, sizeof counting);
  const davit_cuda_array view = strided(matrix(buffer + 8, 2, 3), 16, -4);
  const davit_tensor tensor = import_array(view, 0);
  const davit_cuda_array back = export_array(tensor, 0);
  assert_true(info_of(tensor).strides[0] == 4 && info_of(tensor).strides[1] == -1);
  assert_true(back.data == buffer + 8 && back.has_strides);
  assert_true(back.strides[0] == 16 && back.strides[1] == -4);

  const uint32_t contiguous = DAVIT_CUDA_ARRAY_CONTIGUOUS;
  assert_refused(view, contiguous, DAVIT_ERROR_UNSUPPORTED, "strided view");
  import_array(strided(matrix(buffer, 2, 3), 12, 4), contiguous);
  import_array(strided(matrix(buffer, 1, 3), 7, 4), contiguous);
  davit_cuda_array scalar = cuda_vector(buffer + 20, "<i4", 0);
  scalar.rank = 0;
  assert_tensor_bytes(import_array(scalar, contiguous), counting + 5);
  if (can_check_kernel_values(on)) assert_tensor_bytes(tensor, ((int32_t[]){2, 1, 0, 6, 5, 4}));
}

TEST_EACH_GPU(each_typestr_goes_in_and_comes_out) {
  const struct {
    davit_dtype dtype;
    const char *written;
    const char *also_read;
  } types[] = {
      {DAVIT_BOOL, "|b1", "<b1"},      {DAVIT_INT8, "|i1", ">i1"},
      {DAVIT_INT16, "<i2", "=i2"},     {DAVIT_INT32, "<i4", "i4"},
      {DAVIT_INT64, "<i8", "|i8"},     {DAVIT_UINT8, "|u1", "<u1"},
      {DAVIT_UINT16, "<u2", "=u2"},    {DAVIT_UINT32, "<u4", "=u4"},
      {DAVIT_UINT64, "<u8", "=u8"},    {DAVIT_FLOAT16, "<f2", "=f2"},
      {DAVIT_FLOAT32, "<f4", "=f4"},   {DAVIT_FLOAT64, "<f8", "=f8"},
      {DAVIT_COMPLEX64, "<c8", "=c8"}, {DAVIT_COMPLEX128, "<c16", "=c16"},
  };
  char *buffer = buffer_on(on, counting, sizeof counting);
  for (int i = 0; i < COUNT_OF(types); ++i) {
    const davit_tensor tensor = import_array(cuda_vector(buffer, types[i].written, 3), 0);
    assert_int_equal(info_of(tensor).dtype, types[i].dtype);
    assert_string_equal(export_array(tensor, 0).typestr, types[i].written);
    assert_int_equal(info_of(import_array(cuda_vector(buffer, types[i].also_read, 3), 0)).dtype,
                     types[i].dtype);
  }
}

TEST_EACH_GPU(a_cuda_array_keeps_its_flag_and_its_kind_of_memory) {
  for (davit_memory memory = DAVIT_MEMORY_DEVICE; memory <= DAVIT_MEMORY_MANAGED; ++memory) {
    if (!supports(on, memory)) continue;
    davit_cuda_array array = export_array(new_words(on->device, memory, 4), 0);
    assert_false(array.is_read_only);
    array.is_read_only = 1;
    const davit_tensor tensor = import_array(array, 0);
    assert_true(info_of(tensor).memory == memory && info_of(tensor).device == on->device);
    assert_words(tensor, 4);
    assert_error(davit_tensor_fill(tensor, NULL, 0, 0), DAVIT_ERROR_READ_ONLY, "read-only");
    assert_true(export_array(new_slice(tensor, 1, 2), 0).is_read_only);
  }
}

TEST_EACH_GPU(an_empty_cuda_array_has_address_0_and_needs_no_query) {
  const davit_tensor live = new_words(on->device, DAVIT_MEMORY_DEFAULT, 0);
  const int64_t queries = stand_in() ? stand_in()->calls_to("cuPointerGetAttributes") : 0;
  const davit_cuda_array array = strided(matrix(NULL, 0, 3), 7, 7);
  davit_tensor tensor = 0;
  davit_tensor cast = 0;
  assert_ok(davit_cuda_array_import(&array, on->device, 0, NULL, NULL, &tensor));
  assert_int_equal(device_of(release_later(tensor)), on->device);
  assert_ok(davit_rng_bits(new_rng(tensor), tensor, NULL, 0));
  assert_ok(davit_tensor_to(tensor, 0, 0, DAVIT_FLOAT64, 0, 0, &cast));
  const davit_cuda_array back = export_array(release_later(cast), 0);
  assert_true(!back.data && back.shape[0] == 0 && back.shape[1] == 3);
  assert_null(export_array(new_slice(live, 7, 7), 0).data);
  assert_int_equal(info_of(import_array(array, 0)).memory, DAVIT_MEMORY_DEVICE);
  if (stand_in()) assert_int_equal(stand_in()->calls_to("cuPointerGetAttributes"), queries);
}

TEST(a_malformed_cuda_array_is_refused) {
  static int32_t data[8];
  const davit_code invalid = DAVIT_ERROR_INVALID_ARGUMENT;
  const davit_code unsupported = DAVIT_ERROR_UNSUPPORTED;
  const char *typestrs[] = {"", "<", "<f", "<f16", "<V2", "|O8", "<M8[ns]", "<i4 ", "<<i4", "<i04"};
  for (int i = 0; i < COUNT_OF(typestrs); ++i)
    assert_refused(cuda_vector(data, typestrs[i], 1), 0, unsupported, "typestr");
  assert_refused(cuda_vector(data, ">f4", 1), 0, unsupported, "big-endian");
  assert_refused(cuda_vector(data, NULL, 1), 0, invalid, "typestr is NULL");
  assert_refused(cuda_vector(data, "<f4", -2), 0, invalid, "negative");
  assert_refused(cuda_vector(NULL, "<f4", 1), 0, invalid, "NULL");
  assert_refused(cuda_vector((char *)data + 1, "<f8", 1), 0, invalid, "aligned");
  assert_refused(strided(matrix(data, 2, 2), 8, 6), 0, unsupported,
                 "multiple of the size of int32");
  assert_refused(strided(matrix(data, 3, 2), INT64_MAX - 3, 4), 0, DAVIT_ERROR_LIMIT, "overflows");
  assert_refused(strided(matrix(data, 3, 2), INT64_MIN, 4), 0, DAVIT_ERROR_LIMIT, "overflows");

  const davit_cuda_array good = matrix(data, 2, 2);
  assert_refused(good, 4, invalid, "flags");
  assert_refused(good, 0, test_device_count() > 1 ? invalid : DAVIT_ERROR_UNAVAILABLE, "");
  davit_cuda_array bad = good;
  bad.has_stream = 1;
  assert_refused(bad, 0, invalid, "stream is 0");
  bad.has_mask = 1;
  assert_refused(bad, 0, unsupported, "mask");
  bad.version = 4;
  assert_refused(bad, 0, unsupported, "version is 4");
  bad = good;
  bad.rank = -1;
  assert_refused(bad, 0, invalid, "rank is -1");
  bad.rank = DAVIT_MAX_RANK + 1;
  assert_refused(bad, 0, DAVIT_ERROR_LIMIT, "rank is 65");
  bad.struct_size = 16;
  assert_refused(bad, 0, invalid, "struct_size");
}

TEST_EACH_DEVICE(what_a_cuda_array_cannot_describe_is_not_exported) {
  davit_cuda_array array = {.struct_size = sizeof array};
  davit_borrow borrow = 0;
  const davit_tensor tensor = new_vector(on->device, DAVIT_BFLOAT16, 2, NULL);
  assert_error(davit_cuda_array_export(tensor, 0, &array, &borrow), DAVIT_ERROR_UNSUPPORTED,
               on->is_gpu ? "bfloat16" : "host memory");
  assert_error(davit_cuda_array_export(tensor, 0, &array, NULL), DAVIT_ERROR_INVALID_ARGUMENT, "");
  assert_true(borrow == 0 && array.version == 0);
}

TEST_TWO_GPUS(a_cuda_array_its_place_and_its_stream_must_agree) {
  davit_cuda_array array = cuda_vector(buffer_on(on, counting, sizeof counting), "<i4", 3);
  davit_tensor tensor = 0;
  assert_error(davit_cuda_array_import(&array, other->device, 0, NULL, NULL, &tensor),
               DAVIT_ERROR_CONTEXT_MISMATCH, on->id);
  array.has_stream = 1;
  array.stream = raw_stream(new_stream(other->device));
  assert_refused(array, 0, DAVIT_ERROR_CONTEXT_MISMATCH, "stream");
}

TEST_EACH_GPU(the_borrow_keeps_a_cuda_arrays_memory_and_stream) {
  const davit_tensor tensor = new_words(on->device, DAVIT_MEMORY_DEFAULT, 6);
  const davit_stream stream = new_stream(on->device);
  davit_cuda_array array = {.struct_size = sizeof array};
  davit_borrow borrow = 0;
  assert_ok(davit_cuda_array_export(tensor, stream, &array, &borrow));
  release_later(borrow);
  assert_ptr_equal(array.stream, raw_stream(stream));
  assert_ok(davit_release(stream));
  assert_ok(davit_tensor_free(tensor));
  assert_ok(davit_memory_trim(0, 0));
  assert_int_equal(words_equal_to(foreign_read(on->device, array.data, array.stream), 6), WORDS);
}

TEST_EACH_GPU(a_producers_stream_that_is_not_said_to_last_is_never_touched_again) {
  davit_cuda_array array = export_array(new_words(on->device, DAVIT_MEMORY_DEFAULT, 6), 0);
  array.stream = foreign_stream_create(on->device);
  const davit_tensor tensor = import_array(array, 0);
  foreign_stream_finish(array.stream);
  fill_words(tensor, 7, new_stream(on->device));
  assert_words(tensor, 7);
}
