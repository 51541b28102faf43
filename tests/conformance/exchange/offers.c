#include "offers.h"

const DLDataType int32 = {kDLInt, 32, 1};
const DLDevice on_cpu = {kDLCPU, 0};
const int32_t counting[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};

char *buffer_on(const test_device *device, const void *values, int64_t bytes) {
  const davit_tensor backing = new_vector(device->device, DAVIT_UINT8, bytes, values);
  assert_ok(davit_synchronize(backing));
  return info_of(backing).address;
}

DLDevice dl_device(const test_device *device) {
  return device->is_gpu ? (DLDevice){kDLCUDA, device->index} : on_cpu;
}

static void delete_versioned(DLManagedTensorVersioned *self) { count_call(self->manager_ctx); }
static void delete_legacy(DLManagedTensor *self) { count_call(self->manager_ctx); }

offer *new_offer(DLTensor tensor) {
  offer *made = scratch(sizeof *made);
  made->versioned =
      (DLManagedTensorVersioned){{1, 0}, &made->deletions, delete_versioned, 0, tensor};
  made->legacy = (DLManagedTensor){tensor, &made->deletions, delete_legacy};
  return made;
}

davit_error *try_import(offer *offered, bool is_legacy, davit_tensor *tensor) {
  return is_legacy ? davit_dlpack_import_legacy(&offered->legacy, 0, tensor)
                   : davit_dlpack_import(&offered->versioned, 0, tensor);
}

davit_tensor import(offer *offered, bool is_legacy) {
  davit_tensor tensor = 0;
  assert_ok(try_import(offered, is_legacy, &tensor));
  return release_later(tensor);
}

exported look_at_export(davit_tensor tensor, uint32_t flags, bool is_legacy) {
  DLManagedTensorVersioned *versioned = NULL;
  DLManagedTensor *legacy = NULL;
  assert_ok(is_legacy ? davit_dlpack_export_legacy(tensor, flags, 0, &legacy)
                      : davit_dlpack_export(tensor, flags, 0, &versioned));
  exported seen = {.tensor = is_legacy ? legacy->dl_tensor : versioned->dl_tensor};
  for (int i = 0; i < seen.tensor.ndim; ++i) {
    assert_non_null(seen.tensor.strides);
    seen.shape[i] = seen.tensor.shape[i];
    seen.strides[i] = seen.tensor.strides[i];
  }
  assert_int_equal(report_counts().exports, 1);
  if (is_legacy) {
    legacy->deleter(legacy);
  } else {
    assert_true(versioned->version.major == 1 && versioned->version.minor >= 1);
    seen.flags = versioned->flags;
    versioned->deleter(versioned);
  }
  int32_t type = 0;
  int32_t id = -1;
  assert_ok(davit_dlpack_get_device(tensor, &type, &id));
  assert_true(type == (int32_t)seen.tensor.device.device_type &&
              id == seen.tensor.device.device_id);
  assert_int_equal(seen.tensor.byte_offset, 0);
  return seen;
}

davit_cuda_array cuda_vector(void *data, const char *typestr, int64_t count) {
  return (davit_cuda_array){.struct_size = sizeof(davit_cuda_array),
                            .data = data,
                            .typestr = typestr,
                            .version = 3,
                            .rank = 1,
                            .shape = {count}};
}
