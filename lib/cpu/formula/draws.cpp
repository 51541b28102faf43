// The library's own generator makes runs of consecutive elements. StreamReader finds such runs in
// a block, and each kind of draw says what to make of them.
#include "cpu/formula/draws.hpp"

#include <davit/numeric/random.hpp>

#include <algorithm>
#include <cstring>

namespace davit::cpu::formula {
namespace {

// Elements that are near each other are made together, with those between them.
constexpr size_t window_bytes = 3072;
constexpr uint64_t widest_gap = 32;

// Fills the lanes of a block with the elements that a counter names.
class StreamReader {
public:
  StreamReader(const Place &counter, const Level &level)
      : generate_(level.generate),
        is_consecutive_(even_stride(counter.columns, counter.rows, counter.operand) == 1) {
    if (is_consecutive_) return;
    columns_ = counter.columns.count;
    if (counter.columns.even_stride(counter.operand) == 1 && columns_ >= 2 * widest_gap) {
      row_offsets_ = counter.rows.offsets(counter.operand);
      return;
    }
    const Shape whole{columns_, counter.rows.count, columns_ * counter.rows.count};
    LaneOffsets(counter.columns, counter.rows, counter.operand)
        .for_lanes(whole, [&](size_t lane, int64_t offset) {
          in_order_.push_back({offset, static_cast<uint32_t>(lane / columns_),
                               static_cast<uint32_t>(lane % columns_)});
        });
    std::ranges::sort(in_order_, {}, &Lane::offset);
  }

  // Of the plan, only the kind, the parameters and the stream are read.
  template <class Word>
  void read(const DrawPlan &plan, uint64_t first, const Shape &shape, std::byte *lanes) const {
    if (is_consecutive_) return generate_(plan, first, shape.count, lanes);
    if (row_offsets_.empty()) return read_scattered<Word>(plan, first, shape, lanes);
    for (size_t row = 0; row < shape.rows; ++row)
      generate_(plan, first + row_offsets_[row], shape.columns,
                lanes + (row * shape.columns * sizeof(Word)));
  }

private:
  struct Lane {
    int64_t offset;
    uint32_t row;
    uint32_t column;
  };

  static uint64_t gap(const Lane &from, const Lane &to) {
    return static_cast<uint64_t>(to.offset) - static_cast<uint64_t>(from.offset);
  }

  template <class Word>
  void read_scattered(const DrawPlan &plan, uint64_t first, const Shape &shape,
                      std::byte *lanes) const {
    alignas(64) std::byte window[window_bytes];
    for (auto begin = in_order_.begin(), end = begin; begin != in_order_.end(); begin = end) {
      for (++end; end != in_order_.end() && gap(end[-1], *end) <= widest_gap &&
                  gap(*begin, *end) < window_bytes / sizeof(Word);)
        ++end;
      generate_(plan, first + begin->offset, gap(*begin, end[-1]) + 1, window);
      for (auto lane = begin; lane != end; ++lane)
        if (lane->row < shape.rows && lane->column < shape.columns)
          std::memcpy(lanes + (((lane->row * shape.columns) + lane->column) * sizeof(Word)),
                      window + (gap(*begin, *lane) * sizeof(Word)), sizeof(Word));
    }
  }

  random::Generate *generate_;
  bool is_consecutive_;
  size_t columns_ = 0;
  std::vector<int64_t> row_offsets_;
  std::vector<Lane> in_order_;
};

// One draw over one block. `Word` is u32 or u64.
template <class Word>
struct Draw {
  static constexpr bool is_wide = sizeof(Word) == 8;

  const StreamReader &reader;
  const Shape &shape;
  numeric::StreamId stream;
  // The element of the first lane.
  uint64_t first;
  std::byte *lanes;

  void read(DrawKind kind, const DrawParameters &parameters) const {
    DrawPlan plan; // NOLINT(cppcoreguidelines-pro-type-member-init): the rest is long, and unread.
    plan.kind = kind;
    plan.parameters = parameters;
    plan.stream = stream;
    reader.read<Word>(plan, first, shape, lanes);
  }

  void integers(Word span) const {
    const auto range = numeric::integers_from<Word>(0, span);
    if constexpr (is_wide)
      read(DrawKind::integers_64, {.integers64 = range});
    else
      read(DrawKind::integers_32, {.integers32 = range});
  }

  void bits() const { integers(~Word{0}); }

  // Adding -0 changes nothing, not even a zero's sign.
  void normal() const {
    if constexpr (is_wide)
      read(DrawKind::normal_f64, {.normal64 = {-0.0, 1}});
    else
      read(DrawKind::normal_f32, {.normal32 = {-0.0F, 1}});
  }

  // With a span for each lane.
  void integers(const std::byte *spans, const LaneOffsets &offsets) const {
    bits();
    offsets.for_lanes(shape, [&](size_t lane, int64_t offset) {
      std::byte *const own = lanes + (lane * sizeof(Word));
      const auto span = first_lane<Word>(spans + (lane * sizeof(Word)));
      // No threshold is above the span, so most lanes need no division to find theirs.
      auto attempt = numeric::attempt_integer(first_lane<Word>(own), {0, span, span});
      if (attempt.rejected)
        attempt.value =
            Random(stream.seed, stream.sequence, 0).integer<Word>(first + offset, 0, span);
      std::memcpy(own, &attempt.value, sizeof(Word));
    });
  }
};

numeric::StreamId stream_of(const Instruction &instruction, const Machine &machine) {
  const SampleCode code = SampleCode::from(instruction.immediate);
  const numeric::StreamId given = machine.arguments().streams[code.stream];
  if (instruction.op != Op::sample) return given;
  return numeric::samplers::stream_for(given, code.traits().purpose);
}

// `make(draw, machine, wiring)` fills the draw's lanes.
template <class Word, class Make>
Action action_of(const Instruction &instruction, const Place &counter, const Level &level,
                 Make make) {
  return [reader = StreamReader(counter, level), operand = counter.operand, instruction,
          make = std::move(make)](Machine &machine, const Wiring &wiring, const Shape &shape) {
    const Draw<Word> draw{reader, shape, stream_of(instruction, machine),
                          machine.start(operand) +
                              first_lane<uint64_t>(machine.value(wiring.in[0])),
                          machine.fresh(wiring.out, shape.count, sizeof(Word))};
    make(draw, machine, wiring);
  };
}

template <class Word>
Action draw_of(const Instruction &instruction, Op op, const Place &counter, const Level &level) {
  const auto with = [&](auto make) {
    return action_of<Word>(instruction, counter, level, std::move(make));
  };
  using Own = const Draw<Word>;
  switch (op) {
  case Op::draw_bits: return with([](Own &draw, Machine &, const Wiring &) { draw.bits(); });
  case Op::draw_normal: return with([](Own &draw, Machine &, const Wiring &) { draw.normal(); });
  default:
    return with([offsets = LaneOffsets(counter.columns, counter.rows, counter.operand)](
                    Own &draw, Machine &machine, const Wiring &wiring) {
      const std::byte *const spans = machine.value(wiring.in[1]);
      if (wiring.advance[1] == 0)
        draw.integers(first_lane<Word>(spans));
      else
        draw.integers(spans, offsets);
    });
  }
}

} // namespace

Action draw_action(const Instruction &instruction, Op op, const Place &counter,
                   const Level &level) {
  return is_wide(instruction.type) ? draw_of<numeric::u64>(instruction, op, counter, level)
                                   : draw_of<numeric::u32>(instruction, op, counter, level);
}

Action sample_action(const Instruction &sample, const Place &counter, const Level &level) {
  const SampleCode code = SampleCode::from(sample.immediate);
  return [sample, code, operand = counter.operand,
          kernel = level.sample(code.sampler, sample.type == ValueType::f64),
          offsets = LaneOffsets(counter.columns, counter.rows, counter.operand)](
             Machine &machine, const Wiring &wiring, const Shape &shape) {
    const size_t bytes = is_wide(sample.type) ? 8 : 4;
    std::byte *const out = machine.fresh(wiring.out, shape.count, bytes);
    SampleRun run{};
    run.stream = stream_of(sample, machine);
    run.first = machine.start(operand) + first_lane<uint64_t>(machine.value(wiring.in[0]));
    run.shift = code.is_wide ? 1 : 0;
    offsets.for_runs(shape, [&](size_t lane, const int64_t *own, size_t count) {
      const auto input = [&](size_t index) -> const std::byte * {
        if (wiring.in[index] == no_slot) return nullptr;
        return machine.value(wiring.in[index]) + (wiring.advance[index] != 0 ? lane * bytes : 0);
      };
      run.offsets = own;
      run.count = count;
      run.normals = input(1);
      run.words = input(2);
      for (size_t index = 0; index < std::size(run.parameters); ++index) {
        run.parameters[index] = input(3 + index);
        run.varies[index] = wiring.advance[3 + index] != 0;
      }
      run.out = out + (lane * bytes);
      kernel(run);
    });
  };
}

} // namespace davit::cpu::formula
