"""Julia's small calls and host arrays beside Base's, and a broadcast beside its formula from C."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import table
from harness import Row, Skip

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
STATE = ROOT / ".dev"


def rows() -> Iterator[Row | Skip]:
    julia = shutil.which(STATE / "julia-1.10" / "bin" / "julia") or shutil.which("julia")
    if not julia:
        yield Skip("Julia", "Julia is not installed; `./dev bench julia` installs it")
        return
    environment = dict(os.environ)
    if STATE.is_dir():
        environment["JULIA_DEPOT_PATH"] = f"{STATE / 'build/default/bindings/julia/depot.p'}:"
    project = f"--project={ROOT / 'bindings' / 'julia'}"
    command = [julia, "--startup-file=no", project, str(HERE / "julia_calls.jl")]
    printed = subprocess.check_output(command, env=environment, text=True)
    yield from map(table.decode, printed.splitlines())
