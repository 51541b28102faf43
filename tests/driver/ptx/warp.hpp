// The state that handlers work on, and the way to make one from a function of one lane's values.
#pragma once

#include "program.hpp"

#include <bit>
#include <cfenv>
#include <type_traits>

namespace ptx {

constexpr u64 poison = 0xcdcdcdcdcdcdcdcd;

// What the warps of the running block have in common.
struct Block {
  Program &program;
  const Launch &launch;
  GlobalMemory &memory;
  unsigned index = 0;
  std::vector<std::byte> shared;
  // The allocations that the launch has used so far.
  std::vector<Region> regions;
};

struct Warp {
  explicit Warp(Block &of)
      : block(of), slots(of.program.slot_bits.size()),
        private_bytes(of.program.thread_bytes * warp_size) {}

  const Lanes &operator[](Slot slot) const {
    return (slot.is_constant ? block.program.constants : slots)[slot.index];
  }
  // Cuts the values to the slot's width.
  void write(Slot slot, const Lanes &values, Mask mask);

  [[noreturn]] void fail(const Step &step, unsigned lane, const std::string &what) const;

  Block &block;
  std::vector<Lanes> slots;
  std::vector<std::byte> private_bytes;
  unsigned first_thread = 0;
  std::array<u32, warp_size> next_step{};
  // The lanes that the block has, those that can run, and those that wait at `next_step`.
  Mask present = 0;
  Mask ready = 0;
  Mask waiting = 0;
};

inline unsigned first_lane(Mask mask) { return static_cast<unsigned>(std::countr_zero(mask)); }

template <class Visit>
void for_lanes(Mask mask, Visit visit) {
  for (; mask; mask &= mask - 1) visit(first_lane(mask));
}

// Those where the predicate is true.
Mask lanes_where(const Lanes &predicate);

// Computes idle lanes too, which lets the loop be vectorised. So `Compute` must accept any values.
template <class Compute>
void compute_lanes(Warp &warp, const Step &step, Mask mask) {
  const Form form = step.form;
  const Lanes &a = warp[step.from[0]];
  const Lanes &b = warp[step.from[1]];
  const Lanes &c = warp[step.from[2]];
  const Lanes &d = warp[step.from[3]];
  Lanes values;
#pragma GCC unroll 2
  for (unsigned i = 0; i < warp_size; ++i) {
    if constexpr (std::is_invocable_v<Compute, Form, u64>)
      values[i] = Compute{}(form, a[i]);
    else if constexpr (std::is_invocable_v<Compute, Form, u64, u64>)
      values[i] = Compute{}(form, a[i], b[i]);
    else if constexpr (std::is_invocable_v<Compute, Form, u64, u64, u64>)
      values[i] = Compute{}(form, a[i], b[i], c[i]);
    else
      values[i] = Compute{}(form, a[i], b[i], c[i], d[i]);
  }
  warp.write(step.to, values, mask);
}

template <class Compute>
Handler each(Compute) {
  return compute_lanes<Compute>;
}

void copy_value(Warp &warp, const Step &step, Mask mask);

class DefaultFloatModes {
public:
  DefaultFloatModes() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatModes(const DefaultFloatModes &) = delete;
  DefaultFloatModes &operator=(const DefaultFloatModes &) = delete;
  ~DefaultFloatModes() { std::fesetenv(&saved_); }

private:
  std::fenv_t saved_{};
};

} // namespace ptx
