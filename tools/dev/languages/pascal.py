"""Free Pascal: the compiler is the linter."""

import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from dev.support import toolchains
from dev.support.project import ROOT, Command

QUICK_START_TARGET = "bindings/pascal/quick-start"

_UNITS = ROOT / "bindings" / "pascal" / "src"
_WIDTH = 100
# Note 6058 only says that a call was not inlined. -Cn stops before linking.
_STRICT = ["-l-", "-v0ewn", "-Sewn", "-vm6058", "-Cn"]
# The build compiles the rest. With UTF-16 strings, as Delphi has, Free Pascal's own units still
# take 8-bit ones, so that dialect's warnings about converting them are left out.
_DIALECTS = [
    ["-Mobjfpc", "-Sh", "-dIN_OBJFPC"],
    ["-Mdelphiunicode", "-dDAVIT_DYNAMIC", "-vm4104,4105"],
]


def quick_start(build: Path) -> Command:
    return [build / QUICK_START_TARGET]


def _is_tidy(path: Path, *, fix: bool) -> bool:
    text = (ROOT / path).read_bytes().decode()
    lines = [line.expandtabs(2).rstrip() for line in text.rstrip().splitlines()]
    tidy = "\n".join(lines) + "\n"
    problems = [f"{n}: over {_WIDTH} wide" for n, line in enumerate(lines, 1) if len(line) > _WIDTH]
    if tidy != text and fix:
        (ROOT / path).write_text(tidy)
    elif tidy != text:
        problems.append(" tabs, or space at the end of a line or of the file")
    for problem in problems:
        print(f"{path}:{problem}", flush=True)
    return not problems


def _compiles(files: list[Path]) -> bool:
    toolchains.install("pascal")
    # An include file is checked through the units beside it.
    folders = {(ROOT / path).parent for path in files if path.suffix == ".inc"}
    sources = {ROOT / path for path in files if path.suffix != ".inc"}
    sources |= {unit for folder in folders for unit in folder.glob("*.pas")}
    passed = True
    for dialect in _DIALECTS:
        is_main = dialect is _DIALECTS[0]
        with tempfile.TemporaryDirectory() as work:
            command = ["fpc", *_STRICT, *dialect, f"-FE{work}", f"-Fu{_UNITS}"]
            for source in sorted(s for s in sources if is_main or s.parent == _UNITS):
                passed &= subprocess.run([*command, source], check=False).returncode == 0
    return passed


def lints(files: list[Path], *, fix: bool) -> dict[str, Callable[[], bool]]:
    return {
        "Pascal whitespace": lambda: sum(not _is_tidy(path, fix=fix) for path in files) == 0,
        "fpc": lambda: _compiles(files),
    }
