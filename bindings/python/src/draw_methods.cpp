// A method of Rng for each distribution that the library lists.
//
// A method takes its parameters and then its shape, which is NumPy's order, so that a call written
// for NumPy keeps its meaning. `forms` has the few that differ. Their signatures are known only
// once the library is loaded, so they take Python's vector calls directly.
#include "draws.hpp"
#include "module.hpp"

#include <structmember.h>

#include <algorithm>
#include <cmath>
#include <forward_list>

namespace davit::python {
namespace {

using nb::handle;

/// Where an argument goes. The distribution's own parameters come first.
enum Slot : uint8_t {
  shape = most_draw_parameters,
  dtype,
  out,
  shard,
  stream,
  device,
  size,
  logits,
  slot_count
};
using Values = std::array<handle, slot_count>;

/// What a method has that the library's list does not say.
struct Form {
  std::string_view name;
  /// With `of_arrays`, the shape and the type also come before the parameters.
  DrawShape shaping = DrawShape::of_parameters;
  /// NumPy's names for the first parameters, where they differ.
  std::array<const char *, 2> aliases{};
  /// The method's name, if it is another. An empty one means that there is no method.
  const char *method = nullptr;
};

constexpr auto forms = std::to_array<Form>({
    {"bits", DrawShape::of_arrays},
    {"uniform", DrawShape::of_arrays},
    {"normal", DrawShape::of_arrays, {"loc", "scale"}},
    {"sobol", DrawShape::of_arrays},
    {"poisson", DrawShape::of_parameters, {"lam"}},
    {"dirichlet", DrawShape::with_categories},
    {"categorical", DrawShape::of_rows},
    {.name = "categorical_logits", .method = ""},
    // davit._orders builds on it.
    {.name = "permutation", .method = "_permutation"},
});

struct Keyword {
  const char *name;
  size_t slot;
  /// The default as Python writes it, or empty if the argument is required.
  std::string usual = "None";
  handle text = interned(name);
};

class Method {
public:
  Method(int32_t index, const davit_distribution_info &info, const Form &form)
      : info_(info), shaping_(form.shaping), is_integers_(is("integers")),
        is_categorical_(is("categorical")) {
    for (int32_t at = 0; at < info.parameter_count; ++at) add_parameter(index, at);
    parameters_ = keywords_;
    // Here the last, endpoint, goes by keyword, as in 1.0.
    auto place = is_integers_ ? keywords_.end() - 1 : keywords_.end();
    if (shaping_ == DrawShape::of_arrays) place = keywords_.begin();
    keywords_.insert(place, {Keyword{"shape", shape}, Keyword{"dtype", dtype}});
    positional_ = keywords_.size() - (is_integers_ ? 1 : 0);
    if (is_categorical_) keywords_.push_back({"logits", logits});
    keywords_.insert(keywords_.end(),
                     {Keyword{"out", out}, Keyword{"shard", shard}, Keyword{"stream", stream},
                      Keyword{"device", device}, Keyword{"size", size}});
    for (size_t at = 0; at < form.aliases.size(); ++at) {
      if (!form.aliases[at]) continue;
      keywords_.push_back({form.aliases[at], at});
      aliases_ +=
          std::string("\n") + form.aliases[at] + ": NumPy's name for " + parameters_[at].name + ".";
    }
  }

  nb::object call(PyObject *const *given, size_t count, PyObject *names) const {
    if (count == 0 || !nb::isinstance<Rng>(given[0]) || !nb::inst_ready(given[0]))
      nb::raise_type_error("%s is a method of Rng", info_.name);
    Values values = sorted(given + 1, count - 1, names);
    take_size(values);
    if (count > 1) refuse_misplaced(values, keywords_[count - 2]);
    const auto option = [&](Slot slot) { return values[slot].is_valid() ? values[slot] : Py_None; };
    DrawCall made{given[0],      info_.name,    info_.dtype, shaping_,      {},
                  option(shape), option(dtype), option(out), option(shard), option(stream),
                  option(device)};
    for (const Keyword &parameter : parameters_) {
      const handle value = values[parameter.slot];
      if (!value.is_valid() && parameter.usual.empty()) refuse_missing(parameter);
      made.parameters[parameter.slot] = {parameter.name, value};
    }
    if (is_categorical_) choose_weights(made, values[logits]);
    return is_integers_ ? draw_integers(made) : draw(made);
  }

  /// "(self, a, scale=1, ...)", with an annotation after each name.
  std::string signature(const char *annotation = "") const {
    std::string text = "(self";
    for (size_t at = 0; at < keywords_.size(); ++at) {
      const Keyword &keyword = keywords_[at];
      text.append(at == positional_ ? ", *, " : ", ").append(keyword.name).append(annotation);
      if (!keyword.usual.empty()) text.append(*annotation ? " = " : "=").append(keyword.usual);
    }
    return text + ")";
  }

  /// It starts with a signature, as nanobind's do.
  std::string docstring() const {
    std::string text = info_.name + signature(": object") + " -> object\n\n" + info_.summary +
                       " The default type is " + dtype_name(info_.dtype) + ".";
    if (is_integers_) text += "\nWith no high, the range is from 0 to low.";
    if (is_categorical_) text += "\nGive either weights, or logits for the weights exp(logits).";
    if (shaping_ == DrawShape::with_categories) text += "\nThe shape leaves out the last axis.";
    if (!parameters_.empty() && !is("sobol"))
      text += "\nA parameter may be a list or any library's array. It broadcasts, and gives the "
              "shape\nif there is no other.";
    return help(text.c_str(), {"shape", "dtype", "out", "shard", "stream"}) +
           ("\ndevice: Where a new result goes. If None: the generator's GPU, else where the "
            "arrays "
            "are.\nsize: NumPy's name for shape." +
            aliases_);
  }

private:
  bool is(std::string_view name) const { return name == info_.name; }

  void add_parameter(int32_t index, int32_t at) {
    if (std::cmp_greater_equal(at, most_draw_parameters))
      throw std::logic_error(std::string(info_.name) + " has too many parameters");
    const char *name = nullptr;
    double usual = 0;
    check(davit_distribution_get_parameter(index, at, &name, &usual));
    Keyword &keyword = keywords_.emplace_back(Keyword{name, static_cast<size_t>(at)});
    const std::string_view own = name;
    if (own == "endpoint" || own == "scramble")
      keyword.usual = usual != 0 ? "True" : "False";
    else if (!std::isnan(usual))
      keyword.usual = formatted("{:g}", usual).c_str();
    else if (!is_categorical_ && !(is_integers_ && own == "high"))
      keyword.usual.clear();
  }

  /// "gamma(a, scale, shape, dtype)"
  std::string order() const {
    std::string text = info_.name;
    for (size_t at = 0; at < positional_; ++at)
      text.append(at == 0 ? "(" : ", ").append(keywords_[at].name);
    return text + ")";
  }

  const Keyword &keyword_named(handle name) const {
    for (const Keyword &keyword : keywords_)
      if (keyword.text.is(name)) return keyword;
    for (const Keyword &keyword : keywords_)
      if (keyword.text.equal(name)) return keyword;
    nb::raise_type_error("%s has no parameter %s", order().c_str(), nb::repr(name).c_str());
  }

  /// None counts as not given.
  Values sorted(PyObject *const *given, size_t count, PyObject *names) const {
    if (count > positional_)
      nb::raise_type_error("%s takes %zu arguments by position, but got %zu", order().c_str(),
                           positional_, count);
    Values values;
    const size_t total = count + (names ? PyTuple_GET_SIZE(names) : 0);
    for (size_t at = 0; at < total; ++at) {
      const Keyword &keyword =
          at < count ? keywords_[at] : keyword_named(PyTuple_GET_ITEM(names, at - count));
      if (given[at] == Py_None) continue;
      if (values[keyword.slot].is_valid())
        nb::raise_type_error("%s got %s twice", order().c_str(), keyword.name);
      values[keyword.slot] = given[at];
    }
    return values;
  }

  void take_size(Values &values) const {
    if (!values[size].is_valid()) return;
    // NumPy's gamma calls its first parameter shape.
    if (is("gamma") && !values[0].is_valid()) std::swap(values[0], values[shape]);
    if (values[shape].is_valid())
      nb::raise_type_error("%s got both a shape and a size, which are the same thing%s",
                           order().c_str(), order_hint());
    values[shape] = values[size];
  }

  const char *order_hint() const {
    return shaping_ == DrawShape::of_arrays
               ? "; unlike NumPy's, it takes the shape first, so give the others by keyword"
               : "";
  }

  /// Refuses what would give another distribution if the caller had the other order in mind.
  /// `last` is the last argument that came by position.
  void refuse_misplaced(const Values &values, const Keyword &last) const {
    const auto holds = [&](size_t slot, auto test) {
      return values[slot].is_valid() && test(values[slot].ptr());
    };
    if (shaping_ == DrawShape::of_arrays) {
      const auto is_real = [](PyObject *value) { return PyFloat_Check(value); };
      const auto is_number = [](PyObject *value) {
        return PyNumber_Check(value) || PyList_Check(value);
      };
      // NumPy would take an array there for the means, or the lower bounds.
      const auto is_array = [](PyObject *value) {
        return !PyTuple_Check(value) && nb::hasattr(value, "ndim") &&
               is_true(handle(value).attr("ndim"));
      };
      if (holds(shape, is_real) || holds(dtype, is_number) ||
          (last.slot == shape && (is("uniform") || is("normal")) && holds(shape, is_array)))
        nb::raise_type_error("%s needs integers for its shape and a type for its dtype%s",
                             order().c_str(), is("uniform") || is("normal") ? order_hint() : "");
      return;
    }
    const bool has_no_shape = !values[shape].is_valid() && !values[out].is_valid();
    if (is_integers_ && has_no_shape && last.slot == 1 &&
        holds(1, [](PyObject *value) { return PyTuple_Check(value); }))
      nb::raise_type_error("%s got a tuple in the place of high, and no shape", order().c_str());
    const auto is_like_shape = [](PyObject *value) {
      return PyTuple_Check(value) || (PyIndex_Check(value) && !PySequence_Check(value));
    };
    const bool has_default = last.slot < shape && !last.usual.empty() && last.usual != "None";
    if (has_default && has_no_shape && holds(last.slot, is_like_shape)) {
      const nb::str shown = nb::repr(values[last.slot]);
      nb::raise_type_error("%s got %s in the place of %s, and no shape; write either shape=%s or "
                           "%s=%s",
                           order().c_str(), shown.c_str(), last.name, shown.c_str(), last.name,
                           shown.c_str());
    }
  }

  [[noreturn]] void refuse_missing(const Keyword &parameter) const {
    nb::raise_type_error("%s needs %s%s", order().c_str(), parameter.name,
                         is("gamma") ? ", which NumPy calls shape" : "");
  }

  static void choose_weights(DrawCall &made, handle given_logits) {
    if (made.parameters[0].value.is_valid() == given_logits.is_valid())
      throw nb::type_error("categorical needs either weights or logits, and not both");
    if (!given_logits.is_valid()) return;
    made.name = "categorical_logits";
    made.parameters[0] = {"logits", given_logits};
  }

  const davit_distribution_info info_;
  const DrawShape shaping_;
  const bool is_integers_, is_categorical_;
  /// The first `positional_` of the keywords may also go by position.
  std::vector<Keyword> keywords_, parameters_;
  size_t positional_ = 0;
  /// What help() says of NumPy's names.
  std::string aliases_;
};

/// Like the Method that it calls, it lives as long as the process.
struct Callable {
  PyObject head;
  vectorcallfunc call;
  PyObject *attributes;
  const Method *method;
};

PyObject *call_method(PyObject *self, PyObject *const *given, size_t count, PyObject *names) {
  return as_result([&] {
    return reinterpret_cast<Callable *>(self)->method->call(given, PyVectorcall_NARGS(count),
                                                            names);
  });
}

/// With this, `inspect` and help() take it for a function.
PyObject *bind(PyObject *self, PyObject *instance, PyObject *) {
  return instance ? PyMethod_New(self, instance) : Py_NewRef(self);
}

nb::object callable_type() {
  static std::array<PyMemberDef, 3> members{
      {{"__vectorcalloffset__", T_PYSSIZET, offsetof(Callable, call), READONLY, nullptr},
       {"__dictoffset__", T_PYSSIZET, offsetof(Callable, attributes), READONLY, nullptr}}};
  std::array<PyType_Slot, 4> slots{{{Py_tp_call, reinterpret_cast<void *>(PyVectorcall_Call)},
                                    {Py_tp_descr_get, reinterpret_cast<void *>(bind)},
                                    {Py_tp_members, members.data()}}};
  PyType_Spec spec{"davit._native.draw_method", sizeof(Callable), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL |
                       Py_TPFLAGS_DISALLOW_INSTANTIATION,
                   slots.data()};
  return owned(PyType_FromSpec(&spec));
}

void add_method(handle rng, handle type, const char *name, const Method &method) {
  const handle function =
      owned(PyType_GenericAlloc(reinterpret_cast<PyTypeObject *>(type.ptr()), 0)).release();
  auto &callable = *reinterpret_cast<Callable *>(function.ptr());
  callable.call = call_method;
  callable.method = &method;
  function.attr("__name__") = name;
  function.attr("__qualname__") = (std::string("Rng.") + name).c_str();
  function.attr("__doc__") = method.docstring().c_str();
  function.attr("__text_signature__") = method.signature().c_str();
  // As for every other method, since torch.compile needs it.
  rng.attr(name) = owned(PyInstanceMethod_New(function.ptr()));
}

} // namespace

void define_draws(nb::class_<Rng, Handle> &rng) {
  static auto &methods = *new std::forward_list<Method>;
  const nb::object type = callable_type();
  for (int32_t index = 0;; ++index) {
    davit_distribution_info info{};
    info.struct_size = sizeof info;
    davit_error *error = davit_distribution_get_info(index, &info);
    if (davit_error_code(error) == DAVIT_ERROR_OUT_OF_RANGE) return davit_error_free(error);
    check(error);
    const auto *found = std::ranges::find(forms, info.name, &Form::name);
    const Form form = found == forms.end() ? Form{info.name} : *found;
    if (const char *name = form.method ? form.method : info.name; *name != '\0')
      add_method(rng, type, name, methods.emplace_front(index, info, form));
  }
}

} // namespace davit::python
