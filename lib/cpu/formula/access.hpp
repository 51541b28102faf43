// Where the lanes of a block lie in one operand, and the quickest way to move them.
#pragma once

#include "cpu/formula/blocks.hpp"
#include "cpu/formula/level.hpp"

namespace davit::cpu::formula {

// Each lane's distance from the first.
class LaneOffsets {
public:
  LaneOffsets() = default;
  LaneOffsets(const Side &columns, const Side &rows, int operand);

  // Calls `visit(first lane, offsets, count)` for runs of lanes that make up a block. A group past
  // the end of each run's offsets can be read.
  template <class Visit>
  void for_runs(const Shape &shape, const Visit &visit) const {
    if (shape.columns == columns_) return visit(size_t{0}, offsets_.data(), shape.count);
    for (size_t row = 0; row < shape.rows; ++row)
      visit(row * shape.columns, &offsets_[row * columns_], shape.columns);
  }

  // Calls `visit(lane, offset)`.
  template <class Visit>
  void for_lanes(const Shape &shape, const Visit &visit) const {
    for_runs(shape, [&](size_t first, const int64_t *offsets, size_t count) {
      for (size_t i = 0; i < count; ++i) visit(first + i, offsets[i]);
    });
  }

private:
  std::vector<int64_t> offsets_;
  size_t columns_ = 0;
};

// The distance between all neighbouring lanes of any block, if there is one.
std::optional<int64_t> even_stride(const Side &columns, const Side &rows, int operand);

// It touches only the block's own elements. Lanes hold them as they are, unconverted.
class Access {
public:
  Access(const Side &columns, const Side &rows, int operand, int bytes, const Level &level);

  bool is_dense() const { return kind_ == Kind::even && stride_ == bytes_; }

  void read(std::byte *lanes, const std::byte *first, const Shape &shape) const;
  // Applies `convert`, if there is one, to lanes of `lane_bytes`. `spare` has room for its results.
  void write(std::byte *first, const std::byte *lanes, const Shape &shape, ConvertKernel convert,
             int64_t lane_bytes, std::byte *spare) const;

  // The same for a dense block, past the cache. Until `MoveKernels::finish_streaming`, other
  // threads may not see it.
  void stream(std::byte *first, const std::byte *lanes, const Shape &shape, ConvertKernel convert,
              std::byte *spare) const;

private:
  enum class Kind : uint8_t { even, by_rows, transposed, listed };

  void move(std::byte *to, int64_t to_stride, const std::byte *from, int64_t from_stride,
            size_t count) const;

  const MoveKernels *moves_;
  int64_t bytes_;
  Kind kind_ = Kind::listed;
  // Between columns.
  int64_t stride_ = 0;
  std::vector<int64_t> row_offsets_;
  std::vector<int64_t> column_offsets_;
  LaneOffsets lane_offsets_;
};

// Reads each element at an added offset, which counts elements.
class Gather {
public:
  Gather(const Side &columns, const Side &rows, int operand, int bytes);

  // With an offset for each lane.
  void read(std::byte *lanes, const std::byte *first, const std::byte *offsets,
            const Shape &shape) const;
  // With one for each row, if `has_dense_rows`.
  void read_rows(std::byte *lanes, const std::byte *first, const std::byte *offsets,
                 const Shape &shape) const;
  bool has_dense_rows() const { return !row_offsets_.empty(); }

private:
  int64_t bytes_;
  bool stands_still_;
  std::vector<int64_t> row_offsets_;
  LaneOffsets lane_offsets_;
};

} // namespace davit::cpu::formula
