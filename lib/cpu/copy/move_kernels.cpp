// Loops that rearrange words without looking at them.
#include "cpu/copy/kernels.hpp"

#include <cstring>
#include <utility>

#ifdef __SSE2__
#include <immintrin.h>
#endif

namespace davit::cpu::DAVIT_SIMD_LEVEL {
namespace {

template <class Element>
using Vector [[gnu::vector_size(16)]] = Element;

template <class Word>
Word load(const char *address) {
  Word word;
  std::memcpy(&word, address, sizeof word);
  return word;
}

template <class Word>
void store(char *address, Word word) {
  std::memcpy(address, &word, sizeof word);
}

// A step that is known at compile time lets the loop be vectorized.
template <class Word, int64_t Step>
void pack(char *__restrict destination, const char *__restrict source, int64_t count) {
  constexpr int64_t size = sizeof(Word);
  for (int64_t i = 0; i < count; ++i)
    store(destination + i * size, load<Word>(source + i * Step * size));
}

template <class Word>
void strided(char *__restrict destination, int64_t destination_stride,
             const char *__restrict source, int64_t source_stride, int64_t count) {
  constexpr int64_t size = sizeof(Word);
  if (destination_stride == size) {
    switch (source_stride) {
    case -size: return pack<Word, -1>(destination, source, count);
    case 0: return pack<Word, 0>(destination, source, count);
    case 2 * size: return pack<Word, 2>(destination, source, count);
    case 3 * size: return pack<Word, 3>(destination, source, count);
    case 4 * size: return pack<Word, 4>(destination, source, count);
    default: break;
    }
  }
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i)
    store(destination + i * destination_stride, load<Word>(source + i * source_stride));
}

template <class Word>
void gather_part(const TileGather &tile, int64_t first_row, int64_t first_column,
                 int64_t end_column) {
  const int64_t *__restrict const offsets = tile.column_offsets;
  for (int64_t row = first_row; row < tile.rows; ++row) {
    char *__restrict const out = tile.buffer + row * tile.pitch;
    const char *__restrict const in = tile.source + tile.row_offsets[row];
#pragma GCC unroll 4
    for (int64_t column = first_column; column < end_column; ++column)
      store(out + column * sizeof(Word), load<Word>(in + offsets[column]));
  }
}

// In strips, so that the source lines in use stay in the first-level cache from row to row.
template <class Word>
void gather(const TileGather &tile) {
  const int64_t strip = tile.rows > 4 ? 32 : tile.columns;
  for (int64_t column = 0; column < tile.columns; column += strip)
    gather_part<Word>(tile, 0, column,
                      column + strip < tile.columns ? column + strip : tile.columns);
}

// Takes elements from `a` and `b` in turn, starting at `First`.
template <size_t First, class Lanes, size_t... Lane>
Lanes zip(Lanes a, Lanes b, std::index_sequence<Lane...> /*lanes*/) {
#ifdef __clang__
  return __builtin_shufflevector(a, b, (First + Lane / 2 + Lane % 2 * sizeof...(Lane))...);
#else
  return __builtin_shuffle(a, b, Lanes{(First + Lane / 2 + Lane % 2 * sizeof...(Lane))...});
#endif
}

// Transposes a square of 16 bytes a side. Wider vectors gain nothing: memory sets the pace.
template <class Word>
[[gnu::always_inline]] inline void transpose_square(char *out, int64_t pitch, const char *in,
                                                    const int64_t *offsets) {
  constexpr size_t side = 16 / sizeof(Word);
  if constexpr (side == 1) {
    store(out, load<Word>(in + offsets[0]));
  } else {
    using Lanes = Vector<Word>;
    Lanes lines[side];
#pragma GCC unroll 16
    for (size_t i = 0; i < side; ++i) lines[i] = load<Lanes>(in + offsets[i]);
#pragma GCC unroll 4
    for (size_t round = 1; round < side; round *= 2) {
      Lanes zipped[side];
#pragma GCC unroll 8
      for (size_t i = 0; i < side / 2; ++i) {
        constexpr auto lanes = std::make_index_sequence<side>();
        zipped[2 * i] = zip<0>(lines[i], lines[i + side / 2], lanes);
        zipped[2 * i + 1] = zip<side / 2>(lines[i], lines[i + side / 2], lanes);
      }
#pragma GCC unroll 16
      for (size_t i = 0; i < side; ++i) lines[i] = zipped[i];
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < side; ++i) store(out + static_cast<int64_t>(i) * pitch, lines[i]);
  }
}

template <class Word>
void transpose(const TileGather &tile) {
  constexpr int64_t size = sizeof(Word);
  constexpr int64_t side = 16 / size;
  constexpr int64_t ahead = side > 4 ? side : 8;
  const auto [buffer, pitch, source, row_offsets, offsets, rows, columns] = tile;
  if (rows < side || columns < side) return gather<Word>(tile);
  // A last square that would stick out is moved back to overlap the one before it.
  for (int64_t next_column = 0; next_column < columns; next_column += side) {
    const int64_t column = next_column + side <= columns ? next_column : columns - side;
    // Columns are too short for the processor to learn to fetch them by itself.
    const int64_t *const later =
        offsets + (column + ahead + side <= columns ? column + ahead : column);
    for (int64_t next_row = 0; next_row < rows; next_row += side) {
      const int64_t row = next_row + side <= rows ? next_row : rows - side;
      if (next_row * size % line_bytes == 0)
        for (int64_t i = 0; i < side; ++i) __builtin_prefetch(source + later[i] + row * size, 0, 2);
      transpose_square<Word>(buffer + row * pitch + column * size, pitch, source + row * size,
                             offsets + column);
    }
  }
}

template <class Word, int64_t Ways>
void interleave_row(char *__restrict out, const char *__restrict in, int64_t stride,
                    int64_t count) {
  constexpr int64_t size = sizeof(Word);
  for (int64_t i = 0; i < count; ++i)
    for (int64_t way = 0; way < Ways; ++way)
      store(out + (i * Ways + way) * size, load<Word>(in + way * stride + i * size));
}

template <class Word>
void interleave(const TileGather &tile, int ways) {
  const auto kernel = ways == 2   ? interleave_row<Word, 2>
                      : ways == 3 ? interleave_row<Word, 3>
                                  : interleave_row<Word, 4>;
  for (int64_t row = 0; row < tile.rows; ++row)
    kernel(tile.buffer + row * tile.pitch, tile.source + tile.row_offsets[row],
           tile.column_offsets[1], tile.columns / ways);
}

void stream(char *destination, const char *source, int64_t bytes) {
#ifdef __SSE2__
  // Whole lines only: part of one would have to be merged in memory.
  const auto head = static_cast<int64_t>(-reinterpret_cast<uintptr_t>(destination) % line_bytes);
  if (bytes >= head + line_bytes) {
    if (head != 0) std::memcpy(destination, source, head);
    destination += head;
    source += head;
    for (bytes -= head; bytes >= line_bytes; bytes -= line_bytes) {
#ifdef __AVX2__
      for (int i = 0; i < 2; ++i, destination += 32, source += 32)
        _mm256_stream_si256(reinterpret_cast<__m256i *>(destination),
                            _mm256_loadu_si256(reinterpret_cast<const __m256i *>(source)));
#else
      for (int i = 0; i < 4; ++i, destination += 16, source += 16)
        _mm_stream_si128(reinterpret_cast<__m128i *>(destination),
                         _mm_loadu_si128(reinterpret_cast<const __m128i *>(source)));
#endif
    }
  }
#endif
  if (bytes != 0) std::memcpy(destination, source, bytes);
}

void finish_streaming() {
#ifdef __SSE2__
  _mm_sfence();
#endif
}

template <class Word>
constexpr MoveKernels kernels_for{strided<Word>,    gather<Word>, transpose<Word>,
                                  interleave<Word>, stream,       finish_streaming};

struct Word128 {
  uint64_t halves[2];
};

} // namespace

const MoveKernels &move_kernels(int word_bytes) {
  switch (word_bytes) {
  case 1: return kernels_for<uint8_t>;
  case 2: return kernels_for<uint16_t>;
  case 4: return kernels_for<uint32_t>;
  case 8: return kernels_for<uint64_t>;
  default: return kernels_for<Word128>;
  }
}

} // namespace davit::cpu::DAVIT_SIMD_LEVEL
