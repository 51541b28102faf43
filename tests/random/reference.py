"""The random stream, written from docs/random.md alone, in exact arithmetic and for clarity."""

import math
import re
import struct
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from pathlib import Path

SPECIFICATION = Path(__file__).resolve().parents[2] / "docs" / "random.md"
WORD = 2**32


@dataclass(frozen=True)
class Format:
    """A binary floating-point type, whose values are held as Python floats."""

    bits: int
    precision: int
    least_exponent: int

    def round(self, exact, to_integer=round):
        if exact == 0:
            return float(exact)
        exact = Fraction(exact)
        exponent = abs(exact).numerator.bit_length() - exact.denominator.bit_length()
        exponent -= abs(exact) < Fraction(2) ** exponent
        unit = max(exponent, self.least_exponent) - self.precision + 1
        rounded = math.ldexp(to_integer(exact / Fraction(2) ** unit), unit)
        return math.copysign(rounded, -1 if exact < 0 else 1)

    def fma(self, a, b, c):
        exact = Fraction(a) * Fraction(b) + Fraction(c)
        # Python's own arithmetic gives a zero the right sign.
        return self.round(exact) if exact else a * b + c

    def multiply(self, a, b):
        return self.fma(a, b, -0.0)

    def below(self, value):
        return self.round(Fraction(value) - Fraction(1, 2**1100), math.floor)

    def pack(self, value):
        if self is BFLOAT16:
            return struct.pack("<f", value)[2:]
        return struct.pack({16: "<e", 32: "<f", 64: "<d"}[self.bits], value)


FLOAT16, BFLOAT16 = Format(16, 11, -14), Format(16, 8, -126)
FLOAT32, FLOAT64 = Format(32, 24, -126), Format(64, 53, -1022)
FORMATS = {"FLOAT16": FLOAT16, "BFLOAT16": BFLOAT16, "FLOAT32": FLOAT32, "FLOAT64": FLOAT64}


@cache
def constants(bits, name):
    found = re.search(rf"^f{bits} {name}((?:\s+-?0x\S+)+)", SPECIFICATION.read_text(), re.MULTILINE)
    return [float.fromhex(text) for text in found[1].split()]


def philox(c, k):
    for _ in range(10):
        p, q = 0xD2511F53 * c[0], 0xCD9E8D57 * c[2]
        c = (q // WORD ^ c[1] ^ k[0], q % WORD, p // WORD ^ c[3] ^ k[1], p % WORD)
        k = ((k[0] + 0x9E3779B9) % WORD, (k[1] + 0xBB67AE85) % WORD)
    return c


def pair(number):
    return number % WORD, number // WORD


@cache
def block(stream, domain, number):
    seed, sequence = stream
    return philox(pair(number + domain * 2**62) + pair(sequence), pair(seed))


def element_bits(stream, domain, index, width):
    positions = range(index * width // 32, (index + 1) * width // 32)
    return sum(block(stream, domain, n // 4)[n % 4] * WORD**k for k, n in enumerate(positions))


def derived(stream, x, purpose):
    words = block(stream, 3, x + purpose * WORD)
    return words[0] + words[1] * WORD, words[2] + words[3] * WORD


def child(stream, x):
    return derived(derived(stream, x // WORD, 2) if x >= WORD else stream, x % WORD, 1)


def integer(stream, index, width, low, high):
    n = high - low + 1
    source, retry = stream, 0
    while (product := element_bits(source, 0, index, width) * n) % 2**width < 2**width % n:
        retry += 1
        source = (derived(stream, retry, 0)[0], stream[1])
    return low + product // 2**width


def uniform(stream, index, element, low, high):
    real = FLOAT64 if element is FLOAT64 else FLOAT32
    w = element_bits(stream, 0, index, real.bits)
    u = (w >> (real.bits - real.precision)) * 2.0**-real.precision
    x = real.fma(u, real.fma(real.round(low), -1, real.round(high)), real.round(low))
    least = element.round(low, math.ceil) or -0.0
    greatest = element.below(element.round(real.round(high))) or 0.0
    if x < least:
        x = least
    if x > greatest:
        x = greatest
    return element.round(x, math.floor)


def polynomial(real, name, x):
    *lower, value = constants(real.bits, name)
    for coefficient in reversed(lower):
        value = real.fma(value, x, coefficient)
    return value


@cache
def standard_normals(stream, even, real):
    domain = 2 if real is FLOAT64 else 1
    w_radius, w_angle = (element_bits(stream, domain, even + k, real.bits) for k in (0, 1))
    root_half, log_two, least_square = (
        constants(real.bits, name)[0] for name in ("root_half", "log_two", "least_square")
    )
    scale = 2.0**-real.bits

    m, e = real.fma(real.round(w_radius), scale, scale / 2), 0
    while m < root_half:
        m, e = m * 2, e - 1
    f = m - 1
    square = real.fma(polynomial(real, "log", f), f, real.fma(e, log_two, least_square))
    # Rounding an f64 root again to f32 never differs from rounding the exact root.
    r = real.round(math.sqrt(square))

    y = real.fma(real.round(w_angle), scale, -0.5)
    a = real.fma(abs(y), 1, -0.25)
    s = real.multiply(a, a)
    cosine = polynomial(real, "cosine", s)
    return (
        real.multiply(r, real.multiply(polynomial(real, "sine", s), a)),
        real.multiply(r, cosine if y < 0 else -cosine),
    )


def normal(stream, index, element, mean, deviation):
    real = FLOAT64 if element is FLOAT64 else FLOAT32
    z = standard_normals(stream, index - index % 2, real)[index % 2]
    return element.round(real.fma(z, real.round(deviation), real.round(mean)))


def draw(stream, position, count, distribution, dtype, *parameters):
    """The bytes of `count` elements. `stream` is (seed, sequence), and names are as in C."""
    size = 8 if dtype == "BOOL" else int(re.search(r"\d+", dtype)[0])
    width = max(size, 32)
    first = (position + 1) // 2 if width == 64 else position
    element = FORMATS.get(dtype)

    def value(index):
        if distribution == "UNIFORM":
            return uniform(stream, index, element, *parameters)
        if distribution == "NORMAL":
            return normal(stream, index, element, *parameters)
        if distribution == "INTEGERS":
            return integer(stream, index, width, *parameters)
        w = element_bits(stream, 0, index, width)
        if distribution == "BERNOULLI":
            return int(w >> (width - 32) < math.floor(parameters[0] * WORD))
        return w >> (width - size)

    pack = element.pack if element else lambda x: (x % 2**size).to_bytes(size // 8, "little")
    return b"".join(pack(value(index)) for index in range(first, first + count))
