"""A tensor's operators and methods, against NumPy's."""

import operator
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import davit

LEFT = np.array([[7, -3, 0], [2, 5, -8]], np.int32)
RIGHT = np.array([2, 3, 1], np.int32)
IN_PLACE = ["add", "sub", "mul", "floordiv", "mod", "pow", "and", "or", "xor", "lshift", "rshift"]
BINARY = [*IN_PLACE, "truediv", "lt", "le", "eq", "ne", "gt", "ge"]


def assert_same(tensor, expected, device):
    assert (type(tensor), tensor.device) == (davit.Tensor, device)
    assert_array_equal(np.asarray(tensor.to("cpu")), expected, strict=True)


@pytest.mark.parametrize("name", BINARY)
def test_an_operator_takes_any_operand_on_either_side(name, device):
    apply = getattr(operator, f"__{name}__")
    left, right = davit.asarray(LEFT, device=device), davit.asarray(RIGHT, device=device)
    assert_same(apply(left, right), apply(LEFT, RIGHT), device)
    for other in (RIGHT, RIGHT.tolist(), 2, 3, np.int64(3), True):
        assert_same(apply(left, other), apply(LEFT, other), device)
    for other in (LEFT, LEFT.tolist(), 5, np.int64(5)):
        assert_same(apply(other, right), apply(other, RIGHT), device)


def test_the_unary_operators_and_divmod(device):
    tensor = davit.asarray(LEFT, device=device)
    for apply in (operator.neg, operator.pos, operator.abs, operator.invert):
        assert_same(apply(tensor), apply(LEFT), device)
    assert (+tensor).storage_id != tensor.storage_id
    for ours, theirs in zip(divmod(tensor, RIGHT), divmod(LEFT, RIGHT), strict=True):
        assert_same(ours, theirs, device)
    assert [x.tolist() for x in divmod(7, tensor[0, :2])] == [[1, -3], [0, -2]]


@pytest.mark.parametrize("name", IN_PLACE)
def test_work_in_place_keeps_the_object(name, device):
    apply = getattr(operator, f"__i{name}__")
    for other in (RIGHT, RIGHT.astype(np.int64), 2):
        tensor, expected = davit.asarray(LEFT, device=device, copy=True), apply(LEFT.copy(), other)
        assert apply(tensor, other) is tensor
        assert_same(tensor, expected, device)
    array = LEFT.copy()
    assert apply(array, davit.asarray(RIGHT, device=device)) is array
    assert_array_equal(array, apply(LEFT.copy(), RIGHT))


@pytest.mark.parametrize(
    ("dtype", "apply", "other"),
    [
        ("int32", operator.iadd, 0.5),
        ("int32", operator.itruediv, 2),
        ("uint8", operator.iadd, np.int8(1)),
        ("bool", operator.iadd, 1),
        ("bool", operator.ipow, 2),
    ],
)
def test_work_in_place_keeps_the_kind(dtype, apply, other, device):
    tensor = davit.full(3, 1, dtype, device)
    with pytest.raises(davit.UnsupportedError, match=f"in place as {dtype}"):
        apply(tensor, other)
    assert tensor.tolist() == [1, 1, 1]


def test_work_in_place_on_views(device):
    tensor = davit.asarray([1, 2, 3, 4], "float32", device)
    tensor[1:] += tensor[:-1]
    tensor /= [1, 2, 2, 2]
    assert (tensor.tolist(), tensor.dtype) == ([1, 1.5, 2.5, 3.5], "float32")
    with pytest.raises(davit.ArgumentError):
        tensor += np.ones((2, 4))


def test_wide_integers_give_the_right_answer_or_none(device):
    floats, whole = davit.full(1, 2, "float32", device), davit.asarray([2**63 - 1], device=device)
    for wide in (2**63, 2**70, -(2**70)):
        assert_same(floats * wide, np.array([2.0 * wide], np.float32), device)
        assert [(whole < wide).item(), (whole == wide).item()] == [wide > 0, False]
        assert (whole / wide).item() == 2**63 / wide
    assert (whole < 10**5000).item()
    for tensor in (whole, floats):
        with pytest.raises(OverflowError):
            tensor + 10**5000


def test_what_is_no_operand_is_left_to_python():
    class Other:
        def __radd__(self, left):
            return "theirs"

    tensor = davit.asarray([1, 2], device="cpu")
    assert tensor + Other() == "theirs"
    for other in (None, "text", davit.Rng(1, device="cpu"), int):
        assert ((tensor == other), (tensor != other), other in tensor) == (False, True, False)
        for apply in (operator.add, operator.lt, operator.imul):
            with pytest.raises(TypeError):
                apply(tensor, other)
    with pytest.raises(TypeError):
        pow(tensor, 2, 5)


def test_equality_is_of_elements_and_the_hash_of_identity(device):
    tensor = davit.asarray([2**60 + 1, 3], device=device)
    twin = tensor[:]
    assert (tensor == twin).tolist() == [True, True]
    assert [bool(x) for x in (tensor[1] == 3, tensor[0] == 2**60)] == [True, False]
    assert (3 in tensor, 2**60 in tensor, 2**80 in tensor) == (True, False, False)
    assert ({tensor: 1, twin: 2}[tensor], len({tensor, twin, tensor})) == (1, 2)
    assert weakref.WeakValueDictionary({1: tensor})[1] is tensor
    with pytest.raises(ValueError, match="2 elements"):
        bool(tensor == twin)


def test_one_element_serves_as_a_number(device):
    tensor = davit.asarray([0.25, 2.675, 1], device=device)
    assert ("abc"[tensor.argmax()], round(tensor.max(), 2), round(tensor[1])) == ("b", 2.67, 3)
    tensor[tensor.argmin()] = 9
    assert tensor[0].item() == 9
    for no_index in (tensor[0], tensor.argmax(keepdims=True), tensor.any()):
        with pytest.raises(TypeError, match="integer type and no axes"):
            operator.index(no_index)


CUBE = (np.arange(24.0).reshape(2, 3, 4) * 7 % 11).astype(np.float32)


@pytest.mark.parametrize(
    "name", ["sum", "mean", "var", "std", "min", "max", "argmin", "argmax", "any", "all"]
)
def test_a_reduction_is_numpys(name, device):
    tensor, function = davit.asarray(CUBE, device=device), getattr(np, name)
    cases = [{}, {"axis": -1}, {"axis": np.int64(1), "keepdims": True}, {"keepdims": True}]
    if not name.startswith("arg"):
        cases += [{"axis": (0, 2)}, {"axis": (1,)}, {"axis": ()}]
    if name in ("sum", "mean", "var", "std"):
        cases += [{"dtype": np.float64}]
    if name in ("var", "std"):
        cases += [{"axis": 0, "ddof": 1}]
    for options in cases:
        expected = function(CUBE, **options)
        for result in (getattr(tensor, name)(**options), function(tensor, **options)):
            assert (type(result), result.device) == (davit.Tensor, device)
            assert_allclose(np.asarray(result.to("cpu")), expected, rtol=1e-6, strict=True)
    out = np.zeros((3, 4))
    assert function(tensor, axis=0, out=out) is out
    assert_allclose(out, function(CUBE, axis=0), rtol=1e-6)
    with pytest.raises(IndexError):
        getattr(tensor, name)(3)
    with pytest.raises(TypeError, match="axis"):
        getattr(tensor, name)("0)")


def test_clip_and_round_are_numpys(device):
    floats = np.array([-2.5, -0.125, 0.375, 1.5, 1250.0, np.nan])
    tensor = davit.asarray(floats, device=device)
    for bounds in [(-1, 1), (None, 0.2), (0, None), (None, None), (floats[::-1], 2)]:
        assert_same(np.clip(tensor, *bounds), np.clip(floats, *bounds), device)
    whole = np.array([-15, 25, 1250, 7], np.int16)
    for decimals in (0, 2, -1, -2):
        assert_same(np.round(tensor, decimals), floats.round(decimals), device)
        assert_same(
            davit.asarray(whole, device=device).round(decimals), whole.round(decimals), device
        )


def test_numpy_does_what_is_no_operator():
    array = np.array([1.0, 4.0])
    tensor = davit.asarray(array)
    for function in (
        np.sqrt,
        np.add.reduce,
        np.cumsum,
        lambda x: np.maximum(x, 2),
        lambda x: np.add(x, 1, dtype="float32"),
        lambda x: array @ x,
        lambda x: np.array([1j, 2]) * x,
        lambda x: np.ma.array([1, 2], mask=[0, 1]) + x,
    ):
        result, expected = function(tensor), function(array)
        assert type(result) is type(expected)
        assert_array_equal(result, expected, strict=True)


def test_a_data_frame_works_on_either_side():
    pd = pytest.importorskip("pandas", reason="pandas is not installed")
    frame, tensor = pd.DataFrame({"a": [1.0, 2.0], "note": ["x", "y"]}), davit.asarray(np.ones(2))
    assert (frame["a"] + tensor).tolist() == (tensor + frame["a"]).tolist() == [2, 3]
    assert davit.evaluate("a * 2", frame).tolist() == [2, 4]
