"""Calls formulas on any device. Only plain bytes go up and down, as the stand-in needs."""

import os

import numpy as np
from buffers import upload
from cases import difference
from interpreter import raw_of
from values import FLOATS, Value, load, store

import davit

IS_STAND_IN = os.environ.get("DAVIT_TEST_DRIVER") == "stand-in"


def elements(values, dtype):
    """Raw ones. Floats are rounded to the type."""
    data = np.asarray(values, np.float64 if dtype in FLOATS else dtype)
    with np.errstate(all="ignore"):
        return store(Value(data, data.dtype.name), dtype)


def values_of(tensor):
    return load(raw_of(tensor), tensor.dtype).data


def assert_holds(tensor, values, dtype):
    """Bit for bit, with the fixed NaN."""
    found = difference(
        {"the result": (tensor.dtype, raw_of(tensor))},
        {"the result": (dtype, elements(values, dtype))},
    )
    assert not found, found


def assert_same(tensor, wanted):
    found = difference(*({"the result": (x.dtype, raw_of(x))} for x in (tensor, wanted)))
    assert not found, found


class Caller:
    def __init__(self, device):
        self.device = device
        # The stand-in interprets each thread of a kernel.
        self.is_slow = IS_STAND_IN and device != "cpu"

    def tensor(self, values, dtype=None):
        """A NumPy array keeps its bits, unless there is a dtype."""
        raw = elements(values, dtype) if dtype else np.asarray(values)
        data = upload(raw, (self.device, "host" if self.device == "cpu" else "device"))
        return data.view(dtype or raw.dtype.name).reshape(raw.shape)

    def rng(self, seed=1, position=0):
        rng = davit.Rng(seed, device=self.device)
        rng.position = position
        return rng

    def __call__(self, text, names=None, /, **keywords):
        """NumPy's arrays are uploaded."""
        names, keywords = (
            {name: self.tensor(x) if isinstance(x, np.ndarray) else x for name, x in each.items()}
            for each in (names or {}, keywords)
        )
        return davit.evaluate(text, names, device=self.device, **keywords)
