/* Views: new tensors over the same storage. None copies or queues work. */
#ifndef DAVIT_VIEW_H
#define DAVIT_VIEW_H

#include <davit/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Takes every `step`th element of an axis from `start` up to, not including, `stop`, as a Python
 * slice does: a negative axis or bound counts from the end, and bounds are clamped. For an open end
 * pass INT64_MIN or INT64_MAX.
 *
 * Ownership: the caller releases the view, which keeps the storage alive. Ordering: none.
 * Errors: OUT_OF_RANGE for the axis; INVALID_ARGUMENT for step 0; UNSUPPORTED if a type narrower
 * than a byte would not stay contiguous from a whole byte, here and in every view.
 * @param view [out]
 */
DAVIT_API davit_error *davit_tensor_slice(davit_tensor tensor, int32_t axis, int64_t start,
                                          int64_t stop, int64_t step, davit_tensor *view);

/** Takes one position of an axis, and drops the axis. Negative numbers count from the end.
 *
 * Ownership: the caller releases the view. Ordering: none. Errors: OUT_OF_RANGE.
 * @param view [out]
 */
DAVIT_API davit_error *davit_tensor_index(davit_tensor tensor, int32_t axis, int64_t index,
                                          davit_tensor *view);

/** Reorders the axes: axis i of the view is axis axes[i] of the tensor.
 *
 * Ownership: the caller releases the view. Ordering: none.
 * Errors: INVALID_ARGUMENT unless each axis is named once; OUT_OF_RANGE.
 * @param axes [count=rank] Negative numbers count from the end.
 * @param view [out]
 */
DAVIT_API davit_error *davit_tensor_permute(davit_tensor tensor, const int32_t *axes, int32_t rank,
                                            davit_tensor *view);

/** Gives the same elements, in row-major order, another shape.
 *
 * Ownership: the caller releases the view. Ordering: none.
 * Errors: INVALID_ARGUMENT if the counts differ; UNSUPPORTED if it would take a copy.
 * @param shape [count=rank] One extent may be -1, and is then worked out.
 * @param view [out]
 */
DAVIT_API davit_error *davit_tensor_reshape(davit_tensor tensor, const int64_t *shape, int32_t rank,
                                            davit_tensor *view);

/** Repeats a tensor to a shape by NumPy's rule. Where elements repeat, it cannot be written to.
 *
 * Ownership: the caller releases the view. Ordering: none.
 * Errors: INVALID_ARGUMENT, with both shapes, if they do not broadcast.
 * @param shape [count=rank]
 * @param view [out]
 */
DAVIT_API davit_error *davit_tensor_broadcast(davit_tensor tensor, const int64_t *shape,
                                              int32_t rank, davit_tensor *view);

/** Views the same bits as another type. If the sizes differ, the last axis must be contiguous and
 * is scaled; a scalar counts as one element long. A type narrower than a byte whose rows are not
 * whole bytes is viewed as bytes along one flat axis.
 *
 * Ownership: the caller releases the view. Ordering: none.
 * Errors: INVALID_ARGUMENT if the address, strides or last axis do not suit the new type.
 * @param view [out]
 */
DAVIT_API davit_error *davit_tensor_reinterpret(davit_tensor tensor, davit_dtype dtype,
                                                davit_tensor *view);

/** Makes any view of a tensor's storage.
 *
 * Ownership: the caller releases the view. Ordering: none.
 * Errors: OUT_OF_RANGE, with both extents, if it leaves the storage; as davit_tensor_create.
 * @param shape [count=rank]
 * @param strides [nullable, count=rank] NULL is row-major.
 * @param offset Elements from the tensor's first element to the view's.
 * @param flags davit_tensor_flags. A view of a read-only tensor is always read-only.
 * @param view [out]
 */
DAVIT_API davit_error *davit_tensor_view(davit_tensor tensor, const int64_t *shape,
                                         const int64_t *strides, int32_t rank, int64_t offset,
                                         uint32_t flags, davit_tensor *view);

#ifdef __cplusplus
}
#endif

#endif
