"""The words and normals of docs/random.md's specification, for arrays of positions.

NumPy rounds each operation in the type of its arrays. It has no `fma`, so that comes from formulas,
with `exp` and `ln`. tests/formulas and tests/math hold those three to references of their own.
"""

import numpy as np
from reference import constants

import davit

WORD = np.uint64(2**32 - 1)


def _from_formulas(text):
    def function(*operands):
        real = np.result_type(*operands)
        arrays = {name: np.asarray(x, real) for name, x in zip("abc", operands, strict=False)}
        return np.asarray(davit.evaluate(text, arrays))[()]

    return function


fma, exp, ln = map(_from_formulas, ["fma(a, b, c)", "exp(a)", "log(a)"])


def width(real):
    """The specification's B."""
    return np.dtype(real).itemsize * 8


def poly(x, *coefficients):
    *lower, value = coefficients
    for coefficient in reversed(lower):
        value = fma(value, x, coefficient)
    return value


def named_poly(name, x):
    return poly(x, *constants(width(x.dtype), name))


def philox(number, sequence, seed):
    """The four words, as uint64 arrays, of the block of each `number`."""
    c = [number & WORD, number >> 32, np.uint64(sequence % 2**32), np.uint64(sequence >> 32)]
    k = [seed % 2**32, seed >> 32]
    for _ in range(10):
        p, q = 0xD2511F53 * c[0], 0xCD9E8D57 * c[2]
        c = [(q >> 32) ^ c[1] ^ k[0], q & WORD, (p >> 32) ^ c[3] ^ k[1], p & WORD]
        k = [(k[0] + 0x9E3779B9) % 2**32, (k[1] + 0xBB67AE85) % 2**32]
    return c


def positions(start, count, bits):
    """The position of each element of a draw from `start`, if its elements have that many bits."""
    step = 2 if bits == 64 else 1
    return np.arange(count, dtype=np.uint64) * step + (start + -start % step)


def element_bits(stream, domain, n, bits):
    """The `w` of the elements at the positions `n`."""
    seed, sequence = stream
    block = np.array(philox((n >> 2) + (domain << 62), sequence, seed))
    word, each = (n & 3).astype(int), np.arange(n.size)
    if bits == 64:
        return block[word, each] | block[word + 1, each] << 32
    return block[word, each].astype(np.uint32)


def to_real(w):
    return w.astype(np.float64 if w.itemsize == 8 else np.float32)


def fraction(w):
    return fma(to_real(w), 2.0 ** -width(w.dtype), 2.0 ** -(width(w.dtype) + 1))


def box_muller(w_radius, w_angle):
    """The `z` of the even element, and of the odd one."""
    bits = width(w_radius.dtype)
    root_half, log_two, least_square = (
        constants(bits, name)[0] for name in ("root_half", "log_two", "least_square")
    )
    m, e = np.frexp(fraction(w_radius))
    m, e = np.where(m < root_half, m * 2, m), (e - (m < root_half)).astype(m.dtype)
    f = m - 1
    r = np.sqrt(fma(named_poly("log", f), f, fma(e, log_two, least_square)))
    y = fma(to_real(w_angle), 2.0**-bits, -0.5)
    a = abs(y) - 0.25
    cosine = named_poly("cosine", a * a)
    return r * (named_poly("sine", a * a) * a), r * np.where(y < 0, cosine, -cosine)


def element_normal(stream, n, bits):
    """The `z` of the elements at the positions `n`."""
    step = bits // 32
    even = n - n % (2 * step)
    pair = (element_bits(stream, step, at, bits) for at in (even, even + step))
    return np.where(n == even, *box_muller(*pair))
