// The GPU's half of sweep.cpp.
#include "reference.hpp"

using namespace math_tests;

namespace {

// totals[0] is the digest. totals[1] has the worst error's bits above the index of its input.
template <class Real>
__device__ void sweep(unsigned long long *totals, int id, int is_every_input, long long count) {
  const auto function = static_cast<MathFunction>(id);
  u64 digest = 0;
  u64 worst = 0;
  for (long long i = (blockIdx.x * blockDim.x) + threadIdx.x; i < count;
       i += gridDim.x * blockDim.x) {
    const auto index = static_cast<u32>(i);
    const Sample<Real> input = sweep_input<Real>(index, is_every_input != 0);
    const Real result = evaluate(function, input.x, input.y);
    digest += digest_term(index, result);
    if constexpr (sizeof(Real) == 4) {
      const u64 entry =
          (u64{bit_cast<u32>(error_of<double>(function, input, result))} << 32) | index;
      worst = entry > worst ? entry : worst;
    }
  }
  atomicAdd(&totals[0], digest);
  atomicMax(&totals[1], worst);
}

} // namespace

extern "C" __global__ void sweep_f32(unsigned long long *totals, int id, int is_every_input,
                                     long long count) {
  sweep<float>(totals, id, is_every_input, count);
}

extern "C" __global__ void sweep_f64(unsigned long long *totals, int id, int is_every_input,
                                     long long count) {
  sweep<double>(totals, id, is_every_input, count);
}
