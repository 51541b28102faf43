"""Categories are drawn in proportion to their weights, however unlike or many those are."""

import fit
import numpy as np
import plain_sampling
import pytest
from drawing import BATCH, DEVICE, SCALE, on_host, rng_for
from scipy import special

import davit

WEIGHTS = {
    "zeros first and last": [0, 0, 3, 0, 1, 2, 0, 0],
    "one of 1e-12": [0.5, 1e-12, 0.5],
    "rising": np.arange(1000),
    "halving": 0.5 ** np.arange(60),
    "one great among many": [1] * 3000 + [1e4] + [1] * 3000,
    "near overflow": [3e38, 1e38, 0, 2e38],
    "subnormal": [2.0**-149, 0, 2.0**-147],
}


def assert_in_proportion(batches, weights):
    chances = weights / weights.sum()

    def checked():
        for values in batches:
            assert values.min() >= 0
            assert weights[values].all(), "a weight of 0 was drawn"
            yield values

    step = max(1, len(weights) // 2000)
    points = np.arange(0, len(weights) - 1, step)
    above = np.cumsum(chances[::-1])[::-1]
    fit.assert_follows(checked(), points, np.cumsum(chances)[points], above[points + 1])


def drawn(topic, **table):
    rng = rng_for(topic)
    table = {name: davit.asarray(value).to(DEVICE) for name, value in table.items()}
    return (on_host(rng.categorical(**table, shape=BATCH)) for _ in range(SCALE))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", WEIGHTS)
def test_weights_and_logits(name, dtype):
    weights = np.asarray(WEIGHTS[name], dtype)
    assert_in_proportion(drawn(name + dtype, weights=weights), weights.astype(float))
    with np.errstate(divide="ignore"):
        logits = np.log(weights) + 500
    assert_in_proportion(drawn(dtype + name, logits=logits), special.softmax(logits.astype(float)))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_weight_of_1e_12_has_its_own_share(dtype):
    """No sample could show it. test_specification.py shows that these are the library's shares."""
    shares = plain_sampling.category_shares(np.array([0, 0.5, 1e-12, 0.5, 0], dtype), False)
    assert shares[0] == shares[-1] == 0
    assert shares[2] / sum(shares) == pytest.approx(1e-12, rel=1e-6, abs=0)


def test_two_to_the_25_categories():
    """That is more than a float32 can count, or a float32 sum can tell apart."""
    weights = np.tile(np.array([0, 1, 2, 0], np.float32), 2**23)
    values = next(drawn("many", weights=weights))
    assert values.min() >= 0
    assert weights[values].all()
    assert fit.share(np.count_nonzero(values % 4 == 1), BATCH, 1 / 3) > fit.UNLIKELY
    assert fit.evenness(values >> 13, 4096) > fit.UNLIKELY
    assert fit.evenness((values >> 2) % 4096, 4096) > fit.UNLIKELY


def test_each_row_of_logits_has_its_own_law():
    logits = np.random.default_rng(1).normal(0, 2, (6, 50)).astype(np.float32)
    logits[np.arange(6), [0, 49, 3, 4, 5, 6]] = -np.inf
    table = davit.asarray(logits).to(DEVICE)
    values = on_host(rng_for("rows").categorical(logits=table, shape=(2**17, 6)))
    for row, column in zip(logits, values.T, strict=True):
        assert_in_proportion([column], special.softmax(row.astype(float)))


@pytest.mark.parametrize(
    "table",
    [{"weights": [0.0, 0.0]}, {"weights": [[1.0, 0.0], [0.0, 0.0]]}, {"logits": [-np.inf] * 2}],
    ids=str,
)
def test_a_row_with_nothing_to_choose_is_refused(table):
    rng = rng_for("nothing")
    with pytest.raises(davit.Error, match=next(iter(table))):
        rng.categorical(**table, shape=2)
    assert rng.position == 0
