/* davit_tensor_fill. */
#include "shorthands.h"

#include <string.h>

TEST_EACH_DEVICE(a_fill_converts_its_value) {
  const davit_tensor bytes = empty_of(on->device, DAVIT_UINT8, SHAPE(3));
  assert_ok(davit_tensor_fill(bytes, &(double){300.5}, DAVIT_FLOAT64, 0));
  assert_values(bytes, uint8_t, 255, 255, 255);
  assert_ok(davit_tensor_fill(bytes, &(int64_t){300}, DAVIT_INT64, 0));
  assert_values(bytes, uint8_t, 44, 44, 44);
  const davit_tensor scalar = empty_of(on->device, DAVIT_FLOAT32, NULL, 0);
  assert_ok(davit_tensor_fill(scalar, &(uint16_t){0xC000}, DAVIT_FLOAT16, 0));
  assert_values(scalar, float, -2);
  const davit_tensor numbers = empty_of(on->device, DAVIT_COMPLEX128, SHAPE(2));
  assert_ok(davit_tensor_fill(numbers, (float[]){1, -2}, DAVIT_COMPLEX64, 0));
  if (can_check_kernel_values(on)) assert_values(numbers, double, 1, -2, 1, -2);
}

TEST_EACH_DEVICE(a_fill_writes_only_its_view) {
  const davit_tensor matrix = counting(on->device, SHAPE(3, 4));
  const davit_tensor view = sliced(sliced(matrix, 0, 2, INT64_MIN, -2), 1, 1, 4, 2);
  assert_ok(davit_tensor_fill(permuted(view, AXES(1, 0)), I32(-1), DAVIT_INT32, 0));
  if (can_check_kernel_values(on))
    assert_values(matrix, int32_t, 0, -1, 2, -1, 4, 5, 6, 7, 8, -1, 10, -1);
}

static void check_element_fill(const test_device *on, davit_dtype dtype, int64_t size, int64_t step,
                               const uint8_t *value) {
  const int64_t count = 300;
  uint8_t *expected = pattern((count + 1) * size, 2);
  const davit_tensor all = new_vector(on->device, dtype, count + 1, expected);
  assert_ok(davit_tensor_fill(sliced(all, 0, 1, count, step), value, dtype, 0));
  for (int64_t i = 1; i < count; i += step)
    for (int64_t at = 0; at < size; ++at) expected[i * size + at] = value ? value[at] : 0;
  if (can_check_kernel_values(on)) assert_tensor_bytes(all, expected);
}

TEST_EACH_DEVICE(elements_of_any_size_are_filled_and_cleared) {
  const int lanes[] = {1, 2, 3, 8, 12, 16, 32, 37, 272};
  for (int i = 0; i < COUNT_OF(lanes); ++i) {
    const davit_dtype dtype = WITH_LANES(DAVIT_UINT8, lanes[i]);
    uint8_t *repeating = scratch(lanes[i]);
    for (int at = 0; at < lanes[i]; ++at) repeating[at] = (uint8_t)(1 + at % 4);
    for (int step = 1; step <= 2; ++step) {
      check_element_fill(on, dtype, lanes[i], step, pattern(lanes[i], 1));
      check_element_fill(on, dtype, lanes[i], step, repeating);
      check_element_fill(on, dtype, lanes[i], step, NULL);
    }
  }
}

TEST_EACH_DEVICE(a_type_narrower_than_a_byte_is_cleared) {
  const davit_tensor bytes = new_vector(on->device, DAVIT_UINT8, 4, (uint8_t[]){1, 2, 3, 4});
  const davit_tensor nibbles = sliced(reinterpreted(bytes, FLOAT4_E2M1FN), 0, 2, 6, 1);
  assert_ok(davit_tensor_fill(nibbles, NULL, DAVIT_DTYPE_SAME, 0));
  assert_values(bytes, uint8_t, 1, 0, 0, 4);
}

TEST_EACH_DEVICE(a_fill_reads_its_value_at_once_from_any_address) {
  const davit_tensor tensor = empty_of(on->device, DAVIT_FLOAT64, SHAPE(3));
  const davit_stream stream = new_stream(on->device);
  char *value = memcpy((char *)scratch(9) + 1, &(int64_t){-5}, 8);
  delay_stream(on->device, stream);
  assert_ok(davit_tensor_fill(tensor, value, DAVIT_INT64, stream));
  memset(value, 0, 8);
  if (can_check_kernel_values(on)) assert_values(tensor, double, -5, -5, -5);
}

TEST_EACH_DEVICE(bad_fills_are_refused) {
  const davit_tensor three = counting(on->device, SHAPE(3));
  assert_error(davit_tensor_fill(read_only(three), NULL, DAVIT_INT32, 0), DAVIT_ERROR_READ_ONLY,
               "");
  assert_error(davit_tensor_fill(strided(three, SHAPE(2, 2), I64(1, 1), 0), I32(7), DAVIT_INT32, 0),
               DAVIT_ERROR_INVALID_ARGUMENT, "overlap");
  assert_error(davit_tensor_fill(three, I32(7), 0x120ff, 0), DAVIT_ERROR_UNSUPPORTED, "");
  assert_values(three, int32_t, 0, 1, 2);
}
