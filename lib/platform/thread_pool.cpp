#include "platform/thread_pool.hpp"

#include "platform/float_state.hpp"
#include "platform/machine.hpp"
#include "platform/process.hpp"

#include <algorithm>
#include <atomic>
#include <cctype>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <memory>
#include <mutex>
#include <pthread.h>

namespace davit::platform {
namespace {

std::atomic<int> chosen_count{0};

// 0 if DAVIT_THREADS is unset or blank, and -1 if it is no valid count.
int count_from_environment() noexcept {
  const char *text = std::getenv("DAVIT_THREADS");
  if (text == nullptr) return 0;
  char *end = nullptr;
  const long count = std::strtol(text, &end, 10);
  while (std::isspace(static_cast<unsigned char>(*end)) != 0) ++end;
  return *end == '\0' && count >= 0 && count <= max_threads ? static_cast<int>(count) : -1;
}

struct Job {
  void (*task)(const void *, int64_t);
  const void *state;
  int64_t count;
  // These three are guarded by the pool's mutex.
  int vacancies;
  int helpers = 0;
  Job *next = nullptr;
  std::atomic<int64_t> taken{0};
  std::atomic<bool> failed{false};
  std::exception_ptr failure{};

  void work() noexcept {
    for (int64_t index = taken++; index < count && !failed; index = taken++) {
      try {
        task(state, index);
      } catch (...) {
        if (!failed.exchange(true)) failure = std::current_exception();
      }
    }
  }
};

class Pool {
public:
  const uint32_t generation = fork_generation();
  // A parent's pool cannot be taken apart in its child, only set aside.
  Pool *inherited = nullptr;

  void run(Job &job) {
    const int wanted = job.vacancies;
    {
      const std::lock_guard lock(mutex_);
      while (workers_ < wanted && start_worker()) ++workers_;
      job.next = jobs_;
      jobs_ = &job;
    }
    wake_.notify_one();
    job.work();

    std::unique_lock lock(mutex_);
    Job **link = &jobs_;
    while (*link != &job) link = &(*link)->next;
    *link = job.next;
    left_.wait(lock, [&] { return job.helpers == 0; });
  }

private:
  bool start_worker() noexcept {
    sigset_t all;
    sigset_t former;
    sigfillset(&all);
    // A mapped file that fails must still reach the host's handler.
    sigdelset(&all, SIGSEGV);
    sigdelset(&all, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    pthread_t thread{};
    const auto serve = [](void *pool) -> void * { static_cast<Pool *>(pool)->serve(); };
    const bool started = pthread_create(&thread, nullptr, serve, this) == 0;
    pthread_sigmask(SIG_SETMASK, &former, nullptr);
    if (started) pthread_detach(thread);
    return started;
  }

  Job *open_job() const noexcept {
    Job *job = jobs_;
    while (job != nullptr && (job->vacancies == 0 || job->taken >= job->count)) job = job->next;
    return job;
  }

  [[noreturn]] void serve() noexcept {
    const FloatGuard default_state;
    std::unique_lock lock(mutex_);
    for (;;) {
      Job *job = nullptr;
      wake_.wait(lock, [&] { return (job = open_job()) != nullptr; });
      --job->vacancies;
      ++job->helpers;
      const bool more = open_job() != nullptr;
      lock.unlock();
      // Workers wake each other in a tree, so that the caller pays for one wake-up only.
      if (more) {
        wake_.notify_one();
        wake_.notify_one();
      }
      job->work();
      lock.lock();
      if (--job->helpers == 0) left_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable wake_;
  std::condition_variable left_;
  Job *jobs_ = nullptr;
  int workers_ = 0;
};

Pool &pool() {
  static std::atomic<Pool *> shared{nullptr};
  Pool *current = shared;
  if (current != nullptr && current->generation == fork_generation()) return *current;
  auto fresh = std::make_unique<Pool>();
  fresh->inherited = current;
  return shared.compare_exchange_strong(current, fresh.get()) ? *fresh.release() : *current;
}

} // namespace

int thread_count() noexcept {
  if (const int chosen = chosen_count; chosen > 0) return chosen;
  const int configured = count_from_environment();
  return configured > 0 ? configured : std::min(usable_cores(), max_threads);
}

void set_thread_count(int count) noexcept { chosen_count = count; }

const char *rejected_thread_setting() noexcept {
  return chosen_count == 0 && count_from_environment() < 0 ? std::getenv("DAVIT_THREADS") : nullptr;
}

void run_tasks(int64_t count, int threads, void (*task)(const void *, int64_t), const void *state) {
  const int64_t useful = std::min<int64_t>(count, threads);
  const int team = useful > 1 ? static_cast<int>(std::min<int64_t>(useful, thread_count())) : 1;
  if (team == 1) {
    for (int64_t index = 0; index < count; ++index) task(state, index);
    return;
  }
  Job job{.task = task, .state = state, .count = count, .vacancies = team - 1};
  pool().run(job);
  if (job.failure) std::rethrow_exception(job.failure);
}

} // namespace davit::platform
