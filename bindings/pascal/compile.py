"""Compiles a Pascal program or library against the binding, for Meson, which knows no Pascal.

compile.py FPC SOURCE OUTPUT WORK_FOLDER DEPENDENCY_FILE [FPC_OPTION...]
"""

import subprocess
import sys
from pathlib import Path

UNITS = Path(__file__).resolve().parent / "src"
# Warnings and notes are shown, and are errors, but for the note that a call was not inlined.
STRICT = ["-l-", "-v0ewn", "-Sewn", "-vm6058"]


def _escaped(path: Path) -> str:
    return str(path).replace(" ", "\\ ")


def main(fpc: str, source: str, output: str, work: str, dependencies: str, *options: str) -> int:
    Path(work).mkdir(parents=True, exist_ok=True)
    sources = [
        path
        for folder in (UNITS, Path(source).parent)
        for path in sorted(folder.iterdir())
        if path.suffix in (".pas", ".inc")
    ]
    Path(dependencies).write_text(f"{_escaped(Path(output))}: {' '.join(map(_escaped, sources))}\n")
    # The linker's script goes beside the output under a fixed name, so each build needs its own.
    product = Path(work) / Path(output).name
    folders = [f"-Fu{UNITS}", f"-FU{work}", f"-FE{work}", f"-o{product}"]
    status = subprocess.run(
        [fpc, "-B", *STRICT, *folders, *options, source], check=False
    ).returncode
    if status == 0:
        product.replace(output)
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
