/* What the tests of the samplers share. */
#ifndef DAVIT_TESTS_SAMPLED_H
#define DAVIT_TESTS_SAMPLED_H

#include "draws.h"

typedef struct sampled_spec {
  const char *name;
  davit_dtype dtype;
  int count;
  double parameters[4];
  /* FNV-1a of the elements that digests_are_frozen draws. */
  uint64_t digest;
} sampled_spec;

extern const sampled_spec each_sampled[];
extern const int64_t sampled_count;

#define FOR_EACH_SAMPLED(spec) \
  for (const sampled_spec *spec = each_sampled; (spec) < each_sampled + sampled_count; ++(spec))

int64_t sampled_bytes(const sampled_spec *spec);
/* With numbers for parameters. */
davit_error *sample(davit_rng rng, const sampled_spec *spec, davit_tensor tensor,
                    const davit_shard *shard);
/* `count` values from a position of the stream that rng_at uses, in scratch memory. */
void *sampled_at(davit_place place, uint64_t position, const sampled_spec *spec, int64_t count);

#endif
