#include "core/after_call.hpp"

#include "platform/short_lock.hpp"

#include <utility>

namespace davit {
namespace {

constinit thread_local AfterCall *newest = nullptr;

} // namespace

void AfterCall::defer() noexcept { next_ = std::exchange(newest, this); }

void AfterCall::move_all(AfterCall *&from, AfterCall *&to) noexcept {
  AfterCall **end = &from;
  while (*end != nullptr) end = &(*end)->next_;
  *end = to;
  to = std::exchange(from, nullptr);
}

void AfterCall::Relay::collect() noexcept {
  if (newest == nullptr) return;
  const platform::ShortLock lock(this);
  move_all(newest, newest_);
}

AfterCall::Relay::~Relay() { move_all(newest_, newest); }

void AfterCall::run_all() noexcept {
  AfterCall *&queued = newest;
  // The whole list is taken first, or each callback that calls Davit would run the rest inside it.
  while (queued != nullptr) {
    AfterCall *oldest = nullptr;
    while (AfterCall *call = queued) {
      queued = call->next_;
      call->next_ = std::exchange(oldest, call);
    }
    while (AfterCall *call = oldest) {
      oldest = call->next_;
      call->run();
    }
  }
}

} // namespace davit
