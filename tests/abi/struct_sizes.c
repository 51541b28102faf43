/* A caller built with shorter or longer structs than the library's gets what both know of. */
#include "harness.h"

#include <string.h>

enum { ROOM = 2048, UNTOUCHED = 0x5a };

typedef davit_error *(*reader)(davit_handle handle, void *out);

#define READER(name, call)                                   \
  static davit_error *name(davit_handle handle, void *out) { \
    (void)handle;                                            \
    return call;                                             \
  }

READER(read_backend, davit_backend_get_info(0, out))
READER(read_device, davit_device_get_info(handle, out))
READER(read_context, davit_context_get_info(handle, out))
READER(read_stream, davit_stream_get_info(handle, out))
READER(read_memory, davit_memory_get_stats(handle, DAVIT_MEMORY_DEFAULT, out))
READER(read_tensor_info, davit_tensor_get_info(handle, out))
READER(read_rng, davit_rng_get_state(handle, out))
READER(read_counts, davit_report_get_counts(out))

static unsigned char *read_with_size(reader read, davit_handle handle, uint64_t size) {
  unsigned char *bytes = scratch(ROOM);
  memset(bytes, UNTOUCHED, ROOM);
  memcpy(bytes, &size, sizeof size);
  assert_ok(read(handle, bytes));
  assert_memory_equal(bytes, &size, sizeof size);
  return bytes;
}

static void assert_every_size_works(reader read, davit_handle handle, uint64_t whole) {
  const uint64_t start = sizeof whole;
  const unsigned char *expected = read_with_size(read, handle, whole);
  for (uint64_t size = 2 * start; size <= whole + 64; size += start) {
    const unsigned char *got = read_with_size(read, handle, size);
    const uint64_t known = size < whole ? size : whole;
    assert_memory_equal(got + start, expected + start, known - start);
    for (uint64_t i = known; i < ROOM; ++i) assert_int_equal(got[i], UNTOUCHED);
  }
}

TEST_EACH_DEVICE(an_output_struct_may_have_any_size) {
  davit_rng rng = 0;
  assert_ok(davit_rng_create(on->device, 7, 8, &rng));
  release_later(rng);
  const davit_tensor tensor = new_vector(on->device, DAVIT_INT16, 3, NULL);
  assert_every_size_works(read_backend, 0, sizeof(davit_backend_info));
  assert_every_size_works(read_device, on->device, sizeof(davit_device_info));
  assert_every_size_works(read_context, on->device, sizeof(davit_context_info));
  assert_every_size_works(read_stream, new_stream(on->device), sizeof(davit_stream_info));
  assert_every_size_works(read_memory, on->device, sizeof(davit_memory_stats));
  assert_every_size_works(read_tensor_info, tensor, sizeof(davit_tensor_info));
  assert_every_size_works(read_rng, rng, sizeof(davit_rng_state));
  assert_every_size_works(read_counts, 0, sizeof(davit_report_counts));
}

TEST(an_input_struct_may_be_longer_while_its_new_fields_are_zero) {
  struct {
    davit_rng_state known;
    uint64_t later;
  } state = {{sizeof state, 1, 2, 3}, 0};
  davit_rng rng = 0;
  assert_ok(davit_rng_create(cpu_device(), 0, 0, &rng));
  assert_ok(davit_rng_set_state(release_later(rng), &state.known));
  state.known.seed = 9;
  state.later = 1U << 8U;
  assert_error(davit_rng_set_state(rng, &state.known), DAVIT_ERROR_INVALID_ARGUMENT,
               "state sets a field at byte 33");
  davit_rng_state got = {.struct_size = sizeof got};
  assert_ok(davit_rng_get_state(rng, &got));
  assert_true(got.seed == 1 && got.sequence == 2 && got.position == 3);
}
