// The stream and the operands of one call, either of which may be another library's.
#pragma once

#include "arguments.hpp"

#include <optional>

namespace davit::python {

/// A CUstream given as an integer or through __cuda_stream__.
void *to_raw_stream(nb::handle value);

class Work {
public:
  /// `stream` is None, a Stream, or what `to_raw_stream` takes.
  explicit Work(nb::handle stream = nb::none());

  /// One of our tensors, or a foreign array imported for as long as this object lives. If the call
  /// names no stream, it runs on the one current in the array's library, where that can be asked.
  davit_tensor operand(const char *argument, nb::handle array);

  /// The call's stream; ask after the operands. A foreign one is adopted in either place.
  davit_stream stream(davit_place place, davit_place other = 0);

private:
  davit_stream stream_on_gpu(nb::handle array, int32_t index);

  davit_stream stream_ = 0;
  /// A foreign stream, until it has been adopted.
  std::optional<void *> raw_;
  bool is_chosen_ = false;
  Stream adopted_;
  std::vector<Tensor> imports_;
};

} // namespace davit::python
