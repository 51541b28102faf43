// Calling the C ABI from Python: its errors, its callbacks and the GIL.
#pragma once

#include <davit/davit.h>
#include <nanobind/nanobind.h>

namespace davit::python {

namespace nb = nanobind;

/// Looks up the exception types once, so that raising needs no import.
void load_error_types();

/// Frees an error and raises it. `exchanging` turns what DLPack cannot carry into BufferError.
[[noreturn]] void raise(davit_error *error, bool exchanging = false);

inline void check(davit_error *error) {
  if (error) raise(error);
}

/// Takes the GIL back. A daemon thread that comes back during shutdown sleeps until the exit.
void resume(PyThreadState *thread);

/// Calls the ABI without the GIL. The arguments are worked out first, with it.
template <class Function, class... Arguments>
[[nodiscard]] davit_error *try_call(Function function, const Arguments &...arguments) {
  PyThreadState *thread = PyEval_SaveThread();
  davit_error *error = function(arguments...);
  resume(thread);
  return error;
}

template <class Function, class... Arguments>
void call(Function function, const Arguments &...arguments) {
  check(try_call(function, arguments...));
}

/// Runs Python code for a callback from the library, on any thread. Once the interpreter is
/// shutting down it runs nothing, and what the callback would have freed is left to the exit.
template <class Body>
void in_python(const Body &body) {
  if (!Py_IsInitialized()) return;
  const nb::gil_scoped_acquire gil;
  // A release may come while an exception is unwinding.
  const nb::error_scope pending;
  try {
    body();
  } catch (nb::python_error &error) {
    error.discard_as_unraisable("a davit callback");
  }
}

/// Reads one of the ABI's sized structs.
template <class Struct, class Function, class... Arguments>
Struct read(Function function, const Arguments &...arguments) {
  Struct result;
  result.struct_size = sizeof result;
  call(function, arguments..., &result);
  return result;
}

} // namespace davit::python
