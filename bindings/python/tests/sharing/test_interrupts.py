"""Ctrl-C ends a wait for the GPU, and loses nothing."""

import contextlib
import signal
import threading
from ctypes import c_void_p

import driver
import numpy as np
import pytest
from driver import GPU
from handmade import DATA, on_gpu

import davit

pytestmark = driver.needs_gpu

WAITS = {
    "everything": lambda tensor, stream: davit.synchronize(),
    "device": lambda tensor, stream: davit.synchronize(GPU),
    "context": lambda tensor, stream: tensor.context.synchronize(),
    "stream": lambda tensor, stream: stream.synchronize(),
    "event": lambda tensor, stream: davit.Event(stream).synchronize(),
    "tensor": lambda tensor, stream: tensor.synchronize(),
    "item": lambda tensor, stream: tensor[0].item(),
    "repr": lambda tensor, stream: repr(tensor),
    "to": lambda tensor, stream: tensor.to("cpu"),
    "pinned": lambda tensor, stream: np.asarray(tensor.to(memory="pinned", non_blocking=True)),
    "copy": lambda tensor, stream: davit.empty_like(tensor, device="cpu").copy_(tensor),
    "batch": lambda tensor, stream: davit.to_batch([tensor], "cpu"),
    "dlpack": lambda tensor, stream: np.from_dlpack(tensor, device="cpu"),
    "formula": lambda tensor, stream: davit.evaluate("x", x=tensor, device="cpu"),
    "formula_out": lambda tensor, stream: davit.evaluate("x + 1", x=tensor, out=np.ones(len(DATA))),
    "gather": lambda tensor, stream: tensor[[3, 1]],
    "trim": lambda tensor, stream: davit.trim(),
}


@contextlib.contextmanager
def held_up(stream):
    if driver.KIND != "stand-in":
        driver.delay(stream.raw, 0.3)
        yield
        assert not stream.done()
        return
    with davit.device(GPU):
        driver.steer("hold", c_void_p(stream.raw))
    try:
        yield
    finally:
        had_to_wait = driver.steer("resume")
    assert not had_to_wait


@pytest.mark.parametrize("name", WAITS)
def test_ctrl_c_ends_a_wait(name):
    stream, source, tensor = davit.Stream(GPU), on_gpu(), on_gpu(bytes(len(DATA)))
    # Making pinned memory for the first time waits for the whole GPU.
    WAITS[name](tensor, stream)
    key = threading.Timer(0.03, signal.raise_signal, [signal.SIGINT])
    former = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with held_up(stream):
            tensor.copy_(source, stream=stream)
            with pytest.raises(KeyboardInterrupt):  # noqa: PT012
                key.start()
                WAITS[name](tensor, stream)
                key.join()
    finally:
        signal.signal(signal.SIGINT, former)
    assert tensor.tobytes() == DATA
