#include "ptx_sample.hpp"

namespace {
__device__ __noinline__ void compute(unsigned index, numeric_sample::u64 *all) {
  numeric_sample::compute(index, all);
}
} // namespace

extern "C" __global__ void sample(numeric_sample::u64 *all) {
  compute((blockIdx.x * blockDim.x) + threadIdx.x, all);
}
