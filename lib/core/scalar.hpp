// The types that convert, as run-time tags and as C++ types. Kernels include this too.
#pragma once

#include <davit/numeric/convert.hpp>

#include <cstdint>
#include <type_traits>

namespace davit {

// clang-format off
#define DAVIT_SCALARS(X)                                                                           \
  X(boolean, numeric::Bool)                                                                        \
  X(i8, std::int8_t) X(i16, std::int16_t) X(i32, std::int32_t) X(i64, std::int64_t)                \
  X(u8, std::uint8_t) X(u16, std::uint16_t) X(u32, std::uint32_t) X(u64, std::uint64_t)            \
  X(f16, numeric::Float16) X(bf16, numeric::BFloat16) X(f32, float) X(f64, double)                 \
  X(c64, numeric::Complex<float>) X(c128, numeric::Complex<double>)
// clang-format on

enum class Scalar : std::uint8_t {
#define DAVIT_ENUMERATOR(name, type) name,
  DAVIT_SCALARS(DAVIT_ENUMERATOR)
#undef DAVIT_ENUMERATOR
};

/// Calls `visitor(T{})` with the type that `scalar` names. A nonzero `Bytes` promises its size, and
/// keeps the other types from being compiled.
template <int Bytes = 0, class Visitor>
DAVIT_NUMERIC void visit(Scalar scalar, const Visitor &visitor) {
#define DAVIT_VISIT(name, ...)                              \
  if constexpr (Bytes == 0 || sizeof(__VA_ARGS__) == Bytes) \
    if (scalar == Scalar::name) return visitor(__VA_ARGS__{});
  DAVIT_SCALARS(DAVIT_VISIT)
#undef DAVIT_VISIT
}

/// Whether a back end needs code for a pair. CopyLayout restates every other pair as one of these,
/// or as a move of bits.
template <class To, class From>
inline constexpr bool is_basic_conversion = [] {
  if (std::is_same_v<To, From> || numeric::detail::is_complex<From>) return false;
  const bool to_bool = std::is_same_v<To, numeric::Bool>;
  const bool from_bool = std::is_same_v<From, numeric::Bool>;
  if (!(std::is_integral_v<To> || to_bool) || !(std::is_integral_v<From> || from_bool)) return true;
  // Between integers, a sign matters only on a source that is widened.
  if (std::is_signed_v<To> || (std::is_signed_v<From> && sizeof(To) <= sizeof(From))) return false;
  return to_bool || from_bool || sizeof(To) != sizeof(From);
}();

} // namespace davit
