"""The reference's values: their types, how those combine, and how they are loaded and stored.

This and the other parts of the reference follow docs/formulas.md, and share no code with Davit.
"""

import functools
from dataclasses import dataclass

import numpy as np
import reference as copies

INTEGERS = copies.INTEGERS
FLOATS = copies.FLOATS
TYPES = ["bool", *INTEGERS, *FLOATS]
NARROW = [name for name in FLOATS if copies.size_of(name) < 4]
_NUMBER_TYPES = {bool: "bool", int: "int64", float: "float64"}


class RefusedError(Exception):
    """Davit must refuse this."""


class UnspecifiedError(Exception):
    """The reference has no answer, so the random tests keep away from this."""


@dataclass(frozen=True)
class Value:
    # 16- and 8-bit floats are held as float32.
    data: np.ndarray
    dtype: str
    # It takes the type of the tensor that it meets.
    adapts: bool = False
    # It follows from a loop's turn, so it is not known beforehand.
    turns: bool = False
    # The elements as they lie in memory, if it is just an argument or a gather of one.
    raw: np.ndarray | None = None


def held_as(dtype):
    return "float32" if dtype in NARROW else dtype


def number(value, turns=False):
    dtype = _NUMBER_TYPES[type(value)]
    if dtype == "int64" and not fits(value, dtype):
        raise RefusedError(f"{value} overflows")
    return Value(np.asarray(value, dtype), dtype, adapts=True, turns=turns)


def fits(values, dtype):
    limits = np.iinfo(dtype)
    return all(limits.min <= value <= limits.max for value in np.ravel(values).tolist())


def _convert(array, source, to):
    flat = np.ascontiguousarray(array).reshape(-1).view(copies.raw(source))
    return copies.convert(flat, source, to).reshape(array.shape)


def load(raw, dtype):
    if dtype == "bool":
        data = raw.view(np.uint8) != 0
    else:
        data = _convert(raw, dtype, held_as(dtype)).view(held_as(dtype))
    return Value(np.asarray(data), dtype, raw=raw)


def store(value, dtype):
    """Raw elements."""
    if value.raw is not None and dtype == value.dtype != "bool":
        return value.raw
    data = value.data
    if value.dtype in FLOATS:
        data = np.where(np.isnan(data), data.dtype.type(np.nan), data)
    return _convert(data, data.dtype.name, dtype)


def cast(value, dtype):
    return Value(load(store(value, dtype), dtype).data, dtype)


def widened(value, dtype):
    """Its data, ready to compute with in a type that it was promoted to."""
    data = value.data.astype(held_as(dtype))
    if value.adapts and dtype in INTEGERS and not fits(value.data, dtype):
        raise RefusedError(f"{value.data} does not fit {dtype}")
    if value.adapts and np.any(np.isinf(data) & np.isfinite(value.data)):
        raise RefusedError(f"{value.data} does not fit {dtype}")
    return data


def float_for(dtype):
    """The type in which `/` and the math functions take it."""
    if dtype in FLOATS:
        return dtype
    return "float32" if copies.size_of(dtype) <= 2 else "float64"


def _joined(a, b):
    if a == b or b == "bool":
        return a
    if a == "bool":
        return b
    if a in INTEGERS and b in INTEGERS:
        if np.promote_types(a, b).kind == "f":
            raise RefusedError(f"{a} with {b}")
        return np.promote_types(a, b).name
    narrow, wide = sorted((float_for(a), float_for(b)), key=copies.size_of)
    return "float32" if narrow != wide and copies.size_of(narrow) == copies.size_of(wide) else wide


def _promoted_pair(one, other):
    (a, a_adapts), (b, b_adapts) = sorted((one, other), key=lambda each: each[1])
    if a_adapts:
        return max(a, b, key=list(_NUMBER_TYPES.values()).index), True
    if not b_adapts or a == "bool":
        return _joined(a, b), False
    return float_for(a) if b == "float64" else a, False


def promoted(*values):
    """The type of an operation on these, taken from the left."""
    return functools.reduce(_promoted_pair, ((value.dtype, value.adapts) for value in values))[0]


def made(data, dtype, *inputs):
    """The result of an operation, which is a number if all that went in were."""
    adapts = all(value.adapts for value in inputs)
    data = np.asarray(data)
    assert data.dtype == held_as(dtype), (data.dtype, dtype)
    return Value(data, dtype, adapts, adapts and any(value.turns for value in inputs))


def common_shape(*shapes):
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError as error:
        raise RefusedError(str(error)) from None
