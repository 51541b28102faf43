"""NumPy's generators drawing from an Rng, and SciPy and scikit-learn through them."""

import copy
import gc
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import davit

WAYS = pytest.mark.parametrize("way", [lambda rng: rng, davit.Rng.bit_generator])


def host_rng(seed=5):
    return davit.Rng(seed, 3, "cpu")


@WAYS
@pytest.mark.parametrize("start", [0, 1, 2, 3, 2**34 - 5])
def test_numpy_gets_the_librarys_own_values_and_leaves_the_same_position(way, start):
    rng = host_rng()
    rng.position = start
    twin = rng.clone()
    generator = np.random.Generator(way(rng))
    for count in [1, 2, 3, 7, 255, 256, 257, 3001]:
        words = generator.integers(2**32, size=count, dtype=np.uint32)
        assert np.array_equal(words, twin.bits(count))
        assert np.array_equal(generator.random(count), twin.uniform(count, "float64"))
        assert np.array_equal(rng.normal(count), twin.normal(count))
        assert np.array_equal(generator.random(count, np.float32), twin.uniform(count))
        assert rng.position == twin.position


def test_a_saved_state_repeats_numpys_draws_however_they_are_split():
    rng = host_rng()
    generator = np.random.Generator(rng)
    generator.standard_gamma(0.3, 11)
    saved = rng.save()
    whole = generator.standard_gamma(0.3, 1000)
    again = np.random.default_rng(davit.Rng.load(saved))
    assert np.array_equal(whole, [again.standard_gamma(0.3) for _ in range(1000)])


def test_threads_never_get_the_same_words():
    rng = host_rng()
    shared = np.random.Generator(rng)
    draws = [
        lambda: shared.integers(2**64, size=700, dtype=np.uint64),
        lambda: rng.bit_generator().random_raw(700),
        lambda: np.asarray(rng.bits(700, "uint64")),
    ]
    with ThreadPoolExecutor(6) as pool:
        parts = list(pool.map(lambda turn: draws[turn % 3](), range(900)))
    assert len(np.unique(parts)) == 900 * 700


def test_words_are_not_taken_back_from_under_another_draw():
    rng = host_rng()
    with rng.lock:
        np.random.Generator(rng).random(100)
        rng.bits(8)
        position = rng.position
    assert rng.position == position


@WAYS
def test_numpy_keeps_a_dropped_rng_alive(way):
    generator = np.random.Generator(way(host_rng()))
    gc.collect()
    assert np.array_equal(generator.random(9), host_rng().uniform(9, "float64"))


@WAYS
def test_a_closed_context_is_an_error(way):
    context = davit.Context("cpu")
    generator = np.random.Generator(way(davit.Rng(1, device=context)))
    generator.random(3)
    context.close()
    with pytest.raises(davit.Error, match="closed"):
        generator.standard_gamma(2, 100)


def test_the_end_of_the_stream_is_an_error():
    rng = host_rng()
    rng.position = 2**64 - 9
    with pytest.raises(davit.Error, match="wrap"):
        np.random.Generator(rng).standard_normal(1000)


@pytest.mark.parametrize("kind", [np.random.Generator, np.random.RandomState])
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_goes_on_alone(kind, duplicate):
    rng = host_rng()
    generator = kind(rng.bit_generator())
    generator.standard_normal(3)
    other, position = duplicate(generator), rng.position
    theirs = other.standard_normal(5)
    assert rng.position == position
    assert np.array_equal(theirs, generator.standard_normal(5))


def test_state_and_children():
    bits = host_rng().bit_generator()
    state, first = bits.state, bits.random_raw(4)
    bits.rng.reseed(9)
    bits.state = state
    assert np.array_equal(bits.random_raw(4), first)
    with pytest.raises(ValueError, match="not the state"):
        bits.state = np.random.PCG64(1).state
    assert len({child.random_raw() for child in bits.spawn(5)}) == 5


def test_scipy_takes_one():
    stats = pytest.importorskip("scipy.stats", reason="SciPy is not installed")
    rng = host_rng()
    sample = stats.gamma(2.5).rvs(5000, random_state=np.random.Generator(rng))
    assert stats.kstest(sample, stats.gamma(2.5).cdf).pvalue > 0.01
    position = rng.position
    stats.bootstrap([sample[:50]], np.mean, n_resamples=20, rng=rng)
    assert rng.position > position
    points = [stats.qmc.Halton(2, rng=host_rng().bit_generator()).random(4) for _ in range(2)]
    assert np.array_equal(*points)


def test_scikit_learn_takes_one():
    selection = pytest.importorskip(
        "sklearn.model_selection", reason="scikit-learn is not installed"
    )
    from sklearn.ensemble import RandomForestClassifier

    x = np.asarray(host_rng().normal((60, 3)))
    splits = [
        selection.train_test_split(x, random_state=np.random.RandomState(host_rng(seed)))[0]
        for seed in (1, 1, 2)
    ]
    assert np.array_equal(splits[0], splits[1])
    assert not np.array_equal(splits[0], splits[2])
    # It copies the estimator, and the generator with it.
    forest = RandomForestClassifier(
        5, random_state=np.random.RandomState(host_rng().bit_generator())
    )
    assert selection.cross_val_score(forest, x, x[:, 0] > 0, cv=3).mean() > 0.7
