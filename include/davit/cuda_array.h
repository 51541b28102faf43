/* The CUDA array interface, with its dictionary as a struct. */
#ifndef DAVIT_CUDA_ARRAY_H
#define DAVIT_CUDA_ARRAY_H

#include <davit/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The keys of __cuda_array_interface__. A key that is absent or None has its has_ field 0. */
typedef struct davit_cuda_array {
  uint64_t struct_size;
  /** [nullable] The first element, or NULL if there is none. */
  void *data;
  /** NumPy's name for the type, such as "<f4". An export's lives as long as the process. */
  const char *typestr;
  /** [nullable] The producer's CUstream: 1 is the legacy stream and 2 the per-thread one. */
  void *stream;
  int32_t version;
  int32_t rank;
  int32_t is_read_only;
  /** If 0, the array is row-major with no gaps. */
  int32_t has_strides;
  int32_t has_stream;
  int32_t has_mask;
  /** Only the first `rank` of each have meaning. Strides count bytes. */
  int64_t shape[DAVIT_MAX_RANK];
  int64_t strides[DAVIT_MAX_RANK];
} davit_cuda_array;

enum davit_cuda_array_flags {
  /** Refuse an array that is not row-major with no gaps. */
  DAVIT_CUDA_ARRAY_CONTIGUOUS = 1,
  /** The array's stream lives until `release` runs. The interface demands this of a producer, but
   * CuPy does not see to it.
   */
  DAVIT_CUDA_ARRAY_LASTING_STREAM = 2
};

/** Imports an array of version 0 to 3 in device, pinned or managed memory, with no copy.
 *
 * Ownership: the struct is only read. `release` stands for the array's owner, and runs as in
 * davit_tensor_wrap: once after a success, and never after a failure.
 * Ordering: Davit's work on the tensor follows all that the array's stream now holds, or with no
 * stream the default one. The array's stream is in turn held back until each piece of Davit's work
 * on another stream is done: by an event, or, for a foreign stream that is not said to last, by the
 * call that queues the work waiting for it.
 * Errors: UNSUPPORTED for the version, the type, a mask, strides that split elements, or a layout
 * that the flags rule out; INVALID_ARGUMENT for stream 0 or ordinary host memory; as
 * davit_tensor_wrap.
 * @unsafe
 * @param place [nullable] 0 takes the context from the address.
 * @param flags davit_cuda_array_flags.
 * @param release [nullable]
 * @param user [nullable]
 * @param tensor [out]
 */
DAVIT_API davit_error *davit_cuda_array_import(const davit_cuda_array *array, davit_place place,
                                               uint32_t flags, davit_callback release, void *user,
                                               davit_tensor *tensor);

/** Describes a tensor in version 3. The strides are filled in even where has_strides is 0.
 *
 * Ownership: the interface has no owner, so the borrow stands for one: it keeps the memory, and a
 * stream of Davit's, until it is ended or released. The consumer may work on any stream, so the
 * memory then goes through quarantine.
 * Ordering: `stream` waits for Davit's work on the tensor, and is the array's stream. Ending the
 * borrow orders Davit's later work on other streams after all that `stream` then holds.
 * Errors: UNSUPPORTED for ordinary host memory, or a type that NumPy lacks; CONTEXT_MISMATCH;
 * CAPTURING.
 * @param stream [nullable]
 * @param array [out]
 * @param borrow [out]
 */
DAVIT_API davit_error *davit_cuda_array_export(davit_tensor tensor, davit_stream stream,
                                               davit_cuda_array *array, davit_borrow *borrow);

#ifdef __cplusplus
}
#endif

#endif
