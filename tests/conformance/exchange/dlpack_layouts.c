/* DLPack layouts, in both generations of its struct. */
#include "offers.h"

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

TEST_EACH_DEVICE(negative_strides_go_in_and_out_unchanged) {
  int32_t *values = (int32_t *)buffer_on(on, counting, sizeof counting);
  EACH_STRUCT(is_legacy) {
    const davit_tensor tensor =
        import(new_offer((DLTensor){values + 2, dl_device(on), 2, int32, (int64_t[]){2, 3},
                                    (int64_t[]){3, -1}, 0}),
               is_legacy);
    if (can_check_kernel_values(on)) assert_tensor_bytes(tensor, ((int32_t[]){2, 1, 0, 5, 4, 3}));
    const exported seen = look_at_export(tensor, 0, is_legacy);
    assert_true(seen.tensor.data == values + 2 && seen.strides[0] == 3 && seen.strides[1] == -1);
  }
}

TEST_EACH_DEVICE(gaps_transposes_and_repeats_are_followed) {
  char *buffer = buffer_on(on, counting, sizeof counting);
  DLTensor described = {buffer, dl_device(on), 2, int32, (int64_t[]){4, 3}, (int64_t[]){1, 4}, 0};
  const davit_tensor transposed = import(new_offer(described), false);
  described.shape = (int64_t[]){3, 2};
  described.strides = (int64_t[]){0, 1};
  const davit_tensor repeated = import(new_offer(described), false);
  described.strides = (int64_t[]){4, 1};
  const davit_tensor columns = import(new_offer(described), true);
  assert_int_equal(look_at_export(repeated, 0, false).strides[0], 0);
  assert_error(davit_tensor_fill(repeated, NULL, 0, 0), DAVIT_ERROR_INVALID_ARGUMENT, "overlaps");
  if (!can_check_kernel_values(on)) return;
  assert_tensor_bytes(transposed, ((int32_t[]){0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11}));
  assert_tensor_bytes(repeated, ((int32_t[]){0, 1, 0, 1, 0, 1}));
  assert_tensor_bytes(columns, ((int32_t[]){0, 1, 4, 5, 8, 9}));
  write_tensor(columns, (int32_t[]){-1, -2, -3, -4, -5, -6});
  assert_tensor_bytes(transposed, ((int32_t[]){-1, -3, -5, -2, -4, -6, 2, 6, 10, 3, 7, 11}));
}

TEST_EACH_DEVICE(an_address_need_only_suit_its_type) {
  enum { COUNT = 4096, ONE = 0x3c00 };
  uint16_t *halves = scratch(2 * (COUNT + 1));
  for (int i = 0; i <= COUNT; ++i) halves[i] = (uint16_t)(ONE + i % 1024);
  DLTensor described = {buffer_on(on, halves, 2 * (COUNT + 1)),
                        dl_device(on),
                        1,
                        {kDLFloat, 16, 1},
                        (int64_t[]){COUNT + 1},
                        NULL,
                        0};
  const davit_tensor whole = import(new_offer(described), false);
  described.shape[0] = COUNT;
  described.byte_offset = 2;
  const davit_tensor tail = import(new_offer(described), false);
  davit_tensor wide = 0;
  assert_tensor_bytes(tail, halves + 1);
  assert_ok(davit_tensor_to(tail, 0, 0, DAVIT_FLOAT32, 0, 0, &wide));
  const float *widened = read_tensor(release_later(wide));
  assert_ok(davit_tensor_fill(tail, &(double){2}, DAVIT_FLOAT64, 0));
  const uint16_t *filled = read_tensor(whole);
  assert_ok(davit_rng_uniform(new_rng(tail), tail, 0, 1, NULL, 0));
  const uint16_t *drawn = read_tensor(whole);
  if (!can_check_kernel_values(on)) return;
  const davit_tensor expected = new_vector(cpu_device(), DAVIT_FLOAT16, COUNT, NULL);
  assert_ok(davit_rng_uniform(new_rng(expected), expected, 0, 1, NULL, 0));
  assert_tensor_bytes(expected, drawn + 1);
  assert_true(filled[0] == ONE && drawn[0] == ONE);
  for (int i = 1; i <= COUNT; ++i)
    assert_true(widened[i - 1] == 1 + (float)(i % 1024) / 1024 && filled[i] == 0x4000);
}

TEST_EACH_GPU(a_negative_stride_that_was_divided_as_unsigned_is_restored) {
  const uint8_t *bytes = pattern(128, 1);
  char *buffer = buffer_on(on, bytes, 128);
  const DLDataType types[] = {
      {kDLUInt, 8, 1}, {kDLInt, 16, 1}, {kDLInt, 32, 1}, {kDLInt, 64, 1}, {kDLComplex, 128, 1}};
  for (int i = 0; i < COUNT_OF(types); ++i) {
    const uint64_t size = types[i].bits / 8U;
    int64_t stride = (int64_t)((0 - 2 * size) / size);
    const davit_tensor tensor = import(new_offer((DLTensor){buffer, dl_device(on), 1, types[i],
                                                            (int64_t[]){4}, &stride, 6 * size}),
                                       i % 2);
    assert_int_equal(info_of(tensor).strides[0], -2);
    if (!can_check_kernel_values(on)) continue;
    const uint8_t *values = read_tensor(tensor);
    for (uint64_t j = 0; j < 4; ++j)
      assert_memory_equal(values + j * size, bytes + (6 - 2 * j) * size, size);
  }
}

static davit_tensor reversed(davit_tensor tensor) {
  davit_tensor view = 0;
  assert_ok(davit_tensor_slice(tensor, 0, INT64_MAX, INT64_MIN, -1, &view));
  return release_later(view);
}

TEST_EACH_DEVICE(a_reversed_view_is_exported_as_a_copy_on_request) {
  const uint32_t flags = DAVIT_EXPORT_COPY_REVERSED;
  const davit_tensor forward = new_vector(on->device, DAVIT_INT32, 4, counting);
  davit_tensor guarded = 0;
  assert_ok(davit_tensor_view(forward, (int64_t[]){4}, (int64_t[]){-1}, 1, 3,
                              DAVIT_TENSOR_READ_ONLY, &guarded));
  release_later(guarded);
  const exported shared = look_at_export(forward, flags, false);
  assert_true(shared.tensor.data == info_of(forward).address && shared.flags == 0);
  assert_int_equal(look_at_export(guarded, flags, true).strides[0], 1);

  DLManagedTensorVersioned *managed = NULL;
  davit_tensor copy = 0;
  assert_ok(davit_dlpack_export(guarded, flags, 0, &managed));
  assert_true(managed->flags == DLPACK_FLAG_BITMASK_IS_COPIED &&
              managed->dl_tensor.strides[0] == 1);
  assert_ok(davit_dlpack_import(managed, 0, &copy));
  assert_int_not_equal(info_of(release_later(copy)).storage_id, info_of(forward).storage_id);
  if (can_check_kernel_values(on)) assert_tensor_bytes(copy, ((int32_t[]){3, 2, 1, 0}));
}

TEST(a_reversal_that_takes_no_step_is_neither_copied_nor_shown) {
  static int32_t values[3];
  const davit_tensor row = import(
      new_offer((DLTensor){values, on_cpu, 2, int32, (int64_t[]){1, 3}, (int64_t[]){-3, 1}, 0}),
      false);
  const exported seen = look_at_export(row, DAVIT_EXPORT_COPY_REVERSED, false);
  assert_true(seen.tensor.data == values && seen.flags == 0 && seen.strides[0] == 3);
  const davit_tensor empty = reversed(new_vector(cpu_device(), DAVIT_INT32, 0, NULL));
  assert_true(look_at_export(empty, 0, false).strides[0] >= 0);
}
