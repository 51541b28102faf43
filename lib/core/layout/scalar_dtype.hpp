// Between the two names of a type that converts.
#pragma once

#include "core/layout/dtype.hpp"
#include "core/layout/scalar.hpp"

#include <algorithm>
#include <array>

namespace davit {

// In the order of Scalar, up to the 8-bit floats.
inline constexpr std::array<Dtype, static_cast<size_t>(Scalar::f8_e3m4)> scalar_dtypes{
    DAVIT_BOOL,     DAVIT_INT8,    DAVIT_INT16,   DAVIT_INT32,     DAVIT_INT64,
    DAVIT_UINT8,    DAVIT_UINT16,  DAVIT_UINT32,  DAVIT_UINT64,    DAVIT_FLOAT16,
    DAVIT_BFLOAT16, DAVIT_FLOAT32, DAVIT_FLOAT64, DAVIT_COMPLEX64, DAVIT_COMPLEX128};

constexpr Scalar scalar_of(Dtype dtype) {
  if (dtype.is_float8())
    return static_cast<Scalar>(scalar_dtypes.size() + dtype - DAVIT_FLOAT8_E3M4);
  return static_cast<Scalar>(std::ranges::find(scalar_dtypes, dtype) - scalar_dtypes.begin());
}

constexpr Dtype dtype_of(Scalar scalar) {
  const auto place = static_cast<uint32_t>(scalar);
  if (!is_float8(scalar)) return scalar_dtypes[place];
  return DAVIT_FLOAT8_E3M4 + place - static_cast<uint32_t>(Scalar::f8_e3m4);
}

} // namespace davit
