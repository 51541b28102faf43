#include "cpu/formula/reductions.hpp"

#include "core/layout/exact_sum.hpp"

#include <cstring>
#include <limits>
#include <numeric>

namespace davit::cpu::formula {
namespace {

constexpr size_t partial_sum_bytes = exact_sum::partial_sum_words * sizeof(int64_t);
constexpr uint64_t no_place = std::numeric_limits<int64_t>::max();

uint64_t neutral_term(Reducer reducer, ValueType type) {
  const bool is_least = reducer == Reducer::minimum || reducer == Reducer::arg_minimum;
  if (!is_least && reducer != Reducer::maximum && reducer != Reducer::arg_maximum) return 0;
  const uint64_t sign = uint64_t{1} << (is_wide(type) ? 63U : 31U);
  if (is_float(type))
    return (is_wide(type) ? uint64_t{0x7FF} << 52U : uint64_t{0xFF} << 23U) | (is_least ? 0 : sign);
  return (is_least ? ~uint64_t{0} : 0) ^ (is_signed(type) ? sign : 0);
}

// Copies rows, and fills each up to whole groups.
template <class Lane>
void pad(std::byte *to, const std::byte *from, size_t lanes, size_t rows, uint64_t filler) {
  const size_t pitch = whole_groups(lanes) * sizeof(Lane);
  for (size_t row = 0; row < rows; ++row, to += pitch, from += lanes * sizeof(Lane)) {
    fill_group(to + pitch - (group_lanes * sizeof(Lane)), static_cast<Lane>(filler));
    std::memcpy(to, from, lanes * sizeof(Lane));
  }
}

} // namespace

ReductionPlan::ReductionPlan(const Pass &pass, const Blocks &blocks, const Level &level)
    : keeps_columns(blocks.keeps_columns) {
  const size_t results = keeps_columns ? blocks.columns.count : 1;
  const size_t rows = blocks.lanes() / results;
  const size_t wanted = group_lanes / std::gcd(results, group_lanes);
  if (!keeps_columns || (blocks.are_prefixes() && rows >= wanted)) ways = wanted;
  lanes = whole_groups(results * ways);
  last_group = (whole_groups(results) - group_lanes) * 8;
  // Rows that are a power of two apart would share a few cache sets.
  pitch = lanes + 8;
  block_bytes =
      (blocks.are_prefixes() && ways > 1 ? whole_groups(blocks.lanes()) : lanes * rows) * 8;
  bytes = pass.reductions.empty() ? 0 : 3 * block_bytes;
  for (const Reduction &reduction : pass.reductions) {
    const ValueType type = pass.body[reduction.value].type;
    const ReductionKernels &kernels = level.reduction(reduction.reducer, type);
    const bool is_partial = reduction.reducer == Reducer::partial_sum;
    const size_t results_at = bytes + (kernels.rows * pitch * 8);
    parts.push_back(
        {&kernels, reduction.reducer, type, neutral_term(reduction.reducer, type), bytes,
         results_at, reduction.operand,
         is_partial ? LaneOffsets(keeps_columns ? blocks.columns : Side(), {}, reduction.operand)
                    : LaneOffsets()});
    bytes = results_at + (is_partial ? results * partial_sum_bytes : whole_groups(results) * 8);
  }
}

Reductions::Reductions(const ReductionPlan &plan, std::byte *memory)
    : plan_(plan), memory_(memory) {
  for (size_t i = 0; i < plan.parts.size(); ++i) {
    const ReductionPlan::Part &part = plan.parts[i];
    totals_[i] = {plan.lanes,   reinterpret_cast<uint64_t *>(memory + part.totals),
                  plan.pitch,   reinterpret_cast<double *>(memory + (2 * plan.block_bytes)),
                  part.reducer, part.type};
    results_[i] = memory + part.results;
    // The finish computes on the whole of the last group.
    std::memset(results_[i] + plan.last_group, 0, group_lanes * 8);
  }
}

void Reductions::clear() {
  for (size_t i = 0; i < plan_.parts.size(); ++i) plan_.parts[i].kernels->clear(*totals_[i]);
}

void Reductions::add_padded(size_t index, const std::byte *terms, const std::byte *counters,
                            size_t lanes, size_t rows) {
  const ReductionPlan::Part &part = plan_.parts[index];
  if (lanes % group_lanes != 0) {
    (is_wide(part.type) ? pad<uint64_t> : pad<uint32_t>)(memory_, terms, lanes, rows, part.neutral);
    terms = memory_;
    if (counters != nullptr) {
      pad<uint64_t>(memory_ + plan_.block_bytes, counters, lanes, rows,
                    no_place - totals_[index]->first_counter);
      counters = memory_ + plan_.block_bytes;
    }
  }
  part.kernels->add(*totals_[index], terms, counters, whole_groups(lanes), rows);
}

void Reductions::add(const Program &program, const Machine &machine, size_t columns, size_t rows) {
  const size_t count = columns * rows;
  const size_t lanes = plan_.keeps_columns ? columns * plan_.ways : group_lanes;
  const size_t whole_rows = plan_.keeps_columns ? rows / plan_.ways : count / group_lanes;
  const size_t most = whole_rows * lanes;
  for (size_t i = 0; i < plan_.parts.size(); ++i) {
    const auto [terms_slot, counters_slot] = program.results[i];
    const std::byte *const terms = machine.value(terms_slot);
    const std::byte *const counters =
        counters_slot != no_slot ? machine.value(counters_slot) : nullptr;
    if (counters != nullptr) totals_[i]->first_counter = machine.start(plan_.parts[i].operand);
    const auto address = reinterpret_cast<uintptr_t>(terms);
    if (latest_[i] != 0) totals_[i]->ahead = address - latest_[i];
    latest_[i] = address;
    if (most > 0) add_padded(i, terms, counters, lanes, whole_rows);
    if (most < count)
      add_padded(i, terms + (most * (is_wide(plan_.parts[i].type) ? 8 : 4)),
                 counters != nullptr ? counters + (most * 8) : nullptr, count - most, 1);
  }
}

void Reductions::merge(Reductions &other) {
  for (size_t i = 0; i < plan_.parts.size(); ++i)
    plan_.parts[i].kernels->merge(*totals_[i], *other.totals_[i]);
}

void Reductions::finish(Machine &finisher, size_t columns) {
  const size_t count = plan_.keeps_columns ? columns : 1;
  for (size_t i = 0; i < plan_.parts.size(); ++i) {
    const ReductionPlan::Part &part = plan_.parts[i];
    part.kernels->finish(*totals_[i], count, plan_.ways, results_[i]);
    if (part.reducer != Reducer::partial_sum) continue;
    part.offsets.for_lanes({count, 1, count}, [&](size_t lane, int64_t offset) {
      std::memcpy(finisher.address(part.operand) + offset, results_[i] + (lane * partial_sum_bytes),
                  partial_sum_bytes);
    });
  }
  finisher.reduced = results_.data();
  finisher.run(count, 1);
}

} // namespace davit::cpu::formula
