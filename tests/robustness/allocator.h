/* Replaces every operator new, so that the library's allocations can be counted and refused. */
#ifndef DAVIT_TESTS_ALLOCATOR_H
#define DAVIT_TESTS_ALLOCATOR_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Refuses the nth allocation from now, counting from 1, and if `persist` all later ones. */
void allocator_start_failing(int64_t nth, bool persist);
/* Tells whether any was refused. */
bool allocator_stop_failing(void);
int64_t allocator_live_blocks(void);
/* What is allocated while this says yes is neither counted nor refused. */
void allocator_exempt(int (*is_exempt)(void));

#ifdef __cplusplus
}
#endif

#endif
