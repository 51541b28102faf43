// Importing through DLPack, one array or a batch, in order with each producer's stream.
#include "module.hpp"
#include "offer.hpp"

namespace davit::python {
namespace {

Tensor read_only(const Tensor &tensor) {
  const davit_tensor_info info = info_of(tensor);
  return make_now<Tensor>(davit_tensor_view, tensor, info.shape, info.strides, info.rank, 0,
                          DAVIT_TENSOR_READ_ONLY);
}

/// DLPack has no way to ask for it, but CuPy's CUDA array interface names its current stream.
void *stream_in_interface(nb::handle array) {
  static const nb::handle name = interned("__cuda_array_interface__");
  // A type that NumPy lacks makes some producers fail, and DLPack may still carry it.
  const nb::object interface = nb::getattr(array, name, nb::none());
  if (!nb::isinstance<nb::dict>(interface)) return nullptr;
  const nb::object stream = interface.attr(method_key("get"))("stream");
  return stream.is_none() ? nullptr : to_address("the interface's stream", stream);
}

Tensor import_from_gpu(Offer &offer, const Owner &owner, Work &work, davit_stream stream) {
  if (work.may_outlast) offer.set_owner(owner);
  Tensor tensor = offer.import(stream);
  note_owner_stream(tensor, owner, stream);
  return tensor;
}

Tensor import_from_host(Offer &offer, Owner &owner, Work &work) {
  const davit_stream stream = offer.follow_on_host(owner, work);
  if (work.may_outlast) offer.set_owner(owner);
  try {
    return offer.import(stream);
  } catch (const nb::python_error &error) {
    if (!work.may_realign || error.matches(PyExc_BufferError)) throw;
    if (Tensor copy = offer.copy_if_misaligned()) return copy;
    throw;
  }
}

/// For a NumPy array over a tensor's own buffer: see round_trips.hpp.
Tensor import_returned(Label label, nb::handle array, bool may_realign) {
  // The buffer protocol has no names for the types of ml_dtypes.
  const nb::object pair = helper("davit._numpy", "as_bits")(array);
  if (pair.is_none()) return import_buffer(label, array, may_realign);
  const nb::object bits = pair[0];
  return make_now<Tensor>(davit_tensor_reinterpret, import_buffer(label, bits, may_realign),
                          to_dtype(pair[1], 0));
}

/// One entry of a batch, ready on the batch's stream if it is on a GPU.
Offer offer_for_batch(const Producer &producer, int32_t device_type, bool is_gpu_batch,
                      davit_stream stream) {
  if (!is_gpu_batch) return producer.offer(std::nullopt);
  try {
    return producer.offer(stream_number(stream));
  } catch (const nb::python_error &error) {
    // One that did not name its device may be on the CPU, where a stream is an error.
    if (device_type != 0 || !error.matches(PyExc_Exception)) throw;
    Offer offer = producer.offer(std::nullopt);
    if (offer.gpu()) throw;
    return offer;
  }
}

class Batch {
public:
  Batch(nb::handle sources, nb::handle device, nb::handle stream)
      : arrays_(to_batch_items("sources", sources)), place_(to_place(device)), work_(stream) {}

  nb::list import() {
    survey();
    check_devices();
    follow_frameworks();
    offers_.reserve(producers_.size());
    for (size_t i = 0; i < producers_.size(); ++i) at_entry(i, [&] { collect(i); });
    return accept();
  }

private:
  static Label label(size_t i) { return {"sources", static_cast<int64_t>(i)}; }

  /// A producer's own error passes through, with a note where Python has them.
  template <class Body>
  static void at_entry(size_t i, const Body &body) {
    try {
      body();
    } catch (const nb::python_error &error) {
      if (nb::hasattr(error.value(), "add_note"))
        error.value().attr(method_key("add_note"))(("while importing " + label(i).text()).c_str());
      throw;
    }
  }

  void survey() {
    for (size_t i = 0; i < arrays_.size(); ++i) {
      nb::handle array = arrays_[i];
      if (storage_behind(array) != 0)
        at_entry(i, [&] {
          array = returned_.emplace_back(nb::cast(import_returned(label(i), array, false)));
        });
      const Producer &producer = producers_.emplace_back(label(i), array);
      if (!producer.speaks_dlpack()) refuse_array(label(i), "an array with __dlpack__", array);
      at_entry(i, [&] {
        const auto [type, id] = producer.device();
        types_.push_back(type);
        ids_.push_back(id);
        owners_.push_back(owner_of(array));
      });
    }
  }

  void check_devices() {
    const auto device_with = [&](davit_stream stream) {
      return make<Device>(davit_dlpack_check_batch, types_.data(), ids_.data(),
                          static_cast<int64_t>(types_.size()), place_, stream);
    };
    // A foreign stream does not say where it is, so it is looked for where the batch is.
    if (work_.has_named_stream())
      stream_ = work_.stream(place_                       ? place_
                             : work_.has_foreign_stream() ? device_with(0)
                                                          : Device());
    const Device device = device_with(stream_);
    is_on_gpu_ = device && read<davit_device_info>(davit_device_get_info, device).is_gpu;
  }

  bool is_on_frameworks_gpu(size_t i) const {
    return owners_[i].framework != Framework::none && types_[i] == kDLCUDA;
  }

  davit_stream owner_stream(size_t i) {
    const Framework framework = owners_[i].framework;
    return streams_.follow(current_stream(framework, ids_[i]), ids_[i], framework);
  }

  void follow_frameworks() {
    owner_streams_.resize(owners_.size());
    for (size_t i = 0; i < owners_.size(); ++i) {
      if (!is_on_frameworks_gpu(i)) continue;
      const bool is_as_before =
          i > 0 && is_on_frameworks_gpu(i - 1) && owners_[i - 1].framework == owners_[i].framework;
      owner_streams_[i] = is_as_before ? owner_streams_[i - 1] : owner_stream(i);
      if (!stream_ && !work_.has_named_stream()) stream_ = owner_streams_[i];
    }
  }

  void collect(size_t i) {
    const Producer &producer = producers_[i];
    std::optional<Offer> offer = producer.offer_from_table();
    if (!offer)
      offer.emplace(offer_for_batch(producer, types_[i], is_on_gpu_, stream_));
    else if (const auto gpu = offer->gpu())
      streams_.follow(producer.current_stream(*gpu), *gpu);
    offer->follow_on_host(owners_[i], streams_);
    offer->set_owner(owners_[i]);
    offers_.push_back(std::move(*offer));
  }

  nb::list accept() {
    streams_.make_wait(stream_);
    std::vector<DLManagedTensorVersioned *> managed;
    std::vector<DLManagedTensor *> legacy;
    for (const Offer &offer : offers_) {
      managed.push_back(offer.managed());
      legacy.push_back(offer.legacy());
    }
    std::vector<davit_tensor> handles(offers_.size());
    check_exchange(try_call(davit_dlpack_import_batch, managed.data(), legacy.data(),
                            static_cast<int64_t>(handles.size()), place_, stream_, handles.data()));
    for (Offer &offer : offers_) offer.accept();
    nb::list tensors = own_all<Tensor>(handles);
    for (size_t i = 0; i < handles.size(); ++i) {
      offers_[i].attach_owner(nb::cast<const Tensor &>(tensors[i]));
      if (is_on_frameworks_gpu(i)) note_owner_stream(handles[i], owners_[i], owner_streams_[i]);
      if (legacy[i] && producers_[i].is_immutable())
        tensors[i] = read_only(nb::cast<const Tensor &>(tensors[i]));
    }
    return tensors;
  }

  nb::tuple arrays_;
  /// Stand in for the arrays that view Davit's own buffers.
  std::vector<nb::object> returned_;
  davit_place place_;
  Work work_;
  /// The streams that the producers are queuing on.
  Work streams_;
  davit_stream stream_ = 0;
  bool is_on_gpu_ = false;
  std::vector<Producer> producers_;
  std::vector<int32_t> types_, ids_;
  std::vector<Owner> owners_;
  std::vector<davit_stream> owner_streams_;
  std::vector<Offer> offers_;
};

} // namespace

Tensor import_dlpack(Label label, nb::handle array, Work &work, bool may_copy) {
  if (Tensor tensor = import_ndarray(array)) return tensor;
  const Producer producer(label, array);
  if (!producer.speaks_dlpack()) return {};
  if (storage_behind(array) != 0) return import_returned(label, array, work.may_realign);
  Owner owner = owner_of(array);
  if (std::optional<Offer> offer = producer.offer_from_table()) {
    const auto gpu = offer->gpu();
    if (!gpu) return import_from_host(*offer, owner, work);
    const davit_stream stream = work.follow(producer.current_stream(*gpu), *gpu, owner.framework);
    return import_from_gpu(*offer, owner, work, stream);
  }

  const auto [type, gpu] = producer.is_numpy() ? std::pair<int32_t, int32_t>() : producer.device();
  const bool is_on_gpu = type == kDLCUDA || type == kDLCUDAManaged;
  davit_stream stream = 0;
  if (type == kDLCUDA && owner.framework != Framework::none) {
    stream = work.follow(current_stream(owner.framework, gpu), gpu, owner.framework);
  } else if (is_on_gpu) {
    const bool may_write = !producer.is_immutable();
    void *current = may_write ? stream_in_interface(array) : nullptr;
    // An owner that names no stream is taken to work on the default one. For managed memory the id
    // need not be that of its GPU.
    if (current || (may_write && type == kDLCUDA)) stream = work.follow(current, gpu);
    if (!current) stream = work.stream_on(gpu);
  }
  // Left out, some producers would order nothing.
  const auto number = is_on_gpu ? std::optional(stream_number(stream)) : std::nullopt;
  Offer offer = may_copy ? producer.offer(number) : producer.offer_in_place(number);
  const bool must_not_change = offer.legacy() && producer.is_immutable();
  Tensor tensor = is_on_gpu ? import_from_gpu(offer, owner, work, stream)
                            : import_from_host(offer, owner, work);
  if (must_not_change) return read_only(tensor);
  return tensor;
}

Tensor import_capsule(nb::handle capsule, Work &work) {
  Offer offer(capsule);
  const auto gpu = offer.gpu();
  Tensor tensor = offer.import(gpu ? work.stream_on(*gpu) : 0);
  work.note_ready(tensor);
  return tensor;
}

void define_dlpack_batch(nb::module_ &module) {
  module.def(
      "from_dlpack_batch",
      [](nb::handle sources, nb::handle device, nb::handle stream) {
        return Batch(sources, device, stream).import();
      },
      "sources"_a, optional("device"), nb::kw_only(), optional("stream"),
      "Tensors over arrays that are all on one device, with no copy: all of them, or none.");
}

} // namespace davit::python
