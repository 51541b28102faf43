/* Arrow columns as tensors. */
#include "columns.h"

static column *counting_column(const test_device *device) {
  return new_column(device, "i", buffer_on(device, counting, sizeof counting), COUNT_OF(counting));
}

static column *sliced(column *whole, int64_t offset, int64_t length) {
  whole->device.array.offset = offset;
  whole->device.array.length = length;
  return whole;
}

TEST_EACH_DEVICE(a_primitive_column_is_shared_from_its_offset_and_released_once) {
  const char *formats[] = {"c", "C", "s", "S", "i", "I", "l", "L", "e", "f", "g"};
  const davit_dtype dtypes[] = {DAVIT_INT8,    DAVIT_UINT8,   DAVIT_INT16,  DAVIT_UINT16,
                                DAVIT_INT32,   DAVIT_UINT32,  DAVIT_INT64,  DAVIT_UINT64,
                                DAVIT_FLOAT16, DAVIT_FLOAT32, DAVIT_FLOAT64};
  const char *bytes = pattern(64, 1);
  char *buffer = buffer_on(on, bytes, 64);
  for (int i = 0; i < COUNT_OF(formats); ++i) {
    column *offered = sliced(new_column(on, formats[i], buffer, 8), 3, 5);
    const davit_tensor tensor = import_column(offered, 0);
    const davit_tensor_info info = info_of(tensor);
    const int64_t skipped = 3 * info.byte_count / 5;
    assert_true(info.dtype == dtypes[i] && info.device == on->device);
    assert_ptr_equal(info.address, buffer + skipped);
    assert_shape(tensor, 5);
    assert_tensor_bytes(tensor, bytes + skipped);
    assert_error(davit_tensor_fill(tensor, NULL, 0, 0), DAVIT_ERROR_READ_ONLY, "read-only");
    /* The array has been moved, so the caller's struct is free for another use. */
    memset(&offered->device, 0xee, sizeof offered->device);
    assert_int_equal(offered->releases, 0);
    assert_ok(davit_release(tensor));
    assert_ok(davit_synchronize(on->device));
    assert_int_equal(offered->releases, 1);
  }
}

TEST(a_plain_arrow_array_is_in_host_memory) {
  column *offered = sliced(counting_column(test_device_at(0)), 2, 4);
  struct ArrowArray *array = &offered->device.array;
  davit_tensor tensor = 0;
  assert_error(davit_arrow_import_host(&offered->schema, array, 2, &tensor),
               DAVIT_ERROR_INVALID_ARGUMENT, "flags");
  assert_ok(davit_arrow_import_host(&offered->schema, array, 0, &tensor));
  assert_tensor_bytes(tensor, counting + 2);
  assert_true(!array->release && info_of(tensor).memory == DAVIT_MEMORY_HOST);
  assert_ok(davit_release(tensor));
  assert_int_equal(offered->releases, 1);
}

TEST_EACH_DEVICE(each_level_of_lists_adds_an_axis_and_its_own_offset) {
  column *pairs = sliced(new_lists(sliced(counting_column(on), 1, 11), "+w:2", 5), 1, 4);
  column *rows = sliced(new_lists(pairs, "+w:2", 2), 1, 1);
  const davit_tensor tensor = import_column(rows, 0);
  assert_shape(tensor, 1, 2, 2);
  assert_tensor_bytes(tensor, counting + 7);
  assert_ok(davit_release(tensor));
  assert_ok(davit_synchronize(on->device));
  assert_true(rows->releases == 1 && pairs->releases == 0);
}

TEST_EACH_DEVICE(logical_axis_i_is_physical_axis_permutation_i) {
  column *offered =
      new_lists(new_column(on, "C", buffer_on(on, pattern(72, 1), 72), 72), "+w:24", 3);
  as_tensors(sliced(offered, 1, 2), "{\"shape\":[2,3,4],\"permutation\":[2,0,1]}");
  const davit_tensor tensor = import_column(offered, 0);
  const davit_tensor_info info = info_of(tensor);
  assert_shape(tensor, 2, 4, 2, 3);
  assert_memory_equal(info.strides, ((int64_t[]){24, 1, 12, 4}), 4 * sizeof(int64_t));
  assert_ptr_equal(info.address, (const char *)offered->child_array->buffers[1] + 24);
}

TEST(tensor_metadata_is_any_json_that_has_a_shape) {
  const char *spellings[] = {
      "{\"shape\":[2,3]}",
      " {\n\t\"shape\" : [ 2 , 3 ] ,\r\"permutation\" : [0,1] } ",
      "{\"dim_names\":[\"shape\",\"\\\"]}\\\\\"],\"shape\":[2,3],\"permutation\":null}",
      "{\"sh\\u0061pe\":[2,3],\"dim_names\":[\"\\u00e9\",\"\xc3\xa9\\n\"]}",
      "{\"later\":{\"shape\":[6],\"a\":[true,false,null,-0.5e+3,{},[]]},\"shape\":[2,3]}",
  };
  for (int i = 0; i < COUNT_OF(spellings); ++i) {
    column *lists = new_lists(counting_column(test_device_at(0)), "+w:6", 2);
    const davit_tensor tensor = import_column(as_tensors(lists, spellings[i]), 0);
    assert_shape(tensor, 2, 2, 3);
    assert_tensor_bytes(tensor, counting);
  }
  column *scalars = new_lists(counting_column(test_device_at(0)), "+w:1", 12);
  assert_shape(import_column(as_tensors(scalars, "{\"shape\":[]}"), 0), 12);
  column *unknown = new_lists(counting_column(test_device_at(0)), "+w:6", 2);
  assert_shape(import_column(with_extension(unknown, "other.matrix", "no JSON"), 0), 2, 6);
}

TEST_EACH_DEVICE(an_empty_column_needs_no_buffer) {
  const davit_tensor no_rows = import_column(sliced(new_column(on, "g", NULL, 0), 5, 0), 0);
  assert_shape(no_rows, 0);
  assert_int_equal(device_of(no_rows), on->device);
  column *lists = new_lists(new_column(on, "f", NULL, 0), "+w:0", 4);
  assert_shape(import_column(as_tensors(lists, "{\"shape\":[3,0]}"), 0), 4, 3, 0);
  const davit_tensor no_bits = import_column(new_column(on, "b", NULL, 0), DAVIT_ARROW_MAY_COPY);
  assert_true(info_of(no_bits).dtype == DAVIT_BOOL && device_of(no_bits) == on->device);
}

TEST_EACH_DEVICE(bit_packed_booleans_are_unpacked_by_a_copy_or_refused) {
  const uint8_t bits[] = {0xff, 0x6d, 0xe9};
  const uint8_t expected[] = {1, 0, 1, 1, 0, 1, 0, 0, 1, 0, 1};
  column *offered = sliced(new_column(on, "b", buffer_on(on, bits, sizeof bits), 24), 11, 11);
  assert_column_refused(offered, 0, DAVIT_ERROR_UNSUPPORTED, "bit-packed");
  const davit_tensor tensor = import_column(offered, DAVIT_ARROW_MAY_COPY);
  assert_true(info_of(tensor).dtype == DAVIT_BOOL && device_of(tensor) == on->device);
  assert_shape(tensor, 11);
  assert_tensor_bytes(tensor, expected);
  assert_ok(davit_synchronize(on->device));
  assert_int_equal(offered->releases, 1);

  column *rows = new_lists(sliced(new_column(on, "b", offered->buffers[1], 24), 7, 16), "+w:4", 4);
  const davit_tensor matrix = import_column(sliced(rows, 1, 2), DAVIT_ARROW_MAY_COPY);
  assert_shape(matrix, 2, 4);
  assert_tensor_bytes(matrix, expected);
}

TEST_EACH_DEVICE(booleans_of_a_byte_each_are_shared) {
  char *buffer = buffer_on(on, "\1\0\1", 3);
  column *offered = with_extension(new_column(on, "c", buffer, 3), "arrow.bool8", "");
  const davit_tensor_info info = info_of(import_column(offered, 0));
  assert_true(info.dtype == DAVIT_BOOL && info.address == buffer);
}

TEST_EACH_DEVICE(misaligned_values_are_copied_or_refused) {
  const char *bytes = pattern(64, 2);
  char *buffer = buffer_on(on, bytes, 64);
  column *offered = sliced(new_column(on, "g", buffer + 1, 7), 1, 6);
  assert_column_refused(offered, 0, DAVIT_ERROR_INVALID_ARGUMENT, "aligned");
  assert_tensor_bytes(import_column(offered, DAVIT_ARROW_MAY_COPY), bytes + 9);
  const davit_tensor aligned = import_column(new_column(on, "g", buffer, 8), DAVIT_ARROW_MAY_COPY);
  assert_ptr_equal(info_of(aligned).address, buffer);
}

/* Of the twelve values, 2 and 10 are null. */
static column *with_nulls(const test_device *device, int64_t null_count) {
  column *made = counting_column(device);
  made->buffers[0] = buffer_on(device, (uint8_t[]){0xfb, 0x0b}, 2);
  made->device.array.null_count = null_count;
  return made;
}

TEST_EACH_DEVICE(nulls_are_refused_by_name_and_counted_where_the_count_is_not_given) {
  const davit_code code = DAVIT_ERROR_UNSUPPORTED;
  column *named = with_nulls(on, 2);
  named->schema.name = "price";
  assert_column_refused(named, DAVIT_ARROW_MAY_COPY, code, "the column \"price\" has 2 nulls");
  assert_column_refused(with_nulls(on, -1), 0, code, "the array has 2 nulls");
  assert_column_refused(sliced(with_nulls(on, -1), 2, 8), 0, code, "has 1 null,");
  assert_column_refused(sliced(with_nulls(on, -1), 10, 1), 0, code, "has 1 null,");
  assert_tensor_bytes(import_column(sliced(with_nulls(on, -1), 3, 7), 0), counting + 3);
  assert_tensor_bytes(import_column(sliced(with_nulls(on, -1), 3, 5), 0), counting + 3);
  column *no_bitmap = counting_column(on);
  no_bitmap->device.array.null_count = -1;
  import_column(no_bitmap, 0);
}

TEST_EACH_DEVICE(nulls_in_a_child_matter_only_within_the_rows) {
  column *inside = sliced(new_lists(with_nulls(on, 2), "+w:3", 4), 1, 3);
  assert_column_refused(inside, 0, DAVIT_ERROR_UNSUPPORTED, "has 1 null,");
  assert_tensor_bytes(import_column(sliced(inside, 1, 2), 0), counting + 3);
}

TEST_EACH_GPU(a_pinned_or_managed_column_keeps_its_kind) {
  for (davit_memory memory = DAVIT_MEMORY_PINNED; memory <= DAVIT_MEMORY_MANAGED; ++memory) {
    if (!supports(on, memory)) continue;
    void *address = info_of(new_words(on->device, memory, 3)).address;
    column *offered = new_column(on, "I", address, WORDS);
    offered->device.device_type =
        memory == DAVIT_MEMORY_PINNED ? ARROW_DEVICE_CUDA_HOST : ARROW_DEVICE_CUDA_MANAGED;
    const davit_tensor tensor = import_column(offered, 0);
    assert_true(info_of(tensor).memory == memory && info_of(tensor).address == address);
    assert_words(tensor, 3);
  }
}

TEST_EACH_DEVICE(a_column_becomes_a_dlpack_tensor_and_a_column_again) {
  column *offered = as_tensors(new_lists(counting_column(on), "+w:6", 2), "{\"shape\":[2,3]}");
  DLManagedTensorVersioned *managed = NULL;
  davit_tensor tensor = import_column(offered, 0);
  assert_ok(davit_dlpack_export(tensor, 0, 0, &managed));
  assert_ok(davit_release(tensor));
  assert_true(managed->flags == DLPACK_FLAG_BITMASK_READ_ONLY && managed->dl_tensor.ndim == 3);
  assert_ok(davit_dlpack_import(managed, 0, &tensor));
  struct ArrowSchema schema;
  struct ArrowDeviceArray array;
  assert_ok(davit_arrow_export(tensor, 0, 0, &schema, &array));
  assert_ok(davit_release(tensor));
  assert_ptr_equal(array.array.children[0]->buffers[1], offered->child_array->buffers[1]);
  assert_ok(davit_synchronize(0));
  assert_int_equal(offered->releases, 0);
  schema.release(&schema);
  array.array.release(&array.array);
  assert_ok(davit_synchronize(0));
  assert_int_equal(offered->releases, 1);
}
