"""The tests of laws fail a mutant: the plain reimplementation with one constant slightly wrong."""

import inspect
import math
import types

import fit
import plain_samplers
import pytest
from drawing import BATCH, rng_for
from laws import cuts
from plain_stream import positions
from proposals import assert_exact_proposals
from regions import CASES, Case

MUTANTS = [
    (Case("gamma", (2.5, 3), "float32"), "else a - 1 / 3", "else a - 0.32"),
    (Case("gamma", (1, 1), "float32"), "limited(d * 9)", "limited(d * 8.8)"),
    (Case("gamma", (0.3, 1), "float32"), "return 1 / limited(a)", "return 1.01 / limited(a)"),
    (Case("standard_t", (1,), "float32"), "0.5))), rejected", "0.51))), rejected"),
    (Case("beta", (2, 5), "float32"), "y * 0.5, min", "y * 0.503, min"),
    (Case("truncated_normal", (0, math.inf, 0, 1), "float32"), "fma(y, 0.5,", "fma(y, 0.51,"),
    (Case("laplace", (1, 2), "float32"), "abs(y) * 2)", "abs(y) * 1.99)"),
    (Case("cauchy", (1, 2), "float32"), "t = y * 0.5", "t = y * 0.498"),
    (Case("poisson", (4,), "int64"), "at.real(k + 1)", "at.real(k + 1.02)"),
    (Case("poisson", (14.05,), "int64"), "mean * fma(v, ln(v)", "mean * 1.02 * fma(v, ln(v)"),
    (Case("binomial", (19, 0.5), "int64"), "(n - k) * (p", "(n - k - 0.1) * (p"),
    (Case("geometric", (0.1,), "int64"), "(1 / (expo(y) * cell))", "(1.01 / (expo(y) * cell))"),
]


# These change the law too little for a million draws to show.
SUBTLE_MUTANTS = [
    # Hörmann's own constants.
    ("1.145, 1.136", "1.1328, 1.1239"),
    ("2.04, 1.132", "2.04, 1.11"),
    ("poly(t, 1 / 2,", "poly(t, 0.5001,"),
    ("-1 / 6, 1 / 12,", "-1 / 6, 1 / 11,"),
    ("STIRLING = [1 / 12,", "STIRLING = [1 / 11.9,"),
    ("m, gap = n + 2,", "m, gap = n + 2.01,"),
]


def mutant(right, wrong):
    source = inspect.getsource(plain_samplers)
    assert source.count(right) == 1
    module = types.ModuleType("mutant")
    exec(source.replace(right, wrong), vars(module))
    return module


@pytest.mark.parametrize(("case", "right", "wrong"), MUTANTS, ids=str)
def test_a_sample_shows_a_mutant(case, right, wrong):
    """It draws just the elements with which test_laws.py passes the library."""
    assert case in CASES
    rng, n = rng_for(case), positions(0, BATCH, 64 if "64" in case.dtype else 32)
    stream = rng.seed, rng.sequence
    values = mutant(right, wrong).draw(stream, n, case.name, case.dtype, *case.parameters)
    p, _ = fit.to_law([values], *cuts(case))
    assert p < fit.UNLIKELY


@pytest.mark.parametrize(("right", "wrong"), SUBTLE_MUTANTS)
def test_the_chances_of_proposals_show_a_subtle_mutant(right, wrong):
    samplers = mutant(right, wrong)
    with pytest.raises(AssertionError):
        assert_exact_proposals(samplers)
