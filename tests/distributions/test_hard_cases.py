"""Parameters at which other libraries give wrong counts and reals."""

import math

import fit
import numpy as np
import pytest
from drawing import BATCH, DEVICE, SCALE, batches, draw, on_host, rng_for
from laws import cuts
from regions import CASES, Case
from scipy import special, stats

import davit


def assert_moments(case, mean, variance, third):
    """The first three, by Hermite's polynomials, each within its own standard error."""
    whole, deviation = int(mean), math.sqrt(variance)
    scores = []
    for values in batches(case):
        z = ((values - whole) - (mean - whole)) / deviation
        terms = np.array([z, z * z - 1, z * (z * z - 3) - third / deviation**3])
        scores.append(terms.mean(1) / terms.std(1) * math.sqrt(z.size))
    assert fit.score(np.sum(scores, 0) / math.sqrt(SCALE)) > fit.UNLIKELY


@pytest.mark.parametrize("rate", [9.9, 10.1, 5000, 1e10, 1e16])
def test_poisson_has_its_mean_variance_and_skew(rate):
    assert_moments(Case("poisson", (rate,), "int64"), rate, rate, rate)


@pytest.mark.parametrize("rate", [1e-6, 1e-9])
def test_a_tiny_rate_gives_ones_as_often_as_it_should(rate):
    """A CPU has time only for the first. test_laws.py works out the second's masses exactly."""
    count = 2**25 * SCALE if DEVICE == "cpu" else 2**36
    ones = davit.evaluate("sum(poisson(rng, rate))", rate=rate, rng=rng_for(rate), shape=count)
    assert fit.share(ones.item(), count, rate) > fit.UNLIKELY


@pytest.mark.parametrize(
    "case",
    [
        Case("poisson", (1e16,), "int64"),
        Case("poisson", (9e18,), "int64"),
        Case("binomial", (2**53 - 1, 0.5), "int64"),
        Case("geometric", (1e-9,), "int64"),
        Case("geometric", (1e-17,), "int64"),
    ],
    ids=str,
)
def test_the_low_bits_of_a_vast_count_are_even(case):
    values = draw(rng_for(case), case, BATCH)
    assert fit.share(np.count_nonzero(values & 1), BATCH, 0.5) > fit.UNLIKELY
    assert fit.evenness(values % 4096, 4096) > fit.UNLIKELY
    assert fit.evenness(values % 1001, 1001) > fit.UNLIKELY


@pytest.mark.parametrize(
    ("name", "parameters", "value"),
    [
        ("poisson", (0,), 0),
        ("binomial", (2**40, 0), 0),
        ("binomial", (2**40, 1), 2**40),
        ("binomial", (0, 0.5), 0),
        ("geometric", (1,), 1),
    ],
)
def test_a_sure_count_is_always_drawn(name, parameters, value):
    assert (draw(rng_for(name), Case(name, parameters, "int64"), BATCH) == value).all()


@pytest.mark.parametrize("rate", [math.inf, math.nan, -1, 1e19])
def test_a_rate_with_no_counts_is_refused(rate):
    rng = rng_for(rate)
    with pytest.raises(davit.ArgumentError, match="rate"):
        draw(rng, Case("poisson", (rate,), "int64"), 8)
    assert rng.position == 0


@pytest.mark.parametrize("p", [1e-12, 0.5, 1 - 1e-12])
def test_a_vast_binomial_has_its_moments(p):
    variance = 2**40 * p * (1 - p)
    case = Case("binomial", (2**40, p), "int64")
    assert_moments(case, 2**40 * p, variance, variance * (1 - 2 * p))


def assert_independent(one, other):
    """Of two arrays of octiles, by their correlation and by their table."""
    z = np.corrcoef(one, other)[0, 1] * math.sqrt(one.size)
    assert fit.score(z) > fit.UNLIKELY
    table = np.bincount(one * 8 + other, minlength=64).reshape(8, 8)
    table = table[table.any(1)][:, table.any(0)]
    assert stats.chi2_contingency(table).pvalue > fit.UNLIKELY


def octiles(values):
    return np.searchsorted(np.quantile(values[:4096], np.arange(1, 8) / 8), values)


@pytest.mark.parametrize(
    "case",
    [
        Case("poisson", (60,), "int64"),
        Case("poisson", (60,), "int32"),
        Case("poisson", (4,), "int32"),
        Case("binomial", (100, 0.3), "int64"),
        # Neighbours in these share a pair of normals.
        Case("gamma", (1, 1), "float32"),
        Case("gamma", (1, 1), "float64"),
        Case("truncated_normal", (-0.001, 2, 0, 1), "float32"),
        Case("beta", (0.5, 0.5), "float32"),
    ],
    ids=str,
)
def test_neighbours_and_successive_draws_are_independent(case):
    rng, count = rng_for(case), 2**18 * min(SCALE, 64)
    values = octiles(draw(rng, case, count))
    for lag in (1, 2, 3, 4, 16, 32):
        assert_independent(values[:-lag], values[lag:])
    following = octiles(draw(rng, case, count))
    assert_independent(values, following)
    singles = octiles(np.concatenate([draw(rng, case, 1) for _ in range(4000)]))
    assert_independent(singles[:-1], singles[1:])


def test_unlike_distributions_are_independent_even_at_one_position():
    firsts = {case.name: case for case in CASES if case.dtype in ("float32", "int64")}
    firsts |= {"poisson": Case("poisson", (60,), "int32")}
    values = [octiles(draw(rng_for("one"), case, 2**15)) for case in firsts.values()]
    values += [
        octiles(on_host(getattr(rng_for("one"), name)(2**15))) for name in ("uniform", "normal")
    ]
    pairs = np.corrcoef(values)[np.triu_indices(len(values), 1)]
    assert fit.score(pairs * math.sqrt(2**15)) > fit.UNLIKELY


@pytest.mark.parametrize("dtype", ["float32", "float64", "bfloat16"])
@pytest.mark.parametrize("bounds", [(6, 7), (-1e-9, 1e-9), (40, math.inf), (-2, 2)], ids=str)
def test_a_truncated_normal_is_never_outside(bounds, dtype):
    """test_laws.py has the laws of these."""
    for values in batches(Case("truncated_normal", (*bounds, 0, 1), dtype)):
        assert bounds[0] <= float(values.min()) < float(values.max()) <= bounds[1]
        assert np.isfinite(values).all()


def test_a_half_normal_keeps_its_precision_near_zero():
    """If small values were multiples of 2^-24, as a fraction near 1 is, some would be exactly 0."""
    case = Case("truncated_normal", (0, math.inf, 0, 1), "float32")
    values = draw(rng_for(case), case, 4 * BATCH)
    steps = values[values < 2**-16] * 2**24
    assert steps.size > 20
    assert np.mean(abs(steps - steps.round()) < 0.01) < 0.3


def assert_tiny_shares(values, scale):
    """For a law whose chance at or below a tiny x is scale * x^0.001."""
    assert not np.isnan(values).any()
    least = np.finfo(values.dtype).minexp - np.finfo(values.dtype).nmant
    for exponent in (-30, -100, least + 8):
        hits = np.count_nonzero(values <= 2.0**exponent)
        assert fit.share(hits, values.size, scale * 2 ** (exponent / 1000)) > fit.UNLIKELY
    # Zero stands for all up to half of the least value. Rounding twice may double or halve that.
    zeros, error = np.mean(values == 0), 3 / math.sqrt(values.size)
    assert abs(zeros - scale * 2 ** ((least - 1) / 1000)) < error + 0.0007


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_tiny_shapes_give_their_share_of_tiny_values(dtype):
    rng, count = rng_for(dtype), BATCH * min(SCALE, 16)
    assert_tiny_shares(draw(rng, Case("gamma", (1e-3, 1), dtype), count), 1 / math.gamma(1.001))
    values = draw(rng, Case("beta", (1e-3, 1e-3), dtype), count)
    assert_tiny_shares(values, 1000 / special.beta(1e-3, 1e-3))
    assert values.max() == 1
    assert fit.share(np.count_nonzero(values > 0.5), count, 0.5) > fit.UNLIKELY
    for column in on_host(rng.dirichlet([1e-3] * 3, count // 4, dtype)).T:
        assert_tiny_shares(column, 1000 / special.beta(1e-3, 2e-3))


def test_a_large_scale_brings_back_what_a_tiny_shape_makes_small():
    values = draw(rng_for("scale"), Case("gamma", (1e-3, 1e30), "float32"), BATCH)
    below = special.gammainc(1e-3, 1e-36 / 1e30)
    assert fit.share(np.count_nonzero(values < 1e-36), BATCH, below) > fit.UNLIKELY


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    "alpha", [[1e-3] * 3, [0.2, 0.01, 0.9], [1, 2.5, 40], [0.5, 3000]], ids=str
)
def test_dirichlet_rows_add_up_and_their_parts_are_betas(alpha, dtype):
    rows = on_host(rng_for(alpha).dirichlet(alpha, 2**18 * min(SCALE, 32), dtype))
    assert abs(rows.sum(1, dtype=np.float64) - 1).max() <= 2 * np.finfo(dtype).eps
    for a, column in zip(alpha, rows.T, strict=True):
        if a < 1000:
            fit.assert_follows([column], *cuts(Case("beta", (a, sum(alpha) - a), dtype)))
    if alpha[0] >= 1:
        # The first two divide their sum in a way that does not depend on it.
        both = rows[:, 0] + rows[:, 1]
        assert_independent(octiles(rows[:, 0] / both), octiles(both))


@pytest.mark.parametrize(
    ("unit", "dtype"),
    [(1e-20, "float32"), (1e-40, "float32"), (1e-20, "float64"), (1e-315, "float64")],
)
def test_vanishing_dirichlet_weights_choose_a_corner_in_proportion(unit, dtype):
    rows = on_host(rng_for(unit).dirichlet(np.array([1, 0, 3]) * unit, 2**16, dtype))
    assert np.isin(rows, [0, 1]).all()
    assert (rows.sum(1) == 1).all()
    assert not rows[:, 1].any()
    assert fit.share(rows[:, 0].sum(), len(rows), 0.25) > fit.UNLIKELY


def test_dirichlet_weights_that_all_round_to_zero_are_refused():
    rng = rng_for("zero")
    with pytest.raises(davit.ArgumentError, match="alpha"):
        rng.dirichlet(np.array([1e-60, 3e-60]), 8, "float32")
    assert rng.position == 0
