// A pass's instructions as steps over a block, and the state of one thread that runs them.
#pragma once

#include "cpu/formula/blocks.hpp"

#include <array>
#include <exception>
#include <functional>

namespace davit::cpu::formula {

// How many different lanes a value has in a block.
enum class Extent : uint8_t {
  // It fills one group.
  one,
  each_row,
  each_lane,
};

class Machine;
using Action = std::function<void(Machine &, const Wiring &, const Shape &)>;

struct Step {
  enum class Kind : uint8_t {
    kernel,
    action,
    // Its value is the turn, and its input the count. The end's inputs are the count and the turn.
    begin_loop,
    end_loop,
  };

  Kind kind = Kind::action;
  Extent extent = Extent::one;
  // Whether it must run even if nothing reads its value.
  bool has_effect = false;
  // From either end of a loop to the other, in steps.
  int32_t jump = 0;
  Wiring wiring;
  Kernel *kernel = nullptr;
  Action action;
};

// A value's lanes.
struct SlotType {
  Extent extent;
  uint32_t lane_bytes;
};

struct Program {
  // Those before `first_repeated` give the same for every block, and run once.
  std::vector<Step> steps;
  size_t first_repeated = 0;
  // Where each slot's register lies in a machine's memory, after the table of values.
  std::vector<size_t> registers;
  size_t bytes = 0;
  Shape whole{};
  // For each reduction, its terms, and its counters less that of the first lane.
  std::vector<std::array<Slot, 2>> results;

  // Drops the steps that nothing needs, links the loops, and shares out the registers.
  void lay_out(const std::vector<SlotType> &slots);
};

// Thrown by a check, so that nothing after it runs.
struct FailedCheck : std::exception {
  explicit FailedCheck(PassFault found) : fault(found) {}
  PassFault fault;
};

class Machine {
public:
  // `memory` has Program::bytes, aligned to a cache line. `starts` holds each operand's address or
  // count at the block's first lane, and the caller moves it from block to block.
  Machine(const Program &program, std::byte *memory, const PassArguments &arguments,
          const uint64_t *starts);

  void run(size_t columns, size_t rows);

  std::byte *value(Slot slot) const { return values_[slot]; }
  std::byte *const *values() const { return values_; }
  // Lets a value be read where it already lies. Nothing writes there through the slot.
  void point(Slot slot, const std::byte *lanes) { values_[slot] = const_cast<std::byte *>(lanes); }
  // Gives a value its register, for `count` lanes of `lane_bytes`. The rest of their group is 0.
  std::byte *fresh(Slot slot, size_t count, size_t lane_bytes);

  uint64_t start(int operand) const { return starts_[operand]; }
  std::byte *address(int operand) const {
    return reinterpret_cast<std::byte *>(starts_[operand]); // NOLINT(performance-no-int-to-ptr)
  }
  const PassArguments &arguments() const { return arguments_; }

  // What each reduction gave, for a finish.
  std::byte *const *reduced = nullptr;

private:
  void run_steps(size_t begin, size_t end, size_t columns, size_t rows);

  const Program &program_;
  const PassArguments &arguments_;
  const uint64_t *starts_;
  std::byte *memory_;
  std::byte **values_;
};

// The first lane of a value.
template <class T>
T first_lane(const std::byte *lanes) {
  T value;
  __builtin_memcpy(&value, lanes, sizeof value);
  return value;
}

// Fills a group.
template <class T>
void fill_group(std::byte *lanes, T value) {
  for (size_t i = 0; i < group_lanes; ++i)
    __builtin_memcpy(lanes + (i * sizeof value), &value, sizeof value);
}

} // namespace davit::cpu::formula
