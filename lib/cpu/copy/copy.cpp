#include "cpu/copy/copy.hpp"

#include "cpu/copy/run_copier.hpp"
#include "cpu/copy/tiles.hpp"
#include "cpu/copy/walk.hpp"

namespace davit::cpu {
namespace {

// Fewer elements than this are not worth planning tiles for.
constexpr int64_t small_count = 512;
// A run of fewer elements than this is not worth a call, unless they are many bytes.
constexpr int64_t short_run = 16;
constexpr int64_t short_run_bytes = 64;
constexpr int64_t prefetch_bytes = 2048;

void copy_rows(const CopyLayout &layout) {
  const RunCopier copier(layout);
  const CopyAxis &inner = layout.axes[0];
  const auto outer = layout.used_axes().subspan(1);
  // The processor cannot foresee the jump from one short row to the next.
  const int64_t row_bytes = inner.extent * inner.source;
  const int64_t fetched =
      row_bytes <= prefetch_bytes && layout.element_count() >= small_count ? row_bytes : 0;
  share_out(layout, layout.element_count(), [&](int64_t begin, int64_t end) {
    Odometer row(outer, begin / inner.extent);
    Odometer later(outer, fetched > 0 ? begin / inner.extent + prefetch_bytes / fetched : 0);
    for (int64_t column = begin % inner.extent; begin < end; column = 0, row.advance()) {
      if (fetched > 0) {
        for (int64_t at = 0; at < fetched; at += line_bytes)
          __builtin_prefetch(layout.source + later.source() + at);
        later.advance();
      }
      const int64_t length = std::min(inner.extent - column, end - begin);
      copier.copy(layout.destination + row.destination() + column * inner.destination,
                  inner.destination, layout.source + row.source() + column * inner.source,
                  inner.source, length);
      begin += length;
    }
    copier.finish();
  });
}

bool suits_rows(const CopyLayout &layout) {
  if (layout.rank == 1 || layout.element_count() < small_count) return true;
  const CopyAxis &inner = layout.axes[0];
  const bool is_long = inner.extent >= short_run ||
                       (!layout.converts && inner.extent * layout.source_bytes >= short_run_bytes);
  CopyLayout::AxisOrder order{};
  return is_long && (inner.source == 0 || (layout.source_order(order) > 0 && order[0] == 0));
}

// A destination with a gap after every few elements has longer runs along its next axis.
void avoid_short_runs(CopyLayout &layout) {
  constexpr int64_t very_short_run = 4;
  const CopyAxis &inner = layout.axes[0];
  const CopyAxis &next = layout.axes[1];
  if (inner.extent <= very_short_run && next.extent >= short_run &&
      next.destination != inner.destination * inner.extent)
    std::swap(layout.axes[0], layout.axes[1]);
}

void carry_out(CopyLayout &layout) {
  if (suits_rows(layout)) return copy_rows(layout);
  avoid_short_runs(layout);
  copy_tiles(layout);
}

} // namespace

void copy(const CopyPlan &plan) {
  CopyLayout layout(plan, WordAlignment::any);
  carry_out(layout);
}

void fill(const FillPlan &plan) {
  CopyLayout layout(plan, WordAlignment::any);
  carry_out(layout);
}

} // namespace davit::cpu
