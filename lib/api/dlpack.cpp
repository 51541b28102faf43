#include <davit/dlpack.h>

#include "api/entry.hpp"
#include "exchange/dlpack.hpp"

using namespace davit;
using namespace davit::api;

namespace {

template <class Managed>
davit_error *import_any(Managed *managed, davit_stream stream, davit_tensor *tensor) {
  return call([&] {
    Managed &given = required(managed, "managed");
    davit_tensor &result = required(tensor, "tensor");
    result = import_dlpack(given, resolve_optional<Stream>(stream).get());
  });
}

template <class Managed>
davit_error *export_any(Managed *(*make_export)(Tensor &, uint32_t, Stream *), davit_tensor tensor,
                        uint32_t flags, davit_stream stream, Managed **managed) {
  return call([&] {
    require_flags(flags, DAVIT_EXPORT_UNORDERED | DAVIT_EXPORT_IS_COPY);
    Managed *&result = required(managed, "managed");
    const Ref<Tensor> lent = resolve<Tensor>(tensor);
    result = make_export(*lent, flags, resolve_optional<Stream>(stream).get());
  });
}

} // namespace

davit_error *davit_dlpack_import(DLManagedTensorVersioned *managed, davit_stream stream,
                                 davit_tensor *tensor) {
  return import_any(managed, stream, tensor);
}

davit_error *davit_dlpack_import_legacy(DLManagedTensor *managed, davit_stream stream,
                                        davit_tensor *tensor) {
  return import_any(managed, stream, tensor);
}

davit_error *davit_dlpack_export(davit_tensor tensor, uint32_t flags, davit_stream stream,
                                 DLManagedTensorVersioned **managed) {
  return export_any(export_dlpack, tensor, flags, stream, managed);
}

davit_error *davit_dlpack_export_legacy(davit_tensor tensor, uint32_t flags, davit_stream stream,
                                        DLManagedTensor **managed) {
  return export_any(export_dlpack_legacy, tensor, flags, stream, managed);
}

davit_error *davit_dlpack_get_device(davit_tensor tensor, int32_t *device_type,
                                     int32_t *device_id) {
  return call([&] {
    int32_t &type = required(device_type, "device_type");
    int32_t &id = required(device_id, "device_id");
    const DLDevice device = dlpack_device(*resolve<Tensor>(tensor));
    type = device.device_type;
    id = device.device_id;
  });
}
