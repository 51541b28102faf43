// Compiled once per instruction set, so it calls no inline function that is not forced.
#include "cpu/formula/function_kernels.hpp"

#include "cpu/vectors.hpp"

#include <davit/numeric/math.hpp>

namespace davit::cpu::formula::DAVIT_SIMD_LEVEL {
namespace {

using namespace cpu::DAVIT_SIMD_LEVEL;

template <class Math>
DAVIT_NUMERIC typename Math::Real vector_at(const void *array, size_t offset) {
  return load<typename Math::Real>(static_cast<const std::byte *>(array) + offset);
}

#define DAVIT_OPERANDS_1 vector_at<Math>(a, offset)
#define DAVIT_OPERANDS_2 vector_at<Math>(a, offset), vector_at<Math>(b, offset)
#define DAVIT_KERNEL(name, arity)                                                              \
  template <class Math>                                                                        \
  void name##_kernel(void *out, const void *a, [[maybe_unused]] const void *b, size_t count) { \
    const size_t bytes = count * sizeof(typename Math::Scalar);                                \
    for (size_t offset = 0; offset < bytes; offset += vector_bytes)                            \
      store(static_cast<std::byte *>(out) + offset,                                            \
            numeric::math::name<Math>(DAVIT_OPERANDS_##arity));                                \
  }
DAVIT_MATH_FUNCTIONS(DAVIT_KERNEL)

#define DAVIT_ROW(name, arity) {name##_kernel<Math32>, name##_kernel<Math64>},
constexpr FunctionKernel *kernels[][2] = {DAVIT_MATH_FUNCTIONS(DAVIT_ROW)};

} // namespace

FunctionKernel *function_kernel(MathFunction function, bool is_f64) {
  return kernels[static_cast<size_t>(function)][is_f64 ? 1 : 0];
}

} // namespace davit::cpu::formula::DAVIT_SIMD_LEVEL
