// A loop's body is lowered on trial, until the types and shapes of what it carries stop growing,
// and until what a turn draws is known. Nothing uses the nodes of the earlier trials.
#include "ops/formula/limits.hpp"
#include "ops/formula/lowering.hpp"

namespace davit::formula {
namespace {

constexpr ValueType i64 = ValueType::i64;

// Of range(start, stop, step), which is itself repeated `outer` times.
uint64_t count_turns(int32_t /*detail*/, const Words &inputs) {
  const Wide start = value_in<int64_t>(inputs[0]);
  const Wide stop = value_in<int64_t>(inputs[1]);
  const Wide step = value_in<int64_t>(inputs[2]);
  const Wide outer = value_in<int64_t>(inputs[3]);
  if (step == 0) refuse("the step of a range must not be 0");
  const Wide count = std::max<Wide>(0, (stop - start + step - (step > 0 ? 1 : -1)) / step);
  if (count * std::max<Wide>(outer, 1) > max_turns)
    fail(DAVIT_ERROR_LIMIT, "this loop has ", static_cast<uint64_t>(count),
         " turns, but with the loops around it may have at most ", max_turns);
  return static_cast<uint64_t>(count);
}

} // namespace

// lower() recurses, so its steps keep their own frames.
class LoopLowering {
public:
  LoopLowering(Lowering &lowering, size_t index)
      : lowering_(lowering), graph_(lowering.graph), index_(index),
        statement_(lowering.formula.syntax.statements[index]), parent_(lowering.loop_),
        outside_(lowering.positions.cursors) {}

  void lower() {
    const NodeId outer_turns = lowering_.turns_;
    const bool was_idle = lowering_.is_idle_;
    read_range();
    const bool has_turns = graph_.always(graph_.apply(Op::less, graph_.integer(i64, 0), count_));
    lowering_.is_idle_ = was_idle || !has_turns;
    read_variables();
    do {
      start_trial();
      lowering_.lower_statements(index_ + 1, statement_.end);
    } while (!settle());

    lowering_.is_idle_ = was_idle;
    if (has_turns)
      finish();
    else
      skip();
    lowering_.loop_ = parent_;
    lowering_.turns_ = outer_turns;
  }

private:
  struct Carried {
    NameId name;
    Value first;
    // In the trial at hand.
    Value carry;
  };

  [[gnu::noinline]] void read_range() {
    lowering_.place_ = statement_.place;
    std::array<NodeId, 3> range{graph_.integer(i64, 0), no_node, graph_.integer(i64, 1)};
    size_t place = statement_.values.size() == 1 ? 1 : 0;
    for (const ExpressionId id : statement_.values) {
      const Value value = lowering_.value_of(id);
      if (!graph_.is_known(value.node))
        refuse(
            "a range takes integers that follow from numbers alone, not from a tensor, a draw or ",
            "a turn; loop to the greatest count, and add where(k < count, term, 0)");
      if (is_float(value.type.scalar))
        refuse("a range takes integers, but this is a float; write int64(round(n))");
      range[place++] = lowering_.promote({value.node, {value.type.scalar, true}}, Scalar::i64);
    }
    start_ = range[0];
    step_ = range[2];
    const NodeId outer = parent_ != no_loop ? lowering_.turns_ : graph_.integer(i64, 1);
    count_ = graph_.compute(count_turns, 0, i64, {start_, range[1], step_, outer});
    lowering_.turns_ = graph_.apply(Op::multiply, outer, count_);
  }

  [[gnu::noinline]] void read_variables() {
    const Syntax &syntax = lowering_.formula.syntax;
    for (const NameId name : statement_.assigned) earlier_.push_back(lowering_.bindings_[name]);
    for (const NameId name : statement_.carried) {
      if (!lowering_.has_value(name)) continue;
      const Value first = lowering_.binding_of(name);
      if (first.is_partial_sum)
        refuse(named(syntax.names[name].text), " is a partial sum, which can only be a result");
      carried_.push_back({name, first, {no_node, first.type, first.shape}});
    }
  }

  void restore_variables() {
    for (size_t place = 0; place < earlier_.size(); ++place)
      lowering_.bindings_[statement_.assigned[place]] = earlier_[place];
  }

  NodeId add_carry(NodeId first, ShapeId shape) {
    return graph_.add({.kind = NodeKind::carry,
                       .type = graph_[first].type,
                       .slot = id_,
                       .inputs = {first, no_node, no_node, no_node},
                       .immediate = static_cast<uint64_t>(graph_.size()),
                       .shape = shape});
  }

  [[gnu::noinline]] void start_trial() {
    id_ = lowering_.loop_ = static_cast<LoopId>(graph_.loops.size());
    const int depth = parent_ != no_loop ? graph_.loops[parent_].depth + 1 : 0;
    graph_.loops.push_back({parent_, depth, count_});
    const NodeId turn = graph_.add({.kind = NodeKind::turn, .type = i64, .slot = id_});
    graph_.loops[id_].turn = turn;
    restore_variables();
    for (Carried &one : carried_) {
      one.carry.node =
          add_carry(lowering_.promote(one.first, one.carry.type.scalar), one.carry.shape);
      lowering_.bindings_[one.name] = one.carry;
    }
    const NodeId variable = graph_.apply(Op::add, start_, graph_.apply(Op::multiply, turn, step_));
    lowering_.bindings_[statement_.targets[0].name] = {variable, {Scalar::i64, true}};
    lowering_.positions.start_turn(outside_, each_turn_, turn);
  }

  [[gnu::noinline]] bool settle() {
    lowering_.place_ = statement_.place;
    bool is_settled = lowering_.positions.matches(each_turn_);
    each_turn_ = lowering_.positions.cursors;
    for (Carried &one : carried_) {
      const Value &next = lowering_.bindings_[one.name];
      const std::string_view name = lowering_.formula.syntax.names[one.name].text;
      if (next.is_partial_sum) refuse(named(name), " is a partial sum, which can only be a result");
      const std::optional<ShapeId> shape = graph_.try_broadcast(one.carry.shape, next.shape);
      if (!shape)
        refuse("a turn of this loop changes the shape of ", named(name), " from ",
               graph_.extents_of(one.carry.shape), " to ", graph_.extents_of(next.shape));
      const Type type = promoted(one.carry.type, next.type);
      is_settled = is_settled && type == one.carry.type && *shape == one.carry.shape;
      one.carry.type = type;
      one.carry.shape = *shape;
    }
    return is_settled;
  }

  [[gnu::noinline]] void skip() {
    restore_variables();
    for (const Carried &one : carried_)
      lowering_.bindings_[one.name] = {lowering_.promote(one.first, one.carry.type.scalar),
                                       one.carry.type, one.carry.shape};
    lowering_.positions.cursors = outside_;
  }

  [[gnu::noinline]] void finish() {
    std::map<NodeId, NodeId> carries;
    for (const Carried &one : carried_) {
      Value &value = lowering_.bindings_[one.name];
      carries[one.carry.node] = lowering_.promote(std::exchange(value, {}), one.carry.type.scalar);
    }
    // What the last turn leaves in any other variable comes out as a carry too.
    for (const NameId name : statement_.assigned) {
      Value &value = lowering_.bindings_[name];
      if (value.node == no_node || graph_[value.node].loop != id_) continue;
      const NodeId carry = add_carry(graph_.constant(graph_[value.node].type, 0), value.shape);
      carries[carry] = std::exchange(value.node, carry);
    }
    for (const Carried &one : carried_) lowering_.bindings_[one.name] = one.carry;
    close(std::move(carries));
    for (const NameId name : statement_.assigned) {
      Value &value = lowering_.bindings_[name];
      if (value.node == no_node || graph_[value.node].loop != id_) continue;
      value.node = graph_.add({.kind = NodeKind::after_loop,
                               .type = graph_[value.node].type,
                               .slot = id_,
                               .inputs = {value.node, no_node, no_node, no_node}});
    }
    lowering_.positions.end_loop(outside_, count_);
  }

  void close(std::map<NodeId, NodeId> carries) {
    Loop &loop = graph_.loops[id_];
    for (const auto &[carry, next] : carries)
      loop.outer_depths |= graph_[graph_[carry].inputs[0]].loop_depths | graph_[next].loop_depths;
    loop.outer_depths &= (1U << loop.depth) - 1;
    loop.outer = parent_;
    while (loop.outer != no_loop && (loop.outer_depths >> graph_.loops[loop.outer].depth) == 0)
      loop.outer = graph_.loops[loop.outer].parent;
    loop.carries = std::move(carries);
  }

  Lowering &lowering_;
  Graph &graph_;
  const size_t index_;
  const Statement &statement_;
  const LoopId parent_;
  const Positions::Cursors outside_;
  Positions::Cursors each_turn_;
  // What each variable that the loop assigns was before it.
  std::vector<Value> earlier_;
  std::vector<Carried> carried_;
  LoopId id_ = no_loop;
  NodeId start_ = no_node;
  NodeId step_ = no_node;
  NodeId count_ = no_node;
};

void Lowering::lower_loop(size_t statement) {
  std::make_unique<LoopLowering>(*this, statement)->lower();
}

} // namespace davit::formula
