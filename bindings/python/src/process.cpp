// What the process holds and how it is tuned: memory accounts, the report, the log and threads.
#include "module.hpp"

#include "waits.hpp"

#include <cstring>

namespace davit::python {
namespace {

// Guarded by the GIL. The library is not given it, as it may still call a callback just replaced.
PyObject *log_callback = nullptr;

void set_log(nb::handle callback, nb::handle level) {
  if (!callback.is_none() && !PyCallable_Check(callback.ptr()))
    refuse_type("callback", "callable or None", callback);
  const davit_log_level most = DAVIT_LOG_WARNING + to_choice("level", level, {"warning", "info"});
  const davit_log_callback forward = [](void *, davit_log_level severity, const char *message) {
    in_python([=] {
      if (!log_callback) return;
      PyObject *function = Py_NewRef(log_callback);
      const auto length = static_cast<Py_ssize_t>(std::strlen(message));
      Py_XDECREF(PyObject_CallFunction(function, "sN",
                                       severity == DAVIT_LOG_WARNING ? "warning" : "info",
                                       PyUnicode_DecodeUTF8(message, length, "replace")));
      Py_DECREF(function);
    });
  };
  check(davit_log_set(callback.is_none() ? nullptr : forward, nullptr, most));
  Py_XDECREF(std::exchange(log_callback, callback.is_none() ? nullptr : callback.inc_ref().ptr()));
}

nb::str report() {
  // Other threads may add to it between the calls.
  std::string text;
  int64_t length = 0;
  do {
    text.resize(length + 1);
    call(davit_report_get_text, text.data(), static_cast<int64_t>(text.size()), &length);
  } while (static_cast<size_t>(length) >= text.size());
  return nb::str(text.c_str());
}

void define_memory(nb::module_ &module) {
  using Stats = davit_memory_stats;
  nb::class_<Stats>(module, "MemoryStats", "One kind of memory in one context.")
      .def_ro("in_use_bytes", &Stats::in_use_bytes, "Held by live tensors and exports.")
      .def_ro("peak_bytes", &Stats::peak_bytes, "The most that has been in use.")
      .def_ro("cached_bytes", &Stats::cached_bytes, "Kept for reuse.")
      .def_ro("pending_bytes", &Stats::pending_bytes,
              "Released, but still waiting for queued work.")
      .def_ro("total_limit", &Stats::total_limit, "The cap on all the bytes held.")
      .def_ro("cache_limit", &Stats::cache_limit, "The cap on those cached.")
      .def_ro("quarantine_limit", &Stats::quarantine_limit,
              "The cap on exported bytes that await reuse.")
      .def("__repr__", [](const Stats &s) {
        return formatted("MemoryStats(in_use={}, peak={}, cached={}, pending={})", s.in_use_bytes,
                         s.peak_bytes, s.cached_bytes, s.pending_bytes);
      });
  module.def(
      "memory_stats",
      [](nb::handle device, nb::handle memory) {
        return read<Stats>(davit_memory_get_stats, to_place(device), to_memory(memory));
      },
      optional("device"), optional("memory"),
      help("The bytes in use, cached and pending, and their limits.", {"device", "memory"}));
  module.def(
      "set_memory_limit",
      [](nb::handle limit, nb::handle size, nb::handle device, nb::handle memory) {
        call(davit_memory_set_limit, to_place(device), to_memory(memory),
             to_choice("limit", limit, {"total", "cache", "quarantine"}),
             size.is_none() ? INT64_MAX : to_int64("size", size));
      },
      "limit"_a, "size"_a.none(), optional("device"), optional("memory"),
      "Caps the bytes in all, those cached, or those in quarantine. None lifts the cap.");
  module.def(
      "trim",
      [](nb::handle device, bool contexts) {
        poll_contexts(to_place(device));
        call(davit_memory_trim, to_place(device), flag(contexts, DAVIT_TRIM_CONTEXTS));
      },
      optional("device"), nb::kw_only(), "contexts"_a = false,
      "Waits, then hands unused memory, and if asked unused contexts, back to the system.");
  module.def(
      "locate",
      [](nb::handle address) {
        Device device;
        davit_memory memory = 0;
        call(davit_memory_locate, to_address("address", address), device.out(), &memory);
        return tuple_of(std::move(device), memory_name(memory));
      },
      "address"_a, "The device and the kind of memory that an address belongs to.");
}

} // namespace

void define_process(nb::module_ &module) {
  define_memory(module);

  using Counts = davit_report_counts;
  nb::class_<Counts>(module, "Counts", "What the process still holds.")
      .def_ro("handles", &Counts::handles, "Objects that are alive.")
      .def_ro("pushes", &Counts::pushes, "Contexts pushed and not popped.")
      .def_ro("exports", &Counts::exports, "Tensors that other libraries still hold.")
      .def("__repr__", [](const Counts &c) {
        return formatted("Counts(handles={}, pushes={}, exports={})", c.handles, c.pushes,
                         c.exports);
      });
  module.def(
      "counts", [] { return read<Counts>(davit_report_get_counts); },
      "How many handles, pushes and exports are alive, to find leaks.");
  module.def("report", report, "Each live handle and unbalanced push, one to a line.");
  module.def("set_log", set_log, "callback"_a.none(), "level"_a = "info",
             "Sends the library's messages to callback(level, message). None turns that off.");
  module.def(
      "get_threads",
      [] {
        int32_t count = 0;
        check(davit_threads_get(&count));
        return count;
      },
      "How many threads may share one call on the CPU.");
  module.def(
      "set_threads", [](nb::handle count) { call(davit_threads_set, to_int32("count", count)); },
      "count"_a, "Sets how many threads may share one call. 0 restores the default.");
}

} // namespace davit::python
