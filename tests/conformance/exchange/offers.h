/* Another library's side of DLPack and of the CUDA array interface. */
#ifndef DAVIT_TESTS_EXCHANGE_OFFERS_H
#define DAVIT_TESTS_EXCHANGE_OFFERS_H

#include "../core/support.h"

#include <dlpack/dlpack.h>

extern const DLDataType int32;
extern const DLDevice on_cpu;
/* 0 to 11. */
extern const int32_t counting[12];

/* Memory with these contents on the device, for another library to offer. */
char *buffer_on(const test_device *device, const void *values, int64_t bytes);
DLDevice dl_device(const test_device *device);

/* One tensor, offered in either struct. */
typedef struct offer {
  DLManagedTensorVersioned versioned;
  DLManagedTensor legacy;
  int deletions;
} offer;

#define EACH_STRUCT(is_legacy) for (int is_legacy = 0; is_legacy <= 1; ++is_legacy)

offer *new_offer(DLTensor tensor);
davit_error *try_import(offer *offered, bool is_legacy, davit_tensor *tensor);
davit_tensor import(offer *offered, bool is_legacy);

/* What an export says, kept after its deleter has run. */
typedef struct exported {
  DLTensor tensor;
  uint64_t flags;
  int64_t shape[4];
  int64_t strides[4];
} exported;

exported look_at_export(davit_tensor tensor, uint32_t flags, bool is_legacy);

/* Version 3, with no strides and no stream. */
davit_cuda_array cuda_vector(void *data, const char *typestr, int64_t count);

#endif
