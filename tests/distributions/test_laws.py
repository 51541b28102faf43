"""Each sampler follows its exact law, in each region and into its tails."""

import fit
import numpy as np
import plain_samplers
import pytest
from drawing import SCALE, batches
from laws import cuts, law_of
from plain_stream import positions, width
from proposals import assert_exact_proposals
from regions import CASES, INVERSIONS


@pytest.mark.parametrize("case", CASES, ids=str)
def test_values_follow_the_law(case):
    fit.assert_follows(batches(case), *cuts(case))


# The tests below look closer than any sample could. They do so at the plain samplers, which
# test_specification.py shows to have the library's bits.


@pytest.mark.parametrize("case", [case for case in CASES if case.name in INVERSIONS], ids=str)
def test_the_far_tails_of_an_inversion_follow_the_law(case):
    """Attempt 1 gives the outer 2^-16 at each end."""
    real = np.float64 if case.dtype == "float64" else np.float32
    n = positions(0, 2**16 * min(SCALE, 64), width(real))
    parameters = [real(x) for x in case.parameters]
    values = plain_samplers.first_accepted((1, 2), n, case.name, real, parameters, 1)
    points, below, above = cuts(case)
    kept = np.minimum(below, above) < 2**-16
    below, above = below[kept] * 2**15, above[kept] * 2**15
    is_low = below < above
    below, above = np.where(is_low, below, 1 - above), np.where(is_low, 1 - below, above)
    assert kept.sum() > 30
    fit.assert_follows([values], points[kept], below, above)


def test_a_proposed_count_is_accepted_in_proportion_to_its_mass():
    assert_exact_proposals(plain_samplers)


class Uniforms:
    """An attempt whose two words hold the given 48-bit fractions."""

    real = np.float32

    def __init__(self, fractions):
        self.fractions = fractions

    def w(self, k):
        return (self.fractions >> (24 - 24 * k) << 8).astype(np.uint32)


def is_searched(case):
    if case.name == "binomial":
        n, p = case.parameters
        return n * min(p, 1 - p) < 10
    return case.name == "poisson" and case.parameters[0] < 10


@pytest.mark.parametrize("case", list(filter(is_searched, CASES)), ids=str)
def test_a_search_gives_each_count_its_mass(case):
    """Bisects for the least fraction that passes each count. That shows even a rate of 1e-9."""
    sampler = plain_samplers.SAMPLERS[case.name][1]
    is_mirrored = case.name == "binomial" and case.parameters[1] > 0.5
    steps = np.arange(64)
    counts = case.parameters[0] - steps if is_mirrored else steps
    ends = np.zeros(64, np.int64)
    for bit in reversed(range(48)):
        found, rejected = sampler(Uniforms(ends + 2**bit), *case.parameters)
        ends += (~rejected & (abs(found - counts[0]) <= steps)) * 2**bit
    masses = np.diff(ends + 1, prepend=0) / (ends[-1] + 1)
    np.testing.assert_allclose(masses, law_of(case).pmf(counts), rtol=1e-5, atol=2e-14)
