"""Random formulas. differential.py runs more of them, or one again."""

import os

import pytest
from buffers import GPUS
from calling import IS_STAND_IN
from differential import Run

# Each instruction set gets formulas of its own.
FIRST = {"portable": 10_000, "avx2": 20_000}.get(os.environ.get("DAVIT_SIMD"), 0)


def check(run, least):
    assert not run.failures, "\n".join([f"{len(run.failures)} failed", *run.failures])
    assert run.counts["agreed"] >= least, run.counts


def test_the_cpu_gives_what_the_reference_does():
    check(Run("cpu", 3000).over(range(FIRST, FIRST + 200)), 170)


def test_so_it_does_on_several_threads(monkeypatch):
    monkeypatch.setenv("DAVIT_THREADS", "3")
    check(Run("cpu", 200_000).over(range(1000, 1012)), 10)


@pytest.mark.skipif(not GPUS, reason="needs a GPU")
def test_cuda_gives_the_same():
    jobs = min(len(os.sched_getaffinity(0)), 8)
    for i, gpu in enumerate(GPUS if IS_STAND_IN else GPUS[:1]):
        seeds = range(2000 * (i + 1), 2000 * (i + 2))
        if IS_STAND_IN:
            check(Run(gpu, 1100).over(seeds[:60]), 50)
        else:
            check(Run(gpu, 20_000, seconds=18).over(seeds[200:], jobs), 100)
            check(Run(gpu, 4_000_000, seconds=14).over(seeds[:200], jobs), 10)
