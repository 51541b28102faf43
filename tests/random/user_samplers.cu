// A kernel for each of davit::Random's draws, as a user would write it, for test_everywhere.py.
#include <davit/numeric/random.hpp>

using namespace davit::numeric;

// Each has four parameters, of which the call reads the first few.
#define KERNEL(name, T, ...)                                                                   \
  extern "C" __global__ void name(T *out, davit::Random random, int count, double a, double b, \
                                  double c, double d) {                                        \
    const int i = static_cast<int>((blockIdx.x * blockDim.x) + threadIdx.x);                   \
    if (i < count) out[i] = static_cast<T>(__VA_ARGS__);                                       \
  }

KERNEL(bits_uint32, u32, random.bits<u32>(i))
KERNEL(uniform_float32, float, random.uniform<float>(i, a, b))
KERNEL(normal_float64, double, random.normal<double>(i, a, b))
KERNEL(integers_int64, i64, random.integer<i64>(i, static_cast<i64>(a), static_cast<i64>(b) - 1))
KERNEL(bernoulli_bool, bool, random.bernoulli(i, a))
KERNEL(permutation_int64, i64, random.permutation(i, static_cast<u64>(a)))

#define CATEGORICAL(name, Real)                                                                   \
  extern "C" __global__ void name(i64 *out, davit::Random random, int count, const Real *weights, \
                                  int categories) {                                               \
    const int i = static_cast<int>((blockIdx.x * blockDim.x) + threadIdx.x);                      \
    if (i < count) out[i] = random.categorical(i, weights, categories);                           \
  }
CATEGORICAL(categorical_of_float32, float)
CATEGORICAL(categorical_of_float64, double)

// The template discards the calls that have the wrong count of parameters.
#define SAMPLER(method, Row, dtype, T)                                                         \
  template <int count>                                                                         \
  static __device__ T draw_##method##_##dtype(davit::Random random, int i, double a, double b, \
                                              double c, double d) {                            \
    using Value = detail::Choice<count != 0, T, void>;                                         \
    if constexpr (count == 1)                                                                  \
      return random.method<Value>(i, a);                                                       \
    else if constexpr (count == 2)                                                             \
      return random.method<Value>(i, a, b);                                                    \
    else                                                                                       \
      return random.method<Value>(i, a, b, c, d);                                              \
  }                                                                                            \
  KERNEL(method##_##dtype, T,                                                                  \
         draw_##method##_##dtype<samplers::row::Row::count>(random, i, a, b, c, d))
#define REALS(method, Row, ...) \
  SAMPLER(method, Row, float32, float) SAMPLER(method, Row, float64, double)
#define COUNTS(method, Row, ...) SAMPLER(method, Row, int64, i64)
DAVIT_REAL_SAMPLERS(REALS)
DAVIT_COUNT_SAMPLERS(COUNTS)
SAMPLER(truncated_normal, TruncatedNormal, float16, Float16)
SAMPLER(truncated_normal, TruncatedNormal, bfloat16, BFloat16)
SAMPLER(gamma, Gamma, float16, Float16)
SAMPLER(exponential, Exponential, bfloat16, BFloat16)
SAMPLER(poisson, Poisson, uint8, u8)
SAMPLER(binomial, Binomial, int16, short)
SAMPLER(geometric, Geometric, int32, i32)
