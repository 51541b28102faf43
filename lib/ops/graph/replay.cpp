#include "ops/graph/replay.hpp"

#include "ops/submission.hpp"

namespace davit {

Replay::Replay(Context &context, std::span<const RecordedEntry> entries)
    : context_(context), graphs_(context.engine().graphs()), entries_(entries),
      shares_(entries.size()) {
  std::unordered_map<const Block *, size_t> places;
  for (size_t index = 0; index < entries.size(); ++index) {
    if (!entries[index].command) continue;
    for (const BlockUse &use : entries[index].uses) {
      const auto [place, is_new] = places.try_emplace(use.block, uses_.size());
      if (is_new) uses_.push_back(use);
      if (use.access != Access::read) uses_[place->second].access = Access::write;
    }
    for (const Draw &draw : entries[index].command->draws()) {
      const auto is_it = [&](const Draw &known) {
        return known.generator->shares_state_with(*draw.generator);
      };
      const size_t place = std::ranges::find_if(draws_, is_it) - draws_.begin();
      if (place == draws_.size()) draws_.push_back({draw.generator, {}});
      needs_record_.resize(draws_.size());
      if (is_node(index)) needs_record_[place] = true;
      shares_[index].push_back({place, draws_[place].words});
      draws_[place].words = joined(draws_[place].words, draw.words);
    }
  }
}

bool Replay::is_node(size_t entry) const noexcept {
  return graphs_ != nullptr && entries_[entry].command->obstacle() == nullptr;
}

int64_t Replay::record_bytes() const noexcept {
  return graphs_ == nullptr ? 0 : std::ssize(draws_) * int64_t{sizeof(ClaimRecord)};
}

ClaimRecord *Replay::record_of(size_t generator) const noexcept {
  return static_cast<ClaimRecord *>(records_->address) + generator;
}

void Replay::build(Block *records) {
  records_ = records;
  if (records != nullptr) uses_.push_back({records, Access::write});
  for (size_t next = 0; next < entries_.size();) {
    if (!entries_[next].command)
      ++next;
    else if (is_node(next))
      next = build_part(next);
    else
      parts_.push_back({nullptr, next++});
  }
}

// Parts follow each other on one stream, so what came before this one needs no edges.
size_t Replay::build_part(size_t first) {
  std::unique_ptr<DriverGraph> graph = graphs_->create();
  Dependencies dependencies;
  std::map<StreamKey, GraphNodes> last_on;
  std::map<size_t, GraphNodes> events;
  size_t index = first;
  for (; index < entries_.size() && (!entries_[index].command || is_node(index)); ++index) {
    const RecordedEntry &entry = entries_[index];
    GraphNodes &last = last_on[entry.stream];
    if (!entry.command) {
      if (entry.awaited)
        add_nodes(last, events[*entry.awaited]);
      else
        events[index] = last;
      continue;
    }
    std::vector<ReplayedStart> starts;
    for (const auto &[generator, earlier] : shares_[index])
      starts.push_back({record_of(generator), earlier});
    add_nodes(last, dependencies.before(entry.uses, entry.stream));
    last = graph->add(std::move(last), [&](Queue &nodes) {
      entry.command->capture(context_, nodes, starts, kept_);
    });
    dependencies.note(entry.uses, entry.stream, last);
    if (entry.command->is_waited_for()) waited_for_.push_back(entry.command.get());
  }
  graph->finish();
  parts_.push_back({std::move(graph)});
  return index;
}

void Replay::launch(Stream *stream) {
  Submission submission(context_, stream);
  if (submission.is_recorded()) {
    for (const RecordedEntry &entry : entries_)
      if (entry.command) submission.require_recordable(*entry.command);
    // If one fails, the end of the outer submission takes back all.
    record_again(stream);
    return;
  }
  for (const auto &[block, access] : uses_) submission.use(*block, access);
  run(submission.queue());
}

void Replay::record_again(Stream *stream) {
  for (const RecordedEntry &entry : entries_) {
    if (!entry.command) continue;
    Submission submission(context_, stream);
    for (const auto &[block, access] : entry.uses) submission.use(*block, access);
    submission.perform(*entry.command);
  }
}

void Replay::run(Queue &queue) {
  Claims claims(draws_);
  for (size_t generator = 0; generator < draws_.size(); ++generator)
    if (needs_record_[generator])
      graphs_->claim({.record = record_of(generator), .given = claims.starts()[generator]}, queue);
  std::vector<RngState> starts;
  for (const Part &part : parts_) {
    if (part.graph) {
      part.graph->launch(queue);
      continue;
    }
    starts.clear();
    for (const auto &[generator, earlier] : shares_[part.entry])
      earlier.move(starts.emplace_back(claims.starts()[generator]).position);
    entries_[part.entry].command->run(context_, queue, starts);
  }
  if (!waited_for_.empty()) {
    queue.synchronize();
    report_checks(waited_for_);
  }
  claims.keep();
}

} // namespace davit
