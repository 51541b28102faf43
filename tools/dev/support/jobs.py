"""The commands that start the examples and benchmarks, in a checkout or in a bundle."""

from pathlib import Path

from dev.support.project import ROOT, Command


def examples(python: str | Path, build: Path) -> dict[str, Command]:
    return {
        "main": [python, ROOT / "examples" / "python" / "main_job.py"],
        "c": [build / "examples" / "c" / "quick-start"],
        "python": [python, ROOT / "examples" / "python" / "quick_start.py"],
    }


def benchmarks(python: str | Path, native: list[str], arguments: list[str]) -> Command:
    programs = [f"--native={program}" for program in native]
    return [python, ROOT / "tests" / "bench" / "run.py", *programs, *arguments]
