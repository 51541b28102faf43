"""One call of a formula, and what it does in the reference and on a device.

A case's shapes are written in the extents of `AXES`, and `Case.sizes` says what each stands for. So
one formula can be run at any size, and a failure can be made smaller.
"""

import ast
import math
from dataclasses import dataclass

import numpy as np
import reference as copies
from buffers import dense_view, random_view, upload
from interpreter import Interpreter, for_davit, raw_of, read_names, reduced_results
from values import FLOATS, RefusedError, Value, common_shape, load, number, store

import davit

AXES = (2, 3, 5, 7)
REFUSED = {"the call": "is refused"}
# Values that keep a formula's result from being nothing but NaN, infinity and 0, and those that
# are most likely to go wrong.
FILLINGS = ["tame", "few", "mixed", "finite", "wild"]


@dataclass(frozen=True)
class Array:
    dtype: str
    shape: tuple[int, ...]
    # One of FILLINGS, or an extent that each value is a coordinate of.
    filling: str | int = "tame"
    # The seed of its strides, or 0 for row-major ones.
    layout: int = 0
    # For an out: the argument whose memory it shares.
    inside: str | None = None


@dataclass(frozen=True)
class Generator:
    seed: int
    position: int


@dataclass(frozen=True)
class Case:
    seed: int
    # In Python's syntax.
    source: str
    # Arrays, generators and numbers. Some may be unused.
    arguments: dict
    sizes: dict
    shape: tuple[int, ...] | None = None
    # The whole's extra extent before and after the block, for each axis.
    margins: tuple[tuple[int, int], ...] | None = None
    outs: tuple[Array | None, ...] = ()

    def sized(self, shape):
        return tuple(self.sizes.get(extent, extent) for extent in shape)


def _elements(rng, array, count):
    """Raw ones."""
    dtype, filling = array.dtype, array.filling
    pool = np.uint8([0, 0, 0, 1, 2, 255]).view("V1") if dtype == "bool" else copies.samples(dtype)
    wild = pool[rng.integers(pool.size, size=count)]
    if isinstance(filling, int):
        limits = np.iinfo(dtype)
        tame = rng.integers(max(-filling, limits.min), min(filling, limits.max + 1), count)
    elif dtype in FLOATS:
        tame = rng.choice([-0.0, 0, 1, -1, 0.5, 2.5, -1.5, 3], count)
        tame = tame if filling == "few" else rng.normal(0.5, 2, count)
    else:
        tame = rng.integers(-9 * dtype.startswith("i"), 2 if dtype == "bool" else 40, count)
    tame = store(Value(tame, tame.dtype.name), dtype)
    if filling == "finite":
        return np.where(np.isfinite(load(wild, dtype).data), wild, tame)
    if dtype in FLOATS:
        specials = store(Value(np.array([np.nan, np.inf, -np.inf, 0, -0.0]), "float64"), dtype)
        wild = np.where(rng.random(count) < 0.1, rng.choice(specials, count), wild)
    return np.where(rng.random(count) < {"wild": 1, "mixed": 0.05}.get(filling, 0), wild, tame)


def _view(case, array, repeats):
    shape = case.sized(array.shape)
    if not array.layout or 0 in shape:
        return dense_view(array.dtype, shape, range(len(shape)))
    return random_view(np.random.default_rng(array.layout), array.dtype, shape, repeats=repeats)


class Call:
    """A case with its memory. Running it gives a dictionary of all that can be seen afterwards."""

    def __init__(self, case):
        self.case, self.tree = case, ast.parse(case.source)
        self.text = for_davit(self.tree.body)
        used = {node.id for node in ast.walk(self.tree) if isinstance(node, ast.Name)}
        self.arguments = {name: x for name, x in case.arguments.items() if name in used}
        arrays = {name: x for name, x in self.arguments.items() if isinstance(x, Array)}
        self.outs = [f"out {i}" if out else None for i, out in enumerate(case.outs)]
        shared = {out.inside for out in case.outs if out}
        self.views = {name: _view(case, x, name not in shared) for name, x in arrays.items()}
        self.homes = {name: name for name in arrays}
        for name, out in zip(self.outs, case.outs, strict=True):
            if out:
                self.views[name] = _view(case, out, False)
                self.homes[name] = out.inside if out.inside in arrays else name
                arrays.setdefault(self.homes[name], out)
        self.buffers = {}
        for home, array in arrays.items():
            views = [view for name, view in self.views.items() if self.homes[name] == home]
            size = copies.size_of(array.dtype)
            count = max(view.length + view.skew // size for view in views)
            rng = np.random.default_rng([case.seed, *home.encode()])
            with np.errstate(all="ignore"):
                self.buffers[home] = _elements(rng, array, count + 1).view(np.uint8)
        self.shape = None if case.shape is None else case.sized(case.shape)
        self.shard = None
        if case.margins:
            whole = [n + sum(pair) for n, pair in zip(self.shape, case.margins, strict=True)]
            self.shard = tuple(whole), tuple(before for before, _ in case.margins)

    def _others(self, device):
        """The numbers and generators. Equal generators are one."""
        generators = {}
        for value in self.arguments.values():
            if isinstance(value, Generator):
                generators[value] = davit.Rng(value.seed, device=device)
                generators[value].position = value.position
        return {
            name: generators[value] if isinstance(value, Generator) else value
            for name, value in self.arguments.items()
            if not isinstance(value, Array)
        }

    def formula_shape(self):
        if self.shape is not None:
            return self.shape
        outs = zip(self.outs, reduced_results(self.tree), strict=False)
        names = read_names(self.tree) | {name for name, is_reduced in outs if not is_reduced}
        return common_shape(*(view.shape for name, view in self.views.items() if name in names))

    def interpreter(self):
        names = self._others("cpu")
        names |= {name: number(x) for name, x in names.items() if not isinstance(x, davit.Rng)}
        for name in self.arguments.keys() - names.keys():
            view = self.views[name]
            names[name] = load(view.of_array(self.buffers[name]).copy(), view.dtype)
        return Interpreter(names, self.formula_shape(), self.shard)

    def _seen(self, results, buffers, names):
        positions = {name: x.position for name, x in names.items() if isinstance(x, davit.Rng)}
        return (
            {f"result {i}": result for i, result in results.items()}
            | {f"the memory of {home}": self._typed(home, data) for home, data in buffers.items()}
            | {f"the position of {name}": position for name, position in positions.items()}
        )

    def _typed(self, home, data):
        dtype = self.views[home].dtype
        return dtype, data.view(copies.raw(dtype))

    def in_reference(self):
        buffers = {home: data.copy() for home, data in self.buffers.items()}
        results = {}
        try:
            with np.errstate(all="ignore"):
                interpreter = self.interpreter()
                values = interpreter.results(self.tree)
                for i, is_reduced in enumerate(reduced_results(self.tree)):
                    view = self.views.get(f"out {i}")
                    raw = store(values[i], view.dtype if view else values[i].dtype)
                    if self.shape is not None and not is_reduced:
                        raw = np.broadcast_to(raw, common_shape(raw.shape, self.shape))
                    if view:
                        target = view.of_array(buffers[self.homes[f"out {i}"]])
                        target[...] = _broadcast(raw, view.shape)
                    else:
                        results[i] = values[i].dtype, raw
        except RefusedError:
            return REFUSED | self._seen({}, self.buffers, self._others("cpu"))
        return self._seen(results, buffers, interpreter.names)

    def on_device(self, device):
        """Only plain bytes go up and down, since the stand-in runs no kernel but a formula's."""
        place = device, "host" if device == "cpu" else "device"
        buffers = {home: upload(data, place) for home, data in self.buffers.items()}
        tensors = {name: x.of_tensor(buffers[self.homes[name]]) for name, x in self.views.items()}
        outs = [tensors.pop(name, None) for name in self.outs]
        names = tensors | self._others(device)
        out = (outs[0] if len(outs) == 1 else tuple(outs)) if any(self.outs) else None
        options = {"out": out, "shape": self.shape, "shard": self.shard, "device": device}
        seen = {}
        try:
            results = davit.evaluate(self.text, names, **options)
        except (davit.ArgumentError, davit.OutOfRangeError) as error:
            results, seen = (), {"the call": str(error)}
        results = {
            i: (result.dtype, raw_of(result))
            for i, result in enumerate(results if isinstance(results, tuple) else [results])
            if f"out {i}" not in self.views
        }
        after = {home: np.frombuffer(data.tobytes(), np.uint8) for home, data in buffers.items()}
        return seen | self._seen(results, after, names)

    def __str__(self):
        lines = [self.text]
        for name, view in self.views.items():
            home = self.homes[name]
            start = view.skew + view.offset * copies.size_of(view.dtype)
            line = f"{name}: {view.dtype} {view.shape}, strides {view.strides}, byte {start}"
            if home != name:
                line += f" of {home}'s memory"
            elif name in self.arguments and math.prod(view.shape) <= 8:
                line += f" = {load(view.of_array(self.buffers[name]), view.dtype).data.tolist()}"
            lines.append(line)
        lines += [f"{name} = {x}" for name, x in self.arguments.items() if name not in self.views]
        if self.shape is not None:
            lines.append(f"shape={self.shape}" + (f", shard={self.shard}" if self.shard else ""))
        return "\n".join(lines)


def _broadcast(raw, shape):
    if common_shape(raw.shape, shape) != tuple(shape):
        raise RefusedError("a result does not broadcast")
    return np.broadcast_to(raw, shape)


def difference(got, wanted):
    """The first one, in words, or None."""
    if ("the call" in got) != ("the call" in wanted):
        return f"it was refused: {got['the call']}" if "the call" in got else "it was not refused"
    assert got.keys() == wanted.keys(), (got.keys(), wanted.keys())
    for what in sorted(got.keys() - {"the call"}):
        if not isinstance(got[what], tuple):
            if got[what] != wanted[what]:
                return f"{what} is {got[what]}, not {wanted[what]}"
            continue
        (dtype, ours), (wanted_dtype, theirs) = got[what], wanted[what]
        if (dtype, ours.shape) != (wanted_dtype, theirs.shape):
            return f"{what} is {dtype} {ours.shape}, not {wanted_dtype} {theirs.shape}"
        if ours.tobytes() != theirs.tobytes():
            wrong = np.argwhere(ours != theirs)
            where = tuple(wrong[0].tolist())
            a, b = (
                f"{load(np.asarray(x[where]), dtype).data} (0x{x[where].tobytes()[::-1].hex()})"
                for x in (ours, theirs)
            )
            return f"{what} has {len(wrong)} of {ours.size} wrong; at {where} {dtype} {a}, not {b}"
    return None
