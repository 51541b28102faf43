#include "cpu/formula/access.hpp"

#include <cstdlib>
#include <cstring>

namespace davit::cpu::formula {
namespace {

char *chars(std::byte *bytes) { return reinterpret_cast<char *>(bytes); }
const char *chars(const std::byte *bytes) { return reinterpret_cast<const char *>(bytes); }

int64_t offset_at(const std::byte *offsets, size_t lane) {
  int64_t offset = 0;
  std::memcpy(&offset, offsets + (lane * sizeof offset), sizeof offset);
  return offset;
}

// Calls `visit` with the size as a constant.
template <class Visit>
void with_size(int64_t bytes, const Visit &visit) {
  switch (bytes) {
  case 1: return visit(std::integral_constant<int64_t, 1>());
  case 2: return visit(std::integral_constant<int64_t, 2>());
  case 4: return visit(std::integral_constant<int64_t, 4>());
  default: return visit(std::integral_constant<int64_t, 8>());
  }
}

} // namespace

LaneOffsets::LaneOffsets(const Side &columns, const Side &rows, int operand)
    : columns_(columns.count) {
  const std::vector<int64_t> across = columns.offsets(operand);
  offsets_.resize((columns.count * rows.count) + group_lanes);
  int64_t *next = offsets_.data();
  for (const uint64_t row : rows.offsets(operand))
    for (const uint64_t column : across) *next++ = static_cast<int64_t>(row + column);
}

std::optional<int64_t> even_stride(const Side &columns, const Side &rows, int operand) {
  const auto across = columns.even_stride(operand);
  const auto down = rows.even_stride(operand);
  if (rows.count == 1) return across;
  if (columns.count == 1) return down;
  if (!across || !down || (*across != 0 && columns.count != columns.count_at_edge))
    return std::nullopt;
  return static_cast<uint64_t>(*down) == *across * columns.count ? across : std::nullopt;
}

Access::Access(const Side &columns, const Side &rows, int operand, int bytes, const Level &level)
    : moves_(&level.moves(bytes)), bytes_(bytes) {
  if (const auto stride = even_stride(columns, rows, operand)) {
    kind_ = Kind::even;
    stride_ = *stride;
    return;
  }
  const auto across = columns.even_stride(operand);
  const bool is_near = across && std::abs(*across) <= max_ways * bytes_;
  row_offsets_ = rows.offsets(operand);
  if (!is_near && rows.even_stride(operand) == bytes_ && rows.count * bytes >= 16 &&
      columns.count * bytes >= 16) {
    kind_ = Kind::transposed;
    column_offsets_ = columns.offsets(operand);
  } else if (across && columns.count >= group_lanes) {
    kind_ = Kind::by_rows;
    stride_ = *across;
  } else {
    lane_offsets_ = LaneOffsets(columns, rows, operand);
  }
}

void Access::move(std::byte *to, int64_t to_stride, const std::byte *from, int64_t from_stride,
                  size_t count) const {
  if (to_stride == bytes_ && from_stride == bytes_)
    std::memmove(to, from, count * bytes_);
  else if (to != from)
    moves_->strided(chars(to), to_stride, chars(from), from_stride, static_cast<int64_t>(count));
}

void Access::read(std::byte *lanes, const std::byte *first, const Shape &shape) const {
  const auto columns = static_cast<int64_t>(shape.columns);
  switch (kind_) {
  case Kind::even: return move(lanes, bytes_, first, stride_, shape.count);
  case Kind::by_rows:
    for (size_t row = 0; row < shape.rows; ++row)
      move(lanes + (row * columns * bytes_), bytes_, first + row_offsets_[row], stride_, columns);
    return;
  case Kind::transposed:
    return moves_->transpose({chars(lanes), columns * bytes_, chars(first), row_offsets_.data(),
                              column_offsets_.data(), static_cast<int64_t>(shape.rows), columns});
  case Kind::listed:
    return lane_offsets_.for_runs(shape, [&](size_t lane, const int64_t *offsets, size_t count) {
      moves_->gather({chars(lanes + (lane * bytes_)), 0, chars(first), row_offsets_.data(), offsets,
                      1, static_cast<int64_t>(count)});
    });
  }
}

void Access::write(std::byte *first, const std::byte *lanes, const Shape &shape,
                   ConvertKernel convert, int64_t lane_bytes, std::byte *spare) const {
  const auto count = static_cast<int64_t>(shape.count);
  const auto columns = static_cast<int64_t>(shape.columns);
  if (convert != nullptr) {
    if (is_dense()) return convert(chars(first), chars(lanes), count);
    if (kind_ == Kind::by_rows && stride_ == bytes_) {
      for (size_t row = 0; row < shape.rows; ++row)
        convert(chars(first + row_offsets_[row]), chars(lanes + (row * columns * lane_bytes)),
                columns);
      return;
    }
    convert(chars(spare), chars(lanes), count);
    lanes = spare;
  }
  switch (kind_) {
  case Kind::even: return move(first, stride_, lanes, bytes_, shape.count);
  case Kind::by_rows:
    for (size_t row = 0; row < shape.rows; ++row)
      move(first + row_offsets_[row], stride_, lanes + (row * columns * bytes_), bytes_, columns);
    return;
  case Kind::transposed:
    for (int64_t column = 0; column < columns; ++column)
      move(first + column_offsets_[column], bytes_, lanes + (column * bytes_), columns * bytes_,
           shape.rows);
    return;
  case Kind::listed:
    return with_size(bytes_, [&](auto size) {
      lane_offsets_.for_lanes(shape, [=](size_t lane, int64_t offset) {
        std::memcpy(first + offset, lanes + (lane * size), size);
      });
    });
  }
}

void Access::stream(std::byte *first, const std::byte *lanes, const Shape &shape,
                    ConvertKernel convert, std::byte *spare) const {
  const auto count = static_cast<int64_t>(shape.count);
  if (convert != nullptr) convert(chars(spare), chars(lanes), count);
  moves_->stream(chars(first), chars(convert != nullptr ? spare : lanes), count * bytes_);
}

Gather::Gather(const Side &columns, const Side &rows, int operand, int bytes)
    : bytes_(bytes), stands_still_(even_stride(columns, rows, operand) == 0) {
  if (!stands_still_) lane_offsets_ = LaneOffsets(columns, rows, operand);
  if (columns.even_stride(operand) == bytes_) row_offsets_ = rows.offsets(operand);
}

void Gather::read(std::byte *lanes, const std::byte *first, const std::byte *offsets,
                  const Shape &shape) const {
  with_size(bytes_, [&](auto size) {
    const auto fetch = [=](size_t lane, int64_t own) {
      std::memcpy(lanes + (lane * size), first + (own + (offset_at(offsets, lane) * size)), size);
    };
    if (!stands_still_) return lane_offsets_.for_lanes(shape, fetch);
    const size_t count = shape.count;
#pragma GCC unroll 4
    for (size_t lane = 0; lane < count; ++lane) fetch(lane, 0);
  });
}

void Gather::read_rows(std::byte *lanes, const std::byte *first, const std::byte *offsets,
                       const Shape &shape) const {
  const size_t bytes = shape.columns * bytes_;
  for (size_t row = 0; row < shape.rows; ++row)
    std::memcpy(lanes + (row * bytes),
                first + (row_offsets_[row] + (offset_at(offsets, row) * bytes_)), bytes);
}

} // namespace davit::cpu::formula
