"""The reference's reductions. Floats are summed as Python's integers, which cannot round."""

import math

import numpy as np
from operations import alone
from values import (
    FLOATS,
    RefusedError,
    Value,
    cast,
    float_for,
    widened,
)

NAMES = ["sum", "mean", "var", "std", "min", "max", "argmin", "argmax", "any", "all"]
UNIT_EXPONENT = -1075
DIGITS, WORDS = 68, 72


def exact_totals(rows):
    """The sum of each row's finite terms, in units of 2^UNIT_EXPONENT."""
    bits = np.where(np.isfinite(rows), rows, 0).astype(np.float64).view(np.int64)
    exponents = (bits >> 52) & 0x7FF
    magnitudes = (bits & (2**52 - 1)) + np.where(exponents > 0, 2**52, 0)
    mantissas = np.where(bits < 0, -magnitudes, magnitudes).astype(object)
    return (mantissas << np.maximum(exponents, 1).astype(object)).sum(axis=1).tolist()


def _flags(rows):
    return [np.any(found, axis=1) for found in (np.isnan(rows), rows == np.inf, rows == -np.inf)]


def _rounded(total, is_to_odd):
    if is_to_odd:
        # Rounding this to a narrower float is the same as rounding the total.
        cut = max(abs(total).bit_length() - 53, 0)
        kept = abs(total) >> cut | bool(abs(total) % (1 << cut))
        total = kept << cut if total > 0 else -(kept << cut)
    try:
        return total / 2**-UNIT_EXPONENT
    except OverflowError:
        return math.inf if total > 0 else -math.inf


def exact_sums(rows, dtype="float64"):
    """Each row's sum, rounded once."""
    finite = np.array([_rounded(total, dtype != "float64") for total in exact_totals(rows)], float)
    has_nan, has_high, has_low = _flags(rows)
    cases = [has_nan | (has_high & has_low), has_high, has_low]
    return cast(Value(np.select(cases, [np.nan, np.inf, -np.inf], finite), "float64"), dtype).data


def partial_sums(rows):
    words = np.zeros((len(rows), WORDS), np.int64)
    for row, total in zip(words, exact_totals(rows), strict=True):
        for place in range(DIGITS):
            digit = (total + 2**31) % 2**32 - 2**31
            row[place], total = digit, (total - digit) >> 32
    words[:, DIGITS : DIGITS + 3] = np.transpose(_flags(rows))
    return words


def _positions(rows, is_least):
    """Of the first NaN, or else the first of the extremes, among which -0 is less than +0."""
    if rows.shape[1] == 0:
        raise RefusedError("the extreme of nothing")
    keys = rows
    if rows.dtype.kind == "f":
        bits = rows.astype(np.float64).view(np.int64)
        keys = np.where(bits < 0, bits ^ (2**63 - 1), bits)
        keys = np.where(np.isnan(rows), -(2**63) if is_least else 2**63 - 1, keys)
    return (np.argmin if is_least else np.argmax)(keys, axis=1).astype(np.int64)


def _of_rows(name, rows, source, dtype, ddof):
    if name in ("any", "all"):
        return getattr(np, name)(rows != 0, axis=1), "bool"
    if name in ("argmin", "argmax"):
        return _positions(rows, name == "argmin"), "int64"
    if name in ("min", "max"):
        return rows[np.arange(len(rows)), _positions(rows, name == "min")], source
    if name == "partial_sum":
        if source not in FLOATS:
            raise RefusedError("a partial sum of integers")
        return partial_sums(rows), "int64"
    if name == "sum" and source not in FLOATS and not dtype:
        dtype = "uint64" if source.startswith("u") else "int64"
        return rows.sum(axis=1, dtype=dtype), dtype
    terms = "float64" if source == "bool" else float_for(source)
    if name == "mean" and source not in FLOATS:
        sums = np.array([float(sum(row)) for row in rows.tolist()])
        return cast(Value(sums / rows.shape[1], "float64"), dtype or terms).data, dtype or terms
    rows, dtype = widened(Value(rows, source), terms), dtype or terms
    if name == "sum":
        return exact_sums(rows, dtype), dtype
    if name == "mean":
        data = exact_sums(rows) / rows.shape[1]
    else:
        # Their accuracy has a test of its own. This shows that they depend on the values alone.
        data = alone(f"{name}(x, axis=1, ddof={ddof})", x=rows)
    return cast(Value(data, data.dtype.name), dtype).data, dtype


def reduce(name, value, axis=None, keepdims=False, dtype=None, ddof=0):
    shape = value.data.shape
    if isinstance(axis, tuple) and name.startswith("arg"):
        raise RefusedError("a tuple of axes")
    axes = range(len(shape)) if axis is None else axis if isinstance(axis, tuple) else [axis]
    if not all(-len(shape) <= each < len(shape) for each in axes):
        raise RefusedError("no such axis")
    axes = sorted(each % len(shape) for each in axes)
    if len(set(axes)) < len(axes):
        raise RefusedError("an axis twice")
    kept = [each for each in range(len(shape)) if each not in axes]
    counts = [math.prod(shape[each] for each in group) for group in (kept, axes)]
    rows = value.data.transpose(*kept, *axes).reshape(counts) if shape else value.data[None, None]
    data, dtype = _of_rows(name, rows, value.dtype, dtype, ddof)
    extents = [n if i in kept else 1 for i, n in enumerate(shape) if keepdims or i in kept]
    return Value(data.reshape([*extents, *data.shape[1:]]), dtype)
