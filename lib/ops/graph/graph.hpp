// What a graph handle refers to. Recording one is only making a list: the driver knows nothing of
// it until the end, so no other code's call can ruin it or be refused because of it.
#pragma once

#include "ops/graph/drawn_generators.hpp"
#include "ops/graph/replay.hpp"
#include "platform/mutex.hpp"

namespace davit {

class Graph final : public Recording {
public:
  static constexpr Kind handle_kind = Kind::graph;

  // Makes one, and has this thread record it.
  static davit_graph begin(Ref<Context> context);
  // The one that this thread is recording, or null.
  static Ref<Graph> being_recorded() noexcept { return are_any() ? find_own() : nullptr; }
  // For a call that no recording of this thread's may hold. `why` is as for refuse().
  static void require_none(std::string_view why = {}) {
    if (being_recorded()) refuse(why);
  }

  // Refuses a block whose values are not there yet: one of this thread's recording's context, or
  // one that awaits a replay.
  static void require_lendable(Block &block);

  explicit Graph(Ref<Context> context) : Recording(std::move(context)) {}

  void end();
  void launch(Stream *stream);
  bool draws_from(const ops::Generator &generator) const noexcept;
  // For one that this thread has made, at a position that running its code again would repeat.
  void note_made(const Ref<ops::Generator> &generator) {
    made_.emplace(generator.get(), generator);
  }
  std::string describe() const override;

  void add(const Command &command, std::span<const BlockUse> uses, Queue &queue) override;
  void lend(const BlockUse &use, Queue &queue) override;
  Ref<Marker> record_event(Queue &queue) override;
  void wait_for(const RecordedMarker &marker, Queue &queue) override;
  Ref<Block> allocate(davit_memory memory, int64_t bytes) override;
  size_t length() const noexcept override { return entries_.size(); }
  void shorten(size_t length) noexcept override { entries_.resize(length); }

private:
  enum class State : uint8_t { recording, ready, discarded };

  static Ref<Graph> find_own() noexcept;

  std::atomic<State> state_{State::recording};
  std::optional<Presence> presence_{std::in_place};
  // Only the recording thread changes these.
  std::vector<RecordedEntry> entries_;
  DrawnGenerators generators_;
  std::unordered_map<const ops::Generator *, Ref<ops::Generator>> made_;
  // What it has allocated. Those that are not temporaries are held, so that no other block can
  // take their address.
  std::unordered_map<const Block *, Ref<Block>> allocated_;
  Ref<Block> records_;
  std::optional<Replay> replay_;
  platform::Mutex launching_;
};

} // namespace davit
