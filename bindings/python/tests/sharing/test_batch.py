"""from_dlpack_batch: all of the arrays, or none."""

import sys
import weakref

import numpy as np
import pytest
from driver import GPU, needs_gpu
from handmade import CUDA, DATA, Handmade, describe, on_gpu

import davit

NUMBERS = np.arange(6, dtype=np.int32)


class Nameless:
    """An array that does not say where it is, and notes the streams that it is given."""

    def __init__(self, array):
        self.array, self.streams = array, []

    def __dlpack__(self, stream=None, **keywords):
        self.streams.append(stream)
        return self.array.__dlpack__(stream=stream, **keywords)


def good(**keywords):
    return Handmade(describe(NUMBERS.ctypes.data, (6,)), **keywords)


def test_any_producers_come_in_together():
    legacy, ours = good(legacy=True), davit.from_dlpack(NUMBERS)[::-1]
    tensors = davit.from_dlpack_batch(iter([NUMBERS[2:], legacy, Nameless(NUMBERS), ours]))
    assert [t.address - NUMBERS.ctypes.data for t in tensors] == [8, 0, 0, 20]
    assert tensors[3].storage_id == ours.storage_id
    assert legacy.deletions == 0
    del tensors
    assert legacy.deletions == 1
    assert davit.from_dlpack_batch([]) == []


def test_what_is_no_array_is_named_before_anything_is_exported():
    first = good()
    with pytest.raises(TypeError, match=r"sources\[1\].*__dlpack__.*list"):
        davit.from_dlpack_batch([first, [1, 2]])
    assert first.exports == 0


def test_devices_are_checked_before_anything_is_exported():
    first, other = good(), Handmade(describe(16, (6,), device=(CUDA, 0)))
    with pytest.raises(ValueError, match=r"entry 1"):
        davit.from_dlpack_batch([first, other])
    assert first.exports == other.exports == 0


def test_a_bad_entry_leaves_all_with_their_owners():
    entries = [good(), good(legacy=True), Handmade(describe(None, (6,)))]
    with pytest.raises(ValueError, match=r"entry 2.*NULL"):
        davit.from_dlpack_batch(entries)
    assert [(entry.is_consumed, entry.deletions) for entry in entries] == [(False, 0)] * 3


def test_a_producers_error_passes_through_and_nothing_is_kept():
    array = np.arange(3)
    alive = weakref.ref(array)
    with pytest.raises(BufferError) as caught:
        davit.from_dlpack_batch([array, np.array(["text"])])
    if sys.version_info >= (3, 11):
        assert caught.value.__notes__ == ["while importing sources[1]"]
    del array, caught
    assert alive() is None


def test_one_capsule_cannot_be_two_entries():
    capsule = NUMBERS.__dlpack__()

    class Repeater:
        def __dlpack__(self, **keywords):
            return capsule

    with pytest.raises(TypeError, match="unused"):
        davit.from_dlpack_batch([Repeater(), Repeater()])
    assert davit.from_dlpack(capsule).address == NUMBERS.ctypes.data


@needs_gpu
def test_a_cpu_batch_takes_pinned_memory():
    pinned = on_gpu(memory="pinned")
    for device in (None, "cpu"):
        tensors = davit.from_dlpack_batch([pinned, NUMBERS], device)
        assert [(t.memory, t.address) for t in tensors] == [
            ("pinned", pinned.address),
            ("host", NUMBERS.ctypes.data),
        ]


@needs_gpu
def test_a_gpu_batch_is_ordered_on_one_stream(foreign):
    own, entries = davit.Stream(GPU), [on_gpu(), Nameless(on_gpu())]
    for stream in (None, own, foreign):
        tensors = davit.from_dlpack_batch(entries, stream=stream)
        assert [t.tobytes() for t in tensors] == [DATA, DATA]
    assert entries[1].streams == [1, own.raw, foreign.raw]


@needs_gpu
@pytest.mark.parametrize("wrap", [lambda array: array, Nameless])
def test_an_entry_elsewhere_is_named(wrap):
    for entries, device, position in [
        ([on_gpu(), wrap(NUMBERS)], None, 1),
        ([NUMBERS, NUMBERS, wrap(on_gpu())], None, 2),
        ([wrap(NUMBERS)], GPU, 0),
        ([wrap(on_gpu())], "cpu", 0),
        ([on_gpu(), wrap(on_gpu(memory="pinned"))], None, 1),
    ]:
        with pytest.raises(davit.ArgumentError, match=f"entry {position}"):
            davit.from_dlpack_batch(entries, device)


@pytest.mark.skipif(len(davit.devices("cuda")) < 2, reason="needs two GPUs")
def test_the_first_entry_fixes_the_gpu():
    entries = [on_gpu(device="cuda:1"), on_gpu()]
    with pytest.raises(ValueError, match=r"entry 1.*cuda:0.*cuda:1"):
        davit.from_dlpack_batch(entries)
    assert str(davit.from_dlpack_batch(entries[:1])[0].device) == "cuda:1"
