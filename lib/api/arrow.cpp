#include <davit/arrow.h>

#include "api/entry.hpp"
#include "exchange/arrow.hpp"

using namespace davit;
using namespace davit::api;

namespace {

bool may_copy(uint32_t flags) {
  require_flags(flags, DAVIT_ARROW_MAY_COPY);
  return flags == DAVIT_ARROW_MAY_COPY;
}

} // namespace

davit_error *davit_arrow_import(const ArrowSchema *schema, ArrowDeviceArray *array, uint32_t flags,
                                davit_stream stream, davit_tensor *tensor) {
  return call([&] {
    const ArrowSchema &type = required(schema, "schema");
    ArrowDeviceArray &given = required(array, "array");
    davit_tensor &result = required(tensor, "tensor");
    result =
        arrow::import_array(type, given, may_copy(flags), resolve_optional<Stream>(stream).get());
  });
}

davit_error *davit_arrow_import_host(const ArrowSchema *schema, ArrowArray *array, uint32_t flags,
                                     davit_tensor *tensor) {
  return call([&] {
    const ArrowSchema &type = required(schema, "schema");
    ArrowDeviceArray on_cpu{required(array, "array"), -1, ARROW_DEVICE_CPU, nullptr, {}};
    davit_tensor &result = required(tensor, "tensor");
    result = arrow::import_array(type, on_cpu, may_copy(flags), nullptr);
    array->release = nullptr;
  });
}

davit_error *davit_arrow_export(davit_tensor tensor, uint32_t flags, davit_stream stream,
                                ArrowSchema *schema, ArrowDeviceArray *array) {
  return call([&] {
    ArrowSchema &type = required(schema, "schema");
    ArrowDeviceArray &result = required(array, "array");
    const Ref<Tensor> lent = resolve<Tensor>(tensor);
    arrow::export_array(*lent, may_copy(flags), resolve_optional<Stream>(stream).get(), type,
                        result);
  });
}

davit_error *davit_arrow_export_host(davit_tensor tensor, uint32_t flags, ArrowSchema *schema,
                                     ArrowArray *array) {
  return call([&] {
    ArrowSchema &type = required(schema, "schema");
    ArrowArray &result = required(array, "array");
    const Ref<Tensor> lent = resolve<Tensor>(tensor);
    if (lent->memory() == DAVIT_MEMORY_DEVICE)
      fail(DAVIT_ERROR_UNSUPPORTED, "tensor is in device memory on ", lent->context(),
           ", but a plain ArrowArray is the host's; export a device array, or copy it to the CPU");
    ArrowDeviceArray exported{};
    arrow::export_array(*lent, may_copy(flags), nullptr, type, exported);
    result = exported.array;
  });
}
