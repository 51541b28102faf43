"""The f64 math functions against mpmath, where they are likeliest to fail and at random."""

import math
import os
import random
import subprocess
import sys
from array import array

import pytest

mp = pytest.importorskip("mpmath", reason="mpmath is not installed")
mp.mp.prec = 120

PROGRAM = os.environ["DAVIT_MATH_EVALUATE"]
ROWS = [line.split() for line in subprocess.check_output([PROGRAM], text=True).splitlines()]
LARGEST = sys.float_info.max
LEAST_NORMAL = sys.float_info.min
LEAST = 5e-324
LN2 = math.log(2)


def near(*centers):
    """Each number, and others on both sides of it at every scale of distance."""
    steps = [0, 1, 2, 3, *(7**k for k in range(1, 18))]
    return [c + side * step * math.ulp(c) for c in centers for step in steps for side in (-1, 1)]


def near_quarter_turns():
    """In every binade, a double that is very near a multiple of pi / 2, by continued fractions."""
    found = []
    with mp.workprec(1400):
        for exponent in range(-52, 972):
            rest = mp.frac(mp.ldexp(2 / mp.pi, exponent))
            before, best = 0, 1
            while True:
                whole, rest = int(1 / rest), mp.frac(1 / rest)
                if whole * best + before >= 2**53:
                    break
                before, best = best, whole * best + before
            found.append(math.ldexp(best, exponent))
    return found


def powers_at_the_ends():
    """Powers that nearly overflow or underflow, which multiply the logarithm's error most."""
    bases = near(1.0, 2**0.5, 0.5**0.5, 10.0, 1e-310, 1e300)
    ends = (709.78, 709.79, -708.4, -744.0, -745.2)
    return [(x, end / math.log(x)) for x in bases if 0 < x != 1 for end in ends]


EXPONENTIAL = near(
    *(LN2 * n / 2 for n in (1, 2, 3, 5, 53, 55, 107, 109, 121, 2044, 2048, 2050, 2150))
)
LOGARITHM = near(1.0, 0.5**0.5, 2**0.5, 2.0, 10.0, 0.1)
ANGLE = near(*(math.pi * n / 4 for n in (1, 2, 3, 4, 5, 1001)), 2.0**30) + near_quarter_turns()
ARCSINE = near(0.5, 0.54031, math.sin(1), 1.0)
SIDES = [LEAST, 3e-320, LEAST_NORMAL, 1e-160, 1.0, 1e160, LARGEST / 1.5, LARGEST]
HARD = {
    "exp": EXPONENTIAL,
    "exp2": near(0.5, 1.5, 1022.0, 1024.0, 1074.0, 1075.0),
    "expm1": EXPONENTIAL + near(40.0),
    "log": LOGARITHM,
    "log2": LOGARITHM,
    "log10": LOGARITHM,
    "log1p": near(1.0, 0.5, 1 - 0.5**0.5, 2**0.5 - 1, 2.0**53, 2.0**1023),
    "sin": ANGLE,
    "cos": ANGLE,
    "tan": ANGLE,
    "asin": ARCSINE,
    "acos": ARCSINE,
    "atan": near(1.0, math.tan(0.5), math.tan(1), 2.0**64),
    "sinh": EXPONENTIAL,
    "cosh": EXPONENTIAL,
    "tanh": near(0.6875, math.atanh(0.5), 19.06, 20.0),
    "erf": near(1.0, 0.4769, 5.9, 6.0),
    "erfc": near(0.4769, 4.0, 6.0, 26.54, 27.22, 27.25),
    "erfinv": near(0.5, math.sqrt(1 - math.exp(-5)), 1.0),
    "lgamma": near(
        0.5,
        1.0,
        1.4616,
        1.5,
        2.0,
        2.5,
        2.457024738220801,
        2.747682646727413,
        3.143580888349980,
        3.955294284858598,
        8.0,
        2.0**52,
        2.0**60,
        2.559983327851638e305,
    ),
    "atan2": [(y, x) for y in SIDES for x in SIDES] + [(y, 1.0) for y in near(1.0, 2.185)],
    "hypot": [(x, y) for x in SIDES for y in SIDES] + [(x, 1.0) for x in near(1.0, 2.0**-26)],
    "pow": powers_at_the_ends(),
}
DOMAINS = {
    **dict.fromkeys(["log", "log2", "log10", "pow"], lambda x: x > 0),
    **dict.fromkeys(["asin", "acos"], lambda x: abs(x) <= 1),
    # Far out these are constant, and slow in mpmath.
    **dict.fromkeys(
        ["exp", "exp2", "expm1", "sinh", "cosh", "tanh", "erf", "erfc"], lambda x: abs(x) < 2000
    ),
    "log1p": lambda x: x > -1,
    "erfinv": lambda x: abs(x) < 1,
    "lgamma": lambda x: x > 0 or x != int(x),
}
REFERENCES = {
    "exp2": lambda x: mp.power(2, x),
    "log2": lambda x: mp.log(x, 2),
    "lgamma": lambda x: mp.loggamma(x).real,
    "pow": mp.power,
}


def inputs(name, arity):
    generator = random.Random(name)

    def number(least, most):
        return math.ldexp(generator.uniform(0.5, 1), generator.randint(least, most))

    pairs = HARD[name] if arity == 2 else [(x, 0.0) for x in HARD[name]]
    pairs = pairs + [(x, 0.75) for x in (LEAST, LEAST_NORMAL / 3, LEAST_NORMAL, LARGEST)]
    pairs += [(number(-3, 4), number(-3, 7)) for _ in range(400)]
    pairs += [(number(-1070, 1024), number(-8, 1)) for _ in range(100)]
    pairs += [(-x, y) for x, y in pairs] + ([(x, -y) for x, y in pairs] if arity == 2 else [])
    is_inside = DOMAINS.get(name, math.isfinite)
    return sorted({(x, y) for x, y in pairs if x != 0 and is_inside(x)})


def ulps(result, exact, least_size):
    top = mp.ldexp(1, 1024)
    result, exact = (max(-top, min(value, top)) for value in (mp.mpf(result), exact))
    size = min(max(abs(exact), least_size), LARGEST)
    return float(mp.ldexp(abs(result - exact), 53 - mp.frexp(size)[1]))


@pytest.mark.parametrize(("name", "arity", "bound"), ROWS)
def test_within_the_bound(name, arity, bound):
    pairs = inputs(name, int(arity))
    packed = array("d", [value for pair in pairs for value in pair]).tobytes()
    results = array("d", subprocess.check_output([PROGRAM, name], input=packed))
    reference = REFERENCES.get(name) or getattr(mp, name)
    errors = []
    for pair, result in zip(pairs, results, strict=True):
        assert not math.isnan(result), pair
        # Between its negative poles lgamma has zeros, near which its error is absolute.
        least_size = 1 if name == "lgamma" and pair[0] < 0 else LEAST_NORMAL
        errors.append((ulps(result, reference(*pair[: int(arity)]), least_size), pair))
    worst, pair = max(errors)
    print(f"{name}: {worst:.3f} ulp at {pair}, of {len(pairs)}")
    assert worst <= float(bound), pair
