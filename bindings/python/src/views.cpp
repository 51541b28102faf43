// Views of a tensor.
#include "module.hpp"

#include <algorithm>
#include <numeric>

namespace davit::python {
namespace {

/// As in NumPy, one sequence or else separate integers.
Dims spread(const char *argument, nb::handle first, const nb::args &more) {
  if (more.empty()) return {argument, first};
  return {argument, tuple_of(first) + more};
}

Tensor transposed(const Tensor &tensor) {
  std::vector<int32_t> order(summary_of(tensor).rank);
  std::iota(order.rbegin(), order.rend(), 0);
  return make_now<Tensor>(davit_tensor_permute, tensor, order.data(),
                          static_cast<int32_t>(order.size()));
}

Tensor permute(const Tensor &tensor, nb::handle axes, const nb::args &more) {
  const Dims wide = spread("axes", axes, more);
  std::vector<int32_t> order;
  order.reserve(wide.values.size());
  // Clamped, an axis that is out of range stays so.
  for (const int64_t axis : wide.values)
    order.push_back(static_cast<int32_t>(std::clamp<int64_t>(axis, INT32_MIN, INT32_MAX)));
  return make_now<Tensor>(davit_tensor_permute, tensor, order.data(), wide.rank());
}

template <auto function>
Tensor with_shape(const Tensor &tensor, nb::handle shape, const nb::args &more) {
  const Dims extents = spread("shape", shape, more);
  return make_now<Tensor>(function, tensor, extents.data(), extents.rank());
}

Tensor as_strided(const Tensor &tensor, nb::handle shape, nb::handle strides, nb::handle offset,
                  bool readonly) {
  const Dims extents("shape", shape);
  std::optional<Dims> steps;
  if (!strides.is_none()) steps.emplace("strides", strides).require_rank_of(extents);
  return make_now<Tensor>(davit_tensor_view, tensor, extents.data(),
                          steps ? steps->data() : nullptr, extents.rank(),
                          to_int64("offset", offset), flag(readonly, DAVIT_TENSOR_READ_ONLY));
}

} // namespace

void define_views(TensorClass &tensor) {
  tensor.def_prop_ro("T", transposed, "A view with the axes in reverse order.")
      .def("permute", permute, "axes"_a, "more"_a,
           "A view whose axis i is this tensor's axis axes[i]: permute(2, 0, 1).")
      .def("reshape", with_shape<davit_tensor_reshape>, "shape"_a, "more"_a,
           "A view in another shape: reshape(3, 2), or reshape((3, -1)).\n"
           "It never copies, so call contiguous() first if it must.")
      .def("broadcast_to", with_shape<davit_tensor_broadcast>, "shape"_a, "more"_a,
           "A view that repeats the tensor to a shape, by NumPy's rule.")
      .def(
          "view",
          [](const Tensor &self, nb::handle dtype) {
            return make_now<Tensor>(davit_tensor_reinterpret, self, to_dtype(dtype, 0));
          },
          "dtype"_a, "The same bits as another type.")
      .def("as_strided", as_strided, "shape"_a, optional("strides"), "offset"_a = 0, nb::kw_only(),
           "readonly"_a = false, "Any view of the storage. Strides and offset count elements.");
}

} // namespace davit::python
