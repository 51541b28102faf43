import pickle

import pytest

import davit


def test_devices_are_values():
    cpu = davit.device(" CPU ")
    assert cpu == davit.devices()[0] == davit.select_device("index", 0, family="cpu")
    assert len({cpu, davit.device(cpu), davit.empty(1, device="cpu").device}) == 1
    assert cpu != "cpu"
    assert (str(cpu), repr(cpu), cpu.is_gpu) == ("cpu", "device('cpu')", False)


def test_a_device_describes_itself(device):
    info = device.info
    assert (info.id, info.name, info.is_gpu) == (str(device), device.name, device.is_gpu)
    assert info.total_bytes > 2**20
    assert info.multiprocessors > 0
    assert device.can_access(device)
    assert davit.device(info.label) == device


def test_back_ends_account_for_every_device():
    found = {backend.name: backend for backend in davit.backends()}
    assert sum(backend.device_count for backend in found.values()) == len(davit.devices())
    assert found["cuda"].available == bool(davit.devices("cuda")) == (found["cuda"].reason == "")


def test_a_claimed_device_is_passed_over():
    cpu = davit.select_device("claim", family="cpu")
    try:
        assert cpu.info.is_claimed
        assert davit.devices("cpu", unclaimed=True) == []
        with pytest.raises(RuntimeError):
            cpu.claim()
    finally:
        cpu.unclaim()


def test_the_default_device_can_be_set(device):
    reason = davit.default_device_reason()
    davit.set_default_device(device)
    try:
        assert davit.default_device() == davit.empty(1).device == device
        assert davit.default_device_reason() != reason
    finally:
        davit.set_default_device(None)
    assert davit.default_device_reason() == reason


def test_with_pushes_and_pops_even_on_an_exception(device):
    private = davit.Context("cpu")
    with device as entered:
        assert entered is device
        assert davit.current_context() == davit.empty(1).context == device.context
        with pytest.raises(KeyError), private:  # noqa: PT012
            assert (davit.context_depth(), davit.empty(1).context) == (2, private)
            raise KeyError
        assert davit.context_depth() == 1
    assert davit.current_context() is None


def test_closing_a_context_runs_callbacks_and_leaves_objects_stale(device):
    context = davit.Context(device)
    assert (context.kind, device.context.kind) == ("private", "primary")
    assert context in device.contexts()
    tensor = davit.empty(4, device=context)
    calls = []
    context.on_teardown(lambda: calls.append("first"))
    context.on_teardown(lambda: calls.append("second"))
    context.close()
    assert calls == ["second", "first"]
    assert repr(tensor) == "<Tensor, released>"
    with pytest.raises(ValueError, match="tensor"):
        tensor.fill_(1)


def test_an_exception_in_a_callback_is_reported_not_raised(monkeypatch):
    reports = []
    monkeypatch.setattr("sys.unraisablehook", lambda report: reports.append(report.exc_type))
    context = davit.Context("cpu")
    context.on_teardown(lambda: 1 / 0)
    context.close()
    assert reports == [ZeroDivisionError]


def test_streams_and_events(device):
    stream, other = davit.Stream(device), davit.Stream(device)
    assert (stream.kind, stream.device, stream.priority) == ("owned", device, 0)
    assert stream.__cuda_stream__() == (0, stream.raw)
    start = davit.Event(stream, timing=True)
    tensor = davit.full(1 << 20, 7, "uint8", device, stream=stream)
    end = davit.Event(stream, timing=True)
    other.wait(end)
    other.synchronize()
    assert end.done()
    assert tensor.done()
    assert 0 < start.elapsed(end) < 10
    assert (end.raw != 0) == (stream.raw != 0) == device.is_gpu
    with pytest.raises(ValueError, match=r"(?i)timing"):
        davit.Event(stream).elapsed(end)


def test_memory_is_counted_and_limited(device):
    context = davit.Context(device)
    tensor = davit.empty(1 << 20, "uint8", context)
    assert davit.locate(tensor.address) == (device, tensor.memory)
    assert davit.memory_stats(context).in_use_bytes == 1 << 20
    davit.set_memory_limit("total", 1 << 21, context)
    with pytest.raises(MemoryError):
        davit.empty(1 << 22, "uint8", context)
    davit.set_memory_limit("total", None, context)
    davit.empty(1 << 22, "uint8", context)
    tensor.free()
    davit.trim(context)
    stats = davit.memory_stats(context)
    assert (stats.in_use_bytes, stats.cached_bytes, stats.peak_bytes) == (0, 0, 5 << 20)
    context.close()


def test_the_report_lists_what_is_held():
    before = davit.report().count("\n"), davit.counts().handles
    held = [davit.empty(1, device="cpu") for _ in range(300)]
    after = davit.report().count("\n"), davit.counts().handles
    assert after == (before[0] + len(held), before[1] + len(held))


def test_the_log_reaches_a_callback_until_it_is_turned_off():
    levels = []
    davit.set_log(lambda level, message: levels.append(level))
    try:
        davit.Context("cpu").close()
    finally:
        davit.set_log(None)
    heard = list(levels)
    davit.Context("cpu").close()
    assert "info" in heard
    assert levels == heard


def test_the_thread_count_can_be_set_and_restored():
    usual = davit.get_threads()
    davit.set_threads(usual + 1)
    assert davit.get_threads() == usual + 1
    davit.set_threads(0)
    assert davit.get_threads() == usual


@pytest.mark.parametrize(
    ("call", "kind", "code"),
    [
        (lambda: davit.empty(-1), ValueError, "INVALID_ARGUMENT"),
        (lambda: davit.empty((2**40, 2**40)), ValueError, "LIMIT"),
        (lambda: davit.empty(2**58, device="cpu"), MemoryError, "OUT_OF_MEMORY"),
        (lambda: davit.empty(2)[2], IndexError, "OUT_OF_RANGE"),
        (lambda: davit.device("cpu").attribute(1), TypeError, "UNSUPPORTED"),
        (lambda: davit.device("no such card"), RuntimeError, "UNAVAILABLE"),
        (lambda: davit.device("cpu").__exit__(None, None, None), RuntimeError, "STACK_EMPTY"),
    ],
)
def test_errors_have_a_usual_type_and_their_code(call, kind, code):
    with pytest.raises(kind) as caught:
        call()
    # Errors cross process pools by pickle.
    error = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(error, davit.Error)
    assert (error.code, error.driver_code, str(error)) == (code, 0, str(caught.value))


def test_a_device_pickles(device):
    assert pickle.loads(pickle.dumps(device)) == device


def test_a_closed_context_still_serves_as_a_key():
    context, other = davit.Context("cpu"), davit.Context("cpu")
    twin = davit.empty(1, device=other).context
    names = {context: "first"}
    context.close()
    other.close()
    assert names[context] == "first"
    assert len({context, other, twin, twin}) == 3
