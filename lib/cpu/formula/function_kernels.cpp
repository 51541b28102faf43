// Compiled once per instruction set, so it calls no inline function that is not forced.
#include "cpu/formula/function_kernels.hpp"

#include "cpu/vector_pairs.hpp"

#include <davit/numeric/math.hpp>

namespace davit::cpu::formula::DAVIT_SIMD_LEVEL {
namespace {

using namespace cpu::DAVIT_SIMD_LEVEL;

// Where a pair of vectors lies in each array. An odd last vector is both of its pair.
struct Offsets {
  size_t first;
  size_t second;
};

template <class Math>
DAVIT_NUMERIC VectorPair<typename Math::Real> pair_at(const void *array, Offsets at) {
  const auto *bytes = static_cast<const std::byte *>(array);
  return {load<typename Math::Real>(bytes + at.first),
          load<typename Math::Real>(bytes + at.second)};
}

#define DAVIT_OPERANDS_1 pair_at<Math>(a, at)
#define DAVIT_OPERANDS_2 pair_at<Math>(a, at), pair_at<Math>(b, at)
#define DAVIT_KERNEL(name, arity)                                                               \
  template <class Math>                                                                         \
  void name##_kernel(void *out, const void *a, [[maybe_unused]] const void *b, size_t count) {  \
    const size_t bytes = count * sizeof(typename Math::Scalar);                                 \
    for (size_t offset = 0; offset < bytes; offset += 2 * vector_bytes) {                       \
      const Offsets at{offset, offset + vector_bytes < bytes ? offset + vector_bytes : offset}; \
      const auto result = numeric::math::name<PairMath<Math>>(DAVIT_OPERANDS_##arity);          \
      store(static_cast<std::byte *>(out) + at.first, result.first);                            \
      store(static_cast<std::byte *>(out) + at.second, result.second);                          \
    }                                                                                           \
  }
DAVIT_MATH_FUNCTIONS(DAVIT_KERNEL)

#define DAVIT_ROW(name, arity) {name##_kernel<Math32>, name##_kernel<Math64>},
constexpr FunctionKernel *kernels[][2] = {DAVIT_MATH_FUNCTIONS(DAVIT_ROW)};

} // namespace

FunctionKernel *function_kernel(MathFunction function, bool is_f64) {
  return kernels[static_cast<size_t>(function)][is_f64 ? 1 : 0];
}

} // namespace davit::cpu::formula::DAVIT_SIMD_LEVEL
