// Work put off until the current ABI call ends. Foreign callbacks run this way, which keeps them
// outside every lock and gives them the caller's own context and floating-point state.
#pragma once

namespace davit {

class AfterCall {
public:
  // Queues this on the calling thread. It cannot fail, so a destructor may do it.
  void defer() noexcept;
  // Runs what the calling thread has queued, oldest first. Hold no lock.
  static void run_all() noexcept;

protected:
  ~AfterCall() = default;
  // May destroy the object.
  virtual void run() noexcept = 0;

private:
  AfterCall *next_ = nullptr;
};

} // namespace davit
