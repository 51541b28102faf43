#include "cpu/formula/choices.hpp"

#include "platform/thread_pool.hpp"

#include <davit/numeric/categorical.hpp>
#include <davit/numeric/permutation.hpp>

#include <algorithm>
#include <cstring>
#include <numeric>

namespace davit::cpu::formula {
namespace {

using numeric::u32;
using numeric::u64;

class PrefixSums final : public PreparedPass {
public:
  explicit PrefixSums(const PassLayout &layout)
      : length_(layout.axes[0].extent), rows_(layout.axes[1].extent),
        row_stride_(layout.axes[1].strides[0]) {}

  void run(Engine & /*engine*/, const PassArguments &arguments, Queue & /*queue*/) const override {
    constexpr int64_t task_elements = 1 << 18;
    const int64_t each = std::max<int64_t>(task_elements / length_, 1);
    auto *const first = reinterpret_cast<u64 *>(arguments.starts[0]); // NOLINT(*-no-int-to-ptr)
    platform::parallel_for((rows_ + each - 1) / each, [&](int64_t task) {
      for (int64_t row = task * each; row < std::min((task + 1) * each, rows_); ++row) {
        u64 *const terms = first + (row * row_stride_);
        std::partial_sum(terms, terms + length_, terms);
      }
    });
  }

private:
  int64_t length_;
  int64_t rows_;
  int64_t row_stride_;
};

} // namespace

Action permute_action(uint64_t stream, const Level &level) {
  return [stream, permute = level.permute](Machine &machine, const Wiring &wiring,
                                           const Shape &shape) {
    const numeric::Block key = numeric::permutation_key(
        machine.arguments().streams[stream], first_lane<u64>(machine.value(wiring.in[0])));
    permute(machine.fresh(wiring.out, shape.count, sizeof(u64)), machine.value(wiring.in[1]),
            shape.count, first_lane<u64>(machine.value(wiring.in[2])), key);
  };
}

Action search_action(const Place &table) {
  return [rows = LaneOffsets(table.columns, table.rows, table.operand),
          operand = table.operand](Machine &machine, const Wiring &wiring, const Shape &shape) {
    std::byte *const results = machine.fresh(wiring.out, shape.count, sizeof(u32));
    const std::byte *const first = machine.address(operand);
    const std::byte *const offsets = machine.value(wiring.in[0]);
    const std::byte *const counts = machine.value(wiring.in[1]);
    const std::byte *const limits = machine.value(wiring.in[2]);
    rows.for_lanes(shape, [=](size_t lane, int64_t row) {
      const u32 found = numeric::count_at_most(
          reinterpret_cast<const u64 *>(first + row) + first_lane<int64_t>(offsets + (lane * 8)),
          first_lane<u32>(counts + (lane * 4)), first_lane<u64>(limits + (lane * 8)));
      std::memcpy(results + (lane * 4), &found, sizeof found);
    });
  };
}

std::unique_ptr<PreparedPass> prepare_prefix_sums(const PassLayout &layout) {
  return std::make_unique<PrefixSums>(layout);
}

} // namespace davit::cpu::formula
