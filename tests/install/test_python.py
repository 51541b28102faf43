"""pip, in a clean virtual environment, on a machine with a compiler and no usable CUDA toolkit."""

import os
import shutil
import sys
from pathlib import Path

from machine import PLAIN, REPOSITORY, ROOT, TARBALL, assert_digest, run

KERNELS = "import davit; print(*(b.kernels for b in davit.backends() if b.name == 'cuda'))"


def test_pip(origin, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    python = tmp_path / "venv" / "bin" / "python"
    if cache := shutil.which("ccache"):
        (python.parent / "ccache").symlink_to(cache)
    if origin == "git":
        old_nvcc = python.parent / "nvcc"
        old_nvcc.write_text("#!/bin/sh\necho Cuda compilation tools, release 11.8, V11.8.89\n")
        old_nvcc.chmod(0o755)
    bare = PLAIN | {"PATH": f"{python.parent}:/usr/bin:/bin"}
    pip = [python, "-m", "pip"]
    if origin == "git":
        one_architecture = "--config-settings=setup-args=-Dgpu_architectures=9.0"
        run(*pip, "install", one_architecture, f"git+{REPOSITORY}", env=bare)
    else:
        # The wheel stays, to be tried on a GPU.
        wheels = Path(os.environ["DAVIT_PACKAGES"]) / "wheels"
        shutil.rmtree(wheels, ignore_errors=True)
        run(*pip, "wheel", "--no-deps", "--wheel-dir", wheels, TARBALL, env=bare)
        run(*pip, "install", *wheels.iterdir(), env=bare)
    architectures = run(python, "-c", KERNELS, env=bare, cwd=tmp_path)
    assert all(
        code in architectures for code in (["90"] if origin == "git" else ["75", "90", "120"])
    )
    assert "NOTICE.txt" in run(*pip, "show", "--files", "davit", env=bare)
    run(*pip, "install", "numpy", env=bare)
    shutil.copy(ROOT / "examples" / "python" / "quick_start.py", tmp_path)
    assert_digest(run(python, "quick_start.py", env=bare, cwd=tmp_path))
