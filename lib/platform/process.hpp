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

// Windows ends a process by killing the other threads wherever they are, and then lets each DLL
// clean up, the driver perhaps first. From then on nothing may be waited for, and no driver called.
#if defined(_WIN32)
bool are_other_threads_killed() noexcept;
#else
constexpr bool are_other_threads_killed() noexcept { return false; }
#endif

// The system's number for the calling thread.
int64_t thread_id() noexcept;

// Has `function(value)` called when the calling thread ends. Unlike a thread-local destructor it
// does not run when the process exits. One function serves the whole library. It must neither wait
// for another thread nor call the driver: on Windows it runs under the loader's lock.
void at_thread_end(void (*function)(void *), void *value) noexcept;

} // namespace davit::platform
