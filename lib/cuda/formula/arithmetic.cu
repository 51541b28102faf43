// Snippets for the operations that take more than a few instructions.
#include "core/layout/scalar.hpp"
#include "cuda/formula/snippet.cuh"

#include <davit/numeric/division.hpp>
#include <davit/numeric/math.hpp>

namespace davit::cuda::formula {

using f32 = float;
using f64 = double;

#define DAVIT_INPUTS_1(T) input<T, 0>()
#define DAVIT_INPUTS_2(T) input<T, 0>(), input<T, 1>()

#define DAVIT_FUNCTION(name, arity)                                             \
  DAVIT_SNIPPET(name##_f32) {                                                   \
    output<0>(numeric::math::name<numeric::Math32>(DAVIT_INPUTS_##arity(f32))); \
  }                                                                             \
  DAVIT_SNIPPET(name##_f64) {                                                   \
    output<0>(numeric::math::name<numeric::Math64>(DAVIT_INPUTS_##arity(f64))); \
  }
DAVIT_MATH_FUNCTIONS(DAVIT_FUNCTION)

// Dividing floats exactly takes a long loop, which a kernel should hold only once.
template <class Real>
__device__ __noinline__ numeric::Division<Real> divide_floats(Real a, Real b) {
  return numeric::floor_division(a, b);
}

#define DAVIT_DIVISION(T, divide)                                                    \
  DAVIT_SNIPPET(floor_divide_##T) { output<0>(divide(DAVIT_INPUTS_2(T)).quotient); } \
  DAVIT_SNIPPET(modulo_##T) { output<0>(divide(DAVIT_INPUTS_2(T)).remainder); }
DAVIT_DIVISION(i32, numeric::floor_division)
DAVIT_DIVISION(u32, numeric::floor_division)
DAVIT_DIVISION(i64, numeric::floor_division)
DAVIT_DIVISION(u64, numeric::floor_division)
DAVIT_DIVISION(f32, divide_floats)
DAVIT_DIVISION(f64, divide_floats)

DAVIT_SNIPPET(power_u32) { output<0>(numeric::integer_power(DAVIT_INPUTS_2(u32))); }
DAVIT_SNIPPET(power_u64) { output<0>(numeric::integer_power(DAVIT_INPUTS_2(u64))); }

#define DAVIT_TO_INTEGER(name, T, Held)                                                     \
  DAVIT_SNIPPET(name##_from_f32) { output<0, Held>(numeric::convert<T>(input<f32, 0>())); } \
  DAVIT_SNIPPET(name##_from_f64) { output<0, Held>(numeric::convert<T>(input<f64, 0>())); }
DAVIT_TO_INTEGER(i8, std::int8_t, i32)
DAVIT_TO_INTEGER(i16, std::int16_t, i32)
DAVIT_TO_INTEGER(i32, i32, i32)
DAVIT_TO_INTEGER(i64, i64, i64)
DAVIT_TO_INTEGER(u8, std::uint8_t, u32)
DAVIT_TO_INTEGER(u16, std::uint16_t, u32)
DAVIT_TO_INTEGER(u32, u32, u32)
DAVIT_TO_INTEGER(u64, u64, u64)

// An f32 that rounds to any narrower float as the input itself would.
#define DAVIT_TO_ODD(T) \
  DAVIT_SNIPPET(odd_from_##T) { output<0>(numeric::before_8_bits(input<T, 0>())); }
DAVIT_TO_ODD(i32)
DAVIT_TO_ODD(u32)
DAVIT_TO_ODD(i64)
DAVIT_TO_ODD(u64)
DAVIT_TO_ODD(f64)

DAVIT_SNIPPET(encode_f16) { output<0, u32>(numeric::f32_to_f16(input<f32, 0>())); }
DAVIT_SNIPPET(encode_bf16) { output<0, u32>(numeric::f32_to_bf16(input<f32, 0>())); }
DAVIT_SNIPPET(encode_down_f16) { output<0, u32>(numeric::f32_to_f16_down(input<f32, 0>())); }
DAVIT_SNIPPET(encode_down_bf16) {
  output<0>(numeric::bf16_down_in_high_half(input<u32, 0>()) >> 16);
}

// The 8-bit floats go by their place in Scalar.
#define DAVIT_FLOAT8(place, format)                                     \
  DAVIT_SNIPPET(encode_f8_##place) {                                    \
    constexpr auto known = format;                                      \
    output<0, u32>(known.encode(input<f32, 0>()));                      \
  }                                                                     \
  DAVIT_SNIPPET(decode_f8_##place) {                                    \
    constexpr auto known = format;                                      \
    output<0>(known.decode(static_cast<numeric::u8>(input<u32, 0>()))); \
  }
DAVIT_FLOAT8(0, float8_formats.in_order[0])
DAVIT_FLOAT8(1, float8_formats.in_order[1])
DAVIT_FLOAT8(2, float8_formats.in_order[2])
DAVIT_FLOAT8(3, float8_formats.in_order[3])
DAVIT_FLOAT8(4, float8_formats.in_order[4])
DAVIT_FLOAT8(5, float8_formats.in_order[5])
DAVIT_FLOAT8(6, float8_formats.in_order[6])
DAVIT_FLOAT8(7, numeric::Float8Exponent{})

} // namespace davit::cuda::formula
