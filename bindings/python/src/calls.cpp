#include "calls.hpp"

#include <chrono>
#include <memory>
#include <thread>

namespace davit::python {
namespace {

// Never released: a finalizer may still fail while the modules are being torn down.
nb::handle errors;

[[noreturn]] void raise_made(nb::handle type, const char *code, const char *message,
                             int32_t driver_code) {
  const nb::object exception =
      errors.attr(method_key("make"))(type, code, nb::bytes(message), driver_code);
  PyErr_SetObject(type.ptr(), exception.ptr());
  throw nb::python_error();
}

} // namespace

void load_error_types() { errors = nb::module_::import_("davit._errors").release(); }

void raise(davit_error *error, bool exchanging) {
  const std::unique_ptr<davit_error, void (*)(davit_error *)> owner(error, davit_error_free);
  const char *code = davit_code_name(davit_error_code(error));
  raise_made(errors.attr(method_key("type_of"))(code, exchanging), code, davit_error_message(error),
             davit_error_driver_code(error));
}

void raise(const char *type, const char *code, const std::string &message) {
  raise_made(nb::getattr(errors, type), code, message.c_str(), 0);
}

ShutdownTrap::~ShutdownTrap() {
  if (!is_armed_) return;
  for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
}

PyObject *allocate_instance(nb::handle type) noexcept {
  return as_result([&] { return nb::inst_alloc(type); });
}

void drop_reference(void *object) {
  in_python([object] { Py_DECREF(static_cast<PyObject *>(object)); });
}

} // namespace davit::python
