#!/usr/bin/env python3
"""Runs a cargo build, and copies the files that it makes to where Meson expects them."""

import argparse
import filecmp
import json
import shutil
import subprocess
import sys
from pathlib import Path

WORKSPACE = Path(__file__).resolve().parents[1]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--outputs", nargs="+", type=Path, help="named as cargo names them")
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()
    command = [*options.command, "--locked", "--quiet", "--message-format=json-render-diagnostics"]
    run = subprocess.run(command, cwd=WORKSPACE, stdout=subprocess.PIPE, text=True, check=False)
    if run.returncode:
        return run.returncode
    messages = map(json.loads, run.stdout.splitlines())
    made: dict[str, str] = {}
    for message in messages:
        made |= {Path(file).name: file for file in message.get("filenames", [])}
        # A test program's own name has a hash in it.
        if message.get("executable"):
            made[message["target"]["name"]] = message["executable"]
    for output in options.outputs:
        if not output.exists() or not filecmp.cmp(made[output.name], output):
            # The old one may be running.
            output.unlink(missing_ok=True)
            shutil.copy2(made[output.name], output)
    return 0


if __name__ == "__main__":
    sys.exit(main())
