#include "ops/formula/types.hpp"

#include "core/base/error.hpp"

namespace davit::formula {
namespace {

using enum Scalar;

Scalar wider(Scalar one, Scalar other) { return bytes_of(one) >= bytes_of(other) ? one : other; }

// The narrowest that holds every value, where there is one.
Scalar float_for(Scalar integer) { return bytes_of(integer) <= 2 ? f32 : f64; }

Scalar of_numbers(Scalar one, Scalar other) {
  if (one == f64 || other == f64) return f64;
  return one == other ? one : i64;
}

Scalar of_tensor_and_number(Scalar tensor, Scalar number) {
  if (tensor == boolean) return number;
  return number == f64 && !is_float(tensor) ? float_for(tensor) : tensor;
}

Scalar of_integers(Scalar one, Scalar other) {
  if (is_signed(one) == is_signed(other)) return wider(one, other);
  if (is_signed(other)) std::swap(one, other);
  if (bytes_of(one) > bytes_of(other)) return one;
  if (other == u64)
    fail(DAVIT_ERROR_INVALID_ARGUMENT, "no type holds both ", dtype_of(one),
         " and uint64; cast one of them, with int64(x), uint64(x) or float64(x)");
  return other == u8 ? i16 : other == u16 ? i32 : i64;
}

Scalar of_tensors(Scalar one, Scalar other) {
  if (one == other || other == boolean) return one;
  if (one == boolean) return other;
  if (is_integer(one) && is_integer(other)) return of_integers(one, other);
  if (is_integer(one)) return wider(float_for(one), other);
  if (is_integer(other)) return wider(float_for(other), one);
  return bytes_of(one) == bytes_of(other) ? f32 : wider(one, other);
}

} // namespace

Type promoted(Type one, Type other) {
  if (one.adapts && other.adapts) return {of_numbers(one.scalar, other.scalar), true};
  if (one.adapts) return {of_tensor_and_number(other.scalar, one.scalar)};
  if (other.adapts) return {of_tensor_and_number(one.scalar, other.scalar)};
  return {of_tensors(one.scalar, other.scalar)};
}

Type as_float(Type type) {
  if (type.adapts) return {f64, true};
  return is_float(type.scalar) ? type : Type{float_for(type.scalar)};
}

Type promoted_to_float(Type one, Type other) {
  if (is_integer(one.scalar) && is_integer(other.scalar))
    return promoted(as_float(one), as_float(other));
  return as_float(promoted(one, other));
}

std::vector<Dtype> real_dtypes() {
  std::vector<Dtype> dtypes;
  for (int place = 0; place <= static_cast<int>(f8_e8m0fnu); ++place)
    if (const Dtype dtype = dtype_of(static_cast<Scalar>(place)); !dtype.is_complex())
      dtypes.push_back(dtype);
  return dtypes;
}

std::optional<Scalar> scalar_named(std::string_view name) {
  for (const Dtype dtype : real_dtypes())
    if (dtype.name() == name) return davit::scalar_of(dtype);
  return std::nullopt;
}

} // namespace davit::formula
