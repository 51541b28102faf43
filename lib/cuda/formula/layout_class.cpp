// Chooses how a kernel walks its operands. The figures were tuned on an H100.
#include "cuda/formula/layout_class.hpp"

#include "core/layout/layout.hpp"
#include "cuda/formula/samples.hpp"
#include "cuda/formula/scalars.hpp"

#include <algorithm>
#include <bit>

namespace davit::cuda::formula {
namespace {

constexpr int vector_bytes = 16;
constexpr int most_runs = 8;
constexpr int most_tile_bytes = 40 << 10;

bool is_draw(const Instruction &instruction) {
  return instruction.op >= Op::draw_bits && instruction.op < Op::loop;
}

bool is_in_memory(const PassOperand &operand) { return operand.role != OperandRole::counter; }

// What an instruction adds to a kernel's text for each element.
int64_t lines_of(const Instruction &instruction) {
  constexpr int draw_lines = 40;
  if (instruction.is_uniform) return 0;
  if (instruction.op == Op::sample) return draw_lines + first_attempt_lines(instruction);
  if (is_draw(instruction)) return draw_lines;
  const std::string snippet = snippet_for(instruction);
  return snippet.empty() ? 1 : snippet_lines(snippet);
}

// A search, or a sampler with no attempt 0, loops for one lane at a time. More lanes only slow it.
bool lanes_take_turns(const Instruction &instruction) {
  if (instruction.op != Op::sample) return instruction.op == Op::search;
  return !SampleCode::from(instruction.immediate).traits().has_first_attempt();
}

// The driver's compiler takes about 40 us for each line, so a long body is repeated less.
int most_elements_at_once(const Pass &pass) {
  int64_t lines = 0;
  for (const Instruction &instruction : pass.body) lines += lines_of(instruction);
  const bool draws = has_draw(pass);
  if (lines > 2000) return 1;
  if (lines > 400) return draws ? 4 : 2;
  if (lines > (draws ? 200 : 120) || has_loop(pass) ||
      std::ranges::any_of(pass.body, lanes_take_turns))
    return 4;
  return lines > (draws && pass.reductions.empty() ? 100 : 30) ? 8 : 16;
}

bool needs_64_bits(const Pass &pass, const PassLayout &layout) {
  // Leaves room for the steps that a thread takes past the end.
  constexpr Wide limit = (Wide{1} << 31) - (1 << 26);
  Wide count = 1;
  for (const PassAxis &axis : layout.axes) count = std::min(count * axis.extent, limit);
  for (size_t operand = 0; operand < pass.operands.size(); ++operand) {
    Wide reach = 0;
    for (const PassAxis &axis : layout.axes) {
      const Wide stride = axis.strides[operand];
      reach += std::min((stride < 0 ? -stride : stride) * (axis.extent - 1), limit);
    }
    count = std::max(count, reach);
  }
  return count >= limit;
}

bool is_aligned(const Pass &pass, const PassLayout &layout, size_t operand, int lanes) {
  const int bytes = bytes_of(pass.operands[operand].scalar);
  const int piece = std::min(lanes * bytes, vector_bytes);
  return layout.alignments[operand] >= piece &&
         std::all_of(layout.axes.begin() + 1, layout.axes.end(), [&](const PassAxis &axis) {
           return axis.strides[operand] % (piece / bytes) == 0;
         });
}

// As many as make one vector of the widest element. Fewer, down to 1, if that would leave an
// operand to move in single elements with gaps, since neighbouring threads then take neighbouring
// elements.
int lanes_for(const Pass &pass, const PassLayout &layout, int most) {
  const PassAxis &row = layout.axes[0];
  if (!pass.reductions.empty() && !row.is_reduced) return 1;
  std::vector<size_t> dense;
  int widest = 0;
  for (size_t operand = 0; operand < pass.operands.size(); ++operand) {
    if (!is_in_memory(pass.operands[operand]) || row.strides[operand] != 1) continue;
    dense.push_back(operand);
    widest = std::max(widest, bytes_of(pass.operands[operand].scalar));
  }
  // One Philox block serves four elements.
  if (has_draw(pass)) return std::min(widest == 1 || widest == 2 ? 8 : 4, most);
  int lanes = std::min(widest == 0 ? 1 : vector_bytes / widest, most);
  const auto fits = [&] {
    return (layout.axes.size() == 1 || row.extent % lanes == 0) &&
           std::ranges::all_of(dense,
                               [&](size_t at) { return is_aligned(pass, layout, at, lanes); });
  };
  while (lanes > 1 && !fits()) lanes /= 2;
  return lanes;
}

Step step_of(const Pass &pass, const PassLayout &layout, size_t operand, int lanes) {
  const int64_t stride = layout.axes[0].strides[operand];
  if (stride == 0) return Step::none;
  const bool can_be_vector =
      !is_in_memory(pass.operands[operand]) || is_aligned(pass, layout, operand, lanes);
  return stride == 1 && can_be_vector ? Step::vector : Step::strided;
}

// Tiles pay only if both of their axes are long. Otherwise the first cache does as well.
void choose_tiles(const Pass &pass, const PassLayout &layout, LayoutClass &chosen) {
  constexpr int64_t least_extent = 16;
  const PassAxis &row = layout.axes[0];
  if (!pass.reductions.empty() || row.extent < least_extent) return;
  const auto tile_bytes = [](int side, int bytes) { return side * (side + 1) * bytes; };
  int bytes = 0;
  for (size_t operand = 0; operand < pass.operands.size(); ++operand) {
    const PassOperand &traits = pass.operands[operand];
    if (traits.role != OperandRole::read || std::abs(row.strides[operand]) < least_extent) continue;
    const auto along = std::ranges::find_if(layout.axes, [&](const PassAxis &axis) {
      return std::abs(axis.strides[operand]) == 1 && axis.extent >= least_extent;
    });
    const auto axis = static_cast<int>(along - layout.axes.begin());
    const int more = bytes + tile_element_bytes(traits.scalar);
    if (along == layout.axes.end() || (bytes != 0 && axis != chosen.tile_axis) ||
        tile_bytes(32, more) > most_tile_bytes)
      continue;
    bytes = more;
    chosen.tile_axis = axis;
    chosen.steps[operand] = Step::tiled;
  }
  if (bytes != 0) chosen.tile_side = tile_bytes(64, bytes) <= most_tile_bytes / 2 ? 64 : 32;
}

// Enough that a thread has this many bytes on their way from memory at once.
int runs_for(const Pass &pass, const LayoutClass &chosen, int most) {
  const int wanted = pass.reductions.empty() ? 32 : 64;
  int bytes = 0;
  for (size_t operand = 0; operand < pass.operands.size(); ++operand) {
    const PassOperand &traits = pass.operands[operand];
    const bool is_read = traits.role == OperandRole::read || traits.role == OperandRole::gathered;
    if (is_read && chosen.steps[operand] != Step::none) bytes += bytes_of(traits.scalar);
  }
  const auto elements =
      static_cast<int>(std::bit_ceil(static_cast<unsigned>(wanted / std::max(bytes, 1))));
  int runs = std::clamp(std::min(elements, most) / chosen.lanes, 1, most_runs);
  if (chosen.tile_side != 0)
    runs = std::min(runs, chosen.tile_side * chosen.tile_side / (mapping_threads * chosen.lanes));
  return runs;
}

} // namespace

bool has_loop(const Pass &pass) {
  return std::ranges::find(pass.body, Op::loop, &Instruction::op) != pass.body.end();
}

bool has_draw(const Pass &pass) { return std::ranges::any_of(pass.body, is_draw); }

LayoutClass classify(const Pass &pass, const PassLayout &layout) {
  LayoutClass chosen;
  const int most = most_elements_at_once(pass);
  chosen.is_wide = needs_64_bits(pass, layout);
  chosen.steps.resize(pass.operands.size());
  choose_tiles(pass, layout, chosen);
  chosen.lanes = lanes_for(pass, layout, chosen.tile_side != 0 ? std::min(most, 4) : most);
  // A single row has one kernel for every length.
  chosen.has_short_runs =
      chosen.lanes > 1 && (layout.axes.size() == 1 || layout.axes[0].extent % chosen.lanes != 0);
  for (const PassAxis &axis : layout.axes) chosen.is_reduced.push_back(axis.is_reduced);
  for (size_t operand = 0; operand < pass.operands.size(); ++operand) {
    if (chosen.steps[operand] != Step::tiled)
      chosen.steps[operand] = step_of(pass, layout, operand, chosen.lanes);
    for (const PassAxis &axis : layout.axes) chosen.moves.push_back(axis.strides[operand] != 0);
  }
  chosen.runs = runs_for(pass, chosen, most);
  return chosen;
}

} // namespace davit::cuda::formula
