#include "core/layout/copy_layout.hpp"

#include "core/layout/scalar_dtype.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>

namespace davit {
namespace {

constexpr int64_t widest_word = 16;

bool is_integer(Dtype dtype) {
  return dtype == DAVIT_BOOL || dtype.code() == Dtype(DAVIT_INT8).code() ||
         dtype.code() == Dtype(DAVIT_UINT8).code();
}

Dtype without_sign(Dtype dtype) {
  return dtype == DAVIT_BOOL ? dtype : Dtype(Dtype(DAVIT_UINT8).code(), dtype.bits(), 1);
}

Dtype part_of(Dtype complex) { return complex == DAVIT_COMPLEX64 ? DAVIT_FLOAT32 : DAVIT_FLOAT64; }

// The shortest word that repeats to make the value, or the whole value if there is none.
int64_t period_of(const char *value, int64_t bytes) {
  for (int64_t period = 1; period <= widest_word && bytes % period == 0; period *= 2)
    if (std::memcmp(value, value + period, bytes - period) == 0) return period;
  return bytes;
}

uint64_t bits_of(const void *address) { return reinterpret_cast<uintptr_t>(address); }

} // namespace

// Only the axes in use are set.
CopyLayout::CopyLayout(const CopyPlan &plan, WordAlignment alignment)
    : destination(static_cast<char *>(plan.destination)),
      source(static_cast<const char *>(plan.source)) {
  Dtype to_dtype = plan.destination_dtype;
  Dtype from_dtype = plan.source_dtype;
  if (to_dtype != from_dtype && is_integer(to_dtype) && is_integer(from_dtype)) {
    if (to_dtype.bytes() <= from_dtype.bytes()) from_dtype = without_sign(from_dtype);
    to_dtype = without_sign(to_dtype);
  }
  converts = to_dtype != from_dtype;
  if (converts && from_dtype.is_complex()) {
    to_dtype = part_of(to_dtype);
    from_dtype = part_of(from_dtype);
  }
  if (converts) {
    to = scalar_of(to_dtype);
    from = scalar_of(from_dtype);
    destination_bytes = static_cast<int>(to_dtype.bytes());
    source_bytes = static_cast<int>(from_dtype.bytes());
  }

  const int64_t destination_element = plan.destination_dtype.bytes();
  const int64_t source_element = plan.source_dtype.bytes();
  axes[rank++] = {source_element / source_bytes, destination_bytes, source_bytes};
  for (int k = plan.shape.size() - 1; k >= 0; --k)
    if (plan.shape[k] > 1)
      append({plan.shape[k], plan.destination_strides[k] * destination_element,
              plan.source_strides[k] * source_element});
  widen(bits_of(destination) | bits_of(source), alignment);
}

// Likewise.
CopyLayout::CopyLayout(const FillPlan &plan, WordAlignment alignment)
    : destination(static_cast<char *>(plan.destination)),
      source(plan.value != nullptr ? static_cast<const char *>(plan.value) : "") {
  const int64_t period = plan.value != nullptr ? period_of(source, plan.element_bytes) : 1;
  axes[rank++] = {period, 1, 1};
  if (plan.element_bytes > period) append({plan.element_bytes / period, period, 0});
  for (int k = plan.shape.size() - 1; k >= 0; --k)
    if (plan.shape[k] > 1) append({plan.shape[k], plan.strides[k] * plan.element_bytes, 0});
  widen(bits_of(destination), alignment);
}

void CopyLayout::append(CopyAxis axis) {
  CopyAxis &inner = axes[rank - 1];
  // Unsigned, since one step past the end of a view need not fit in 63 bits.
  const auto continues = [&](int64_t stride, int64_t inner_stride) {
    return static_cast<uint64_t>(stride) ==
           static_cast<uint64_t>(inner_stride) * static_cast<uint64_t>(inner.extent);
  };
  if (continues(axis.destination, inner.destination) && continues(axis.source, inner.source))
    inner.extent *= axis.extent;
  else
    axes[rank++] = axis;
}

// On entry the innermost axis is contiguous on both sides, if only because its extent is 1.
void CopyLayout::widen(uint64_t address_bits, WordAlignment alignment) {
  if (!converts) {
    auto bits = static_cast<uint64_t>(axes[0].extent | widest_word);
    if (alignment == WordAlignment::natural) {
      bits |= address_bits;
      for (const CopyAxis &axis : used_axes().subspan(1))
        bits |= static_cast<uint64_t>(axis.destination | axis.source);
    }
    const int shift = std::countr_zero(bits);
    destination_bytes = source_bytes = 1 << shift;
    axes[0] = {axes[0].extent >> shift, destination_bytes, source_bytes};
  }
  if (axes[0].extent == 1 && rank > 1) {
    std::copy(axes.begin() + 1, axes.begin() + rank, axes.begin());
    --rank;
  }
}

int64_t CopyLayout::element_count() const {
  int64_t count = 1;
  for (const CopyAxis &axis : used_axes()) count *= axis.extent;
  return count;
}

int CopyLayout::source_order(AxisOrder &order) const {
  int count = 0;
  for (int k = 0; k < rank; ++k) {
    if (axes[k].source == 0) continue;
    int slot = count++;
    for (; slot > 0 && std::abs(axes[order[slot - 1]].source) > std::abs(axes[k].source); --slot)
      order[slot] = order[slot - 1];
    order[slot] = static_cast<uint8_t>(k);
  }
  return count;
}

} // namespace davit
