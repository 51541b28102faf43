// The kernel of a pass with no reduction.
#include "cuda/formula/body.hpp"
#include "cuda/formula/kernels.hpp"
#include "cuda/formula/scalars.hpp"

#include <bit>

namespace davit::cuda::formula {
namespace {

using enum Width;

// Each block takes the next runs, and neighbouring threads take neighbours among them. If there are
// draws it goes on for several turns, since fetching their keys costs as much as a run does.
void write_plain(const Kernel &kernel) {
  const Reg first = kernel.index("mad.lo", kernel.index_from_u32(kernel.special("%ctaid.x")),
                                 mapping_threads * kernel.layout.runs,
                                 kernel.index_from_u32(kernel.special("%tid.x")));
  const Reg count = kernel.index_parameter(Parameters::run_count);
  kernel.out.line("@!", kernel.is_less(first, count), " ret");
  const std::string head = has_draw(kernel.pass) ? kernel.out.place_loop() : "";
  std::vector<Run> runs;
  for (int run = 0; run < kernel.layout.runs; ++run) {
    if (run > 0 && kernel.layout.rank() == 1 && kernel.layout.has_short_runs) {
      runs.push_back(run_beyond(kernel, runs.back(), mapping_threads * kernel.layout.lanes));
      continue;
    }
    const Reg position = kernel.index("add", first, run * mapping_threads);
    Regs coordinates;
    kernel.place(position, false, coordinates);
    runs.push_back(
        make_run(kernel, coordinates,
                 run == 0 ? kernel.out.constant(predicate, 1) : kernel.is_less(position, count)));
  }
  write_body(kernel, kernel.pass.body, runs, {});
  if (head.empty()) return;
  kernel.advance(first, kernel.index_parameter(Parameters::turn_runs));
  kernel.out.line("@", kernel.is_less(first, count), " bra ", head);
}

// Each block takes a square. It reads the tiled operands into shared memory along their own axis,
// and then works along the first. A row of padding there keeps both ways off each other's banks.
class Tiles {
public:
  explicit Tiles(const Kernel &kernel)
      : kernel_(kernel), out_(kernel.out), side_(kernel.layout.tile_side),
        thread_(kernel.special("%tid.x")) {
    kernel.place(kernel.index_from_u32(kernel.special("%ctaid.x")), false, corner_);
    for (const int axis : {0, kernel.layout.tile_axis})
      corner_[axis] = kernel.index("mul.lo", corner_[axis], side_);
  }

  void write() {
    BodyInputs given;
    for (int operand = 0; operand < std::ssize(kernel_.pass.operands); ++operand)
      given.tiles.push_back(kernel_.layout.steps[operand] == Step::tiled ? fill(operand) : "");
    out_.line("bar.sync 0");

    const int across = side_ / kernel_.layout.lanes;
    const Reg column = out_.compute(b32, "mul.lo.u32", remainder(across), kernel_.layout.lanes);
    const Reg row = quotient(across);
    const std::string head = out_.place_loop();
    std::vector<Run> runs;
    for (int run = 0; run < kernel_.layout.runs; ++run) {
      const Spot spot = spot_at(column, row);
      runs.push_back(make_run(kernel_, spot.coordinates, spot.is_inside));
      runs.back().in_tile = spot.in_tile;
      out_.line("add.u32 ", row, ", ", row, ", ", mapping_threads / across);
    }
    write_body(kernel_, kernel_.pass.body, runs, given);
    out_.line("@", out_.compute(predicate, "setp.lt.u32", row, side_), " bra ", head);
  }

private:
  struct Spot {
    Regs coordinates;
    Reg is_inside;
    Reg in_tile;
  };

  Reg remainder(int by) { return out_.compute(b32, "and.b32", thread_, by - 1); }
  Reg quotient(int by) {
    return out_.compute(b32, "shr.u32", thread_, std::countr_zero(static_cast<unsigned>(by)));
  }

  // The column counts along the first axis, and the row along the tile axis.
  Spot spot_at(const Reg &column, const Reg &row) {
    Spot spot{corner_, {}, out_.compute(b32, "mad.lo.u32", column, side_ + 1, row)};
    const auto move = [&](int axis, const Reg &by, int extent_word) {
      spot.coordinates[axis] = kernel_.index("add", corner_[axis], kernel_.index_from_u32(by));
      return kernel_.is_less(spot.coordinates[axis], kernel_.index_parameter(extent_word));
    };
    const Reg is_in_row = move(0, column, Parameters::row_extent);
    spot.is_inside = out_.compute(predicate, "and.pred", is_in_row,
                                  move(kernel_.layout.tile_axis, row, Parameters::tile_extent));
    return spot;
  }

  Reg fill(int operand) {
    const Scalar scalar = kernel_.pass.operands[operand].scalar;
    const int bytes = tile_element_bytes(scalar);
    Reg tile = out_.array(".shared", int64_t{side_} * (side_ + 1) * bytes);
    const Spot first = spot_at(quotient(side_), remainder(side_));
    const Reg start = start_of(kernel_, first.coordinates, operand);
    const Reg stride = kernel_.index_parameter(kernel_.parameters.stride(operand, 0));
    const Reg to_end =
        kernel_.index("sub", kernel_.index_parameter(Parameters::row_extent), first.coordinates[0]);
    const Reg left = out_.select(kernel_.index_width(), first.is_inside, to_end, "0");
    const int leap = mapping_threads / side_;
    Regs raw;
    for (int column = 0; column < side_; column += leap) {
      const Reg address = kernel_.scaled(stride, int64_t{column} * bytes_of(scalar), start);
      raw.push_back(load_element(out_, scalar, address, kernel_.is_less(text(column), left)));
    }
    const Reg to = out_.compute(b32, "mad.lo.u32", first.in_tile, bytes, tile);
    for (int index = 0; index < std::ssize(raw); ++index)
      out_.line("st.shared.u", 8 * bytes, " [", to, "+", index * leap * (side_ + 1) * bytes, "], ",
                raw[index]);
    return tile;
  }

  const Kernel &kernel_;
  Writer &out_;
  int side_;
  Reg thread_;
  Regs corner_;
};

} // namespace

void write_mapping(const Kernel &kernel) {
  if (kernel.layout.tile_side == 0)
    write_plain(kernel);
  else
    Tiles(kernel).write();
  kernel.out.end_kernel(main_kernel, mapping_threads);
}

} // namespace davit::cuda::formula
