/* No protocol queues anything on a stream that is being captured. */
#include "columns.h"

TEST_EACH_GPU(exchange_on_a_captured_stream_is_refused) {
  void *raw = foreign_stream_create(on->device);
  const davit_stream stream = adopt_stream(on->device, raw);
  const davit_tensor tensor = new_words(on->device, DAVIT_MEMORY_DEFAULT, 1);
  void *data = info_of(tensor).address;
  offer *offered = new_offer((DLTensor){data, dl_device(on), 0, int32, NULL, NULL, 0});
  DLManagedTensorVersioned *managed = &offered->versioned;
  davit_cuda_array array = cuda_vector(data, "<u4", WORDS);
  array.has_stream = 1;
  array.stream = raw;
  column *words = new_column(on, "I", data, WORDS);
  void *event = NULL;
  assert_ok(davit_event_get_raw(new_event(on->device), &event));
  words->device.sync_event = (void *)&event;
  column exported = {0};
  davit_handle out = 0;

  foreign_enter(on->device);
  assert_cu(cuStreamBeginCapture(raw, CAPTURE_MODE_GLOBAL));
  davit_error *errors[] = {
      davit_dlpack_import(managed, stream, &out),
      davit_dlpack_import_batch(&managed, NULL, 1, 0, stream, &out),
      davit_dlpack_export(tensor, 0, stream, &managed),
      davit_cuda_array_import(&array, 0, 0, count_call, &offered->deletions, &out),
      davit_cuda_array_export(tensor, stream, &array, &out),
      davit_arrow_import(&words->schema, &words->device, 0, stream, &out),
      davit_arrow_export(tensor, 0, stream, &exported.schema, &exported.device),
  };
  void *graph = NULL;
  size_t nodes = 1;
  assert_cu(cuStreamEndCapture(raw, &graph));
  assert_cu(cuGraphGetNodes(graph, NULL, &nodes));
  assert_cu(cuGraphDestroy(graph));
  foreign_leave();
  foreign_stream_finish(raw);

  for (int i = 0; i < COUNT_OF(errors); ++i)
    assert_error(errors[i], DAVIT_ERROR_CAPTURING, "captur");
  assert_true(nodes == 0 && out == 0 && offered->deletions == 0 && words->releases == 0);
}
