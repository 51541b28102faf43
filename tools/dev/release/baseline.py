"""The ABI's baseline holds all that this release adds, so that later ones are held to it."""

from pathlib import Path

from dev.support import environment, tally, toolchains
from dev.support.project import ROOT, call


def check(work: Path) -> tally.Tally:
    toolchains.install_abigail()
    guard = ROOT / "tests" / "abi" / "guard.py"
    status = call([environment.PYTHON, guard, "--complete"], environment.activated())
    return tally.of_check(status == 0)
