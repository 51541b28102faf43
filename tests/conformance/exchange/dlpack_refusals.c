/* Malformed DLPack descriptors. */
#include "offers.h"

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
  const davit_code limit = DAVIT_ERROR_LIMIT;
  assert_refused((DLTensor){data, {kDLMetal, 0}, 1, int32, four, NULL, 0}, unsupported, "8");
  assert_refused((DLTensor){data, on_cpu, 1, {99, 8, 1}, four, NULL, 0}, unsupported, "99");
  assert_refused((DLTensor){data, on_cpu, 1, {17, 8, 1}, four, NULL, 0}, unsupported, "17");
  assert_refused((DLTensor){data, on_cpu, 1, {kDLInt, 32, 0}, four, NULL, 0}, unsupported, "");
  assert_refused((DLTensor){data, on_cpu, -1, int32, four, NULL, 0}, invalid, "-1");
  assert_refused((DLTensor){data, on_cpu, 65, int32, four, NULL, 0}, limit, "65");
  assert_refused((DLTensor){data, on_cpu, 1, int32, NULL, NULL, 0}, invalid, "NULL");
  assert_refused((DLTensor){data, on_cpu, 1, int32, (int64_t[]){-4}, NULL, 0}, invalid, "-4");
  assert_refused((DLTensor){NULL, on_cpu, 1, int32, four, NULL, 0}, invalid, "NULL");
  assert_refused((DLTensor){NULL, on_cpu, 1, int32, four, NULL, 16}, invalid, "NULL");
  assert_refused((DLTensor){data, on_cpu, 1, int32, four, NULL, 1}, invalid, "align");
  assert_refused((DLTensor){data, on_cpu, 1, int32, four, NULL, UINT64_MAX - 3}, limit, "offset");
  assert_refused((DLTensor){data, on_cpu, 2, int32, (int64_t[]){INT64_MAX, 2}, NULL, 0}, limit, "");
  assert_refused((DLTensor){data, on_cpu, 1, int32, four, (int64_t[]){INT64_MIN}, 0}, limit, "");
  assert_refused((DLTensor){data, {kDLCUDA, 0}, 1, int32, four, (int64_t[]){INT64_MAX}, 0}, limit,
                 "strides");
  assert_refused((DLTensor){data, on_cpu, 1, int32, four, (int64_t[]){-(INT64_C(1) << 58)}, 0},
                 invalid, "address space");
  /* Only a GPU's memory can be CuPy's, whose strides look like this. */
  assert_refused(
      (DLTensor){data, on_cpu, 1, {kDLInt, 64, 1}, four, (int64_t[]){(INT64_C(1) << 61) - 1}, 0},
      limit, "");
  assert_refused((DLTensor){data, {kDLCUDA, 0}, 1, int32, four, NULL, 0},
                 test_device_count() > 1 ? invalid : DAVIT_ERROR_UNAVAILABLE, "");
}

TEST(a_version_is_taken_if_all_that_it_says_is_understood) {
  static int32_t value;
  const davit_code unsupported = DAVIT_ERROR_UNSUPPORTED;
  offer *offered = new_offer((DLTensor){&value, on_cpu, 0, int32, NULL, NULL, 0});
  davit_tensor tensor = 0;
  assert_error(try_import(offered, false, NULL), DAVIT_ERROR_INVALID_ARGUMENT, "NULL");
  for (uint32_t major = 0; major <= 2; major += 2) {
    offered->versioned.version = (DLPackVersion){major, 0};
    assert_error(try_import(offered, false, &tensor), unsupported, "major version");
  }
  offered->versioned.version = (DLPackVersion){1, 99};
  offered->versioned.flags = 8;
  assert_error(try_import(offered, false, &tensor), unsupported, "flags is 0x8");
  assert_int_equal(offered->deletions, 0);
  offered->versioned.flags = DLPACK_FLAG_BITMASK_IS_COPIED;
  assert_ok(davit_release(import(offered, false)));
  assert_int_equal(offered->deletions, 1);
}

TEST(elements_narrower_than_a_byte_must_be_packed_and_contiguous) {
  static uint8_t bytes[4] = {0x21, 0x43, 0x05};
  DLTensor nibbles = {bytes, on_cpu, 1, {kDLFloat4_e2m1fn, 4, 1}, (int64_t[]){5}, NULL, 0};
  offer *offered = new_offer(nibbles);
  assert_int_equal(info_of(import(offered, true)).byte_count, 3);
  davit_tensor tensor = 0;
  offered->versioned.flags = DLPACK_FLAG_BITMASK_IS_SUBBYTE_TYPE_PADDED;
  assert_error(try_import(offered, false, &tensor), DAVIT_ERROR_UNSUPPORTED, "padded");
  nibbles.strides = (int64_t[]){2};
  assert_refused(nibbles, DAVIT_ERROR_UNSUPPORTED, "contiguous");
}
