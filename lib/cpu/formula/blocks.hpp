// How a pass's elements are cut into blocks.
//
// A block is rows of columns, and its lanes hold one row after another with no gaps. Each of those
// two sides is several axes taken as one. It may hold only part of its last axis, so a side at the
// edge is a prefix of a whole one. What is left of the axes is the grid, whose points are blocks.
#pragma once

#include "core/layout/pass_plan.hpp"
#include "cpu/formula/kernels.hpp"

#include <optional>

namespace davit::cpu::formula {

constexpr size_t whole_groups(size_t lanes) {
  return (lanes + group_lanes - 1) / group_lanes * group_lanes;
}

struct Axis {
  int64_t extent;
  bool is_reduced;
  // For each operand, in bytes, or for a counter in its own units. They wrap.
  std::vector<uint64_t> strides;
};

struct Side {
  // Innermost first.
  std::vector<Axis> axes;
  size_t count = 1;
  size_t count_at_edge = 1;
  // The axis of the grid that steps through the parts of the last axis, if it has parts.
  int grid_axis = -1;

  // The distance between neighbours, if it is the same throughout.
  std::optional<int64_t> even_stride(int operand) const;
  std::vector<int64_t> offsets(int operand) const;
};

struct Shape {
  size_t columns;
  size_t rows;
  // Their product.
  size_t count;
};

struct Blocks {
  Blocks(const Pass &pass, const PassLayout &layout);

  size_t lanes() const { return columns.count * rows.count; }
  // Whether the lanes of every block are a prefix of those of a whole one.
  bool are_prefixes() const { return rows.count == 1 || columns.count == columns.count_at_edge; }
  bool moves(int operand) const;

  Side columns;
  Side rows;
  // Innermost first. The reduced axes come before the others.
  std::vector<Axis> grid;
  int64_t count = 1;
  // In all the blocks.
  int64_t elements = 1;

  // In a reduction, either each column has a result of its own and the rows are reduced, or the
  // whole block goes to one result. This many blocks in a row go to the same results.
  bool keeps_columns = false;
  int64_t per_result = 1;
};

} // namespace davit::cpu::formula
