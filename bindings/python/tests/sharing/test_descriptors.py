"""DLPack structs that NumPy would not write, and what Davit writes in its own."""

import ctypes
import threading

import numpy as np
import pytest
from driver import GPU, needs_gpu
from handmade import (
    CPU,
    CUDA,
    DATA,
    FLOAT64,
    IS_COPIED,
    READ_ONLY,
    Handmade,
    describe,
    inside,
    on_gpu,
)

import davit

NUMBERS = np.arange(12, dtype=np.int32)
BASE = NUMBERS.ctypes.data


def exported(tensor, **keywords):
    return inside(tensor.__dlpack__(max_version=(1, 3), **keywords))


@pytest.mark.parametrize("legacy", [False, True])
@pytest.mark.parametrize(
    ("layout", "values"),
    [
        ({"data": BASE + 8, "shape": (2, 3), "strides": (3, -1)}, [[2, 1, 0], [5, 4, 3]]),
        ({"data": BASE, "shape": (3, 2), "strides": (4, 1)}, [[0, 1], [4, 5], [8, 9]]),
        ({"data": BASE, "shape": (2, 3), "strides": (1, 4)}, [[0, 4, 8], [1, 5, 9]]),
        ({"data": BASE, "shape": (2, 2), "strides": (0, 1)}, [[0, 1], [0, 1]]),
        ({"data": BASE, "shape": (4,), "offset": 12}, [3, 4, 5, 6]),
        ({"data": BASE, "shape": (2, 3)}, [[0, 1, 2], [3, 4, 5]]),
        ({"data": BASE + 28, "shape": ()}, 7),
    ],
)
def test_a_layout_is_read_and_written_as_it_is(layout, values, legacy):
    producer = Handmade(describe(**layout), legacy=legacy)
    tensor = davit.from_dlpack(producer)
    assert np.from_dlpack(tensor.contiguous()).tolist() == values
    managed = exported(tensor, copy=False)
    again = managed.tensor
    assert (again.data, again.byte_offset) == (layout["data"] + layout.get("offset", 0), 0)
    assert (tuple(again.shape[: again.ndim]), managed.flags) == (layout["shape"], 0)
    assert tuple(again.strides[: again.ndim]) == tensor.strides
    assert (producer.is_consumed, producer.deletions) == (True, 0)
    del tensor, managed, again
    assert producer.deletions == 1


def test_a_write_leaves_the_gaps_alone():
    numbers = np.arange(12, dtype=np.int32).reshape(3, 4)
    davit.from_dlpack(numbers[:, :2]).copy_(np.full((3, 2), -1))
    assert numbers.tolist() == [[-1, -1, 2, 3], [-1, -1, 6, 7], [-1, -1, 10, 11]]


@pytest.mark.parametrize("device", [(CPU, 0), pytest.param((CUDA, 0), marks=needs_gpu)])
def test_an_empty_array_needs_no_address(device):
    producer = Handmade(describe(None, (2, 0, 3), (7, 7, 7), device=device))
    tensor = davit.from_dlpack(producer)
    davit.Rng(1).bits(out=tensor)
    assert tensor.to(dtype="float64").shape == (2, 0, 3)
    assert (tensor.__dlpack_device__(), exported(tensor).tensor.data) == (device, None)
    del tensor
    davit.synchronize()


@pytest.mark.parametrize(
    ("fault", "kind", "words"),
    [
        ({"ndim": -1}, ValueError, "-1"),
        ({"shape": (-2,)}, ValueError, "-2"),
        ({"shape": (4, 4), "strides": (1 << 62, 1)}, ValueError, "63 bits"),
        ({"data": None}, ValueError, "NULL"),
        ({"data": BASE + 1, "dtype": FLOAT64}, ValueError, "align"),
        ({"device": (10, 0)}, BufferError, "device type is 10"),
        ({"dtype": (99, 8, 1)}, BufferError, "99"),
    ],
)
def test_a_malformed_struct_is_refused_and_stays_the_producers(fault, kind, words):
    producer = Handmade(describe(**{"data": BASE, "shape": (2,)} | fault))
    with pytest.raises(kind, match=words):
        davit.from_dlpack(producer)
    assert (producer.is_consumed, producer.deletions) == (False, 0)


def test_only_the_major_version_must_be_known():
    later = Handmade(describe(BASE, (2,)), version=(1, 9))
    assert davit.from_dlpack(later).address == BASE
    with pytest.raises(BufferError, match=r"version is 2\.0"):
        davit.from_dlpack(Handmade(describe(BASE, (2,)), version=(2, 0)))


def test_the_flags_of_an_export_are_true():
    tensor = davit.from_dlpack(NUMBERS)
    assert exported(tensor, copy=True).flags == exported(tensor[::-1]).flags == IS_COPIED
    assert exported(tensor[::-1], copy=True).tensor.strides[0] == 1
    assert exported(tensor.as_strided(2, readonly=True)).flags == READ_ONLY
    assert tuple(exported(tensor).version) == (1, 3)


def test_a_bare_capsule_is_taken():
    assert davit.from_dlpack(NUMBERS.__dlpack__()).address == BASE


def test_an_export_may_end_on_a_thread_without_the_gil():
    producer = Handmade(describe(BASE, (2,)))
    managed = exported(davit.from_dlpack(producer))
    used = b"used_dltensor_versioned"
    ctypes.pythonapi.PyCapsule_SetName(ctypes.py_object(managed.capsule), used)
    thread = threading.Thread(target=managed.deleter, args=[ctypes.addressof(managed)])
    thread.start()
    thread.join()
    assert producer.deletions == 1


@needs_gpu
@pytest.mark.parametrize(("memory", "device_type"), [("pinned", 3), ("managed", 13)])
def test_memory_that_both_sides_reach_keeps_its_kind(memory, device_type):
    owner = on_gpu(memory=memory)
    producer = Handmade(describe(owner.address, (16,), device=(device_type, 0)))
    view = davit.from_dlpack(producer)[4:]
    assert (view.memory, view.address) == (memory, owner.address + 16)
    assert view.__dlpack_device__() == tuple(exported(view).tensor.device) == (device_type, 0)
    assert bytes(view) == view.to(GPU, memory="device").tobytes() == DATA[16:]
    assert np.from_dlpack(view, device="cpu", copy=False).ctypes.data == view.address
    del view
    davit.synchronize()


@needs_gpu
def test_managed_memory_is_offered_as_the_gpus_own_on_request():
    tensor = on_gpu(memory="managed")
    managed = exported(tensor, dl_device=(CUDA, 0), copy=False)
    assert (tuple(managed.tensor.device), managed.tensor.data) == ((CUDA, 0), tensor.address)
