"""Ten minutes of mixed work on several threads, on the CPU and the stand-in's GPUs."""

from pathlib import Path

from dev.support import builds, environment, tally
from dev.support.project import with_paths

SECONDS = 600


def check(work: Path) -> tally.Tally:
    folder = builds.build("default", "tests/stress/soak", "tests/driver/libcuda.so.1")
    settings = {"DAVIT_SOAK_SECONDS": str(SECONDS), "DAVIT_TEST_DRIVER": "stand-in"}
    tools = with_paths(environment.activated(), LD_LIBRARY_PATH=folder / "tests" / "driver")
    return tally.of_command([folder / "tests" / "stress" / "soak"], tools | settings)
