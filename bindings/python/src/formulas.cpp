// davit.Formula and davit.evaluate. Their keywords are the formula's own names, and gathering those
// in a dict would take as long as all the rest of the module's share of a call. So both take
// Python's vector calls directly.
#include "evaluation.hpp"
#include "formula_call.hpp"
#include "module.hpp"

#include <structmember.h>

#include <array>

namespace davit::python {
namespace {

using nb::handle;

Handle parse(handle text) {
  if (text.is_none()) refuse_type("text", "a str", text);
  return formula_for(to_text("text", text));
}

PyObject *evaluate(PyObject *, PyObject *const *values, Py_ssize_t count, PyObject *keywords) {
  return as_result([&] {
    if (count == 0) throw nb::type_error("evaluate takes the formula's text first, by position");
    const Handle formula = parse(values[0]);
    return run_formula(formula, {values + 1, count - 1, keywords, values[0]});
  });
}

struct Formula {
  PyObject head;
  vectorcallfunc call;
  PyObject *text;
  davit_formula formula;
};

Formula &as_formula(PyObject *object) { return *reinterpret_cast<Formula *>(object); }

PyObject *call_formula(PyObject *self, PyObject *const *values, size_t count, PyObject *keywords) {
  return as_result([&] {
    return run_formula(as_formula(self).formula,
                       {values, PyVectorcall_NARGS(count), keywords, as_formula(self).text});
  });
}

PyObject *describe(PyObject *self, PyObject *const *values, Py_ssize_t count, PyObject *keywords) {
  return as_result([&] {
    return describe_formula(as_formula(self).formula,
                            {values, count, keywords, as_formula(self).text});
  });
}

PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
  static std::array names{const_cast<char *>("text"), static_cast<char *>(nullptr)};
  PyObject *given = nullptr;
  if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O:Formula", names.data(), &given))
    return nullptr;
  return as_result([&] {
    Handle formula = parse(given);
    // A subclass of str could refer back to this object, which the collector does not track.
    nb::object text = owned(PyUnicode_FromObject(given));
    nb::object self = owned(type->tp_alloc(type, 0));
    Formula &made = as_formula(self.ptr());
    made.call = call_formula;
    made.text = text.release().ptr();
    made.formula = std::exchange(*formula.out(), 0);
    return self;
  });
}

void destroy(PyObject *self) {
  PyTypeObject *type = Py_TYPE(self);
  davit_error_free(davit_release(as_formula(self).formula));
  Py_DECREF(as_formula(self).text);
  type->tp_free(self);
  Py_DECREF(type);
}

PyObject *show(PyObject *self) {
  return PyUnicode_FromFormat("Formula(%R)", as_formula(self).text);
}

PyObject *pickled(PyObject *self, PyObject *) {
  return Py_BuildValue("O(O)", Py_TYPE(self), as_formula(self).text);
}

template <class Function>
PyCFunction as_method(Function *function) {
  return reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(function));
}

/// A docstring that starts with a signature, as nanobind's do.
const char *help_with_options(const std::string &start, const char *result, const char *summary) {
  const std::string text =
      start + "names: Mapping | None = None, /, *, out: object = None, shape: object = None, " +
      "shard: object = None, device: object = None, stream: object = None, **values) -> " + result +
      "\n\n" + summary +
      "\n\nnames: Arguments in a mapping, such as those named as a keyword is. It may hold others."
      "\nvalues: Each argument: any library's array, a list, a number or an Rng."
      "\nout: Any library's array to fill and return, or a tuple with one or None for each result."
      "\nshape: That of the draws and of index(), where the arguments do not give it."
      "\ndevice: Where it runs. If None: the GPU of any operand. Others are copied there.";
  return help(text.c_str(), {"shard", "stream"});
}

void define_formula(nb::module_ &module) {
  static std::array<PyMethodDef, 3> methods{
      {{"describe", as_method(describe), METH_FASTCALL | METH_KEYWORDS,
        help_with_options("describe(self, ", "ResultInfo | tuple[ResultInfo, ...]",
                          "What such a call would give. It runs nothing, and moves no generator.")},
       {"__reduce__", pickled, METH_NOARGS, nullptr}}};
  static std::array<PyMemberDef, 2> members{
      {{"__vectorcalloffset__", T_PYSSIZET, offsetof(Formula, call), READONLY, nullptr}}};
  std::array<PyType_Slot, 8> slots{
      {{Py_tp_new, reinterpret_cast<void *>(create)},
       {Py_tp_dealloc, reinterpret_cast<void *>(destroy)},
       {Py_tp_call, reinterpret_cast<void *>(PyVectorcall_Call)},
       {Py_tp_repr, reinterpret_cast<void *>(show)},
       {Py_tp_methods, methods.data()},
       {Py_tp_members, members.data()},
       {Py_tp_doc,
        const_cast<char *>("A formula's text, read once. Call it as `evaluate`, without the text:\n"
                           "Formula(\"a * x + y\")(a=2, x=x, y=y). It runs on any device.")}}};
  PyType_Spec spec{"davit._native.Formula", sizeof(Formula), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL, slots.data()};
  const nb::object type = owned(PyType_FromSpec(&spec));
  module.attr("Formula") = type;

  const auto define_property = [&](const char *name, auto get, const char *text) {
    const auto checked = [get, type = handle(type)](handle self) {
      if (!self.type().is(type)) refuse_type("self", "a Formula", self);
      return get(as_formula(self.ptr()));
    };
    type.attr(name) =
        handle(&PyProperty_Type)(nb::cpp_function(checked), nb::none(), nb::none(), text);
  };
  define_property(
      "text", [](const Formula &self) { return nb::borrow(self.text); }, "As it was given.");
  define_property(
      "arguments", [](const Formula &self) { return argument_names(self.formula); },
      "The names that a call must give, in the order of their first use.");
}

void define_result_info(nb::module_ &module) {
  using Info = const davit_tensor_info &;
  nb::class_<davit_tensor_info>(module, "ResultInfo", "A result, as Formula.describe foresees it.")
      .def_prop_ro(
          "shape", [](Info self) { return to_tuple(self.shape, self.rank); },
          "The extent of each axis.")
      .def_prop_ro(
          "dtype", [](Info self) { return dtype_name(self.dtype); }, "The type's name.")
      .def_prop_ro(
          "nbytes", [](Info self) { return self.byte_count; }, "The elements' size.")
      .def_prop_ro(
          "device", [](Info self) { return make_now<Device>(davit_device_of, self.device); },
          "The Device that the formula would run on.")
      .def("__repr__", [](Info self) {
        return formatted("ResultInfo(shape={}, dtype='{}', device='{}')",
                         to_tuple(self.shape, self.rank), dtype_name(self.dtype),
                         device_id(self.device));
      });
}

} // namespace

void define_formulas(nb::module_ &module) {
  define_result_info(module);
  define_formula(module);
  static std::array<PyMethodDef, 2> functions{
      {{"evaluate", as_method(evaluate), METH_FASTCALL | METH_KEYWORDS,
        help_with_options(
            "evaluate(text: str, ", "Tensor | tuple[Tensor, ...]",
            "Runs a formula, fused, with the same bits on every device:\n"
            "evaluate(\"(x - mean(x)) / std(x)\", x=x). Recent texts stay compiled.")}}};
  if (PyModule_AddFunctions(module.ptr(), functions.data()) != 0) throw nb::python_error();
}

} // namespace davit::python
