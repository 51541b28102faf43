#include "ops/sparse/indices.hpp"

#include "core/error.hpp"
#include "ops/copy.hpp"
#include "ops/view.hpp"

#include <cstring>
#include <utility>

namespace davit {
namespace {

// Gives an axis's numbers in turn, holding only one piece of them on the host.
class Reader {
public:
  Reader(const SparseAxis &axis, Stream *stream) noexcept
      : axis(axis), stream_(stream), width_(axis.tensor->layout.dtype.bytes()) {}

  const SparseAxis &axis;

  int64_t next() {
    if (used_ == std::ssize(piece_)) read_piece();
    last_ = width_ == sizeof(int32_t) ? load<int32_t>() : load<int64_t>();
    used_ += width_;
    ++count_;
    return last_;
  }

  // "columns[3] is 7", of the number last given.
  std::string last() const { return text(axis.name, "[", count_ - 1, "] is ", last_); }

private:
  static constexpr int64_t piece_bytes = int64_t{8} << 20;

  template <class Index>
  Index load() const noexcept {
    Index index = 0;
    std::memcpy(&index, piece_.data() + used_, sizeof index);
    return index;
  }

  void read_piece() {
    const int64_t length = std::min(piece_bytes / width_, axis.tensor->layout.count() - count_);
    piece_.resize(length * width_);
    read_tensor(*slice(*axis.tensor, 0, count_, count_ + length, 1), piece_.data(), length * width_,
                stream_);
    used_ = 0;
  }

  Stream *stream_;
  int64_t width_;
  std::vector<std::byte> piece_;
  int64_t used_ = 0;
  int64_t count_ = 0;
  int64_t last_ = 0;
};

int64_t next_index(Reader &reader, int64_t base) {
  const int64_t index = reader.next();
  if (index < base || index - base >= reader.axis.extent)
    fail(DAVIT_ERROR_OUT_OF_RANGE, reader.last(), ", but ", reader.axis.extent_name, " is ",
         reader.axis.extent, " and index_base is ", base);
  return index;
}

void check_compressed(const Sparse &sparse, Reader offsets, Reader indices, bool must_be_sorted) {
  const int64_t limit = sparse.base + sparse.entry_count();
  int64_t start = offsets.next();
  if (start != sparse.base)
    fail(DAVIT_ERROR_INVALID_ARGUMENT, offsets.last(), ", but must be index_base, ", sparse.base);
  for (int64_t line = 0; line < offsets.axis.extent; ++line) {
    const int64_t end = offsets.next();
    if (end < start || end > limit)
      fail(DAVIT_ERROR_INVALID_ARGUMENT, offsets.last(), ", but must be from ", start,
           ", the offset before it, to ", limit, ", the end of the entries");
    for (int64_t previous = -1; start < end; ++start) {
      const int64_t index = next_index(indices, sparse.base);
      if (must_be_sorted && index <= previous)
        fail(DAVIT_ERROR_INVALID_ARGUMENT, indices.last(), ", but must be above ", previous,
             ", the index before it, to be sorted with no repeats");
      previous = index;
    }
  }
  if (start != limit)
    fail(DAVIT_ERROR_INVALID_ARGUMENT, offsets.last(), ", but the last offset must be ", limit,
         ", the end of the entries");
}

void check_coordinates(const Sparse &sparse, bool must_be_sorted, Stream *stream) {
  Reader rows(sparse.rows, stream);
  std::optional<Reader> columns;
  if (sparse.columns.tensor) columns.emplace(sparse.columns, stream);
  std::pair<int64_t, int64_t> previous{-1, -1};
  for (int64_t entry = 0; entry < sparse.entry_count(); ++entry) {
    const std::pair<int64_t, int64_t> here{next_index(rows, sparse.base),
                                           columns ? next_index(*columns, sparse.base) : 0};
    if (must_be_sorted && here <= previous)
      fail(DAVIT_ERROR_INVALID_ARGUMENT, rows.last(), columns ? " and " + columns->last() : "",
           ", but must come after the entry before it, to be sorted with no repeats");
    previous = here;
  }
}

} // namespace

void check_indices(const Sparse &sparse, bool must_be_sorted, Stream *stream) {
  if (sparse.rows.is_compressed)
    check_compressed(sparse, {sparse.rows, stream}, {sparse.columns, stream}, must_be_sorted);
  else if (sparse.columns.is_compressed)
    check_compressed(sparse, {sparse.columns, stream}, {sparse.rows, stream}, must_be_sorted);
  else
    check_coordinates(sparse, must_be_sorted, stream);
}

void require_narrowable(const Sparse &sparse, Stream *stream) {
  constexpr const char *too_wide = ", which does not fit in the int32 indices asked for";
  for (const SparseAxis *axis : sparse.axes())
    if (!std::in_range<int32_t>(axis->extent))
      fail(DAVIT_ERROR_OUT_OF_RANGE, axis->extent_name, " is ", axis->extent, too_wide);
  // A shape that fits proves nothing of indices that nobody has checked.
  for (const SparseAxis *axis : sparse.axes()) {
    Reader reader(*axis, stream);
    for (int64_t left = axis->tensor->layout.count(); left > 0; --left)
      if (!std::in_range<int32_t>(reader.next()))
        fail(DAVIT_ERROR_OUT_OF_RANGE, reader.last(), too_wide);
  }
}

} // namespace davit
