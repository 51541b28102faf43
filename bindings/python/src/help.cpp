// What help() says of the parameters that many functions share.
#include "module.hpp"

#include <algorithm>
#include <array>
#include <forward_list>

namespace davit::python {
namespace {

struct Parameter {
  std::string_view name;
  const char *meaning;
};

constexpr auto parameters = std::to_array<Parameter>({
    {"axis", "An integer or a tuple of them, negative from the end. If None: all axes."},
    {"contiguous", "Make the result row-major with no gaps."},
    {"copy", "Copy even if nothing has to change."},
    {"device", "\"cpu\", \"cuda:1\", \"auto\", a Device, a Context or a torch.device.\n"
               "    If None: the input's, else the innermost `with`, else the default."},
    {"dtype", "A name such as \"bfloat16\", or NumPy's or PyTorch's object for it."},
    {"keepdims", "Keep each reduced axis, with extent 1."},
    {"memory", "\"host\", \"device\", \"pinned\" or \"managed\". If None: the device's own."},
    {"non_blocking", "Let a copy between pinned and GPU memory go on after the call."},
    {"out", "Any library's array, to fill and return in place of a new tensor."},
    {"shape", "An integer, or a sequence of them."},
    {"shard", "(whole_shape, origin): the values that this block has in a draw of the whole."},
    {"source", "A Tensor, or an array of NumPy, PyTorch, CuPy, JAX, Numba or Arrow."},
    {"stream", "A Stream, another library's stream, or a CUstream's address.\n"
               "    If None: the one that is current in PyTorch or CuPy, else the default."},
});

} // namespace

const char *help(const char *summary, std::initializer_list<std::string_view> names) {
  static auto &texts = *new std::forward_list<std::string>;
  std::string &text = texts.emplace_front(std::string(summary) + "\n");
  for (const std::string_view name : names) {
    const auto *found = std::ranges::find(parameters, name, &Parameter::name);
    if (found == parameters.end()) throw std::logic_error("no help for " + std::string(name));
    text.append("\n").append(name).append(": ").append(found->meaning);
  }
  return text.c_str();
}

} // namespace davit::python
