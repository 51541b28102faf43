// One piece of work, in a form that can run now or be kept for a graph.
//
// An operation makes one on its stack, names its blocks, and gives it to Submission::perform. It
// does not claim its own draws: whoever runs it says where they start.
#pragma once

#include "core/context/context.hpp"
#include "ops/random/generator.hpp"

#include <memory>
#include <memory_resource>
#include <span>

namespace davit {

struct Draw {
  Ref<ops::Generator> generator;
  DrawnWords words;
};

// What must last as long as a graph does.
using Kept = std::vector<Ref<Counted>>;

class Command {
public:
  virtual ~Command() = default;
  Command &operator=(const Command &) = delete;

  // One that owns all that it needs, apart from the blocks that were named.
  virtual std::unique_ptr<Command> copy() const = 0;
  virtual std::span<const Draw> draws() const noexcept { return {}; }
  // `starts` has the state of each draw's generator. If there are checks, it waits for them.
  virtual void run(Context &context, Queue &queue, std::span<const RngState> starts) = 0;

  // The rest are for a driver's graph. This says why it cannot be part of one, if it cannot.
  virtual const char *obstacle() const noexcept { return nullptr; }
  // As run(), with no wait.
  virtual void capture(Context &context, Queue &queue, std::span<const ReplayedStart> /*starts*/,
                       Kept & /*kept*/) {
    run(context, queue, {});
  }
  virtual bool has_checks() const noexcept { return false; }
  // Whether a launch waits for its replay, as the direct call would have waited.
  virtual bool is_waited_for() const noexcept { return has_checks(); }
  // Throws if a check has failed since the last call.
  virtual void report_checks() {}

protected:
  Command() = default;
  Command(const Command &) = default;
};

// Takes the words of some draws, and gives them back at its end unless they are kept.
class Claims {
public:
  explicit Claims(std::span<const Draw> draws);
  ~Claims() { undo(); }
  Claims(const Claims &) = delete;
  Claims &operator=(const Claims &) = delete;

  std::span<const RngState> starts() const noexcept { return starts_; }
  void keep() noexcept { starts_.clear(); }

private:
  void undo() noexcept;

  std::span<const Draw> draws_;
  alignas(RngState) std::array<std::byte, 4 * sizeof(RngState)> bytes_;
  std::pmr::monotonic_buffer_resource room_{bytes_.data(), bytes_.size(),
                                            std::pmr::new_delete_resource()};
  std::pmr::vector<RngState> starts_{&room_};
};

// One run of draws after the other. Refuses a sum that passes 64 bits.
DrawnWords joined(const DrawnWords &first, const DrawnWords &second);

// Throws for the first whose check has failed, and clears all.
void report_checks(std::span<Command *const> commands);

} // namespace davit
