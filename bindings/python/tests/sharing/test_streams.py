"""How the Python module names streams to other libraries, on a real driver or the stand-in.

Nothing here needs a kernel. The stand-in aborts if two streams touch the same bytes unordered.
"""

import types

import driver
import numpy as np
import pytest
from driver import GPU
from handmade import CUDA, DATA, Handmade, describe, interface_of, late_on, on_gpu

import davit
from davit.structures._moving import Move

pytestmark = driver.needs_gpu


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


def test_a_producer_is_told_the_stream_of_the_call(foreign):
    own, producer = davit.Stream(GPU), Producer()
    for stream in (None, own, foreign, foreign.raw, 0):
        target = davit.zeros(len(DATA), "uint8", GPU)
        assert target.copy_(producer, stream=stream).tobytes() == DATA
    assert producer.asked == [1, own.raw, foreign.raw, foreign.raw, 1]


@pytest.mark.parametrize("make_stream", [lambda: None, lambda: 0, lambda: davit.Stream(GPU)])
def test_a_current_stream_is_found_in_the_cuda_array_interface(foreign, make_stream):
    seen, zeros = on_gpu(bytes(64)), on_gpu(bytes(64))
    owner, _source = late_on(foreign.raw)
    producer = Handmade(describe(owner.address, (64,), dtype=(1, 8, 1), device=(CUDA, 0)))
    producer.__cuda_array_interface__ = {"stream": foreign.raw}
    seen.copy_(producer, stream=make_stream())
    driver.copy(owner.address, zeros.address, 64, foreign.raw)
    davit.synchronize()
    assert seen.tobytes() == DATA


@pytest.mark.parametrize("protocol", ["dlpack", "interface"])
def test_an_owner_that_names_no_stream_is_held_back_on_the_default_one(protocol):
    own, owner, seen, zeros = davit.Stream(GPU), on_gpu(), on_gpu(bytes(64)), on_gpu(bytes(64))
    described = describe(owner.address, (64,), dtype=(1, 8, 1), device=(CUDA, 0))
    producer = Handmade(described) if protocol == "dlpack" else interface_of(owner)
    driver.delay(own.raw)
    seen.copy_(producer, stream=own)
    driver.copy(owner.address, zeros.address, 64, None)
    davit.synchronize()
    assert seen.tobytes() == DATA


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


@pytest.mark.parametrize("number", [None, 1, 2, "foreign"])
def test_an_export_is_ready_on_the_consumers_stream(foreign, number):
    number = foreign.raw if number == "foreign" else number
    own, source = davit.Stream(GPU), on_gpu()
    tensor, seen = on_gpu(bytes(64)), on_gpu(bytes(64))
    driver.delay(own.raw)
    tensor.copy_(source, stream=own).__dlpack__(stream=number)
    driver.copy(seen.address, tensor.address, 64, number)
    assert seen.tobytes(stream=number) == DATA


def test_an_export_with_no_order_adds_no_wait():
    own, source, tensor = davit.Stream(GPU), on_gpu(), on_gpu()
    driver.delay(own.raw, 0.5)
    tensor.copy_(source, stream=own).__dlpack__(stream=-1)
    davit.Stream.adopt(0, GPU).synchronize()
    assert not own.done()


@pytest.mark.parametrize("number", [0, -2])
def test_an_export_refuses_the_streams_that_the_standard_rules_out(number):
    with pytest.raises(ValueError, match=f"stream is {number}"):
        on_gpu().__dlpack__(stream=number)


def test_a_foreign_stream_can_be_waited_for(foreign):
    for wait_for in (lambda: foreign, lambda: davit.Event(foreign)):
        own, (tensor, _source) = davit.Stream(GPU), late_on(foreign.raw)
        with davit.device(GPU):
            own.wait(wait_for())
        assert tensor.tobytes(stream=own) == DATA


def test_gpu_memory_reaches_numpy_only_as_a_copy_that_was_asked_for():
    tensor = Producer().tensor
    assert np.from_dlpack(tensor, device="cpu").tobytes() == DATA
    with pytest.raises(BufferError, match="copy is False"):
        np.from_dlpack(tensor, device="cpu", copy=False)
    with pytest.raises(TypeError, match="cpu"):
        np.asarray(tensor)
    with pytest.raises(BufferError, match="device memory"):
        memoryview(tensor)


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


@pytest.mark.parametrize("dtype", [None, {"int8": "float32"}])
def test_a_stream_serves_a_mixed_batch_in_any_order(dtype, foreign):
    mixed = [np.frombuffer(DATA, "int8"), davit.empty(len(DATA), "uint8", GPU).write_(DATA)]
    for stream in (foreign, davit.Stream(GPU)):
        for step in (1, -1):
            stayed, moved = davit.to(mixed[::step], "cpu", dtype, stream=stream)[::step]
            assert np.asarray(stayed).tolist() == mixed[0].tolist()
            assert moved.tobytes() == DATA


@driver.needs_stand_in
def test_a_prefetched_batch_is_ready_on_the_stream_named(foreign, monkeypatch):
    send, seen = Move.send, davit.zeros(len(DATA), "uint8", GPU)
    monkeypatch.setattr(Move, "send", lambda move, on: (driver.delay(on.raw), send(move, on)))
    library = types.ModuleType("library")
    library.from_dlpack = lambda tensor: (tensor.address, tensor.__dlpack__())
    davit.synchronize()
    source = [np.frombuffer(DATA, "uint8")]
    for address, _owner in davit.prefetch(source, GPU, into=library, stream=foreign):
        driver.copy(seen.address, address, len(DATA), foreign.raw)
        davit.synchronize()
    assert seen.tobytes() == DATA
