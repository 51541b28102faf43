"""The reference's element-wise operations, by NumPy's names.

A math function's bits come from a call of Davit with that function alone, on the CPU. Its accuracy
has tests of its own, and so all that surrounds it can be exact.
"""

import ctypes
import ctypes.util
import operator
from functools import partial

import numpy as np
from values import (
    FLOATS,
    INTEGERS,
    TYPES,
    RefusedError,
    UnspecifiedError,
    cast,
    common_shape,
    float_for,
    made,
    number,
    promoted,
    widened,
)

import davit

MATH = {
    1: [
        "exp",
        "exp2",
        "expm1",
        "log",
        "log2",
        "log10",
        "log1p",
        "sin",
        "cos",
        "tan",
        "asin",
        "acos",
        "atan",
        "sinh",
        "cosh",
        "tanh",
        "erf",
        "erfc",
        "erfinv",
        "lgamma",
    ],
    2: ["atan2", "hypot"],
}
COMPARISONS = ["less", "less_equal", "greater", "greater_equal", "equal", "not_equal"]
_LIBM = ctypes.CDLL(ctypes.util.find_library("m"))
# What can leave int64, in Python's integers.
_UNBOUNDED = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "negative": operator.neg,
    "abs": operator.abs,
    "floor_divide": lambda a, b: a // b if b else 0,
    "left_shift": lambda a, b: a << (b if 0 <= b < 64 else _unspecified("a wide shift")),
    "power": lambda a, b: a ** min(b, 64 + b % 2),
}


def _unspecified(what):
    raise UnspecifiedError(what)


def alone(text, **arrays):
    """What Davit's CPU gives for one function."""
    arrays = {name: np.array(array, order="C") for name, array in arrays.items()}
    return np.array(np.from_dlpack(davit.evaluate(text, **arrays)))


def _math(name):
    def apply(*inputs):
        names = dict(zip("ab", np.broadcast_arrays(*inputs), strict=False))
        return alone("a ** b" if name == "power" else f"{name}({', '.join(names)})", **names)

    return apply


def _fma(a, b, c):
    if a.dtype.kind != "f":
        return a * b + c
    kind = np.ctypeslib.as_ctypes_type(a.dtype)
    function = _LIBM.fmaf if a.dtype == np.float32 else _LIBM.fma
    function.argtypes, function.restype = [kind] * 3, kind
    return np.vectorize(function, [a.dtype])(a, b, c)


def _extreme(name, a, b):
    result = getattr(np, name)(a, b)
    if a.dtype.kind != "f":
        return result
    # NumPy takes either of two zeros.
    return np.where(a == b, np.where(np.signbit(a) == (name == "minimum"), a, b), result)


def _integer_power(a, b):
    # Only 1 and -1 have a reciprocal that is not cut to 0.
    is_unit = (a == 1) | (a == -1)
    return np.where((b < 0) & ~is_unit, a.dtype.type(0), np.power(a, np.where(b < 0, b & 1, b)))


def _rounding(function):
    return lambda a: made(function(a.data) if a.dtype in FLOATS else a.data, a.dtype, a)


def _in_one_type(name, function, types, *inputs):
    common_shape(*(value.data.shape for value in inputs))
    dtype = promoted(*inputs)
    if all(value.adapts for value in inputs):
        dtype = "int64" if dtype == "bool" and types is not _BITS else dtype
        if dtype == "int64" and name in _UNBOUNDED:
            number(_UNBOUNDED[name](*(int(value.data) for value in inputs)))
    if dtype not in types:
        raise RefusedError(f"{name} of {dtype}")
    return made(function(*(widened(value, dtype) for value in inputs)), dtype, *inputs)


def _in_floats(name, function, *inputs):
    common_shape(*(value.data.shape for value in inputs))
    if all(value.adapts for value in inputs):
        dtype = "float64"
    elif all(value.dtype in INTEGERS for value in inputs):
        dtype = max(float_for(value.dtype) for value in inputs if not value.adapts)
    elif name == "divide" and promoted(*inputs) == "bool":
        raise RefusedError("a quotient of bools")
    else:
        dtype = float_for(promoted(*inputs))
    return made(function(*(widened(value, dtype) for value in inputs)), dtype, *inputs)


def _power(a, b):
    dtype = promoted(a, b)
    if dtype in FLOATS:
        return _in_one_type("power", _math("power"), FLOATS, a, b)
    if b.turns and (a.adapts or b.data < 0):
        raise UnspecifiedError("the type, or the refusal, would depend on the turn")
    if not b.adapts and b.raw is None and b.data.size == 1 and b.data < 0:
        raise UnspecifiedError("whether this exponent is known beforehand")
    if b.adapts and b.data < 0:
        if a.adapts:
            return _in_floats("power", _math("power"), a, b)
        raise RefusedError("an integer to a negative power")
    return _in_one_type("power", _integer_power, INTEGERS, a, b)


def _compare(name, a, b):
    common_shape(a.data.shape, b.data.shape)
    if a.dtype in FLOATS or b.dtype in FLOATS:
        sides = (widened(value, promoted(a, b)) for value in (a, b))
    else:
        sides = (value.data.astype(object) for value in (a, b))
    return made(np.asarray(getattr(np, name)(*sides), bool), "bool", a, b)


def _truth(function, *inputs):
    common_shape(*(value.data.shape for value in inputs))
    return made(function(*(value.data for value in inputs)), "bool", *inputs)


def _where(condition, a, b):
    common_shape(condition.data.shape, a.data.shape, b.data.shape)
    dtype = promoted(a, b)
    chosen = np.where(condition.data != 0, widened(a, dtype), widened(b, dtype))
    return made(chosen, dtype, condition, a, b)


def _clip(x, low, high):
    return _extreme("minimum", _extreme("maximum", x, low), high)


_SIGNED = [*INTEGERS, *FLOATS]
_BITS = ["bool", *INTEGERS]
# Each one's function on arrays of one type, and the types that it takes.
_IN_ONE_TYPE = {
    **{name: (getattr(np, name), TYPES) for name in ("add", "multiply", "abs")},
    **{name: (partial(_extreme, name), TYPES) for name in ("minimum", "maximum")},
    **{
        name: (getattr(np, name), _SIGNED)
        for name in ("subtract", "negative", "floor_divide", "remainder")
    },
    "sign": (lambda a: np.sign(a) + a.dtype.type(0), _SIGNED),
    "clip": (_clip, TYPES),
    "fma": (_fma, TYPES),
    **{
        name: (getattr(np, name), _BITS)
        for name in ("bitwise_and", "bitwise_or", "bitwise_xor", "invert")
    },
    **{name: (getattr(np, name), INTEGERS) for name in ("left_shift", "right_shift")},
}
_IN_FLOATS = {
    "divide": np.divide,
    "sqrt": np.sqrt,
    **{name: _math(name) for names in MATH.values() for name in names},
}
OPERATIONS = {
    **{name: partial(_in_one_type, name, *row) for name, row in _IN_ONE_TYPE.items()},
    **{name: partial(_in_floats, name, function) for name, function in _IN_FLOATS.items()},
    **{name: partial(_compare, name) for name in COMPARISONS},
    **{
        name: partial(_truth, getattr(np, name))
        for name in ("logical_and", "logical_or", "logical_not", "isnan", "isinf", "isfinite")
    },
    **{dtype: partial(cast, dtype=dtype) for dtype in TYPES},
    **{name: _rounding(getattr(np, name)) for name in ("floor", "ceil", "trunc")},
    "round": _rounding(np.rint),
    "power": _power,
    "where": _where,
}
