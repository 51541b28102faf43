/* Contexts, and each thread's stack of them. */
#ifndef DAVIT_CONTEXT_H
#define DAVIT_CONTEXT_H

#include <davit/handle.h>

#ifdef __cplusplus
extern "C" {
#endif

enum davit_context_limits { DAVIT_MAX_PUSH_DEPTH = 1024 };

typedef int32_t davit_context_kind;
enum davit_context_kind_values {
  /** The device's own, shared with PyTorch, CuPy, JAX and Numba. */
  DAVIT_CONTEXT_PRIMARY = 0,
  /** Made by davit_context_create. */
  DAVIT_CONTEXT_PRIVATE = 1,
  /** Another library's, which Davit uses and never destroys. */
  DAVIT_CONTEXT_ADOPTED = 2
};

typedef struct davit_context_info {
  uint64_t struct_size;
  /** The same for every handle of one context, and never used for another. */
  uint64_t id;
  davit_device device;
  /** The CUcontext, or NULL on the CPU. */
  void *raw;
  davit_context_kind kind;
  /** The device's index, as in davit_device_info. */
  int32_t device_index;
} davit_context_info;

/** The context that a place names. For a device that is its primary context, started if need be.
 *
 * Ownership: the caller releases the new handle. Ordering: makes nothing current.
 * Errors: UNAVAILABLE if the driver forbids the device (one that is only too old for the kernels
 * opens, and refuses those with UNSUPPORTED); CLOSED if the innermost pushed context is.
 * @param place [nullable]
 * @param context [out]
 */
DAVIT_API davit_error *davit_context_of(davit_place place, davit_context *context);

/** Creates a private context, current on no thread and usable from any.
 *
 * Ownership: the caller closes or releases it. Destroying a context can block, so one that is only
 * released goes in the next synchronize, trim, close or create.
 * Ordering: may wait for released contexts. Errors: UNAVAILABLE if the device cannot be used.
 * @param context [out]
 */
DAVIT_API davit_error *davit_context_create(davit_device device, davit_context *context);

/** Adopts another library's context. A primary context, or one that Davit already knows, gives
 * that same context.
 *
 * Ownership: the caller closes or releases the handle. The owner keeps the raw context alive until
 * nothing of Davit's is left in it: after a close, no export, borrow or push; after a release, no
 * handle of any kind either.
 * Ordering: makes nothing current. Since the owner may destroy it next, the call that drops the
 * last hold on an adopted context hands everything back. It may then block, and ruin a capture, if
 * there are teardown callbacks, transfer buffers, modules, OpenGL resources, or memory that cannot
 * be freed in stream order.
 * Errors: INVALID_ARGUMENT if raw is NULL and no context is current; UNAVAILABLE with no driver;
 * UNSUPPORTED for "cpu".
 * @unsafe
 * @param backend "cuda".
 * @param raw [nullable] A CUcontext, or NULL for the one current on this thread.
 * @param context [out]
 */
DAVIT_API davit_error *davit_context_adopt(const char *backend, void *raw, davit_context *context);

/** Describes the context that a place names.
 *
 * Ownership: the raw handle is lent while the context lives. Ordering: none.
 * Errors: as davit_context_of.
 * @param place [nullable]
 * @param info [out]
 */
DAVIT_API davit_error *davit_context_get_info(davit_place place, davit_context_info *info);

/** Lists the contexts that Davit has open on a device, oldest first.
 *
 * Ownership: the caller releases each handle written. Ordering: none. Errors: no others.
 * @param contexts [out, nullable, count=capacity]
 * @param count [out]
 */
DAVIT_API davit_error *davit_context_list(davit_device device, davit_context *contexts,
                                          int64_t capacity, int64_t *count);

/** Makes a context current on this thread, for Davit's placement rule and for the driver. A CPU
 * context leaves the driver's current context alone.
 *
 * Ownership: the stack keeps the context alive until the pop. Ordering: pop on the same thread.
 * Errors: LIMIT past DAVIT_MAX_PUSH_DEPTH; those of davit_context_of.
 * @param place [nullable]
 */
DAVIT_API davit_error *davit_context_push(davit_place place);

/** Undoes this thread's latest push.
 *
 * Ownership: drops the stack's hold. Ordering: none.
 * Errors: STACK_EMPTY; STACK_SWAPPED if other code left another context current. Every error but
 * STACK_EMPTY still pops.
 */
DAVIT_API davit_error *davit_context_pop(void);

/** This thread's innermost pushed context, and how many are pushed.
 *
 * Ownership: the caller releases the new handle. Ordering: none.
 * Errors: CLOSED if the context is asked for and has been closed.
 * @param context [out, nullable] 0 if none is pushed.
 * @param depth [out, nullable]
 */
DAVIT_API davit_error *davit_context_get_current(davit_context *context, int64_t *depth);

/** Registers a function to run once, with the context current, when the context is closed or goes
 * away. The newest runs first. None runs at process exit.
 *
 * Ownership: `user` stays the caller's and must outlive the callback. Ordering: none.
 * Errors: CLOSED.
 * @unsafe
 * @param place [nullable]
 * @param user [nullable]
 */
DAVIT_API davit_error *davit_context_on_teardown(davit_place place, davit_callback callback,
                                                 void *user);

/** Closes a private or adopted context: waits for its work, runs its teardown callbacks, then
 * releases every handle in it but borrows, newest first.
 *
 * Ownership: takes this handle and makes the others stale. Memory, and the context itself, stay
 * until running calls, pushes, exports and borrows are done with them.
 * Ordering: blocks, and ruins a graph capture under way in the context.
 * Errors: INVALID_ARGUMENT for a primary context. A context that has faulted closes without error.
 * @param context [consumes]
 */
DAVIT_API davit_error *davit_context_close(davit_context context);

#ifdef __cplusplus
}
#endif

#endif
