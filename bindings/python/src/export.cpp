// Handing a tensor to another library, as the array API standard lays down.
#include "module.hpp"

#include <dlpack/dlpack.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>

#include <algorithm>

namespace davit::python {
namespace {

using Pair = std::pair<int32_t, int32_t>;

Pair device_of(const Tensor &tensor) {
  Pair device;
  check(davit_dlpack_get_device(tensor, &device.first, &device.second));
  return device;
}

template <class Managed>
constexpr const char *capsule_name =
    std::is_same_v<Managed, DLManagedTensor> ? "dltensor" : "dltensor_versioned";

template <class Managed>
void destroy_capsule(PyObject *capsule) {
  // A consumer renames the capsule when it takes over the deleter.
  if (!PyCapsule_IsValid(capsule, capsule_name<Managed>)) return;
  const nb::error_scope pending;
  auto *managed = static_cast<Managed *>(PyCapsule_GetPointer(capsule, capsule_name<Managed>));
  managed->deleter(managed);
}

template <class Managed>
nb::object make_capsule(davit_error *(*exporter)(davit_tensor, uint32_t, davit_stream, Managed **),
                        davit_tensor tensor, uint32_t flags, davit_stream stream) {
  Managed *managed = nullptr;
  if (davit_error *error = try_call(exporter, tensor, flags, stream, &managed)) raise(error, true);
  PyObject *capsule = PyCapsule_New(managed, capsule_name<Managed>, destroy_capsule<Managed>);
  if (capsule) return nb::steal(capsule);
  managed->deleter(managed);
  throw std::bad_alloc();
}

Device find_device(Pair wanted) {
  const auto [type, index] = wanted;
  Device device;
  if (type == kDLCPU || type == kDLCUDA)
    davit_error_free(try_call(davit_device_select, type == kDLCPU ? "cpu" : "cuda",
                              DAVIT_SELECT_INDEX, index, device.out()));
  if (device) return device;
  const std::string message = "dl_device is (" + std::to_string(type) + ", " +
                              std::to_string(index) + "), which is no CPU or CUDA device here";
  throw nb::buffer_error(message.c_str());
}

/// The consumer's CUstream, or NULL for the default one or for none.
void *consumer_stream(std::optional<int64_t> stream, Pair device) {
  if (!stream || stream == -1) return nullptr;
  const std::string given = "stream is " + std::to_string(*stream);
  if (device.first == kDLCPU) refuse_value(given + ", but must be None on the CPU");
  if (*stream <= 0) refuse_value(given + ", but must be None, -1, 1 (legacy), 2 or an address");
  return stream == 1 ? nullptr : reinterpret_cast<void *>(*stream);
}

bool runs_backwards(const Tensor &tensor) {
  const davit_tensor_info info = info_of(tensor);
  return std::any_of(info.strides, info.strides + info.rank, [](int64_t step) { return step < 0; });
}

nb::object to_dlpack(const Tensor &tensor, std::optional<int64_t> stream,
                     std::optional<Pair> max_version, std::optional<Pair> dl_device,
                     std::optional<bool> copy) {
  const Pair here = device_of(tensor);
  const bool moves = dl_device && *dl_device != here;
  const Device target = moves ? find_device(*dl_device) : Device();
  if (moves && copy == false)
    throw nb::buffer_error("copy is False, but dl_device is not the tensor's device");

  Stream consumer;
  if (void *raw = consumer_stream(stream, dl_device.value_or(here)))
    consumer = make<Stream>(davit_stream_adopt, moves ? davit_place{target} : tensor, raw);

  // PyTorch aborts the process on a negative stride, so only a consumer that insists gets one.
  const bool straightens = copy != false && runs_backwards(tensor);
  davit_tensor exported = tensor;
  uint32_t flags = flag(stream == -1, DAVIT_EXPORT_UNORDERED);
  Tensor duplicate;
  if (moves || straightens || copy == true) {
    duplicate =
        make<Tensor>(davit_tensor_to, tensor, target, DAVIT_MEMORY_DEFAULT, DAVIT_DTYPE_SAME,
                     DAVIT_COPY_ALWAYS | flag(straightens, DAVIT_COPY_CONTIGUOUS), consumer);
    // A consumer that orders its own work knows nothing of this copy.
    if (stream == -1) call(davit_synchronize, duplicate);
    exported = duplicate;
    flags |= DAVIT_EXPORT_IS_COPY;
  }
  if (max_version && max_version->first >= 1)
    return make_capsule(davit_dlpack_export, exported, flags, consumer);
  return make_capsule(davit_dlpack_export_legacy, exported, flags, consumer);
}

nb::object to_numpy(nb::handle_t<Tensor> tensor, nb::handle dtype, nb::handle copy) {
  if (!info_of(to_place(tensor)).is_host_accessible)
    throw nb::type_error("NumPy cannot see a GPU's memory; call to(\"cpu\") first");
  const nb::module_ numpy = nb::module_::import_("numpy");
  const nb::object view = numpy.attr("from_dlpack")(tensor, "copy"_a = false);
  return numpy.attr("asarray")(view, dtype, "copy"_a = copy);
}

} // namespace

void define_export(TensorClass &tensor) {
  tensor
      .def("__dlpack__", to_dlpack, nb::kw_only(), optional("stream"), optional("max_version"),
           optional("dl_device"), optional("copy"))
      .def("__dlpack_device__", device_of)
      .def("__array__", to_numpy, optional("dtype"), optional("copy"));
}

} // namespace davit::python
