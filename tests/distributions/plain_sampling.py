"""Orders, categories, Dirichlet rows and Sobol points, written from docs/sampling.md alone.

Each function takes a stream, which is (seed, sequence), and the generator's position.
"""

import bisect
import itertools
from fractions import Fraction
from functools import cache
from importlib.resources import files

import numpy as np
import plain_samplers
import reference
from plain_stream import element_bits, exp, positions, width

WORD = 2**32


def key(stream, j, purpose, e):
    seed, sequence = reference.derived(stream, j, purpose)
    return reference.philox(reference.pair(e) + reference.pair(sequence), reference.pair(seed))


def first_of(position):
    return (position + 1) // 2


def mix(x, p, q):
    """The specification's `hash`."""
    h = (x * 0x85EBCA6B + p) % WORD
    h = (h ^ (h >> 16) ^ q) * 0x7FEB352D % WORD
    return (h ^ (h >> 15)) * 0x846CA68B % WORD


def permutation(stream, position, n, indices):
    k = key(stream, 0, 64, first_of(position))
    b = max(2, -(-(n - 1).bit_length() // 2))
    m = max(4, (n - 1) // 2**b + 1)
    steps = (0x9E3779B9, 0xBB67AE85, 0x3C6EF373, 0xA54FF53B)

    def value(i):
        high, low = divmod(i, 2**b)
        while True:
            for r in range(-(-48 // min(b, 12))):
                c = [(word + r * step) % WORD for word, step in zip(k, steps, strict=True)]
                low = (low + mix(high, c[0], c[1]) * 2**b // WORD) % 2**b
                high = (high + mix(low, c[2], c[3]) * m // WORD) % m
            if high * 2**b + low < n:
                return high * 2**b + low

    return np.array([value(i) for i in indices])


def category_shares(row, is_logits):
    """The specification's `q`."""
    is_wide = row.dtype == np.float64 or (row.dtype.kind in "iu" and row.itemsize >= 4)
    v = row.astype(np.float64 if is_wide else np.float32)
    r = exp(v - v.max()) if is_logits else v / v.max()
    bound = len(v) + sum(int(x) for x in r * 2.0**30)
    rounded = (reference.FLOAT64 if is_wide else reference.FLOAT32).round(bound)
    return [int(x) for x in r * (2.0**92 / v.dtype.type(rounded))]


def categorical(stream, position, count, rows, is_logits):
    """Element i draws from row i, counted round and round."""
    sums = [list(itertools.accumulate(category_shares(row, is_logits))) for row in rows]
    words = element_bits(stream, 0, positions(position, count, 64), 64).tolist()
    pairs = zip(words, itertools.cycle(sums))
    return np.array([bisect.bisect_right(row, w * row[-1] >> 64) for w, row in pairs])


def dirichlet(stream, position, count, alpha, dtype):
    a, shape = np.asarray(alpha, dtype), (count, len(alpha))
    top = a.max()
    s = min(top, 1)
    for_g, for_t = positions(position, 2 * count * len(a), width(dtype)).reshape(2, *shape)
    columns = [
        plain_samplers.draw(stream, n, "gamma", dtype, each + 1, 1)
        for n, each in zip(for_g.T, a, strict=True)
    ]
    g = np.stack(columns, 1) / max(top, 1)
    e = plain_samplers.draw(stream, for_t.ravel(), "exponential", dtype, 1).reshape(shape)
    with np.errstate(all="ignore"):
        t = np.where(a > 0, e * np.minimum(s / a, 2.0**100), np.inf)
        x = g * exp((t.min(-1, keepdims=True) - t) / s)
    exact = (sum(map(Fraction, row)) for row in x.tolist())
    return x / np.array([[reference.FORMATS[dtype.upper()].round(total)] for total in exact], dtype)


@cache
def joe_and_kuo():
    with np.load(files("scipy.stats") / "_sobol_direction_numbers.npz") as table:
        return table["poly"], table["vinit"]


def direction_numbers(d):
    """m(1) to m(32)."""
    if d == 0:
        return [1] * 32
    polynomial, m = (part[d].tolist() for part in joe_and_kuo())
    s = polynomial.bit_length() - 1
    del m[s:]
    while len(m) < 32:
        value = m[-s]
        for back in range(1, s + 1):
            value ^= (polynomial >> (s - back) & 1) * m[-back] << back
        m.append(value)
    return m


def reverse(x):
    return int(f"{x:064b}"[::-1], 2)


def sobol(stream, position, start, points, dimensions, dtype, scramble):
    """The columns `dimensions` of that many points."""
    digits = 53 if dtype == "float64" else 24

    def column(d):
        m = direction_numbers(d)
        keys = [key(stream, j, 65, first_of(position) + d) for j in (0, 1)]
        for i in range(start, start + points):
            x = 0
            for k in range(1, 33):
                x ^= ((i ^ (i >> 1)) >> (k - 1) & 1) * m[k - 1] << (64 - k)
            if scramble:
                y = reverse(x)
                for c, even in zip(keys, (0x5851F42D4C957F2E, 0x2545F4914F6CDD1E), strict=True):
                    y = (y * (c[0] + c[1] * WORD | 1) + c[2] + c[3] * WORD) % 2**64
                    y ^= y * even % 2**64
                x = reverse(y)
            yield (x >> (64 - digits) | scramble) * 2.0**-digits

    return np.array([list(column(d)) for d in dimensions], dtype).T
