// Where a Submission's work goes when it is not to run now: a Graph of Davit's own, or a Capture
// by another library.
//
// A recording holds every block that its work names. So those addresses stay right for as long as a
// replay can happen, and nothing is allocated or freed in one.
#pragma once

#include "core/context/stream.hpp"
#include "ops/command.hpp"

#include <unordered_map>

namespace davit {

struct BlockUse {
  Block *block;
  Access access;
};

// An event that was recorded into a graph. It stands for a place there, and for no moment.
class RecordedMarker final : public Marker {
public:
  RecordedMarker(uint64_t recording, size_t place, Ref<Marker> captured) noexcept
      : recording(recording), place(place), captured(std::move(captured)) {}

  const uint64_t recording;
  // The first is for a Graph, and the second for a Capture.
  const size_t place;
  const Ref<Marker> captured;

  bool is_done() override { refuse(); }
  void wait() override { refuse(); }
  double seconds_since(Marker & /*start*/) override { refuse(); }
  void *raw() const noexcept override { return captured ? captured->raw() : nullptr; }
  [[noreturn]] static void refuse();
};

class Recording : public Object {
public:
  // False for as long as no work can be recorded, but by a capture that Davit has yet to see.
  static bool are_any() noexcept { return count_.load(std::memory_order_relaxed) > 0; }

  // Keeps are_any() true.
  struct Presence {
    Presence() noexcept { ++count_; }
    ~Presence() { --count_; }
    Presence(const Presence &) = delete;
    Presence &operator=(const Presence &) = delete;
  };

  const uint64_t id;

  Context &context() noexcept override { return *context_; }

  virtual void require_recordable(const Command & /*command*/) const {}
  virtual void add(const Command &command, std::span<const BlockUse> uses, Queue &queue) = 0;
  // Other code is to work on the block in this queue, or has done so.
  virtual void lend(const BlockUse &use, Queue &queue) = 0;
  virtual Ref<Marker> record_event(Queue &queue) = 0;
  // The marker is this recording's.
  virtual void wait_for(const RecordedMarker &marker, Queue &queue) = 0;
  // Real memory, which is ready before any replay. It may be a block that earlier work of this
  // recording has finished with.
  virtual Ref<Block> allocate(davit_memory memory, int64_t bytes) = 0;
  // So that a call which fails can take back what it has added, where that is possible.
  virtual size_t length() const noexcept { return 0; }
  virtual void shorten(size_t /*length*/) noexcept {}

  // For a call that needs its work to run now. `why` is a sentence without its full stop.
  [[noreturn]] static void refuse(std::string_view why = {});

protected:
  explicit Recording(Ref<Context> context);

  // The rest are for one thread at a time.
  void hold(Block &block);
  Ref<Block> allocate_for_replays(davit_memory memory, int64_t bytes, bool may_fence);
  bool is_kind_of_temporaries(davit_memory memory) const;
  // For a block whose users the recording cannot all see.
  void never_reuse(const Block &block) noexcept;
  // For real work that has to be done while recording.
  const Ref<Queue> &side_queue();
  void let_go_of_blocks() noexcept;

private:
  static inline constinit std::atomic<int64_t> count_{0};

  Ref<Context> context_;
  Ref<Queue> side_;
  std::unordered_map<const Block *, Ref<Block>> blocks_;
  // Those that it has allocated, by their bytes, oldest first.
  std::unordered_map<int64_t, std::vector<Block *>> temporaries_;
};

// As Submission::allocate, for a queue that is not being captured, whatever this thread records.
Ref<Block> allocate_aside(Context &context, davit_memory memory, int64_t bytes, Queue &side,
                          bool may_fence);

} // namespace davit
