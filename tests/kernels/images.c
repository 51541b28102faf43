/* The files that nvcc makes, whole and cut short. DAVIT_SAMPLES names them, less the suffix. */
#include "support.h"

#include <stdio.h>
#include <stdlib.h>

static davit_module load_file(davit_place place, const char *suffix) {
  char path[4096];
  snprintf(path, sizeof path, "%s.%s", getenv("DAVIT_SAMPLES"), suffix);
  davit_module module = 0;
  davit_error *error = davit_module_load_file(place, path, &module);
  if (*suffix == 'c' && davit_error_code(error) == DAVIT_ERROR_UNSUPPORTED) {
    assert_error(error, DAVIT_ERROR_UNSUPPORTED, "no code for cuda:");
    skip_because("the cubin is for another GPU");
  }
  assert_ok(error);
  return release_later(module);
}

static void run_from_file_and_memory(const test_device *on, const char *suffix) {
  davit_module modules[2] = {load_file(on->device, suffix)};
  int64_t length = 0;
  const uint8_t *image = image_of(modules[0], &length);
  /* At an odd address, which the driver itself would not take. */
  uint8_t *shifted = (uint8_t *)scratch(length + 1) + 1;
  for (int64_t i = 0; i < length; ++i) shifted[i] = image[i];
  assert_ok(try_load(on->device, shifted, length, &modules[1]));

  const davit_tensor words = new_vector(on->device, DAVIT_UINT32, 2, (uint32_t[]){1, 2});
  for (int i = 0; i < 2; ++i) {
    assert_ok(try_add(kernel_of(modules[i], "add"), words, words, 10, 0));
    assert_int_equal(kernel_info_of(kernel_of(modules[i], "scale<float>")).parameter_count, 2);
  }
  if (can_check_kernel_values(on)) assert_tensor_bytes(words, ((uint32_t[]){21, 22}));
}

static void refuse_every_cut(const test_device *on, const char *suffix) {
  int64_t length = 0;
  davit_module module = load_file(on->device, suffix);
  const uint8_t *image = image_of(module, &length);
  for (int64_t cut = 4; cut < length; cut += cut < 80 || length - cut < 200 ? 1 : 101)
    assert_error(try_load(on->device, image, cut, &module), DAVIT_ERROR_INVALID_ARGUMENT,
                 "cut short");
}

TEST_EACH_GPU(ptx_runs) { run_from_file_and_memory(on, "ptx"); }
TEST_EACH_GPU(a_cubin_runs) { run_from_file_and_memory(on, "cubin"); }
TEST_EACH_GPU(a_fatbin_runs) { run_from_file_and_memory(on, "fatbin"); }
TEST_EACH_GPU(a_cubin_that_is_cut_short_is_refused) { refuse_every_cut(on, "cubin"); }
TEST_EACH_GPU(a_fatbin_that_is_cut_short_is_refused) { refuse_every_cut(on, "fatbin"); }
