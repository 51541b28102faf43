#pragma once

#include <cstddef>
#include <cstdint>

namespace davit::platform {

// memcpy past the caches, for data that a device reads next: it would otherwise have to pull each
// line out of this core. Call finish_streaming() before telling the device.
void streaming_copy(std::byte *destination, const std::byte *source, int64_t bytes) noexcept;
void finish_streaming() noexcept;

} // namespace davit::platform
