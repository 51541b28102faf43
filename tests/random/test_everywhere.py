"""Each distribution has the CPU's bytes on every device: alone, in a formula, in shards, and
through davit::Random in a kernel that nvcc or NVRTC has compiled with fast math."""

import functools
import os
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import davit

HERE = Path(__file__).resolve().parent
IS_STAND_IN = os.environ.get("DAVIT_TEST_DRIVER") == "stand-in"
DEVICES = [str(device) for device in davit.devices()]
GPUS = [str(device) for device in davit.devices("gpu")]
# One value in 2^15 comes from a tail, so a real GPU gets enough to reach those.
SHAPE = (1031, 517) if GPUS and not IS_STAND_IN else (9, 17)
COUNT = SHAPE[0] * SHAPE[1]


@dataclass(frozen=True)
class Case:
    name: str
    dtype: str
    numbers: tuple = ()
    # For a draw from weights: the parameter's name, and their type.
    weights: tuple = ()

    def __str__(self):
        return "-".join(map(str, [self.name, self.dtype, *self.numbers, *self.weights]))

    @property
    def arrays(self):
        eighths = (np.arange(SHAPE[1]) * 5 + 1) % 17 / 8
        return {self.weights[0]: eighths.astype(self.weights[1])} if self.weights else {}

    def draw(self, rng, shape=SHAPE, shard=None):
        method = getattr(rng, self.name)
        if self.name == "dirichlet":
            shape = shape[:1]
        numbers = self.numbers
        if self.name in ("uniform", "normal"):
            return method(shape, self.dtype, *numbers, shard=shard)
        return method(*numbers, **self.arrays, shape=shape, dtype=self.dtype, shard=shard)


def sampled_cases():
    """Those of the conformance suite, which cover each region of each sampler."""
    text = (HERE.parent / "conformance" / "random" / "sampled.inc").read_text()
    for name, dtype, numbers in re.findall(r'"(\w+)", DAVIT_(\w+), \d, \{(.*?)\}', text):
        parts = numbers.split(", ")
        yield Case(name, dtype.lower(), tuple(map(to_number, parts)))


def to_number(text):
    return float.fromhex(text) if "0x" in text else float(text)


# Alone, these run kernels that were compiled with the library, which the stand-in cannot.
PRECOMPILED = [
    Case("bits", "uint32"),
    Case("uniform", "float32", (-1, 2.5)),
    Case("normal", "float64", (1, 2.5)),
    Case("integers", "int64", (-5, 3 << 60)),
    Case("bernoulli", "bool", (0.3,)),
]
ELEMENTWISE = [
    *PRECOMPILED,
    *sampled_cases(),
    Case("permutation", "int64", (COUNT,)),
    Case("permutation", "int64", (3 << 60,)),
    Case("categorical", "int64", weights=("weights", "float32")),
    Case("categorical", "int64", weights=("weights", "float64")),
]
LOGITS = Case("categorical", "int32", weights=("logits", "float32"))
DIRICHLET = [Case("dirichlet", real, weights=("alpha", real)) for real in ("float32", "float64")]
CASES = [*ELEMENTWISE, LOGITS, *DIRICHLET, Case("sobol", "float32"), Case("sobol", "float64")]
ALONE = [case for case in CASES if not (IS_STAND_IN and case in PRECOMPILED)]


def start_on(device):
    rng = davit.Rng(2**63 + 5, 6, device)
    # Odd, and the counter's low word wraps during the draw.
    rng.position = 2**34 - 101
    return rng


def bytes_of(tensor):
    return np.frombuffer(tensor.tobytes(), np.uint8).reshape(*tensor.shape, -1)


@functools.lru_cache(1)
def expected_of(case):
    rng = start_on("cpu")
    return bytes_of(case.draw(rng)), rng.position


def check(case, tensor, rng, block=...):
    expected, position = expected_of(case)
    assert tensor.device == rng.device
    np.testing.assert_array_equal(bytes_of(tensor), expected[block], str(case))
    assert rng.position == position


def test_every_distribution_has_a_case():
    draws = {
        name
        for name in dir(davit.Rng)
        if "The default type is" in (getattr(davit.Rng, name).__doc__ or "")
    }
    assert {name.lstrip("_") for name in draws} == {case.name for case in CASES}


@pytest.mark.parametrize(
    "device", GPUS or [pytest.param(None, marks=pytest.mark.skip(reason="needs a real GPU"))]
)
def test_alone(device):
    for case in ALONE:
        rng = start_on(device)
        check(case, case.draw(rng), rng)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("case", ALONE, ids=str)
def test_in_shards(case, device):
    for top, bottom, left, right in (0, 5, 0, SHAPE[1]), (5, SHAPE[0], 0, SHAPE[1]), (2, 8, 3, 14):
        if left > 0 and case.name == "dirichlet":
            continue
        rng = start_on(device)
        block = case.draw(rng, (bottom - top, right - left), (SHAPE, (top, left)))
        check(case, block, rng, np.s_[top:bottom, left:right])


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("case", [*ELEMENTWISE, LOGITS], ids=str)
def test_in_a_formula(case, device):
    numbers = dict(zip("abcd", case.numbers, strict=False))
    given = ", ".join(["rng", *numbers, *(f"{name}={name}" for name in case.arrays)])
    # Other work in the same pass makes this another kernel than the draw's own.
    text = f"x = {case.name}({given}, dtype={case.dtype}); x, x + normal(other)"
    rng = start_on(device)
    names = numbers | case.arrays | {"rng": rng, "other": davit.Rng(1, device=device)}
    check(case, davit.evaluate(text, names, shape=SHAPE, device=device)[0], rng)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("case", DIRICHLET, ids=str)
def test_dirichlet_is_the_formula_of_its_specification(case, device):
    page = (HERE.parents[1] / "docs" / "sampling.md").read_text()
    (text,) = re.findall(r"```text\n(a = real\(alpha\).*?)```", page, re.DOTALL)
    rng = start_on(device)
    text = text.replace("real", case.dtype)
    check(case, davit.evaluate(text, case.arrays, rng=rng, shape=SHAPE, device=device), rng)


@pytest.fixture(scope="module", params=["nvcc", "NVRTC"])
def module(request):
    if not GPUS:
        pytest.skip("needs a real GPU")
    if request.param == "nvcc":
        return davit.Module.load(Path(os.environ["DAVIT_USER_SAMPLERS"]), GPUS[0])
    source = (HERE / "user_samplers.cu").read_text()
    return davit.Module.compile(source, GPUS[0], options=["--use_fast_math"])


def kernel_name(case):
    return f"{case.name}_of_{case.weights[1]}" if case.weights else f"{case.name}_{case.dtype}"


def test_in_a_kernel(module):
    for case in ELEMENTWISE:
        rng = start_on(GPUS[0])
        out = davit.empty(SHAPE, case.dtype, rng)
        given = [*map(float, case.numbers), 0.0, 0.0, 0.0, 0.0][:4]
        if case.weights:
            given = [davit.asarray(case.arrays["weights"], device=rng), SHAPE[1]]
        random = davit.Argument(rng, case.dtype, count=COUNT)
        module.kernel(kernel_name(case)).launch(out, random, COUNT, *given, count=COUNT)
        if not IS_STAND_IN:
            check(case, out, rng)
    if IS_STAND_IN:
        pytest.skip("the stand-in runs no kernel, but each was compiled and launched")
