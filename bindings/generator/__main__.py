"""Writes the generated files, or checks that they are what the headers would give."""

import argparse
import difflib
import importlib
import itertools
import sys
from pathlib import Path

from generator import parser
from generator.model import NotUnderstoodError

ROOT = Path(__file__).resolve().parents[2]
DIFFERENCE_LINES = 20


def update(root: Path, files: dict[Path, str], *, write: bool) -> list[Path]:
    """Gives the files that differ from their text. Writes those, or else shows how they differ."""
    stale = []
    for path, text in files.items():
        file = root / path
        before = file.read_text(encoding="utf-8") if file.exists() else ""
        if before == text:
            continue
        stale.append(path)
        if write:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
        else:
            lines = (before.splitlines(keepends=True), text.splitlines(keepends=True))
            difference = difflib.unified_diff(*lines, str(path), "from the headers")
            sys.stdout.writelines(itertools.islice(difference, DIFFERENCE_LINES))
    return stale


def main() -> int:
    options = argparse.ArgumentParser(prog="generator", description=__doc__)
    options.add_argument("emitters", nargs="*")
    options.add_argument("--check", action="store_true")
    arguments = options.parse_args()
    try:
        api = parser.parse(ROOT / "include")
        files: dict[Path, str] = {}
        for name in arguments.emitters:
            files |= importlib.import_module(f"generator.emitters.{name}").emit(api)
    except NotUnderstoodError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    stale = update(ROOT, files, write=not arguments.check)
    for path in stale:
        print(f"{path} is out of date: run ./dev generate" if arguments.check else f"Wrote {path}")
    return int(arguments.check and bool(stale))


if __name__ == "__main__":
    sys.exit(main())
