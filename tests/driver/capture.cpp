// Stream capture, as far as a bystander meets it: what is forbidden meanwhile, and what ruins it.
// A graph is only the number of its nodes.
#include "gateway.hpp"

#include <utility>

namespace stand_in {
namespace {

std::map<Id, std::size_t> &graphs() {
  static auto *const instance = new std::map<Id, std::size_t>;
  return *instance;
}

template <class Forbids>
CUresult ruin_captures_if(CUresult code, Forbids forbids) {
  CUresult result = CUDA_SUCCESS;
  for (const auto &[id, stream] : machine().capturing)
    if (forbids(*stream)) result = ruin_capture(*stream, code);
  return result;
}

bool blocks_legacy_stream(const Stream &capturing, const Stream &stream) {
  return stream.is_legacy() && capturing.context == stream.context && capturing.is_blocking();
}

CUresult exchange_mode(CUstreamCaptureMode *mode) {
  std::swap(*mode, this_thread().capture_mode);
  return CUDA_SUCCESS;
}

CUresult is_capturing(CUstream handle, CUstreamCaptureStatus *status) {
  std::shared_ptr<Stream> stream;
  TRY(resolve_stream(handle, stream));
  for (const auto &[id, capturing] : machine().capturing)
    if (blocks_legacy_stream(*capturing, *stream)) return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
  *status = stream->capture.status;
  return CUDA_SUCCESS;
}

CUresult begin(CUstream handle, CUstreamCaptureMode mode) {
  std::shared_ptr<Stream> stream;
  TRY(resolve_stream(handle, stream));
  if (stream->is_legacy()) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  if (stream->is_capturing()) return CUDA_ERROR_ILLEGAL_STATE;
  stream->capture = {CU_STREAM_CAPTURE_STATUS_ACTIVE, mode, this_thread().id, 0};
  machine().capturing[stream->id] = stream;
  return CUDA_SUCCESS;
}

CUresult end(CUstream handle, CUgraph *graph) {
  std::shared_ptr<Stream> stream;
  TRY(resolve_stream(handle, stream));
  if (!stream->is_capturing()) return CUDA_ERROR_ILLEGAL_STATE;
  const Capture capture = std::exchange(stream->capture, {});
  machine().capturing.erase(stream->id);
  *graph = nullptr;
  if (capture.status != CU_STREAM_CAPTURE_STATUS_ACTIVE)
    return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
  const Id id = new_id();
  graphs()[id] = capture.nodes;
  *graph = handle_of<CUgraph>(id);
  return CUDA_SUCCESS;
}

CUresult get_nodes(CUgraph graph, CUgraphNode *nodes, std::size_t *count) {
  if (nodes || !graphs().contains(id_of(graph))) misuse("only a live graph's size can be read");
  *count = graphs()[id_of(graph)];
  return CUDA_SUCCESS;
}

CUresult destroy_graph(CUgraph graph) {
  if (graphs().erase(id_of(graph)) == 0) misuse("the handle is not a live graph");
  return CUDA_SUCCESS;
}

} // namespace

CUresult ruin_capture(Stream &stream, CUresult code) {
  stream.capture.status = CU_STREAM_CAPTURE_STATUS_INVALIDATED;
  return code;
}

CUresult check_unsafe_call() {
  const Thread &thread = this_thread();
  if (thread.capture_mode == CU_STREAM_CAPTURE_MODE_RELAXED) return CUDA_SUCCESS;
  return ruin_captures_if(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, [&](const Stream &stream) {
    const Capture &capture = stream.capture;
    if (capture.thread == thread.id) return capture.mode != CU_STREAM_CAPTURE_MODE_RELAXED;
    return capture.mode == CU_STREAM_CAPTURE_MODE_GLOBAL &&
           thread.capture_mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
  });
}

CUresult check_no_capture_in(const Context &context) {
  return ruin_captures_if(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
                          [&](const Stream &stream) { return stream.context.get() == &context; });
}

CUresult check_legacy_use(const Stream &stream) {
  return ruin_captures_if(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, [&](const Stream &capturing) {
    return blocks_legacy_stream(capturing, stream);
  });
}

Symbols capture_symbols() {
  return {SYMBOL(cuThreadExchangeStreamCaptureMode, 10010, exchange_mode),
          SYMBOL(cuStreamIsCapturing, 10000, is_capturing),
          SYMBOL(cuStreamBeginCapture, 10010, begin),
          SYMBOL(cuStreamEndCapture, 10000, end),
          SYMBOL(cuGraphGetNodes, 10000, get_nodes),
          SYMBOL(cuGraphDestroy, 10000, destroy_graph)};
}

} // namespace stand_in
