#include "cpu/formula/program.hpp"

#include "cpu/copy/kernels.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

namespace davit::cpu::formula {
namespace {

constexpr size_t never = ~size_t{0};

size_t whole_lines(size_t bytes) { return (bytes + line_bytes - 1) / line_bytes * line_bytes; }

void drop_unneeded(Program &program, size_t slot_count) {
  std::vector<bool> is_needed(slot_count);
  const auto need = [&](const auto &slots) {
    for (const Slot slot : slots)
      if (slot != no_slot) is_needed[slot] = true;
  };
  for (const auto &slots : program.results) need(slots);
  std::vector<Step> kept;
  size_t hoisted = 0;
  for (size_t i = program.steps.size(); i-- > 0;) {
    Step &step = program.steps[i];
    if (!step.has_effect && !is_needed[step.wiring.out]) continue;
    need(step.wiring.in);
    kept.push_back(std::move(step));
    if (i < program.first_repeated) ++hoisted;
  }
  std::ranges::reverse(kept);
  program.steps = std::move(kept);
  program.first_repeated = hoisted;
}

void link_loops(std::vector<Step> &steps) {
  std::vector<size_t> open;
  for (size_t i = 0; i < steps.size(); ++i) {
    if (steps[i].kind == Step::Kind::begin_loop) open.push_back(i);
    if (steps[i].kind != Step::Kind::end_loop) continue;
    steps[open.back()].jump = static_cast<int32_t>(i - open.back());
    steps[i].jump = -steps[open.back()].jump;
    open.pop_back();
  }
}

// The step after which each slot's register is free. A value that is made before a stretch that
// repeats, and used within it, lasts to the end of that stretch.
std::vector<size_t> last_uses(const Program &program, size_t slot_count) {
  std::vector<size_t> made(slot_count, never);
  std::vector<size_t> last(slot_count, 0);
  std::vector<size_t> loops;
  for (size_t i = 0; i < program.steps.size(); ++i) {
    const Step &step = program.steps[i];
    std::array<Slot, most_inputs + 1> touched{step.wiring.out};
    std::ranges::copy(step.wiring.in, touched.begin() + 1);
    for (const Slot slot : touched) {
      if (slot == no_slot) continue;
      made[slot] = std::min(made[slot], i);
      size_t end = i;
      if (const auto loop = std::ranges::upper_bound(loops, made[slot]); loop != loops.end())
        end = *loop + program.steps[*loop].jump;
      if (made[slot] < program.first_repeated && i >= program.first_repeated) end = never;
      last[slot] = std::max(last[slot], end);
    }
    if (step.kind == Step::Kind::begin_loop) loops.push_back(i);
    if (step.kind == Step::Kind::end_loop) loops.pop_back();
  }
  for (const auto &slots : program.results)
    for (const Slot slot : slots)
      if (slot != no_slot) last[slot] = never;
  return last;
}

// Numbers the slots that are left from 0, since a machine sets up each one at every call.
std::vector<SlotType> renumber(Program &program, const std::vector<SlotType> &slots) {
  std::vector<Slot> numbers(slots.size(), no_slot);
  std::vector<SlotType> kept;
  const auto update = [&](Slot &slot) {
    if (slot == no_slot) return;
    if (numbers[slot] == no_slot) {
      numbers[slot] = static_cast<Slot>(kept.size());
      kept.push_back(slots[slot]);
    }
    slot = numbers[slot];
  };
  for (Step &step : program.steps) {
    std::ranges::for_each(step.wiring.in, update);
    update(step.wiring.out);
  }
  for (auto &result : program.results) std::ranges::for_each(result, update);
  return kept;
}

} // namespace

void Program::lay_out(const std::vector<SlotType> &all_slots) {
  drop_unneeded(*this, all_slots.size());
  link_loops(steps);
  const std::vector<SlotType> slots = renumber(*this, all_slots);
  const std::vector<size_t> last = last_uses(*this, slots.size());
  std::vector<std::vector<Slot>> ending(steps.size());
  for (size_t slot = 0; slot < slots.size(); ++slot)
    if (last[slot] != never) ending[last[slot]].push_back(static_cast<Slot>(slot));

  const auto size_of = [&](Slot slot) {
    // With a group to spare, for the steps that write row by row.
    const size_t lanes[] = {0, whole_groups(whole.rows), whole_groups(whole.count)};
    return whole_lines((lanes[static_cast<int>(slots[slot].extent)] + group_lanes) *
                       slots[slot].lane_bytes);
  };
  // By size. The latest is taken first, as it is the likeliest to be in the cache.
  std::map<size_t, std::vector<size_t>> unused;
  registers.assign(slots.size(), never);
  bytes = whole_lines(slots.size() * sizeof(std::byte *));
  for (size_t i = 0; i < steps.size(); ++i) {
    const Slot out = steps[i].wiring.out;
    const auto release = [&](bool is_shared) {
      for (const Slot slot : ending[i]) {
        const bool can_share = steps[i].kind == Step::Kind::kernel && slot != out &&
                               slots[slot].extent == slots[out].extent &&
                               slots[slot].lane_bytes == slots[out].lane_bytes;
        if (can_share == is_shared) unused[size_of(slot)].push_back(registers[slot]);
      }
    };
    release(true);
    if (out != no_slot && registers[out] == never) {
      std::vector<size_t> &free = unused[size_of(out)];
      if (free.empty()) free.push_back(std::exchange(bytes, bytes + size_of(out)));
      registers[out] = free.back();
      free.pop_back();
    }
    release(false);
  }
}

Machine::Machine(const Program &program, std::byte *memory, const PassArguments &arguments,
                 const uint64_t *starts)
    : program_(program), arguments_(arguments), starts_(starts), memory_(memory),
      values_(reinterpret_cast<std::byte **>(memory)) {
  std::byte **next = values_;
  for (const size_t offset : program.registers) *next++ = memory + offset;
  run_steps(0, program.first_repeated, program.whole.columns, program.whole.rows);
}

void Machine::run(size_t columns, size_t rows) {
  run_steps(program_.first_repeated, program_.steps.size(), columns, rows);
}

// What the spare lanes hold reaches no result, but a stray subnormal would slow some processors.
std::byte *Machine::fresh(Slot slot, size_t count, size_t lane_bytes) {
  std::byte *const lanes = values_[slot] = memory_ + program_.registers[slot];
  if (count % group_lanes != 0)
    for (size_t i = 0; i < lane_bytes; ++i)
      std::memset(lanes + (count * lane_bytes) + (i * group_lanes), 0, group_lanes);
  return lanes;
}

void Machine::run_steps(size_t begin, size_t end, size_t columns, size_t rows) {
  const Shape shapes[] = {
      {group_lanes, 1, group_lanes}, {rows, 1, rows}, {columns, rows, columns * rows}};
  const Step *const stop = program_.steps.data() + end;
  for (const Step *step = program_.steps.data() + begin; step != stop; ++step) {
    const Wiring &wiring = step->wiring;
    const Shape &shape = shapes[static_cast<int>(step->extent)];
    if (step->kind == Step::Kind::kernel) {
      step->kernel(values_, wiring, shape.count);
    } else if (step->kind == Step::Kind::action) {
      step->action(*this, wiring, shape);
    } else {
      const bool begins = step->kind == Step::Kind::begin_loop;
      std::byte *const turns = values_[begins ? wiring.out : wiring.in[1]];
      const int64_t turn = begins ? 0 : first_lane<int64_t>(turns) + 1;
      fill_group(turns, turn);
      const bool has_more = turn < first_lane<int64_t>(values_[wiring.in[0]]);
      if (has_more != begins) step += step->jump;
    }
  }
}

} // namespace davit::cpu::formula
