#include "calls.hpp"

#include <chrono>
#include <memory>
#include <thread>

namespace davit::python {
namespace {

// Never released: a finalizer may still fail while the modules are being torn down.
nb::handle make_error;

} // namespace

void load_error_types() {
  make_error = nb::getattr(nb::module_::import_("davit._errors"), "make").release();
}

void raise(davit_error *error, bool exchanging) {
  const std::unique_ptr<davit_error, void (*)(davit_error *)> owner(error, davit_error_free);
  const nb::object exception =
      make_error(davit_code_name(davit_error_code(error)), nb::bytes(davit_error_message(error)),
                 davit_error_driver_code(error), exchanging);
  PyErr_SetObject(exception.type().ptr(), exception.ptr());
  throw nb::python_error();
}

void resume(PyThreadState *thread) {
  // Before 3.14, Python ends such a thread by unwinding it, which aborts in a noexcept frame.
  struct Trap {
    bool armed = true;
    ~Trap() {
      if (!armed) return;
      for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  } trap;
  PyEval_RestoreThread(thread);
  trap.armed = false;
}

} // namespace davit::python
