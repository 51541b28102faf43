"""Runs clang-tidy in parallel, on the files that have changed since they last passed."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from dev.support import environment
from dev.support.project import ROOT, cores

# The compile commands are the system compiler's, which has already judged its own warnings.
_ARGUMENTS = ["--quiet", "--extra-arg=-w", "--extra-arg=-Qunused-arguments"]


def _passes(source: Path, compiled: Path, database: Path) -> bool:
    # Ninja remakes the object whenever the source, a header or a flag changes.
    stamp = compiled.with_suffix(".tidy")
    settings = [ROOT / folder / ".clang-tidy" for folder in source.relative_to(ROOT).parents]
    newest = max(path.stat().st_mtime for path in [compiled, *settings] if path.exists())
    if stamp.exists() and stamp.stat().st_mtime > newest:
        return True
    result = subprocess.run(
        ["clang-tidy", "-p", database, *_ARGUMENTS, source],
        env=environment.activated(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if result.returncode:
        print(result.stdout, end="", flush=True)
    else:
        stamp.touch()
    return result.returncode == 0


def check(build: Path, files: list[Path]) -> bool:
    wanted = {ROOT / path for path in files}
    # A file that is compiled once per instruction set is checked once, as the widest.
    entries = {
        source: entry
        for entry in json.loads((build / "compile_commands.json").read_text())
        if (source := (build / entry["file"]).resolve()) in wanted
        and (build / entry["output"]).exists()
    }
    database = build / "meson-private" / "tidy"
    database.mkdir(exist_ok=True)
    (database / "compile_commands.json").write_text(json.dumps(list(entries.values())))
    with ThreadPoolExecutor(cores()) as pool:
        runs = [
            pool.submit(_passes, source, build / entry["output"], database)
            for source, entry in entries.items()
        ]
    return all(run.result() for run in runs)
