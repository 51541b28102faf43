/* What scenarios are made of. */
#ifndef DAVIT_TESTS_STEPS_H
#define DAVIT_TESTS_STEPS_H

#include "scenarios.h"

/* The words in most tensors. */
enum { SMALL = 1024 };

/* find_devices sets these. With no GPU all three are the CPU. */
extern davit_device cpu;
extern davit_device first;
extern davit_device second;
extern bool has_gpu;
void find_devices(void);

/* Whether the call failed and must be made again. */
bool failed(davit_error *error, const char *call);

#define STEP(call)                            \
  do {                                        \
    if (failed(call, #call)) assert_ok(call); \
  } while (0)

/* For a call that takes effect even when it fails. */
#define STEP_ONCE(call) failed(call, #call)

/* Room for a handle that is released when the scenario ends. Slots follow each other in memory. */
davit_handle *slot(void);
void drop(davit_handle *handle);

/* A scenario adds one for each callback that Davit has taken on, and call_back takes one off. */
extern int callbacks_owed;
void call_back(void *unused);

davit_handle *stream_in(davit_place place);
davit_handle *words_in(davit_place place, davit_memory memory, int64_t count, davit_stream stream);
void fill(davit_tensor tensor, uint32_t value, davit_stream stream);
/* The tensor has SMALL words. */
void expect_words(davit_tensor tensor, uint32_t value, davit_stream stream);

#endif
