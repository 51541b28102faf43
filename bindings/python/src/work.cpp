#include "work.hpp"

#include "imports.hpp"

#include <algorithm>

namespace davit::python {
namespace {

Device gpu_at(int32_t index) {
  return make_now<Device>(davit_device_select, "cuda", DAVIT_SELECT_INDEX, index);
}

Stream adopt_in_either(davit_place place, davit_place other, void *raw) {
  Stream stream;
  davit_error *error = try_call(davit_stream_adopt, place, raw, stream.out());
  if (error) {
    // The first refusal is the one that says what is wrong.
    davit_error_free(try_call(davit_stream_adopt, other, raw, stream.out()));
    if (!stream) raise(error);
    davit_error_free(error);
  }
  return stream;
}

} // namespace

void *to_raw_stream(nb::handle value) {
  if (PyIndex_Check(value.ptr())) return to_address("stream", value);
  if (!nb::hasattr(value, "__cuda_stream__"))
    refuse_type("stream", "a Stream, an address or an object with __cuda_stream__", value);
  const nb::object described = value.attr("__cuda_stream__")();
  if (nb::len(described) != 2 || to_int64("stream", described[nb::int_(0)]) != 0)
    refuse_value("__cuda_stream__ must give (0, address)");
  return to_address("stream", described[nb::int_(1)]);
}

uintptr_t stream_number(davit_stream stream) {
  if (!stream) return legacy_stream;
  davit_stream_info info{};
  info.struct_size = sizeof info;
  check(davit_stream_get_info(stream, &info));
  return from_address(info.raw);
}

std::string Label::text() const {
  return position < 0 ? name : std::string(name) + "[" + std::to_string(position) + "]";
}

Work::Work(nb::handle stream) : is_named_(!stream.is_none()), is_chosen_(is_named_) {
  if (!is_chosen_) return;
  if (nb::isinstance<Stream>(stream))
    stream_ = nb::cast<const Stream &>(stream);
  else
    raw_ = to_raw_stream(stream);
}

davit_tensor Work::operand(Label label, nb::handle array, bool is_written) {
  if (nb::isinstance<Tensor>(array)) return nb::cast<const Tensor &>(array);
  Tensor imported = import_any(label, array, *this, !is_written);
  if (!imported) refuse_array(label, "an array with __dlpack__ or another protocol", array);
  return imports_.emplace_back(std::move(imported));
}

davit_stream Work::stream(davit_place place, davit_place other) {
  if (!raw_) return stream_;
  adopted_ = adopt_in_either(place, other ? other : place, *raw_);
  raw_.reset();
  return stream_ = adopted_;
}

davit_stream Work::stream_for_batch(const std::vector<davit_tensor> &sources, davit_place place) {
  if (sources.empty()) return 0;
  if (raw_) {
    const auto off_host = std::ranges::find_if(
        sources, [](davit_tensor source) { return info_of(source).memory != DAVIT_MEMORY_HOST; });
    return stream(off_host == sources.end() ? sources.front() : *off_host, place);
  }
  if (is_named_ || !stream_) return stream_;
  const Device home = make_now<Device>(davit_device_of, stream_);
  const auto is_there = [&](davit_place one) {
    return make_now<Device>(davit_device_of, one) == home;
  };
  if (!(place && is_there(place)) && !std::ranges::all_of(sources, is_there)) stream_ = 0;
  return stream_;
}

davit_stream Work::follow(void *raw, int32_t gpu) {
  if (from_address(raw) == legacy_stream) raw = nullptr;
  for (const Owner &owner : owners_)
    if (owner.raw == raw && owner.gpu == gpu) return owner.stream;
  // The owner works in the GPU's primary context, or in one that the caller has pushed.
  owners_.push_back({raw, gpu, raw ? adopt_in_either(gpu_at(gpu), 0, raw) : Stream()});
  if (!std::exchange(is_chosen_, true)) stream_ = owners_.back().stream;
  return owners_.back().stream;
}

davit_stream Work::stream_on(int32_t gpu) {
  if (!raw_ && !stream_) return 0;
  const Device device = gpu_at(gpu);
  if (raw_) {
    davit_error_free(try_call(davit_stream_adopt, device, *raw_, adopted_.out()));
    if (!adopted_) return 0;
    raw_.reset();
    stream_ = adopted_;
  }
  return make_now<Device>(davit_device_of, stream_) == device ? stream_ : 0;
}

void Work::prefer(void *raw, davit_place place) {
  if (std::exchange(is_chosen_, true) || from_address(raw) == legacy_stream) return;
  adopted_ = make<Stream>(davit_stream_adopt, place, raw);
  stream_ = adopted_;
}

void Work::order(const Owner &owner, davit_stream waiter, davit_stream after) {
  if (waiter == after) return;
  const Stream usual = make<Stream>(davit_stream_adopt, gpu_at(owner.gpu), nullptr);
  call(davit_stream_wait, waiter ? waiter : usual, after ? after : usual);
}

void Work::make_wait(davit_stream waiter) {
  for (const Owner &owner : owners_) order(owner, waiter, owner.stream);
}

void Work::finish() {
  for (const Owner &owner : owners_) order(owner, owner.stream, stream_);
}

} // namespace davit::python
