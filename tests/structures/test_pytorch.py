"""Structures that hold PyTorch's tensors, or arrive as them."""

import types

import numpy as np
import pytest

import davit

torch = pytest.importorskip("torch", reason="PyTorch is not installed")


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


@pytest.mark.parametrize("memory", ["host", "device", "managed"])
@pytest.mark.parametrize("place", ["cpu", None])
def test_every_kind_of_memory_on_the_cpu_is_host_memory(place, memory):
    tree = [torch.arange(3), np.arange(3), davit.asarray([0, 1, 2], device="cpu")]
    moved = davit.to(tree, place, into=torch, memory=memory, copy=True)
    assert [(x.device.type, x.tolist()) for x in moved] == [("cpu", [0, 1, 2])] * 3
    assert davit.to(tree[0], place, memory=memory) is tree[0]


@pytest.mark.parametrize("memory", ["host", "managed"])
def test_a_gpu_has_only_device_memory_for_pytorch(gpu, memory):
    with pytest.raises(ValueError, match=f"memory is {memory}"):
        davit.to([torch.arange(3)], gpu, memory=memory)
    with pytest.raises(ValueError, match=f"memory is {memory}"):
        davit.to([davit.zeros(3, device=gpu)], into=torch, memory=memory)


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
    tree = [torch.nn.Parameter(torch.ones(2)), frozen, torch.ones(2), tagged]
    moved = davit.to([*tree, torch.ones(2, 2).max(0)], device, torch.float16)
    for new, old in zip(moved, tree, strict=False):
        assert (type(new), new.requires_grad) == (type(old), old.requires_grad)
        assert (new.dtype, new.is_leaf) == (torch.float16, True)
    assert moved[3].tag == "a"
    assert (moved[4].values.dtype, moved[4].indices.dtype) == (torch.float16, torch.int64)


def test_what_a_move_would_lose_is_refused():
    with pytest.raises(ValueError, match=r"tree\[0\]: .*detach"):
        davit.to([torch.ones(2, requires_grad=True)], out=[torch.ones(2)])
    with pytest.raises(ValueError, match=r"out\[0\] has a grad_fn"):
        davit.to([torch.ones(2)], out=[torch.ones(2, requires_grad=True) * 2])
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


def test_a_models_output_has_a_device(device):
    x = torch.ones(2, device=str(device), requires_grad=True) * 2
    assert davit.get_device({"loss": x}) == device


def every_kind_of_result(device):
    weight = torch.arange(6.0)
    tree = [weight, weight[2:], np.arange(3.0), torch.nn.Parameter(torch.ones(2))]
    many = davit.to([*tree, davit.zeros(3, device=device)], device, "float16", into=torch)
    return [x.detach() for x in (*many, davit.to(weight, device, "float16"))]


def test_results_can_be_resized(device):
    for result in every_kind_of_result(device):
        before = result.tolist()
        assert result.resize_(1 << 20)[: len(before)].tolist() == before


def test_results_can_be_sent_to_another_process(gpu):
    results = every_kind_of_result(gpu)
    names = {"results": results, "expected": [x.tolist() for x in results]}
    check = "assert [x.tolist() for x in results] == expected; results.clear()"
    child = torch.multiprocessing.get_context("spawn").Process(target=exec, args=(check, names))
    child.start()
    child.join()
    assert child.exitcode == 0


def test_results_come_from_pytorchs_allocator(gpu):
    before = torch.cuda.memory_allocated(str(gpu)), davit.memory_stats(gpu).in_use_bytes
    moved = davit.to([torch.ones(1024), np.ones(1024, "float32")], gpu, into=torch)
    assert torch.cuda.memory_allocated(str(gpu)) == before[0] + sum(x.nbytes for x in moved)
    assert davit.memory_stats(gpu).in_use_bytes == before[1]


def test_ties_and_axis_orders_are_kept(device):
    weight = torch.arange(12.0).reshape(3, 4)
    images = torch.rand(2, 3, 4, 5).to(memory_format=torch.channels_last)
    tree = [weight, weight.detach(), weight.t(), weight[1:, 1::2], images, images.numpy().copy("F")]
    moved = davit.to(tree, device, "float64", into=torch)
    assert [x.stride() for x in moved] == [*(x.stride() for x in tree[:5]), (1, 2, 6, 24)]
    assert all(np.array_equal(new.cpu(), old) for new, old in zip(moved, tree, strict=True))
    moved[0].fill_(7)
    assert [x.unique().tolist() for x in moved[1:4]] == [[7]] * 3
    assert all(x.is_contiguous() for x in davit.to(tree, device, into=torch, contiguous=True))


def test_columns_that_share_nothing_arrive_apart(device):
    table = torch.arange(12.0).reshape(3, 4)
    left, right = davit.to([table[:, :1], table[:, 1:]], device, copy=True)
    assert (left.untyped_storage().nbytes(), right.untyped_storage().nbytes()) == (12, 36)
    assert torch.equal(torch.hstack([left, right]).cpu(), table)


def test_the_arguments_of_pytorchs_to(device):
    x = torch.ones(2, device=str(device))
    assert davit.to(x, torch.float16).dtype == torch.float16
    assert davit.to(x, x.device, x.dtype, non_blocking=True) is x
    assert davit.to(x, x.device, copy=True).data_ptr() != x.data_ptr()


def test_gradients_flow_back_through_a_move(device):
    x = torch.tensor([1.0, 2], requires_grad=True)
    leaf, computed = davit.to([x, x * 3], device, "float64")
    (leaf * leaf + computed).sum().backward()
    assert (x.grad.dtype, x.grad.tolist()) == (torch.float32, [5, 7])
    with torch.no_grad():
        assert davit.to(x, device, "float64").grad_fn is None


@pytest.mark.parametrize("make", [torch.nn.Parameter, torch.clone])
def test_a_gradient_moves_with_its_tensor(make, device):
    x = make(torch.ones(2))
    x.grad = torch.tensor([3.0, 4])
    alone = davit.to(x, device, "float64").grad
    assert (alone.dtype, str(alone.device), alone.tolist()) == (torch.float64, str(device), [3, 4])
    moved, gradient = davit.to([x, x.grad], device, "float64")
    assert moved.grad is gradient


def test_a_dual_tensor_keeps_its_tangent(device):
    forward_ad = torch.autograd.forward_ad
    with forward_ad.dual_level():
        dual = forward_ad.make_dual(torch.ones(2), torch.tensor([3.0, 4]))
        for moved in (davit.to(dual, device, "float64"), davit.to([dual], device, "float64")[0]):
            assert forward_ad.unpack_dual(moved * 2).tangent.tolist() == [6, 8]


def test_a_packed_sequence_keeps_its_sizes_on_the_cpu(device):
    rnn = torch.nn.utils.rnn
    packed = rnn.pack_sequence([torch.ones(1, 2), torch.ones(3, 2)], enforce_sorted=False)
    moved = davit.to({"x": packed}, device, "float64")["x"]
    assert davit.get_device(moved) == device
    output, _ = torch.nn.GRU(2, 4).to(str(device), torch.float64)(moved)
    assert rnn.pad_packed_sequence(output)[1].tolist() == [1, 3]


def test_8_bit_floats_are_floats(device):
    x = torch.tensor([0.5, -3, 448]).to(torch.float8_e4m3fn)
    theirs, ours = davit.to([x, davit.asarray(x).to(copy=True)], device, "bfloat16")
    assert (theirs.dtype, ours.dtype) == (torch.bfloat16, "bfloat16")
    assert theirs.tolist() == torch.from_dlpack(ours).tolist() == [0.5, -3, 448]
    assert davit.to(theirs, "cpu", x.dtype).view(torch.uint8).equal(x.view(torch.uint8))


@pytest.mark.filterwarnings("ignore:Sparse")
@pytest.mark.parametrize("name", ["csr", "csc"])
def test_sparse_entries_at_one_place_are_added(name, device):
    scipy_sparse = pytest.importorskip("scipy.sparse")
    parts = [1.0, 2, 4], [1, 0, 1], [0, 3, 3]
    source = getattr(scipy_sparse, f"{name}_array")(parts, shape=(2, 2))
    expected = source.toarray().tolist()
    ours = davit.to(source, device, into=davit)
    for moved in (davit.to(source, device, into=torch), ours.to_torch()):
        assert moved.to_sparse_coo().coalesce().to_dense().tolist() == expected
        assert moved.values().tolist() == [2, 5]
    assert source.data.tolist() == [1, 2, 4]


def test_weights_are_reloaded_in_place(device):
    model, saved = network().to(str(device)), network()
    weight = model[0].weight
    loss = model(torch.ones(1, 4, device=str(device), requires_grad=True)).sum()
    davit.to(saved.state_dict(), out=model.state_dict())
    assert model[0].weight is model[2].weight is weight
    assert torch.equal(weight.cpu(), saved[0].weight)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_a_parameter_is_overwritten_as_an_optimizer_would(device):
    parameter = torch.nn.Parameter(torch.zeros(2, device=str(device)))
    version = parameter._version
    davit.to([np.array([1, 2])], out=[parameter])
    assert (parameter.tolist(), parameter.is_leaf) == ([1, 2], True)
    assert parameter._version > version


def test_a_source_may_refill_its_tensor(device):
    buffer = torch.empty(3)
    kept = list(davit.prefetch((buffer.fill_(number) for number in range(3)), device))
    assert [x.max().item() for x in kept] == [0, 1, 2]


def test_autograd_sees_a_write_through_a_tied_result(device):
    x = torch.ones(4)
    whole, tail = davit.to([x, x[1:]], device, "float64")
    loss = (torch.ones_like(whole, requires_grad=True) * whole).sum()
    tail.zero_()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_tensors_among_a_tensors_attributes_move_with_it(device):
    x = torch.ones(2)
    x.scale = torch.tensor(3.0)
    x.scale.owner = x
    moved = davit.to(x, device, "float64")
    assert (moved.scale.device, moved.scale.dtype) == (moved.device, torch.float64)
    assert moved.scale.owner is moved
    del x.scale, moved.scale


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_compiled_function_can_move_and_prefetch(device):
    def work(x):
        moved = davit.to(types.SimpleNamespace(x=x), str(device), "float64").x
        moved = davit.to(moved * 2, dtype="float32")
        return moved + sum(davit.prefetch([x, x], str(device)))

    compiled = torch.compile(work, backend="eager")
    assert [compiled(torch.tensor([value])).item() for value in (1.0, 2.0)] == [4, 8]
