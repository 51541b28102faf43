// Correctly rounded arithmetic that no compiler flag fuses, reorders or approximates.
//
// Formulas are templates over such a set of operations, so SIMD code brings its own set and shares
// the formula. The CPU must be rounding to nearest, with subnormals kept.
#ifndef DAVIT_NUMERIC_EXACT_HPP
#define DAVIT_NUMERIC_EXACT_HPP

#include <davit/numeric/portable.hpp>

namespace davit::numeric {

#ifdef __CUDA_ARCH__

// PTX, since the _rn intrinsics still flush subnormals under --use_fast_math.
DAVIT_NUMERIC float exact_add(float a, float b) {
  asm("add.rn.f32 %0, %1, %2;" : "=f"(a) : "f"(a), "f"(b));
  return a;
}
DAVIT_NUMERIC float exact_multiply(float a, float b) {
  asm("mul.rn.f32 %0, %1, %2;" : "=f"(a) : "f"(a), "f"(b));
  return a;
}
DAVIT_NUMERIC float exact_fma(float a, float b, float c) {
  asm("fma.rn.f32 %0, %1, %2, %3;" : "=f"(a) : "f"(a), "f"(b), "f"(c));
  return a;
}
DAVIT_NUMERIC float exact_clamp(float value, float least, float greatest) {
  asm("max.f32 %0, %0, %1;" : "+f"(value) : "f"(least));
  asm("min.f32 %0, %0, %1;" : "+f"(value) : "f"(greatest));
  return value;
}
/// For 2^-100 <= x <= 2^100. These are the steps of sqrt.rn.f32 without its branch for the rest.
DAVIT_NUMERIC float exact_sqrt(float x) {
  float inverse;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(x));
  const float root = exact_multiply(x, inverse);
  return exact_fma(exact_fma(-root, root, x), exact_multiply(inverse, 0.5F), root);
}
DAVIT_NUMERIC float exact_abs(float x) { return fabsf(x); }
/// For 2^-100 <= |x| <= 2^100. These are the steps of rcp.rn.f32 without its branch for the rest.
DAVIT_NUMERIC float exact_reciprocal(float x) {
  float inverse;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(x));
  return exact_fma(inverse, exact_fma(-x, inverse, 1.0F), inverse);
}
DAVIT_NUMERIC float exact_divide(float a, float b) {
  asm("div.rn.f32 %0, %1, %2;" : "=f"(a) : "f"(a), "f"(b));
  return a;
}

DAVIT_NUMERIC double exact_add(double a, double b) { return __dadd_rn(a, b); }
DAVIT_NUMERIC double exact_multiply(double a, double b) { return __dmul_rn(a, b); }
DAVIT_NUMERIC double exact_fma(double a, double b, double c) { return __fma_rn(a, b, c); }
DAVIT_NUMERIC double exact_sqrt(double x) { return __dsqrt_rn(x); }
DAVIT_NUMERIC double exact_abs(double x) { return fabs(x); }
DAVIT_NUMERIC double exact_reciprocal(double x) { return __drcp_rn(x); }
DAVIT_NUMERIC double exact_divide(double a, double b) { return __ddiv_rn(a, b); }

#else

#if defined(__clang__) && !defined(__CUDACC__)
#pragma float_control(precise, on, push)
#endif

/// Hides where a value came from, so that the optimiser cannot merge the operations around it.
template <class Real>
DAVIT_NUMERIC Real opaque(Real value) {
#if defined(__x86_64__)
  __asm__("" : "+v"(value));
#elif defined(__aarch64__)
  __asm__("" : "+w"(value));
#else
  __asm__("" : "+m"(value));
#endif
  return value;
}

template <class Real>
DAVIT_NUMERIC Real exact_add(Real a, Real b) {
  return opaque(a + b);
}
template <class Real>
DAVIT_NUMERIC Real exact_multiply(Real a, Real b) {
  return opaque(a * b);
}
template <class Real>
DAVIT_NUMERIC Real exact_divide(Real a, Real b) {
  return opaque(a / opaque(b));
}
template <class Real>
DAVIT_NUMERIC Real exact_reciprocal(Real x) {
  return exact_divide(Real{} + 1, x);
}

#if defined(__MINGW32__) && defined(__x86_64__) && !defined(__FMA__)
/// MinGW's own fma rounds more than once. Here the product is exact in Wide. The sum is rounded to
/// odd there, which leaves a trace of whatever was lost, so narrowing it acts as one rounding.
template <class Wide, class WideBits, class Real>
DAVIT_NUMERIC Real software_fma(Real a, Real b, Real c) {
  static_assert(sizeof(Wide) == 2 * sizeof(Real));
  const Wide product = exact_multiply(opaque(Wide{a}), opaque(Wide{b}));
  const Wide addend = opaque(Wide{c});
  const Wide sum = exact_add(product, addend);
  auto bits = bit_cast<WideBits>(sum);
  if (bits % 2 == 0) {
    // Knuth's exact error of a sum. It is NaN, and so neither sign, if the sum is not finite.
    const Wide share = exact_add(sum, -product);
    const Wide lost =
        exact_add(exact_add(product, -exact_add(sum, -share)), exact_add(addend, -share));
    const Wide outward = sum < 0 ? -lost : lost;
    if (outward > 0) ++bits;
    if (outward < 0) --bits;
  }
  return opaque(static_cast<Real>(bit_cast<Wide>(bits)));
}
DAVIT_NUMERIC float exact_fma(float a, float b, float c) {
  return software_fma<double, u64>(a, b, c);
}
DAVIT_NUMERIC double exact_fma(double a, double b, double c) {
  return software_fma<__float128, __uint128_t>(a, b, c);
}
#else
DAVIT_NUMERIC float exact_fma(float a, float b, float c) { return opaque(__builtin_fmaf(a, b, c)); }
DAVIT_NUMERIC double exact_fma(double a, double b, double c) {
  return opaque(__builtin_fma(a, b, c));
}
#endif

DAVIT_NUMERIC float exact_sqrt(float x) { return opaque(__builtin_sqrtf(x)); }
DAVIT_NUMERIC double exact_sqrt(double x) { return opaque(__builtin_sqrt(x)); }
DAVIT_NUMERIC float exact_abs(float x) { return __builtin_fabsf(x); }
DAVIT_NUMERIC double exact_abs(double x) { return __builtin_fabs(x); }

#if defined(__clang__) && !defined(__CUDACC__)
#pragma float_control(pop)
#endif

#endif

/// A zero `least` must be -0 and a zero `greatest` +0: then comparing agrees with the GPU's min and
/// max, which order the two zeros.
template <class Real>
DAVIT_NUMERIC Real exact_clamp(Real value, Real least, Real greatest) {
  value = value < least ? least : value;
  return value > greatest ? greatest : value;
}

/// The operations that formulas use, on one value.
template <class Float, class Unsigned, class Signed>
struct ScalarMath {
  using Scalar = Float;
  using Real = Float;
  using Bits = Unsigned;
  /// What a comparison gives.
  using Mask = bool;
  static constexpr int lanes = 1;
  /// Whether there is a `scale(x, n)`, for x 2^n in one step.
  static constexpr bool has_scale = false;

  static DAVIT_NUMERIC Real splat(Scalar value) { return value; }
  static DAVIT_NUMERIC Bits to_bits(Real value) { return bit_cast<Bits>(value); }
  static DAVIT_NUMERIC Real from_bits(Bits bits) { return bit_cast<Real>(bits); }
  /// Rounds to nearest even.
  static DAVIT_NUMERIC Real from_unsigned(Bits bits) { return static_cast<Real>(bits); }
  /// For integers that the significand holds.
  static DAVIT_NUMERIC Real from_small(Bits bits) { return static_cast<Real>(bits); }
  /// For signed integers with no bits below the exponent field.
  static DAVIT_NUMERIC Real from_top(Bits bits) {
    return static_cast<Real>(static_cast<Signed>(bits));
  }
  static DAVIT_NUMERIC Real fma(Real a, Real b, Real c) { return exact_fma(a, b, c); }
  static DAVIT_NUMERIC Real sqrt(Real x) { return exact_sqrt(x); }
  static DAVIT_NUMERIC Real abs(Real x) { return exact_abs(x); }
  static DAVIT_NUMERIC Real select(Mask mask, Real yes, Real no) { return mask ? yes : no; }
  static DAVIT_NUMERIC bool any(Mask mask) { return mask; }
  /// `limit` for a NaN. Not for two zeros, which processors order differently.
  static DAVIT_NUMERIC Real at_most(Real x, Real limit) {
#ifdef __CUDA_ARCH__
    if constexpr (sizeof x == 4) return fminf(x, limit);
#endif
    return x < limit ? x : limit;
  }
  static DAVIT_NUMERIC Real at_least(Real x, Real limit) {
#ifdef __CUDA_ARCH__
    if constexpr (sizeof x == 4) return fmaxf(x, limit);
#endif
    return x > limit ? x : limit;
  }
  /// Keeps a NaN. Neither limit may be zero.
  static DAVIT_NUMERIC Real clamp(Real x, Real least, Real greatest) {
    return exact_clamp<Real>(x, least, greatest);
  }
};

using Math32 = ScalarMath<float, u32, i32>;
using Math64 = ScalarMath<double, u64, i64>;

} // namespace davit::numeric

#endif
