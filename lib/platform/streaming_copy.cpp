#include "platform/streaming_copy.hpp"

#include <cstring>

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

namespace davit::platform {

void streaming_copy(std::byte *destination, const std::byte *source, int64_t bytes) noexcept {
  int64_t done = 0;
#if defined(__x86_64__)
  constexpr int64_t line = 64;
  if (reinterpret_cast<uintptr_t>(destination) % line == 0) {
    for (; done + line <= bytes; done += line) {
      const auto *from = reinterpret_cast<const __m128i *>(source + done);
      auto *to = reinterpret_cast<__m128i *>(destination + done);
      if (done + 32 * line < bytes) __builtin_prefetch(source + done + 32 * line, 0, 2);
      for (int part = 0; part < 4; ++part)
        _mm_stream_si128(to + part, _mm_loadu_si128(from + part));
    }
  }
#endif
  std::memcpy(destination + done, source + done, bytes - done);
}

void finish_streaming() noexcept {
#if defined(__x86_64__)
  _mm_sfence();
#endif
}

} // namespace davit::platform
