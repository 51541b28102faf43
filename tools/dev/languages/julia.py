"""The Julia binding. No registry is needed: its linter uses the standard library alone."""

from collections.abc import Callable
from pathlib import Path

from dev.support import environment, toolchains
from dev.support.project import ROOT, STATE, Command, call

QUICK_START_TARGET = "julia-quick-start"
PACKAGE = ROOT / "bindings" / "julia"
MAX_LINE_LENGTH = 100


def _command(julia: str | Path, build: Path, script: Path, *options: str) -> list[str | Path]:
    """Runs a script with the package, whose compiled form goes to the build folder."""
    start = "pushfirst!(DEPOT_PATH, popfirst!(ARGS)); include(popfirst!(ARGS))"
    depot = build / "bindings" / "julia" / "depot.p"
    settings = ["--startup-file=no", f"--project={PACKAGE}", *options]
    return [julia, *settings, f"--eval={start}", depot, script]


def quick_start(build: Path) -> Command:
    # A bundle has no toolchains of its own.
    julia = toolchains.julia() if STATE.is_dir() else "julia"
    return _command(julia, build, ROOT / "examples" / "julia" / "quick_start.jl")


def _layout_problems(path: Path, text: str) -> list[str]:
    problems = [] if text.endswith("\n") else [f"{path}: the last line does not end"]
    for number, line in enumerate(text.splitlines(), 1):
        if "\t" in line or line != line.rstrip():
            problems.append(f"{path}:{number}: a tab, or space at the end")
        if len(line) > MAX_LINE_LENGTH and "generated" not in path.parts:
            problems.append(f"{path}:{number}: longer than {MAX_LINE_LENGTH} characters")
    return problems


def _is_laid_out(files: list[Path], *, fix: bool) -> bool:
    problems = []
    for path in files:
        text = (ROOT / path).read_text(encoding="utf-8")
        if fix:
            text = "".join(f"{line.expandtabs(4).rstrip()}\n" for line in text.splitlines())
            (ROOT / path).write_text(text, encoding="utf-8")
        problems += _layout_problems(path, text)
    for problem in problems:
        print(problem, flush=True)
    return not problems


def _is_sound(files: list[Path], version: str) -> bool:
    script, build = PACKAGE / "test" / "lint.jl", environment.BUILDS / "default"
    command = _command(toolchains.julia(version), build, script, "--optimize=0", "--compile=min")
    return call([*command, *(ROOT / path for path in files)]) == 0


def lints(files: list[Path], *, fix: bool) -> dict[str, Callable[[], bool]]:
    return {
        "julia layout": lambda: _is_laid_out(files, fix=fix),
        # Each version of Base has its own methods to be ambiguous with.
        "julia methods": lambda: all(_is_sound(files, v) for v in toolchains.JULIA_VERSIONS),
    }
