// Kernels as a user would write them, for test_user_kernels.py. Compiled with --use_fast_math.
#include <davit/numeric/normal.hpp>
#include <davit/numeric/philox.hpp>

using namespace davit::numeric;

static __device__ u32 thread_index() { return (blockIdx.x * blockDim.x) + threadIdx.x; }

extern "C" __global__ void normals(float *out, u64 seed, u64 sequence, float deviation) {
  const u32 index = thread_index();
  const Block bits = philox(counter_of(Domain::normal32, sequence, index), round_keys(seed));
  for (int i = 0; i < 4; i += 2) {
    const auto pair = normal_pair<Math32>(bits.word[i], bits.word[i + 1], {0, deviation});
    out[(4 * index) + i] = pair.even;
    out[(4 * index) + i + 1] = pair.odd;
  }
}

extern "C" __global__ void count_wrong_roots(u32 *wrong, u32 first_bits) {
  const float x = __uint_as_float(first_bits + thread_index());
  if (exact_sqrt(x) != __fsqrt_rn(x)) atomicAdd(wrong, 1);
}

#if !defined(__CUDACC_RTC__) && __has_include(<curand_kernel.h>)
#include <curand_kernel.h>

extern "C" __global__ void curand_words(u32 *out, u64 seed, u64 sequence, u64 position, u32 count) {
  curandStatePhilox4_32_10_t state;
  curand_init(seed, sequence, position, &state);
  for (u32 i = 0; i < count; ++i) out[i] = curand(&state);
}
#endif
