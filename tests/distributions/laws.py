"""Each case's exact law, from SciPy, and the points at which its values are counted."""

import math

import numpy as np
from plain_samplers import moved_inward
from reference import FORMATS
from regions import COUNTS
from scipy import stats


class NearlyNormal:
    """A law of counts by Edgeworth's series, which is wrong by about 1 / variance.

    SciPy's own Poisson and binomial tails are slow or inexact at such sizes.
    """

    def __init__(self, mean, variance, third_moment):
        self.mean, self.deviation = mean, math.sqrt(variance)
        self.skew = third_moment / self.deviation**3

    def _terms(self, k):
        whole = int(self.mean)
        z = ((k - whole) - (self.mean - whole) + 0.5) / self.deviation
        return z, self.skew / 6 * (z * z - 1) * stats.norm.pdf(z)

    def cdf(self, k):
        z, correction = self._terms(k)
        return stats.norm.cdf(z) - correction

    def sf(self, k):
        z, correction = self._terms(k)
        return stats.norm.sf(z) + correction

    def ppf(self, chance):
        return stats.norm.ppf(chance, self.mean, self.deviation)

    def isf(self, chance):
        return stats.norm.isf(chance, self.mean, self.deviation)


def poisson(rate):
    return stats.poisson(rate) if rate < 1e6 else NearlyNormal(rate, rate, rate)


def binomial(n, p):
    variance = n * p * (1 - p)
    if variance < 1e6:
        return stats.binom(n, p)
    return NearlyNormal(n * p, variance, variance * (1 - 2 * p))


def truncated_normal(low, high, mean, std):
    if high - low < 1e-6 * std and low < mean < high:
        # The density is level to 12 digits, and SciPy's differences keep fewer.
        return stats.uniform(low, high - low)
    return stats.truncnorm((low - mean) / std, (high - mean) / std, mean, std)


LAWS = {
    "exponential": lambda scale: stats.expon(0, scale),
    "lognormal": lambda mean, sigma: stats.lognorm(sigma, 0, math.exp(mean)),
    "truncated_normal": truncated_normal,
    "gamma": lambda a, scale: stats.gamma(a, 0, scale),
    "beta": stats.beta,
    "chisquare": stats.chi2,
    "standard_t": stats.t,
    "cauchy": stats.cauchy,
    "laplace": stats.laplace,
    "gumbel": stats.gumbel_r,
    "weibull": stats.weibull_min,
    "logistic": stats.logistic,
    "poisson": poisson,
    "binomial": binomial,
    "geometric": stats.geom,
}
# The chances at each end that the points cut off: even steps, and then ever further into the tail.
CHANCES = np.concatenate([np.arange(1, 129) / 256, 2 ** -np.arange(8.5, 36, 0.5)])


def law_of(case):
    if case.name == "truncated_normal":
        return truncated_normal(*moved_inward(case.dtype, *case.parameters))
    return LAWS[case.name](*case.parameters)


def quantiles(law):
    found = np.concatenate([law.ppf(CHANCES), law.isf(CHANCES)])
    return found[~np.isnan(found)]


def count_points(law):
    """Every count, if there are few."""
    found = quantiles(law).astype(np.int64)
    low, high = found.min() - 1, found.max() + 1
    return np.arange(low, high) if high - low < 4000 else np.unique(found)


def real_points(case, law):
    """Each is halfway between two values of the type, so that no rounding crosses it."""
    element = FORMATS[case.dtype.upper()]
    # A value near overflow or underflow has been rounded more than once. So has a beta near 1.
    limit = {"float16": 2.0**14, "float64": 2.0**500}.get(case.dtype, 2.0**120)
    found = quantiles(law)
    found = np.copysign(np.clip(abs(found), 1 / limit, limit), found)
    if case.name == "beta":
        found = np.minimum(found, 1 - 2.0 ** (12 - element.precision))
    if case.dtype != "float64":
        found = [(x + element.below(x)) / 2 for x in map(element.round, found.tolist())]
    return np.unique(found)


def cuts(case):
    """The points, and the chances of a value at or below each one and above it."""
    law = law_of(case)
    points = count_points(law) if case.name in COUNTS else real_points(case, law)
    return points, law.cdf(points), law.sf(points)
