"""The library builds with a CUDA 12 toolkit, for an old card too, and passes its suite."""

from pathlib import Path

from dev.support import builds, environment, tally
from dev.support.project import ROOT, prepare, with_paths

OPTIONS = ["-Dcuda=enabled", "-Dgpu_architectures=50,90", "-Dpython=disabled", "-Dtests=enabled"]


def check(work: Path) -> tally.Tally:
    toolkit = environment.ensure("cuda-12", ROOT / "tools" / "environments" / "cuda-12.yml")
    tools = with_paths(environment.activated(), PATH=toolkit / "bin")
    folder = work / "build"
    if not (folder / "build.ninja").exists():
        prepare(["meson", "setup", folder, ROOT, *OPTIONS], tools)
    return builds.run_tests(folder, ["--suite=conformance", "--no-suite=no-driver"], tools)
