/* A tensor that a recording makes cannot be read until something has written it. */
#include "replays.h"

#include <dlpack/dlpack.h>

#define assert_no_values(call) assert_error(call, DAVIT_ERROR_CAPTURING, "has no values")

/* Records `words + 1` as a new tensor. */
static davit_tensor one_more(davit_tensor words, const recording *graph) {
  return result_of("x + 1", CALL(WITH(HANDLE_AS("x", words)), .stream = graph->stream));
}

static void assert_unreadable(const test_device *on, davit_tensor result) {
  const davit_tensor near[] = {new_words(on->device, 0, 9), new_words(on->device, 0, 9)};
  const davit_tensor hosts[] = {new_words(cpu_device(), 0, 9), new_words(cpu_device(), 0, 9)};
  const davit_tensor twice[] = {result, result};
  uint32_t words[WORDS];
  void *address = NULL;
  davit_borrow borrow = 0;
  DLManagedTensorVersioned *managed = NULL;
  assert_no_values(davit_tensor_read(result, words, sizeof words, 0));
  assert_no_values(davit_tensor_copy(near[0], result, 0, 0));
  assert_no_values(davit_tensor_copy(hosts[0], result, 0, 0));
  assert_no_values(davit_tensor_copy_batch(near, twice, 2, 0, 0));
  assert_no_values(davit_tensor_copy_batch(hosts, twice, 2, 0, 0));
  assert_no_values(davit_tensor_borrow(result, 0, 0, &address, &borrow));
  assert_no_values(davit_tensor_borrow(result, DAVIT_BORROW_WRITE, 0, &address, &borrow));
  assert_no_values(davit_dlpack_export(result, 0, 0, &managed));
  assert_no_values(try_formula("x + 1", CALL(WITH(HANDLE_AS("x", result)), INTO(result)), NULL));
  assert_int_equal(word_in(near[0]), 9);
  assert_int_equal(word_in(hosts[0]), 9);
}

TEST_EACH_DEVICE(a_result_cannot_be_read_before_the_first_launch) {
  const davit_tensor words = new_words(on->device, 0, 4);
  recording *graph = begin_recording(on->device, OWN);
  const davit_tensor result = one_more(words, graph);
  end_recording(graph);
  assert_ok(davit_synchronize(result));
  assert_unreadable(on, result);
  replay(graph, 0);
  assert_int_equal(word_in(result), 5);
}

TEST_EACH_DEVICE(nor_can_a_copy_in_pinned_memory) {
  const davit_tensor words = new_words(on->device, 0, 4);
  recording *graph = begin_recording(on->device, OWN);
  const davit_tensor copy = new_tensor(on->device, DAVIT_MEMORY_PINNED, DAVIT_UINT32, SHAPE(WORDS));
  assert_ok(davit_tensor_copy(copy, words, 0, graph->stream));
  end_recording(graph);
  assert_unreadable(on, copy);
  replay(graph, 0);
  assert_int_equal(word_in(copy), 4);
}

TEST_EACH_DEVICE(a_result_of_a_discarded_recording_can_only_be_written) {
  const davit_tensor words = new_words(on->device, 0, 4);
  recording *graph = begin_recording(on->device, OWN);
  const davit_tensor result = one_more(words, graph);
  drop_recording(graph);
  assert_unreadable(on, result);
  fill_words(result, 7, 0);
  assert_int_equal(word_in(result), 7);
}

TEST_EACH_DEVICE(a_graph_that_reads_a_result_runs_only_after_the_one_that_writes_it) {
  const davit_tensor words = new_words(on->device, 0, 4);
  recording *first = begin_recording(on->device, OWN);
  const davit_tensor middle = one_more(words, first);
  end_recording(first);
  recording *second = begin_recording(on->device, OWN);
  const davit_tensor last = one_more(middle, second);
  end_recording(second);
  assert_no_values(davit_graph_launch(second->graph, 0));
  replay(first, 0);
  replay(second, 0);
  assert_int_equal(word_in(last), 6);
}

TEST_BOTH_WAYS(a_result_gets_its_values_from_a_recorded_launch) {
  const davit_tensor words = new_words(on->device, 0, 4);
  recording *inner = begin_recording(on->device, OWN);
  const davit_tensor result = one_more(words, inner);
  end_recording(inner);
  recording *outer = begin_recording(on->device, how);
  assert_ok(davit_graph_launch(inner->graph, outer->stream));
  end_recording(outer);
  replay(outer, outer->stream);
  assert_int_equal(word_in(result), 5);
}

TEST_EACH_DEVICE(the_memory_of_an_unread_result_serves_a_new_tensor) {
  const davit_tensor words = new_words(on->device, 0, 4);
  recording *graph = begin_recording(on->device, OWN);
  const davit_tensor result = one_more(words, graph);
  drop_recording(graph);
  assert_ok(davit_release(result));
  assert_ok(davit_synchronize(on->device));
  uint32_t read[WORDS];
  assert_ok(
      davit_tensor_read(empty_of(on->device, DAVIT_UINT32, SHAPE(WORDS)), read, sizeof read, 0));
}
