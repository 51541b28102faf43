// The stream and the operands of one call, either of which may be another library's.
#pragma once

#include "arguments.hpp"

#include <optional>

namespace davit::python {

/// A CUstream given as an integer or through __cuda_stream__.
void *to_raw_stream(nb::handle value);

/// CU_STREAM_LEGACY, the default stream's number in DLPack and the CUDA array interface.
constexpr uintptr_t legacy_stream = 1;

/// The number by which those protocols name a stream of ours.
uintptr_t stream_number(davit_stream stream);

/// What a message calls an argument, or one entry of it.
struct Label {
  Label(const char *argument, int64_t entry = -1) : name(argument), position(entry) {}
  std::string text() const;

  const char *name;
  int64_t position;
};

class Work {
public:
  /// `stream` is None, a Stream, or what `to_raw_stream` takes.
  explicit Work(nb::handle stream = nb::none());

  /// One of our tensors, or a foreign array imported for as long as this object lives.
  /// One that is to be written is never a copy.
  davit_tensor operand(Label label, nb::handle array, bool is_written = false);

  /// The call's stream; ask after the operands. A foreign one is adopted in either place.
  davit_stream stream(davit_place place, davit_place other = 0);

  /// The same for a batch of copies, where an owner's stream that does not suit all is passed over.
  davit_stream stream_for_batch(const std::vector<davit_tensor> &sources, davit_place place);

  /// Call once the work is queued: makes the stream of each operand's owner wait for it.
  void finish();

  /// Notes the stream that an operand's owner is queuing on, and gives a handle to it. The first
  /// becomes the call's stream, unless the caller has named one.
  davit_stream follow(void *raw, int32_t gpu);

  /// Makes a foreign stream the call's, unless it has one.
  void prefer(void *raw, davit_place place);

  /// Whether the caller named a foreign stream that has not been adopted yet.
  bool has_foreign_stream() const { return raw_.has_value(); }

  /// Makes a stream, or for 0 each GPU's default one, wait for the streams noted by `follow`.
  void make_wait(davit_stream waiter);

  /// The call's stream if it is on this GPU, and else 0 for that GPU's default stream.
  davit_stream stream_on(int32_t gpu);

private:
  struct Owner {
    void *raw;
    int32_t gpu;
    /// Empty for the default stream.
    Stream stream;
  };

  /// Makes one stream wait for another. Either may be 0, for the default stream of the owner's GPU.
  static void order(const Owner &owner, davit_stream waiter, davit_stream after);

  davit_stream stream_ = 0;
  /// A foreign stream, until it has been adopted.
  std::optional<void *> raw_;
  /// By the caller; and by the caller or an operand.
  const bool is_named_;
  bool is_chosen_;
  Stream adopted_;
  std::vector<Owner> owners_;
  std::vector<Tensor> imports_;
};

} // namespace davit::python
