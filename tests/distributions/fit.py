"""Tests of whether values follow a law. Each gives a p-value: a small one says that they do not."""

import numpy as np
import pytest

stats = pytest.importorskip("scipy.stats", reason="SciPy is not installed")

# A sound sampler fails one of the thousand or so tests with a chance of 1 in 1,000.
UNLIKELY = 1e-6
# A bin must expect this many for its count to be nearly normal, far into the tail.
ENOUGH = 200


def share(hits, total, chance):
    """The exact test of a number of hits, or the corrected least of several."""
    law = stats.binom(total, chance)
    each = 2 * np.minimum(law.cdf(hits), law.sf(np.asarray(hits) - 1))
    return np.min(each) * np.size(each)


def score(z):
    """The test of a standard normal, or the corrected least of several."""
    return 2 * stats.norm.sf(np.max(np.abs(z))) * np.size(z)


def evenness(values, bins):
    """Whether integers from 0 to `bins` - 1 are equally likely, and no more even than by chance."""
    counts = np.bincount(np.ravel(values), minlength=bins)
    assert counts.size == bins
    p = stats.chisquare(counts).pvalue
    return p if counts.sum() < 50 * bins or bins < 20 else 2 * min(p, 1 - p)


def _coarse_bins(hits, below, total):
    """Joins neighbours until each expects enough. Gives their counts and their chances."""
    kept, last = [], 0
    for i, chance in enumerate(below):
        if min(chance - last, 1 - chance) * total >= ENOUGH:
            kept.append(i)
            last = chance
    return np.diff([0, *hits[kept], total]), np.diff([0, *below[kept], 1])


def _smooth(counts, chances):
    """Neyman's test, in normal scores: of place, spread, skew and weight of the tails."""
    scores = stats.norm.ppf(np.cumsum(chances) - chances / 2)
    powers = np.vander(scores, min(5, len(scores)), increasing=True)
    basis = np.linalg.qr(powers * np.sqrt(chances)[:, None]).Q
    expected = chances * counts.sum()
    return score(basis[:, 1:].T @ ((counts - expected) / np.sqrt(expected)))


def to_law(batches, points, below, above):
    """The least p-value of three tests, and its name. The last arguments are of `laws.cuts`."""
    hits, total = np.zeros(len(points), np.int64), 0
    for values in batches:
        ordered = np.sort(values).astype(points.dtype)
        assert not np.isnan(ordered[-1]), "a value is NaN"
        hits += np.searchsorted(ordered, points, "right")
        total += ordered.size
    # The smaller side of each point has the more exact chance, which the far tails need.
    outer = np.where(below < above, hits, total - hits)
    found = {"the share beyond a point": share(outer, total, np.minimum(below, above).clip(0))}
    counts, chances = _coarse_bins(hits, below, total)
    if len(counts) > 1:
        found["chi-squared"] = stats.chisquare(counts, chances * total).pvalue
        found["the smooth test"] = _smooth(counts, chances)
    assert not np.isnan(list(found.values())).any()
    return min((float(p), name) for name, p in found.items())


def assert_follows(batches, points, below, above):
    p, name = to_law(batches, points, below, above)
    assert p > UNLIKELY, f"{name} gives p = {p:.3g}"
