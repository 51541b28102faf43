"""What the benchmarks share: timers, optional peers, and the rows that they report.

A benchmark is a file bench_NAME.py here with `def rows() -> Iterator[Row | Skip]`, or a native
program listed in meson.build that prints each row as one line of JSON with the fields of `Row` or
`Skip`. run.py runs each in a process of its own.
"""

import importlib
import os
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import davit


@dataclass(frozen=True)
class Row:
    """One figure of ours beside a peer's, in one unit. The target bounds ours / theirs."""

    work: str
    ours: float
    unit: str
    peer: str = ""
    theirs: float | None = None
    at_least: float | None = None
    at_most: float | None = None

    @property
    def ratio(self) -> float | None:
        return self.ours / self.theirs if self.theirs else None

    @property
    def met(self) -> bool | None:
        """None if there is no target, or no peer to hold it against."""
        if self.ratio is None or (self.at_least is None and self.at_most is None):
            return None
        if self.at_least is not None and self.ratio < self.at_least:
            return False
        return self.at_most is None or self.ratio <= self.at_most


@dataclass(frozen=True)
class Skip:
    """Work that cannot be measured on this machine."""

    work: str
    reason: str


def is_wanted(work: str) -> bool:
    """Whether --rows leaves this work in."""
    parts = os.environ.get("DAVIT_BENCH_ROWS", "").lower().split("\n")
    return any(part in work.lower() for part in parts)


def is_alone() -> bool:
    """Whether --alone asks for no peers."""
    return bool(os.environ.get("DAVIT_BENCH_ALONE"))


def peer(name: str) -> ModuleType | None:
    """Imports a library to compare with, if it is installed."""
    if is_alone():
        return None
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


def example(name: str) -> ModuleType:
    """Imports one of the Python examples."""
    sys.path.append(str(Path(__file__).resolve().parents[2] / "examples" / "python"))
    return importlib.import_module(name)


def gpu() -> davit.Device | None:
    """The first GPU, which is also the one that the peers use by default."""
    return next(iter(davit.devices("gpu")), None)


def wall_seconds(work: Callable[[], object], *, repeats: int = 9, warm_up: int = 2) -> float:
    """The median time of a call that has finished its work when it returns."""
    times = []
    for _ in range(warm_up + repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        del result  # Freeing the result is not part of the work.
    return statistics.median(times[warm_up:])


def gpu_seconds(work: Callable[[], object], *, repeats: int = 15, warm_up: int = 3) -> float:
    """The median GPU time of a call that queues work on the first GPU's default stream.

    Davit, PyTorch and CuPy all use that stream. JAX does not: give it to `wall_seconds`.
    """
    device = davit.device("gpu:0")
    for _ in range(warm_up):
        work()
    # Nothing waits between the calls, so the GPU stays busy and launch time is not counted.
    events = [davit.Event(device, timing=True)]
    for _ in range(repeats):
        work()
        events.append(davit.Event(device, timing=True))
    return statistics.median(events[i].elapsed(events[i + 1]) for i in range(repeats))


def gb_per_second(byte_count: int, seconds: float) -> float:
    return byte_count / seconds / 1e9
