// A call of a formula from Python: its keywords sorted into arguments and options.
#pragma once

#include "handles.hpp"

namespace davit::python {

/// As Python passes it: `count` positional values, of which the one allowed is a mapping of
/// arguments, and then a value for each name in the tuple `keywords`, which may be null.
struct VectorCall {
  PyObject *const *values;
  Py_ssize_t count;
  PyObject *keywords;
  /// The formula's.
  PyObject *text;
};

/// The one result, or a tuple of them.
nb::object run_formula(davit_formula formula, const VectorCall &given);

/// Likewise, but the davit_tensor_info of each.
nb::object describe_formula(davit_formula formula, const VectorCall &given);

nb::tuple argument_names(davit_formula formula);

} // namespace davit::python
