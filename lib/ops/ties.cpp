#include "ops/ties.hpp"

#include <numeric>

namespace davit {
namespace {

struct Interval {
  uintptr_t low;
  uintptr_t high;
};

Interval span_of(const Candidate &candidate) noexcept {
  const Extent extent = candidate.region->layout.extent();
  const auto first = reinterpret_cast<uintptr_t>(candidate.region->data);
  return {first + extent.low, first + extent.high};
}

// Sorts by interval, and calls `emit` with each run whose intervals form a chain.
template <class IntervalOf, class Emit>
void split_at_gaps(std::span<Candidate> candidates, const IntervalOf &interval_of,
                   const Emit &emit) {
  std::vector<std::pair<Interval, Candidate>> sorted;
  sorted.reserve(candidates.size());
  for (const Candidate &candidate : candidates)
    sorted.emplace_back(interval_of(candidate), candidate);
  // Of two that start together the longer goes first, since it may cover the other.
  const auto goes_before = [](const auto &left, const auto &right) {
    if (left.second.kind != right.second.kind) return left.second.kind < right.second.kind;
    return std::pair(left.first.low, ~left.first.high) <
           std::pair(right.first.low, ~right.first.high);
  };
  if (!std::ranges::is_sorted(sorted, goes_before)) std::ranges::sort(sorted, goes_before);
  for (size_t place = 0; place < sorted.size(); ++place) candidates[place] = sorted[place].second;

  for (size_t first = 0, end = 0; first < sorted.size(); first = end) {
    uintptr_t high = sorted[first].first.high;
    for (end = first + 1; end < sorted.size() && sorted[end].first.low < high &&
                          candidates[end].kind == candidates[first].kind;
         ++end)
      high = std::max(high, sorted[end].first.high);
    emit(candidates.subspan(first, end - first));
  }
}

// A view as repeats of one contiguous run, each a multiple of `period` bytes from the first.
struct Runs {
  int64_t bytes;
  int64_t period = 0;
};

Runs runs_of(const Layout &layout) {
  if (layout.dtype.packed()) return {layout.byte_count()};
  Runs runs{layout.dtype.bytes()};
  const Dims order = layout.axis_order();
  for (int place = layout.rank() - 1; place >= 0; --place) {
    const int64_t extent = layout.shape[order[place]];
    if (extent == 1) continue;
    const int64_t stride = std::abs(layout.strides[order[place]]) * layout.dtype.bytes();
    if (runs.period == 0 && stride == runs.bytes)
      runs.bytes *= extent;
    else
      runs.period = std::gcd(runs.period, stride);
  }
  return runs;
}

// Columns of one matrix have spans that cross, yet share nothing: within a row they lie apart.
void split_interleaved(std::span<Candidate> group, std::vector<std::span<Candidate>> &groups) {
  if (group.size() == 1) {
    groups.push_back(group);
    return;
  }
  int64_t period = 0;
  for (const Candidate &member : group)
    period = std::gcd(period, runs_of(member.region->layout).period);
  const uintptr_t origin = span_of(group.front()).low;
  const auto within_period = [&](const Candidate &member) {
    const uintptr_t low = (span_of(member).low - origin) % period;
    return Interval{low, low + runs_of(member.region->layout).bytes};
  };
  const auto wraps = [&](const Candidate &member) {
    return within_period(member).high > static_cast<uintptr_t>(period);
  };
  if (period == 0 || std::ranges::any_of(group, wraps)) {
    groups.push_back(group);
    return;
  }
  split_at_gaps(group, within_period, [&](std::span<Candidate> part) {
    split_at_gaps(part, span_of, [&](std::span<Candidate> tied) { groups.push_back(tied); });
  });
}

} // namespace

std::vector<std::span<Candidate>> tied_groups(std::span<Candidate> candidates) {
  std::vector<std::span<Candidate>> groups;
  groups.reserve(candidates.size());
  split_at_gaps(candidates, span_of,
                [&](std::span<Candidate> group) { split_interleaved(group, groups); });
  return groups;
}

} // namespace davit
