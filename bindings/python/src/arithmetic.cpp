// A tensor's reductions, clip and round, with NumPy's parameters. Each writes one formula's text.
#include "evaluation.hpp"
#include "module.hpp"

#include <cmath>

namespace davit::python {
namespace {

using nb::handle;
using Self = nb::handle_t<Tensor>;

struct Argument {
  const char *name;
  handle value;
};

nb::object run(const std::string &text, Self self, handle out, handle stream,
               std::initializer_list<Argument> others = {}) {
  const Handle formula = formula_for(text.c_str());
  Evaluation evaluation(stream);
  evaluation.add("x", self, ValueKind::array);
  for (const auto &[name, value] : others)
    if (!value.is_none()) evaluation.add(name, value);
  evaluation.set_out(out);
  return evaluation.run(formula);
}

/// The keywords that every reduction has, and the closing bracket.
std::string over(handle axis, handle keepdims) {
  std::string text;
  if (!axis.is_none()) {
    const Dims axes("axis", axis);
    for (const int64_t one : axes.values) text += (text.empty() ? "" : ", ") + std::to_string(one);
    text = ", axis=" + (axes.rank() == 1 ? text : "(" + text + ")");
  }
  return text + (is_true(keepdims) ? ", keepdims=true)" : ")");
}

std::string name_of(handle dtype) { return dtype_name(to_dtype(dtype, 0)); }

nb::object clip(Self self, handle least, handle most, handle out, handle stream) {
  const char *text = least.is_none() ? (most.is_none() ? "x" : "minimum(x, max)")
                                     : (most.is_none() ? "maximum(x, min)" : "clip(x, min, max)");
  return run(text, self, out, stream, {{"min", least}, {"max", most}});
}

/// By NumPy's steps: scale, round, and scale back.
nb::object round_to(Self self, handle decimals, handle out, handle stream) {
  const int32_t places = to_int32("decimals", decimals);
  const davit_dtype dtype = summary_of(to_place(self)).dtype;
  const bool is_whole = is_integer(dtype) || dtype == DAVIT_BOOL;
  if (is_whole && places >= 0) return run("x", self, out, stream);
  if (places == 0) return run("round(x)", self, out, stream);
  // Python reads the nearest double, where the C library's power may be off.
  const std::string power = "1e" + std::to_string(std::abs(int64_t{places}));
  const nb::object scale =
      owned(PyFloat_FromString(owned(PyUnicode_FromString(power.c_str())).ptr()));
  const std::string text =
      is_whole     ? dtype_name(dtype) + std::string("(round(float64(x) / scale) * scale)")
      : places > 0 ? "round(x * scale) / scale"
                   : "round(x / scale) * scale";
  return run(text, self, out, stream, {{"scale", scale}});
}

} // namespace

void define_arithmetic(TensorClass &tensor) {
  const auto axis = optional("axis"), dtype = optional("dtype"), out = optional("out"),
             stream = optional("stream");
  const auto keepdims = "keepdims"_a = false;

  const auto define_plain = [&](const char *name, const char *summary) {
    tensor.def(
        name,
        [name](Self self, handle axes, handle into, handle keeps, handle on) {
          return run(name + ("(x" + over(axes, keeps)), self, into, on);
        },
        axis, out, keepdims, nb::kw_only(), stream,
        help(summary, {"axis", "out", "keepdims", "stream"}));
  };
  define_plain("min", "The least element. A NaN wins.");
  define_plain("max", "The greatest element. A NaN wins.");
  define_plain("argmin", "The index of the first least element, along one axis or row-major.");
  define_plain("argmax", "The index of the first greatest element, along one axis or row-major.");
  define_plain("any", "Whether any element is not zero.");
  define_plain("all", "Whether no element is zero.");

  const auto define_sum = [&](const char *name, const char *summary) {
    tensor.def(
        name,
        [name](Self self, handle axes, handle type, handle into, handle keeps, handle on) {
          const std::string typed = type.is_none() ? "" : ", dtype=" + name_of(type);
          return run(name + ("(x" + typed + over(axes, keeps)), self, into, on);
        },
        axis, dtype, out, keepdims, nb::kw_only(), stream,
        help(summary, {"axis", "dtype", "out", "keepdims", "stream"}));
  };
  define_sum("sum", "The exact sum, rounded once. Integers are summed in 64 bits.");
  define_sum("mean", "The exact sum, divided by the count.");

  const auto define_spread = [&](const char *name, const char *summary) {
    tensor.def(
        name,
        [name](Self self, handle axes, handle type, handle into, handle ddof, handle keeps,
               handle on) {
          const std::string value = type.is_none() ? "x" : name_of(type) + "(x)";
          return run(name + ("(" + value + ", ddof=ddof" + over(axes, keeps)), self, into, on,
                     {{"ddof", ddof}});
        },
        axis, dtype, out, "ddof"_a = 0, keepdims, nb::kw_only(), stream,
        help(summary, {"axis", "dtype", "out", "keepdims", "stream"}));
  };
  define_spread("var", "The variance, from exact sums, with the count less `ddof` as divisor.");
  define_spread("std", "The square root of `var`.");

  tensor
      .def("clip", clip, optional("min"), optional("max"), out, nb::kw_only(), stream,
           help("The elements held between bounds, each a number, an array or None.",
                {"out", "stream"}))
      .def("round", round_to, "decimals"_a = 0, out, nb::kw_only(), stream,
           help("The elements rounded to a number of decimals, with ties to even.",
                {"out", "stream"}));
}

} // namespace davit::python
