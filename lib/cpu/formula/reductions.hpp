// The reductions of a pass, over the blocks that share their results.
//
// Kernels reduce rows of whole groups, lane by lane. So where a block has few results, or one,
// several of its rows are taken as one, and those lanes are joined at the end. No reducer depends
// on the order of its terms, so neither this nor the threads can change a result.
#pragma once

#include "cpu/formula/access.hpp"
#include "cpu/formula/program.hpp"

namespace davit::cpu::formula {

struct ReductionPlan {
  ReductionPlan(const Pass &pass, const Blocks &blocks, const Level &level);

  struct Part {
    const ReductionKernels *kernels;
    Reducer reducer;
    ValueType type;
    // The bits of a term that changes no result.
    uint64_t neutral;
    // Where its totals and its results lie in the memory.
    size_t totals;
    size_t results;
    // The counter of an arg reducer, or where a partial sum goes.
    int operand;
    LaneOffsets offsets;
  };

  std::vector<Part> parts;
  bool keeps_columns;
  // How many lanes share a result.
  size_t ways = 1;
  size_t lanes;
  size_t pitch;
  // Where the last group of a reduction's results begins, in bytes.
  size_t last_group;
  // Two blocks of 8-byte lanes for padding, and one for the kernels.
  size_t block_bytes;
  size_t bytes;
};

class Reductions {
public:
  // `memory` has ReductionPlan::bytes, aligned to a cache line.
  Reductions(const ReductionPlan &plan, std::byte *memory);

  void clear();
  // Takes in the block that the machine has just run.
  void add(const Program &program, const Machine &machine, size_t columns, size_t rows);
  void merge(Reductions &other);
  // Writes the partial sums, and runs the finish on the other results.
  void finish(Machine &finisher, size_t columns);

private:
  void add_padded(size_t index, const std::byte *terms, const std::byte *counters, size_t lanes,
                  size_t rows);

  const ReductionPlan &plan_;
  std::byte *memory_;
  std::array<std::optional<Totals>, Pass::max_reductions> totals_;
  std::array<std::byte *, Pass::max_reductions> results_{};
  // Where the latest terms lay.
  std::array<uintptr_t, Pass::max_reductions> latest_{};
};

} // namespace davit::cpu::formula
