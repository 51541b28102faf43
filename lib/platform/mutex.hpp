#pragma once

#include <mutex>

namespace davit::platform {

#if defined(_WIN32)
// MinGW's std::mutex cannot be constinit, and its destructor would run while the process exits.
class Mutex {
public:
  constexpr Mutex() noexcept = default;
  Mutex(const Mutex &) = delete;
  Mutex &operator=(const Mutex &) = delete;

  void lock() noexcept;
  void unlock() noexcept;

private:
  // An SRWLOCK.
  void *state_ = nullptr;
};
#else
using Mutex = std::mutex;
#endif

} // namespace davit::platform
