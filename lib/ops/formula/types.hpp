// The types of a formula's values, and how they promote.
#pragma once

#include "core/layout/layout.hpp"
#include "core/layout/pass.hpp"
#include "core/layout/scalar_dtype.hpp"

#include <optional>

namespace davit::formula {

struct Type {
  // Never complex.
  Scalar scalar = Scalar::i64;
  // A plain number, which adapts to the tensors that it meets: a bool, i64 or f64, or a u64 for a
  // literal too large for i64.
  bool adapts = false;

  bool operator==(const Type &) const = default;
};

constexpr bool is_float(Scalar scalar) { return scalar >= Scalar::f16; }
constexpr bool is_integer(Scalar scalar) { return scalar >= Scalar::i8 && scalar <= Scalar::u64; }
constexpr bool is_signed(Scalar scalar) { return scalar >= Scalar::i8 && scalar <= Scalar::i64; }
constexpr bool is_integer(ValueType type) { return type != ValueType::boolean && !is_float(type); }

constexpr Scalar scalar_of(ValueType type) {
  using enum Scalar;
  constexpr Scalar scalars[] = {boolean, i32, u32, i64, u64, f32, f64};
  return scalars[static_cast<int>(type)];
}
// The type that it is computed in.
constexpr Scalar widened(Scalar scalar) { return scalar_of(value_type_of(scalar)); }
// For 1, 2, 4 or 8 bytes.
constexpr Scalar unsigned_of(int64_t bytes) {
  using enum Scalar;
  return bytes == 1 ? u8 : bytes == 2 ? u16 : bytes == 4 ? u32 : u64;
}

// Of an integer type or bool.
constexpr Wide greatest_of(Scalar scalar) {
  if (scalar == Scalar::boolean) return 1;
  return (Wide{1} << ((8 * bytes_of(scalar)) - (is_signed(scalar) ? 1 : 0))) - 1;
}
constexpr Wide least_of(Scalar scalar) { return is_signed(scalar) ? -greatest_of(scalar) - 1 : 0; }

// Refuses int64 with uint64.
Type promoted(Type one, Type other);
// What a function of floats makes of it.
Type as_float(Type type);
// The type of a quotient, or of any other float function of two.
Type promoted_to_float(Type one, Type other);

std::vector<Dtype> real_dtypes();
// Only for the full name of one of those.
std::optional<Scalar> scalar_named(std::string_view name);

} // namespace davit::formula
