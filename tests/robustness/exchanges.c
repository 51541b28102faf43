/* Scenarios in which another library gives and takes tensors. */
#include "foreign.h"
#include "steps.h"

#include <arrow/c/abi.h>
#include <dlpack/dlpack.h>

static void *foreign_context;
static void *foreign_stream;
static void *foreign_memory;

static void prepare_foreign(void) {
  static uint32_t host_memory[SMALL];
  find_devices();
  foreign_memory = host_memory;
  if (!has_gpu) return;
  assert_cu(cuCtxCreate(&foreign_context, 0, 0));
  assert_cu(cuStreamCreateWithPriority(&foreign_stream, STREAM_NON_BLOCKING, 0));
  assert_cu(cuMemAlloc(&foreign_memory, SMALL * sizeof(uint32_t)));
  foreign_leave();
}

static void delete_offer(DLManagedTensorVersioned *self) { call_back(self); }

static DLManagedTensorVersioned foreign_offer(void) {
  static int64_t count = SMALL;
  const DLDevice device = {has_gpu ? kDLCUDA : kDLCPU, 0};
  return (DLManagedTensorVersioned){{1, 0},
                                    NULL,
                                    delete_offer,
                                    0,
                                    {foreign_memory, device, 1, {kDLUInt, 32, 1}, &count, NULL, 0}};
}

static davit_context context;
static davit_stream theirs;
static davit_stream ours;

static void join_foreign_context(void) {
  davit_handle *adopted = slot();
  davit_handle *stream = slot();
  STEP(has_gpu ? davit_context_adopt("cuda", foreign_context, adopted)
               : davit_context_of(first, adopted));
  STEP(davit_stream_adopt(*adopted, foreign_stream, stream));
  context = *adopted;
  theirs = *stream;
  ours = *stream_in(context);
}

static DLManagedTensorVersioned *exported;
static struct ArrowSchema schema;
static struct ArrowDeviceArray column;

static void end_exports(void) {
  if (exported) exported->deleter(exported);
  exported = NULL;
  if (schema.release) schema.release(&schema);
  if (column.array.release) column.array.release(&column.array);
}

static void run_exchanging(void) {
  static DLManagedTensorVersioned offer;
  offer = foreign_offer();
  join_foreign_context();
  davit_handle *imported = slot();
  STEP(davit_dlpack_import(&offer, theirs, imported));
  ++callbacks_owed;
  fill(*imported, 7, ours);
  davit_handle *copy = words_in(context, DAVIT_MEMORY_DEVICE, SMALL, theirs);
  STEP(davit_tensor_copy(*copy, *imported, 0, theirs));
  drop(imported);

  davit_handle *borrow = slot();
  void *address = NULL;
  STEP(davit_tensor_borrow(*copy, DAVIT_BORROW_WRITE, theirs, &address, borrow));
  const davit_borrow ending = *borrow;
  *borrow = 0;
  STEP_ONCE(davit_borrow_end(ending));

  STEP(davit_memory_set_limit(context, 0, DAVIT_LIMIT_QUARANTINE, 0));
  STEP(davit_dlpack_export(*copy, 0, theirs, &exported));
  drop(copy);
  davit_handle *back = slot();
  STEP(davit_dlpack_import(exported, theirs, back));
  exported = NULL;
  expect_words(*back, 7, ours);
  STEP(davit_dlpack_export(*back, DAVIT_EXPORT_UNORDERED, 0, &exported));
}

static void run_batching(void) {
  static DLManagedTensorVersioned offers[2];
  offers[0] = offers[1] = foreign_offer();
  join_foreign_context();
  const davit_tensor own = *words_in(context, DAVIT_MEMORY_DEVICE, SMALL, ours);
  fill(own, 3, ours);
  STEP(davit_dlpack_export(own, 0, theirs, &exported));
  DLManagedTensorVersioned *entries[] = {&offers[0], exported, &offers[1]};
  const int32_t type = offers[0].dl_tensor.device.device_type;
  davit_handle *tensors = slot();
  slot();
  slot();
  STEP(davit_dlpack_check_batch((int32_t[]){type, type}, (int32_t[]){0, 0}, 2, 0, 0, NULL));
  STEP(davit_dlpack_import_batch(entries, NULL, 3, context, theirs, tensors));
  exported = NULL;
  callbacks_owed += 2;
  expect_words(tensors[1], 3, ours);

  davit_handle *reversed = slot();
  STEP(davit_tensor_slice(tensors[1], 0, INT64_MAX, INT64_MIN, -1, reversed));
  STEP(davit_dlpack_export(*reversed, DAVIT_EXPORT_COPY_REVERSED | DAVIT_EXPORT_UNORDERED, 0,
                           &exported));
  assert_int_equal(exported->dl_tensor.strides[0], 1);
}

static void run_sharing_cuda_arrays(void) {
  join_foreign_context();
  davit_cuda_array array = {.struct_size = sizeof array,
                            .data = foreign_memory,
                            .typestr = "<u4",
                            .stream = foreign_stream,
                            .version = 3,
                            .rank = 1,
                            .has_stream = 1,
                            .shape = {SMALL}};
  davit_handle *lasting = slot();
  davit_handle *passing = slot();
  STEP(davit_cuda_array_import(&array, 0, DAVIT_CUDA_ARRAY_LASTING_STREAM, call_back, NULL,
                               lasting));
  ++callbacks_owed;
  fill(*lasting, 7, ours);
  /* A driver that refuses every call leaves no way to hold the producer back. */
  STEP(davit_synchronize(*lasting));
  STEP(davit_cuda_array_import(&array, context, 0, call_back, NULL, passing));
  ++callbacks_owed;
  expect_words(*passing, 7, 0);
  davit_handle *borrow = slot();
  STEP(davit_cuda_array_export(*lasting, ours, &array, borrow));
  assert_ptr_equal(array.data, foreign_memory);
}

/* Out and in again with every step that allocates: a copy, two levels, an event and a bitmap. */
static void run_sharing_columns(void) {
  join_foreign_context();
  const davit_tensor words = *words_in(context, DAVIT_MEMORY_DEVICE, SMALL, ours);
  fill(words, UINT32_MAX, ours);
  davit_handle *rows = slot();
  STEP(davit_tensor_reshape(words, (int64_t[]){2, 1, 1, 1, 1, 1, 2, SMALL / 4}, 8, rows));
  STEP(davit_arrow_export(*rows, 0, theirs, &schema, &column));
  struct ArrowArray *values = column.array.children[0];
  values->buffers[0] = values->buffers[1];
  values->null_count = -1;
  davit_handle *back = slot();
  STEP(davit_arrow_import(&schema, &column, 0, ours, back));
  expect_words(*back, UINT32_MAX, 0);
  end_exports();

  STEP(davit_arrow_export(words, 0, 0, &schema, &column));
  schema.format = "b";
  davit_handle *booleans = slot();
  STEP(davit_arrow_import(&schema, &column, DAVIT_ARROW_MAY_COPY, theirs, booleans));
  end_exports();

  STEP(davit_arrow_export(words, 0, 0, &schema, &column));
  column.array.buffers[1] = (const char *)column.array.buffers[1] + 1;
  column.array.length = SMALL - 1;
  davit_handle *realigned = slot();
  STEP(davit_arrow_import(&schema, &column, DAVIT_ARROW_MAY_COPY, ours, realigned));
  end_exports();

  davit_handle *gaps = slot();
  STEP(davit_tensor_slice(*booleans, 0, 0, SMALL, 2, gaps));
  STEP(davit_arrow_export(*gaps, DAVIT_ARROW_MAY_COPY, ours, &schema, &column));
}

const scenario exchanging = {"exchanging", prepare_foreign, run_exchanging, end_exports};
const scenario batching = {"batching", prepare_foreign, run_batching, end_exports};
const scenario sharing_cuda_arrays = {"sharing_cuda_arrays", prepare_foreign,
                                      run_sharing_cuda_arrays, NULL};
const scenario sharing_columns = {"sharing_columns", prepare_foreign, run_sharing_columns,
                                  end_exports};
