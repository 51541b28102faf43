"""Formulas beside torch.compile, PyTorch, CuPy, CUB, NumPy and numexpr.

The rows are measured in a second process. If one crashes it, hangs, or ruins its CUDA context,
another process takes over at the next row.
"""

import faulthandler
import os
import statistics
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Iterator

import formula_calls
import formula_work
import table
from formula_trial import Trial
from harness import Row, Skip, gpu, is_wanted

import davit

GPU_WORK = formula_work.GPU_WORK | formula_calls.GPU_WORK
WORK = GPU_WORK | formula_work.CPU_WORK
SECONDS_FOR_A_ROW = 40
DONE, FAILED = "done\n", "failed\n"


def measure(names: list[str]) -> None:
    """Prints each one's rows, and then DONE or FAILED."""
    trials: dict[bool, Trial] = {}
    for name in names:
        faulthandler.dump_traceback_later(SECONDS_FOR_A_ROW, exit=True)
        is_on_gpu = name in GPU_WORK
        if is_on_gpu not in trials:
            trials[is_on_gpu] = Trial("gpu:0", 1 << 28) if is_on_gpu else Trial("cpu", 1 << 24)
        try:
            for row in WORK[name](trials[is_on_gpu], name):
                print(table.encode(row), flush=True)
        except Exception:
            traceback.print_exc(limit=-2)
            print(end=FAILED, flush=True)
            try:
                davit.synchronize(trials[is_on_gpu].device)
            except davit.Error:
                os._exit(0)
        else:
            print(end=DONE, flush=True)


def _supervised(names: list[str], failures: list[str]) -> Iterator[Row | Skip]:
    """Takes names off the front of the list, until one process ends."""
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {
            # A first call must compile.
            "CUDA_CACHE_DISABLE": "1",
            "CUPY_CACHE_DIR": folder,
            # A pool of compilers would take seconds to start, while other rows are being timed.
            "TORCHINDUCTOR_COMPILE_THREADS": "1",
        }
        command = [sys.executable, __file__, *names]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as child:
            for line in child.stdout or ():
                if line.startswith("{"):
                    yield table.decode(line)
                elif line == DONE:
                    names.pop(0)
                elif line == FAILED:
                    failures.append(names.pop(0))
                else:
                    print(line, end="", file=sys.stderr)
        if child.returncode:
            failures.append(names.pop(0) if names else "the exit")


def rows() -> Iterator[Row | Skip]:
    names = list(filter(is_wanted, WORK))
    if gpu() is None:
        yield Skip("formulas on the GPU", "there is no GPU")
        names = [name for name in names if name not in GPU_WORK]
    failures: list[str] = []
    sums = []
    while names:
        for row in _supervised(names, failures):
            yield row
            if isinstance(row, Row) and row.work in formula_work.AXIS_SUMS and row.theirs:
                sums.append((row.ours, row.theirs))
    if len(sums) == len(formula_work.AXIS_SUMS):
        ours, theirs = map(statistics.geometric_mean, zip(*sums, strict=True))
        yield Row("sum along an axis, geometric mean", ours, "GB/s", "PyTorch", theirs, 0.9)
    if failures:
        sys.exit("FAILED: " + "; ".join(failures))


if __name__ == "__main__":
    measure(sys.argv[1:])
