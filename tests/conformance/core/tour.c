/* One pass over the entry points, for tests of what must hold after every call. */
#include "support.h"

#include <dlpack/dlpack.h>

static void (*after_each)(const char *call);

#define STEP(call)     \
  do {                 \
    assert_ok(call);   \
    after_each(#call); \
  } while (0)

#define REFUSED(call, code)       \
  do {                            \
    assert_error(call, code, ""); \
    after_each(#call);            \
  } while (0)

static const int64_t shape[] = {WORDS};

void check_nothing(const char *call) { (void)call; }

static void visit_device(davit_device device) {
  davit_device_info info = {.struct_size = sizeof info};
  davit_device found = 0;
  int64_t number = 0;
  int32_t flag = 0;
  STEP(davit_device_get_info(device, &info));
  STEP(davit_device_find(info.id, &found));
  STEP(davit_device_select(NULL, DAVIT_SELECT_FASTEST, 0, &found));
  STEP(davit_device_get_default(&found, NULL));
  STEP(davit_device_get_free_bytes(device, &number));
  STEP(davit_device_can_access(device, found, &flag));
  if (info.is_gpu) STEP(davit_device_get_attribute(device, 16, &number));
  STEP(davit_context_list(device, NULL, 0, &number));
}

static void visit_streams(davit_context context, davit_stream stream) {
  davit_stream_info info = {.struct_size = sizeof info};
  davit_stream same = 0;
  davit_event start = 0;
  davit_event end = 0;
  double seconds = 0;
  int32_t done = 0;
  STEP(davit_stream_get_info(stream, &info));
  STEP(davit_stream_adopt(context, info.raw, &same));
  STEP(davit_event_record(context, DAVIT_EVENT_TIMING, &start));
  STEP(davit_stream_wait(stream, start));
  STEP(davit_event_record(stream, DAVIT_EVENT_TIMING, &end));
  STEP(davit_stream_wait(0, stream));
  STEP(davit_query(end, &done));
  STEP(davit_query(stream, &done));
  STEP(davit_event_get_elapsed(start, end, &seconds));
  STEP(davit_synchronize(end));
  STEP(davit_synchronize(stream));
  STEP(davit_release(start));
  STEP(davit_release(end));
  STEP(davit_release(same));
}

static void visit_copies(davit_tensor tensor, davit_stream stream) {
  static uint32_t words[WORDS];
  const uint32_t seven = 7;
  davit_tensor like = 0;
  davit_tensor host = 0;
  davit_tensor back = 0;
  davit_tensor view = 0;
  STEP(davit_tensor_write(tensor, words, sizeof words, 0));
  STEP(davit_tensor_fill(tensor, &seven, DAVIT_UINT32, stream));
  STEP(davit_tensor_create_like(tensor, 0, DAVIT_MEMORY_DEFAULT, DAVIT_DTYPE_SAME, 0, &like));
  STEP(davit_tensor_copy(like, tensor, 0, 0));
  STEP(davit_tensor_to(like, cpu_device(), DAVIT_MEMORY_DEFAULT, DAVIT_DTYPE_SAME, 0, 0, &host));
  STEP(davit_tensor_to_batch(&host, 1, tensor, DAVIT_MEMORY_DEFAULT, DAVIT_DTYPE_SAME, 0, stream,
                             &back));
  STEP(davit_tensor_copy_batch(&back, &host, 1, 0, stream));
  STEP(davit_tensor_read(back, words, sizeof words, 0));
  assert_int_equal(words_equal_to(words, 7), WORDS);
  STEP(davit_release(back));
  STEP(davit_tensor_slice(like, 0, 0, WORDS, 2, &view));
  STEP(davit_tensor_to(view, 0, DAVIT_MEMORY_DEFAULT, DAVIT_FLOAT16, 0, stream, &back));
  REFUSED(davit_tensor_copy(view, tensor, 0, stream), DAVIT_ERROR_INVALID_ARGUMENT);
  REFUSED(davit_tensor_read(tensor, words, 3, stream), DAVIT_ERROR_INVALID_ARGUMENT);
  STEP(davit_release(back));
  STEP(davit_release(host));
  STEP(davit_tensor_free(like));
  REFUSED(davit_release(view), DAVIT_ERROR_INVALID_HANDLE);
}

static void visit_random(davit_tensor tensor, davit_stream stream) {
  davit_rng rng = 0;
  davit_tensor floats = 0;
  STEP(davit_rng_create(tensor, 5, 0, &rng));
  STEP(davit_tensor_reinterpret(tensor, DAVIT_FLOAT32, &floats));
  STEP(davit_rng_bits(rng, tensor, NULL, stream));
  STEP(davit_rng_integers(rng, tensor, 1, 6, NULL, 0));
  STEP(davit_rng_bernoulli(rng, tensor, 0.3, NULL, 0));
  STEP(davit_rng_uniform(rng, floats, 0.1, 0.7, NULL, 0));
  STEP(davit_rng_normal(rng, floats, 0.1, 0.7, NULL, stream));
  REFUSED(davit_rng_uniform(rng, floats, -1e308, 1e308, NULL, 0), DAVIT_ERROR_INVALID_ARGUMENT);
  STEP(davit_release(floats));
  STEP(davit_release(rng));
}

static void visit_formulas(davit_tensor tensor, davit_stream stream) {
  const davit_operand x = {sizeof x, "x", DAVIT_OPERAND_HANDLE, .handle = tensor};
  const davit_formula_call call = {sizeof call, &x, 1, .stream = stream};
  davit_tensor_info info = {.struct_size = sizeof info};
  davit_formula formula = 0;
  davit_tensor results[2] = {0};
  davit_tensor taken = 0;
  REFUSED(davit_formula_create("1e999", &formula), DAVIT_ERROR_INVALID_ARGUMENT);
  STEP(davit_formula_create("mean(x * exp(0.1 / 0)), argmax(x)", &formula));
  STEP(davit_formula_describe(formula, &call, 0, &info));
  STEP(davit_formula_run(formula, &call, results, 2));
  STEP(davit_release(formula));
  STEP(davit_tensor_take(tensor, results[1], 0, 0, stream, &taken));
  STEP(davit_release(taken));
  for (int i = 0; i < COUNT_OF(results); ++i) STEP(davit_release(results[i]));
}

static void visit_exchange(davit_tensor tensor, davit_stream stream) {
  DLManagedTensorVersioned *versioned = NULL;
  DLManagedTensor *legacy = NULL;
  davit_tensor imported = 0;
  davit_borrow borrow = 0;
  void *address = NULL;
  davit_device device = 0;
  STEP(davit_dlpack_export(tensor, 0, stream, &versioned));
  STEP(davit_dlpack_import(versioned, stream, &imported));
  STEP(davit_release(imported));
  STEP(davit_dlpack_export_legacy(tensor, DAVIT_EXPORT_UNORDERED, 0, &legacy));
  legacy->deleter(legacy);
  after_each("an export's deleter");
  STEP(davit_tensor_borrow(tensor, DAVIT_BORROW_WRITE, stream, &address, &borrow));
  STEP(davit_memory_locate(address, &device, NULL));
  STEP(davit_tensor_wrap(0, DAVIT_MEMORY_DEFAULT, address, DAVIT_UINT32, shape, NULL, 1, 0, 0, NULL,
                         NULL, &imported));
  STEP(davit_release(imported));
  STEP(davit_borrow_end(borrow));
}

static void visit_memory(davit_context context, davit_memory memory, davit_stream stream) {
  davit_tensor tensor = 0;
  davit_memory_stats stats = {.struct_size = sizeof stats};
  STEP(davit_tensor_create(context, memory, DAVIT_UINT32, shape, 1, stream, &tensor));
  visit_copies(tensor, stream);
  visit_random(tensor, stream);
  visit_formulas(tensor, stream);
  visit_exchange(tensor, stream);
  STEP(davit_memory_get_stats(tensor, memory, &stats));
  STEP(davit_release(tensor));
  STEP(davit_memory_set_limit(context, memory, DAVIT_LIMIT_TOTAL, 3 * MIB + 1));
  REFUSED(
      davit_tensor_create(context, memory, DAVIT_UINT8, (int64_t[]){5 * MIB + 1}, 1, 0, &tensor),
      DAVIT_ERROR_OUT_OF_MEMORY);
  STEP(davit_memory_set_limit(context, memory, DAVIT_LIMIT_TOTAL, stats.total_limit));
}

void tour(davit_device device, void (*check)(const char *call)) {
  after_each = check;
  davit_context context = 0;
  davit_stream stream = 0;
  davit_context_info info = {.struct_size = sizeof info};
  visit_device(device);
  STEP(davit_context_of(device, &context));
  STEP(davit_context_get_info(context, &info));
  assert_ok(davit_context_push(context));
  STEP(davit_context_pop());
  REFUSED(davit_context_pop(), DAVIT_ERROR_STACK_EMPTY);
  REFUSED(davit_context_close(context), DAVIT_ERROR_INVALID_ARGUMENT);
  STEP(davit_stream_create(context, 0, &stream));
  visit_streams(context, stream);
  visit_memory(context, DAVIT_MEMORY_DEFAULT, stream);
  if (info.raw) {
    davit_context adopted = 0;
    STEP(davit_context_adopt("cuda", info.raw, &adopted));
    STEP(davit_release(adopted));
    visit_memory(context, DAVIT_MEMORY_PINNED, stream);
  }
  if (device_info_of(device).supports_managed) visit_memory(context, DAVIT_MEMORY_MANAGED, stream);
  STEP(davit_release(stream));
  STEP(davit_synchronize(context));
  STEP(davit_memory_trim(context, 0));
  STEP(davit_release(context));
}
