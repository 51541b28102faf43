"""Structures that hold PyTorch's tensors, or arrive as them."""

import numpy as np
import pytest

import davit

torch = pytest.importorskip("torch", reason="PyTorch is not installed")

# About 0.1 s: the host queues all that follows long before the GPU gets to it.
CYCLES = 200_000_000


def network():
    layers = [torch.nn.Linear(4, 4), torch.nn.BatchNorm1d(4), torch.nn.Linear(4, 4)]
    layers[2].weight = layers[0].weight
    return torch.nn.Sequential(*layers).eval()


def test_a_module_is_refused_and_the_recipe_works(device):
    model, x = network(), torch.randn(3, 4)
    expected = model(x)
    with pytest.raises(TypeError, match=r"state_dict.*assign=True"):
        davit.to({"model": model}, device)
    state = davit.to(model.state_dict(), device)
    assert state._metadata == model.state_dict()._metadata
    model.load_state_dict(state, assign=True)
    assert model[0].weight.data_ptr() == model[2].weight.data_ptr()
    assert davit.get_device(model.state_dict()) == device
    torch.testing.assert_close(model(x.to(str(device))).cpu(), expected)


def test_tensors_come_back_as_pytorchs(device):
    tree = [torch.arange(6).reshape(2, 3).t(), torch.tensor(1 + 2**-40, dtype=torch.float64)]
    tree += [torch.ones(3, dtype=torch.bfloat16), torch.tensor([True]), torch.empty(0, 2)]
    tree += [torch.tensor([1 + 2j]).conj(), torch.tensor([1 + 2j]).conj().imag]
    there = davit.to(tree, torch.device(str(device)), into=davit)
    assert {(type(x), str(x.device)) for x in there} == {(torch.Tensor, str(device))}
    assert all(new is old for new, old in zip(davit.to(there, device), there, strict=True))
    for new, old in zip(davit.to(there, "cpu"), tree, strict=True):
        assert new.dtype == old.dtype
        assert torch.equal(new, old)


class Tagged(torch.Tensor):
    pass


def test_classes_and_gradient_flags_are_kept(device):
    tagged = torch.ones(2).as_subclass(Tagged)
    tagged.tag = "a"
    frozen = torch.nn.Parameter(torch.ones(2), requires_grad=False)
    tree = [torch.nn.Parameter(torch.ones(2)), frozen, torch.ones(2, requires_grad=True), tagged]
    moved = davit.to([*tree, torch.ones(2, 2).max(0)], device, torch.float16)
    for new, old in zip(moved, tree, strict=False):
        assert (type(new), new.requires_grad) == (type(old), old.requires_grad)
        assert (new.dtype, new.is_leaf) == (torch.float16, True)
    assert moved[3].tag == "a"
    assert (moved[4].values.dtype, moved[4].indices.dtype) == (torch.float16, torch.int64)


def test_what_a_move_would_lose_is_refused():
    with pytest.raises(ValueError, match=r"tree\[0\]: .*detach"):
        davit.to([torch.ones(2, requires_grad=True) * 2], "cpu")
    with pytest.raises(TypeError, match="meta"):
        davit.to(torch.empty(2, device="meta"), "cpu")


def test_a_read_only_array_is_not_lent_for_writing():
    array = np.frombuffer(bytes(8), "int32")
    davit.to(array, "cpu", into=torch).add_(1)
    assert array.tolist() == [0, 0]


@pytest.mark.filterwarnings("ignore:Sparse")
@pytest.mark.parametrize("name", ["coo", "csr", "csc"])
def test_sparse_tensors(name, device):
    scipy_sparse = pytest.importorskip("scipy.sparse")
    dense, layout = torch.tensor([[1.0, 0, 2], [0, 0, 3]]), getattr(torch, f"sparse_{name}")
    tree = [dense.to_sparse(layout=layout), scipy_sparse.coo_array(dense.numpy()).asformat(name)]
    for moved in davit.to(tree, device, "float64", into=torch):
        assert (moved.layout, str(moved.device)) == (layout, str(device))
        assert torch.equal(moved.to_dense().cpu(), dense.double())


def test_pinned_memory_is_the_cpus(gpu):
    pinned = torch.arange(4).pin_memory()
    assert davit.get_device([pinned, torch.ones(1)]) == davit.device("cpu")
    assert [x.tolist() for x in davit.prefetch([pinned], gpu)] == [[0, 1, 2, 3]]


@pytest.mark.parametrize("has_own_stream", [False, True])
def test_a_move_is_ordered_on_the_current_stream(has_own_stream, gpu):
    stream = davit.Stream(gpu) if has_own_stream else None
    with torch.cuda.stream(torch.cuda.Stream(str(gpu))):
        x = torch.zeros(1 << 20, device=str(gpu))
        for value in (1, 2):
            torch.cuda._sleep(CYCLES)
            x.fill_(value)
            moved = davit.to([np.ones(2), x], gpu, "float16", stream=stream)[1]
            assert (moved == value).all()
        torch.cuda._sleep(CYCLES)
        x.fill_(3)
        assert (davit.to([np.ones(2), x], "cpu", stream=stream)[1] == 3).all()


@pytest.mark.parametrize("is_side_stream", [False, True])
@pytest.mark.parametrize("ending", ["keep", "drop", "free"])
@pytest.mark.parametrize("mebibytes", [16, 144])
def test_a_loop_that_never_waits_gets_its_data_in_flat_memory(
    mebibytes, ending, is_side_stream, gpu
):
    steps, array = 100, np.zeros(mebibytes << 18, "int32")

    def source():
        for number in range(steps):
            array[:: 1 << 16] = number
            yield array

    davit.trim(gpu)
    ranges, held = [], []
    with torch.cuda.stream(torch.cuda.Stream(str(gpu)) if is_side_stream else None):
        stream = torch.cuda.current_stream().cuda_stream
        for batch in davit.prefetch(source(), gpu, stream=stream):
            marks = torch.from_dlpack(batch)[:: 1 << 16]
            torch.cuda._sleep(CYCLES // 20)
            ranges.append(torch.stack(marks.aminmax()))
            if ending == "free":
                batch.free()
            if ending != "keep":
                del batch, marks
            stats = davit.memory_stats(gpu)
            held.append(stats.in_use_bytes + stats.pending_bytes + stats.cached_bytes)
        assert torch.stack(ranges).tolist() == [[number, number] for number in range(steps)]
    assert max(held) <= stats.cache_limit + stats.quarantine_limit + 10 * array.nbytes


def test_an_upload_runs_during_the_step_before_its_own(gpu):
    feed = davit.prefetch((np.ones(1 << 22, "int32") for _ in range(6)), gpu)
    for _ in range(3):
        next(feed).synchronize()
    # This step holds the upload back until the next has been queued.
    torch.cuda._sleep(CYCLES)
    next(feed)
    torch.cuda._sleep(10 * CYCLES)
    step = davit.Event(gpu)
    next(feed).synchronize()
    assert not step.done()
    feed.close()


def test_a_models_output_has_a_device(device):
    x = torch.ones(2, device=str(device), requires_grad=True) * 2
    assert davit.get_device({"loss": x}) == device
