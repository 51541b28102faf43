#include "work.hpp"

#include <dlpack/dlpack.h>

namespace davit::python {
namespace {

/// The stream that an array's library is now queuing on, or NULL if it is the default or unknown.
void *current_stream_of(nb::handle array, int32_t index) {
  const nb::object table = nb::getattr(array.type(), "__dlpack_c_exchange_api__", nb::none());
  constexpr const char *name = "dlpack_exchange_api";
  if (!PyCapsule_IsValid(table.ptr(), name)) return nullptr;
  const auto *api = static_cast<const DLPackExchangeAPI *>(PyCapsule_GetPointer(table.ptr(), name));
  if (api->header.version.major != DLPACK_MAJOR_VERSION) return nullptr;
  void *stream = nullptr;
  if (api->current_work_stream(kDLCUDA, index, &stream) != 0) throw nb::python_error();
  return stream;
}

nb::object ask_for_capsule(nb::handle array, const nb::dict &keywords) {
  const nb::object method = array.attr("__dlpack__");
  try {
    return method("max_version"_a = nb::make_tuple(DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION),
                  **keywords);
  } catch (const nb::python_error &error) {
    // Producers older than DLPack 1.0 do not know the keyword.
    if (!error.matches(PyExc_TypeError)) throw;
  }
  return method(**keywords);
}

template <class Managed>
Tensor consume(nb::handle capsule, const char *used_name,
               davit_error *(*import)(Managed *, davit_stream, davit_tensor *),
               davit_stream stream) {
  void *managed = PyCapsule_GetPointer(capsule.ptr(), PyCapsule_GetName(capsule.ptr()));
  Tensor tensor;
  // After a failure the capsule keeps its name, and so still frees what it holds.
  if (davit_error *error = try_call(import, static_cast<Managed *>(managed), stream, tensor.out()))
    raise(error, true);
  PyCapsule_SetName(capsule.ptr(), used_name);
  return tensor;
}

Tensor import_capsule(nb::handle capsule, davit_stream stream) {
  if (PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned"))
    return consume(capsule, "used_dltensor_versioned", davit_dlpack_import, stream);
  if (PyCapsule_IsValid(capsule.ptr(), "dltensor"))
    return consume(capsule, "used_dltensor", davit_dlpack_import_legacy, stream);
  refuse_type("the result of __dlpack__", "an unused DLPack capsule", capsule);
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

Work::Work(nb::handle stream) : is_chosen_(!stream.is_none()) {
  if (nb::isinstance<Stream>(stream))
    stream_ = nb::cast<const Stream &>(stream);
  else if (is_chosen_)
    raw_ = to_raw_stream(stream);
}

davit_stream Work::stream(davit_place place, davit_place other) {
  if (!raw_) return stream_;
  davit_error *error = try_call(davit_stream_adopt, place, *raw_, adopted_.out());
  if (error && other) {
    davit_error_free(error);
    error = try_call(davit_stream_adopt, other, *raw_, adopted_.out());
  }
  check(error);
  raw_.reset();
  return stream_ = adopted_;
}

/// The stream for a producer on a GPU to order its work before: the call's if that is on the same
/// GPU, else the default one, from which the library orders the rest.
davit_stream Work::stream_on_gpu(nb::handle array, int32_t index) {
  if (!is_chosen_) {
    is_chosen_ = true;
    if (void *current = current_stream_of(array, index)) raw_ = current;
  }
  if (!raw_ && !stream_) return 0;
  const Device gpu = make<Device>(davit_device_select, "cuda", DAVIT_SELECT_INDEX, index);
  if (raw_) {
    if (davit_error *error = try_call(davit_stream_adopt, gpu, *raw_, adopted_.out())) {
      davit_error_free(error);
      return 0;
    }
    raw_.reset();
    stream_ = adopted_;
  }
  return make_now<Device>(davit_device_of, stream_) == gpu ? stream_ : 0;
}

davit_tensor Work::operand(const char *argument, nb::handle array) {
  if (nb::isinstance<Tensor>(array)) return nb::cast<const Tensor &>(array);
  if (!nb::hasattr(array, "__dlpack__"))
    refuse_type(argument, "a Tensor or an array with __dlpack__", array);

  davit_stream stream = 0;
  nb::dict keywords;
  if (nb::hasattr(array, "__dlpack_device__")) {
    const nb::object device = array.attr("__dlpack_device__")();
    const int64_t type = to_int64("the device type", device[nb::int_(0)]);
    if (type == kDLCUDA || type == kDLCUDAManaged) {
      const int64_t index = to_int64("the device id", device[nb::int_(1)]);
      stream = stream_on_gpu(array, static_cast<int32_t>(index));
      // 1 is the legacy default stream. Left out, some producers would order nothing.
      keywords["stream"] =
          stream ? from_address(read<davit_stream_info>(davit_stream_get_info, stream).raw) : 1;
    }
  }
  return imports_.emplace_back(import_capsule(ask_for_capsule(array, keywords), stream));
}

} // namespace davit::python
