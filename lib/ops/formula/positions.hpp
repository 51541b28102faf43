// Where in its stream each draw starts.
//
// A draw of 32-bit elements moves its generator on by their count. One of 64-bit elements first
// moves it up to an even position. Any run of draws, in any loops, comes to one Advance of that
// form. So the host claims it in one step, and a position in a loop follows from the turn alone.
#pragma once

#include "ops/formula/graph.hpp"

namespace davit::formula {

// By `before` words. Then, unless `after` is no_node, up to an even position and on by `after`
// words. Both are u64 nodes that the host knows.
struct Advance {
  NodeId before = no_node;
  NodeId after = no_node;

  bool operator==(const Advance &) const = default;
};

class Positions {
public:
  struct Cursor {
    // Where the generator stands as the innermost turn starts, or else the formula.
    NodeId base;
    Advance since;
  };
  // By the first argument that is the generator.
  using Cursors = std::map<int32_t, Cursor>;

  explicit Positions(Graph &graph);

  Cursors cursors;

  // Gives the index in the stream of the first of `count` elements.
  NodeId draw(int32_t generator, NodeId count, bool is_wide);

  // `outside` is from before the loop. `each` is from the end of a turn, or empty for a first
  // guess that a turn draws nothing.
  void start_turn(const Cursors &outside, const Cursors &each, NodeId turn);
  // At the end of the turn, whether it took what was guessed.
  bool matches(const Cursors &each) const;
  void end_loop(const Cursors &outside, NodeId count);

private:
  NodeId number(uint64_t value) { return graph_.constant(ValueType::u64, value); }
  NodeId exactly(Op op, NodeId a, NodeId b);
  NodeId even(NodeId words);
  NodeId moved(NodeId position, const Advance &advance);
  Advance joined(const Advance &first, const Advance &second);
  // From one turn's even position to the next's.
  NodeId period_of(const Advance &each);

  Graph &graph_;
};

} // namespace davit::formula
