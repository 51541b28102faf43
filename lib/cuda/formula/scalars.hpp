// The PTX for one operation on one element.
#pragma once

#include "cuda/formula/writer.hpp"

namespace davit::cuda::formula {

// An element as it lies in memory is held in the low bits of a register this wide.
constexpr Width raw_width_of(Scalar scalar) {
  return bytes_of(scalar) == 8 ? Width::b64 : Width::b32;
}

// Between that and its value. Above the element, decode() needs zeros and encode_all() gives
// anything.
Reg decode(Writer &out, Scalar scalar, const Reg &raw);
Regs encode_all(Writer &out, Scalar scalar, const Regs &values);

// The snippet that an instruction needs for each element, or "".
std::string snippet_for(const Instruction &instruction);

// For any instruction that only computes. `from` is the type of its first input.
Reg compute(Writer &out, const Instruction &instruction, ValueType from, const Regs &inputs);

} // namespace davit::cuda::formula
