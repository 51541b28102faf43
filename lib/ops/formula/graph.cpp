#include "ops/formula/graph.hpp"

#include "core/base/error.hpp"
#include "ops/formula/cache.hpp"
#include "ops/formula/limits.hpp"

namespace davit::formula {
namespace {

Stage own_stage(const NodeKey &key) {
  switch (key.kind) {
  case NodeKind::operation:
    return key.op == Op::load || key.op == Op::counter || is_draw(key.op) || is_choice(key.op)
               ? Stage::pass
               : Stage::constant;
  case NodeKind::function: return Stage::constant;
  case NodeKind::input: return Stage::call;
  case NodeKind::start: return Stage::claim;
  default: return Stage::pass;
  }
}

} // namespace

size_t Graph::Hash::operator()(const NodeKey &key) const noexcept {
  uint64_t hash = mixed(mixed(key.immediate, key.slot), key.shape);
  hash = mixed(hash, static_cast<uint64_t>(key.op) << 8U | static_cast<uint64_t>(key.kind));
  for (const NodeId input : key.inputs) hash = mixed(hash, input);
  return hash;
}

Graph::Graph(const Call &call, Extents &extents) : call(call), extents(extents) { shape_id({}); }

Node Graph::completed(const NodeKey &key) const {
  Node node{key, own_stage(key)};
  Words words{};
  for (size_t place = 0; place < key.inputs.size(); ++place) {
    if (key.inputs[place] == no_node) continue;
    const Node &input = nodes_[key.inputs[place]];
    node.stage = std::max(node.stage, input.stage);
    if (input.loop_depths > node.loop_depths) node.loop = input.loop;
    node.loop_depths |= input.loop_depths;
    if (place < words.size()) words[place] = input.value;
  }
  if (key.kind == NodeKind::turn || key.kind == NodeKind::carry) {
    node.loop = key.slot;
    node.loop_depths = 1U << loops[key.slot].depth;
  } else if (key.kind == NodeKind::after_loop) {
    node.loop = loops[key.slot].outer;
    node.loop_depths = loops[key.slot].outer_depths;
  }
  if (node.stage > Stage::call) return node;

  if (key.kind == NodeKind::input)
    node.value = read_input(static_cast<Input>(key.immediate), key.slot,
                            static_cast<int32_t>(key.immediate >> 8U), call, extents);
  else if (key.kind == NodeKind::function)
    node.value = key.function(key.slot, words);
  else if (key.op == Op::constant)
    node.value = key.immediate;
  else
    node.value = evaluate(key.op, nodes_[key.inputs[0]].type, key.slot, words);
  return node;
}

NodeId Graph::add(NodeKey key) {
  if (key.kind != NodeKind::reduction)
    for (const NodeId input : key.inputs)
      if (input != no_node) key.shape = broadcast(key.shape, nodes_[input].shape);
  if (const auto known = node_ids_.find(key); known != node_ids_.end()) return known->second;
  const Node node = completed(key);
  if (node.stage == Stage::constant && !key.is(Op::constant)) return constant(key.type, node.value);
  if (size() == max_values)
    fail(DAVIT_ERROR_LIMIT, "the formula needs more than ", max_values, " operations");
  nodes_.push_back(node);
  return node_ids_[key] = size() - 1;
}

NodeId Graph::constant(ValueType type, uint64_t word) {
  return add({.op = Op::constant, .type = type, .immediate = word});
}

NodeId Graph::number(ValueType type, double value) {
  return constant(type, converted(word_of(value), ValueType::f64, scalar_of(type)));
}

NodeId Graph::integer(ValueType type, int64_t value) {
  return constant(type, converted(word_of(value), ValueType::i64, scalar_of(type)));
}

NodeId Graph::input(ValueType type, Input input, int32_t index, int32_t axis) {
  return add({.kind = NodeKind::input,
              .type = type,
              .slot = index,
              .immediate = static_cast<uint64_t>(axis) << 8U | static_cast<uint64_t>(input)});
}

NodeId Graph::extent(int64_t code) {
  return input(ValueType::i64, Input::extent, static_cast<int32_t>(code));
}

NodeId Graph::apply(Op op, NodeId a, NodeId b, NodeId c) { return apply(op, a, b, c, 0); }

NodeId Graph::apply(Op op, NodeId a, NodeId b, NodeId c, int32_t slot) {
  NodeKey key{.op = op, .type = nodes_[a].type, .slot = slot, .inputs = {a, b, c, no_node}};
  if (op == Op::equal || op == Op::not_equal || op == Op::less || op == Op::less_equal)
    key.type = ValueType::boolean;
  if (op == Op::select) key.type = nodes_[b].type;
  if (op == Op::convert) key.type = value_type_of(static_cast<Scalar>(slot));
  const NodeId cheaper = simplified(key);
  return cheaper != no_node ? cheaper : add(key);
}

NodeId Graph::convert(NodeId id, Scalar to) {
  return apply(Op::convert, id, no_node, no_node, static_cast<int32_t>(to));
}

NodeId Graph::compute(HostFunction function, int32_t detail, ValueType type,
                      std::initializer_list<NodeId> inputs) {
  NodeKey key{.kind = NodeKind::function, .type = type, .slot = detail, .function = function};
  std::ranges::copy(inputs, key.inputs.begin());
  return add(key);
}

NodeId Graph::access(Op op, ValueType type, const View &view, ShapeId shape, NodeId a, NodeId b,
                     uint64_t immediate) {
  return add({.op = op,
              .type = type,
              .slot = place_in(views, view),
              .inputs = {a, b, no_node, no_node},
              .immediate = immediate,
              .shape = shape});
}

uint64_t Graph::decide(NodeId id) {
  assert(is_known(id));
  if (nodes_[id].stage == Stage::call) guards.push_back(id);
  return nodes_[id].value;
}

ShapeId Graph::shape_id(const Dims &codes) {
  const auto [entry, is_new] = shape_ids_.emplace(codes, static_cast<ShapeId>(shapes_.size()));
  if (is_new) shapes_.push_back(&entry->first);
  return entry->second;
}

std::optional<ShapeId> Graph::try_broadcast(ShapeId one, ShapeId other) {
  if (one == other || other == no_axes) return one;
  if (one == no_axes) return other;
  if (codes(one).size() < codes(other).size()) std::swap(one, other);
  Dims both = codes(one);
  const Dims &shorter = codes(other);
  for (int axis = 0; axis < shorter.size(); ++axis) {
    int64_t &code = both[both.size() - shorter.size() + axis];
    if (code == 1) code = shorter[axis];
    if (shorter[axis] != 1 && shorter[axis] != code) return std::nullopt;
  }
  return shape_id(both);
}

ShapeId Graph::broadcast(ShapeId one, ShapeId other) {
  const std::optional<ShapeId> both = try_broadcast(one, other);
  if (!both)
    fail(DAVIT_ERROR_INVALID_ARGUMENT, "the shapes ", extents_of(one), " and ", extents_of(other),
         " do not broadcast");
  return *both;
}

} // namespace davit::formula
