"""The two sources of an install, and a system of its own for each. ./dev release-check runs these.

What is tested is the last commit, not the working tree.
"""

import os
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

import pytest
from machine import REPOSITORY, TARBALL, System, run


@pytest.fixture(scope="session", params=["package", "git"])
def origin(request):
    return request.param


@pytest.fixture(scope="session")
def source(origin, tmp_path_factory):
    """The project as a user has it: unpacked from the tarball, or cloned."""
    folder = tmp_path_factory.mktemp(origin)
    if origin == "git":
        run("git", "clone", "--quiet", REPOSITORY, folder / "davit")
    else:
        with tarfile.open(TARBALL) as archive:
            archive.extractall(folder, filter="data")
    return next(folder.iterdir())


@pytest.fixture(scope="session")
def build(source):
    options = ["-Dcuda=enabled", "-Dgpu_architectures=90", "-Dtests=disabled", "-Dpython=disabled"]
    # As deep as ./dev's builds, so that a compiler cache serves both.
    folder = source / "builds" / "of" / "release"
    run("meson", "setup", folder, source, *options, env=os.environ)
    run("meson", "compile", "-C", folder, env=os.environ)
    return folder


@pytest.fixture(scope="session")
def system(build):
    """This machine as it would be after `sudo meson install`."""
    folder = Path(tempfile.mkdtemp())
    made = System(folder)
    trial = subprocess.run([*made.prefix, "true"], capture_output=True, text=True)
    if trial.returncode:
        pytest.fail(f"no private view of /usr/local can be mounted: {trial.stderr}")
    made.run("meson", "install", "-C", build, "--no-rebuild")
    yield made
    shutil.rmtree(folder, ignore_errors=True)
