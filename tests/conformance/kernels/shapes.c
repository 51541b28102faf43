/* Grids, blocks and shared memory. */
#include "support.h"

#include <stdio.h>

static void assert_refused(davit_kernel kernel, const davit_launch_shape *shape, const char *limit,
                           int64_t value) {
  char expected[128];
  snprintf(expected, sizeof expected, "%s is %lld", limit, (long long)value);
  assert_error(davit_kernel_launch(kernel, shape, NULL, 0, 0), DAVIT_ERROR_LIMIT, expected);
}

TEST_EACH_GPU(all_six_dimensions_reach_the_kernel) {
  const uint32_t expected[6] = {2, 3, 4, 5, 6, 7};
  const davit_tensor out = new_vector(on->device, DAVIT_UINT32, 6, (uint32_t[6]){0});
  const davit_launch_shape shape = {sizeof shape, {2, 3, 4}, {5, 6, 7}, 8};
  assert_ok(LAUNCH(sample_kernel(on->device, "dimensions"), &shape, 0, writes(out)));
  if (kernels_run_on(on)) {
    assert_tensor_bytes(out, expected);
    return;
  }
  assert_memory_equal(last_launch()->grid, shape.grid, sizeof shape.grid);
  assert_memory_equal(last_launch()->block, shape.block, sizeof shape.block);
  assert_int_equal(last_launch()->shared_bytes, 8);
}

TEST_EACH_GPU(each_limit_is_named) {
  const davit_kernel kernel = sample_kernel(on->device, "nothing");
  const davit_device_info gpu = device_info_of(on->device);
  char limit[64];
  for (int axis = 0; axis < 3; ++axis) {
    davit_launch_shape *shape = line_of(1, 1);
    shape->grid[axis] = gpu.max_grid[axis] + 1;
    snprintf(limit, sizeof limit, "max_grid[%d] of %s", axis, on->id);
    assert_refused(kernel, shape, limit, gpu.max_grid[axis]);
    shape->grid[axis] = 0;
    assert_error(davit_kernel_launch(kernel, shape, NULL, 0, 0), DAVIT_ERROR_INVALID_ARGUMENT,
                 "is 0, but must be at least 1");

    shape = line_of(1, 1);
    shape->block[axis] = gpu.max_block[axis];
    assert_ok(davit_kernel_launch(kernel, shape, NULL, 0, 0));
    /* Its low 32 bits alone would be a fine size. */
    shape->block[axis] = (INT64_C(1) << 32) + 1;
    snprintf(limit, sizeof limit, "max_block[%d] of %s", axis, on->id);
    assert_refused(kernel, shape, limit, gpu.max_block[axis]);
  }
  snprintf(limit, sizeof limit, "max_threads_per_block of %s", on->id);
  assert_refused(kernel,
                 &(davit_launch_shape){sizeof(davit_launch_shape), {1, 1, 1}, {64, 64, 1}, 0},
                 limit, gpu.max_threads_per_block);
  assert_refused(sample_kernel(on->device, "reverse"), line_of(1, 65),
                 "max_threads_per_block of kernel \"reverse\"", 64);
  assert_error(davit_kernel_launch(kernel, NULL, NULL, 0, 0), DAVIT_ERROR_INVALID_ARGUMENT,
               "shape");
}

TEST_EACH_GPU(all_of_the_shared_memory_can_be_used) {
  enum { MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97 };
  const davit_kernel kernel = sample_kernel(on->device, "reverse");
  const davit_kernel_info info = kernel_info_of(kernel);
  int64_t all = 0;
  assert_ok(davit_device_get_attribute(on->device, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &all));
  assert_int_equal(info.static_shared_bytes, 256);
  assert_int_equal(info.max_shared_bytes, all - 256);
  assert_true(info.registers > 0);

  davit_launch_shape *shape = line_of(1, 64);
  shape->shared_bytes = info.max_shared_bytes + 1;
  assert_refused(kernel, shape, "max_shared_bytes of kernel \"reverse\"", info.max_shared_bytes);
  shape->shared_bytes = -1;
  assert_error(davit_kernel_launch(kernel, shape, NULL, 0, 0), DAVIT_ERROR_INVALID_ARGUMENT,
               "shared_bytes is -1");

  const int64_t count = info.max_shared_bytes / 4;
  const uint32_t *words = pattern(4 * count, 1);
  const davit_tensor tensor = new_vector(on->device, DAVIT_UINT32, count, words);
  assert_ok(davit_kernel_suggest_shape(kernel, 32, info.max_shared_bytes, shape));
  assert_int_equal(shape->shared_bytes, info.max_shared_bytes);
  assert_ok(LAUNCH(kernel, shape, 0, writes(tensor), integer(DAVIT_INT32, count)));
  if (!can_check_kernel_values(on)) return;
  const uint32_t *reversed = read_tensor(tensor);
  for (int64_t i = 0; i < count; ++i) assert_int_equal(reversed[i], words[count - 1 - i]);
}

TEST_EACH_GPU(a_suggested_shape_covers_the_count_in_whole_warps) {
  const int64_t counts[] = {0, 1, 33, 5000, 1000003, INT64_C(1) << 33};
  const davit_device_info gpu = device_info_of(on->device);
  const davit_kernel kernels[] = {sample_kernel(on->device, "add"),
                                  sample_kernel(on->device, "reverse")};
  for (int k = 0; k < COUNT_OF(kernels); ++k) {
    for (int i = 0; i < COUNT_OF(counts); ++i) {
      const davit_launch_shape *shape = shape_for(kernels[k], counts[i]);
      const int64_t threads = shape->block[0];
      assert_int_equal(threads % gpu.warp_size, 0);
      assert_true(threads <= kernel_info_of(kernels[k]).max_threads_per_block);
      assert_int_equal(shape->grid[0], counts[i] == 0 ? 1 : (counts[i] + threads - 1) / threads);
      assert_int_equal(shape->grid[1] * shape->grid[2] * shape->block[1] * shape->block[2], 1);
    }
  }
  assert_true(shape_for(kernels[0], 32 * (int64_t)gpu.multiprocessors)->grid[0] ==
              gpu.multiprocessors);
  assert_true(shape_for(kernels[0], GIB)->block[0] >= 128);
  assert_error(davit_kernel_suggest_shape(kernels[0], INT64_MAX, 0, line_of(0, 0)),
               DAVIT_ERROR_LIMIT, "max_grid[0]");
  assert_error(davit_kernel_suggest_shape(kernels[0], -1, 0, line_of(0, 0)),
               DAVIT_ERROR_INVALID_ARGUMENT, "count is -1");
  assert_error(davit_kernel_suggest_shape(kernels[0], 1, GIB, line_of(0, 0)), DAVIT_ERROR_LIMIT,
               "max_shared_bytes");
}

TEST_EACH_GPU(clamping_keeps_to_the_device_or_the_kernel) {
  const davit_device_info gpu = device_info_of(on->device);
  const davit_launch_shape wanted = {sizeof wanted, {INT64_MAX, -5, GIB}, {32, 20, 9}, GIB};
  const davit_launch_shape for_device = {sizeof wanted,
                                         {gpu.max_grid[0], 1, gpu.max_grid[2]},
                                         {32, 20, 1},
                                         gpu.shared_bytes_per_block};
  davit_launch_shape shape = wanted;
  assert_ok(davit_launch_shape_clamp(on->device, &shape, &shape));
  assert_memory_equal(&shape, &for_device, sizeof shape);

  const davit_kernel kernel = sample_kernel(on->device, "reverse");
  assert_ok(davit_launch_shape_clamp(kernel, &wanted, &shape));
  assert_memory_equal(shape.block, ((int64_t[]){32, 2, 1}), sizeof shape.block);
  assert_int_equal(shape.shared_bytes, kernel_info_of(kernel).max_shared_bytes);

  const davit_launch_shape fitting = {sizeof fitting, {7, 8, 9}, {4, 4, 4}, 100};
  assert_ok(davit_launch_shape_clamp(kernel, &fitting, &shape));
  assert_memory_equal(&shape, &fitting, sizeof shape);
}
