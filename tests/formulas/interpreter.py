"""Runs a formula in the reference.

A formula is held as Python's own syntax tree, so Python decides the precedence. Only its loops are
written differently for Davit.
"""

import ast
import math
import re
from dataclasses import replace

import numpy as np
import reductions
from operations import OPERATIONS
from values import (
    INTEGERS,
    RefusedError,
    UnspecifiedError,
    Value,
    common_shape,
    load,
    number,
    promoted,
    widened,
)

import davit

OPERATORS = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "divide",
    ast.FloorDiv: "floor_divide",
    ast.Mod: "remainder",
    ast.Pow: "power",
    ast.BitAnd: "bitwise_and",
    ast.BitOr: "bitwise_or",
    ast.LShift: "left_shift",
    ast.RShift: "right_shift",
    ast.USub: "negative",
    ast.Invert: "invert",
    ast.Not: "logical_not",
    ast.And: "logical_and",
    ast.Or: "logical_or",
    ast.Lt: "less",
    ast.LtE: "less_equal",
    ast.Gt: "greater",
    ast.GtE: "greater_equal",
    ast.Eq: "equal",
    ast.NotEq: "not_equal",
}
CONSTANTS = {"pi": math.pi, "inf": math.inf, "nan": math.nan, "true": True, "false": False}
# The names of each draw's parameters.
DRAWS = {
    "uniform": ("low", "high"),
    "normal": ("mean", "std"),
    "integers": ("low", "high"),
    "bernoulli": ("p",),
    "bits": (),
}
REDUCTIONS = [*reductions.NAMES, "partial_sum"]


def for_davit(statements, indent=""):
    lines = []
    for statement in statements:
        if isinstance(statement, ast.For):
            head = f"for {statement.target.id} in {ast.unparse(statement.iter)}"
            body = for_davit(statement.body, indent + "  ")
            lines.append(f"{indent}{head} {{\n{body}\n{indent}}}")
        else:
            # Python 3.10 puts brackets round several targets.
            lines.append(indent + re.sub(r"^\(([\w, ]+)\) =", r"\1 =", ast.unparse(statement)))
    return "\n".join(lines)


def items(node):
    return node.elts if isinstance(node, ast.Tuple) else [node]


def read_names(node):
    """Those of arguments and variables: not functions, types, constants or what is indexed."""
    if isinstance(node, ast.Name):
        return {node.id} - CONSTANTS.keys() if isinstance(node.ctx, ast.Load) else set()
    children = ast.iter_child_nodes(node)
    if isinstance(node, ast.Call):
        children = [*node.args, *(each.value for each in node.keywords if each.arg != "dtype")]
    elif isinstance(node, ast.Subscript):
        children = [node.slice]
    return set().union(*map(read_names, children))


def calls(node, names):
    return any(isinstance(each, ast.Call) and each.func.id in names for each in ast.walk(node))


def reduced_results(tree):
    """For each result, whether a reduction feeds it."""
    fed = set()

    def is_fed(node):
        return calls(node, REDUCTIONS) or bool(read_names(node) & fed)

    def follow(statement):
        if isinstance(statement, ast.For):
            for each in statement.body * len(statement.body):
                follow(each)
        elif isinstance(statement, ast.AugAssign):
            fed.update([statement.target.id] * is_fed(statement.value))
        else:
            flags = list(map(is_fed, items(statement.value)))
            for target, flag in zip(items(statement.targets[0]), flags, strict=True):
                (fed.add if flag else fed.discard)(target.id)

    for statement in tree.body[:-1]:
        follow(statement)
    return list(map(is_fed, items(tree.body[-1].value)))


class Interpreter:
    """`names` holds Values and generators. `shape` is the formula's."""

    def __init__(self, names, shape, shard=None):
        self.names, self.shape, self.shard = dict(names), tuple(shape), shard

    def results(self, tree):
        with np.errstate(all="ignore"):
            for statement in tree.body[:-1]:
                self.execute(statement)
            return [self.value(node) for node in items(tree.body[-1].value)]

    def execute(self, statement):
        if isinstance(statement, ast.For):
            self.loop(statement)
        elif isinstance(statement, ast.AugAssign):
            name = statement.target.id
            self.names[name] = self.apply(statement.op, self.names[name], statement.value)
        else:
            values = [self.value(node) for node in items(statement.value)]
            targets = [target.id for target in items(statement.targets[0])]
            self.names.update(zip(targets, values, strict=True))

    def loop(self, statement):
        turns = range(*map(self.plain, statement.iter.args))
        carried = {
            node.id
            for node in ast.walk(statement)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        } & self.names.keys() - {statement.target.id}
        # Trial turns, with generators of their own, until the types and shapes are settled.
        while True:
            trial = Interpreter(self.names, self.shape, self.shard)
            trial.names |= {n: x.clone() for n, x in self.names.items() if isinstance(x, davit.Rng)}
            trial.turn(statement, turns.start)
            before = {name: self.names[name] for name in carried}
            self.names |= {name: _settled(before[name], trial.names[name]) for name in carried}
            if all(_kind(before[name]) == _kind(self.names[name]) for name in carried):
                break
        if any(_kind(self.names[name]) != _kind(trial.names[name]) for name in carried):
            raise UnspecifiedError("a turn narrows a variable")
        for turn in turns:
            self.turn(statement, turn)

    def turn(self, statement, turn):
        self.names[statement.target.id] = number(turn, turns=True)
        for each in statement.body:
            self.execute(each)

    def plain(self, node):
        """A number, or a tuple of them, as Python's."""
        if isinstance(node, ast.Tuple):
            return tuple(map(self.plain, node.elts))
        value = self.value(node)
        if not value.adapts or value.turns:
            raise UnspecifiedError("a parameter that is no number")
        return value.data.item()

    def apply(self, operation, *inputs):
        values = [each if isinstance(each, Value) else self.value(each) for each in inputs]
        try:
            return OPERATIONS[OPERATORS.get(type(operation), operation)](*values)
        except RefusedError:
            if any(value.turns for value in values):
                raise UnspecifiedError("a refusal that depends on the turn") from None
            raise

    def value(self, node):
        match node:
            case ast.Constant():
                return number(node.value)
            case ast.Name():
                return number(CONSTANTS[node.id]) if node.id in CONSTANTS else self.names[node.id]
            case ast.UnaryOp():
                return self.apply(node.op, node.operand)
            case ast.BinOp():
                return self.apply(node.op, node.left, node.right)
            case ast.BoolOp():
                result = self.value(node.values[0])
                for each in node.values[1:]:
                    result = self.apply(node.op, result, each)
                return result
            case ast.Compare():
                sides = [self.value(each) for each in (node.left, *node.comparators)]
                result, *rest = map(self.apply, node.ops, sides, sides[1:])
                return self.apply("logical_and", result, *rest) if rest else result
            case ast.Subscript():
                return _gather(self.names[node.value.id], list(map(self.value, items(node.slice))))
        return self.call(node.func.id, node.args, node.keywords)

    def call(self, name, inputs, keywords):
        options = {
            each.arg: each.value.id if each.arg == "dtype" else self.plain(each.value)
            for each in keywords
        }
        if name in REDUCTIONS:
            return reductions.reduce(name, self.value(inputs[0]), **options)
        if name == "index":
            return self.index(self.plain(inputs[0]))
        if name not in DRAWS:
            return self.apply(name, *inputs)
        options |= zip(DRAWS[name], map(self.plain, inputs[1:]), strict=False)
        try:
            draw = getattr(self.names[inputs[0].id], name)
            tensor = draw(shape=self.shape, shard=self.shard, **options)
        except (ValueError, OverflowError) as error:
            raise RefusedError(str(error)) from None
        return replace(load(raw_of(tensor), tensor.dtype), raw=None)

    def index(self, axis):
        if not -len(self.shape) <= axis < len(self.shape):
            raise RefusedError("no such axis")
        start = self.shard[1][axis] if self.shard else 0
        return Value(np.indices(self.shape, np.int64)[axis] + start, "int64")


def raw_of(tensor):
    """The elements of a contiguous tensor on any device."""
    size = davit.empty((), tensor.dtype, "cpu").nbytes
    return np.frombuffer(tensor.tobytes(), f"V{size}").reshape(tensor.shape)


def _kind(value):
    return value.dtype, value.adapts, value.data.shape


def _settled(start, end):
    dtype, adapts = promoted(start, end), start.adapts and end.adapts
    data = np.broadcast_to(widened(start, dtype), common_shape(start.data.shape, end.data.shape))
    return Value(data, dtype, adapts, turns=adapts)


def _gather(table, coordinates):
    if len(coordinates) != table.data.ndim or any(x.dtype not in INTEGERS for x in coordinates):
        raise RefusedError("not one integer for each axis")
    common_shape(*(each.data.shape for each in coordinates))
    for each, extent in zip(coordinates, table.data.shape, strict=True):
        if np.any((each.data < -extent) | (each.data >= extent)):
            raise UnspecifiedError("a bad coordinate goes unnoticed if its value is not needed")
    where = tuple(each.data.astype(np.int64) for each in coordinates)
    return Value(np.asarray(table.data[where]), table.dtype, raw=np.asarray(table.raw[where]))
