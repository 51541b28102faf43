// Huge pages take a privilege here that a guest cannot count on.
#include "platform/pages.hpp"

#include <new>

namespace davit::platform {
namespace {

constexpr std::align_val_t alignment{256};

} // namespace

void *allocate_pages(int64_t bytes) noexcept {
  return operator new(static_cast<size_t>(bytes), alignment, std::nothrow);
}

void free_pages(void *address, int64_t /*bytes*/) noexcept { operator delete(address, alignment); }

} // namespace davit::platform
