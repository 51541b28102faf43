/* What the harness's files need of each other. */
#ifndef DAVIT_TESTS_HARNESS_INTERNAL_H
#define DAVIT_TESTS_HARNESS_INTERNAL_H

#include "harness.h"

/* Releases what the helpers made. Returns how many releases failed for a reason other than that the
 * test had done it.
 */
int release_kept_handles(void);
void free_scratch(void);

void end_any_hold(void);
/* Keeps a real GPU's primary context from being destroyed, and slowly rebuilt, between tests. */
void keep_primary_context(const test_device *gpu);

void note_what_is_held(void);
void assert_no_handle_leaked(void);
void assert_no_memory_leaked(void);

/* Runs one TEST_IN_FRESH_PROCESS in a child, and passes, fails or skips as it did. */
void run_in_fresh_process(const char *name);
#define FRESH_PROCESS_OPTION "--in-this-process"

#endif
