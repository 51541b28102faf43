/* What the random tests share. */
#ifndef DAVIT_TESTS_DRAWS_H
#define DAVIT_TESTS_DRAWS_H

#include "harness.h"

typedef enum distribution { BITS, UNIFORM, NORMAL, INTEGERS, BERNOULLI } distribution;

typedef struct draw_spec {
  distribution distribution;
  davit_dtype dtype;
  /* Low and high, mean and deviation, or the probability. */
  double real[2];
  int64_t integer[2];
} draw_spec;

#define BITS_OF(dtype) {BITS, DAVIT_##dtype, {0, 0}, {0, 0}}
#define UNIFORM_OF(dtype, low, high) {UNIFORM, DAVIT_##dtype, {low, high}, {0, 0}}
#define NORMAL_OF(dtype, mean, deviation) {NORMAL, DAVIT_##dtype, {mean, deviation}, {0, 0}}
#define INTEGERS_OF(dtype, low, high)              \
  {                                                \
    INTEGERS, DAVIT_##dtype, {0, 0}, { low, high } \
  }
#define BERNOULLI_OF(dtype, probability) {BERNOULLI, DAVIT_##dtype, {probability, 0}, {0, 0}}

/* One draw for each kernel. */
enum { KERNEL_COUNT = 16 };
extern const draw_spec each_kernel[KERNEL_COUNT];

#define FOR_EACH_KERNEL(spec) \
  for (const draw_spec *spec = each_kernel; (spec) < each_kernel + KERNEL_COUNT; ++(spec))

int64_t element_bytes(const draw_spec *spec);
uint64_t words_each(const draw_spec *spec);

davit_error *draw(davit_rng rng, const draw_spec *spec, davit_tensor tensor,
                  const davit_shard *shard);
/* The next `count` values, drawn on `place`, in scratch memory. */
void *drawn(davit_rng rng, const draw_spec *spec, davit_place place, int64_t count);
/* The same from a position of the stream that rng_at uses, drawn on the CPU. */
void *expected_at(uint64_t position, const draw_spec *spec, int64_t count);
/* Element `index` of values of a float type. */
double real_at(const void *values, davit_dtype dtype, int64_t index);

davit_rng new_rng(davit_place place, uint64_t seed, uint64_t sequence);
/* A generator of one fixed stream, with no word of its seed or sequence zero. */
davit_rng rng_at(davit_place place, uint64_t position);
davit_rng_state state_of(davit_rng rng);

#endif
