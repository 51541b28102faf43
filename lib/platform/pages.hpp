// Host memory for tensors.
#pragma once

#include <cstdint>

namespace davit::platform {

// Aligned to at least 256 bytes, and on huge pages if large. Null if there is none to be had.
void *allocate_pages(int64_t bytes) noexcept;
void free_pages(void *address, int64_t bytes) noexcept;

} // namespace davit::platform
