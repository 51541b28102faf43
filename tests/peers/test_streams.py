"""How the Python module names streams to other libraries, on a real driver or the stand-in.

Nothing here needs a kernel. The stand-in aborts if two streams touch the same bytes unordered.
"""

import ctypes

import numpy as np
import pytest

import davit

pytestmark = pytest.mark.skipif(not davit.devices("cuda"), reason="needs a GPU")
GPU = "cuda:0"
DATA = bytes(range(64))


class ForeignStream:
    """A stream made through the driver, as another library would make it."""

    def __init__(self, raw):
        self.raw = raw

    def __cuda_stream__(self):
        return 0, self.raw


def call_driver(name, version, *arguments):
    look_up, address = ctypes.CDLL("libcuda.so.1").cuGetProcAddress_v2, ctypes.c_void_p()
    assert look_up(name, ctypes.byref(address), version, ctypes.c_uint64(0), None) == 0
    assert ctypes.CFUNCTYPE(ctypes.c_int)(address.value)(*arguments) == 0


@pytest.fixture
def foreign():
    raw = ctypes.c_void_p()
    with davit.device(GPU):
        call_driver(b"cuStreamCreateWithPriority", 5050, ctypes.byref(raw), 1, 0)
    yield ForeignStream(raw.value)
    davit.synchronize()
    call_driver(b"cuStreamDestroy", 4000, raw)


class Producer:
    """Another library's array, which notes the stream that it is asked to order its work before."""

    def __init__(self):
        self.stream = davit.Stream(GPU)
        self.tensor = davit.empty(len(DATA), "uint8", GPU).write_(DATA, stream=self.stream)
        self.asked = []

    def __dlpack_device__(self):
        return self.tensor.__dlpack_device__()

    def __dlpack__(self, *, stream, max_version):
        self.asked.append(stream)
        return self.tensor.__dlpack__(stream=stream, max_version=max_version)


def producer_with_current_stream(raw):
    """One whose type has DLPack's C exchange table, of which only the last entry is filled in."""

    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.POINTER(ctypes.c_void_p))
    def current_work_stream(device_type, device_id, result):
        result[0] = raw
        return 0

    version = 1 | 3 << 32
    table = (ctypes.c_void_p * 7)(
        version, *[None] * 5, ctypes.cast(current_work_stream, ctypes.c_void_p)
    )
    name = b"dlpack_exchange_api"
    new_capsule = ctypes.PYFUNCTYPE(
        ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
    )(("PyCapsule_New", ctypes.pythonapi))

    class WithTable(Producer):
        kept = (current_work_stream, table, name)
        __dlpack_c_exchange_api__ = new_capsule(table, name, None)

    return WithTable()


def test_a_producer_is_told_the_stream_of_the_call(foreign):
    own, producer = davit.Stream(GPU), Producer()
    for stream in (None, own, foreign, foreign.raw, 0):
        target = davit.zeros(len(DATA), "uint8", GPU)
        assert target.copy_(producer, stream=stream).tobytes() == DATA
    assert producer.asked == [1, own.raw, foreign.raw, foreign.raw, 1]


def test_a_call_with_no_stream_follows_the_producers_current_one(foreign):
    own, producer = davit.Stream(GPU), producer_with_current_stream(foreign.raw)
    assert davit.from_dlpack(producer, device="cpu").tobytes() == DATA
    assert davit.from_dlpack(producer, stream=own).tobytes() == DATA
    assert str(davit.zeros_like(producer, device="cpu").device) == "cpu"
    assert producer.asked[:2] == [foreign.raw, own.raw]


def test_a_stream_may_be_of_either_side_of_a_copy(foreign):
    array = np.frombuffer(DATA, np.uint8)
    uploaded = davit.asarray(array, device=GPU, stream=foreign)
    (batched,) = davit.to_batch([array], GPU, stream=foreign)
    downloaded = davit.zeros_like(array).copy_(uploaded, stream=foreign)
    assert downloaded.tobytes() == batched.to("cpu", stream=foreign).tobytes() == DATA


@pytest.mark.skipif(len(davit.devices("cuda")) < 2, reason="needs two GPUs")
def test_a_producer_is_never_told_another_gpus_stream():
    producer, elsewhere = Producer(), davit.Stream("cuda:1")
    for stream in (elsewhere, elsewhere.raw):
        assert davit.from_dlpack(producer, device="cuda:1", stream=stream).tobytes() == DATA
    assert producer.asked == [1, 1]


def test_an_export_takes_the_streams_that_the_standard_allows(foreign):
    tensor = Producer().tensor
    for stream in (None, -1, 1, 2, foreign.raw):
        assert "dltensor" in repr(tensor.__dlpack__(stream=stream))
    for stream in (0, -2):
        with pytest.raises(ValueError, match=f"stream is {stream}"):
            tensor.__dlpack__(stream=stream)


def test_gpu_memory_reaches_numpy_only_as_a_copy_that_was_asked_for():
    tensor = Producer().tensor
    assert np.from_dlpack(tensor, device="cpu").tobytes() == DATA
    with pytest.raises(BufferError, match="copy is False"):
        np.from_dlpack(tensor, device="cpu", copy=False)
    with pytest.raises(TypeError, match="cpu"):
        np.asarray(tensor)


@pytest.mark.parametrize(("memory", "device_type"), [("pinned", 3), ("managed", 13)])
def test_numpy_shares_memory_that_the_host_can_reach(memory, device_type):
    tensor = Producer().tensor.to(memory=memory, non_blocking=True)
    assert tensor.__dlpack_device__() == (device_type, 0)
    array = np.asarray(tensor)
    assert (array.ctypes.data, array.tobytes()) == (tensor.address, DATA)


def test_a_stream_is_adopted_for_what_it_is(foreign):
    own = davit.Stream(GPU)
    kinds = [davit.Stream.adopt(raw, GPU).kind for raw in (0, own, foreign)]
    assert kinds == ["default", "owned", "foreign"]
