"""Runs a bundle's tests side by side, on a host that has no build folder for Meson to use."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from dev.support import failures, tally


@dataclass
class Test:
    name: str
    suites: list[str]
    command: list[str]
    environment: dict[str, str]
    folder: str
    timeout: float
    is_parallel: bool


@dataclass(frozen=True)
class Outcome:
    name: str
    counts: tally.Tally
    ending: str
    seconds: float
    output: str


def run_one(test: Test, timeout: float | None) -> Outcome:
    program = test.command[0]
    # A bare name is a tool of the host's, such as julia. A path is the bundle's own file.
    if os.sep not in program and not shutil.which(program, path=test.environment.get("PATH")):
        return Outcome(
            test.name, tally.of_skip(test.name, f"{program} is not installed"), "", 0, ""
        )
    start = time.monotonic()
    # Files, not pipes: a child that outlives the test would hold a pipe open.
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        try:
            process = subprocess.Popen(
                test.command,
                cwd=test.folder,
                env=test.environment,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
        except OSError as error:
            return Outcome(test.name, tally.Tally(failed=1), "cannot start", 0, str(error))
        try:
            status = process.wait(timeout or (test.timeout if test.timeout > 0 else None))
            ending = failures.ending(status)
        except subprocess.TimeoutExpired:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            status, ending = process.wait(), "timed out"
        out.seek(0)
        err.seek(0)
        stdout, stderr = (file.read().decode(errors="replace") for file in (out, err))
    counts = tally.of_program(stdout, status)
    return Outcome(test.name, counts, ending, time.monotonic() - start, stdout + stderr)


def run(tests: list[Test], jobs: int, timeout: float | None, logs: Path | None) -> tally.Tally:
    outcomes = []
    for parallel in (True, False):
        with ThreadPoolExecutor(max(jobs, 1) if parallel else 1) as pool:
            runs = [pool.submit(run_one, t, timeout) for t in tests if t.is_parallel == parallel]
            for finished in as_completed(runs):
                outcome = finished.result()
                outcomes.append(outcome)
                counts = outcome.counts
                only_skips = counts.skipped and not counts.passed
                verdict = "FAIL" if counts.failed else "skip" if only_skips else "ok"
                print(f"{verdict:<4} {outcome.name} {outcome.seconds:.1f}s: {counts}", flush=True)
                if logs:
                    with logs.open("a") as file:
                        file.write(f"=== {outcome.name} ({outcome.ending})\n{outcome.output}\n")
    failing = [outcome for outcome in outcomes if outcome.counts.failed]
    for outcome in failing:
        print(failures.account(outcome.name, outcome.ending, outcome.output))
    if failing:
        print("Failing:", *(outcome.name for outcome in failing))
    return sum((outcome.counts for outcome in outcomes), tally.Tally())
