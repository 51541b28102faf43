// Deferred work. Nothing runs until a call waits or polls for it, and then only what that call
// depends on. So work that has run is work that the host may know to be done, and a conflict with
// any that has not is a race, whatever the timing of a real GPU would have been.
#pragma once

#include "model.hpp"

namespace stand_in {

struct Touch {
  // Null for memory that the driver does not know.
  Allocation *allocation;
  std::size_t offset;
  std::size_t size;
  bool writes;
};

// Queues an action, aborting if what it touches races with another stream. In a capture the action
// only counts as a node.
void enqueue(const std::shared_ptr<Stream> &stream, std::function<void()> action,
             const std::vector<Touch> &touches = {}, Gate gate = Gate::open);

void join(Clock &into, const Clock &other);
Clock end_of(const Stream &stream);
Clock end_of(const Context &context);

bool is_reached(const Clock &clock);
// Counts as a blocking call, and gets past any gate.
void wait_for(const Clock &clock);
// Says no the first time, so that neither answer goes untested, and then lets the work finish.
bool poll(const Clock &clock, int &polls);

void open_held_gates();
// Aborts if queued work still touches it.
void check_idle(const Allocation &allocation);

} // namespace stand_in
