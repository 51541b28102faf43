"""The conda-forge environment that holds every tool, at the versions in environment.yml."""

import functools
import importlib.util
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from dev.support import debian
from dev.support.project import ROOT, STATE, announce, prepare, with_paths

PREFIX = STATE / "env"
PYTHON = PREFIX / "bin" / "python"
BUILDS = STATE / "build"
RATTLER = "py-rattler==0.30.0"


def packages(text: str) -> list[str]:
    """The dependencies in an environment.yml. The system's Python may have no YAML parser."""
    return re.findall(r"^\s*- *([^\s#]+)", text.partition("dependencies:")[2], re.MULTILINE)


def _create_with_rattler(wanted: list[str]) -> None:
    if not importlib.util.find_spec("ensurepip"):
        debian.install(["python3-venv"])
    with tempfile.TemporaryDirectory(dir=STATE) as folder:
        python = Path(folder, "bin", "python")
        prepare([sys.executable, "-m", "venv", folder])
        prepare([python, "-m", "pip", "install", RATTLER])
        prepare([python, Path(__file__).with_name("rattler_create.py"), PREFIX, *wanted])


def _create(wanted: list[str]) -> None:
    announce(f"Making the environment in {PREFIX} (about 2 GB, once)")
    # Builds remember the old tools.
    for stale in (PREFIX, BUILDS):
        shutil.rmtree(stale, ignore_errors=True)
    STATE.mkdir(exist_ok=True)
    tool = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if tool:
        channel = ["--override-channels", "--channel", "conda-forge"]
        prepare([tool, "create", "--yes", "--prefix", PREFIX, *channel, *wanted])
    else:
        _create_with_rattler(wanted)


@functools.cache
def activated() -> dict[str, str]:
    """Installs whatever is missing, and gives the variables that put the tools in use."""
    debian.install_missing()
    wanted = packages((ROOT / "environment.yml").read_text())
    # An environment holds its own path, so a checkout that has moved needs a new one too.
    description = "\n".join([str(PREFIX), *wanted])
    stamp = PREFIX / "made-from.txt"
    if not stamp.exists() or stamp.read_text() != description:
        _create(wanted)
        stamp.write_text(description)
    return with_paths(
        {"OMPI_CC": "cc", "PYTHONNOUSERSITE": "1", **os.environ},
        PATH=PREFIX / "bin",
        PKG_CONFIG_PATH=PREFIX / "lib" / "pkgconfig",
        CMAKE_PREFIX_PATH=PREFIX,
    )
