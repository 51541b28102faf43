#include "shorthands.h"

#include <stdio.h>

davit_tensor empty_of(davit_place place, davit_dtype dtype, const int64_t *shape, int32_t rank) {
  return new_tensor(place, DAVIT_MEMORY_DEFAULT, dtype, shape, rank);
}

davit_tensor counting(davit_place place, const int64_t *shape, int32_t rank) {
  const davit_tensor tensor = empty_of(place, DAVIT_INT32, shape, rank);
  const davit_tensor_info info = info_of(tensor);
  int32_t *values = scratch(info.byte_count);
  for (int32_t i = 0; i < info.element_count; ++i) values[i] = i;
  write_tensor(tensor, values);
  return tensor;
}

davit_tensor sliced(davit_tensor tensor, int32_t axis, int64_t start, int64_t stop, int64_t step) {
  davit_tensor view = 0;
  assert_ok(davit_tensor_slice(tensor, axis, start, stop, step, &view));
  return release_later(view);
}

davit_tensor indexed(davit_tensor tensor, int32_t axis, int64_t index) {
  davit_tensor view = 0;
  assert_ok(davit_tensor_index(tensor, axis, index, &view));
  return release_later(view);
}

davit_tensor permuted(davit_tensor tensor, const int32_t *axes, int32_t rank) {
  davit_tensor view = 0;
  assert_ok(davit_tensor_permute(tensor, axes, rank, &view));
  return release_later(view);
}

davit_tensor reshaped(davit_tensor tensor, const int64_t *shape, int32_t rank) {
  davit_tensor view = 0;
  assert_ok(davit_tensor_reshape(tensor, shape, rank, &view));
  return release_later(view);
}

davit_tensor broadcast(davit_tensor tensor, const int64_t *shape, int32_t rank) {
  davit_tensor view = 0;
  assert_ok(davit_tensor_broadcast(tensor, shape, rank, &view));
  return release_later(view);
}

davit_tensor reinterpreted(davit_tensor tensor, davit_dtype dtype) {
  davit_tensor view = 0;
  assert_ok(davit_tensor_reinterpret(tensor, dtype, &view));
  return release_later(view);
}

davit_tensor strided(davit_tensor tensor, const int64_t *shape, int32_t rank,
                     const int64_t *strides, int64_t offset) {
  davit_tensor view = 0;
  assert_ok(davit_tensor_view(tensor, shape, strides, rank, offset, 0, &view));
  return release_later(view);
}

davit_tensor read_only(davit_tensor tensor) {
  const davit_tensor_info info = info_of(tensor);
  davit_tensor view = 0;
  assert_ok(davit_tensor_view(tensor, info.shape, info.strides, info.rank, 0,
                              DAVIT_TENSOR_READ_ONLY, &view));
  return release_later(view);
}

davit_tensor moved(davit_tensor tensor, davit_place place, davit_dtype dtype, uint32_t flags) {
  davit_tensor result = 0;
  assert_ok(davit_tensor_to(tensor, place, DAVIT_MEMORY_DEFAULT, dtype, flags, 0, &result));
  return release_later(result);
}

int64_t distance(davit_tensor base, davit_tensor view) {
  return (intptr_t)info_of(view).address - (intptr_t)info_of(base).address;
}

bool share_storage(davit_tensor first, davit_tensor second) {
  return info_of(first).storage_id == info_of(second).storage_id;
}

bool can_check_both(const test_device *first, const test_device *second) {
  return can_check_kernel_values(first) && can_check_kernel_values(second);
}

void check_axes(davit_tensor tensor, bool strides, const int64_t *expected, int32_t rank,
                const char *file, int line) {
  const davit_tensor_info info = info_of(tensor);
  _assert_memory_equal(&info.rank, &rank, sizeof rank, file, line);
  _assert_memory_equal(strides ? info.strides : info.shape, expected,
                       (size_t)rank * sizeof *expected, file, line);
}

void check_values(davit_tensor tensor, const void *expected, size_t bytes, const char *file,
                  int line) {
  const size_t byte_count = (size_t)info_of(tensor).byte_count;
  _assert_memory_equal(&byte_count, &bytes, sizeof bytes, file, line);
  harness_assert_tensor_bytes(tensor, expected, file, line);
}

void check_error_gives(davit_error *error, davit_code code, const char *first, const char *second,
                       const char *call, const char *file, int line) {
  char message[1024];
  snprintf(message, sizeof message, "%s", davit_error_message(error));
  harness_assert_error(error, code, first, call, file, line);
  harness_assert_contains(message, second, file, line);
}
