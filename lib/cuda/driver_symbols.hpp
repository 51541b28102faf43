// Every driver function that Davit calls, each with the API version whose signature it expects.
// A name alone would bind whichever signature the installed driver thinks is current.
#pragma once

#define DAVIT_REQUIRED_DRIVER_SYMBOLS(X)      \
  X(cuInit, 2000)                             \
  X(cuGetErrorName, 6000)                     \
  X(cuGetErrorString, 6000)                   \
  X(cuDeviceGetCount, 2000)                   \
  X(cuDeviceGet, 2000)                        \
  X(cuDeviceGetName, 2000)                    \
  X(cuDeviceGetUuid, 11040)                   \
  X(cuDeviceGetPCIBusId, 4010)                \
  X(cuDeviceTotalMem, 3020)                   \
  X(cuDeviceGetAttribute, 2000)               \
  X(cuDeviceCanAccessPeer, 4000)              \
  X(cuDevicePrimaryCtxRetain, 7000)           \
  X(cuDevicePrimaryCtxRelease, 11000)         \
  X(cuDevicePrimaryCtxGetState, 7000)         \
  X(cuCtxCreate, 3020)                        \
  X(cuCtxDestroy, 4000)                       \
  X(cuCtxPushCurrent, 4000)                   \
  X(cuCtxPopCurrent, 4000)                    \
  X(cuCtxGetCurrent, 4000)                    \
  X(cuCtxSetCurrent, 4000)                    \
  X(cuCtxGetDevice, 2000)                     \
  X(cuCtxSynchronize, 2000)                   \
  X(cuThreadExchangeStreamCaptureMode, 10010) \
  X(cuStreamCreateWithPriority, 5050)         \
  X(cuStreamDestroy, 4000)                    \
  X(cuStreamGetPriority, 5050)                \
  X(cuStreamGetCtx, 9020)                     \
  X(cuStreamIsCapturing, 10000)               \
  X(cuStreamQuery, 2000)                      \
  X(cuStreamSynchronize, 2000)                \
  X(cuStreamWaitEvent, 3020)                  \
  X(cuEventCreate, 2000)                      \
  X(cuEventDestroy, 4000)                     \
  X(cuEventRecord, 2000)                      \
  X(cuEventQuery, 2000)                       \
  X(cuEventSynchronize, 2000)                 \
  X(cuEventElapsedTime, 2000)                 \
  X(cuMemGetInfo, 3020)                       \
  X(cuMemAlloc, 3020)                         \
  X(cuMemAllocManaged, 6000)                  \
  X(cuMemFree, 3020)                          \
  X(cuMemHostAlloc, 2020)                     \
  X(cuMemFreeHost, 2000)                      \
  X(cuMemPoolCreate, 11020)                   \
  X(cuMemPoolDestroy, 11020)                  \
  X(cuMemPoolSetAttribute, 11020)             \
  X(cuMemPoolGetAttribute, 11020)             \
  X(cuMemPoolSetAccess, 11020)                \
  X(cuMemPoolTrimTo, 11020)                   \
  X(cuMemAllocFromPoolAsync, 11020)           \
  X(cuMemFreeAsync, 11020)                    \
  X(cuPointerGetAttributes, 7000)             \
  X(cuMemcpyAsync, 4000)                      \
  X(cuMemcpyHtoDAsync, 3020)                  \
  X(cuMemcpyDtoHAsync, 3020)                  \
  X(cuMemcpyPeerAsync, 4000)                  \
  X(cuMemsetD8Async, 3020)                    \
  X(cuMemsetD16Async, 3020)                   \
  X(cuMemsetD32Async, 3020)                   \
  X(cuLibraryLoadData, 12000)                 \
  X(cuLibraryGetKernel, 12000)                \
  X(cuLaunchKernel, 4000)

// Null where the driver is older.
#define DAVIT_OPTIONAL_DRIVER_SYMBOLS(X) X(cuCtxRecordEvent, 12050)
