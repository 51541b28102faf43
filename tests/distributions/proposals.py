"""Checks the samplers of large counts without drawing, by the chance to accept each proposal."""

import numpy as np
from drawing import SCALE
from scipy import stats


def means():
    """Hörmann's bound is tightest at small means, and moves with their fractions."""
    yield from np.linspace(10, 40, 151 * SCALE).tolist()
    yield from np.geomspace(40, 1e5, 50 * SCALE).tolist()


def assert_exact(proposal, law, parameters, a, b):
    """The chance is at most 1, and is in proportion to the mass over the density of proposals."""
    y = np.linspace(-0.5, 0.5, 4000)
    with np.errstate(all="ignore"):
        counts, height, right = proposal(y.astype(parameters[0].dtype), *parameters)
    assert right.max() <= height, parameters
    mass = law.pmf(counts)
    assert not right[mass == 0].any(), parameters
    ratio = (right / (a / y**2 + b))[mass > 1e-12] / mass[mass > 1e-12]
    assert np.ptp(ratio) < 2e-4 * ratio.mean(), parameters


def assert_exact_proposals(samplers):
    """`samplers` is plain_samplers, or a mutant of it."""
    for i, mean in enumerate(means()):
        real = np.float32 if mean < 2**16 else np.float64
        law = stats.poisson(float(real(mean)))
        b = 2.53 * law.std() + 0.931
        assert_exact(samplers.poisson_proposal, law, [real(mean)], 0.02483 * b - 0.059, b)

        n = real(np.ceil(mean / [0.5, 0.45, 0.3, 0.1, 0.01, 1e-4, 1e-9][i % 7]))
        p = real(mean / n)
        law = stats.binom(float(n), float(p))
        b = 2.53 * law.std() + 1.15
        assert_exact(samplers.binomial_proposal, law, [n, p], 0.0248 * b - 0.0873 + 0.01 * p, b)
