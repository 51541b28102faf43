"""Where the tests draw, and how much."""

import os
import zlib

import numpy as np

import davit

# The stand-in's kernels are too slow for statistics.
IS_STAND_IN = os.environ.get("DAVIT_TEST_DRIVER") == "stand-in"
GPUS = [str(device) for device in davit.devices("gpu")]
DEVICE = GPUS[0] if GPUS and not IS_STAND_IN else "cpu"
# The statistical tests take this many times their usual draws.
SCALE = int(os.environ.get("DAVIT_TEST_SCALE", "1"))
BATCH = 2**20
# The seed and sequence of the conformance suite.
STREAM = (0x0123456789ABCDEF, 0xFEDCBA9876543210)


def rng_at(position, device=DEVICE):
    rng = davit.Rng(*STREAM, device)
    rng.position = position
    return rng


def rng_for(topic):
    """Each test has a stream of its own, so that no two fail by one accident."""
    return davit.Rng(2026, zlib.crc32(str(topic).encode()), DEVICE)


def on_host(tensor):
    """16-bit floats come as float32."""
    tensor = tensor.to("cpu")
    return np.asarray(tensor.to(dtype="float32") if "float16" in str(tensor.dtype) else tensor)


def draw(rng, case, count):
    return on_host(getattr(rng, case.name)(*case.parameters, count, case.dtype))


def batches(case):
    rng = rng_for(case)
    return (draw(rng, case, BATCH) for _ in range(SCALE))
