// The steps that are more than one kernel: those that reach operands, and those that call the
// kernels of copies and of math functions.
#pragma once

#include "cpu/formula/access.hpp"
#include "cpu/formula/program.hpp"

namespace davit::cpu::formula {

// One operand, over the lanes of a value.
struct Place {
  const Side &columns;
  const Side &rows;
  int operand;
  Scalar scalar;
};

// The kernels that convert one after the other, each with the size of what it gives. There are none
// if the bits stay as they are.
struct ConversionStage {
  ConvertKernel kernel;
  int bytes;
};
std::vector<ConversionStage> conversion_stages(Scalar to, Scalar from, const Level &level);

Action constant_action(uint64_t bits, bool is_wide);
Action number_action(int index, bool is_wide);
// With `is_relative`, it counts from 0 in each block.
Action counter_action(const Place &place, bool is_relative, const Level &level);
Action reduced_action(int reduction);

// These give elements unconverted. If a load has an input, it is one offset for the whole block.
Action load_action(const Place &place, bool may_stay_in_place, const Level &level);
Action gather_action(Gather gather, int operand, int bytes, bool is_by_rows);
Action partial_sums_action(const Place &place, bool is_to_odd);
// The step's own value is spare room. `total` counts the elements of all blocks.
Action store_action(const Place &place, ValueType type, int64_t total, const Level &level);
// An operation on two inputs and the store of its value, in one loop. Null if that cannot be done.
Action storing_action(const Place &place, const Instruction &operation, int64_t total,
                      const Level &level);
Action check_action(int site, const Level &level);

Action convert_action(ConvertKernel kernel);
Action function_action(FunctionKernel *kernel);
// From a lane for each row to every lane.
Action spread_action(bool is_wide, const Level &level);

// The Scalar whose elements are the lanes of a type.
constexpr Scalar scalar_of(ValueType type) {
  constexpr Scalar scalars[] = {Scalar::i32, Scalar::i32, Scalar::u32, Scalar::i64,
                                Scalar::u64, Scalar::f32, Scalar::f64};
  return scalars[static_cast<int>(type)];
}

} // namespace davit::cpu::formula
