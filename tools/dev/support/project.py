"""Where things are, and how the commands start other programs."""

import os
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[3]
STATE = ROOT / ".dev"

Command = Sequence[str | Path]


def announce(text: str) -> None:
    print(f"==> {text}", file=sys.stderr, flush=True)


def fail(text: str) -> NoReturn:
    raise SystemExit(f"error: {text}")


def call(command: Command, environment: Mapping[str, str] | None = None) -> int:
    """Runs a program in the caller's folder and gives its exit status, as a shell would."""
    try:
        status = subprocess.run(command, env=environment, check=False).returncode
    except OSError as error:
        fail(f"cannot run {command[0]}: {error.strerror}")
    return 128 - status if status < 0 else status


def prepare(command: Command, environment: Mapping[str, str] | None = None) -> None:
    """Runs a step that must succeed. Its progress goes to stderr, leaving stdout for results."""
    status = subprocess.run(command, env=environment, stdout=sys.stderr, check=False).returncode
    if status:
        fail(f"{shlex.join(map(str, command))} ended with status {status}")


def with_paths(environment: Mapping[str, str], **paths: str | Path) -> dict[str, str]:
    """An environment with a folder put first on each named search path."""
    result = dict(environment)
    for name, path in paths.items():
        result[name] = os.pathsep.join(filter(None, [str(path), result.get(name)]))
    return result


def source_files() -> list[Path]:
    """Every file that git tracks or would track, relative to the root."""
    listing = subprocess.check_output(
        ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=ROOT, text=True
    )
    return sorted(Path(name) for name in set(listing.split("\0")) if (ROOT / name).is_file())


def cores() -> int:
    return len(os.sched_getaffinity(0))
