"""Permutations look as if all orders were equally likely."""

import math

import fit
import numpy as np
import pytest
from drawing import SCALE, on_host, rng_for
from scipy import sparse

import davit


def over_seeds(n, seeds, count=None):
    """The first order of each of the seeds 0, 1, ... Such small calls are quickest on the CPU."""
    orders = davit.empty((seeds, count or n), "int64", "cpu")
    for seed in range(seeds):
        davit.Rng(seed, device="cpu").permutation(n, out=orders[seed])
    return np.asarray(orders)


def ranks(orders):
    """Numbers the n! orders of each row's values from 0."""
    rank = np.zeros(len(orders), np.int64)
    for i in range(n := orders.shape[1]):
        rank = rank * (n - i) + (orders[:, i + 1 :] < orders[:, i : i + 1]).sum(1)
    return rank


def cycle_counts(orders):
    seeds, n = orders.shape
    targets = (orders + n * np.arange(seeds)[:, None]).ravel()
    graph = sparse.csr_array((np.ones(targets.size), targets, np.arange(targets.size + 1)))
    labels = sparse.csgraph.connected_components(graph)[1]
    return np.bincount(np.unique(labels, return_index=True)[1] // n)


@pytest.mark.parametrize("n", [2, 3, 4, 5, 6])
def test_all_orders_of_a_few_are_equally_likely(n):
    orders = over_seeds(n, 40_000 * SCALE)
    assert (np.sort(orders) == np.arange(n)).all()
    assert fit.evenness(ranks(orders), math.factorial(n)) > fit.UNLIKELY


@pytest.mark.parametrize("n", [16, 17, 255, 256, 1024])
def test_half_of_the_orders_are_odd_and_their_cycles_are_as_many_as_by_chance(n):
    seeds = min(20_000, 2**20 // n) * min(SCALE, 32)
    orders = over_seeds(n, seeds)
    assert (np.sort(orders) == np.arange(n)).all()
    cycles = cycle_counts(orders)
    assert fit.share(np.count_nonzero((n - cycles) % 2), seeds, 0.5) > fit.UNLIKELY
    # The count is a sum of independent coins, with the chances 1, 1/2, ..., 1/n.
    coins = 1 / np.arange(1, n + 1)
    error = math.sqrt((coins * (1 - coins)).sum() / seeds)
    assert fit.score((cycles.mean() - coins.sum()) / error) > fit.UNLIKELY


@pytest.mark.parametrize("n", [7, 16, 17, 64, 255])
def test_two_places_get_each_pair_of_values_equally_often(n):
    """Places that differ in only one half of their bits are where a Feistel network is weakest."""
    orders = over_seeds(n, 30_000 * min(SCALE, 32), min(n, 17))
    assert fit.evenness(orders[:, 0], n) > fit.UNLIKELY
    for place in {1, 4, 8, 16} & set(range(n)):
        assert fit.evenness((orders[:, place] - orders[:, 0]) % n - 1, n - 1) > fit.UNLIKELY


@pytest.mark.parametrize("n", [2**20, 2**22 + 1, 2**24, 2**26, 10**10, 2**63 - 1])
def test_the_start_of_a_long_order_shows_no_pattern(n):
    count = min(n // 8, 2**19 * min(SCALE, 16))
    values = on_host(rng_for(n).permutation(n, shape=count))
    assert fit.evenness(ranks(values[: count // 5 * 5].reshape(-1, 5)), 120) > fit.UNLIKELY
    half = 2 ** (((n - 1).bit_length() + 1) // 2)
    for lag in [lag for lag in (1, 2, 256, half) if lag < count]:
        gaps = values[lag:] - values[:-lag]
        gaps[gaps < 0] += n
        assert fit.evenness(gaps % 256, 256) > fit.UNLIKELY
        assert fit.evenness(np.minimum(gaps / n * 256, 255).astype(int), 256) > fit.UNLIKELY
