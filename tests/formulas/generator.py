"""Random formulas. Each piece is tried in the reference as it is made, so few are refused."""

import ast
import math
import random
from dataclasses import replace

import numpy as np
import reductions
from cases import AXES, FILLINGS, Array, Call, Case, Generator
from interpreter import DRAWS, Interpreter, calls, reduced_results
from operations import MATH
from values import FLOATS, INTEGERS, TYPES, RefusedError, UnspecifiedError, common_shape, number

# Round the lengths of vectors, warps, tiles and blocks.
BORDERS = sorted({max(1, (1 << power) + step) for power in range(13) for step in (-1, 0, 1)})
TABLE_EXTENTS = [1, 4, 9, 16, 256, 300]
NUMBERS = [0, 1, 2, 3, -1, -2, 4, 7, 8, 31, 32, 33, 64, 100, 127, 255, 256, -128, 1000, 65535]
NUMBERS += [0.0, -0.0, 1.0, 2.0, 3.0, 0.5, 0.25, -1.5, 0.1, 1e-3, 10.0, -7.25, 1 / 3]
RARE_NUMBERS = [2**31 - 1, -(2**31), 2**32, 2**53 + 1, 2**63 - 1, 1e-40, 5e-324, 3e38, 1e300]
UNARY = ["-{}", "~{}", "not {}", "{} ** 2", "{} ** 3", "abs({})", "sign({})", "sqrt({})"]
UNARY += [f"{name}({{}})" for name in ["floor", "ceil", "round", "trunc"]]
UNARY += [f"{name}({{}})" for name in ["isnan", "isinf", "isfinite"]]
BINARY = [f"{{}} {sign} {{}}" for sign in [*"+-*/+-*+*%&|", "//", "**", "<<", ">>", "and", "or"]]
BINARY += [f"{name}({{}}, {{}})" for name in ["minimum", "maximum", "bitwise_xor", *MATH[2]]]
COMPARISONS = [f"{{}} {sign} {{}}" for sign in ["<", "<=", ">", ">=", "==", "!="]]
TERNARY = ["clip({}, {}, {})", "fma({}, {}, {})", "where({}, {}, {})", "{} < {} <= {}"]


class _Writer:
    def __init__(self, seed):
        self.seed, self.random = seed, random.Random(seed)
        self.shape = AXES[: self.random.choice([0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4])]
        self.arguments, self.variables = {}, []
        self.model = Interpreter({}, self.shape)
        # Most formulas keep to a few types and kinds of work, as real ones do.
        self.types = self.random.choice(
            [["float32"], ["float32"], ["float64"], self.random.sample(INTEGERS, 2)]
            + [self.random.sample(TYPES, count) for count in (1, 2, 3)]
            + [self.random.sample(["bool", *INTEGERS, *FLOATS[-4:]], count) for count in (2, 4)]
        )
        self.filling = self.pick(["tame", "tame", *FILLINGS])
        self.kinds = [self.unary, self.math, self.cast, self.ternary, self.choice, self.comparison]
        self.kinds += [self.binary] * 7 + [self.reduction] * 3 * self.chance(0.4)
        self.kinds += [self.gather] * 2 * self.chance(0.25)
        self.leaves = [self.tensor] * 6 + [self.draw] * 4 * self.chance(0.25)
        self.leaves += [self.index] * self.chance(0.25)

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, choices):
        return self.random.choice(choices)

    def argument(self, letter, value):
        name = f"{letter}{len(self.arguments)}"
        self.arguments[name] = value
        call = Call(Case(self.seed, name, {name: value}, {}))
        self.model.names[name] = call.interpreter().names[name]
        return name

    def array(self, letter, dtype, shape, filling=None):
        filling = filling or (self.filling if self.chance(0.8) else self.pick(FILLINGS))
        return self.argument(letter, Array(dtype, tuple(shape), filling, self.layout()))

    def layout(self):
        return self.random.randrange(1, 2**32) if self.chance(0.5) else 0

    def part_of_shape(self):
        if self.chance(0.7):
            return self.shape
        shape = [extent if self.chance(0.6) else 1 for extent in self.shape]
        return shape[self.random.randint(0, len(shape)) :] if self.chance(0.5) else shape

    def known(self, letter):
        return [name for name in self.arguments if name[0] == letter]

    def value(self, text):
        with np.errstate(all="ignore"):
            return self.model.value(ast.parse(text, mode="eval").body)

    def expression(self, depth, is_tensor=False):
        """In brackets, of which only the needed ones reach Davit."""
        for _ in range(20):
            if depth > 0 and self.chance(0.85):
                text = self.pick(self.kinds)(depth - 1)
            elif self.variables and self.chance(0.4):
                text = self.pick(self.variables)
            else:
                text = self.pick(self.leaves if is_tensor or self.chance(0.7) else [self.number])()
            try:
                if not (self.value(text).adapts and is_tensor):
                    return f"({text})"
            except (RefusedError, UnspecifiedError):
                continue
        return self.tensor()

    def filled(self, forms, depth):
        """One of the forms that suits some operands."""
        count = forms[0].count("{}")
        operands = [self.expression(depth - self.chance(0.4)) for _ in range(count)]
        for _ in range(4):
            text = self.pick(forms).format(*operands)
            try:
                self.value(text)
                break
            except (RefusedError, UnspecifiedError):
                continue
        return text

    def tensor(self):
        if self.known("x") and self.chance(0.5):
            return self.pick(self.known("x"))
        return self.array("x", self.pick(self.types), self.part_of_shape())

    def number(self):
        if self.chance(0.06):
            return self.pick(["pi", "inf", "nan", "true", "False"])
        value = self.pick(RARE_NUMBERS if self.chance(0.08) else NUMBERS)
        return self.argument("n", value) if self.chance(0.4) else repr(value)

    def index(self):
        return f"index({self.random.randrange(-len(self.shape), len(self.shape) or 1)})"

    def draw(self):
        if not self.known("r") or self.chance(0.15):
            position = self.pick([0, 0, 1, 2, 3, 5, 2**32 - 3, 2**34 - 5, 2**40 + 1])
            self.argument("r", Generator(self.random.randrange(3), position))
        name, floats = self.pick(list(DRAWS)), [None, None, *FLOATS[-4:]]
        ranges = [(0, 2), (1, 7), (-5, 100), (0, 3 * 2**30), (-(2**62), 2**63 - 1), (3, 4)]
        parameters, types = {
            "uniform": ([(), (), (-1, 1), (0.1, 0.7), (1000, 1001.5), (-3.5, 0)], floats),
            "normal": ([(), (), (1.5,), (-2, 0.1), (0.3, 0)], floats),
            "integers": (ranges, [None, None, *INTEGERS]),
            "bernoulli": ([(0.3,), (0.5,), (0,), (1,)], [None, None, *INTEGERS, *floats]),
            "bits": ([()], [None, *INTEGERS]),
        }[name]
        words = [
            self.argument("n", each) if self.chance(0.3) else repr(each)
            for each in self.pick(parameters)
        ]
        words += [f"dtype={dtype}" for dtype in [self.pick(types)] if dtype]
        return f"{name}({', '.join([self.pick(self.known('r')), *words])})"

    def unary(self, depth):
        return self.filled(UNARY, depth)

    def math(self, depth):
        return self.filled([f"{name}({{}})" for name in MATH[1]], depth)

    def cast(self, depth):
        return self.filled([f"{name}({{}})" for name in TYPES + self.types * 4], depth)

    def binary(self, depth):
        return self.filled(BINARY, depth)

    def comparison(self, depth):
        return self.filled(COMPARISONS, depth)

    def ternary(self, depth):
        return self.filled(TERNARY, depth)

    def choice(self, depth):
        return self.filled([f"where({self.comparison(depth - 1)}, {{}}, {{}})"], depth)

    def reduction(self, depth, names=("sum", "sum", "mean", *reductions.NAMES)):
        name, operand = self.pick(names), self.expression(depth, is_tensor=True)
        rank = self.value(operand).data.ndim
        axes = [axis - rank * self.chance(0.3) for axis in range(rank)]
        words = [operand]
        if axes and self.chance(0.75):
            several = tuple(self.random.sample(axes, self.random.randint(1, rank)))
            is_one = name.startswith("arg") or self.chance(0.6)
            words.append(f"axis={several[0] if is_one else several}")
        words += ["keepdims=true"] * self.chance(0.6)
        words += ["ddof=1"] * (name in ("var", "std") and self.chance(0.3))
        if name in ("sum", "mean") and self.chance(0.2):
            words.append(f"dtype={self.pick(FLOATS + FLOATS[-4:] * 3)}")
        return f"{name}({', '.join(words)})"

    def gather(self, depth):
        shape, coordinates = [], []
        for _ in range(self.pick([1, 1, 2, 2, 3])):
            extent, way = self.pick(TABLE_EXTENTS[: 4 if shape else 6]), self.random.randrange(6)
            if way < 2:
                text = self.array("i", self.pick(INTEGERS), self.part_of_shape(), extent)
            elif way == 2 and self.shape and not set(shape) & set(AXES):
                axis = self.random.randrange(len(self.shape))
                extent, text = self.shape[axis], self.pick(["index({})", "-1 - index({})"])
                text = text.format(axis)
            elif way == 3:
                text = str(self.random.randrange(-extent, extent))
            else:
                form = self.pick(["{} % {n}", "clip({}, 0, {n} - 1)", "{} % {n} - {n}"])
                inner = self.pick(["int32", "int64"]) + self.expression(depth, is_tensor=True)
                text = form.format(inner, n=extent)
            shape.append(extent)
            coordinates.append(text)
        return f"{self.array('t', self.pick(self.types), shape)}[{', '.join(coordinates)}]"

    def statement(self, lines):
        """Runs them, so that what they assign can be used."""
        with np.errstate(all="ignore"):
            for statement in ast.parse("\n".join(lines)).body:
                self.model.execute(statement)
        return lines

    def assignment(self, depth, is_tensor=True):
        name = f"v{len(self.model.names)}"
        lines = self.statement([f"{name} = {self.expression(depth, is_tensor)}"])
        self.variables.append(name)
        return lines

    def loop(self, may_nest=True):
        lines = [self.assignment(1, self.chance(0.5))[0] for _ in range(self.pick([1, 1, 2]))]
        carried, outside = self.variables[-len(lines) :], len(self.variables)
        count = self.pick([0, 1, 2, 3, 4, 5, 9])
        bounds = self.pick([self.argument("n", count), count, f"2, {count}", f"{count}, -3, -2"])
        turn = f"k{len(self.model.names)}"
        before = dict(self.model.names)
        self.model.names[turn] = number(1, turns=True)
        self.variables.append(turn)
        body = self.loop(may_nest=False) if may_nest and self.chance(0.15) else []
        inner = self.variables[outside + 1 :]
        for name in carried:
            sign = self.pick(["+", "+", "-", "*"])
            term = " + ".join([self.expression(2, is_tensor=True), *inner])
            form = self.pick(["{0} {1}= {2}", "{0} = {2} {1} {0}", "{0} = maximum({0}, {2})"])
            body += self.statement([form.format(name, sign, term)])
        if len(carried) == 2 and self.chance(0.5):
            body.append("{0}, {1} = {1}, {0} + {1}".format(*carried))
        del self.variables[outside:]
        self.model.names |= before
        head = f"for {turn} in range({bounds}):"
        return lines + self.statement([head, *(f"  {line}" for line in body)])

    def source(self):
        lines = []
        for _ in range(self.pick([0, 0, 0, 0, 1, 1, 2])):
            lines += self.loop() if self.chance(0.4) else self.assignment(2)
        results = []
        for _ in range(self.pick([1, 1, 1, 1, 2, 3])):
            depth = self.pick([0, 1, 1, 2, 2, 3, 3, 4])
            if self.chance(0.25):
                results.append(self.reduction(depth - 1, [*reductions.NAMES, "sum", "partial_sum"]))
            else:
                results.append(self.expression(depth, self.chance(0.97)))
        # Few variables should fail to reach a result.
        unused = [name for name in self.variables if f"({name})" not in "".join(results)]
        results += [name for name in unused if self.chance(0.8)]
        if self.chance(0.02):
            results.append(self.pick(BINARY).format(self.expression(1), self.expression(1)))
        return "\n".join([*lines, ", ".join(results)])

    def outs(self, call):
        """Some are an argument itself, and some lie across one."""
        outs, free = [], [name for name in self.known("x") if name in call.arguments]
        values = call.interpreter().results(call.tree)
        for value, is_reduced in zip(values, reduced_results(call.tree), strict=True):
            shape = value.data.shape if is_reduced else common_shape(value.data.shape, self.shape)
            dtype = value.dtype if self.chance(0.6) else self.pick(TYPES)
            if reductions.WORDS in shape:
                outs.append(Array("int64", shape))
            elif free and self.chance(0.5):
                name = free.pop(self.random.randrange(len(free)))
                layout = self.arguments[name].layout if self.chance(0.6) else self.layout()
                outs.append(Array(self.arguments[name].dtype, shape, layout=layout, inside=name))
            else:
                outs.append(Array(dtype, shape, layout=self.layout()) if self.chance(0.8) else None)
        return tuple(outs)

    def case(self):
        case = Case(self.seed, self.source(), self.arguments, {})
        call = Call(case)
        needs_shape = calls(call.tree, [*DRAWS, "index"])
        if self.chance(0.2) or (needs_shape and call.formula_shape() != self.shape):
            case = replace(case, shape=self.shape)
        tables = [self.arguments[name].shape for name in self.known("t")]
        may_shard = needs_shape and self.shape and not any(set(x) & set(AXES) for x in tables)
        if may_shard and self.chance(0.35):
            margins = [(self.pick([0, 0, 1, 3, 8]), self.pick([0, 0, 1, 5])) for _ in self.shape]
            case = replace(case, shape=self.shape, margins=tuple(margins))
        if "the call" not in Call(case).in_reference() and self.chance(0.35):
            case = replace(case, outs=self.outs(Call(case)))
        return case

    def sizes(self, limit):
        """Extents whose product is at most `limit`, and often near it."""
        sizes, room = {}, limit
        for axis in self.random.sample(self.shape, len(self.shape)):
            extent = self.pick([n for n in BORDERS if n <= room])
            if self.chance(0.25):
                extent = self.random.randint(1, math.isqrt(room))
            if len(sizes) == len(self.shape) - 1 and self.chance(0.4 if limit < 10**5 else 1):
                extent = self.random.randint(room // 2 + 1, room)
                extent = extent - extent % self.pick([1, 16]) or extent
            sizes[axis], room = extent, room // extent
        if sizes and self.chance(0.03):
            sizes[self.pick(self.shape)] = 0
        return sizes


def random_case(seed, limit):
    """Its shape has at most `limit` elements. All else depends on the seed alone."""
    for attempt in range(100):
        writer = _Writer(seed * 100 + attempt)
        try:
            return replace(writer.case(), sizes=writer.sizes(limit))
        except (RefusedError, UnspecifiedError):
            continue
    raise AssertionError(f"no formula came of seed {seed}")
