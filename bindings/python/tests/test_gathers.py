"""Indexing with arrays, and take, against NumPy's."""

import random

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import davit

BLOCK = np.arange(3 * 4 * 5 * 3, dtype=np.int16).reshape(3, 4, 5, 3)


def assert_same(tensor, expected, device, case=""):
    assert tensor.device == device
    assert_array_equal(np.asarray(tensor.to("cpu")), expected, str(case), strict=True)


def test_any_mix_of_indices_is_numpys(device):
    tensor, chance = davit.asarray(BLOCK, device=device), random.Random(1)
    arrays = [[2, -1], np.array([[0], [1], [-3]], np.int8), np.array([1], np.uint32), range(2)]
    others = [1, -2, slice(None), slice(None, None, -2), slice(1, 1), np.array(2)]
    # On a GPU each new layout is compiled.
    for _ in range(30 if device.is_gpu else 500):
        index = [chance.choice(arrays), *chance.choices(arrays + others, k=chance.randrange(4))]
        index += [extra for extra in (None, ...) if chance.random() < 0.3]
        chance.shuffle(index)
        ours = [
            davit.asarray(x, device=device)
            if type(x) is np.ndarray and chance.random() < 0.5
            else x
            for x in index
        ]
        assert_same(tensor[tuple(ours)], BLOCK[tuple(index)], device, index)


def test_no_positions_give_no_elements(device):
    tensor = davit.asarray(BLOCK, device=device)
    for index in ([], ([], []), (1, [[]]), np.zeros((2, 0), int)):
        assert_same(tensor[index], BLOCK[index], device)


def test_the_result_is_a_copy_and_follows_the_gpu(device):
    table = davit.asarray(np.array([1j, 2, 3]))
    result = table[davit.asarray([2, 0], device=device)]
    table.fill_(0)
    assert (result.tolist(), result.device) == ([3, 1j], device)


def test_take_is_numpys(device):
    tensor = davit.asarray(BLOCK, device=device)
    for view in (lambda x: x, lambda x: x.T[1:]):
        for indices in (1, [[1, -1], [0, 0]], []):
            for axis in (None, 0, -2):
                expected = np.take(view(BLOCK), indices, axis)
                assert_same(np.take(view(tensor), indices, axis), expected, device)
    out = np.zeros((3, 2, 5, 3), np.int16)
    assert tensor.take([3, 0], 1, out) is out
    assert_array_equal(out, BLOCK[:, [3, 0]])
    with pytest.raises(davit.UnsupportedError, match="mode"):
        tensor.take([9], mode="wrap")


@pytest.mark.parametrize(
    ("index", "kind", "words"),
    [
        ([0, 3], IndexError, "3"),
        (([0], [-5]), IndexError, "-5"),
        (([0, 1], [0, 1, 2]), IndexError, r"\(2,\) and \(3,\)"),
        (([0],) * 5, IndexError, "5 axes"),
        ([2**64], OverflowError, "int64"),
        ([0.5], TypeError, "integers, not float64"),
        (np.array(0.5), TypeError, "integer"),
        (["a"], TypeError, "number"),
        ("a", TypeError, "an index must be"),
    ],
    ids=str,
)
def test_a_bad_index_says_why(index, kind, words, device):
    with pytest.raises(kind, match=words):
        davit.asarray(BLOCK, device=device)[index]


def test_masks_and_scatters_say_what_to_write(device):
    tensor = davit.asarray([1, 2, 3], device=device)
    for mask in (tensor > 1, [True, False, True], np.ones(3, bool), True, np.True_):
        with pytest.raises(davit.UnsupportedError, match=r"mask.*where\("):
            tensor[mask]
        with pytest.raises(davit.UnsupportedError, match=r"where\("):
            tensor[mask] = 0
    with pytest.raises(davit.UnsupportedError, match="repeated positions"):
        tensor[[0, 0]] += 1
    assert tensor.tolist() == [1, 2, 3]
