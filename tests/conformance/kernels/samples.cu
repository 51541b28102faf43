// The kernels that most tests launch.
#include <davit/numeric/random.hpp>

static __device__ long long thread_index() {
  return (static_cast<long long>(blockIdx.x) * blockDim.x) + threadIdx.x;
}

extern "C" __global__ void nothing() {}

extern "C" __global__ void add(unsigned *out, const unsigned *in, unsigned step, long long count) {
  const long long i = thread_index();
  if (i < count) out[i] = in[i] + step;
}

extern "C" __global__ void gather(unsigned *out, const unsigned *in, long long stride) {
  out[thread_index()] = in[thread_index() * stride];
}

struct Triple {
  int word[3];
};

template <class Value>
static __device__ void put(unsigned long long *&out, Value value) {
  memcpy(out++, &value, sizeof value);
}

// Stores each parameter after the first in 8 bytes of its own, and the last in 16.
extern "C" __global__ void echo(unsigned long long *out, unsigned char a, short b, int c,
                                long long d, unsigned short e, float f, double g, Triple h) {
  put(out, a), put(out, b), put(out, c), put(out, d), put(out, e), put(out, f), put(out, g);
  put(out, h);
}

extern "C" __global__ void many(int *out, int a, int b, int c, int d, int e, int f, int g, int h,
                                int i, int j, int k, int l, int m, int n, int o, int p, int q) {
  const int all[] = {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q};
  for (const int value : all) *out++ = value;
}

extern "C" __global__ void dimensions(unsigned *out) {
  const unsigned all[] = {gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y, blockDim.z};
  for (const unsigned value : all) atomicMax(out++, value);
}

// Reverses words through all of its dynamic shared memory, beside 256 static bytes.
extern "C" __global__ void __launch_bounds__(64) reverse(unsigned *words, int count) {
  extern __shared__ unsigned staged[];
  __shared__ int last[64];
  last[threadIdx.x] = count - 1;
  for (int i = threadIdx.x; i < count; i += blockDim.x) staged[i] = words[i];
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += blockDim.x)
    words[i] = staged[last[(threadIdx.x + 1) % blockDim.x] - i];
}

extern "C" __global__ void two_draws(unsigned *out, davit::Random first, davit::Random second) {
  out[0] = first.bits<unsigned>(0);
  out[1] = second.bits<unsigned>(0);
}

namespace physics {
__global__ void step(float *) {}
} // namespace physics

__global__ void twin(int *) {}
__global__ void twin(int *, int) {}

template <class Real>
__global__ void scale(Real *values, Real factor) {
  values[thread_index()] *= factor;
}
template __global__ void scale<float>(float *, float);
