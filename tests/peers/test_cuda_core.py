"""Sharing with NVIDIA's cuda.core: its buffers, strided views, streams and context."""

import contextlib

import driver
import pytest
import races
from driver import GPU
from layouts import DTYPES, VIEWS, assert_same_view, numbers, read
from numpy.testing import assert_array_equal

import davit

core = pytest.importorskip("cuda.core", reason="cuda.core is not installed")
View = pytest.importorskip("cuda.core.utils").StridedMemoryView
pytestmark = driver.needs_kernels


@pytest.fixture
def gpu():
    device = core.Device(0)
    device.set_current()
    return device


@pytest.mark.parametrize("protocol", ["from_dlpack", "from_cuda_array_interface"])
@pytest.mark.parametrize("dtype", DTYPES)
def test_addresses_and_values_are_equal_both_ways(dtype, protocol, gpu):
    values, stream = numbers(dtype), gpu.create_stream()
    made = davit.asarray(values, device=GPU)
    for view in VIEWS.values():
        ours = view(made)
        if not ours.size and protocol != "from_dlpack":
            continue  # cuda.core asks the driver about the null address.
        theirs = getattr(View, protocol)(ours, int(stream.handle))
        assert (theirs.dtype.name, theirs.device_id) == (dtype, 0)
        strides = [stride * values.itemsize for stride in theirs.strides or ours.strides]
        assert_same_view(ours, theirs.ptr, theirs.shape, strides)
        back = davit.from_dlpack(theirs)
        assert back.address == ours.address
        assert_array_equal(read(back), view(values), strict=True)


def test_a_buffer_is_shared(gpu):
    stream = gpu.create_stream()
    buffer = gpu.allocate(64, stream=stream)
    buffer.fill(5, stream=stream)
    ours = davit.from_dlpack(buffer, stream=stream)
    assert (ours.address, ours.tobytes()) == (int(buffer.handle), bytes([5] * 64))
    del ours
    davit.synchronize()


def test_the_context_and_streams_are_shared(gpu):
    side, own = gpu.create_stream(), davit.Stream(GPU)
    assert int(gpu.context.handle) == davit.device(GPU).context.raw
    assert davit.Stream.adopt(side, GPU).raw == int(side.handle)
    assert int(gpu.create_stream(own).handle) == own.raw


class Core:
    """Its arrays here are views, which carry no stream."""

    def __init__(self, gpu):
        self.gpu = gpu

    @contextlib.contextmanager
    def side(self):
        self.stream = self.gpu.create_stream(options=core.StreamOptions(nonblocking=True))
        yield int(self.stream.handle)

    def adopt(self, tensor):
        return View.from_dlpack(tensor, int(self.stream.handle))

    def full(self, value):
        return self.adopt(davit.full(races.COUNT, value, device=GPU))

    def address(self, view):
        return view.ptr

    def copy(self, destination, source):
        to, values = (core.Buffer.from_handle(v.ptr, 4 * v.size) for v in (destination, source))
        to.copy_from(values, stream=self.stream)


def slow_producer(peer, seconds, bare):
    """A buffer knows no stream either, so the caller names the one that it is written on."""
    with peer.side() as side:
        theirs = peer.gpu.allocate(4 * races.COUNT, stream=peer.stream)
        theirs.fill(0, stream=peer.stream)
        (seen,) = races.settled(davit.zeros(races.COUNT, device=GPU))
        driver.delay(side, seconds)
        theirs.fill(numbers("float32", (8,))[7].tobytes(), stream=peer.stream)
        seen.copy_(davit.from_dlpack(theirs, stream=None if bare else peer.stream).view("float32"))
        return races.holds(seen.address, 7)


RACES = races.HAND_OVERS | {"slow_producer": slow_producer}


@pytest.mark.parametrize("name", RACES)
def test_a_race_is_won_only_by_ordering(name, gpu):
    races.assert_order_matters(RACES[name], Core(gpu))
