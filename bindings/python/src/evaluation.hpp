// One run of a formula on Python's values. Formulas, operators and methods all go through it.
//
// The library wants every tensor in one context. Here the work goes to the device that the caller
// names, or else to the GPU of any operand, and what lies elsewhere is copied there and back. So a
// program that mixes NumPy's arrays with tensors runs with a GPU as it does without one.
#pragma once

#include "work.hpp"

#include <span>

namespace davit::python {

/// What a Python object is to a formula.
enum class ValueKind : uint8_t {
  /// One of ours, or any that a protocol imports.
  array,
  /// Nested lists, or anything else that only NumPy can read.
  list,
  generator,
  boolean,
  integer,
  real,
  complex,
  /// One of NumPy's scalars, which keeps its type.
  typed_number,
  other,
};

ValueKind kind_of(nb::handle value);

/// A handle to the formula of a text, which the library parses only if it has not lately.
Handle formula_for(const char *text);

/// Raises the error, if any, of a call that fills operands of `work`. A bad coordinate or count is
/// found only after other elements were written, which autograd must learn. With `checks_elements`,
/// any refusal may have come so late.
void check_writing(Work &work, davit_error *error, bool checks_elements = false);

/// Every object and name that is passed in must outlive this.
class Evaluation {
public:
  explicit Evaluation(nb::handle stream = nb::none(), nb::handle device = nb::none());

  /// Gives an argument a value of any kind.
  void add(const char *name, nb::handle value) { add(name, value, kind_of(value)); }
  void add(const char *name, nb::handle value, ValueKind kind);
  /// Gives it a tensor from `read`, or a view of one.
  void add_tensor(const char *name, davit_tensor tensor);
  /// The tensor of an array, a list or a number, for as long as this object lives.
  davit_tensor read(const char *label, nb::handle value, ValueKind kind);

  /// None, an array, or a tuple or list with an array or None for each result.
  void set_out(nb::handle out);
  /// The `out` of the next result. Gives its tensor, or 0 for None.
  davit_tensor add_output(Label label, nb::handle array);
  void set_shape(std::vector<int64_t> shape) { shape_ = std::move(shape); }
  void set_shard(nb::handle shard) { shard_.emplace(shard); }
  /// Says that the library will wait for the GPU, so that Ctrl-C can end the wait for earlier work.
  void expect_wait() { expects_wait_ = true; }

  /// The one result, or a tuple of them.
  nb::object run(davit_formula formula, int32_t result_count = 1);
  /// Does davit_tensor_take, with the first argument as the tensor and the second as the indices.
  nb::object take(int32_t axis);
  /// Does davit_rng_draw, with the arguments as its parameters. It fills the one `out`, or else a
  /// new tensor of this type and of the shape that was set.
  nb::object draw(davit_rng rng, const char *name, davit_dtype dtype);
  /// What a result would be. It copies no values, so no run can follow.
  davit_tensor_info describe(davit_formula formula, int32_t index);

private:
  struct Input {
    /// Its position in `operands_`.
    size_t operand;
    davit_memory memory;
  };
  struct Output {
    nb::object array;
    davit_tensor tensor = 0;
    davit_memory memory = DAVIT_MEMORY_DEFAULT;
  };

  davit_operand &new_operand(const char *name, davit_operand_kind kind);
  void add_integer(const char *name, nb::handle value, davit_dtype dtype);
  void add_typed_number(const char *name, nb::handle value);
  davit_memory note_memory(davit_tensor tensor, bool has_device);

  void choose_place();
  bool is_elsewhere(davit_tensor tensor, davit_memory memory) const;
  davit_stream stream_for_copy(davit_tensor tensor) const;
  davit_tensor keep(Tensor tensor) { return held_.emplace_back(std::move(tensor)); }
  void place_operands(bool copies);
  void poll_inputs();
  davit_formula_call make_call();
  nb::object finish(std::span<Tensor> results);

  Work work_;
  const davit_place device_;
  /// The caller's own Stream, if that is what it named.
  davit_stream own_stream_ = 0;
  davit_rng first_generator_ = 0;
  /// The first tensor in a GPU's memory, and the first in the host's that did not come as a list.
  davit_tensor on_gpu_ = 0, on_host_ = 0;
  bool has_host_memory_ = false;
  bool expects_wait_ = false;

  /// These are set by `choose_place`.
  bool runs_on_gpu_ = false;
  davit_place place_ = 0;
  Context home_;
  davit_stream stream_ = 0;
  /// Whether the stream is of the GPU that the data comes from, and so serves only the copies.
  bool is_stream_far_ = false;

  std::vector<davit_operand> operands_;
  std::vector<Input> inputs_;
  std::vector<Output> outputs_;
  /// What the library writes to: each output's tensor, or a temporary one for it.
  std::vector<davit_tensor> targets_;
  std::vector<davit_tensor> lists_;
  std::vector<Tensor> held_;
  std::optional<std::vector<int64_t>> shape_;
  std::optional<Shard> shard_;
};

} // namespace davit::python
