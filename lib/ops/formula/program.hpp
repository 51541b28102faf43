// A formula, compiled for the types and the pattern of shapes of a call. It holds no extent,
// stride, number or context.
#pragma once

#include "ops/formula/formula.hpp"
#include "ops/formula/host_program.hpp"

namespace davit::formula {

// A check, and what to say when it fails.
struct Site {
  davit_code code = DAVIT_ERROR_INVALID_ARGUMENT;
  // The value goes between these two, and an extent at the end.
  std::string before{};
  std::string after{};
  std::optional<int64_t> extent{};
  std::optional<ValueType> value_type{};
  Place place = 0;

  std::string message(uint64_t value, const Extents &extents) const;
};

struct ResultType {
  Dtype dtype;
  Dims codes;
  bool is_partial_sum = false;
};

struct Temporary {
  Scalar scalar;
  Dims codes;
};

struct StepOperand {
  View view;
  // Its axes count only those that the pass keeps.
  bool skips_reduced_axes = false;
};

// The end of a loop that the host runs.
struct Repeat {
  size_t first_step = 0;
  Register turn = 0;
  Register count = 0;
  // For each carry, the temporary that a turn reads and the one that it writes.
  std::vector<std::pair<int32_t, int32_t>> swaps;
};

// A pass, or else a Repeat.
struct Step {
  std::shared_ptr<const Pass> pass;
  Dims codes;
  // As in a Span.
  uint64_t reduced_axes = 0;
  std::vector<StepOperand> operands;
  std::vector<Register> numbers;
  // Places in Program::draws.
  std::vector<int32_t> streams;
  Repeat repeat;
};

// All the draws from one generator, as an Advance.
struct Draws {
  int32_t argument;
  Register start;
  Register before;
  // 0 if there is no such part.
  Register after;
};

// An argument that is still read when an `out` is written, or after.
struct Hazard {
  int32_t result;
  int32_t argument;
  // Only in the same pass, and each element just before it is written.
  bool is_in_step;
};

struct Program final : Counted {
  std::vector<uint64_t> key;
  HostProgram host;
  std::vector<Step> steps;
  std::vector<Temporary> temporaries;
  std::vector<ResultType> results;
  std::vector<Draws> draws;
  std::vector<Site> sites;
  std::vector<Hazard> hazards;
  // If anything needs the formula's shape.
  std::optional<Dims> formula_codes;
  // Roughly, for the caches' bounds.
  size_t bytes = 0;
};

// A program, and the extents that its codes stand for in one call.
struct Instance {
  Ref<Program> program;
  Extents extents;
};

// From the cache, if it can be. Starts the host program.
Instance instance_for(const Formula &formula, const Call &call, Registers &registers);

// Refuses a shape that is too large, or that does not lie within the call's shard.
void require_formula_shape(const Dims &shape, const Call &call);

} // namespace davit::formula
