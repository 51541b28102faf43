#include "platform/short_lock.hpp"

#include "platform/process.hpp"
#include "platform/threads.hpp"

#include <thread>

namespace davit::platform {

constinit std::array<ShortLock::Entry, ShortLock::table_size> ShortLock::table{};

void ShortLock::wait_for(std::atomic<bool> &held) noexcept {
  for (int64_t attempt = 0;; ++attempt) {
    if (!held.load(std::memory_order_relaxed) && !held.exchange(true, std::memory_order_acquire))
      return;
    // A holder that was killed never lets go.
    if (are_other_threads_killed()) return;
    if (attempt > 400)
      nap();
    else if (attempt > 300)
      std::this_thread::yield();
  }
}

void ShortLock::lock_all() noexcept {
  for (Entry &entry : table) wait_for(entry.held);
}

void ShortLock::unlock_all() noexcept {
  for (Entry &entry : table) entry.held.store(false, std::memory_order_release);
}

} // namespace davit::platform
