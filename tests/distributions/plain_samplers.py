"""The samplers, written from the specification in docs/random.md alone and in its names.

A sampler takes an attempt at many elements and its parameters, which are numbers. It gives the
values and which of them are rejected.
"""

import math
from functools import cached_property

import numpy as np
import reference
from plain_stream import (
    box_muller,
    element_bits,
    element_normal,
    exp,
    fma,
    fraction,
    ln,
    named_poly,
    philox,
    poly,
    to_real,
    width,
)

ROOT_TWO_PI = float.fromhex("0x1.40d931ff62706p+1")
STIRLING = [1 / 12, *map(float.fromhex, ["-0x1.6bac16p-9", "0x1.7aa3fap-11", "-0x1.cc418ap-13"])]


class Attempt:
    """What attempt `j` reads for the elements at the positions `n`."""

    def __init__(self, stream, n, j, real):
        self.stream, self.n, self.j, self.real = stream, n, j, real
        self.is_wide = real is np.float64
        self.blocks = {}

    @cached_property
    def bits(self):
        return element_bits(self.stream, 0, self.n, width(self.real))

    @cached_property
    def z(self):
        return element_normal(self.stream, self.n, width(self.real))

    def word(self, index):
        seed, sequence = self.stream
        if (b := index // 4) not in self.blocks:
            self.blocks[b] = philox(self.n, sequence ^ (8 * self.j + b), seed)
        return self.blocks[b][index % 4]

    def w(self, k):
        if self.is_wide:
            return self.word(2 * k) | self.word(2 * k + 1) << 32
        return self.word(k).astype(np.uint32)

    def fine(self, k):
        if self.is_wide:
            return fraction(self.w(k))
        return fma(to_real(self.w(k)), 2**-32, fma(to_real(self.w(k + 2)), 2**-64, 2**-65))

    def normal(self, k):
        return box_muller(self.w(k), self.w(k + 1))[0]


def signed(w):
    return fraction(w.view(f"i{w.itemsize}"))


def expo(y):
    u = y + (y < 0)
    return ((u - (y < 0)) - y) - ln(u)


def limited(x):
    most = 2.0 ** (1000 if x.dtype == np.float64 else 100)
    return np.clip(x, 1 / most, most)


# Samplers by inversion


def by_inversion(function):
    def sampler(at, *parameters):
        if at.j == 0:
            y = signed(at.bits)
            return function(at, y, *parameters), abs(y) < 2**-16
        y = at.fine(0) * 2**-16
        return function(at, np.where(signed(at.w(1)) < 0, -y, y), *parameters), False

    return sampler


def lognormal(at, mean, sigma):
    return exp(fma(at.z, sigma, mean)), False


@by_inversion
def exponential(at, y, scale):
    return (-ln(y + (y < 0)) if at.j == 0 else expo(y)) * scale


@by_inversion
def weibull(at, y, a):
    return exp(ln(expo(y)) * (1 / limited(a)))


@by_inversion
def cauchy(at, y, loc, scale):
    t = y * 0.5
    return fma(named_poly("cosine", t * t) * (1 / (named_poly("sine", t * t) * t)), scale, loc)


@by_inversion
def laplace(at, y, loc, scale):
    return fma(np.sign(y) * ln(abs(y) * 2), scale, loc)


@by_inversion
def gumbel(at, y, loc, scale):
    return fma(-ln(expo(y)), scale, loc)


@by_inversion
def logistic(at, y, loc, scale):
    return fma(np.sign(y) * ln((1 - abs(y)) * (1 / abs(y))), scale, loc)


# Samplers of reals by rejection


def moved_inward(dtype, low, high, mean, std):
    element = reference.FORMATS[dtype.upper()]
    low = element.round(low, math.ceil) if math.isfinite(low) else low
    high = element.round(high, math.floor) if math.isfinite(high) else high
    return low, high, mean, std


def truncated_normal(at, low, high, mean, std):
    down = low - mean < mean - high
    near, wide = (mean - high if down else low - mean) / std, (high - low) / std
    lead = 1 / (1 + near)
    rate = near + lead
    if near < 0 and wide >= 2:
        x = fma(at.z if at.j == 0 else at.normal(0), std, mean)
        return x, (x < low) | (x > high)
    if at.j == 0:
        return 0, True
    if near < 0 or wide * rate < 1.25:
        q, length, slope = at.fine(0), high - low, near
        y, base = q * wide, slope * slope * 0.5 if near < 0 else 0
    else:
        u = signed(at.w(0)) if at.is_wide else np.copysign(at.fine(0) * 0.5, signed(at.w(3)))
        q, length, slope = expo(u), std / rate, -lead
        y, base = q * (1 / rate), slope * slope * 0.5
    is_over = -ln(fraction(at.w(1))) < fma(y, fma(y, 0.5, slope), base)
    x = fma(q, -length, high) if down else fma(q, length, low)
    return x, is_over | (x < low) | (x > high)


def boost(a):
    return 1 / limited(a) if a < 1 else a * 0


def trial(a, z, w):
    d = a + 2 / 3 if a < 1 else a - 1 / 3
    t = (1 / np.sqrt(limited(d * 9))) * z
    v = t + 1
    s = v - 1
    is_small = abs(t) < (2**-10 if t.dtype == np.float64 else 2**-6)
    series = ((t * t) * (t * t)) * poly(t, -0.25, 0.2)
    rest = np.where(is_small, series, fma(s, poly(s, -1, 0.5, -1 / 3), ln(v)))
    g = np.where(is_small, fma(d, t * poly(t, 3, 3, 1), d), d * (v * v * v))
    return g, (v <= 0) | (ln(fraction(w)) > (d * 3) * rest)


def gamma(at, a, scale):
    if at.j == 0:
        g, rejected = trial(a, at.z, at.bits)
        return g * scale, rejected | (a < 1)
    g, rejected = trial(a, at.normal(0), at.w(2))
    root = exp(-expo(signed(at.w(3))) * (boost(a) * 0.5))
    return (g * root) * (scale * root), rejected


def chisquare(at, df):
    return gamma(at, df * 0.5, 2)


def standard_t(at, df):
    a = df * 0.5
    g, rejected = trial(a, at.normal(0), at.w(2))
    x = at.normal(4) * np.sqrt(limited(a / g))
    return np.where(x == 0, x, x * exp(expo(signed(at.w(3))) * (boost(a) * 0.5))), rejected


def beta(at, a, b):
    x, x_rejected = trial(a, at.normal(0), at.w(2))
    y, y_rejected = trial(b, at.normal(4), at.w(6))
    x, y, m = x * 0.5, y * 0.5, min(a, b)
    ka, kb = (m / shape if shape < 1 else 0 for shape in (a, b))
    gap = fma(expo(signed(at.w(3))), ka, -expo(signed(at.w(7))) * kb) / m
    x, y = np.where(gap > 0, x * exp(-abs(gap)), x), np.where(gap > 0, y, y * exp(-abs(gap)))
    return x / (x + y), x_rejected | y_rejected


# Samplers of counts. Their parameters are Python's floats.


def search(at, mass, factor):
    hi, lo = to_real(at.w(0) >> 8) * 2**-24, to_real(at.w(1) >> 8) * 2**-48
    mass = mass * (1 - 2**-16)
    found = np.full(hi.shape, -1)
    for k in range(65):
        rest = hi - mass
        hi, lo = rest, lo + ((hi - rest) - mass)
        found[(found < 0) & (hi < -lo)] = k
        mass = mass * (factor(k) * (1 / at.real(k + 1)))
    return found, found < 0


def propose(y, a, b, centre):
    r = 1 / abs(y)
    return np.floor(np.sign(y) * (fma(a * 2, r, b) * (0.5 - abs(y))) + centre), fma(a * r, r, b)


def stirling(x):
    r = 1 / x
    return r * poly(r * r, *STIRLING)


def deviance(mean, x, gap):
    t, v = gap * (1 / mean), x * (1 / mean)
    series = gap * t * poly(t, 1 / 2, -1 / 6, 1 / 12, -1 / 20, 1 / 30)
    return np.where(abs(t) < 1 / 16, series, mean * fma(v, ln(v), 1 - v)) + stirling(x)


def poisson_proposal(y, rate):
    """The count for each `y`, and the two sides of its test. The right is 0 for a rejected one."""
    b = fma(np.sqrt(rate), 2.53, 0.931)
    a = fma(b, 0.02483, -0.059)
    whole = np.round(rate)
    height = fma(1 / (b - 3.4), 1.145, 1.136) * (rate * ROOT_TWO_PI)
    offset, slope = propose(y, a, b, (rate - whole) + 0.43)
    following = offset + 1
    x = whole + following
    right = slope * np.sqrt(x) * exp(-deviance(rate, x, following - (rate - whole)))
    return int(whole) + offset.astype(np.int64), height, np.where(x < 1, 0, right)


def binomial_proposal(y, n, p):
    """As `poisson_proposal`."""
    mean, q = n * p, 1 - p
    b = fma(np.sqrt(mean * q), 2.53, 1.15)
    a = fma(b, 0.0248, fma(p, 0.01, -0.0873))
    whole = np.round(mean)
    above = fma(n, p, -whole)
    height = fma(1 / b, 2.04, 1.132) * ((mean + p) * q * ROOT_TWO_PI)
    offset, slope = propose(y, a, b, above + 0.5)
    following = offset + 1
    x, other = whole + following, (n - whole) + (2 - following)
    m, gap = n + 2, following - fma(p, 2, above)
    exponent = stirling(m) - (deviance(m * p, x, gap) + deviance(m * q, other, -gap))
    right = slope * np.sqrt(x * (other * (1 / m))) * exp(exponent)
    return int(whole) + offset.astype(np.int64), height, np.where((x < 1) | (other < 1), 0, right)


def by_proposal(at, proposal, *parameters):
    count, height, right = proposal(signed(at.w(0)), *parameters)
    return count, ~(at.fine(1) * height < right)


def poisson(at, rate):
    rate = at.real(rate)
    if rate < 10:
        return search(at, exp(-rate), lambda k: rate)
    return by_proposal(at, poisson_proposal, rate)


def binomial(at, n, p):
    if p > 0.5:
        count, rejected = binomial(at, n, 1 - p)
        return int(n) - count, rejected
    n, p = at.real(n), at.real(p)
    if n * p < 10:
        mass = exp(-n * expo(-p)) if p else at.real(1)
        return search(at, mass, lambda k: (n - k) * (p * (1 / (1 - p))))
    return by_proposal(at, binomial_proposal, n, p)


def geometric(at, p):
    y = at.real(1 - p if p > 0.5 else -p)
    cell = max(1, 2.0**-28 / 2.0 ** (math.frexp(p)[1] - 1))
    cells = np.floor(-ln(at.fine(0)) * (1 / (expo(y) * cell))) if y else np.zeros(at.n.shape)
    within = np.floor((at.w(1) >> 11) * 2.0**-53 * cell) if at.is_wide else np.zeros(at.n.shape)
    return 1 + cells.astype(np.int64) * int(cell) + within.astype(np.int64), False


# Each name's purpose and sampler.
SAMPLERS = {
    "exponential": (16, exponential),
    "lognormal": (17, lognormal),
    "truncated_normal": (18, truncated_normal),
    "gamma": (19, gamma),
    "beta": (20, beta),
    "chisquare": (21, chisquare),
    "standard_t": (22, standard_t),
    "cauchy": (23, cauchy),
    "laplace": (24, laplace),
    "gumbel": (25, gumbel),
    "weibull": (26, weibull),
    "logistic": (27, logistic),
    "poisson": (28, poisson),
    "binomial": (29, binomial),
    "geometric": (30, geometric),
}
NO_ATTEMPT_0 = {"beta", "standard_t", "poisson", "binomial", "geometric"}
WORKS_IN_F64 = {
    "poisson": lambda rate: rate >= 2**16,
    "binomial": lambda n, p: n * min(p, 1 - p) >= 2**16,
    "geometric": lambda p: p < 2**-8,
}


def first_accepted(stream, n, name, real, parameters, start):
    """The values at the positions `n`, from attempt `start` on."""
    purpose, sampler = SAMPLERS[name]
    stream = reference.derived(stream, 0, purpose)
    values = np.zeros(n.shape, np.int64 if name in WORKS_IN_F64 else real)
    pending = np.arange(n.size)
    for j in range(start, 256):
        with np.errstate(all="ignore"):
            values[pending], rejected = sampler(Attempt(stream, n[pending], j, real), *parameters)
        pending = pending[np.broadcast_to(rejected, pending.shape)]
        if not pending.size:
            return values
    raise ArithmeticError("every attempt was rejected")


def draw(stream, n, name, dtype, *parameters):
    """The values at the positions `n` of the stream (seed, sequence). 16-bit floats come as f32."""
    start = int(name in NO_ATTEMPT_0)
    if name in WORKS_IN_F64:
        real = np.float64 if WORKS_IN_F64[name](*parameters) else np.float32
        return first_accepted(stream, n, name, real, parameters, start).astype(dtype)
    real = np.float64 if dtype == "float64" else np.float32
    if name == "truncated_normal":
        parameters = moved_inward(dtype, *parameters)
    values = first_accepted(stream, n, name, real, [real(x) for x in parameters], start)
    if "16" in dtype:
        return np.array([reference.FORMATS[dtype.upper()].round(x) for x in values.tolist()], real)
    return values
