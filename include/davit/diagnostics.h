/* The log, and a report of what is still held. */
#ifndef DAVIT_DIAGNOSTICS_H
#define DAVIT_DIAGNOSTICS_H

#include <davit/error.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t davit_log_level;
enum davit_log_level_values {
  /** A failure that no call could return, such as one during a release. */
  DAVIT_LOG_WARNING = 1,
  /** Drivers opened, contexts started and ended, fall-backs, fences, retries for memory. */
  DAVIT_LOG_INFO = 2
};

/** Receives one message, which is valid during the call. It runs as a davit_callback does. */
typedef void (*davit_log_callback)(void *user, davit_log_level level, const char *message);

/** Counts of what is still held, in the whole process. */
typedef struct davit_report_counts {
  uint64_t struct_size;
  /** Live handles, devices aside. */
  int64_t handles;
  /** Pushes not yet popped, on every thread, ended ones too. */
  int64_t pushes;
  /** Exports whose deleter has not been called. */
  int64_t exports;
} davit_report_counts;

/** Sends messages up to `level` to a callback. There is none at first, and Davit prints nothing.
 *
 * Ownership: `user` stays the caller's. Ordering: calls already running on other threads may still
 * reach the former callback. Errors: INVALID_ARGUMENT for an unknown level with a callback.
 * @unsafe
 * @param callback [nullable] NULL turns the log off.
 * @param user [nullable]
 */
DAVIT_API davit_error *davit_log_set(davit_log_callback callback, void *user,
                                     davit_log_level level);

/** Counts what is still held.
 *
 * Ownership: none passes. Ordering: a snapshot. Errors: no others.
 * @param counts [out]
 */
DAVIT_API davit_error *davit_report_get_counts(davit_report_counts *counts);

/** Describes each live handle, oldest first, and each unbalanced push, one to a line. The text is
 * empty if there are none.
 *
 * Ownership: none passes. Ordering: a snapshot. Errors: no others.
 * @param text [out, nullable, count=capacity] Always ends in a zero byte if capacity is above 0.
 * @param length [out] Without the zero byte.
 */
DAVIT_API davit_error *davit_report_get_text(char *text, int64_t capacity, int64_t *length);

#ifdef __cplusplus
}
#endif

#endif
