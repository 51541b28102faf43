#pragma once

#include <davit/formula.h>

#include "api/struct_array.hpp"
#include "ops/formula/call.hpp"
#include "ops/formula/source.hpp"

#include <bit>

namespace davit::api {

inline constexpr size_t least_operand_size = offsetof(davit_operand, real) + sizeof(double);

inline void read_operand(formula::Operand &operand, const davit_operand &given, const char *name) {
  using formula::OperandKind;
  if (operand.kind != OperandKind::missing)
    fail(DAVIT_ERROR_INVALID_ARGUMENT, formula::named(name), " is given twice");
  if (given.kind == DAVIT_OPERAND_HANDLE && kind_of(given.handle) == Kind::rng) {
    operand.kind = OperandKind::generator;
    operand.object = resolve<ops::Generator>(given.handle, name);
  } else if (given.kind == DAVIT_OPERAND_HANDLE) {
    operand.kind = OperandKind::tensor;
    operand.object = resolve<Tensor>(given.handle, name);
  } else if (given.kind == DAVIT_OPERAND_INTEGER) {
    operand = {OperandKind::integer, given.dtype, static_cast<uint64_t>(given.integer), nullptr};
  } else if (given.kind == DAVIT_OPERAND_REAL) {
    operand = {OperandKind::real, given.dtype, std::bit_cast<uint64_t>(given.real), nullptr};
  } else {
    fail(DAVIT_ERROR_INVALID_ARGUMENT, "the kind of ", formula::named(name), " is ", given.kind,
         ", but must be one of the DAVIT_OPERAND values");
  }
}

} // namespace davit::api
