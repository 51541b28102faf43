// Operations on single values, with the bits that the back ends give. Values are held as in an
// Instruction's `immediate`.
#pragma once

#include "ops/formula/call.hpp"
#include "ops/formula/extents.hpp"
#include "ops/formula/types.hpp"

#include <bit>

namespace davit::formula {

using Words = std::array<uint64_t, 4>;
// It may refuse its inputs.
using HostFunction = uint64_t (*)(int32_t detail, const Words &inputs);

template <class T>
constexpr uint64_t word_of(T value) {
  if constexpr (sizeof(T) == 1)
    return value ? 1 : 0;
  else
    return std::bit_cast<std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>(value);
}

template <class T>
constexpr T value_in(uint64_t word) {
  return std::bit_cast<T>(
      static_cast<std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>(word));
}

// For an Op that reads no memory and no stream. `from` is the type of its first input.
uint64_t evaluate(Op op, ValueType from, int32_t slot, const Words &inputs);
uint64_t converted(uint64_t word, ValueType from, Scalar to);
// For messages.
std::string number_text(uint64_t word, ValueType type);

// What a call gives the host to compute with. Each takes an index, and a stride also an axis.
enum class Input : uint8_t {
  // An argument's bits.
  number,
  // Of a code.
  extent,
  // Of a tensor argument.
  stride,
  // The shard's, along an axis.
  origin,
  // The elements of the shard's whole.
  whole_count,
};

uint64_t read_input(Input input, int32_t index, int32_t axis, const Call &call,
                    const Extents &extents);

} // namespace davit::formula
