// Reading a tensor at the positions that arrays of integers name.
#pragma once

#include "evaluation.hpp"

namespace davit::python {

/// An array or a list of positions, and the axis that it indexes.
struct IndexArray {
  int32_t axis;
  nb::handle positions;
};

/// NumPy's indexing by arrays. `view` is a view of `owner`, and `arrays` are in the order of their
/// axes. Their shapes broadcast together, and that shape stands in the result where the first one's
/// axis was, or else with `leads` before all the other axes.
nb::object gather(nb::handle owner, davit_tensor view, std::span<const IndexArray> arrays,
                  bool leads);

/// Raises for an index of booleans, and says what to write instead.
[[noreturn]] void refuse_mask();

/// The same elements, with `count` new axes of extent 1 before `axis`.
Tensor with_new_axes(davit_tensor tensor, int32_t axis, int32_t count);

} // namespace davit::python
