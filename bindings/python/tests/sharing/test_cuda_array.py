"""The CUDA array interface, in both directions."""

import weakref

import driver
import numpy as np
import pytest
from driver import GPU, needs_gpu
from handmade import DATA, interface_of, late_on, on_gpu

import davit


def test_host_memory_has_no_interface():
    assert not hasattr(davit.zeros(3, device="cpu"), "__cuda_array_interface__")
    with pytest.raises(TypeError, match="__cuda_array_interface__"):
        davit.from_cuda_array(np.zeros(3))


@needs_gpu
def test_an_export_is_version_3():
    tensor = on_gpu().view("float32").reshape((4, 4))
    assert tensor.__cuda_array_interface__ == {
        "version": 3,
        "shape": (4, 4),
        "strides": None,
        "typestr": "<f4",
        "data": (tensor.address, False),
        "stream": 1,
    }
    view = tensor[1:, ::-2].__cuda_array_interface__
    assert (view["strides"], view["data"][0]) == ((16, -8), tensor.address + 28)
    assert tensor[2:2].__cuda_array_interface__["data"] == (0, False)
    assert tensor.as_strided(2, readonly=True).__cuda_array_interface__["data"][1] is True
    assert not hasattr(tensor.view("bfloat16"), "__cuda_array_interface__")


@needs_gpu
def test_an_export_is_ready_on_its_stream_and_outlives_an_early_free():
    own, source = davit.Stream(GPU), on_gpu()
    tensor, seen = on_gpu(bytes(64)), on_gpu(bytes(64))
    driver.delay(own.raw)
    interface = tensor.copy_(source, stream=own).__cuda_array_interface__
    tensor.free()
    driver.copy(seen.address, interface["data"][0], 64, interface["stream"])
    assert seen.tobytes() == DATA
    assert on_gpu().address != interface["data"][0]


@needs_gpu
@pytest.mark.parametrize("version", [0, 1, 2, 3])
@pytest.mark.parametrize(
    ("keys", "strides"), [({}, (4, 1)), ({"strides": None}, (4, 1)), ({"strides": (2, 8)}, (1, 4))]
)
def test_every_version_is_read(version, keys, strides):
    owner = on_gpu()
    tensor = davit.asarray(
        interface_of(owner, version=version, shape=(4, 4), typestr="<i2", **keys)
    )
    assert (tensor.address, tensor.strides, tensor.dtype) == (owner.address, strides, "int16")
    assert (str(tensor.device), tensor.readonly) == (GPU, False)


@needs_gpu
def test_an_import_keeps_its_owner_and_its_read_only_flag():
    owner = on_gpu()
    array = interface_of(owner, data=(owner.address, True))
    alive, tensor = weakref.ref(array), davit.from_cuda_array(array)
    del array
    assert tensor.readonly
    assert alive() is not None
    del tensor
    assert alive() is None


@needs_gpu
@pytest.mark.parametrize("address", [0, None])
def test_an_empty_array_has_no_address(address):
    tensor = davit.asarray(interface_of(on_gpu(), shape=(0,), data=(address, False), version=1))
    assert (tensor.shape, tensor.device.is_gpu) == ((0,), True)
    assert davit.Rng(1).bits(out=tensor).to(dtype="float32").tobytes() == b""


@needs_gpu
def test_contiguity_can_be_demanded():
    owner = on_gpu()
    assert davit.from_cuda_array(owner, contiguous=True).address == owner.address
    with pytest.raises(BufferError, match="contiguous"):
        davit.from_cuda_array(owner[::2], contiguous=True)


@needs_gpu
@pytest.mark.parametrize(
    ("fault", "kind", "words"),
    [
        ({"version": 4}, BufferError, "version"),
        ({"typestr": ">f4", "shape": (4,)}, BufferError, ">f4"),
        ({"mask": object()}, BufferError, "mask"),
        ({"typestr": "<i4", "shape": (4,), "strides": (6,)}, BufferError, "6"),
        ({"stream": 0}, ValueError, "stream"),
        ({"shape": (-1,)}, ValueError, "-1"),
        ({"shape": (1,) * 65}, ValueError, "65"),
        ({"strides": (1, 1)}, ValueError, "strides has 2 axes"),
        ({"shape": None}, ValueError, "has no shape"),
        ({"data": 5}, TypeError, "pair"),
        ({"data": (0, False)}, ValueError, "NULL"),
    ],
)
def test_a_faulty_interface_is_refused(fault, kind, words):
    with pytest.raises(kind, match=words):
        davit.asarray(interface_of(on_gpu(), **fault))


@needs_gpu
@pytest.mark.parametrize("number", [None, 1, 2, "foreign"])
def test_an_import_follows_the_producers_stream(number, foreign):
    number = foreign.raw if number == "foreign" else number
    owner, _source = late_on(number)
    tensor = davit.from_cuda_array(interface_of(owner, stream=number))
    assert tensor.tobytes(stream=davit.Stream(GPU)) == DATA


@needs_gpu
@pytest.mark.parametrize("make_stream", [lambda: None, lambda: 0, lambda: davit.Stream(GPU)])
def test_an_operand_is_read_between_its_owners_writes(foreign, make_stream):
    seen, zeros = on_gpu(bytes(64)), on_gpu(bytes(64))
    owner, _source = late_on(foreign.raw)
    seen.copy_(interface_of(owner, stream=foreign.raw), stream=make_stream())
    driver.copy(owner.address, zeros.address, 64, foreign.raw)
    davit.synchronize()
    assert seen.tobytes() == DATA


@needs_gpu
def test_a_batch_may_mix_host_arrays_with_those_of_a_side_stream(foreign):
    owner, _source = late_on(foreign.raw)
    sources = [DATA, interface_of(owner, stream=foreign.raw)]
    for device in ("cpu", GPU):
        assert [t.tobytes() for t in davit.to_batch(sources, device)] == [DATA, DATA]
