#include "core/error.hpp"
#include "exchange/arrow.hpp"
#include "exchange/arrow_column.hpp"
#include "exchange/origin.hpp"
#include "ops/copy.hpp"

#include <davit/copy.h>

#include <bit>
#include <memory>

namespace davit::arrow {
namespace {

// A producer's event, which Davit only ever hands to a queue.
class ProducersEvent final : public Marker {
public:
  explicit ProducersEvent(void *raw) noexcept : raw_(raw) {}
  void *raw() const noexcept override { return raw_; }

  bool is_done() override { refuse(); }
  void wait() override { refuse(); }
  double seconds_since(Marker & /*start*/) override { refuse(); }

private:
  [[noreturn]] static void refuse() {
    fail(DAVIT_ERROR_INTERNAL, "only a stream can wait for a producer's event");
  }

  void *raw_;
};

// Reaches the buffers of one array, in order with its producer.
class Buffers {
public:
  Buffers(const ArrowDeviceArray &array, Stream *stream)
      : stream(stream), origin_(Origin::checked(array.device_type, array.device_id)) {
    if (array.sync_event == nullptr) return;
    if (origin_.memory == DAVIT_MEMORY_HOST)
      fail(DAVIT_ERROR_INVALID_ARGUMENT, "sync_event is set, but must be NULL on the CPU");
    event_ = *static_cast<void **>(array.sync_event);
  }

  Stream *const stream;

  Ref<Tensor> view(Region region) const {
    Ref<Tensor> tensor = origin_.view(std::move(region), true, stream);
    Queue &queue = queue_in(tensor->context(), stream);
    if (event_ != nullptr && tensor->data != nullptr) {
      queue.refuse_capture();
      queue.wait_for(*make<ProducersEvent>(event_));
      note_arrival(tensor->block(), stream);
    }
    return tensor;
  }

  Ref<Tensor> view_bytes(std::byte *first, int64_t count) const {
    return view({first, Layout::checked(DAVIT_UINT8, {count})});
  }

  // The bytes that hold those bits.
  Ref<Tensor> view_bits(const Run &bits) const {
    const auto bytes = static_cast<int64_t>((Wide{bits.count} + bits.first % 8 + 7) / 8);
    return view_bytes(offset_address(bits.buffer, bits.first / 8, "offset"), bytes);
  }

  std::vector<uint8_t> read(Tensor &bytes) const {
    std::vector<uint8_t> values(bytes.layout.count());
    read_tensor(bytes, values.data(), std::ssize(values), stream);
    return values;
  }

private:
  Origin origin_;
  void *event_ = nullptr;
};

int64_t count_nulls(const Run &validity, const Buffers &buffers) {
  std::vector<uint8_t> bytes = buffers.read(*buffers.view_bits(validity));
  const auto before = static_cast<unsigned>(validity.first % 8);
  const auto in_last = static_cast<unsigned>((validity.first + validity.count - 1) % 8) + 1;
  bytes.front() &= 0xFFU << before;
  bytes.back() &= (1U << in_last) - 1;
  int64_t valid = 0;
  for (const uint8_t byte : bytes) valid += std::popcount(byte);
  return validity.count - valid;
}

// The producer's memory, and the column's elements: a view of that, or a copy.
struct Values {
  Ref<Tensor> source;
  Ref<Tensor> elements;
};

Ref<Tensor> shaped(const Tensor &copy, const Column &column) {
  return make<Tensor>(copy.storage, Region{copy.data, column.layout}, true);
}

Values unpacked(const Column &column, const Buffers &buffers) {
  const Run &bits = column.values;
  Ref<Tensor> source = buffers.view_bits(bits);
  const std::vector<uint8_t> packed = buffers.read(*source);
  std::vector<uint8_t> booleans(bits.count);
  for (size_t i = 0, bit = bits.first % 8; i < booleans.size(); ++i, ++bit)
    booleans[i] = packed[bit / 8] >> (bit % 8) & 1U;

  const Ref<Tensor> copy = create_tensor(home_like(*source, nullptr, DAVIT_MEMORY_DEFAULT),
                                         Layout::checked(DAVIT_BOOL, {bits.count}),
                                         queue_in(source->context(), buffers.stream));
  write_tensor(*copy, booleans.data(), bits.count, buffers.stream);
  return {std::move(source), shaped(*copy, column)};
}

Values realigned(std::byte *first, const Column &column, const Buffers &buffers) {
  Ref<Tensor> source = buffers.view_bytes(first, column.layout.byte_count());
  Request request;
  request.flags = DAVIT_COPY_ALWAYS;
  request.stream = buffers.stream;
  const Ref<Tensor> copy = move_tensor(*source, request);
  // If the import fails from here on, the caller may free the array at once.
  wait_on_host(source->block(), Access::write);
  return {std::move(source), shaped(*copy, column)};
}

Values values_of(const Column &column, const Buffers &buffers, bool may_copy) {
  if (column.is_bit_packed) {
    if (!may_copy)
      fail(DAVIT_ERROR_UNSUPPORTED, "Arrow's booleans are bit-packed, so they cannot be shared; ",
           "allow a copy, or use arrow.bool8");
    return unpacked(column, buffers);
  }
  const Dtype dtype = column.layout.dtype;
  std::byte *first =
      offset_address(column.values.buffer, Wide{column.values.first} * dtype.bytes(), "offset");
  if (may_copy && reinterpret_cast<uintptr_t>(first) % dtype.alignment() != 0)
    return realigned(first, column, buffers);
  const Ref<Tensor> view = buffers.view({first, column.layout});
  return {view, view};
}

void release_moved(void *owner) {
  const std::unique_ptr<ArrowArray> array(static_cast<ArrowArray *>(owner));
  array->release(array.get());
}

} // namespace

davit_tensor import_array(const ArrowSchema &schema, ArrowDeviceArray &array, bool may_copy,
                          Stream *stream) {
  const Column column = Column::checked(schema, array.array);
  const Buffers buffers(array, stream);
  for (const Run &validity : column.doubtful)
    if (const int64_t nulls = count_nulls(validity, buffers); nulls > 0)
      refuse_nulls(schema, nulls);

  auto moved = std::make_unique<ArrowArray>(array.array);
  const Values values = values_of(column, buffers, may_copy);
  Block &source = values.source->block();
  const davit_tensor handle = publish(values.elements);
  source.give_back = release_moved;
  source.owner = moved.release();
  array.array.release = nullptr;
  return handle;
}

} // namespace davit::arrow
