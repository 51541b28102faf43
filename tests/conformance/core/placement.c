/* Each thread's stack of contexts, and where a result lives. */
#include "support.h"

static uint64_t innermost_id(void) {
  davit_context context = 0;
  assert_ok(davit_context_get_current(&context, NULL));
  return context ? context_info_of(release_later(context)).id : 0;
}

static davit_tensor like(davit_tensor source, davit_place place) {
  davit_tensor tensor = 0;
  assert_ok(davit_tensor_create_like(source, place, 0, DAVIT_DTYPE_SAME, 0, &tensor));
  return release_later(tensor);
}

TEST_EACH_PAIR(pushes_nest_for_davit_and_for_the_driver) {
  const davit_context_info outer = context_info_of(from->device);
  const davit_context_info inner = context_info_of(to->device);
  const bool has_driver = from->is_gpu || to->is_gpu;
  assert_int_equal(innermost_id(), 0);

  assert_ok(davit_context_push(from->device));
  assert_ok(davit_context_push(new_stream(to->device)));
  assert_true(push_depth() == 2 && innermost_id() == inner.id);
  assert_int_equal(report_counts().pushes, 2);
  if (has_driver) assert_ptr_equal(foreign_current(), to->is_gpu ? inner.raw : outer.raw);

  assert_ok(davit_context_pop());
  assert_true(push_depth() == 1 && innermost_id() == outer.id);
  if (has_driver) assert_ptr_equal(foreign_current(), outer.raw);

  assert_ok(davit_context_pop());
  assert_int_equal(innermost_id(), 0);
  if (has_driver) assert_null(foreign_current());
  assert_error(davit_context_pop(), DAVIT_ERROR_STACK_EMPTY, "push");
}

TEST_EACH_DEVICE(the_stack_has_a_limit) {
  assert_ok(davit_context_push(on->device));
  for (int i = 1; i < DAVIT_MAX_PUSH_DEPTH; ++i) assert_ok(davit_context_push(0));
  assert_error(davit_context_push(on->device), DAVIT_ERROR_LIMIT, "1024");
  assert_int_equal(push_depth(), DAVIT_MAX_PUSH_DEPTH);
  for (int i = 0; i < DAVIT_MAX_PUSH_DEPTH; ++i) assert_ok(davit_context_pop());
  if (on->is_gpu) assert_null(foreign_current());
}

TEST(a_push_keeps_its_context_alive) {
  const davit_context context = new_context(cpu_device());
  const uint64_t id = context_info_of(context).id;
  int *teardowns = new_counter();
  assert_ok(davit_context_on_teardown(context, count_call, teardowns));
  assert_ok(davit_context_push(context));
  assert_ok(davit_release(context));
  assert_ok(davit_memory_trim(0, DAVIT_TRIM_CONTEXTS));
  assert_true(context_info_of(0).id == id && *teardowns == 0);
  assert_ok(davit_context_pop());
  assert_ok(davit_synchronize(0));
  assert_int_equal(*teardowns, 1);
}

TEST_EACH_GPU(a_pop_restores_the_context_that_other_code_had) {
  foreign_enter(on->device);
  void *theirs = foreign_current();
  assert_error(davit_context_pop(), DAVIT_ERROR_STACK_EMPTY, "");
  assert_ok(davit_context_push(test_device_at(1)->device));
  assert_ok(davit_context_pop());
  assert_ptr_equal(foreign_current(), theirs);
  foreign_leave();
  assert_null(foreign_current());
}

TEST_EACH_GPU(a_pop_after_a_swap_is_named_and_still_pops) {
  void *other = context_info_of(new_context(on->device)).raw;
  assert_ok(davit_context_push(on->device));
  assert_cu(cuCtxSetCurrent(other));
  /* The placement rule follows Davit's stack, whatever the driver's says. */
  const davit_tensor tensor = new_words(0, DAVIT_MEMORY_DEFAULT, 1);
  assert_int_equal(context_info_of(tensor).kind, DAVIT_CONTEXT_PRIMARY);
  assert_words(tensor, 1);
  assert_ptr_equal(foreign_current(), other);
  assert_error(davit_context_pop(), DAVIT_ERROR_STACK_SWAPPED, on->id);
  assert_int_equal(push_depth(), 0);
  assert_null(foreign_current());

  assert_ok(davit_context_push(on->device));
  foreign_leave();
  assert_error(davit_context_pop(), DAVIT_ERROR_STACK_SWAPPED, on->id);
  assert_int_equal(push_depth(), 0);
}

static void copy_and_drop(void *argument) {
  const davit_tensor tensor = *(davit_tensor *)argument;
  assert_int_equal(push_depth(), 0);
  assert_error(davit_context_pop(), DAVIT_ERROR_STACK_EMPTY, "");
  const davit_tensor copy = like(tensor, 0);
  assert_ok(davit_tensor_copy(copy, tensor, 0, 0));
  assert_ok(davit_release(tensor));
  assert_words(copy, 6);
  if (test_device_count() > 1) assert_null(foreign_current());
}

TEST_EACH_PAIR(a_tensor_works_on_a_thread_with_no_context) {
  davit_tensor tensor = new_words(from->device, DAVIT_MEMORY_DEFAULT, 0);
  new_words(to->device, DAVIT_MEMORY_DEFAULT, 0);
  assert_ok(davit_context_push(to->device));
  fill_words(tensor, 6, 0);
  on_new_thread(copy_and_drop, &tensor);
  assert_ok(davit_context_pop());
}

TEST_EACH_PAIR(a_result_follows_the_argument_then_the_input_then_the_push) {
  const davit_tensor source = new_words(from->device, DAVIT_MEMORY_DEFAULT, 1);
  assert_ok(davit_device_set_default(from->device));
  assert_ok(davit_context_push(to->device));

  assert_int_equal(device_of(0), to->device);
  assert_int_equal(device_of(new_words(0, DAVIT_MEMORY_DEFAULT, 0)), to->device);
  assert_int_equal(device_of(new_stream(0)), to->device);
  assert_int_equal(device_of(new_event(0)), to->device);
  assert_int_equal(device_of(new_rng(0)), to->device);

  const davit_tensor zeros = like(source, 0);
  assert_ok(davit_tensor_fill(zeros, NULL, DAVIT_UINT32, 0));
  assert_int_equal(device_of(zeros), from->device);
  assert_words(zeros, 0);
  davit_tensor by_stream = 0;
  assert_ok(davit_tensor_create(0, 0, DAVIT_INT8, NULL, 0, new_stream(source), &by_stream));
  assert_int_equal(device_of(release_later(by_stream)), from->device);

  assert_int_equal(device_of(like(source, cpu_device())), cpu_device());
  assert_int_equal(device_of(like(source, to->device)), to->device);
  assert_ok(davit_context_pop());
  assert_int_equal(device_of(0), from->device);
}

TEST_EACH_GPU(like_keeps_the_kind_of_memory_unless_a_place_is_given) {
  const davit_tensor pinned = new_words(on->device, DAVIT_MEMORY_PINNED, 1);
  assert_int_equal(info_of(like(pinned, 0)).memory, DAVIT_MEMORY_PINNED);
  assert_int_equal(info_of(like(pinned, on->device)).memory, DAVIT_MEMORY_DEVICE);
  assert_int_equal(info_of(like(pinned, cpu_device())).memory, DAVIT_MEMORY_HOST);
}

TEST_EACH_GPU(only_a_copy_crosses_contexts) {
  const davit_tensor tensor = new_words(on->device, DAVIT_MEMORY_DEFAULT, 1);
  const davit_stream stream = new_stream(cpu_device());
  const davit_code code = DAVIT_ERROR_CONTEXT_MISMATCH;
  struct DLManagedTensorVersioned *versioned = NULL;
  struct DLManagedTensor *legacy = NULL;
  davit_handle out = 0;
  void *address = NULL;
  assert_error(davit_tensor_create(on->device, 0, DAVIT_INT8, NULL, 0, stream, &out), code, on->id);
  assert_error(davit_tensor_create_like(tensor, 0, 0, 0, stream, &out), code, "cpu");
  assert_error(davit_tensor_fill(tensor, NULL, DAVIT_UINT32, stream), code, on->id);
  assert_error(davit_tensor_copy(tensor, like(tensor, 0), 0, stream), code, on->id);
  assert_error(davit_tensor_borrow(tensor, 0, stream, &address, &out), code, on->id);
  assert_error(davit_dlpack_export(tensor, 0, stream, &versioned), code, on->id);
  assert_error(davit_dlpack_export_legacy(tensor, 0, stream, &legacy), code, on->id);
  assert_words(tensor, 1);
}

TEST_TWO_GPUS(reads_and_writes_refuse_another_gpus_stream) {
  const davit_tensor tensor = new_words(on->device, DAVIT_MEMORY_DEFAULT, 1);
  const davit_stream stream = new_stream(other->device);
  const davit_code code = DAVIT_ERROR_CONTEXT_MISMATCH;
  assert_error(davit_tensor_read(tensor, scratch(WORD_BYTES), WORD_BYTES, stream), code, other->id);
  assert_error(davit_tensor_write(tensor, scratch(WORD_BYTES), WORD_BYTES, stream), code, on->id);
  assert_words(tensor, 1);
}
