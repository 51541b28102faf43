#include "ops/formula/lowering.hpp"

#include "ops/formula/limits.hpp"

namespace davit::formula {
namespace {

const char *described(OperandKind kind) {
  if (kind == OperandKind::tensor) return "a tensor";
  return kind == OperandKind::generator ? "a generator" : "a number";
}

} // namespace

void require_real(Dtype dtype, std::string_view name) {
  if (!dtype.converts() || dtype.is_complex())
    fail(DAVIT_ERROR_UNSUPPORTED, name, " has dtype ", dtype,
         ", but formulas take only bool, integers and real floats of 8 to 64 bits");
}

Lowering::Lowering(const Formula &formula, const Call &call, Extents &extents)
    : formula(formula), call(call), graph(call, extents),
      values_(formula.syntax.expressions.size()), bindings_(formula.syntax.names.size()) {}

void Lowering::lower() {
  for (size_t index = 0; index < call.outs.size(); ++index)
    if (call.outs[index]) require_real(call.outs[index]->layout.dtype, text("out ", index));
  try {
    check_operands();
    const std::vector<Statement> &statements = formula.syntax.statements;
    lower_statements(0, statements.size());
    for (const ExpressionId id : statements.back().values) {
      place_ = formula.syntax.expressions[id].place;
      store_result(static_cast<int32_t>(results.size()), values_[id]);
    }
  } catch (Error &error) {
    error.message = located(formula.source, place_, error.message);
    throw;
  }
}

void Lowering::check_operands() {
  for (size_t index = 0; index < call.operands.size(); ++index) {
    const Argument &argument = formula.syntax.arguments[index];
    const Operand &operand = call.operands[index];
    place_ = argument.place;
    const bool is_tensor = operand.kind == OperandKind::tensor;
    const char *expected = nullptr;
    if (argument.is_generator != (operand.kind == OperandKind::generator))
      expected = argument.is_generator ? "a generator" : "a tensor or a number";
    if ((argument.is_indexed || argument.is_partial_sums || argument.weights) && !is_tensor)
      expected = "a tensor";
    if (expected != nullptr)
      refuse(named(argument.name), " is ", described(operand.kind), ", but must be ", expected);
    const Dtype dtype = is_tensor ? operand.tensor().layout.dtype : operand.dtype;
    if (dtype != DAVIT_DTYPE_SAME) require_real(dtype, named(argument.name));
  }
}

void Lowering::lower_statements(size_t first, size_t last) {
  const Syntax &syntax = formula.syntax;
  for (size_t index = first; index < last;) {
    const Statement &statement = syntax.statements[index];
    for (ExpressionId id = statement.first; id < statement.last; ++id) {
      const Expression &expression = syntax.expressions[id];
      place_ = expression.place;
      if (++expressions_lowered_ > max_values)
        fail(DAVIT_ERROR_LIMIT, "the types in the formula's loops have not settled after ",
             max_values, " operations");
      if (expression.role == Role::value) values_[id] = lower_expression(expression);
    }
    if (statement.kind == StatementKind::loop) {
      lower_loop(index);
      index = statement.end;
      continue;
    }
    for (size_t place = 0; place < statement.targets.size(); ++place)
      bindings_[statement.targets[place].name] = values_[statement.values[place]];
    ++index;
  }
}

Value Lowering::lower_expression(const Expression &expression) {
  if (expression.kind == ExpressionKind::literal)
    return {graph.constant(value_type_of(expression.scalar), expression.bits),
            {expression.scalar, true}};
  if (expression.kind == ExpressionKind::name) return binding_of(expression.name);
  const Invocation invocation(*this, expression);
  return expression.kind == ExpressionKind::gather ? lower_gather(invocation)
                                                   : expression.function->lower(invocation);
}

bool Lowering::has_value(NameId id) const {
  const Name &name = formula.syntax.names[id];
  return bindings_[id].node != no_node || name.constant ||
         (name.argument != absent && formula.syntax.arguments[name.argument].is_read);
}

Value Lowering::binding_of(NameId id) {
  const Name &name = formula.syntax.names[id];
  if (!has_value(id))
    refuse(named(name.text), " has no value here, as the loop that assigns it has no turns");
  if (bindings_[id].node != no_node) return bindings_[id];
  if (name.constant) return {graph.number(ValueType::f64, *name.constant), {Scalar::f64, true}};
  return read_argument(name.argument);
}

Value Lowering::read_argument(int32_t argument) {
  if (call.operands[argument].kind != OperandKind::tensor) return read_number(argument);
  const Layout &layout = call.operands[argument].tensor().layout;
  const Scalar scalar = davit::scalar_of(layout.dtype);
  const ShapeId shape = shape_of(layout.shape);
  const View view{
      Source::argument, {OperandRole::read, scalar}, argument, aligned_axes(layout.rank())};
  return {graph.access(Op::load, value_type_of(scalar), view, shape), {scalar}, shape, true};
}

Value Lowering::read_number(int32_t argument) {
  const Operand &operand = call.operands[argument];
  const Scalar given = operand.kind == OperandKind::real ? Scalar::f64
                       : operand.dtype == DAVIT_UINT64   ? Scalar::u64
                                                         : Scalar::i64;
  const Value number{graph.input(value_type_of(given), Input::number, argument), {given, true}};
  if (operand.dtype == DAVIT_DTYPE_SAME) return number;
  const Scalar scalar = davit::scalar_of(operand.dtype);
  if (is_float(given) && !is_float(scalar))
    refuse(named(formula.syntax.arguments[argument].name), " is a real number, but its dtype is ",
           operand.dtype);
  const NodeId fitted = promote(number, scalar);
  return {is_float(scalar) ? graph.convert(number.node, scalar) : fitted, {scalar}};
}

ShapeId Lowering::formula_shape() {
  if (formula_shape_) return *formula_shape_;
  ShapeId shape = call.shape != nullptr ? shape_of(*call.shape) : no_axes;
  const auto include = [&](const Dims &own, std::string_view name) {
    const std::optional<ShapeId> both = graph.try_broadcast(shape, shape_of(own));
    if (!both)
      refuse("this needs the formula's shape, but ", name, " has shape ", own,
             ", which does not broadcast with the others' ", graph.extents_of(shape),
             "; give shape=");
    shape = *both;
  };
  for (size_t index = 0; call.shape == nullptr && index < call.operands.size(); ++index) {
    const Argument &argument = formula.syntax.arguments[index];
    if (call.operands[index].kind != OperandKind::tensor) continue;
    const Dims &own = call.operands[index].tensor().layout.shape;
    if (argument.is_read) include(own, named(argument.name));
    // Weights are by now a table, in which each row has two axes.
    if (argument.has_broadcast_rows)
      include(Dims(own.begin(), own.end() - 2), text("a column of ", named(argument.name)));
  }
  for (size_t index = 0; call.shape == nullptr && index < call.outs.size(); ++index)
    if (call.outs[index] && !formula.syntax.is_reduced[index])
      include(call.outs[index]->layout.shape, text("out ", index));
  require_formula_shape(graph.extents_of(shape), call);
  formula_shape_ = shape;
  return shape;
}

int32_t Lowering::argument_of(ExpressionId name) const {
  return formula.syntax.names[formula.syntax.expressions[name].name].argument;
}

Value Lowering::value_of(ExpressionId expression) const {
  if (values_[expression].is_partial_sum) refuse("a partial sum can only be a result");
  return values_[expression];
}

int64_t Lowering::decided(const Value &value, std::string_view what) {
  if (!graph.is_known(value.node) || is_float(value.type.scalar))
    refuse(what,
           " must be an integer that follows from numbers alone, not from a tensor or a turn");
  return value_in<int64_t>(
      graph.decide(promote({value.node, {value.type.scalar, true}}, Scalar::i64)));
}

ShapeId Invocation::shape() const {
  ShapeId shape = no_axes;
  for (size_t parameter = 0; parameter < expression.children.size(); ++parameter)
    if (has(parameter) && child(parameter).role == Role::value)
      shape = graph.broadcast(shape, (*this)[parameter].shape);
  return shape;
}

int checked_axis(int64_t axis, int rank, std::string_view what) {
  if (axis < -rank || axis >= rank)
    fail(DAVIT_ERROR_OUT_OF_RANGE, "axis is ", axis, ", but ", what, " has ", rank,
         rank == 1 ? " axis" : " axes");
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

} // namespace davit::formula
