// One thread's part of one reduction.
#pragma once

#include "cuda/formula/runs.hpp"

#include <memory>

namespace davit::cuda::formula {

// The lanes that share a result: those whose numbers differ only in the bits from `first` up to
// `end`, both powers of two.
struct Group {
  Reg first;
  Reg end;
};

// Every lane of a warp runs what these write, but for add().
class Accumulator {
public:
  Accumulator() = default;
  Accumulator(const Accumulator &) = delete;
  Accumulator &operator=(const Accumulator &) = delete;
  virtual ~Accumulator() = default;

  // Starts with nothing.
  virtual void start() = 0;
  virtual void add(const Run &run, std::span<const Reg> values) = 0;
  // The group's result.
  virtual Reg finish(const Group &group) = 0;

  // If it is split: leaves the group's share in scratch memory, from the lane that `is_lead`.
  virtual void leave_share(const Group &group, const Reg &result, const Reg &split,
                           const Reg &is_lead) = 0;
  // And in the finishing kernel, in place of all the rest: what a warp makes of one result's
  // shares.
  virtual Reg finish_shares(const Reg &result, const Regs &coordinates) = 0;
};

std::unique_ptr<Accumulator> accumulator_for(const Kernel &kernel, int reduction);

} // namespace davit::cuda::formula
