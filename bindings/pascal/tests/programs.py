"""Starts the Pascal programs that the build has made."""

import os
import subprocess
from pathlib import Path

BINDING = Path(__file__).resolve().parents[1]
ROOT = BINDING.parents[1]
BUILD = Path(os.environ["PASCAL_BUILD"]).resolve()
LIBRARY = Path(os.environ["BUILT_LIBRARY"])
SONAME = ".".join(LIBRARY.name.split(".")[:3])


def run(*command, cwd=None, **settings):
    """A setting of None removes the variable."""
    merged = os.environ | {"DAVIT_LIBRARY": None} | settings
    env = {name: str(value) for name, value in merged.items() if value is not None}
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, check=False)


def output(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
