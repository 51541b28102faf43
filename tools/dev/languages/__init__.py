"""What ./dev knows of each binding, one language to a file."""

import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Protocol, cast

from dev.support.project import Command

_BY_SUFFIX = {".rs": "rust", ".jl": "julia", ".pas": "pascal", ".pp": "pascal", ".dpr": "pascal"}


class Language(Protocol):
    # The Ninja target that the quick-start needs.
    QUICK_START_TARGET: str

    def quick_start(self, build: Path) -> Command:
        """The command that runs the quick-start of a finished build."""

    def lints(self, files: list[Path], *, fix: bool) -> dict[str, Callable[[], bool]]:
        """The checks of these files by name, each telling whether they passed."""


def of(path: Path) -> str | None:
    """The binding whose language a file is in. C has .inc files too."""
    if path.suffix == ".inc" and "pascal" in path.parts:
        return "pascal"
    return _BY_SUFFIX.get(path.suffix)


def load(name: str) -> Language:
    return cast(Language, importlib.import_module(f"dev.languages.{name}"))
