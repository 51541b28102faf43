#include "core/dtype.hpp"

#include "core/error.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace davit {
namespace {

// A DLPack type code. One with a single width has it in its name, or needs none.
struct Family {
  std::string_view name;
  std::array<uint8_t, 8> widths;
  bool has_one_width() const noexcept { return widths[1] == 0; }
};

constexpr std::array<Family, 18> families{{
    {"int", {8, 16, 32, 64, 128, 4, 2, 1}},
    {"uint", {8, 16, 32, 64, 128, 4, 2, 1}},
    {"float", {32, 64, 16, 128}},
    {"handle", {64, 32, 16, 8, 128}},
    {"bfloat16", {16}},
    {"complex", {64, 128, 32}},
    {"bool", {8}},
    {"float8_e3m4", {8}},
    {"float8_e4m3", {8}},
    {"float8_e4m3b11fnuz", {8}},
    {"float8_e4m3fn", {8}},
    {"float8_e4m3fnuz", {8}},
    {"float8_e5m2", {8}},
    {"float8_e5m2fnuz", {8}},
    {"float8_e8m0fnu", {8}},
    {"float6_e2m3fn", {6}},
    {"float6_e3m2fn", {6}},
    {"float4_e2m1fn", {4}},
}};

bool is_defined(Dtype dtype) noexcept {
  if (dtype.code() >= std::ssize(families) || dtype.bits() == 0 || dtype.lanes() == 0) return false;
  const auto &widths = families[dtype.code()].widths;
  return std::ranges::find(widths, dtype.bits()) != widths.end();
}

} // namespace

Dtype Dtype::checked(davit_dtype value) {
  const Dtype dtype(value);
  if (!is_defined(dtype))
    fail(DAVIT_ERROR_UNSUPPORTED, "dtype is ", dtype, ", but must be a type that DLPack defines");
  return dtype;
}

Dtype Dtype::parse(std::string_view name) {
  const std::string wanted = normalized(name);
  uint16_t lanes = 1;
  // "complex64" has an x too, so the reading with one lane is tried as well.
  if (const size_t cross = wanted.rfind('x'); cross != std::string::npos)
    std::from_chars(wanted.data() + cross + 1, wanted.data() + wanted.size(), lanes);
  for (uint32_t code = 0; code < families.size(); ++code)
    for (const uint8_t bits : families[code].widths)
      for (const Dtype dtype : {Dtype(code, bits, 1), Dtype(code, bits, lanes)})
        if (wanted.starts_with(families[code].name) && is_defined(dtype) && dtype.name() == wanted)
          return dtype;
  fail(DAVIT_ERROR_INVALID_ARGUMENT, "dtype name is ", quoted(name),
       ", but must be one such as bool, uint8, int64, bfloat16, float32 or complex64");
}

int64_t Dtype::alignment() const noexcept {
  return std::clamp(is_complex() ? bits() / 16 : bits() / 8, 1, 8);
}

bool Dtype::converts() const noexcept {
  const bool is_integer = code() <= (DAVIT_UINT8 & 0xff) && bits() >= 8 && bits() <= 64;
  return (is_integer && lanes() == 1) || is_real_float() || value_ == DAVIT_BOOL ||
         value_ == DAVIT_COMPLEX64 || value_ == DAVIT_COMPLEX128;
}

std::string Dtype::name() const {
  if (!is_defined(*this))
    return text("(code ", code(), ", bits ", bits(), ", lanes ", lanes(), ")");
  const Family &family = families[code()];
  return text(family.name, family.has_one_width() ? "" : text(bits()),
              lanes() == 1 ? "" : text("x", lanes()));
}

} // namespace davit
