#ifndef DAVIT_TESTS_STAND_IN_SUPPORT_H
#define DAVIT_TESTS_STAND_IN_SUPPORT_H

#include "foreign.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Runs `misuse` in a child process. */
void assert_aborts(void (*misuse)(void), const char *complaint);

/* A formula's text, valid until the next call. `body` starts on line 10 of the kernel `sample`,
 * with the argument in %at and the thread's index in %t. It has the registers %p, %h, %r and %d,
 * eight of each, of 1, 16, 32 and 64 bits. `before` is one line of declarations outside the kernel.
 */
const char *formula_around(const char *before, const char *body);

void *load_module(const void *image);
void unload_module(void *module);
/* Launches the module's kernel `sample`, and gives the driver's result. */
int launch_sample(void *module, unsigned blocks, unsigned threads, void *stream, void *arguments);

#ifdef __cplusplus
}
#endif

#endif
