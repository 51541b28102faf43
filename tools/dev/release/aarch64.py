"""The library cross-builds for AArch64, runs its NEON kernels there, and gives the same bits."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from fnmatch import fnmatchcase
from pathlib import Path

from dev.support import arm64_system, builds, cmocka, debian, environment, mingw, skips, tally
from dev.support.project import ROOT, announce, cores, prepare

PREFIX = "aarch64-linux-gnu-"
OPTIONS = ["-Dcuda=enabled", "-Dgpu_architectures=90", "-Dpython=enabled", "-Dtests=enabled"]
OPTIONS += ["-Dwerror=true"]

# An emulator has no driver, and spoils measures of memory. It is too slow for the largest tests,
# and for the fault sweeps, which repeat a scenario for each allocation and driver call in it.
SUITES_LEFT_OUT = {"needs-driver", "soak", "limits", "large", "exhaustive", "robustness"}
# Of the tests in Python, those that hold results to digests or to a reference.
PYTHON_TESTS = [
    *("copy-*", "distributions-digests*", "formulas-differential*", "formulas-directed*"),
    "random-reference",
]
# A level's kernels are in a namespace of its name, within each of these.
KERNELS = {"draws": "cpu::random", "copies": "cpu", "formulas": "cpu::formula"}
LEVELS = ("neon", "portable")


def _borrow_headers(folder: Path, system: arm64_system.System) -> None:
    """One by one, as the folders that they are in are full of headers for other uses."""
    folder.mkdir(parents=True)
    (folder / "dlpack").symlink_to(environment.PREFIX / "include" / "dlpack")
    (folder / "arrow").symlink_to(environment.PREFIX / "include" / "arrow")
    # Debian's Python.h looks here for the processor's own settings.
    triplet = PREFIX.removesuffix("-")
    (folder / triplet).symlink_to(system.root / "usr" / "include" / triplet)


def _cross_file(system: arm64_system.System, headers: Path) -> str:
    arguments = ["-isystem", str(headers)]
    return f"""\
[binaries]
c = ['ccache', '{PREFIX}gcc']
cpp = ['ccache', '{PREFIX}g++']
ar = '{PREFIX}ar'
strip = '{PREFIX}strip'
exe_wrapper = '{system.emulator}'
python = '{system.python}'

[built-in options]
c_args = {arguments}
cpp_args = {arguments}

[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
"""


def _configure(build: Path, system: arm64_system.System, tools: dict[str, str]) -> None:
    headers = build / "borrowed-headers"
    cross_file = _cross_file(system, headers)
    stamp = build / "settings.json"
    if stamp.exists() and json.loads(stamp.read_text()) == [cross_file, *OPTIONS]:
        return
    announce("Configuring the aarch64 build")
    shutil.rmtree(build, ignore_errors=True)
    _borrow_headers(headers, system)
    (build / "cross.ini").write_text(cross_file)
    prepare(["meson", "setup", build, ROOT, f"--cross-file={build / 'cross.ini'}", *OPTIONS], tools)
    stamp.write_text(json.dumps([cross_file, *OPTIONS]))


def _chosen_tests(build: Path, system: arm64_system.System) -> list[str]:
    return [
        test["name"]
        for test in builds.introspect(build, "tests")
        if SUITES_LEFT_OUT.isdisjoint(suite.partition(":")[2] for suite in test["suite"])
        and (
            str(system.python) not in test["cmd"]
            or any(fnmatchcase(test["name"], pattern) for pattern in PYTHON_TESTS)
        )
    ]


def _trace(build: Path, system: arm64_system.System, settings: dict[str, str]) -> tuple[str, str]:
    """Runs an example. Gives what it printed, and the library's functions that qemu entered."""
    with tempfile.NamedTemporaryFile("r") as log:
        # The loader says where it has put the library.
        command: list[str | Path] = [system.emulator, "-E", "LD_DEBUG=files"]
        command += ["-d", "in_asm", "-D", log.name, build / "examples" / "c" / "data-pipeline"]
        variables = {"PATH": os.environ["PATH"], "DAVIT_DEVICE": "cpu", **settings}
        run = subprocess.run(command, env=variables, capture_output=True, text=True, check=True)
        entered = {int(at, 16) for at in re.findall(r"^IN:.*\n(0x\w+):", log.read(), re.MULTILINE)}
    base = int(re.findall(r"file=libdavit.*link map\n.*base: (0x\w+)", run.stderr)[0], 16)
    listing = [f"{PREFIX}nm", "--demangle", "--defined-only", str(build / "lib" / "libdavit.so")]
    symbols = (
        line.split(" ", 2)
        for line in subprocess.check_output(listing, text=True).split("\n")
        if line
    )
    return run.stdout, "\n".join(name for at, _, name in symbols if base + int(at, 16) in entered)


def _check_levels(build: Path, system: arm64_system.System) -> tally.Tally:
    """The levels give the same bits, so only a trace can show which one has run."""
    total = tally.Tally()
    expected = (ROOT / "tests" / "examples" / "data_pipeline.txt").read_text()
    for level, settings in {"neon": {}, "portable": {"DAVIT_SIMD": "portable"}}.items():
        output, functions = _trace(build, system, settings)
        claims = {"the example prints the committed lines": output.partition("\n")[2] == expected}
        for work, namespace in KERNELS.items():
            used = [name for name in LEVELS if f"davit::{namespace}::{name}::" in functions]
            claims[f"{work} run only the {level} kernels"] = used == [level]
        for claim, holds in claims.items():
            print("ok:" if holds else "FAILED:", f"with {settings or 'no settings'}, {claim}")
            total += tally.of_check(holds)
    return total


def check(work: Path) -> tally.Tally:
    debian.install_absent(["g++-aarch64-linux-gnu"], shown_by=f"{PREFIX}g++")
    tools = mingw.variables(cmocka.build(work / "cmocka", f"{PREFIX}gcc", f"{PREFIX}ar"))
    system = arm64_system.unpack(work / "system")
    build = work / "build"
    _configure(build, system, tools)
    tools.pop("DAVIT_TEST_PYTHON", None)
    tools["CUDA_PATH"] = str(system.site_packages / "nvidia" / "cu13")
    prepare(["ninja", "-C", build, f"-j{cores()}"], tools)
    total = _check_levels(build, system)
    selection = ["--timeout-multiplier=10", *_chosen_tests(build, system)]
    total += builds.run_tests(build, selection, tools)
    allowed = [*skips.allowed(has_gpu=False, is_bundle=False), "could not import 'torch'*"]
    return skips.fail_unlisted(total, allowed)
