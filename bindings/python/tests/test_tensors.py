import copy

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import davit

CUBE = np.arange(60, dtype=np.int32).reshape(3, 4, 5)


def values(tensor):
    return np.frombuffer(tensor.tobytes(), tensor.dtype).reshape(tensor.shape)


def test_a_new_tensor_describes_itself(device):
    tensor = davit.empty((2, 3), device=device)
    assert (tensor.shape, tensor.strides, tensor.dtype) == ((2, 3), (3, 1), "float32")
    assert (tensor.ndim, tensor.size, tensor.nbytes, len(tensor)) == (2, 6, 24, 2)
    assert (tensor.readonly, tensor.is_contiguous) == (False, True)
    assert tensor.memory == ("device" if device.is_gpu else "host")


@pytest.mark.parametrize("dtype", ["int16", np.uint8, np.dtype("f2"), float, int, bool, complex])
def test_a_dtype_is_named_as_numpy_names_it(dtype):
    assert davit.empty(1, dtype).dtype == np.dtype(dtype).name


@pytest.mark.parametrize("shape", [3, np.int8(3), [2, 0], np.array([2, 3]), ()])
def test_a_shape_is_given_as_numpy_takes_it(shape, device):
    assert_array_equal(
        values(davit.zeros(shape, device=device)), np.zeros(shape, "f4"), strict=True
    )


@pytest.mark.parametrize(
    ("value", "dtype"),
    [
        (True, "bool"),
        (np.True_, "uint8"),
        (-(2**63), "int64"),
        (2**64 - 1, "uint64"),
        (np.int64(2**62 + 1), "int64"),
        (1 + 2**-40, "float64"),
        (np.float32(1.5), "float16"),
        (1 - 2j, "complex128"),
        (np.complex64(3j), "complex64"),
        (np.array(2**53 + 1), "int64"),
        (np.array(1 + 2j), "complex64"),
        (np.array(0.5), "float32"),
        (10**20, "float64"),
    ],
)
def test_full_keeps_every_digit(value, dtype, device):
    assert_array_equal(values(davit.full(3, value, dtype, device)), np.full(3, value, dtype))


def test_like_follows_its_source_even_inside_a_push(device):
    source = davit.empty((2, 3), "int8", device).permute((1, 0))
    with davit.Context("cpu"):
        made = davit.zeros_like(source)
    assert (made.context, made.dtype, made.strides) == (source.context, "int8", (1, 3))
    assert not values(made).any()
    foreign = davit.empty_like(CUBE, "float64")
    assert (foreign.shape, foreign.dtype, str(foreign.device)) == (CUBE.shape, "float64", "cpu")


@pytest.mark.parametrize(
    "index",
    [
        1,
        (-1, np.int64(2), 0),
        (),
        ...,
        None,
        np.s_[1:, ::-1],
        np.s_[..., 3:0:-2],
        np.s_[0, ..., None, 1],
        np.s_[None, :, None, -100:100],
        np.s_[2:1],
        np.s_[:: -(2**80)],
    ],
    ids=str,
)
def test_indexing_is_numpys(index, device):
    tensor = davit.asarray(CUBE, device=device)
    view = tensor[index]
    assert view.storage_id == tensor.storage_id
    assert_array_equal(values(view), CUBE[index], strict=True)


def test_assignment_fills_or_copies(device):
    expected = CUBE.copy()
    tensor = davit.asarray(CUBE, device=device, copy=True)
    for target in (expected, tensor):
        target[0] = -1
        target[1, :, ::-1] = np.arange(5.0)
        target[2, 1:] = target[2, :-1]
    assert_array_equal(values(tensor), expected)


def test_views_share_the_storage(device):
    tensor = davit.asarray(CUBE, device=device)
    for view, expected in [
        (tensor.permute((2, 0, -2)), CUBE.transpose(2, 0, 1)),
        (tensor.reshape((-1, 10)), CUBE.reshape(-1, 10)),
        (tensor[0, 0].broadcast_to((2, 5)), np.broadcast_to(CUBE[0, 0], (2, 5))),
        (tensor.view("uint8"), CUBE.view("uint8")),
        (tensor.as_strided(3, 26, offset=1), CUBE.ravel()[1::26]),
    ]:
        assert view.storage_id == tensor.storage_id
        assert_array_equal(values(view), expected, strict=True)
    assert tensor.as_strided(4, readonly=True).readonly


def test_to_copies_only_when_it_must(device):
    tensor = davit.asarray(CUBE, device=device)
    assert tensor.to(device, "int32").address == tensor.contiguous().address == tensor.address
    assert tensor.to(copy=True).address != tensor.address
    turned = tensor.permute((2, 1, 0))
    assert turned.contiguous().strides == (12, 3, 1)
    assert_array_equal(np.asarray(turned.to("cpu", "float64")), CUBE.T.astype("f8"), strict=True)


def test_methods_that_write_return_the_tensor(device):
    tensor = davit.empty((2, 3), "int16", device)
    assert tensor.fill_(4) is tensor
    assert values(tensor.copy_(np.arange(3))).tolist() == [[0, 1, 2]] * 2
    assert tensor.write_(bytes(range(12))).tobytes() == bytes(range(12))


def test_a_batch_takes_any_iterable_of_arrays(device):
    arrays = [np.arange(3.0), CUBE, np.zeros((0, 2))]
    sources = (davit.asarray(array) if i == 0 else array for i, array in enumerate(arrays))
    moved = davit.to_batch(sources, device, "float16", floats_only=True)
    assert [tensor.dtype for tensor in moved] == ["float16", "int32", "float16"]
    for tensor, array in zip(moved, arrays, strict=True):
        assert tensor.device == device
        assert_array_equal(values(tensor), array)
    assert davit.to_batch([], device) == []


def test_lists_go_where_a_new_tensor_would(device):
    with device:
        tensor = davit.asarray([[1, 2], [3, 4]], "uint8")
        assert str(davit.asarray(CUBE).device) == "cpu"
    assert (tensor.device, tensor.tobytes()) == (device, bytes([1, 2, 3, 4]))


def test_a_list_of_wide_integers_keeps_every_bit():
    hashes = [2**63 + 1, 2**53 + 1]
    assert values(davit.asarray(hashes, "uint64", "cpu")).tolist() == hashes


def test_a_borrow_lends_the_address_until_it_ends(device):
    tensor = davit.zeros(4, device=device)
    loan = tensor.borrow(write=True)
    with loan as address:
        assert address == tensor.address
    with pytest.raises(davit.Error):
        loan.__enter__()


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda t: davit.empty(1.5), TypeError, "shape must be an integer, not float"),
        (lambda t: davit.empty("3"), TypeError, "shape"),
        (lambda t: davit.empty(2**63), ValueError, "shape is 9223372036854775808"),
        (lambda t: davit.empty(range(10**12)), ValueError, "at most 64"),
        (lambda t: davit.empty(1, "float33"), ValueError, "float33"),
        (lambda t: davit.empty(1, np.dtype(">f4")), ValueError, ">f4"),
        (lambda t: davit.empty(1, device=0), TypeError, "device"),
        (lambda t: davit.empty(1, device="cpu\0x"), ValueError, "null character"),
        (lambda t: davit.empty(1, memory="shared"), ValueError, "host device pinned managed"),
        (lambda t: t.fill_("1"), TypeError, "value must be a number"),
        (lambda t: t.view("int32").fill_(2**64), ValueError, "value is"),
        (lambda t: t.fill_(1, stream="fast"), TypeError, "stream"),
        (lambda t: t.copy_([1, 2]), TypeError, "__dlpack__"),
        (lambda t: t.write_(b"short"), ValueError, "24"),
        (lambda t: t[0, 0, 0], IndexError, "names 3 axes"),
        (lambda t: t[..., ...], IndexError, "only one"),
        (lambda t: t[True], TypeError, "not a mask"),
        (lambda t: t[0.5], TypeError, "not float"),
        (lambda t: t[::0], ValueError, "zero"),
        (lambda t: t.permute((0, 2**32 + 1)), IndexError, "ax"),
        (lambda t: t.as_strided((2, 2), (1,)), ValueError, "strides has 1 axes"),
        (lambda t: len(t[0, 0]), TypeError, "no axes"),
        (lambda t: davit.to_batch([t, 5]), TypeError, r"sources\[1\]"),
        (lambda t: davit.asarray(t, "int8", copy=False), ValueError, "takes a copy"),
    ],
)
def test_bad_input_is_named(call, kind, words):
    with pytest.raises(kind, match=words):
        call(davit.zeros((2, 3), device="cpu"))


def test_every_object_prints_what_it_is():
    tensor = davit.asarray(b"ab")
    assert repr(tensor) == "Tensor([97, 98], dtype='uint8', readonly=True, device='cpu')"
    assert repr(tensor.borrow()) == "Borrow(device='cpu')"
    assert repr(davit.Event("cpu")) == "Event(device='cpu')"
    assert repr(tensor.device.info).startswith("DeviceInfo(id='cpu', name=")
    assert repr(davit.backends()[0]) == "BackendInfo(name='cpu', device_count=1, reason='')"


@pytest.mark.parametrize("value", [True, -3, (1 << 64) - 1, 1.5, 2 - 1j])
def test_one_element_is_a_number(value, device):
    tensor = davit.asarray([value], device=device)
    assert (type(tensor.item()), tensor.item()) == (type(value), value)
    assert type(value)(tensor[0]) == value


def test_a_tensor_is_never_read_as_text():
    assert (int(davit.asarray(b"7")), float(davit.full((), 2.5, "bfloat16", "cpu"))) == (55, 2.5)
    for convert in (int, float, bool):
        with pytest.raises(ValueError, match="2 elements"):
            convert(davit.asarray(b"12"))


def test_python_idioms_are_right_or_refused():
    tensor = davit.asarray([2**60 + 1, 3], "int64", "cpu")
    assert [int(element) for element in tensor] == [2**60 + 1, 3]
    assert davit.full(1, tensor[0], "int64", "cpu").item() == 2**60 + 1
    with pytest.raises(TypeError, match="no axes"):
        list(tensor[0])


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_has_memory_of_its_own(duplicate, device):
    tensor = davit.asarray(CUBE, device=device, copy=True)
    other = duplicate(tensor)
    tensor.fill_(0)
    assert other.device == device
    assert_array_equal(values(other), CUBE)


class OwnMasked(np.ma.MaskedArray):
    pass


@pytest.mark.parametrize("kind", [np.ma.MaskedArray, OwnMasked])
@pytest.mark.parametrize(
    "take",
    [
        davit.asarray,
        davit.from_dlpack,
        lambda x: davit.from_dlpack_batch([x]),
        lambda x: davit.asarray(x, copy=True),
    ],
)
def test_a_masked_array_is_refused(take, kind):
    with pytest.raises(BufferError, match="mask"):
        take(kind([1, 2], mask=[False, True]))


@pytest.mark.parametrize(
    "dtype", [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
)
def test_an_integer_must_fit_its_type(dtype):
    least, greatest = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
    for value in (least, greatest):
        assert davit.full(1, value, dtype, "cpu").item() == value
        assert davit.asarray([value], dtype, "cpu").item() == value
    for value in (least - 1, greatest + 1):
        with pytest.raises(ValueError, match=f"value is {value}"):
            davit.full(1, value, dtype, "cpu")
        for literal in (value, [[value]]):
            with pytest.raises(OverflowError):
                davit.asarray(literal, dtype, "cpu")


def test_a_list_is_read_in_the_type_asked_for():
    assert values(davit.asarray([2**53 + 1, 0.5], "int64", "cpu")).tolist() == [2**53 + 1, 0]
    assert values(davit.asarray([2**70, 0.5], "float32", "cpu")).tolist() == [2.0**70, 0.5]
    with pytest.raises(TypeError, match="NoneType"):
        davit.asarray([None], "float32", "cpu")


@pytest.mark.parametrize(
    "fields", [[("x", ">i4")], [("pad", "u1"), ("x", "i4")], [("x", "c8"), ("pad", "f4")]]
)
def test_a_copy_mends_what_no_tensor_can_describe(fields):
    array = np.zeros(3, fields)["x"]
    array[:] = 1, 2, 3
    with pytest.raises((BufferError, ValueError)):
        davit.asarray(array)
    assert values(davit.asarray(array, copy=True)).tolist() == [1, 2, 3]
    assert values(davit.to([array], "cpu")[0]).tolist() == [1, 2, 3]
