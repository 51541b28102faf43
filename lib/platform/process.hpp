// The life of the process and its threads: fork and exit.
#pragma once

#include <atomic>
#include <cstdint>

namespace davit::platform {

namespace detail {
extern std::atomic<uint32_t> fork_generation;
} // namespace detail

// Starts at 1, and is one more in a forked child than in its parent.
inline uint32_t fork_generation() noexcept {
  return detail::fork_generation.load(std::memory_order_relaxed);
}

// The system's number for the calling thread.
int64_t thread_id() noexcept;

// Has `function(value)` called when the calling thread ends. Unlike a thread-local destructor it
// does not run when the process exits. One function serves the whole library.
void at_thread_end(void (*function)(void *), void *value) noexcept;

} // namespace davit::platform
