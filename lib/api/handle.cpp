#include <davit/handle.h>

#include "api/entry.hpp"
#include "core/context/placement.hpp"
#include "core/context/registry.hpp"
#include "ops/graph/capture_checks.hpp"
#include "ops/graph/graph.hpp"
#include "ops/submission.hpp"
#include "platform/profiler.hpp"

using namespace davit;
using namespace davit::api;

namespace {

void synchronize_object(davit_handle handle) {
  const Ref<Object> object = resolve_any(handle, "handle");
  switch (kind_of(handle)) {
  case Kind::event: static_cast<Event &>(*object).marker().wait(); break;
  case Kind::stream: static_cast<Stream &>(*object).queue().synchronize(); break;
  case Kind::tensor: static_cast<Tensor &>(*object).block().wait_until_idle(); break;
  default: object->context().heap().wait_and_free();
  }
  object->context().heap().collect(true);
  CaptureChecks::report_all(object->context());
}

void synchronize_context(Context &context) {
  context.heap().wait_and_free();
  CaptureChecks::report_all(context);
}

} // namespace

davit_error *davit_release(davit_handle handle) {
  return call([&] {
    if (kind_of(handle) == Kind::device)
      Device::from_handle(handle, "handle");
    else if (handle != 0 && !withdraw_object(handle))
      refuse_handle(handle, Kind::none, "handle");
  });
}

davit_error *davit_synchronize(davit_handle handle) {
  const platform::ProfilerRange range;
  return call([&] {
    Graph::require_none();
    const Kind kind = kind_of(handle);
    if (handle == 0) {
      for_each_context(synchronize_context);
    } else if (kind == Kind::device) {
      synchronize_context(*context_for(handle));
    } else {
      synchronize_object(handle);
    }
    // Destroying a context waits for its work, which a narrower wait has no business doing.
    if (kind != Kind::event && kind != Kind::stream && kind != Kind::tensor)
      Context::destroy_released();
  });
}

davit_error *davit_query(davit_handle handle, int32_t *done) {
  return call(done, "done", [&] {
    const Kind kind = kind_of(handle);
    const Ref<Object> object = kind != Kind::device ? resolve_any(handle, "handle") : nullptr;
    if (kind != Kind::event && kind != Kind::stream && kind != Kind::tensor)
      fail(DAVIT_ERROR_INVALID_HANDLE, "handle is of kind ", kind_name(kind),
           "; expected an event, a stream or a tensor");
    Graph::require_none();
    object->context().device.require_reachable();
    bool is_done = false;
    if (kind == Kind::event) {
      is_done = static_cast<Event &>(*object).marker().is_done();
    } else if (kind == Kind::stream) {
      is_done = Submission(object->context(), &static_cast<Stream &>(*object)).queue().is_idle();
    } else {
      is_done = static_cast<Tensor &>(*object).block().accesses.is_idle();
    }
    object->context().heap().poll();
    return is_done ? 1 : 0;
  });
}
