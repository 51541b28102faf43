#include "cpu/formula/actions.hpp"

#include "core/layout/exact_sum.hpp"

#include <algorithm>
#include <cstring>

namespace davit::cpu::formula {
namespace {

// A result this large would not stay in the cache, so it is written without being read first.
constexpr int64_t streaming_total_bytes = int64_t{16} << 20;
constexpr size_t streaming_block_bytes = 1024;

bool is_integer(Scalar scalar) { return scalar >= Scalar::i8 && scalar <= Scalar::u64; }

Scalar without_sign(Scalar scalar) {
  constexpr int distance = static_cast<int>(Scalar::u8) - static_cast<int>(Scalar::i8);
  const bool has_sign = scalar >= Scalar::i8 && scalar <= Scalar::i64;
  return has_sign ? static_cast<Scalar>(static_cast<int>(scalar) + distance) : scalar;
}

bool is_streamed(const Place &place, int64_t total) {
  const int bytes = bytes_of(place.scalar);
  return total >= streaming_total_bytes / bytes &&
         place.columns.count * place.rows.count * bytes >= streaming_block_bytes;
}

void fill_bits(std::byte *lanes, uint64_t bits, bool is_wide) {
  if (is_wide)
    fill_group(lanes, bits);
  else
    fill_group(lanes, static_cast<uint32_t>(bits));
}

} // namespace

std::vector<ConversionStage> conversion_stages(Scalar to, Scalar from, const Level &level) {
  // As is_basic_conversion has it.
  if ((is_integer(to) || to == Scalar::boolean) && (is_integer(from) || from == Scalar::boolean)) {
    to = without_sign(to);
    if (bytes_of(to) <= bytes_of(from)) from = without_sign(from);
  }
  if (to == from) return {};
  const Conversion conversion = level.conversion(to, from);
  if (conversion.second == nullptr) return {{conversion.first, bytes_of(to)}};
  return {{conversion.first, sizeof(float)}, {conversion.second, bytes_of(to)}};
}

Action constant_action(uint64_t bits, bool is_wide) {
  return [=](Machine &machine, const Wiring &wiring, const Shape &) {
    fill_bits(machine.value(wiring.out), bits, is_wide);
  };
}

Action number_action(int index, bool is_wide) {
  return [=](Machine &machine, const Wiring &wiring, const Shape &) {
    fill_bits(machine.value(wiring.out), machine.arguments().numbers[index], is_wide);
  };
}

Action counter_action(const Place &place, bool is_relative, const Level &level) {
  const int operand = place.operand;
  if (even_stride(place.columns, place.rows, operand) == 0)
    return [=](Machine &machine, const Wiring &wiring, const Shape &shape) {
      for (size_t lane = 0; lane < shape.count; lane += group_lanes)
        fill_group(machine.value(wiring.out) + (lane * 8),
                   is_relative ? 0 : machine.start(operand));
    };
  return [operand, is_relative, add = level.operations.operation(Op::add, ValueType::u64),
          offsets = LaneOffsets(place.columns, place.rows, operand)](
             Machine &machine, const Wiring &wiring, const Shape &shape) {
    alignas(64) std::byte start[group_lanes * 8];
    fill_group(start, is_relative ? 0 : machine.start(operand));
    offsets.for_runs(shape, [&](size_t lane, const int64_t *run, size_t count) {
      std::byte *const values[] = {machine.value(wiring.out) + (lane * 8),
                                   reinterpret_cast<std::byte *>(const_cast<int64_t *>(run)),
                                   start};
      static constexpr Wiring sum{0, {1, 2, no_slot}, {group_lanes * 8, 0, 0}};
      add(values, sum, count);
    });
  };
}

Action reduced_action(int reduction) {
  return [=](Machine &machine, const Wiring &wiring, const Shape &) {
    machine.point(wiring.out, machine.reduced[reduction]);
  };
}

Action load_action(const Place &place, bool may_stay_in_place, const Level &level) {
  const int bytes = bytes_of(place.scalar);
  Access access(place.columns, place.rows, place.operand, bytes, level);
  const bool stays = may_stay_in_place && access.is_dense();
  return [access = std::move(access), operand = place.operand, bytes,
          stays](Machine &machine, const Wiring &wiring, const Shape &shape) {
    const std::byte *first = machine.address(operand);
    if (wiring.in[0] != no_slot) first += first_lane<int64_t>(machine.value(wiring.in[0])) * bytes;
    if (stays && shape.count % group_lanes == 0)
      machine.point(wiring.out, first);
    else
      access.read(machine.fresh(wiring.out, shape.count, bytes), first, shape);
  };
}

Action gather_action(Gather gather, int operand, int bytes, bool is_by_rows) {
  return [gather = std::move(gather), operand, bytes,
          is_by_rows](Machine &machine, const Wiring &wiring, const Shape &shape) {
    std::byte *const lanes = machine.fresh(wiring.out, shape.count, bytes);
    if (is_by_rows)
      gather.read_rows(lanes, machine.address(operand), machine.value(wiring.in[0]), shape);
    else
      gather.read(lanes, machine.address(operand), machine.value(wiring.in[0]), shape);
  };
}

Action partial_sums_action(const Place &place, bool is_to_odd) {
  return [offsets = LaneOffsets(place.columns, place.rows, place.operand), operand = place.operand,
          is_to_odd](Machine &machine, const Wiring &wiring, const Shape &shape) {
    std::byte *const lanes = machine.fresh(wiring.out, shape.count, sizeof(double));
    offsets.for_lanes(shape, [&](size_t lane, int64_t offset) {
      const double sum = exact_sum::round_partial_sum(
          reinterpret_cast<const numeric::i64 *>(machine.address(operand) + offset), is_to_odd);
      std::memcpy(lanes + (lane * sizeof sum), &sum, sizeof sum);
    });
  };
}

Action store_action(const Place &place, ValueType type, int64_t total, const Level &level) {
  ConvertKernel convert = nullptr;
  if (place.scalar == Scalar::f32 || place.scalar == Scalar::f64) {
    convert = is_wide(type) ? level.operations.store_f64 : level.operations.store_f32;
  } else {
    const Scalar to = place.scalar == Scalar::boolean ? Scalar::u8 : place.scalar;
    // No type needs two stages from its own value type.
    for (const ConversionStage &stage : conversion_stages(to, scalar_of(type), level))
      convert = stage.kernel;
  }
  const int bytes = bytes_of(place.scalar);
  Access access(place.columns, place.rows, place.operand, bytes, level);
  const bool is_large = access.is_dense() && is_streamed(place, total);
  return [access = std::move(access), is_large, operand = place.operand, convert,
          lane_bytes = is_wide(type) ? 8 : 4](Machine &machine, const Wiring &wiring,
                                              const Shape &shape) {
    // What was just read is in the cache already.
    const auto starts = machine.arguments().starts;
    if (is_large && std::ranges::count(starts, starts[operand]) == 1)
      return access.stream(machine.address(operand), machine.value(wiring.in[0]), shape, convert,
                           machine.value(wiring.out));
    access.write(machine.address(operand), machine.value(wiring.in[0]), shape, convert, lane_bytes,
                 machine.value(wiring.out));
  };
}

Action storing_action(const Place &place, const Instruction &operation, int64_t total,
                      const Level &level) {
  Kernel *const kernel = level.operations.storing(operation.op, operation.type);
  const int bytes = bytes_of(place.scalar);
  if (kernel == nullptr || place.scalar != scalar_of(operation.type) || is_streamed(place, total) ||
      even_stride(place.columns, place.rows, place.operand) != bytes)
    return nullptr;
  return [kernel, bytes, operand = place.operand](Machine &machine, const Wiring &wiring,
                                                  const Shape &shape) {
    // A kernel writes whole groups.
    const bool is_whole = shape.count % group_lanes == 0;
    std::byte *const values[] = {is_whole ? machine.address(operand) : machine.value(wiring.out),
                                 machine.value(wiring.in[0]), machine.value(wiring.in[1])};
    kernel(values, {0, {1, 2}, {wiring.advance[0], wiring.advance[1]}}, shape.count);
    if (!is_whole) std::memcpy(machine.address(operand), values[0], shape.count * bytes);
  };
}

Action check_action(int site, const Level &level) {
  return [site, all = level.operations.all](Machine &machine, const Wiring &wiring,
                                            const Shape &shape) {
    const std::byte *const truths = machine.value(wiring.in[0]);
    if (all(truths, shape.count)) return;
    size_t lane = 0;
    while (first_lane<uint32_t>(truths + (lane * 4)) != 0) ++lane;
    const std::byte *const value =
        machine.value(wiring.in[1]) + (wiring.advance[1] != 0 ? lane * 8 : 0);
    throw FailedCheck({static_cast<uint64_t>(site) + 1, first_lane<int64_t>(value)});
  };
}

Action convert_action(ConvertKernel kernel) {
  return [=](Machine &machine, const Wiring &wiring, const Shape &shape) {
    kernel(reinterpret_cast<char *>(machine.value(wiring.out)),
           reinterpret_cast<const char *>(machine.value(wiring.in[0])),
           static_cast<int64_t>(whole_groups(shape.count)));
  };
}

Action function_action(FunctionKernel *kernel) {
  return [=](Machine &machine, const Wiring &wiring, const Shape &shape) {
    kernel(machine.value(wiring.out), machine.value(wiring.in[0]),
           machine.value(wiring.in[wiring.in[1] != no_slot ? 1 : 0]), whole_groups(shape.count));
  };
}

Action spread_action(bool is_wide, const Level &level) {
  return [is_wide, spread = level.operations.spread](Machine &machine, const Wiring &wiring,
                                                     const Shape &shape) {
    spread(machine.fresh(wiring.out, shape.count, is_wide ? 8 : 4), machine.value(wiring.in[0]),
           shape.columns, shape.rows, is_wide);
  };
}

} // namespace davit::cpu::formula
