#include "platform/pages.hpp"

#include <new>
#include <sys/mman.h>

namespace davit::platform {
namespace {

constexpr int64_t huge_page_bytes = int64_t{2} << 20;

bool is_large(int64_t bytes) noexcept { return bytes >= 2 * huge_page_bytes; }

std::align_val_t alignment_for(int64_t bytes) noexcept {
  return static_cast<std::align_val_t>(is_large(bytes) ? huge_page_bytes : 256);
}

} // namespace

void *allocate_pages(int64_t bytes) noexcept {
  void *address = operator new(static_cast<size_t>(bytes), alignment_for(bytes), std::nothrow);
  // First touch of small pages costs more than filling them.
  if (address != nullptr && is_large(bytes))
    madvise(address, static_cast<size_t>(bytes), MADV_HUGEPAGE);
  return address;
}

void free_pages(void *address, int64_t bytes) noexcept {
  operator delete(address, alignment_for(bytes));
}

} // namespace davit::platform
