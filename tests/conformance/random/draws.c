#include "draws.h"

#include <math.h>
#include <string.h>

const draw_spec each_kernel[KERNEL_COUNT] = {
    UNIFORM_OF(FLOAT16, -1, 3),
    UNIFORM_OF(BFLOAT16, -1, 3),
    UNIFORM_OF(FLOAT32, -1, 3),
    UNIFORM_OF(FLOAT64, -1, 3),
    NORMAL_OF(FLOAT16, 1, 3),
    NORMAL_OF(BFLOAT16, 1, 3),
    NORMAL_OF(FLOAT32, 1, 3),
    NORMAL_OF(FLOAT64, 1, 3),
    INTEGERS_OF(INT8, -100, 100),
    INTEGERS_OF(UINT16, 7, 60000),
    /* These two reject about a quarter of their attempts. */
    INTEGERS_OF(INT32, -1600000000, 1600000000),
    INTEGERS_OF(INT64, -7000000000000000000, 7000000000000000000),
    BERNOULLI_OF(BOOL, 0.5),
    BERNOULLI_OF(FLOAT16, 0.5),
    BERNOULLI_OF(INT32, 0.5),
    BERNOULLI_OF(FLOAT64, 0.5),
};

int64_t element_bytes(const draw_spec *spec) { return (spec->dtype >> 8 & 0xFF) / 8; }

uint64_t words_each(const draw_spec *spec) { return element_bytes(spec) == 8 ? 2 : 1; }

davit_error *draw(davit_rng rng, const draw_spec *spec, davit_tensor tensor,
                  const davit_shard *shard) {
  switch (spec->distribution) {
  case BITS: return davit_rng_bits(rng, tensor, shard, 0);
  case UNIFORM: return davit_rng_uniform(rng, tensor, spec->real[0], spec->real[1], shard, 0);
  case NORMAL: return davit_rng_normal(rng, tensor, spec->real[0], spec->real[1], shard, 0);
  case INTEGERS:
    return davit_rng_integers(rng, tensor, spec->integer[0], spec->integer[1], shard, 0);
  default: return davit_rng_bernoulli(rng, tensor, spec->real[0], shard, 0);
  }
}

void *drawn(davit_rng rng, const draw_spec *spec, davit_place place, int64_t count) {
  const davit_tensor tensor = new_vector(place, spec->dtype, count, NULL);
  assert_ok(draw(rng, spec, tensor, NULL));
  void *values = read_tensor(tensor);
  assert_ok(davit_release(tensor));
  return values;
}

void *expected_at(uint64_t position, const draw_spec *spec, int64_t count) {
  return drawn(rng_at(cpu_device(), position), spec, cpu_device(), count);
}

double real_at(const void *values, davit_dtype dtype, int64_t index) {
  if (dtype == DAVIT_FLOAT64) return ((const double *)values)[index];
  if (dtype == DAVIT_FLOAT32) return ((const float *)values)[index];
  const uint32_t bits = ((const uint16_t *)values)[index];
  if (dtype == DAVIT_BFLOAT16) {
    const uint32_t wide = bits << 16;
    float value = 0;
    memcpy(&value, &wide, sizeof value);
    return value;
  }
  const int exponent = (int)(bits >> 10 & 31);
  const double fraction = bits & 1023;
  double size = exponent == 0 ? ldexp(fraction, -24) : ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) size = INFINITY;
  return bits >> 15 ? -size : size;
}

davit_rng new_rng(davit_place place, uint64_t seed, uint64_t sequence) {
  davit_rng rng = 0;
  assert_ok(davit_rng_create(place, seed, sequence, &rng));
  return release_later(rng);
}

davit_rng rng_at(davit_place place, uint64_t position) {
  const davit_rng rng = new_rng(place, 0x0123456789ABCDEF, 0xFEDCBA9876543210);
  assert_ok(davit_rng_skip(rng, position, NULL));
  return rng;
}

davit_rng_state state_of(davit_rng rng) {
  davit_rng_state state = {.struct_size = sizeof state};
  assert_ok(davit_rng_get_state(rng, &state));
  return state;
}
