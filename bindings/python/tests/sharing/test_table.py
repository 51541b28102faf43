"""DLPack's C exchange table: Davit's own, and other libraries'."""

import ctypes
from ctypes import byref, c_void_p

import driver
import numpy as np
import pytest
from driver import needs_gpu
from handmade import (
    CPU,
    CUDA,
    DATA,
    FLOAT64,
    SetError,
    Versioned,
    WithTable,
    capsule_pointer,
    describe,
    late_on,
    new_capsule,
    on_gpu,
    table_type,
)

import davit

NUMBERS = np.arange(6, dtype=np.int32)
BYTES, COMPLEX64 = (1, 8, 1), (5, 64, 1)
Table = table_type(ctypes.PYFUNCTYPE)
OURS = Table.from_address(
    capsule_pointer(davit.Tensor.__dlpack_c_exchange_api__, b"dlpack_exchange_api")
)


def adopt(managed):
    result = ctypes.py_object()
    assert OURS.adopt(managed, byref(result)) == 0
    tensor = result.value
    ctypes.pythonapi.Py_DecRef(result)
    return tensor


def allocate(model):
    managed, errors = c_void_p(), []
    note = SetError(lambda _, kind, message: errors.append((kind, message)))
    assert OURS.allocate(model, byref(managed), None, note) == -len(errors)
    return errors[0] if errors else adopt(managed)


def test_a_tensor_goes_out_and_comes_back():
    assert (tuple(OURS.version), OURS.previous) == ((1, 3), None)
    tensor, managed = davit.from_dlpack(NUMBERS)[::-2], c_void_p()
    assert OURS.export(tensor, byref(managed)) == 0
    seen = Versioned.from_address(managed.value).tensor
    assert (seen.data, seen.shape[0], seen.strides[0]) == (tensor.address, 3, -2)
    assert adopt(managed).storage_id == tensor.storage_id


def test_a_failure_is_a_python_error():
    with pytest.raises(TypeError, match="must be a Tensor"):
        OURS.export(NUMBERS, byref(c_void_p()))
    producer = WithTable(describe(None, (2,)))
    with pytest.raises(ValueError, match="NULL"):
        adopt(ctypes.addressof(producer.managed))
    assert producer.deletions == 0


@pytest.mark.parametrize("device", [(CPU, 0), pytest.param((CUDA, 0), marks=needs_gpu)])
def test_a_consumer_can_allocate(device):
    tensor = allocate(describe(None, (2, 3), dtype=FLOAT64, device=device))
    assert (tensor.shape, tensor.dtype, tensor.__dlpack_device__()) == ((2, 3), "float64", device)


def test_a_failed_allocation_says_why():
    assert allocate(describe(None, (-1,)))[0] == b"ValueError"
    assert allocate(describe(None, (1,), device=(10, 0)))[0] == b"BufferError"


@needs_gpu
def test_an_export_is_ready_on_the_stream_that_the_table_names():
    own, tensor, seen = davit.Stream(driver.GPU), on_gpu(bytes(64)), on_gpu(bytes(64))
    source, managed, current = on_gpu(), c_void_p(), c_void_p(5)
    driver.delay(own.raw)
    tensor.copy_(source, stream=own)
    assert OURS.export(tensor, byref(managed)) == OURS.current_stream(CUDA, 0, byref(current)) == 0
    driver.copy(seen.address, tensor.address, 64, current.value)
    assert seen.tobytes() == DATA
    adopt(managed)


def test_a_producers_table_is_preferred():
    producer = WithTable(describe(NUMBERS.ctypes.data, (6,)))
    assert davit.from_dlpack(producer).tobytes() == NUMBERS.tobytes()
    assert (producer.exports, producer.deletions) == (0, 1)


def test_a_refused_struct_from_a_table_is_deleted():
    producer = WithTable(describe(None, (6,)))
    with pytest.raises(ValueError, match="NULL"):
        davit.from_dlpack(producer)
    assert producer.deletions == 1


@pytest.mark.parametrize("has_older", [False, True])
def test_a_table_of_a_later_version_is_passed_over(has_older):
    later = Table((2, 0), ctypes.addressof(WithTable.table) if has_older else None)

    class Later(WithTable):
        __dlpack_c_exchange_api__ = new_capsule(ctypes.addressof(later), WithTable.table_name, None)

    producer = Later(describe(NUMBERS.ctypes.data, (6,)))
    assert davit.from_dlpack(producer).address == NUMBERS.ctypes.data
    assert producer.exports == (0 if has_older else 1)


@pytest.mark.parametrize("importer", [davit.from_dlpack, lambda x: davit.from_dlpack_batch([x])])
@pytest.mark.parametrize(
    ("state", "remedy"),
    [
        ({"requires_grad": True}, "detach"),
        ({"is_conj": lambda: True}, "resolve_conj"),
        ({"is_neg": lambda: True}, "resolve_neg"),
    ],
)
def test_a_tensor_that_is_more_than_its_memory_is_refused(importer, state, remedy):
    producer = WithTable(describe(NUMBERS.ctypes.data, (3,), dtype=COMPLEX64))
    vars(producer).update({"requires_grad": False, "is_conj": bool, "is_neg": bool} | state)
    with pytest.raises(BufferError, match=remedy):
        importer(producer)


@pytest.fixture
def late(foreign, monkeypatch):
    """A producer with a table, whose current stream has yet to write its array."""
    monkeypatch.setattr(WithTable, "current", foreign.raw)
    owners = late_on(foreign.raw)
    producer = WithTable(describe(owners[0].address, (64,), dtype=BYTES, device=(CUDA, 0)))
    yield producer
    davit.synchronize()


@needs_gpu
@pytest.mark.parametrize("make_stream", [lambda: None, lambda: 0, lambda: davit.Stream(driver.GPU)])
@pytest.mark.parametrize("batched", [False, True])
def test_an_import_follows_the_current_stream(late, make_stream, batched):
    stream = make_stream()
    if batched:
        (tensor,) = davit.from_dlpack_batch([late], stream=stream)
    else:
        tensor = davit.from_dlpack(late, stream=stream)
    assert tensor.tobytes(stream=stream) == DATA


@needs_gpu
@pytest.mark.parametrize("make_stream", [lambda: None, lambda: 0, lambda: davit.Stream(driver.GPU)])
def test_an_operand_is_read_between_its_owners_writes(late, foreign, make_stream):
    seen, zeros, stream = on_gpu(bytes(64)), on_gpu(bytes(64)), make_stream()
    seen.copy_(late, stream=stream)
    driver.copy(late.managed.tensor.data, zeros.address, 64, foreign.raw)
    davit.synchronize()
    assert seen.tobytes() == DATA
