#include "core/base/idle_timer.hpp"

#include "platform/process.hpp"
#include "platform/short_lock.hpp"
#include "platform/threads.hpp"

#include <chrono>
#include <thread>
#include <utility>

namespace davit {
namespace {

using platform::ShortLock;

constexpr std::chrono::milliseconds interval{10};

struct {
  Watched *first = nullptr;
  // The fork generation in which the thread runs, or 0.
  std::atomic<uint32_t> running_in{0};
  std::atomic<const Watched *> checking{nullptr};
} timer;

bool is_running() noexcept {
  return timer.running_in == platform::fork_generation() && !platform::are_other_threads_killed();
}

} // namespace

void Watched::watch() noexcept {
  // A forked child inherits the wish, but not the thread.
  if (is_wanted_.exchange(true) && is_running()) return;
  {
    const ShortLock lock(&timer);
    if (!std::exchange(is_listed_, true)) next_ = std::exchange(timer.first, this);
    if (is_running()) return;
    timer.running_in = platform::fork_generation();
  }
  if (platform::start_thread(run, nullptr)) return;
  // The next call tries again.
  timer.running_in = 0;
  is_wanted_ = false;
}

void Watched::unlist() noexcept {
  if (!std::exchange(is_listed_, false)) return;
  Watched **link = &timer.first;
  while (*link != this) link = &(*link)->next_;
  *link = next_;
}

void Watched::stop_watching() noexcept {
  {
    const ShortLock lock(&timer);
    unlist();
  }
  while (timer.checking == this && is_running()) platform::nap();
}

void Watched::wait_for_check() noexcept {
  while (timer.checking != nullptr && is_running()) platform::nap();
}

// The next one that is due in this round. If there is none, starts another round or ends the last.
Watched *Watched::begin_check(bool &is_last) noexcept {
  const ShortLock lock(&timer);
  Watched *due = timer.first;
  while (due != nullptr && !std::exchange(due->is_due_, false)) due = due->next_;
  timer.checking = due;
  if (due != nullptr) return due;
  for (Watched *each = timer.first; each != nullptr; each = each->next_) each->is_due_ = true;
  is_last = timer.first == nullptr;
  if (is_last) timer.running_in = 0;
  return nullptr;
}

void *Watched::run(void * /*unused*/) noexcept {
  for (bool is_last = false; !is_last;) {
    Watched *due = begin_check(is_last);
    if (due == nullptr) {
      std::this_thread::sleep_for(interval);
      continue;
    }
    due->is_wanted_ = false;
    if (due->check()) continue;
    const ShortLock lock(&timer);
    if (!due->is_wanted_) due->unlist();
  }
  return nullptr;
}

} // namespace davit
