"""Rust's quick-start, formatter and linter."""

import subprocess
from collections.abc import Callable
from pathlib import Path

from dev.support import environment, toolchains
from dev.support.project import ROOT, Command

QUICK_START_TARGET = "bindings/rust/quick-start"
WORKSPACE = ROOT / "bindings" / "rust"


def quick_start(build: Path) -> Command:
    return [build / QUICK_START_TARGET]


def _passes(command: Command, **variables: str) -> bool:
    toolchains.install("rust")
    tools = environment.activated() | variables
    return subprocess.run(command, cwd=WORKSPACE, env=tools, check=False).returncode == 0


def lints(files: list[Path], *, fix: bool) -> dict[str, Callable[[], bool]]:
    """Cargo works on whole crates, so any one file brings in the workspace."""
    everything = ["--locked", "--quiet", "--all-features"]
    clippy = ["cargo", "clippy", *everything, "--workspace", "--all-targets", "--", "-Dwarnings"]
    rustdoc = ["cargo", "doc", *everything, "--no-deps"]
    # A program would choose these.
    rustdoc.append("--features=cudarc/cuda-12080,cudarc/dynamic-loading")
    return {
        "rustfmt": lambda: _passes(["cargo", "fmt", "--all", *([] if fix else ["--check"])]),
        "clippy": lambda: _passes(clippy),
        "rustdoc": lambda: _passes(rustdoc, RUSTDOCFLAGS="-Dwarnings"),
    }
