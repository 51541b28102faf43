// Worker threads for large CPU work. They start on first need, with signals blocked and the default
// floating-point state, and a forked child starts its own.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace davit::platform {

inline constexpr int max_threads = 1024;

// How many threads, the caller's included, may share one job.
int thread_count() noexcept;
// 0 restores the default.
void set_thread_count(int count) noexcept;
// The value of DAVIT_THREADS if it would be in force but is no valid count.
std::optional<std::string> rejected_thread_setting();

void run_tasks(int64_t count, int threads, void (*task)(const void *, int64_t), const void *state);

// Runs task(0) to task(count - 1), in no fixed order, on the caller and whichever workers are free:
// tasks must not wait for each other. If one throws, those not yet started are skipped and the
// exception reaches the caller.
template <class Task>
void parallel_for(int64_t count, const Task &task, int threads = max_threads) {
  run_tasks(
      count, threads,
      [](const void *state, int64_t index) { (*static_cast<const Task *>(state))(index); }, &task);
}

} // namespace davit::platform
