/* Errors, which every call returns. */
#ifndef DAVIT_ERROR_H
#define DAVIT_ERROR_H

#include <davit/linkage.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A failure: a code, a message and the driver's own code. NULL means success. */
typedef struct davit_error davit_error;

/** What kind of failure an error is. */
typedef int32_t davit_code;
enum davit_code_values {
  DAVIT_OK = 0,
  /** A value is not what the call expects. */
  DAVIT_ERROR_INVALID_ARGUMENT = 1,
  /** A handle is 0, stale, of the wrong kind or no handle at all. */
  DAVIT_ERROR_INVALID_HANDLE = 2,
  /** An index, axis or view lies outside what exists. */
  DAVIT_ERROR_OUT_OF_RANGE = 3,
  /** Memory ran out, even after waiting and trimming. Free some and retry. */
  DAVIT_ERROR_OUT_OF_MEMORY = 4,
  /** A fixed limit was passed: axes, pushes, handles, or a size beyond 63 bits. */
  DAVIT_ERROR_LIMIT = 5,
  /** The device, data type or layout cannot do what was asked. */
  DAVIT_ERROR_UNSUPPORTED = 6,
  /** No device answers to the request. The message says why. */
  DAVIT_ERROR_UNAVAILABLE = 7,
  /** Operands belong to different contexts. */
  DAVIT_ERROR_CONTEXT_MISMATCH = 8,
  /** A write to a read-only tensor. */
  DAVIT_ERROR_READ_ONLY = 9,
  /** A pop with nothing pushed on this thread. */
  DAVIT_ERROR_STACK_EMPTY = 10,
  /** Other code changed the driver's current context between a push and its pop. */
  DAVIT_ERROR_STACK_SWAPPED = 11,
  /** The context has been closed, or the other end of a socket has. */
  DAVIT_ERROR_CLOSED = 12,
  /** The call cannot be recorded or captured, or needs a result of a graph that has not run. */
  DAVIT_ERROR_CAPTURING = 13,
  /** The GPU was started before a fork, and this is the child. The CPU still works. */
  DAVIT_ERROR_FORKED = 14,
  /** A kernel faulted, and its context stays unusable. The CPU still works. */
  DAVIT_ERROR_DEVICE_FAULT = 15,
  /** Any other failure of the driver. */
  DAVIT_ERROR_DRIVER = 16,
  /** A fault in Davit itself. */
  DAVIT_ERROR_INTERNAL = 17,
  /** A socket is not ready, and may not be waited for. Nothing was sent or taken: retry. */
  DAVIT_ERROR_WOULD_BLOCK = 18
};

/** The error's code, or DAVIT_OK for NULL.
 *
 * Ownership: the error stays the caller's. Ordering: none. Errors: none.
 * @param error [nullable]
 */
DAVIT_API davit_code davit_error_code(const davit_error *error);

/** The error's message in UTF-8, or "" for NULL.
 *
 * Ownership: the text lives until the error is freed. Ordering: none. Errors: none.
 * @param error [nullable]
 */
DAVIT_API const char *davit_error_message(const davit_error *error);

/** The driver's own code (a CUresult), or 0 if the failure was not the driver's.
 *
 * Ownership: the error stays the caller's. Ordering: none. Errors: none.
 * @param error [nullable]
 */
DAVIT_API int32_t davit_error_driver_code(const davit_error *error);

/** Frees an error.
 *
 * Ownership: takes the error. Ordering: none. Errors: none.
 * @param error [nullable, consumes]
 */
DAVIT_API void davit_error_free(davit_error *error);

/** A code's name, such as "OUT_OF_MEMORY", or "UNKNOWN".
 *
 * Ownership: the text lives as long as the process. Ordering: none. Errors: none.
 */
DAVIT_API const char *davit_code_name(davit_code code);

#ifdef __cplusplus
}
#endif

#endif
