// Runs a launch: one block at a time, and each warp until it ends or reaches a barrier.
//
// Each lane has its own place in the program. The lanes that are furthest behind run together,
// which brings them back into step after a branch. That is only for speed: lanes that must meet, at
// a shuffle or a barrier, wait there for each other, and it is a failure if nothing else can run.
#include "warp.hpp"

#include <algorithm>

namespace ptx {
namespace {

constexpr u32 nowhere = ~u32{0};

Mask lanes_at(const Warp &warp, u32 position) {
  Mask mask = 0;
  for (unsigned i = 0; i < warp_size; ++i) mask |= Mask{warp.next_step[i] == position} << i;
  return mask;
}

u32 earliest(const Warp &warp, Mask mask) {
  u32 position = nowhere;
  for_lanes(mask, [&](unsigned i) { position = std::min(position, warp.next_step[i]); });
  return position;
}

void move(Warp &warp, Mask mask, u64 position) {
  if (mask == ~Mask{0}) return warp.next_step.fill(static_cast<u32>(position));
  for_lanes(mask, [&](unsigned i) { warp.next_step[i] = static_cast<u32>(position); });
}

void release(Warp &warp, Mask mask, u32 position) {
  move(warp, mask, position + 1);
  warp.waiting &= ~mask;
  warp.ready |= mask;
}

// Runs the step for each group of lanes that is now complete. Its last source names the group.
void meet(Warp &warp, const Step &step, u32 position) {
  const Lanes &members = warp[step.from[3]];
  for (Mask arrived = lanes_at(warp, position) & warp.waiting; arrived;) {
    const unsigned lane = first_lane(arrived);
    const Mask group = static_cast<Mask>(members[lane]) & warp.present;
    if (!(group >> lane & 1)) warp.fail(step, lane, "the thread is not in its own mask");
    if ((group & arrived) == group) {
      for_lanes(group, [&](unsigned i) {
        if (members[i] != members[lane]) warp.fail(step, i, "the threads give different masks");
      });
      if (step.run) step.run(warp, step, group);
      release(warp, group, position);
    }
    arrived &= ~group;
  }
}

void follow(Warp &warp, const Step &step, u32 position, Mask mask) {
  Lanes &return_address = warp.slots[step.to.index];
  switch (step.flow) {
  case Flow::next: return;
  case Flow::branch: return move(warp, mask, step.target);
  case Flow::table:
    return for_lanes(mask, [&](unsigned i) {
      const u64 entry = step.target + 1 + warp[step.from[0]][i];
      if (entry >= warp.block.program.steps[step.target].target)
        warp.fail(step, i, "the index is past the last target");
      warp.next_step[i] = static_cast<u32>(entry);
    });
  case Flow::call:
    for_lanes(mask, [&](unsigned i) {
      if (return_address[i] != poison) warp.fail(step, i, "recursion is not modelled");
      return_address[i] = position + 1;
    });
    return move(warp, mask, step.target);
  case Flow::back:
    return for_lanes(mask, [&](unsigned i) {
      warp.next_step[i] = static_cast<u32>(return_address[i]);
      return_address[i] = poison;
    });
  case Flow::exit: warp.ready &= ~mask; return;
  case Flow::warp_sync:
  case Flow::block_sync:
    move(warp, mask, position);
    warp.ready &= ~mask;
    warp.waiting |= mask;
    if (step.flow == Flow::warp_sync) meet(warp, step, position);
  }
}

void run_warp(Warp &warp) {
  const std::vector<Step> &steps = warp.block.program.steps;
  while (warp.ready) {
    u32 position = earliest(warp, warp.ready);
    const Mask together = lanes_at(warp, position) & warp.ready;
    const u32 others = earliest(warp, warp.ready & ~together);
    const Step *turn = nullptr;
    Mask mask = 0;
    while (!turn && position != others) {
      const Step &step = steps[position++];
      mask = together;
      if (step.is_guarded) mask &= lanes_where(warp[step.guard]) ^ (step.runs_if ? 0 : ~Mask{0});
      if (!mask) continue;
      if (step.flow == Flow::next)
        step.run(warp, step, mask);
      else
        turn = &step;
    }
    move(warp, together, position);
    if (turn) follow(warp, *turn, position - 1, mask);
  }
  for_lanes(warp.waiting, [&](unsigned i) {
    const Step &step = steps[warp.next_step[i]];
    if (step.flow == Flow::warp_sync) warp.fail(step, i, "not all threads of the mask get here");
  });
}

void start(Warp &warp, const Kernel &kernel, unsigned first_thread) {
  const Launch &launch = warp.block.launch;
  for (std::size_t i = 0; i < warp.slots.size(); ++i)
    warp.slots[i].fill(poison & low_bits(warp.block.program.slot_bits[i]));
  std::ranges::fill(warp.private_bytes, std::byte{poison & 0xff});
  for (unsigned i = 0; i < warp_size; ++i) {
    warp.slots[fixed::thread][i] = first_thread + i;
    warp.slots[fixed::lane][i] = i;
  }
  warp.slots[fixed::block].fill(warp.block.index);
  warp.slots[fixed::threads].fill(launch.threads);
  warp.slots[fixed::blocks].fill(launch.blocks);
  warp.first_thread = first_thread;
  warp.next_step.fill(kernel.start);
  warp.present = warp.ready = static_cast<Mask>(low_bits(launch.threads - first_thread));
}

// The warps are all those that have not ended. A barrier that reduces is given the number of true
// predicates in the block.
void pass_barrier(std::span<Warp> warps) {
  const Warp &first = warps[0];
  const unsigned lane = first_lane(first.waiting);
  const u32 position = first.next_step[lane];
  const Step &step = first.block.program.steps[position];
  unsigned arrived = 0;
  unsigned votes = 0;
  for (const Warp &warp : warps) {
    arrived += std::popcount(lanes_at(warp, position) & warp.waiting);
    if (step.run) votes += std::popcount(lanes_where(warp[step.from[0]]) & warp.waiting);
  }
  if (arrived != first.block.launch.threads)
    first.fail(step, lane, "only " + std::to_string(arrived) + " of the block's threads get here");
  for (Warp &warp : warps) {
    if (step.run) {
      warp.slots[fixed::sink].fill(votes);
      step.run(warp, step, warp.present);
    }
    release(warp, warp.present, position);
  }
}

void run_block(Block &block, const Kernel &kernel, std::vector<Warp> &warps) {
  std::ranges::fill(block.shared, std::byte{poison & 0xff});
  // A warp that ends leaves its state to the next, which keeps that in the cache.
  std::size_t stopped = 0;
  for (unsigned thread = 0; thread < block.launch.threads; thread += warp_size) {
    if (stopped == warps.size()) warps.emplace_back(block);
    start(warps[stopped], kernel, thread);
    run_warp(warps[stopped]);
    if (warps[stopped].waiting) ++stopped;
  }
  const std::span<Warp> live(warps.data(), stopped);
  for (;;) {
    const auto waiting = std::ranges::find_if(live, [](const Warp &warp) { return warp.waiting; });
    if (waiting == live.end()) return;
    pass_barrier({waiting, live.end()});
    for (Warp &warp : live) run_warp(warp);
  }
}

} // namespace

void Warp::write(Slot slot, const Lanes &values, Mask mask) {
  Lanes &to = slots[slot.index];
  const u64 kept = low_bits(slot.bits);
  if (mask != ~Mask{0}) return for_lanes(mask, [&](unsigned i) { to[i] = values[i] & kept; });
  for (unsigned i = 0; i < warp_size; ++i) to[i] = values[i] & kept;
}

void Warp::fail(const Step &step, unsigned lane, const std::string &what) const {
  throw Failure(describe_line(block.program.text, step.line) + ", thread " +
                std::to_string(first_thread + lane) + " of block " + std::to_string(block.index) +
                ": " + what);
}

Mask lanes_where(const Lanes &predicate) {
  Mask mask = 0;
  for (unsigned i = 0; i < warp_size; ++i) mask |= static_cast<Mask>(predicate[i] & 1) << i;
  return mask;
}

void copy_value(Warp &warp, const Step &step, Mask mask) {
  warp.write(step.to, warp[step.from[0]], mask);
}

void run(Program &program, const Kernel &kernel, const Launch &launch, GlobalMemory &memory) {
  const DefaultFloatModes modes;
  Block block{program, launch, memory, 0, std::vector<std::byte>(program.block_bytes), {}};
  std::vector<Warp> warps;
  for (; block.index < launch.blocks; ++block.index) run_block(block, kernel, warps);
}

} // namespace ptx
