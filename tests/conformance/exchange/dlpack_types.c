/* DLPack keeps the type, the read-only flag and the kind of memory. */
#include "offers.h"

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
