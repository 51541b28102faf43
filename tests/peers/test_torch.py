"""Sharing with a real PyTorch, on the CPU and on a GPU."""

import numpy as np
import pytest

import davit

torch = pytest.importorskip("torch", reason="PyTorch is not installed")
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch has no GPU")

COUNT = 1 << 20
# About 0.1 s: the host queues all that follows long before the GPU gets to it.
CYCLES = 200_000_000


@pytest.fixture(params=["cpu", pytest.param("cuda:0", marks=needs_gpu)])
def device(request):
    return request.param


def normals(shape):
    return torch.from_dlpack(davit.Rng(3, device="cpu").normal(shape))


@pytest.mark.parametrize("name", ["bool", "uint8", "int64", "float16", "bfloat16", "complex64"])
def test_addresses_are_equal_both_ways(name, device):
    dtype = getattr(torch, name)
    theirs = torch.arange(24, device=device).to(dtype).reshape(4, 6)[1:, ::2].t()
    ours = davit.from_dlpack(theirs)
    assert (ours.address, ours.strides) == (theirs.data_ptr(), theirs.stride())
    assert (ours.dtype, str(ours.device)) == (name, device)

    made = davit.empty(theirs.shape, dtype, device).copy_(theirs)
    handed = torch.from_dlpack(made)
    assert (handed.data_ptr(), handed.dtype, handed.device) == (made.address, dtype, theirs.device)
    assert torch.equal(handed, theirs)


def test_a_tensor_is_filled_in_place(device):
    whole = torch.zeros(65, 33, device=device)
    block = whole[1:, 1:].t()
    assert davit.Rng(3).normal(out=block) is block
    assert torch.equal(block.cpu(), normals((32, 64)))
    assert not whole[0].any()
    assert not whole[:, 0].any()


def test_a_reversed_view_does_not_abort(device):
    ours = davit.asarray(np.arange(4), device=device)
    assert torch.from_dlpack(ours[::-1]).tolist() == [3, 2, 1, 0]


def test_a_tensor_that_needs_gradients_is_refused(device):
    with pytest.raises((BufferError, RuntimeError), match="grad"):
        davit.Rng(3).normal(out=torch.zeros(3, device=device, requires_grad=True))


def test_an_export_outlives_our_tensor(device):
    handed = torch.from_dlpack(davit.full(COUNT, 7, device=device))
    davit.full(COUNT, 8, device=device).synchronize()
    assert (handed == 7).all()


@needs_gpu
def test_pinned_memory_is_shared():
    theirs = torch.arange(16.0).pin_memory()
    ours = davit.from_dlpack(theirs)
    assert ours.address == theirs.data_ptr()
    assert torch.equal(torch.from_dlpack(ours.to("cuda:0")).cpu(), theirs)


@pytest.fixture
def zeros():
    """A GPU tensor with nothing pending. Loading a kernel waits for the GPU, so all are loaded."""
    tensor = torch.zeros(COUNT, device="cuda:0")
    torch.cuda._sleep(1)
    tensor.fill_(7).clone()
    davit.Rng(3).normal(out=tensor)
    davit.from_dlpack(tensor).fill_(7).to(copy=True)
    tensor.zero_()
    torch.cuda.synchronize()
    return tensor


@needs_gpu
@pytest.mark.parametrize("our_stream", [lambda: None, lambda: davit.Stream("cuda:0")])
def test_an_import_waits_for_the_producers_stream(zeros, our_stream):
    stream, side = our_stream(), torch.cuda.Stream()
    target = davit.zeros(COUNT, device="cuda:0")
    with torch.cuda.stream(side):
        torch.cuda._sleep(CYCLES)
        zeros.fill_(7)
        ours = davit.from_dlpack(zeros, stream=stream)
    target.copy_(ours, stream=stream)
    assert not side.query(), "the producer had finished, so nothing was tested"
    assert (np.asarray(target.to("cpu")) == 7).all()


@needs_gpu
def test_an_export_makes_the_consumers_stream_wait(zeros):
    ours, stream = davit.zeros(COUNT, device="cuda:0"), davit.Stream("cuda:0")
    ours.synchronize()
    side = torch.cuda.Stream()
    with torch.cuda.stream(torch.cuda.ExternalStream(stream.raw)):
        torch.cuda._sleep(CYCLES)
    ours.fill_(7, stream=stream)
    with torch.cuda.stream(side):
        zeros.copy_(torch.from_dlpack(ours))
    assert not stream.done(), "our work had finished, so nothing was tested"
    side.synchronize()
    assert (zeros == 7).all()


@needs_gpu
def test_a_draw_into_a_tensor_runs_on_its_current_stream(zeros):
    seen, side = torch.zeros_like(zeros), torch.cuda.Stream()
    torch.cuda.synchronize()
    # A draw queued on the default stream would come too late for the copy.
    torch.cuda._sleep(2 * CYCLES)
    with torch.cuda.stream(side):
        torch.cuda._sleep(CYCLES)
        zeros.fill_(7)
        davit.Rng(3).normal(out=zeros)
        seen.copy_(zeros)
    torch.cuda.synchronize()
    assert torch.equal(seen.cpu(), normals(COUNT))


@needs_gpu
def test_a_torch_stream_is_taken_as_the_stream(zeros):
    ours, side = davit.from_dlpack(zeros), torch.cuda.Stream()
    with torch.cuda.stream(side):
        torch.cuda._sleep(CYCLES)
        zeros.fill_(1)
    ours.fill_(7, stream=side)
    torch.cuda.synchronize()
    assert (zeros == 7).all()


@needs_gpu
def test_the_context_is_shared(zeros):
    assert (
        davit.Context.adopt() == davit.from_dlpack(zeros).context == davit.device("cuda:0").context
    )
