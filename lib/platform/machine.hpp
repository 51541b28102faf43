// Facts about the host, and its entropy.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace davit::platform {

// The cores that the process may run on.
int usable_cores() noexcept;
std::string processor_name();

int64_t total_memory_bytes() noexcept;
int64_t total_swap_bytes() noexcept;
// What could be allocated without swapping.
int64_t available_memory_bytes() noexcept;

// Fills up to 256 bytes from the system's entropy, or returns false.
[[nodiscard]] bool read_entropy(void *bytes, size_t count) noexcept;

} // namespace davit::platform
