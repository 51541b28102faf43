"""Sobol points are SciPy's, and scrambling keeps their balance while it makes each one uniform."""

import math

import fit
import numpy as np
import pytest
from drawing import SCALE, on_host, rng_for
from scipy.stats import qmc

DIMENSIONS = 4096


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_plain_points_are_scipys_in_every_dimension(dtype):
    found = on_host(rng_for("plain").sobol((512, DIMENSIONS), dtype, scramble=False))
    assert np.array_equal(found, qmc.Sobol(DIMENSIONS, scramble=False).random(512))


def test_plain_points_are_scipys_past_the_table_of_first_numbers():
    """The greatest degree is 16, so later direction numbers come from every polynomial."""
    theirs, at = qmc.Sobol(DIMENSIONS, scramble=False), 0
    for start in (2**k - 1 for k in range(9, 19)):
        theirs.fast_forward(start - at)
        found = rng_for("far").sobol((2, DIMENSIONS), "float64", start=start, scramble=False)
        assert np.array_equal(on_host(found), theirs.random(2))
        at = start + 2


def box_counts(points, digits):
    """How many points are in each box that has that many binary digits along each axis."""
    boxes = np.zeros(len(points), np.int64)
    for column, count in zip(points.T, digits, strict=True):
        boxes = boxes << count | (column * 2**count).astype(np.int64)
    return np.sort(np.bincount(boxes, minlength=2 ** sum(digits)))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("start", [0, 3 * 2**10, 2**32 - 2**10])
def test_scrambled_points_are_the_same_net(start, dtype):
    rng = rng_for(start)
    points = on_host(rng.sobol((2**10, DIMENSIONS), dtype, start=start))
    plain = on_host(rng.sobol((2**10, DIMENSIONS), dtype, start=start, scramble=False))
    assert 0 < points.min() < points.max() < 1
    assert (np.sort((points * 2**10).astype(int), 0) == np.arange(2**10)[:, None]).all()
    for k in range(11):
        assert (box_counts(points[:, :2], (k, 10 - k)) == 1).all()
    # Other axes are less balanced, but scrambling may only rename their boxes.
    chooser = np.random.default_rng(1)
    for _ in range(200):
        axes, digits = chooser.choice(DIMENSIONS, 3), chooser.multinomial(9, [1 / 3] * 3)
        assert np.array_equal(
            box_counts(points[:, axes], digits), box_counts(plain[:, axes], digits)
        )


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_each_scrambled_point_is_uniform_and_its_axes_are_independent(dtype):
    rng = rng_for(dtype)
    points = np.stack([on_host(rng.sobol((4, DIMENSIONS), dtype)) for _ in range(32 * SCALE)], 1)
    digits = (points * 2.0 ** np.finfo(dtype).nmant).astype(np.int64)
    for point, low in zip(points, digits, strict=True):
        assert fit.evenness((point * 1024).astype(int), 1024) > fit.UNLIKELY
        assert fit.evenness(low % 1024, 1024) > fit.UNLIKELY
        cells = (point * 32).astype(int)
        assert fit.evenness(cells[:, ::2] * 32 + cells[:, 1::2], 1024) > fit.UNLIKELY
        assert fit.evenness(cells[::2] * 32 + cells[1::2], 1024) > fit.UNLIKELY


@pytest.mark.parametrize("other", [1, 2, 7, 100])
def test_two_points_are_independent_after_the_digit_at_which_they_part(other):
    """That is what Owen's scrambling gives, and all that an estimate's variance depends on."""
    rng = rng_for(other)
    points = [on_host(rng.sobol((other + 1, DIMENSIONS)))[[0, other]] for _ in range(16 * SCALE)]
    first, second = (np.concatenate(points, 1) * 2**23).astype(np.int64)
    rest = np.frexp(first ^ second)[1] - 1 - 5
    assert fit.evenness((first >> rest & 31) * 32 + (second >> rest & 31), 1024) > fit.UNLIKELY


def test_an_estimate_is_unbiased_and_far_better_than_from_independent_points():
    rng, replicates = rng_for("estimate"), 2000 * SCALE
    estimates = np.array(
        [np.exp(on_host(rng.sobol((256, 4), "float64")).sum(1)).mean() for _ in range(replicates)]
    )
    exact = (math.e - 1) ** 4
    error = estimates.std() / math.sqrt(replicates)
    assert fit.score((estimates.mean() - exact) / error) > fit.UNLIKELY
    assert estimates.var() < (((math.e**2 - 1) / 2) ** 4 - exact**2) / 256 / 50
