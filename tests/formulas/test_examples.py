"""The examples print the same in C and in Python, on every device, and on any number of ranks."""

import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from buffers import DEVICES

import davit

COMMANDS = {
    "python": [sys.executable, Path(__file__).resolve().parents[2] / "examples/python/formulas.py"],
    "c": [os.environ["DAVIT_FORMULAS_C"]],
}
MPI_PRICE = os.environ.get("DAVIT_MPI_PRICE")
# Containers run as root, with fewer cores than ranks.
OPEN_MPI = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


def lines_of(command, **variables):
    environment = os.environ | variables
    run = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert run.returncode == 0, run.stderr
    return run.stdout.splitlines()


def test_both_languages_print_the_same_on_every_device():
    printed = []
    for device in DEVICES:
        for command in COMMANDS.values():
            first, *rest = lines_of([*command, "50001"], DAVIT_DEVICE=device)
            assert first.startswith(f"device: {device} ")
            printed.append(rest)
    assert len(printed[0]) == 4
    assert all(lines == printed[0] for lines in printed)
    # Black and Scholes' value, within four standard errors.
    assert float(printed[0][2].split()[3].rstrip(":")) == pytest.approx(8.163, abs=0.25)


@pytest.fixture(scope="module")
def unsplit_price():
    """From separate draws, and Python's exact sum."""
    rng, s = davit.Rng(42, device="cpu"), np.full(100003, 100.0)
    for _ in range(12):
        z = np.from_dlpack(rng.normal(s.size, "float64"))
        s = s * np.from_dlpack(davit.evaluate("exp(x)", x=0.0025 + 0.2 / math.sqrt(12) * z))
    discount = davit.evaluate("exp(-0.05)", device="cpu").item()
    return discount * math.fsum(np.maximum(s - 105, 0)) / s.size


@pytest.mark.skipif(not MPI_PRICE, reason="MPI was not found when the tests were built")
@pytest.mark.skipif(not shutil.which("mpiexec"), reason="mpiexec is not installed")
@pytest.mark.parametrize("ranks", [1, 2, 5])
def test_any_number_of_ranks_gives_the_same_bits(ranks, unsplit_price):
    lines = lines_of(["mpiexec", "--oversubscribe", "-n", str(ranks), MPI_PRICE], **OPEN_MPI)
    assert float.fromhex(lines[-1].split()[-1]) == unsplit_price
