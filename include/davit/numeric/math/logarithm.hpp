// log, log2, log10 and log1p, and the wide logarithm that pow and lgamma need.
#ifndef DAVIT_NUMERIC_MATH_LOGARITHM_HPP
#define DAVIT_NUMERIC_MATH_LOGARITHM_HPP

#include <davit/numeric/math/polynomials.hpp>
#include <davit/numeric/math/wide.hpp>

namespace davit::numeric::math::detail {

/// x = 2^e (1 + f), split at sqrt(1/2) so that nothing cancels near x = 1.
template <class N>
struct LogParts {
  N e;
  N f;
};

/// The e of a positive normal x, in the place of an exponent field.
template <class N>
DAVIT_NUMERIC typename N::Bits log_exponent(N x) {
  return N::top(x.bits() - N(0x1.6a09e667f3bcdp-1).bits());
}

/// For a positive, finite x.
template <class N>
DAVIT_NUMERIC LogParts<N> log_parts(N x) {
  const auto is_subnormal = x < N::least_normal;
  x = N::select(is_subnormal, x * (1 / N::epsilon), x);
  const auto e = log_exponent(x);
  return {fma(N::from_top(e), N::epsilon, N::select(is_subnormal, -N::fraction_bits, 0)),
          N::from_bits(x.bits() - e) - 1};
}

/// `usual` for a positive, finite x, and else what every logarithm of x is.
template <class N>
DAVIT_NUMERIC N log_or_special(N x, N usual) {
  // Negative numbers have greater bits than infinity has. For them the fma gives a NaN.
  const N result =
      N::select(x.bits() < N::infinity().bits(), usual, fma(x, N::infinity(), N::infinity()));
  return N::select(x == 0, -N::infinity(), result);
}

/// log(1 + f) - f, as the product of two factors.
template <class N>
struct LogRest {
  N first;
  N second;
};

template <class N>
DAVIT_NUMERIC LogRest<N> log_rest(N f) {
  if constexpr (N::is_f32) {
    return {f * f, log_tail(f)};
  } else {
    // The division saves 14 terms. log(1 + f) is 2 atanh(s), and 2 s is f - s f.
    const N s = f * reciprocal(f + 2);
    const N z = s * s;
    return {s, fma(z, log_tail(z), -f)};
  }
}

template <class N>
DAVIT_NUMERIC N natural_log(LogParts<N> parts) {
  const auto rest = log_rest(parts.f);
  return fma(parts.e, ln_2<N>().high, fma(rest.first, rest.second, parts.f));
}

/// factor log(1 + f) + addend.
template <class N>
DAVIT_NUMERIC N scaled_log(N f, Wide<N> factor, N addend) {
  const auto rest = log_rest(f);
  return fma(f, factor.high,
             fma(rest.first * rest.second, factor.high, fma(f, factor.low, addend)));
}

template <class N>
DAVIT_NUMERIC N log(N x) {
  return log_or_special(x, natural_log(log_parts(x)));
}

template <class N>
DAVIT_NUMERIC N log2(N x) {
  const auto parts = log_parts(x);
  return log_or_special(x, parts.e + scaled_log(parts.f, log2_e<N>(), N(0)));
}

template <class N>
DAVIT_NUMERIC N log10(N x) {
  const auto log10_e = wide_constant<N>(0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57);
  const auto log10_2 = wide_constant<N>(0x1.34413509f79ffp-2, -0x1.9dc1da994fd21p-59);
  const auto parts = log_parts(x);
  return log_or_special(
      x, fma(parts.e, log10_2.high, scaled_log(parts.f, log10_e, parts.e * log10_2.low)));
}

template <class N>
DAVIT_NUMERIC N log1p(N x) {
  // The rounded 1 + x only chooses e. f is x 2^-e + (2^-e - 1), and 2^-e alone could be subnormal.
  const N sum = x + 1;
  const auto e = log_exponent(sum);
  const N f = N::from_bits(x.bits() - e) + fma(N::from_bits(N(4).bits() - e), 0.25, -1);
  // f may be rounded, so the terms that cancel meet first, which saves a rounding after it.
  const N n = N::from_top(e) * N::epsilon;
  const auto rest = log_rest(f);
  const N result = fma(n, ln_2<N>().high, f) + fma(rest.first, rest.second, n * ln_2<N>().low);
  return N::select(x == 0, x, log_or_special(sum, result));
}

/// log(x) for a positive, finite x, with so many more bits that e^(y log(x)) loses none. The low
/// part may be as much as 2^-18 of the high one.
template <class N>
DAVIT_NUMERIC Wide<N> wide_log(N x) {
  // The high part of ln(2) is short here, so that e times it is exact.
  const N ln_2_high = N::is_f32 ? 0x1.62e4p-1 : 0x1.62e42fefa38p-1;
  const N ln_2_low = N::is_f32 ? 0x1.7f7d1cf79abcap-20 : 0x1.ef35793c7673p-45;
  const auto parts = log_parts(x);
  const N f = parts.f;
  // log(1 + f) = 2 s + s^3 (2/3 + ...), where s = f / (2 + f).
  const N inverse = reciprocal(f + 2);
  const N s = f * inverse;
  const N s_low = fma(-s, f, fma(s, -2, f)) * inverse;
  const auto z = wide_product(s, s);
  const auto cube = wide_product(z.high, s);
  const auto series = wide_fma(z.high, wide_log_tail(z.high),
                               wide_constant<N>(0x1.5555555555555p-1, 0x1.5555555555555p-55));
  const auto tail = wide_product(cube.high, series.high);
  N low = fma(fma(z.low, s, cube.low), series.high, fma(cube.high, series.low, tail.low));
  // The slope in s is 2 / (1 - z).
  low = fma(s_low, horner(z.high, 2, 2, 2), low);
  const auto head = ordered_sum(parts.e * ln_2_high, s + s);
  const auto total = ordered_sum(head.high, tail.high);
  return {total.high, fma(parts.e, ln_2_low, (head.low + total.low) + low)};
}

} // namespace davit::numeric::math::detail

#endif
