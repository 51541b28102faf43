"""Runs Windows programs in a Wine prefix of the project's own."""

import contextlib
import subprocess
from collections.abc import Iterator
from pathlib import Path

from dev.support import debian
from dev.support.project import announce, call, prepare


@contextlib.contextmanager
def session(prefix: Path, base: dict[str, str]) -> Iterator[dict[str, str]]:
    """Gives the variables under which `wine` uses the prefix, and stops its server afterwards."""
    debian.install_absent(["wine", "wine64"], shown_by="wine")
    variables = {name: value for name, value in base.items() if "DISPLAY" not in name} | {
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        # Wine would offer to download the first two, and write menus into the home folder.
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
        # It takes the encoding of file names from here.
        "LC_ALL": "C.UTF-8",
    }
    announce("Starting Wine")
    prefix.mkdir(parents=True, exist_ok=True)
    # A server that a test started would keep that test's output open.
    prepare(["wineserver", "--persistent"], variables)
    try:
        quiet = subprocess.DEVNULL
        boot = ["wine", "wineboot", "--init"]
        subprocess.run(boot, env=variables, stdout=quiet, stderr=quiet, check=True)
        yield variables
    finally:
        call(["wineserver", "--kill"], variables)
