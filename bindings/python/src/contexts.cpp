// Contexts, and the streams and events in them.
#include "module.hpp"

#include "waits.hpp"

namespace davit::python {
namespace {

davit_context_info context_info(davit_handle context) {
  return read<davit_context_info>(davit_context_get_info, context);
}

uint64_t identity_of(const Context &context) {
  if (context.identity) return context.identity;
  davit_context_info info{};
  info.struct_size = sizeof info;
  // One that was closed through another object equals only itself. Ids stay far below handles.
  info.id = context;
  davit_error_free(davit_context_get_info(context, &info));
  return context.identity = info.id;
}

davit_stream_info stream_info(davit_handle stream) {
  return read<davit_stream_info>(davit_stream_get_info, stream);
}

const char *context_kind(davit_handle context) {
  const davit_context_kind kind = context_info(context).kind;
  if (kind == DAVIT_CONTEXT_PRIMARY) return "primary";
  return kind == DAVIT_CONTEXT_PRIVATE ? "private" : "adopted";
}

const char *stream_kind(davit_handle stream) {
  const davit_stream_kind kind = stream_info(stream).kind;
  if (kind == DAVIT_STREAM_DEFAULT) return "default";
  return kind == DAVIT_STREAM_OWNED ? "owned" : "foreign";
}

Stream adopt_stream(nb::handle foreign, davit_place place) {
  return make<Stream>(davit_stream_adopt, place, to_raw_stream(foreign));
}

void on_teardown(const Context &context, nb::callable callback) {
  const davit_callback run_once = [](void *user) {
    in_python([user] { Py_XDECREF(PyObject_CallNoArgs(static_cast<PyObject *>(user))); });
    drop_reference(user);
  };
  call(davit_context_on_teardown, context, run_once, callback.ptr());
  callback.release();
}

void define_context(nb::module_ &module) {
  nb::class_<Context, Handle> context(module, "Context", "A context. `with context:` pushes it.");
  define_pushing(context);
  define_repr(context,
              [](davit_handle self) { return formatted("kind='{}'", context_kind(self)); });
  context
      .def(
          "__init__",
          [](Context *self, nb::handle device) {
            const Device home = make<Device>(davit_device_of, to_place(device));
            new (self) Context(make<Context>(davit_context_create, home));
          },
          optional("device"), "Creates a private context. `device.context` is the primary one.")
      .def_static(
          "adopt",
          [](nb::handle raw, nb::handle backend) {
            return make<Context>(davit_context_adopt, to_text("backend", backend),
                                 raw.is_none() ? nullptr : to_address("raw", raw));
          },
          optional("raw"), nb::kw_only(), "backend"_a = "cuda",
          "Uses another library's CUcontext, or the one now current, without owning it.")
      .def_prop_ro(
          "kind", [](const Context &self) { return context_kind(self); },
          "'primary', 'private' or 'adopted'.")
      .def_prop_ro(
          "raw", [](const Context &self) { return from_address(context_info(self).raw); },
          "The CUcontext, or 0 on the CPU.")
      .def("on_teardown", on_teardown, "callback"_a,
           "Runs a function once, with the context current, when it is closed or goes away.")
      .def(
          "close",
          [](const Context &self) {
            identity_of(self);
            poll_contexts(self);
            call(davit_context_close, self);
          },
          "Waits for its work, and releases everything in a private or adopted context.")
      .def(
          "__eq__",
          [](const Context &self, const Context &other) {
            return identity_of(self) == identity_of(other);
          },
          nb::is_operator())
      .def("__hash__", [](const Context &self) { return identity_of(self); });

  module.def(
      "current_context",
      [] {
        Context current;
        call(davit_context_get_current, current.out(), nullptr);
        return current ? nb::cast(std::move(current)) : nb::none();
      },
      "This thread's innermost pushed context, or None.");
  module.def(
      "context_depth",
      [] {
        int64_t depth = 0;
        check(davit_context_get_current(nullptr, &depth));
        return depth;
      },
      "How many contexts this thread has pushed.");
  module.def("synchronize", synchronize, optional("device"),
             "Waits for a device's work, or for every context that Davit has open.");
}

void define_stream(nb::module_ &module) {
  nb::class_<Stream, Handle> stream(
      module, "Stream", "A queue of work, which runs in order and beside other streams' work.");
  define_repr(stream, [](davit_handle self) { return formatted("kind='{}'", stream_kind(self)); });
  stream
      .def(
          "__init__",
          [](Stream *self, nb::handle device, nb::handle priority) {
            new (self) Stream(make<Stream>(davit_stream_create, to_place(device),
                                           to_int32("priority", priority)));
          },
          optional("device"), "priority"_a = 0, "Creates a stream. A lower priority runs first.")
      .def_static(
          "adopt",
          [](nb::handle raw, nb::handle device) { return adopt_stream(raw, to_place(device)); },
          "raw"_a, optional("device"),
          "Uses another library's stream, which the caller keeps alive.")
      .def_prop_ro(
          "kind", [](const Stream &self) { return stream_kind(self); },
          "'default', 'owned' or 'foreign'.")
      .def_prop_ro(
          "raw", [](const Stream &self) { return from_address(stream_info(self).raw); },
          "The CUstream, or 0 on the CPU.")
      .def_prop_ro(
          "priority", [](const Stream &self) { return stream_info(self).priority; },
          "As the driver granted it. Lower runs first.")
      .def(
          "wait",
          [](const Stream &self, nb::handle after) {
            const bool is_ours = nb::isinstance<Handle>(after);
            const Stream foreign = is_ours ? Stream() : adopt_stream(after, self);
            call(davit_stream_wait, self, is_ours ? to_place(after) : foreign);
          },
          "after"_a, "Makes later work wait for an event, or for all that a stream now holds.")
      .def("done", is_done, "Whether synchronize would return at once.")
      .def("__cuda_stream__",
           [](const Stream &self) { return tuple_of(0, from_address(stream_info(self).raw)); });
}

Event record(nb::handle where, bool timing) {
  const bool is_place = !nb::isinstance<Stream>(where) &&
                        (where.is_none() || nb::isinstance<Handle>(where) ||
                         nb::isinstance<nb::str>(where) || name_of_device(where).is_valid());
  Work work(is_place ? nb::handle(Py_None) : where);
  const davit_place place = is_place ? to_place(where) : 0;
  const davit_stream stream = work.stream(place);
  return make<Event>(davit_event_record, stream ? stream : place, flag(timing, DAVIT_EVENT_TIMING));
}

void define_event(nb::module_ &module) {
  nb::class_<Event, Handle> event(module, "Event", "A point in a stream's work.");
  define_repr(event, [](davit_handle) { return nb::str(""); });
  event
      .def(
          "__init__",
          [](Event *self, nb::handle stream, bool timing) {
            new (self) Event(record(stream, timing));
          },
          optional("stream"), nb::kw_only(), "timing"_a = false,
          "Records an event on a stream, or on the one that a call on a device would use.")
      .def_prop_ro(
          "raw",
          [](const Event &self) {
            void *raw = nullptr;
            check(davit_event_get_raw(self, &raw));
            return from_address(raw);
          },
          "The CUevent, or 0 on the CPU.")
      .def(
          "elapsed",
          [](const Event &self, const Event &end) {
            poll_until_done(end);
            double seconds = 0;
            call(davit_event_get_elapsed, self, end, &seconds);
            return seconds;
          },
          "end"_a, "The seconds from this timing event to another. Waits for both.")
      .def("done", is_done, "Whether synchronize would return at once.");
}

} // namespace

void define_contexts(nb::module_ &module) {
  define_context(module);
  define_stream(module);
  define_event(module);
}

} // namespace davit::python
