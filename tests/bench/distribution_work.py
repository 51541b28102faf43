"""Each timed distribution: how every library draws it, and the moments that it must show."""

import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

import davit

CATEGORIES = 1000
WEIGHTS = np.arange(1, CATEGORIES + 1, dtype=np.float32)
CHANCES = WEIGHTS / WEIGHTS.sum(dtype=np.float64)


@dataclass(frozen=True)
class Source:
    """What one library draws with: its module, its generator, and its own copy of the input."""

    module: Any
    rng: Any
    count: int
    x: Any


Draw = Callable[[Source], Any]


@dataclass(frozen=True)
class Work:
    """The mean and deviation are those of all the values together."""

    mean: float
    deviation: float
    ours: Draw
    numpy: Draw
    torch: Draw
    cupy: Draw | None = None
    # The least ratio wanted against the best peer on a GPU.
    target: float | None = None
    # Makes the input `x` on the generator's device, for a count of values.
    make_input: Callable[[davit.Rng, int], davit.Tensor] | None = None


def _empty(s: Source, dtype: str = "float32") -> Any:
    return s.module.empty(s.count, dtype=getattr(s.module, dtype), device="cuda")


def _full(value: float) -> Callable[[davit.Rng, int], davit.Tensor]:
    """PyTorch takes these parameters only as tensors, which a row expands from one element."""
    return lambda rng, _: davit.asarray([value], "float32", rng.device)


def _between(low: float, high: float) -> Callable[[davit.Rng, int], davit.Tensor]:
    return lambda rng, count: rng.uniform(count, low=low, high=high)


def _numpy_truncated(s: Source) -> Any:
    """NumPy has no such draw. Drawing again where a normal is outside is its quickest way."""
    values = s.rng.standard_normal(s.count, np.float32)
    outside = np.flatnonzero(np.abs(values) > 2)
    while outside.size:
        values[outside] = again = s.rng.standard_normal(outside.size, np.float32)
        outside = outside[np.abs(again) > 2]
    return values


def _torch_beta(s: Source) -> Any:
    return s.module.distributions.Beta(s.x[0], s.x[0] + 3, validate_args=False).sample([s.count])


def _torch_t(s: Source) -> Any:
    return s.module.distributions.StudentT(s.x[0], validate_args=False).sample([s.count])


def _logit_rows(rng: davit.Rng, count: int) -> davit.Tensor:
    logits = davit.asarray(np.log(WEIGHTS)).to(rng.device)
    rows = davit.empty((count // CATEGORIES, CATEGORIES), "float32", rng.device)
    davit.evaluate("x + 0", x=logits, out=rows)
    return rows


def _numpy_logit_rows(s: Source) -> Any:
    sums = np.exp(s.x - s.x.max(-1, keepdims=True)).cumsum(-1)
    return (sums <= s.rng.random((len(sums), 1), np.float32) * sums[:, -1:]).sum(-1)


_UNIT = statistics.NormalDist()
_LOGNORMAL = math.exp(0.125), math.sqrt(math.expm1(0.25) * math.exp(0.25))
_TRUNCATED = 0.0, math.sqrt(1 - 4 * _UNIT.pdf(2) / (2 * _UNIT.cdf(2) - 1))
_CATEGORY_MEAN = float(CHANCES @ np.arange(CATEGORIES))
_CATEGORY = _CATEGORY_MEAN, math.sqrt(CHANCES @ (np.arange(CATEGORIES) - _CATEGORY_MEAN) ** 2)


def _poisson(rate: float) -> Work:
    return Work(
        rate,
        math.sqrt(rate),
        ours=lambda s: s.rng.poisson(rate, s.count),
        numpy=lambda s: s.rng.poisson(rate, s.count),
        torch=lambda s: s.module.poisson(s.x.expand(s.count)),
        cupy=lambda s: s.rng.poisson(rate, s.count),
        target=2,
        make_input=_full(rate),
    )


# A permutation's values are checked after division by their count.
PERMUTATION = "permutation"
WORK = {
    "exponential": Work(
        1,
        1,
        ours=lambda s: s.rng.exponential(1, s.count),
        numpy=lambda s: s.rng.standard_exponential(s.count, np.float32),
        torch=lambda s: _empty(s).exponential_(),
        cupy=lambda s: s.rng.standard_exponential(s.count, np.float32),
        target=1.2,
    ),
    "log-normal": Work(
        *_LOGNORMAL,
        ours=lambda s: s.rng.lognormal(0, 0.5, s.count),
        # NumPy's own lognormal has only float64, and is slower than this.
        numpy=lambda s: np.exp(0.5 * s.rng.standard_normal(s.count, np.float32)),
        torch=lambda s: _empty(s).log_normal_(0, 0.5),
        cupy=lambda s: s.module.random.lognormal(0, 0.5, s.count, np.float32),
        target=1.2,
    ),
    "truncated normal in [-2, 2]": Work(
        *_TRUNCATED,
        ours=lambda s: s.rng.truncated_normal(-2, 2, shape=s.count),
        numpy=_numpy_truncated,
        torch=lambda s: s.module.nn.init.trunc_normal_(_empty(s)),
        target=3,
    ),
    "gamma(2.5)": Work(
        2.5,
        math.sqrt(2.5),
        ours=lambda s: s.rng.gamma(2.5, shape=s.count),
        numpy=lambda s: s.rng.standard_gamma(2.5, s.count, np.float32),
        torch=lambda s: s.module._standard_gamma(s.x.expand(s.count)),
        cupy=lambda s: s.rng.standard_gamma(2.5, s.count, np.float32),
        target=2,
        make_input=_full(2.5),
    ),
    "Poisson(4)": _poisson(4),
    "Poisson(100)": _poisson(100),
    "binomial(100, 0.3)": Work(
        30,
        math.sqrt(21),
        ours=lambda s: s.rng.binomial(100, 0.3, s.count),
        numpy=lambda s: s.rng.binomial(100, 0.3, s.count),
        torch=lambda s: s.module.binomial(s.x.expand(s.count), (s.x * 0.003).expand(s.count)),
        cupy=lambda s: s.rng.binomial(100, 0.3, s.count),
        target=10,
        make_input=_full(100),
    ),
    "categorical of 1,000": Work(
        *_CATEGORY,
        ours=lambda s: s.rng.categorical(s.x, s.count),
        numpy=lambda s: s.rng.choice(CATEGORIES, s.count, p=CHANCES),
        torch=lambda s: s.module.multinomial(s.x, s.count, replacement=True),
        target=3,
        make_input=lambda rng, _: davit.asarray(WEIGHTS).to(rng.device),
    ),
    PERMUTATION: Work(
        0.5,
        12**-0.5,
        ours=lambda s: s.rng.permutation(s.count),
        numpy=lambda s: s.rng.permutation(s.count),
        torch=lambda s: s.module.randperm(s.count, device="cuda"),
        cupy=lambda s: s.module.random.permutation(s.count),
        target=3,
    ),
    "exponential float64": Work(
        1,
        1,
        ours=lambda s: s.rng.exponential(1, s.count, "float64"),
        numpy=lambda s: s.rng.standard_exponential(s.count),
        torch=lambda s: _empty(s, "float64").exponential_(),
        cupy=lambda s: s.rng.standard_exponential(s.count),
    ),
    "gamma(2.5) float64": Work(
        2.5,
        math.sqrt(2.5),
        ours=lambda s: s.rng.gamma(2.5, 1, s.count, "float64"),
        numpy=lambda s: s.rng.standard_gamma(2.5, s.count),
        torch=lambda s: s.module._standard_gamma(s.x.double().expand(s.count)),
        cupy=lambda s: s.rng.standard_gamma(2.5, s.count),
        make_input=_full(2.5),
    ),
    # NumPy and CuPy give these two in float64 only.
    "beta(2, 5)": Work(
        2 / 7,
        math.sqrt(10 / 392),
        ours=lambda s: s.rng.beta(2, 5, s.count),
        numpy=lambda s: s.rng.beta(2, 5, s.count),
        torch=_torch_beta,
        cupy=lambda s: s.rng.beta(2, 5, s.count),
        make_input=_full(2),
    ),
    "Student's t(10)": Work(
        0,
        math.sqrt(1.25),
        ours=lambda s: s.rng.standard_t(10, s.count),
        numpy=lambda s: s.rng.standard_t(10, s.count),
        torch=_torch_t,
        make_input=_full(10),
    ),
    # Neighbours in these two lie in different regions of the sampler.
    "gamma, a tensor of shapes in [0.2, 5)": Work(
        2.6,
        math.sqrt(2.6 + 4.8**2 / 12),
        ours=lambda s: s.rng.gamma(s.x),
        numpy=lambda s: s.rng.standard_gamma(s.x, dtype=np.float32),
        torch=lambda s: s.module._standard_gamma(s.x),
        cupy=lambda s: s.rng.standard_gamma(s.x, dtype=np.float32),
        make_input=_between(0.2, 5),
    ),
    "Poisson, a tensor of rates in [0, 40)": Work(
        20,
        math.sqrt(20 + 40**2 / 12),
        ours=lambda s: s.rng.poisson(s.x),
        numpy=lambda s: s.rng.poisson(s.x),
        torch=lambda s: s.module.poisson(s.x),
        cupy=lambda s: s.rng.poisson(s.x),
        make_input=_between(0, 40),
    ),
    # This rate counts logits, not draws.
    "a draw from each row of 1,000 logits": Work(
        *_CATEGORY,
        ours=lambda s: s.rng.categorical(logits=s.x),
        numpy=_numpy_logit_rows,
        torch=lambda s: s.module.multinomial(s.x.softmax(-1), 1)[:, 0],
        make_input=_logit_rows,
    ),
}
