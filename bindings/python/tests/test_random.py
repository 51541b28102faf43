import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import davit

DRAWS = {
    "uint32": lambda rng, *shape, **more: rng.bits(*shape, **more),
    "float32": lambda rng, *shape, **more: rng.normal(*shape, **more),
    "float64": lambda rng, *shape, **more: rng.uniform(*shape, dtype="float64", **more),
    "int64": lambda rng, *shape, **more: rng.integers(-5, 1000, *shape, **more),
    "bool": lambda rng, *shape, **more: rng.bernoulli(0.5, *shape, **more),
}


def values(tensor):
    return np.asarray(tensor.to("cpu"))


def test_the_first_words_are_random123s_known_answer(device):
    words = values(davit.Rng(0, device=device).bits(4))
    assert words.tolist() == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]


@pytest.mark.parametrize("dtype", DRAWS)
def test_a_draw_is_the_same_new_in_place_and_in_shards(dtype, device):
    draw = DRAWS[dtype]
    whole = draw(davit.Rng(5, device=device), (6, 7), stream=davit.Stream(device))
    assert (whole.dtype, whole.device) == (dtype, device)

    array = np.zeros((7, 6), dtype).T
    assert draw(davit.Rng(5, device=device), out=array) is array
    assert_array_equal(array, values(whole))

    block = draw(davit.Rng(5, device=device), (2, 3), shard=((6, 7), (1, 4)))
    assert_array_equal(values(block), array[1:3, 4:])


def test_parameters_reach_the_draw():
    rng = davit.Rng(1)
    uniform = values(rng.uniform(10_000, low=2, high=3))
    assert 2 <= uniform.min() < 2.01
    assert 2.99 < uniform.max() < 3
    normal = values(rng.normal(10_000, "float64", mean=10, std=2))
    assert (normal.mean(), normal.std()) == pytest.approx((10, 2), abs=0.1)
    assert values(rng.bernoulli(0.25, 10_000)).mean() == pytest.approx(0.25, abs=0.02)


@pytest.mark.parametrize(
    ("low", "dtype"),
    [(-2, "int8"), (-(2**63), "int64"), (2**63 - 3, "int64"), (2**64 - 3, "uint64")],
)
def test_integers_leave_out_the_upper_bound_unless_asked(low, dtype):
    rng = davit.Rng(1)
    expected = {low, low + 1, low + 2}
    assert set(values(rng.integers(low, low + 3, 200, dtype)).tolist()) == expected
    assert set(values(rng.integers(low, low + 2, 200, dtype, endpoint=True)).tolist()) == expected


def test_the_position_can_be_read_set_and_skipped():
    rng = davit.Rng(2**64 - 1, sequence=3)
    words = values(rng.bits(10))
    assert (rng.seed, rng.sequence, rng.position) == (2**64 - 1, 3, 10)
    rng.position = 2
    assert rng.skip(3) == 2
    assert_array_equal(values(rng.bits(5)), words[5:])
    rng.reseed(9)
    assert repr(rng) == f"Rng(seed=9, sequence=3, position=0, device='{rng.device}')"


@pytest.mark.parametrize(
    "duplicate",
    [
        davit.Rng.clone,
        copy.copy,
        copy.deepcopy,
        lambda rng: pickle.loads(pickle.dumps(rng)),
        lambda rng: davit.Rng.load(rng.save(), rng.device),
    ],
)
def test_a_duplicate_goes_on_alone_from_the_same_state(duplicate, device):
    rng = davit.Rng(7, 8, device)
    rng.skip(9)
    twin = duplicate(rng)
    rng.skip(1)
    assert (twin.seed, twin.sequence, twin.position, twin.device) == (7, 8, 9, device)


def test_generators_without_a_seed_and_children_differ():
    parent = davit.Rng(1)
    generators = [davit.Rng(), davit.Rng(), parent, parent.derive(0), parent.derive(1)]
    assert len({rng.seed for rng in generators}) == len(generators)
    assert parent.derive(1).seed == generators[-1].seed


def test_the_default_generator_is_shared(device):
    before = davit.Rng.default(device).position
    davit.Rng.default(device).bits(3)
    assert davit.Rng.default(device).position == before + 3


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda rng: davit.Rng(-1), ValueError, "seed is -1"),
        (lambda rng: davit.Rng(1.0), TypeError, "seed"),
        (lambda rng: davit.Rng(sequence=1), ValueError, "needs a seed"),
        (lambda rng: davit.Rng.load(rng.save()[:-1]), ValueError, "39"),
        (lambda rng: rng.normal(), TypeError, "shape or out"),
        (lambda rng: rng.normal(3, out=np.zeros(3)), TypeError, "shape or out"),
        (lambda rng: rng.normal(out=[0.0]), TypeError, "out must be"),
        (lambda rng: rng.normal(dtype="float32", out=np.zeros(3)), ValueError, "out holds float64"),
        (lambda rng: rng.normal(3, "int32"), TypeError, "int32"),
        (lambda rng: rng.normal(3, std=-1), ValueError, "-1"),
        (lambda rng: rng.integers(3, 3, 1), ValueError, r"\[3, 3\) is empty"),
        (lambda rng: rng.integers(-1, 3, 1, "uint64"), ValueError, "low is -1"),
        (lambda rng: rng.integers(0, 2**63 + 1, 1), ValueError, "highest"),
        (lambda rng: rng.bits(2, shard=(4,)), TypeError, "pair"),
        (lambda rng: rng.bits(2, shard=((4,), (0, 0))), ValueError, "origin has 2 axes"),
    ],
)
def test_a_refusal_says_why_and_leaves_the_position(call, kind, words):
    rng = davit.Rng(1)
    with pytest.raises(kind, match=words):
        call(rng)
    assert rng.position == 0
