// A finished recording of Davit's own, ready to be launched.
//
// All of a launch's draws from one generator are claimed at once, on the host. On the CPU its
// commands then run in turn. On a GPU they are nodes of the driver's graphs, of which there is just
// one unless a command cannot be a node: that runs directly, between two of them.
#pragma once

#include "ops/graph/dependencies.hpp"

namespace davit {

struct RecordedEntry {
  // Null for an event, or for a wait.
  std::unique_ptr<Command> command;
  std::vector<BlockUse> uses;
  StreamKey stream;
  // The place of the event that is waited for.
  std::optional<size_t> awaited;
};

class Replay {
public:
  // The context and the entries must outlive it.
  Replay(Context &context, std::span<const RecordedEntry> entries);

  // How much of the context's default memory build() needs.
  int64_t record_bytes() const noexcept;
  // `records` is null if it needs none, and must outlive this.
  void build(Block *records);
  // One thread at a time.
  void launch(Stream *stream);

private:
  // Where one of a command's draws lies among all of the graph's.
  struct Share {
    size_t generator;
    DrawnWords earlier;
  };
  // A driver's graph, or else an entry.
  struct Part {
    std::unique_ptr<DriverGraph> graph;
    size_t entry = 0;
  };

  bool is_node(size_t entry) const noexcept;
  // Gives the first entry that it has left out.
  size_t build_part(size_t first);
  ClaimRecord *record_of(size_t generator) const noexcept;
  void run(Queue &queue);
  void record_again(Stream *stream);

  Context &context_;
  Graphs *const graphs_;
  const std::span<const RecordedEntry> entries_;
  // For each entry.
  std::vector<std::vector<Share>> shares_;
  // All that each generator gives, and whether nodes draw from it.
  std::vector<Draw> draws_;
  std::vector<bool> needs_record_;
  std::vector<BlockUse> uses_;
  Block *records_ = nullptr;
  Kept kept_;
  std::vector<Command *> waited_for_;
  std::vector<Part> parts_;
};

} // namespace davit
