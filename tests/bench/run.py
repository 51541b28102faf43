"""Runs the benchmarks, and prints our figures beside each peer's."""

import argparse
import importlib
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import table
from harness import Row, Skip, is_wanted

HERE = Path(__file__).resolve().parent


def discover(native: list[Path]) -> dict[str, list[str]]:
    """Each benchmark's name and the command that prints its rows."""
    commands = {path.stem: [str(path)] for path in native}
    for path in HERE.glob("bench_*.py"):
        commands[path.stem] = [sys.executable, __file__, "--emit", path.stem]
    return {name.removeprefix("bench_"): commands[name] for name in sorted(commands)}


def measure(command: list[str]) -> Iterator[Row | Skip]:
    """Runs a benchmark in its own process, so that one's memory or crash cannot spoil the next."""
    # JAX would otherwise take most of the GPU's memory from the other peers.
    environment = {"XLA_PYTHON_CLIENT_PREALLOCATE": "false", **os.environ}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        for text in process.stdout or ():
            if text.startswith("{"):
                yield table.decode(text)
            else:
                print(text, end="", flush=True)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("names", nargs="*", help="run the benchmarks whose name contains one")
    parser.add_argument(
        "--rows", nargs="+", metavar="TEXT", help="only the rows whose work contains one of these"
    )
    parser.add_argument("--alone", action="store_true", help="act as if no peer were installed")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the rows here")
    parser.add_argument("--native", type=Path, action="append", default=[], help=argparse.SUPPRESS)
    parser.add_argument("--emit", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.rows:
        os.environ["DAVIT_BENCH_ROWS"] = "\n".join(options.rows)
    if options.alone:
        os.environ["DAVIT_BENCH_ALONE"] = "1"
    if options.emit:
        for row in importlib.import_module(options.emit).rows():
            print(table.encode(row), flush=True)
        return 0

    known = discover(options.native)
    for part in options.names:
        if not any(part in name for name in known):
            parser.error(f"no benchmark matches {part!r}; there are: {', '.join(known)}")
    rows: list[Row | Skip] = []
    broken = 0
    print(table.HEADER, flush=True)
    for name, command in known.items():
        if options.names and not any(part in name for part in options.names):
            continue
        try:
            for row in measure(command):
                if is_wanted(row.work):
                    rows.append(row)
                    print(table.line(row), flush=True)
        except subprocess.CalledProcessError as error:
            print(f"{name}: FAILED with status {error.returncode}", flush=True)
            broken += 1
    if options.json:
        options.json.write_text(json.dumps([table.record(row) for row in rows], indent=1) + "\n")
    verdicts = [row.met for row in rows if isinstance(row, Row)]
    skipped = len(rows) - len(verdicts)
    print(
        f"{verdicts.count(True)} targets met, {verdicts.count(False)} missed, "
        f"{skipped} skipped, {broken} benchmarks failed"
    )
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main())
