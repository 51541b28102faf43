"""Davit's own graphs."""

import threading

import driver
import numpy as np
import pytest
import replays
from driver import GPU
from replays import Step, refused

import davit


@pytest.fixture(params=["cpu", pytest.param(GPU, marks=driver.needs_gpu)])
def device(request):
    return request.param


@pytest.mark.parametrize("case", replays.CASES)
def test_replays(case, device):
    case(replays.Own(device))


def test_a_result_has_no_values_until_the_first_launch(device):
    x = davit.full(4, 1.0, device=device)
    with davit.Graph(device) as graph:
        y = x + 1
    assert repr(y).startswith("Tensor(..., shape=(4,)")
    for read in (y.tolist, y.sum, y.__dlpack__, lambda: np.asarray(y.to("cpu"))):
        with pytest.raises(davit.Error, match="has not been launched"):
            read()
    graph.launch()
    assert y.tolist() == [2] * 4


def test_an_exception_discards_the_recording(device):
    step, direct, graph = Step(device), Step("cpu"), davit.Graph(device)

    def record_and_fail():
        with graph:
            step()
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        record_and_fail()
    with pytest.raises(davit.ArgumentError, match="no recording"):
        graph.launch()
    step()
    direct()
    assert step.bits() == direct.bits()
    with graph:
        step()
    graph.launch()
    direct()
    assert step.bits() == direct.bits()


def test_a_graph_that_is_dropped_stops_recording(device):
    x = davit.zeros(3, device=device)
    davit.Graph(device).__enter__()
    assert (x + 1).tolist() == [1] * 3


def test_misuse_is_named(device):
    graph = davit.Graph(device)
    assert (str(graph.device), repr(graph)) == (device, f"Graph(device='{device}')")
    with pytest.raises(davit.ArgumentError, match="not recording"):
        graph.__exit__(None, None, None)
    with graph:
        with refused("recording"):
            davit.Graph(device).__enter__()
        with pytest.raises(davit.ArgumentError):
            graph.launch()
    graph.launch()
    with pytest.raises(davit.ArgumentError, match="make a new Graph"):
        graph.__enter__()


def test_graphs_nest_and_take_any_stream(device):
    step, direct, streams = Step(device), Step("cpu"), [davit.Stream(device) for _ in range(2)]
    inner = replays.recorded(replays.Own(device), step)
    with davit.Graph(device) as outer:
        for stream in streams:
            inner.launch(stream)
    for stream in (*streams, None):
        outer.launch(stream=stream)
        direct()
        direct()
    assert step.bits() == direct.bits()


def test_other_threads_work_as_usual(device):
    x, seen = davit.zeros(3, device=device), []
    with davit.Graph(device) as graph:
        thread = threading.Thread(target=lambda: seen.append((x + 2).tolist()))
        thread.start()
        thread.join()
    graph.launch()
    assert seen == [[2] * 3]


def test_what_the_module_does_itself_is_refused_whole(device):
    rng, x, items = davit.Rng(3, device=device), davit.zeros(4, device=device), [1, 2, 3]
    drawn = davit.Rng(4, device=device)
    misaligned = np.frombuffer(bytes(17), "float32", offset=1)
    calls = [
        lambda: rng.shuffle(items),
        lambda: rng.choice(3, 2, replace=False, p=[1, 2, 3]),
        lambda: np.random.Generator(davit.Rng(1)).random(),
        lambda: x.copy_(misaligned),
        lambda: x.copy_(np.ones(4, ">f4")),
        lambda: x.__dlpack__(),
        x.borrow,
        drawn.save,
        lambda: drawn.position,
    ]
    with davit.Graph(device) as graph:
        drawn.bits(1)
        assert repr(drawn) == f"Rng(..., device='{device}')"
        for call in calls:
            with refused():
                call()
    graph.launch()
    assert (rng.position, items, x.tolist()) == (0, [1, 2, 3], [0] * 4)


def test_a_number_is_checked_while_recording():
    x = davit.zeros(2, "float8_e4m3fn", "cpu")
    with davit.Graph("cpu") as graph:
        x.fill_(3)
        with pytest.raises(davit.DoesNotFitError):
            x.fill_(1000)
    graph.launch()
    assert x.tolist() == [3, 3]


def test_numpys_arrays_are_refused_by_name(device):
    x, array = davit.zeros(3, device=device), np.ones(3, "float32")
    calls = [
        ("right", lambda: x + array),
        ("left", lambda: array.__iadd__(x)),
        ("weights", lambda: davit.evaluate("x * weights", x=x, weights=array)),
        ("out", lambda: davit.evaluate("x", x=x, out=array)),
        ("an index", lambda: x[np.arange(2)]),
        ("source", lambda: x.copy_(memoryview(array))),
        ("source", lambda: davit.asarray(array, device=device)),
    ]
    with davit.Graph(device) as graph:
        for name, call in calls:
            with refused(f"^{name} .*before the recording"):
                call()
    graph.launch()
    assert (x.tolist(), array.tolist()) == ([0] * 3, [1] * 3)


def test_a_replay_reads_and_writes_tensors_over_numpys_arrays():
    source, out = np.zeros(3), np.zeros(3)
    a, result = davit.asarray(source), davit.asarray(out)
    with davit.Graph("cpu") as graph:
        davit.evaluate("a + b", a=a, b=[0, 1, 2], out=result)
        with refused():
            np.asarray(result)
    assert not out.any()
    source[:] = 10
    graph.launch()
    assert out.tolist() == [10, 11, 12]


@driver.needs_gpu
def test_pinned_memory_feeds_a_replay():
    there, back = (davit.zeros(4, "uint8", GPU, memory="pinned") for _ in range(2))
    with davit.Graph(GPU) as graph:
        back.copy_(there.to(GPU, memory="device") + 1)
    for value in (1, 5):
        np.asarray(there)[:] = value
        graph.launch()
        assert np.asarray(back).tolist() == [value + 1] * 4
