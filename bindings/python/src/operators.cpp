// A tensor's operators. Each is one formula, made once, and is called through the type's slots.
#include "evaluation.hpp"
#include "module.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace davit::python {
namespace {

using nb::handle;

struct Operator {
  /// That of NumPy's function for it.
  std::string_view name;
  const char *text;
  int slot = 0, in_place_slot = 0;
  int32_t result_count = 1;
};

// The comparisons come first, in the order of Py_LT to Py_GE.
constexpr auto operators = std::to_array<Operator>({
    {"less", "left < right"},
    {"less_equal", "left <= right"},
    {"equal", "left == right"},
    {"not_equal", "left != right"},
    {"greater", "left > right"},
    {"greater_equal", "left >= right"},
    {"add", "left + right", Py_nb_add, Py_nb_inplace_add},
    {"subtract", "left - right", Py_nb_subtract, Py_nb_inplace_subtract},
    {"multiply", "left * right", Py_nb_multiply, Py_nb_inplace_multiply},
    {"divide", "left / right", Py_nb_true_divide, Py_nb_inplace_true_divide},
    {"floor_divide", "left // right", Py_nb_floor_divide, Py_nb_inplace_floor_divide},
    {"remainder", "left % right", Py_nb_remainder, Py_nb_inplace_remainder},
    {"divmod", "left // right, left % right", Py_nb_divmod, 0, 2},
    {"power", "left ** right", Py_nb_power, Py_nb_inplace_power},
    {"bitwise_and", "left & right", Py_nb_and, Py_nb_inplace_and},
    {"bitwise_or", "left | right", Py_nb_or, Py_nb_inplace_or},
    {"bitwise_xor", "bitwise_xor(left, right)", Py_nb_xor, Py_nb_inplace_xor},
    {"left_shift", "left << right", Py_nb_lshift, Py_nb_inplace_lshift},
    {"right_shift", "left >> right", Py_nb_rshift, Py_nb_inplace_rshift},
    {"contains", "any(left == right)"},
    // These have one operand.
    {"negative", "-x", Py_nb_negative},
    {"positive", "+x", Py_nb_positive},
    {"absolute", "abs(x)", Py_nb_absolute},
    {"invert", "~x", Py_nb_invert},
    {"square", "x ** 2"},
});

constexpr size_t position_of(std::string_view name) {
  return std::ranges::find(operators, name, &Operator::name) - operators.begin();
}

constexpr size_t divide = position_of("divide"), power = position_of("power"),
                 contains = position_of("contains"), first_unary = position_of("negative"),
                 square = position_of("square");

// Never released, like the module.
std::array<davit_formula, operators.size()> formulas;

bool is_operand(ValueKind kind) { return kind != ValueKind::generator && kind != ValueKind::other; }

/// NumPy's order of kinds. In place, a result may not go to a lower one.
int kind_rank(davit_dtype dtype) {
  if (dtype == DAVIT_BOOL) return 0;
  if (!is_integer(dtype)) return 3;
  return is_signed(dtype) ? 2 : 1;
}

bool is_float_tensor(handle value) {
  return nb::isinstance<Tensor>(value) && kind_rank(summary_of(to_place(value)).dtype) == 3;
}

/// The library's numbers have 64 bits. A wider integer goes as a float where that gives the same.
nb::object narrowed(size_t which, handle number, handle other) {
  int overflow = 0;
  if (PyLong_Check(number.ptr())) PyLong_AsLongLongAndOverflow(number.ptr(), &overflow);
  if (overflow == 0) return {};
  if (is_float_tensor(other)) {
    const bool is_double = summary_of(to_place(other)).dtype == DAVIT_FLOAT64;
    return exact_number(number, is_double ? DAVIT_FLOAT64 : DAVIT_FLOAT32);
  }
  if (which == divide) return exact_number(number, DAVIT_FLOAT64);
  const bool compares = which <= Py_GE || which == contains;
  if (compares && (overflow < 0 || to_int64("bits", number.attr(method_key("bit_length"))()) > 64))
    return owned(PyFloat_FromDouble(overflow * HUGE_VAL));
  return {};
}

struct Operands {
  Operands(size_t which, handle first, handle second)
      : left(first), right(second), left_kind(kind_of(first)), right_kind(kind_of(second)) {
    const auto narrow = [&](handle &value, ValueKind &kind, handle other) {
      if (kind != ValueKind::integer || !(number = narrowed(which, value, other)).is_valid())
        return;
      value = number;
      kind = ValueKind::real;
    };
    if (left_kind == ValueKind::integer)
      narrow(left, left_kind, right);
    else
      narrow(right, right_kind, left);
  }

  void add_to(Evaluation &evaluation) const {
    evaluation.add("left", left, left_kind);
    evaluation.add("right", right, right_kind);
  }

  handle left, right;
  ValueKind left_kind, right_kind;
  nb::object number;
};

void require_same_kind(size_t which, const Operands &operands, handle out) {
  if (is_float_tensor(out)) return;
  Evaluation trial;
  operands.add_to(trial);
  const davit_dtype held = summary_of(trial.read("out", out, ValueKind::array)).dtype;
  const davit_dtype made = trial.describe(formulas[which], 0).dtype;
  if (kind_rank(made) <= kind_rank(held)) return;
  raise("UnsupportedError", "UNSUPPORTED",
        std::string(operators[which].text) + " gives " + dtype_name(made) +
            ", which cannot be stored in place as " + dtype_name(held) +
            "; assign the result to a name, or convert it with davit.evaluate(..., out=)");
}

nb::object apply_unary(size_t which, handle value, handle out) {
  Evaluation evaluation;
  evaluation.add("x", value);
  evaluation.set_out(out);
  return evaluation.run(formulas[which]);
}

bool is_two(handle value) {
  int overflow = 0;
  return PyLong_CheckExact(value.ptr()) && PyLong_AsLongAndOverflow(value.ptr(), &overflow) == 2;
}

/// `out` is None, or an array that keeps NumPy's rule for work in place.
nb::object apply(size_t which, handle left, handle right, handle out) {
  const Operands operands(which, left, right);
  if (!is_operand(operands.left_kind) || !is_operand(operands.right_kind))
    return nb::borrow(Py_NotImplemented);
  if (!out.is_none()) require_same_kind(which, operands, out);
  // The bits are the same, but only a literal exponent becomes a product.
  if (which == power && is_two(right)) return apply_unary(square, left, out);
  Evaluation evaluation;
  operands.add_to(evaluation);
  evaluation.set_out(out);
  return evaluation.run(formulas[which], operators[which].result_count);
}

template <size_t which>
PyObject *unary(PyObject *self) {
  return as_result([&] { return apply_unary(which, self, nb::none()); });
}

PyObject *call_binary(size_t which, PyObject *left, PyObject *right, bool is_in_place) {
  return as_result([&] { return apply(which, left, right, is_in_place ? left : Py_None); });
}

template <size_t which, bool is_in_place>
PyObject *binary(PyObject *left, PyObject *right) {
  return call_binary(which, left, right, is_in_place);
}

template <bool is_in_place>
PyObject *ternary(PyObject *left, PyObject *right, PyObject *modulus) {
  if (modulus != Py_None) Py_RETURN_NOTIMPLEMENTED;
  return call_binary(power, left, right, is_in_place);
}

PyObject *compare(PyObject *left, PyObject *right, int comparison) {
  return call_binary(comparison, left, right, false);
}

template <size_t which, bool is_in_place>
void *slot_function() {
  if constexpr (which >= first_unary)
    return reinterpret_cast<void *>(unary<which>);
  else if constexpr (which == power)
    return reinterpret_cast<void *>(ternary<is_in_place>);
  else
    return reinterpret_cast<void *>(binary<which, is_in_place>);
}

template <size_t which = 0>
void add_slots_from(std::vector<PyType_Slot> &slots) {
  constexpr Operator one = operators[which];
  if constexpr (one.slot != 0) slots.push_back({one.slot, slot_function<which, false>()});
  if constexpr (one.in_place_slot != 0)
    slots.push_back({one.in_place_slot, slot_function<which, true>()});
  if constexpr (which + 1 < operators.size()) add_slots_from<which + 1>(slots);
}

} // namespace

void add_operator_slots(std::vector<PyType_Slot> &slots) {
  add_slots_from(slots);
  slots.push_back({Py_tp_richcompare, reinterpret_cast<void *>(compare)});
  // By identity, as PyTorch's, so that a tensor can be a key.
  slots.push_back({Py_tp_hash, reinterpret_cast<void *>(PyBaseObject_Type.tp_hash)});
}

void define_operators(nb::module_ &module, TensorClass &tensor) {
  for (size_t i = 0; i < operators.size(); ++i)
    formulas[i] = std::exchange(*formula_for(operators[i].text).out(), 0);
  tensor
      .def(
          "__contains__",
          [](nb::handle_t<Tensor> self, handle value) {
            const nb::object found = apply(contains, self, value, nb::none());
            return !found.is(Py_NotImplemented) && is_true(found);
          },
          "value"_a.none())
      .def("__array_ufunc__", [](handle, const nb::args &given, const nb::kwargs &options) {
        return helper("davit._operators", "for_numpy")(given, options);
      });
  tensor.attr("__torch_function__") = owned(PyClassMethod_New(
      nb::cpp_function([](handle, const nb::args &given, const nb::kwargs &options) {
        return helper("davit._operators", "for_torch")(*given, **options);
      }).ptr()));
  // Setting the attribute would also replace the slot, which is much quicker.
  module.def(
      "_replace_method",
      [](const char *name, handle function) {
        auto *type = reinterpret_cast<PyTypeObject *>(nb::type<Tensor>().ptr());
        if (PyDict_SetItemString(type->tp_dict, name, function.ptr()) != 0)
          throw nb::python_error();
        PyType_Modified(type);
      },
      "name"_a, "function"_a);
  module.def(
      "_operate",
      [](const char *name, handle left, handle right, handle out) {
        const size_t which = position_of(name);
        const bool is_known =
            which < contains && (out.is_none() || operators[which].result_count == 1);
        return is_known ? apply(which, left, right, out) : nb::borrow(Py_NotImplemented);
      },
      "name"_a, "left"_a.none(), "right"_a.none(), "out"_a.none());
}

} // namespace davit::python
