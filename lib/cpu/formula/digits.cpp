// Compiled once per instruction set, so it calls no inline function that is not forced.
#include "cpu/formula/digits.hpp"

namespace davit::cpu::formula::DAVIT_SIMD_LEVEL {
namespace {

// Few enough that no digit nears 2^62, even when lanes are joined or merged.
constexpr size_t terms_between_carries = size_t{1} << 19U;
// The digits that one sweep cuts. More would not fit the registers.
constexpr int sweep_rows = vector_bytes == 64 ? 8 : 4;
// Fewer if more must follow, since a lone large term may be all that needs them.
constexpr int first_rows = 4;
// Past this many, it is quicker to add each term by itself.
constexpr int most_swept_rows = 3 * lanes64;

// a - b. Some processors multiply in units of their own, which would otherwise stand idle.
DAVIT_NUMERIC F64s difference(F64s a, F64s b, F64s minus_one) {
  if constexpr (vector_bytes == 16) return a - b;
  return fused(b, minus_one, a);
}

enum class Sweep : uint8_t {
  // Nothing is left of the terms.
  last,
  // What is left goes to the scratch.
  partial,
  // The same for the rows above last_plain_row, which are cut from terms that are scaled down.
  huge,
};

template <int Rows, Sweep Kind>
struct Cutter {
  F64s rounders[Rows];
  F64s minus_one;
  const std::byte *terms;
  uint64_t ahead;
  double *scratch;

  // Each cut waits for the one before it, so several terms are cut side by side.
  template <size_t Count>
  DAVIT_NUMERIC void cut(U64s (&digits)[Rows], size_t first, size_t step) const {
    F64s rest[Count];
    for (size_t i = 0; i < Count; ++i) {
      const std::byte *const term = terms + ((first + (i * step)) * sizeof(double));
      prefetch(term, ahead);
      rest[i] = load<F64s>(term);
      if constexpr (Kind == Sweep::huge) rest[i] = (is_huge(rest[i]) ? rest[i] : F64s{}) * 0x1p-128;
    }
#pragma GCC unroll 8
    for (int k = 0; k < Rows; ++k) {
      for (F64s &term : rest) {
        const F64s rounded = term + rounders[k];
        digits[k] += bits_of(rounded);
        term = difference(term, rounded - rounders[k], minus_one);
        // Stops GCC from undoing the interleaving.
        if (k + 1 < Rows) term = numeric::opaque(term);
      }
    }
    for (size_t i = 0; Kind != Sweep::last && i < Count; ++i) {
      const size_t at = first + (i * step);
      const auto term = load<F64s>(terms + (at * sizeof(double)));
      store(scratch + at,
            Kind == Sweep::huge ? (is_huge(term) ? rest[i] * 0x1p128 : term) : rest[i]);
    }
  }

  static DAVIT_NUMERIC auto is_huge(F64s term) { return magnitude(term) >= 0x1p900; }
};

template <int Rows, Sweep Kind>
[[gnu::noinline]] void sweep(const Totals &totals, int top_row, const std::byte *terms,
                             size_t lanes, size_t rows) {
  constexpr size_t together = 4;
  const bool is_scratch = terms == reinterpret_cast<std::byte *>(totals.scratch);
  Cutter<Rows, Kind> cutter{
      {}, numeric::opaque(F64s{} - 1), terms, is_scratch ? 0 : totals.ahead, totals.scratch};
  u64 excess[Rows];
  for (int k = 0; k < Rows; ++k) {
    const U64s rounder = rounder_bits(top_row - k - (Kind == Sweep::huge ? 4 : 0));
    cutter.rounders[k] = bit_cast<F64s>(rounder);
    excess[k] = rounder[0] * rows;
  }
  uint64_t *const top_digits = row_of(totals, top_row);
  const size_t pitch = totals.pitch;
  for (size_t lane = 0; lane < lanes; lane += lanes64) {
    U64s digits[Rows];
    for (int k = 0; k < Rows; ++k)
      digits[k] = load<U64s>(top_digits + lane - (k * pitch)) - excess[k];
    size_t row = 0;
    for (; row + together <= rows; row += together)
      cutter.template cut<together>(digits, (row * lanes) + lane, lanes);
    for (; row < rows; ++row) cutter.template cut<1>(digits, (row * lanes) + lane, lanes);
    for (int k = 0; k < Rows; ++k) store(top_digits + lane - (k * pitch), digits[k]);
  }
}

template <int Rows = 1>
DAVIT_NUMERIC void last_sweep(const Totals &totals, int top, int bottom, const std::byte *terms,
                              size_t lanes, size_t rows) {
  if constexpr (Rows < sweep_rows)
    if (top - bottom >= Rows) return last_sweep<Rows + 1>(totals, top, bottom, terms, lanes, rows);
  sweep<Rows, Sweep::last>(totals, top, terms, lanes, rows);
}

// Notes the infinities and NaNs, and copies the terms to the scratch with zeros in their place.
void set_specials_aside(Totals &totals, const std::byte *terms, size_t lanes, size_t rows) {
  use_specials(totals);
  constexpr double infinity = __builtin_inf();
  uint64_t *const specials = row_of(totals, specials_row);
  double *const scratch = totals.scratch;
  for (size_t lane = 0; lane < lanes; lane += lanes64) {
    auto seen = load<U64s>(specials + lane);
    for (size_t at = lane; at < rows * lanes; at += lanes) {
      const auto term = load<F64s>(terms + (at * sizeof(double)));
      seen = term != term ? seen | u64{saw_nan} : seen; // NOLINT(misc-redundant-expression)
      seen = term == infinity ? seen | u64{saw_positive_infinity} : seen;
      seen = term == -infinity ? seen | u64{saw_negative_infinity} : seen;
      store(scratch + at, magnitude(term) < infinity ? term : F64s{});
    }
    store(specials + lane, seen);
  }
}

// For finite terms. Uses the two rows above that of a term's last bit.
void add_singly(const Totals &totals, const std::byte *terms, size_t lanes, size_t rows) {
  const size_t pitch = totals.pitch;
  uint64_t *const words = totals.words;
  for (size_t row = 0; row < rows; ++row) {
    for (size_t lane = 0; lane < lanes; ++lane, terms += sizeof(double)) {
      const auto bits = load<u64>(terms);
      if (bits << 1U == 0) continue;
      const u64 place = greater<u64>(bits << 1U >> 53U, 1) - 1;
      const auto size = static_cast<i64>((bits << 1U >> 1U) - (place << 52U));
      const i64 amount = bits >> 63U != 0 ? -size : size;
      const i64 upper = amount >> (32 - (place % 32));
      uint64_t *const digit = words + (place / 32 * pitch) + lane;
      digit[0] += static_cast<u32>(static_cast<u64>(amount) << (place % 32));
      digit[pitch] += static_cast<u32>(upper);
      digit[2 * pitch] += upper >> 32;
    }
  }
}

} // namespace

void pass_carries(Totals &totals) {
  totals.digit_terms = 0;
  if (totals.low == totals.high) return;
  const int low = totals.low;
  const int top = lesser(totals.high, digit_rows - 1);
  const bool has_grown = top == totals.high;
  use_rows(totals, low, top + 1);
  using I64s = Vector<i64>;
  const size_t pitch = totals.pitch;
  I64s any_top{};
  for (size_t lane = 0, lanes = totals.lanes; lane < lanes; lane += lanes64) {
    uint64_t *digits = row_of(totals, low) + lane;
    I64s carry{};
    for (int row = low; row < top; ++row, digits += pitch) {
      const I64s raised = load<I64s>(digits) + carry + 0x80000000;
      store(digits, (raised & 0xFFFFFFFF) - 0x80000000);
      carry = raised >> 32;
    }
    store(digits, load<I64s>(digits) + carry);
    any_top |= carry;
  }
  if (has_grown && !any_lane(any_top != 0)) --totals.high;
}

void add_to_digits(Totals &totals, const std::byte *terms, size_t lanes, size_t rows,
                   int precision) {
  if (totals.digit_terms >= terms_between_carries) pass_carries(totals);
  totals.digit_terms += rows;
  // Each turn looks at what is left, so rows that no term reaches are skipped.
  for (int sweeps = 0;; terms = reinterpret_cast<const std::byte *>(totals.scratch)) {
    const Exponents exponents = exponents_of<double>(terms, lanes * rows);
    if (exponents.are_all_zero()) return;
    if (exponents.top == 2047) {
      set_specials_aside(totals, terms, lanes, rows);
      continue;
    }
    const int top = (exponents.top + 51) / 32;
    const int bottom = (exponents.bottom + 52 - precision) / 32;
    if (top > last_plain_row) {
      use_rows(totals, last_plain_row + 1, last_plain_row + 3);
      sweep<2, Sweep::huge>(totals, last_plain_row + 2, terms, lanes, rows);
    } else if (top - bottom < sweep_rows) {
      use_rows(totals, bottom, top + 1);
      return last_sweep(totals, top, bottom, terms, lanes, rows);
    } else if (sweeps++ > 0 && top - bottom >= most_swept_rows) {
      use_rows(totals, (exponents.bottom - 1) / 32, top + 2);
      return add_singly(totals, terms, lanes, rows);
    } else {
      use_rows(totals, top + 1 - first_rows, top + 1);
      sweep<first_rows, Sweep::partial>(totals, top, terms, lanes, rows);
    }
  }
}

} // namespace davit::cpu::formula::DAVIT_SIMD_LEVEL
