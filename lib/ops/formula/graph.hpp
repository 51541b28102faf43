// All the values of a formula for one pattern of types and shapes, each of them once.
//
// The graph is built during a real call, so what the host can work out has its value at hand.
// Whoever lets such a value decide anything asks through decide(), which notes a guard. A later
// call may reuse the graph only if every guard has the same value, and otherwise builds its own. A
// check on numbers is such a decision, so errors arise in one place: while the graph is being
// built.
//
// A node's inputs come before it. A node lies in the innermost loop that it depends on, wherever it
// was written, which hoists what does not change.
#pragma once

#include "ops/formula/host_values.hpp"
#include "ops/formula/view.hpp"

#include <map>
#include <unordered_map>

namespace davit::formula {

using NodeId = int32_t;
using ShapeId = int32_t;
using LoopId = int32_t;
inline constexpr NodeId no_node = no_value;
inline constexpr LoopId no_loop = -1;
// That of no axes.
inline constexpr ShapeId no_axes = 0;

enum class NodeKind : uint8_t {
  // As an Instruction, except that a slot that names an operand names a view here, and a draw's
  // `immediate` is its generator's argument.
  operation,
  // Input(immediate), with the index `slot` and the axis `immediate >> 8`.
  input,
  // Where the generator of argument `slot` stood before the call.
  start,
  // `function` of the inputs, with the detail `slot`.
  function,
  // Its first input, once its second has been checked. If that is false, the third is reported.
  checked,
  // Reducer(slot) of its first input, over spans[immediate].
  reduction,
  // Of loops[slot]. A carry's input is its first value, and that of an `after_loop` is a carry.
  turn,
  carry,
  after_loop,
};

// When a value is known.
enum class Stage : uint8_t { constant, call, claim, pass };

struct NodeKey {
  NodeKind kind = NodeKind::operation;
  Op op = Op::constant;
  ValueType type = ValueType::boolean;
  int32_t slot = 0;
  InputList inputs{};
  uint64_t immediate = 0;
  HostFunction function = nullptr;
  // Codes of extents. Broadcast with those of the inputs, except in a reduction.
  ShapeId shape = no_axes;

  bool operator==(const NodeKey &) const = default;
  bool is(Op wanted) const { return kind == NodeKind::operation && op == wanted; }
};

struct Node : NodeKey {
  Stage stage = Stage::constant;
  // One bit for the depth of each loop that it depends on, and the innermost of those.
  uint32_t loop_depths = 0;
  LoopId loop = no_loop;
  // In the call at hand, if it is known by Stage::call.
  uint64_t value = 0;
};

struct Loop {
  // The loop that it was written in.
  LoopId parent = no_loop;
  int depth = 0;
  // At least 1.
  NodeId count = no_node;
  NodeId turn = no_node;
  // Each carry, and its value in the next turn.
  std::map<NodeId, NodeId> carries{};
  // As a Node's, for the loop as a whole.
  uint32_t outer_depths = 0;
  LoopId outer = no_loop;
};

// What a reduction runs over.
struct Span {
  ShapeId shape;
  // One bit for each reduced axis, counted from the last.
  uint64_t axes;
  bool keeps_axes;

  bool operator==(const Span &) const = default;
};

// A value that is written to memory.
struct Store {
  NodeId node;
  View view;
  ShapeId shape;
};

constexpr bool is_draw(Op op) {
  return op == Op::draw_bits || op == Op::draw_normal || op == Op::draw_integer || op == Op::sample;
}

// They cost as much as draws, and like those are never worked out on the host or in a finish.
constexpr bool is_choice(Op op) { return op == Op::permute || op == Op::search; }

class Graph {
public:
  Graph(const Call &call, Extents &extents);

  const Call &call;
  Extents &extents;
  std::vector<Loop> loops;
  std::vector<View> views;
  std::vector<Span> spans;
  std::vector<NodeId> guards;

  // The reference lasts only until the next node is added.
  const Node &operator[](NodeId id) const { return nodes_[id]; }
  NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
  NodeId add(NodeKey key);

  NodeId constant(ValueType type, uint64_t word);
  // Converted to the type.
  NodeId number(ValueType type, double value);
  NodeId integer(ValueType type, int64_t value);
  NodeId input(ValueType type, Input input, int32_t index, int32_t axis = 0);
  NodeId extent(int64_t code);
  // Of the inputs' own type, or a boolean for a comparison.
  NodeId apply(Op op, NodeId a, NodeId b = no_node, NodeId c = no_node);
  NodeId apply(Op op, NodeId a, NodeId b, NodeId c, int32_t slot);
  NodeId convert(NodeId id, Scalar to);
  NodeId compute(HostFunction function, int32_t detail, ValueType type,
                 std::initializer_list<NodeId> inputs);
  // An operation on the view's operand.
  NodeId access(Op op, ValueType type, const View &view, ShapeId shape, NodeId a = no_node,
                NodeId b = no_node, uint64_t immediate = 0);

  bool is_known(NodeId id) const { return nodes_[id].stage <= Stage::call; }
  bool is_constant(NodeId id, uint64_t word) const {
    return nodes_[id].stage == Stage::constant && nodes_[id].value == word;
  }
  // The value of a node that is_known().
  uint64_t decide(NodeId id);
  // Whether the ranges of its inputs show a boolean to be true everywhere. This is a decision too.
  bool always(NodeId condition);

  ShapeId shape_id(const Dims &codes);
  const Dims &codes(ShapeId shape) const { return *shapes_[shape]; }
  Dims extents_of(ShapeId shape) const { return extents.shape_of(codes(shape)); }
  std::optional<ShapeId> try_broadcast(ShapeId one, ShapeId other);
  ShapeId broadcast(ShapeId one, ShapeId other);

private:
  struct Hash {
    size_t operator()(const NodeKey &key) const noexcept;
  };
  struct ByCodes {
    bool operator()(const Dims &one, const Dims &other) const {
      return std::ranges::lexicographical_compare(one, other);
    }
  };
  // i64 nodes. For a u64, a negative `least` says that nothing is known.
  struct Bounds {
    NodeId least = no_node;
    NodeId greatest = no_node;
  };

  Node completed(const NodeKey &key) const;
  // In simplify.cpp. A cheaper node with the same bits, or no_node.
  NodeId simplified(const NodeKey &key);
  NodeId simplified_by_constant(const NodeKey &key, NodeId other, uint64_t word);
  // In bounds.cpp. Those of all earlier nodes are known.
  Bounds find_bounds(NodeId id);

  std::vector<Node> nodes_;
  std::unordered_map<NodeKey, NodeId, Hash> node_ids_;
  std::vector<const Dims *> shapes_;
  std::map<Dims, ShapeId, ByCodes> shape_ids_;
  std::vector<Bounds> bounds_;
};

// The place of an item in a list, to which it is added if need be.
template <class T>
int32_t place_in(std::vector<T> &list, const T &item) {
  const auto place = std::ranges::find(list, item) - list.begin();
  if (place == std::ssize(list)) list.push_back(item);
  return static_cast<int32_t>(place);
}

} // namespace davit::formula
