/* Contiguous copies and fills, between every pair of devices and kinds of memory. None of these
 * takes a kernel, so the stand-in checks all their values.
 */
#include "support.h"

#define EACH_MEMORY(memory, device)                                                       \
  for (davit_memory memory = DAVIT_MEMORY_HOST; memory <= DAVIT_MEMORY_MANAGED; ++memory) \
    if (supports(device, memory))

static davit_tensor new_bytes(davit_place place, davit_memory memory, int64_t bytes) {
  return new_tensor(place, memory, DAVIT_UINT8, &bytes, 1);
}

/* Into the middle of a larger tensor, at an odd address, so that a stray byte shows. */
static void check_copy(davit_tensor source, davit_place place, davit_memory memory,
                       davit_stream stream) {
  const int64_t bytes = info_of(source).byte_count;
  const void *values = pattern(bytes, (uint64_t)bytes + stream);
  unsigned char *expected = pattern(bytes + 6, 99);
  const davit_tensor whole = new_bytes(place, memory, bytes + 6);
  write_tensor(whole, expected);
  write_tensor(source, values);
  assert_ok(davit_tensor_copy(new_slice(whole, 3, 3 + bytes), source, 0, stream));
  memcpy(expected + 3, values, (size_t)bytes);
  assert_tensor_bytes(whole, expected);
}

TEST_EACH_PAIR(a_copy_moves_every_byte_and_no_other) {
  const int64_t launches = stand_in() ? stand_in_now().launches : 0;
  const davit_stream streams[] = {0, new_stream(from->device), new_stream(to->device)};
  const int64_t sizes[] = {1, 4099, 200003};
  EACH_MEMORY(source, from) {
    EACH_MEMORY(destination, to) {
      for (int i = 0; i < COUNT_OF(sizes); ++i)
        check_copy(new_bytes(from->device, source, sizes[i]), to->device, destination, streams[i]);
    }
  }
  if (stand_in()) assert_int_equal(stand_in_now().launches, launches);
}

TEST_EACH_PAIR(a_copy_follows_earlier_work_on_both_sides_and_precedes_later_work) {
  const davit_stream here = new_stream(from->device);
  const davit_stream there = new_stream(to->device);
  const davit_stream streams[] = {0, new_stream(from->device), new_stream(to->device)};
  for (int i = 0; i < COUNT_OF(streams); ++i) {
    const davit_tensor source = new_words(from->device, DAVIT_MEMORY_DEFAULT, 1);
    const davit_tensor destination = new_words(to->device, DAVIT_MEMORY_DEFAULT, 2);
    delay_stream(i == 1 ? there : here, i == 1 ? there : here);
    fill_words(source, 3, here);
    fill_words(destination, 4, there);
    assert_ok(davit_tensor_copy(destination, source, 0, streams[i]));
    fill_words(source, 5, here);
    assert_words(source, 5);
    assert_words(destination, 3);
  }
}

TEST_EACH_GPU(a_large_pageable_transfer_arrives_whole) {
  const int64_t bytes = (70 * MIB) + 12345;
  const unsigned char *values = pattern(bytes, 1);
  unsigned char *unaligned = (unsigned char *)scratch(bytes + 1) + 1;
  const davit_tensor tensor = new_bytes(on->device, DAVIT_MEMORY_DEVICE, bytes);
  const davit_stream stream = new_stream(on->device);
  const int32_t threads[] = {1, 5};
  for (int i = 0; i < COUNT_OF(threads); ++i) {
    assert_ok(davit_threads_set(threads[i]));
    memcpy(unaligned, values, (size_t)bytes);
    delay_stream(stream, stream);
    assert_ok(davit_tensor_fill(tensor, NULL, DAVIT_UINT8, stream));
    assert_ok(davit_tensor_write(tensor, unaligned, bytes, i ? stream : 0));
    memset(unaligned, 0xee, (size_t)bytes);
    assert_ok(davit_tensor_read(tensor, unaligned, bytes, i ? 0 : stream));
    assert_true(memcmp(unaligned, values, (size_t)bytes) == 0);
  }
}

TEST_EACH_GPU(transfers_in_a_row_do_not_share_a_buffer_too_soon) {
  const davit_stream streams[] = {new_stream(on->device), new_stream(on->device)};
  const int64_t sizes[] = {64, 100 * KIB, 3 * MIB, 9 * MIB, 100 * KIB, 3 * MIB};
  davit_tensor tensors[COUNT_OF(sizes)];
  const void *values[COUNT_OF(sizes)];
  for (int i = 0; i < COUNT_OF(sizes); ++i) {
    tensors[i] = new_bytes(on->device, DAVIT_MEMORY_DEVICE, sizes[i]);
    values[i] = pattern(sizes[i], (uint64_t)i);
  }
  delay_stream(on->device, streams[0]);
  for (int i = 0; i < COUNT_OF(sizes); ++i)
    assert_ok(davit_tensor_write(tensors[i], values[i], sizes[i], streams[i % 2]));
  for (int i = COUNT_OF(sizes); i-- > 0;) assert_tensor_bytes(tensors[i], values[i]);
}

TEST_EACH_GPU(host_memory_is_done_with_when_a_copy_returns) {
  const davit_stream stream = new_stream(on->device);
  const davit_tensor gpu = new_words(on->device, DAVIT_MEMORY_DEVICE, 0);
  const davit_tensor hosts[] = {new_words(cpu_device(), DAVIT_MEMORY_HOST, 1),
                                new_words(on->device, DAVIT_MEMORY_PINNED, 1)};
  for (int i = 0; i < COUNT_OF(hosts); ++i) {
    void *words = info_of(hosts[i]).address;
    /* Only pinned memory may be left in use, so the flag changes nothing for the other. */
    const uint32_t flags = i == 0 ? DAVIT_COPY_NON_BLOCKING : 0;
    delay_stream(stream, stream);
    assert_ok(davit_tensor_copy(gpu, hosts[i], flags, stream));
    memset(words, 0, WORD_BYTES);
    assert_words(gpu, 1);
    delay_stream(stream, stream);
    fill_words(gpu, 2, stream);
    assert_ok(davit_tensor_copy(hosts[i], gpu, flags, stream));
    assert_int_equal(words_equal_to(words, 2), WORDS);
  }
}

TEST_EACH_GPU(raw_data_that_happens_to_be_pinned_is_done_with_on_return) {
  const davit_stream stream = new_stream(on->device);
  const davit_tensor gpu = new_words(on->device, DAVIT_MEMORY_DEVICE, 0);
  void *words = info_of(new_words(on->device, DAVIT_MEMORY_PINNED, 1)).address;
  delay_stream(stream, stream);
  assert_ok(davit_tensor_write(gpu, words, WORD_BYTES, stream));
  memset(words, 0, WORD_BYTES);
  delay_stream(stream, stream);
  assert_ok(davit_tensor_read(gpu, words, WORD_BYTES, stream));
  assert_int_equal(words_equal_to(words, 1), WORDS);
}

TEST_EACH_GPU(a_non_blocking_copy_returns_at_once) {
  const davit_stream stream = new_stream(on->device);
  const davit_tensor source = new_words(on->device, DAVIT_MEMORY_PINNED, 1);
  const davit_tensor gpu = new_words(on->device, DAVIT_MEMORY_DEVICE, 0);
  const davit_tensor landing = new_words(on->device, DAVIT_MEMORY_PINNED, 0);
  hold_stream(stream, stream);
  assert_ok(davit_tensor_copy(gpu, source, DAVIT_COPY_NON_BLOCKING, stream));
  assert_ok(davit_tensor_copy(landing, gpu, DAVIT_COPY_NON_BLOCKING, stream));
  assert_false(is_done(source) || is_done(landing));
  resume_stream();
  assert_ok(davit_synchronize(landing));
  assert_int_equal(words_equal_to(info_of(landing).address, 1), WORDS);
}

TEST_EACH_GPU(davits_own_calls_wait_for_a_non_blocking_copy) {
  const davit_stream stream = new_stream(on->device);
  const davit_tensor pinned = new_words(on->device, DAVIT_MEMORY_PINNED, 1);
  const davit_tensor gpu = new_words(on->device, DAVIT_MEMORY_DEVICE, 0);
  delay_stream(stream, stream);
  assert_ok(davit_tensor_copy(gpu, pinned, DAVIT_COPY_NON_BLOCKING, stream));
  fill_words(pinned, 2, 0);
  assert_words(gpu, 1);

  delay_stream(stream, stream);
  assert_ok(davit_tensor_copy(pinned, gpu, DAVIT_COPY_NON_BLOCKING, stream));
  assert_words(pinned, 1);

  fill_words(pinned, 3, 0);
  delay_stream(stream, stream);
  assert_ok(davit_tensor_copy(gpu, pinned, DAVIT_COPY_NON_BLOCKING, stream));
  assert_ok(davit_release(pinned));
  new_words(on->device, DAVIT_MEMORY_PINNED, 4);
  assert_words(gpu, 3);
}

TEST_TWO_GPUS(a_non_blocking_copy_may_use_another_gpus_pinned_memory) {
  const davit_stream stream = new_stream(on->device);
  const davit_tensor pinned = new_words(other->device, DAVIT_MEMORY_PINNED, 1);
  const davit_tensor gpu = new_words(on->device, DAVIT_MEMORY_DEVICE, 0);
  delay_stream(stream, stream);
  assert_ok(davit_tensor_copy(gpu, pinned, DAVIT_COPY_NON_BLOCKING, stream));
  fill_words(pinned, 2, 0);
  assert_ok(davit_release(pinned));
  assert_ok(davit_memory_trim(other->device, DAVIT_TRIM_CONTEXTS));
  assert_words(gpu, 1);
}

TEST_EACH_DEVICE(a_fill_repeats_a_pattern_of_each_width) {
  const davit_dtype dtypes[] = {DAVIT_UINT8, DAVIT_UINT16, DAVIT_UINT32};
  const unsigned char value[] = {1, 2, 3, 4};
  EACH_MEMORY(memory, on) {
    for (int i = 0; i < COUNT_OF(dtypes); ++i) {
      const size_t width = (size_t)1 << i;
      const davit_tensor tensor = new_tensor(on->device, memory, dtypes[i], (int64_t[]){103}, 1);
      unsigned char *expected = scratch(103 * (int64_t)width);
      assert_ok(davit_tensor_fill(tensor, NULL, dtypes[i], 0));
      assert_ok(davit_tensor_fill(new_slice(tensor, 1, 102), value, dtypes[i], 0));
      for (size_t j = 1; j < 102; ++j) memcpy(expected + (j * width), value, width);
      assert_tensor_bytes(tensor, expected);
    }
  }
}

TEST_EACH_DEVICE(a_byte_count_must_be_the_tensors) {
  const davit_tensor tensor = new_words(on->device, DAVIT_MEMORY_DEFAULT, 1);
  void *data = scratch(2 * WORD_BYTES);
  const davit_code code = DAVIT_ERROR_INVALID_ARGUMENT;
  assert_error(davit_tensor_read(tensor, data, WORD_BYTES + 4, 0), code, "16388");
  assert_error(davit_tensor_write(tensor, data, WORD_BYTES - 4, 0), code, "16384");
  assert_error(davit_tensor_write(tensor, data, -1, 0), code, "-1");
  assert_int_equal(words_equal_to(data, 0), WORDS);
  assert_words(tensor, 1);
}

TEST_EACH_PAIR(to_copies_only_if_something_changes) {
  const davit_tensor source = new_words(from->device, DAVIT_MEMORY_DEFAULT, 6);
  for (uint32_t flags = 0; flags <= DAVIT_COPY_ALWAYS; flags += DAVIT_COPY_ALWAYS) {
    davit_tensor result = 0;
    assert_ok(davit_tensor_to(source, to->device, 0, DAVIT_DTYPE_SAME, flags, 0, &result));
    assert_int_equal(device_of(release_later(result)), to->device);
    assert_int_equal(info_of(result).storage_id == info_of(source).storage_id,
                     from == to && !flags);
    assert_words(result, 6);
  }
}
