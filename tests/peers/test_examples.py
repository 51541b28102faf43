"""The main job and the quick-starts print one digest, on every device."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import davit
from dev.support.product import DIGEST_LINE

PYTHON_EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "python"
COMMANDS = {
    "main": [sys.executable, PYTHON_EXAMPLES / "main_job.py"],
    "python": [sys.executable, PYTHON_EXAMPLES / "quick_start.py"],
    "c": [os.environ["DAVIT_QUICK_START_C"]],
}
OPTION = [sys.executable, PYTHON_EXAMPLES / "option_price.py", "--paths=20000"]


def run(command, device):
    environment = os.environ | {"DAVIT_DEVICE": device}
    return subprocess.run(command, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("device", [str(device) for device in davit.devices()])
@pytest.mark.parametrize("example", COMMANDS)
def test_the_digest_is_the_same_everywhere(example, device):
    result = run(COMMANDS[example], device)
    assert result.returncode == 0, result.stderr
    lines = result.stdout.splitlines()
    assert lines[0].startswith(f"device: {device} ")
    assert lines[-1] == DIGEST_LINE


def test_an_option_has_one_price_everywhere():
    devices = davit.devices()
    (line,) = {run(OPTION, str(device)).stdout.splitlines()[-1] for device in devices}
    _, price, _, error = line.split()
    # Turnbull and Wakeman's approximation gives 3.16.
    assert abs(float(price) - 3.16) < 4 * float(error) < 0.3


def test_an_epidemic_has_one_course_everywhere():
    command = [sys.executable, PYTHON_EXAMPLES / "epidemic.py", "--paths=4000"]
    results = [run(command, str(device)) for device in davit.devices()]
    assert all(result.returncode == 0 for result in results), results
    (lines,) = {tuple(result.stdout.splitlines()[1:]) for result in results}
    outbreaks, cases, peak = (float(line.split(": ")[1].split()[0]) for line in lines)
    # Early on, a case's line dies out with the chance q = exp((q - 1) / 2) * (1 + 3 q) / 4.
    assert outbreaks / 4000 == pytest.approx(1 - 0.4324**2, abs=0.025)
    # The share z that is infected in the end solves z = 1 - exp(-2 z).
    assert cases == pytest.approx(797, abs=8)
    assert 150 < peak < 220


@pytest.mark.parametrize("example", ["main", "c"])
def test_an_unknown_device_gets_an_error_and_no_traceback(example):
    result = run(COMMANDS[example], "abacus")
    assert result.returncode == 1
    assert result.stderr.startswith("error: ")
    assert "abacus" in result.stderr


def test_the_c_quick_start_builds_with_pkg_config(tmp_path):
    folder = Path(os.environ["PKG_CONFIG_PATH"].split(os.pathsep)[0])
    if not (folder / "davit-uninstalled.pc").exists():
        pytest.skip("a bundle has no pkg-config file")
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "davit"], text=True)
    source = PYTHON_EXAMPLES.parent / "c" / "quick_start.c"
    build = subprocess.run(
        ["cc", source, "-o", tmp_path / "quick_start", *shlex.split(flags)],
        capture_output=True,
        text=True,
    )
    assert build.returncode == 0, build.stderr
