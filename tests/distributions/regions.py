"""Parameters in each region of each sampler, and on both sides of each border between regions."""

from math import inf
from typing import NamedTuple

PARAMETERS = {
    "exponential": [(2.5,)],
    "lognormal": [(0.5, 0.75), (-3, 8)],
    "cauchy": [(1, 2)],
    "laplace": [(1, 2)],
    "gumbel": [(1, 2)],
    "logistic": [(1, 2)],
    "weibull": [(0.1,), (0.7,), (12,)],
    "truncated_normal": [
        # Normals that fall outside are drawn again.
        (-2, 2, 0, 1),
        (-inf, inf, 3, 0.5),
        (-0.001, 2, 0, 1),
        (-inf, 1.5, 1, 2),
        # Uniform proposals, around the mean and beside it.
        (-0.001, 1.998, 0, 1),
        (-0.1, 1.2, 0.5, 1),
        (-1e-9, 1e-9, 0, 1),
        (0, 1.249, 0, 1),
        (-6.2, -6, 0, 1),
        # Exponential proposals.
        (0, 1.251, 0, 1),
        (0, inf, 0, 1),
        (-6.21, -6, 0, 1),
        (6, 7, 0, 1),
        (40, inf, 0, 1),
        (-inf, -7, 1, 2),
        (0, inf, -1000, 1),
    ],
    # Below 1 a factor makes values small. Near 455, and 1e5 in f64, a series takes over.
    "gamma": [(1e-3, 1), (0.3, 1), (0.999, 1), (1, 1), (2.5, 3), (455, 1), (1e5, 0.5), (1e6, 1)],
    "chisquare": [(0.5,), (1.99,), (2,), (30,)],
    "standard_t": [(0.1,), (1,), (1.99,), (2,), (5,), (1e7,)],
    "beta": [(1e-3, 1e-3), (0.01, 0.3), (0.5, 4), (3, 0.999), (1, 1), (2, 5), (2, 1e6), (3e4, 1e4)],
    # A search below a mean of 10, then proposals in f32, and in f64 from 2^16.
    "poisson": [
        *[(1e-9,), (1e-4,), (0.7,), (4,), (9.9,), (10,), (10.1,), (14.05,), (100,), (5000,)],
        *[(65535.9,), (65536,), (1e10,), (1e16,), (9e18,)],
    ],
    "binomial": [
        *[(1, 0.3), (19, 0.5), (1000, 0.00999), (12, 0.8), (2**40, 1e-12), (2**40, 1 - 1e-12)],
        *[(20, 0.5), (21, 0.51), (1000, 0.01001), (100, 0.3), (1000, 0.9), (2**40 + 1, 1e-10)],
        *[(131071, 0.5), (131072, 0.5), (2**40, 1 - 1e-6), (2**40, 0.5), (2**53 - 1, 0.3)],
    ],
    # f64 below 2^-8, and cells of several counts below 2^-28.
    "geometric": [
        *[(0.9999,), (0.51,), (0.5,), (0.1,), (2**-8,), (0.0039,)],
        *[(2**-28,), (3.7e-9,), (1e-17,)],
    ],
}
NAMES = {
    "exponential": "scale",
    "lognormal": "mean sigma",
    "truncated_normal": "low high mean std",
    "gamma": "a scale",
    "beta": "a b",
    "weibull": "a",
    "poisson": "rate",
    "binomial": "n p",
    "geometric": "p",
    **dict.fromkeys(["chisquare", "standard_t"], "df"),
    **dict.fromkeys(["cauchy", "laplace", "gumbel", "logistic"], "loc scale"),
}
COUNTS = {"poisson", "binomial", "geometric"}
INVERSIONS = ["exponential", "cauchy", "laplace", "gumbel", "logistic", "weibull"]


class Case(NamedTuple):
    name: str
    parameters: tuple[float, ...]
    dtype: str

    def __str__(self):
        return f"{self.name}({','.join(map(str, self.parameters))})-{self.dtype}"

    @property
    def keywords(self):
        return dict(zip(NAMES[self.name].split(), self.parameters, strict=True))


CASES = [
    Case(name, parameters, dtype)
    for name, each in PARAMETERS.items()
    for parameters in each
    for dtype in (["int64"] if name in COUNTS else ["float32", "float64"])
] + [
    Case("truncated_normal", (-2, 2, 0, 1), "bfloat16"),
    Case("truncated_normal", (0.25, inf, 0, 1), "float16"),
    Case("exponential", (1,), "bfloat16"),
    Case("gamma", (2.5, 1), "float16"),
    Case("poisson", (100,), "uint8"),
    Case("poisson", (1e6,), "int32"),
    Case("binomial", (100, 0.3), "int16"),
    Case("geometric", (1e-4,), "int32"),
]
# These have one value, or values that their type cannot tell apart, so only their bits are tested.
EXTREMES = [
    *(Case("poisson", (rate,), "int64") for rate in (0, 9.9999999, 1e-300)),
    *(Case("binomial", given, "int64") for given in [(0, 0.5), (7, 0), (7, 1), (2**53 - 1, 1)]),
    Case("geometric", (1,), "int64"),
    Case("truncated_normal", (-0.1, 0.3, 0, 1), "bfloat16"),
    *(
        Case(name, parameters, dtype)
        for dtype in ("float32", "float64")
        for name, parameters in [
            ("exponential", (0,)),
            ("gamma", (0, 1)),
            ("gamma", (1e-40, 1)),
            ("gamma", (1e37, 1)),
            ("beta", (1e-40, 3e-40)),
            ("beta", (3e38, 3e38)),
            ("standard_t", (1e-35,)),
            ("weibull", (1e-40,)),
            ("truncated_normal", (1e30, inf, 0, 1)),
        ]
    ),
]
