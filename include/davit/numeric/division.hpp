// Python's // and %, whose remainder has the divisor's sign, and powers of integers. Each is
// defined for all inputs.
#ifndef DAVIT_NUMERIC_DIVISION_HPP
#define DAVIT_NUMERIC_DIVISION_HPP

#include <davit/numeric/uniform.hpp>

namespace davit::numeric {

template <class T>
struct Division {
  T quotient;
  T remainder;
};

namespace detail {

// These three are exact or correctly rounded in every C library.
#ifdef __CUDA_ARCH__
DAVIT_NUMERIC float truncated_remainder(float a, float b) { return fmodf(a, b); }
DAVIT_NUMERIC double truncated_remainder(double a, double b) { return fmod(a, b); }
DAVIT_NUMERIC float nearest_integer(float x) { return rintf(x); }
DAVIT_NUMERIC double nearest_integer(double x) { return rint(x); }
DAVIT_NUMERIC float quotient(float a, float b) { return __fdiv_rn(a, b); }
DAVIT_NUMERIC double quotient(double a, double b) { return __ddiv_rn(a, b); }
#else
DAVIT_NUMERIC float truncated_remainder(float a, float b) { return __builtin_fmodf(a, b); }
DAVIT_NUMERIC double truncated_remainder(double a, double b) { return __builtin_fmod(a, b); }
DAVIT_NUMERIC float nearest_integer(float x) { return __builtin_rintf(x); }
DAVIT_NUMERIC double nearest_integer(double x) { return __builtin_rint(x); }
template <class Real>
DAVIT_NUMERIC Real quotient(Real a, Real b) {
  return opaque(a / b);
}
#endif

template <class Real>
DAVIT_NUMERIC Real zero_like(Real sign) {
  return bit_cast<Real>(bit_cast<BitsOf<Real>>(sign) & ~(~BitsOf<Real>{0} >> 1U));
}

} // namespace detail

/// An integer divided by 0 gives 0 and 0, and the least one divided by -1 gives itself. A float
/// divided by 0 gives a / b and NaN.
template <class T>
DAVIT_NUMERIC Division<T> floor_division(T a, T b) {
  if constexpr (detail::is_native_float<T>) {
    T remainder = detail::truncated_remainder(a, b);
    if (b == 0) return {detail::quotient(a, b), remainder};
    // Nearly a whole number. Of two as near, the lower is the one that cannot be too great.
    T quotient = detail::quotient(exact_add(a, -remainder), b);
    if (remainder == 0) {
      remainder = detail::zero_like(b);
    } else if ((remainder < 0) != (b < 0)) {
      remainder = exact_add(remainder, b);
      quotient = exact_add(quotient, T{-1});
    }
    if (quotient == 0) return {detail::zero_like(detail::quotient(a, b)), remainder};
    const T whole = detail::nearest_integer(quotient);
    return {exact_add(whole, -quotient) == T{0.5} ? exact_add(whole, T{-1}) : whole, remainder};
  } else if constexpr (static_cast<T>(-1) > 0) {
    if (b == 0) return {0, 0};
    return {a / b, a % b};
  } else {
    if (b == 0) return {0, 0};
    if (b == -1) return {static_cast<T>(0 - static_cast<BitsOf<T>>(a)), 0};
    const T remainder = a % b;
    const bool is_over = remainder != 0 && (remainder < 0) != (b < 0);
    return {(a / b) - (is_over ? 1 : 0), remainder + (is_over ? b : 0)};
  }
}

/// For u32 and u64. It wraps, so it serves signed integers too.
template <class Bits>
DAVIT_NUMERIC Bits integer_power(Bits base, Bits exponent) {
  Bits result = 1;
  for (; exponent != 0; exponent >>= 1U, base *= base)
    if (exponent % 2 != 0) result *= base;
  return result;
}

} // namespace davit::numeric

#endif
