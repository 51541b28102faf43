"""Distributions beside the better of PyTorch and CuPy on the GPU, and beside NumPy on one thread.

Every library makes a new array in each call.
"""

import math
import sys
import traceback
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from distribution_work import PERMUTATION, WORK, Draw, Source
from formula_trial import Trial, on_host
from harness import Row, Skip, gpu, gpu_seconds, is_alone, is_wanted, wall_seconds

import davit

GPU_COUNT = 1 << 26
CPU_COUNT = 1 << 21
CPU_TARGET = 2
SAMPLE = 1 << 16


def check(name: str, result: Any, count: int) -> None:
    """Holds both ends of a result to the law's mean and deviation."""
    work = WORK[name]
    for values in (on_host(result[:SAMPLE]), on_host(result[-SAMPLE:])):
        if name == PERMUTATION and np.unique(values).size != values.size:
            raise AssertionError("a value is repeated")
        scale = count if name == PERMUTATION else 1
        mean, deviation = values.mean() / scale, values.std() / scale
        # Six standard errors of the mean. These laws' deviations have up to 1.5 times that error.
        limit = 6 * work.deviation / math.sqrt(values.size)
        if not (abs(mean - work.mean) < limit and abs(deviation - work.deviation) < 1.5 * limit):
            raise AssertionError(f"the mean is {mean:g} and the deviation {deviation:g}")


def rate(trial: Trial, name: str, draw: Draw, source: Source) -> float:
    check(name, draw(source), trial.count)
    timer = wall_seconds if trial.is_cpu else gpu_seconds
    repeats, warm_up = (5, 0) if trial.is_cpu else (9, 2)
    return trial.count / timer(partial(draw, source), repeats=repeats, warm_up=warm_up) / 1e9


def peers(trial: Trial, name: str, x: davit.Tensor | None) -> Iterator[tuple[str, Draw, Source]]:
    def source(module: Any, rng: Any) -> Source:
        return Source(module, rng, trial.count, None if x is None else module.from_dlpack(x))

    work = WORK[name]
    if trial.is_cpu:
        if not is_alone():
            yield "NumPy", work.numpy, source(np, np.random.default_rng(1))
        return
    if trial.torch:
        yield "PyTorch", work.torch, source(trial.torch, None)
    if trial.cupy and work.cupy:
        yield "CuPy", work.cupy, source(trial.cupy, trial.cupy.random.default_rng(1))


def compare(trial: Trial, name: str, label: str) -> Iterator[Row | Skip]:
    work = WORK[name]
    x = work.make_input(trial.rng, trial.count) if work.make_input else None
    ours = rate(trial, name, work.ours, Source(davit, trial.rng, trial.count, x))
    theirs = {}
    for library, draw, source in peers(trial, name, x):
        try:
            theirs[library] = rate(trial, name, draw, source)
        except Exception as error:
            yield Skip(label, f"{library} failed: {' '.join(repr(error).split())[:200]}")
    if not theirs:
        yield Row(label, ours, "G/s")
        return
    best = max(theirs, key=theirs.__getitem__)
    target = CPU_TARGET if trial.is_cpu and work.target else work.target
    yield Row(label, ours, "G/s", best, theirs[best], at_least=target)


def rows() -> Iterator[Row | Skip]:
    davit.set_threads(1)
    trials = {"CPU ": Trial("cpu", CPU_COUNT)}
    if gpu():
        trials = {"GPU ": Trial("gpu:0", GPU_COUNT)} | trials
    else:
        yield Skip("distributions on the GPU", "there is no GPU")
    failures = []
    for prefix, trial in trials.items():
        for name in WORK:
            if not is_wanted(prefix + name):
                continue
            try:
                yield from compare(trial, name, prefix + name)
            except Exception:
                traceback.print_exc(limit=-2)
                failures.append(prefix + name)
    if failures:
        sys.exit("FAILED: " + "; ".join(failures))
