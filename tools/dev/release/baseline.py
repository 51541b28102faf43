"""The ABI's baseline holds all that this release adds, so that later ones are held to it."""

from pathlib import Path

from dev.support import debian, environment, tally
from dev.support.project import ROOT, call


def check(work: Path) -> tally.Tally:
    debian.install_absent(["abigail-tools"], shown_by="abidiff")
    guard = ROOT / "tests" / "abi" / "guard.py"
    status = call([environment.PYTHON, guard, "--complete"], environment.activated())
    return tally.of_check(status == 0)
