"""Checks format, types and the direction of includes, and runs the linters."""

import argparse
import subprocess
from collections.abc import Callable
from pathlib import Path

from dev import generate, languages
from dev.support import builds, environment, includes, tally, tidy, toolchains
from dev.support.project import ROOT, announce, source_files

C_FAMILY = {".c", ".h", ".cpp", ".hpp", ".cu", ".cuh", ".inc"}


def _is_script(path: Path, *interpreters: bytes) -> bool:
    first_line = b"" if path.suffix else (ROOT / path).read_bytes().partition(b"\n")[0]
    return first_line.startswith(b"#!") and first_line.endswith(interpreters)


def _is_test(path: Path) -> bool:
    return "tests" in path.parts and path.parts[:2] != ("tests", "bench")


def _tool(command: list[str], files: list[Path]) -> bool:
    if not files:
        return True
    run = subprocess.run([*command, *files], cwd=ROOT, env=environment.activated(), check=False)
    return run.returncode == 0


def _includes_point_one_way(files: list[Path]) -> bool:
    found = [text for path in files for text in includes.problems(path, (ROOT / path).read_text())]
    for text in found:
        print(text, flush=True)
    return not found


def check(files: list[Path], *, fix: bool = False) -> tally.Tally:
    """Runs every check, each counting as one case."""
    c_family = [path for path in files if path.suffix in C_FAMILY and not languages.of(path)]
    python = [p for p in files if p.suffix in (".py", ".pyi") or _is_script(p, b"python3")]
    shell = [path for path in files if path.suffix == ".sh" or _is_script(path, b"sh")]
    checks: dict[str, Callable[[], bool]] = {
        "clang-format": lambda: _tool(
            ["clang-format", *(["-i"] if fix else ["--dry-run", "--Werror"])], c_family
        ),
        "includes": lambda: _includes_point_one_way(c_family),
        "ruff format": lambda: _tool(
            ["ruff", "format", "-q", *([] if fix else ["--diff"])], python
        ),
        "ruff check": lambda: _tool(["ruff", "check", "-q", *(["--fix"] if fix else [])], python),
        "mypy": lambda: _tool(
            ["mypy", "--no-error-summary"], [p for p in python if not _is_test(p)]
        ),
        "shellcheck": lambda: _tool(["shellcheck"], shell),
        "clang-tidy": lambda: not c_family or tidy.check(builds.build(), c_family),
    }
    for language in toolchains.LANGUAGES:
        if its_files := [path for path in files if languages.of(path) == language]:
            checks |= languages.load(language).lints(its_files, fix=fix)
    if files == source_files():
        checks["generated files"] = lambda: generate.run([*generate.OUTPUTS], check=not fix) == 0
    total = tally.Tally()
    for name, run in checks.items():
        announce(name)
        total += tally.of_check(run()).blaming(f"--- lint: {name}")
    return total


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="./dev lint", description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="only these files and folders")
    parser.add_argument("--fix", action="store_true", help="reformat, and apply ruff's fixes")
    options = parser.parse_args(arguments)
    everything = source_files()
    files = set() if options.paths else set(everything)
    for path in options.paths:
        inside = {file for file in everything if (ROOT / file).is_relative_to(path.resolve())}
        if not inside:
            parser.error(f"{path} holds no file of the project")
        files |= inside
    total = check(sorted(files), fix=options.fix)
    print(*total.accounts, total, sep="\n")
    return 1 if total.failed else 0
