"""What people try at the prompt."""

import inspect
import pickle
import pydoc
import sys

import numpy as np
import pytest

import davit

DTYPES = ["bool", "int8", "uint64", "float16", "float32", "float64", "complex64"]


@pytest.mark.parametrize("shape", [(), (3,), (2, 3), (1001,), (7, 200), (8, 9, 30), (2, 1, 600)])
@pytest.mark.parametrize("dtype", ["int16", "float32"])
def test_repr_shows_what_numpy_shows(shape, dtype, device):
    array = (np.arange(np.prod(shape)) / 4).astype(dtype).reshape(shape)
    tensor = davit.asarray(array, device=device)
    for ours, theirs in (tensor, array), (tensor.T, array.T):
        values = np.array2string(theirs, separator=", ", prefix="Tensor(")
        size = f"shape={theirs.shape}, " if theirs.size > 1000 else ""
        assert repr(ours) == f"Tensor({values}, {size}dtype='{dtype}', device='{device}')"


def test_repr_fetches_only_what_it_shows(device):
    one = davit.full((), 1.5, "bfloat16", device)
    assert repr(one.broadcast_to(2**50)).startswith("Tensor([1.5, 1.5, 1.5, ..., 1.5, 1.5, 1.5], ")
    assert repr(one.broadcast_to([2] * 40)).startswith("Tensor(..., shape=(2, 2, ")


def test_repr_never_fails(monkeypatch):
    assert repr(davit.empty((0, 3), device="cpu")).startswith("Tensor([], shape=(0, 3), ")
    assert repr(davit.empty(2, "int4", "cpu")).startswith("Tensor(..., shape=(2,), dtype='int4'")
    tensor = davit.zeros(2, device="cpu")
    monkeypatch.setitem(sys.modules, "numpy", None)
    assert repr(tensor) == "Tensor(..., shape=(2,), dtype='float32', device='cpu')"
    tensor.free()
    assert repr(tensor) == "<Tensor, released>"


@pytest.mark.parametrize("dtype", DTYPES)
def test_tolist_is_numpys(dtype, device):
    array = np.arange(-3, 3).astype(dtype).reshape(2, 3)
    tensor = davit.asarray(array, device=device)
    for index in (..., (0, 1), np.s_[::-1, 1:], np.s_[:, :0], None):
        assert repr(tensor[index].tolist()) == repr(array[index].tolist())


def test_axes_are_given_as_one_sequence_or_apart():
    array = np.arange(24).reshape(2, 3, 4)
    tensor = davit.asarray(array)
    assert tensor.T.tolist() == array.T.tolist()
    assert tensor.permute(1, 2, 0).tolist() == array.transpose(1, 2, 0).tolist()
    for view in (tensor.reshape(6, 4), tensor.reshape(-1, 4), tensor.reshape(shape=(6, 4))):
        assert (view.tolist(), view.address) == (array.reshape(6, 4).tolist(), tensor.address)
    with pytest.raises(TypeError, match="integer"):
        tensor.reshape((6, 2), 2)


def test_a_type_may_come_first_in_to():
    tensor = davit.zeros(2, device="cpu")
    assert tensor.to("float16").dtype == tensor.to(np.float16).dtype == "float16"
    with pytest.raises(davit.DeviceError, match="no device is called"):
        tensor.to("cpi")


def test_numpys_order_of_arguments_gets_a_hint():
    rng = davit.Rng(1, device="cpu")
    for call, words in [
        (lambda: davit.zeros(2, 3), "a shape is one argument"),
        (lambda: rng.uniform(0, 1.0), "by keyword"),
        (lambda: rng.normal(2).view(-1), "reshape"),
        (lambda: rng.integers(10, (3,)), "low, high, shape"),
        (rng.normal, "needs either a shape"),
    ]:
        with pytest.raises(TypeError, match=words):
            call()


def test_one_element_is_formatted_as_a_number():
    tensor = davit.asarray([0.125, 3], device="cpu")
    assert (f"{tensor[0]:.1%}", f"{tensor}") == ("12.5%", repr(tensor))


@pytest.mark.parametrize("dtype", [*DTYPES, "bfloat16"])
def test_a_pickle_holds_the_values_of_the_view(dtype, device):
    whole = davit.asarray(np.arange(4000).reshape(40, 100), dtype, device)
    view = whole[3::-2, 1:4].T
    data = pickle.dumps(view)
    back = pickle.loads(data)
    assert (back.tolist(), back.dtype, back.device) == (view.tolist(), dtype, device)
    assert pickle.loads(pickle.dumps(view, protocol=0)).tobytes() == view.tobytes()
    assert len(data) < 400
    assert back.storage_id != view.storage_id


def test_a_pickle_from_a_device_that_is_missing_loads():
    *values, _, _ = davit.full(2, 7, device="cpu").__getstate__()
    tensor = davit.Tensor.__new__(davit.Tensor)
    tensor.__setstate__((*values, "cuda:99", "device"))
    assert (tensor.tolist(), tensor.device) == ([7, 7], davit.device())


def public_names():
    for name in davit.__all__:
        value = getattr(davit, name)
        yield name, value
        if isinstance(value, type):
            for member in vars(value):
                found = getattr(value, member, None)
                if not member.startswith("_") and (callable(found) or isinstance(found, property)):
                    yield f"{name}.{member}", found


def test_help_explains_every_public_name():
    unexplained = []
    for name, value in public_names():
        lines = (inspect.cleandoc(value.__doc__ or "")).splitlines()
        prose = [
            line for line in lines if line and " -> " not in line and line.endswith((".", ":"))
        ]
        if not prose or prose[0] not in pydoc.render_doc(value, renderer=pydoc.plaintext):
            unexplained.append(name)
    assert unexplained == []


def test_help_on_the_package_lists_its_functions():
    text = pydoc.render_doc(davit, renderer=pydoc.plaintext)
    assert "A tensor of zeros." in text
    assert "out: Any library's array" in text


@pytest.mark.parametrize(
    ("given", "name"),
    [(np.longlong, "int64"), (np.ulonglong, "uint64"), (np.intc, "int32"), (np.bool_, "bool")],
)
def test_numpys_names_for_cs_types_are_known(given, name):
    assert davit.empty(1, given).dtype == davit.asarray(np.ones(1, given)).dtype == name


@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn", "float8_e5m2", "float8_e8m0fnu"])
def test_an_array_of_ml_dtypes_is_shared_both_ways(name):
    dtype = getattr(pytest.importorskip("ml_dtypes", reason="ml_dtypes is not installed"), name)
    array = np.array([[1, 2], [4, 0.5]], dtype).T
    for tensor in (davit.asarray(array), *davit.from_dlpack_batch([array])):
        assert (tensor.dtype, tensor.address) == (name, array.ctypes.data)
        back = np.asarray(tensor)
        assert (back.dtype, back.ctypes.data, back.tolist()) == (
            dtype,
            tensor.address,
            array.tolist(),
        )
    assert davit.empty(1, dtype).dtype == davit.empty(1, np.dtype(dtype)).dtype == name
    assert davit.full(1, dtype(4), "int8").item() == 4


def test_without_ml_dtypes_numpy_is_told_what_to_do(monkeypatch):
    monkeypatch.setitem(sys.modules, "ml_dtypes", None)
    with pytest.raises(TypeError, match="install ml_dtypes"):
        np.asarray(davit.zeros(2, "bfloat16", "cpu"))


def test_misaligned_memory_can_be_copied_from(device):
    data = b"x" + np.arange(6, dtype="float32").tobytes()
    expected = [[0, 1, 2], [3, 4, 5]]
    array = np.frombuffer(data, "float32", offset=1).reshape(2, 3)
    for odd in (array, memoryview(data)[1:].cast("f", (2, 3))):
        assert davit.empty((2, 3), device=device).copy_(odd).tolist() == expected
        assert davit.asarray(odd, device=device).tolist() == expected
        assert davit.to_batch([odd], device)[0].tolist() == expected
        with pytest.raises(ValueError, match="aligned"):
            davit.asarray(odd, device=device, copy=False)
