"""Compiles the library for the Rust crate or the Julia package, and copies it to a folder.

It needs a C++20 compiler, and fetches from PyPI whatever else the system lacks. Builds are kept in
the user's cache, so that each version is compiled once for all projects, profiles and languages.
DAVIT_GPU_ARCHITECTURES lists the cards to compile for, or is "none". If GPU support was wanted and
could not be built, the folder also gets warning.txt, which says why.
"""

from __future__ import annotations

import argparse
import ast
import contextlib
import fcntl
import hashlib
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIBRARY_SOURCES = ["meson.build", "meson.options", "include", "lib", "tools/build", "tools/install"]
OTHER_SOURCES = ["NOTICE.txt", "bindings", "tools/info"]
SHARED, STATIC, WARNING = "libdavit.so.1", "libdavit-static.a", "warning.txt"


class BuildError(Exception):
    pass


def say(text: str) -> None:
    """Cargo and Pkg hide what a build prints, so this also writes to the terminal, if any."""
    print(f"Davit: {text}", file=sys.stderr, flush=True)
    if not sys.stderr.isatty():
        with contextlib.suppress(OSError), Path("/dev/tty").open("w") as terminal:
            # Over their progress bar, which they draw again.
            print(f"\r\033[KDavit: {text}", file=terminal)


def fingerprint(architectures: str) -> str:
    """Differs between builds that cannot stand in for each other, also in a shared home folder."""
    compiler = [os.environ.get(name) for name in ("CXX", "CPPFLAGS", "CXXFLAGS", "LDFLAGS")]
    settings = [architectures, platform.machine(), platform.libc_ver(), compiler]
    digest = hashlib.sha256(repr(settings).encode())
    for name in LIBRARY_SOURCES:
        for path in [ROOT / name, *sorted((ROOT / name).rglob("*"))]:
            if path.is_file() and "__pycache__" not in path.parts:
                digest.update(bytes(path.relative_to(ROOT)) + b"\0" + path.read_bytes())
    return digest.hexdigest()[:16]


def requirements() -> list[str]:
    """What pip's own build fetches, less what only the Python module needs."""
    text = (ROOT / "pyproject.toml").read_text()
    listed = ast.literal_eval(re.findall(r"^requires = (\[.*?^\])", text, re.M | re.S)[0])
    needed = [name for name in listed if not name.startswith(("meson-python", "nanobind"))]
    return ["meson>=1.3", "ninja", *needed]


class Build:
    """One build, in a folder of its own."""

    def __init__(self, work: Path, log: Path, architectures: str) -> None:
        self.work, self.log = work, log
        self.wants_gpu = architectures != "none"
        self.options = ["-Dpython=disabled", "-Dtests=disabled", "-Dexamples=false"]
        self.options.append(
            f"-Dgpu_architectures={architectures}" if self.wants_gpu else "-Dcuda=disabled"
        )
        # A copy, as deep as ./dev's builds, so that a compiler cache serves wherever the source is.
        self.source = work / "source"
        self.folder = self.source / "builds" / "for" / "packages"
        self.variables = {"CCACHE_BASEDIR": str(work), **os.environ, "NINJA_STATUS": "[%f/%t] "}

    def failure(self, what: str) -> BuildError:
        lines = self.log.read_text(errors="replace").splitlines()
        # Meson names a log of its own, which is about to be deleted.
        ending = "\n".join(line for line in lines[-25:] if "meson-log.txt" not in line)
        return BuildError(f"{what}. The end of {self.log}:\n{ending}")

    def run(self, *command: str | Path) -> bool:
        with self.log.open("a") as log:
            try:
                done = subprocess.run(command, env=self.variables, stdout=log, stderr=log)
            except OSError as error:
                print(error, file=log)
                return False
        return done.returncode == 0

    def copy_source(self) -> None:
        self.source.mkdir(parents=True)
        products = shutil.ignore_patterns("__pycache__", "target", "deps")
        for name in LIBRARY_SOURCES + OTHER_SOURCES:
            if (ROOT / name).is_dir():
                shutil.copytree(ROOT / name, self.source / name, ignore=products)
            else:
                shutil.copy(ROOT / name, self.source)

    def set_up(self) -> bool:
        shutil.rmtree(self.folder, ignore_errors=True)
        return self.run("meson", "setup", self.folder, self.source, *self.options)

    def why_no_gpu(self) -> str:
        """Meson's reason for leaving out the GPU support that was wanted, or nothing."""
        report = (self.folder / "meson-logs" / "meson-log.txt").read_text(errors="replace")
        return "".join(re.findall(r"Building without GPU support: (.*)", report))

    def fetch_tools(self) -> str:
        """Puts tools from PyPI first on the path. Says what stopped it, or nothing."""
        tools = self.work / "tools"
        if not self.run(sys.executable, "-m", "venv", tools):
            return "Python has no venv module to fetch tools with (Debian's is python3-venv)"
        pip = [str(tools / "bin" / "python"), "-m", "pip", "install", "--no-deps", "--no-compile"]
        pip += ["--only-binary=:all:", "--retries=2", "--no-input", "--progress-bar=off"]
        cuda = [name for name in requirements() if name.startswith("nvidia-")]
        say("fetching Meson, Ninja and two headers from PyPI")
        if not self.run(*pip, *(name for name in requirements() if name not in cuda)):
            return "pip could not fetch the build tools"
        self.variables["PATH"] = os.pathsep.join([str(tools / "bin"), *os.get_exec_path()])
        if self.wants_gpu:
            say("fetching nvcc from PyPI")
            if not self.run(*pip, *cuda):
                return "pip could not fetch nvcc"
        return ""

    def configure(self) -> str:
        """Says why there will be no GPU support although it is wanted, or nothing."""
        compiler = (shlex.split(os.environ.get("CXX", "")) or ["c++"])[0]
        if not shutil.which(compiler):
            raise BuildError(
                f"there is no C++ compiler {compiler}. Install g++, or name one in CXX."
            )
        self.copy_source()
        if self.set_up() and not self.why_no_gpu():
            return ""
        obstacle = self.fetch_tools()
        if not self.set_up():
            raise self.failure(obstacle or "Meson could not set the build up")
        reason = self.why_no_gpu()
        return f"{reason}, and {obstacle}" if reason and obstacle else reason

    def run_ninja(self, jobs: int, *targets: str) -> None:
        command = ["ninja", "-C", str(self.folder), f"-j{jobs}", *targets]
        tenths = 0
        with (
            self.log.open("ab", buffering=0) as log,
            subprocess.Popen(
                command, env=self.variables, stdout=subprocess.PIPE, stderr=log
            ) as ninja,
        ):
            for line in ninja.stdout or []:
                log.write(line)
                if counts := re.match(rb"\[(\d+)/(\d+)\] ", line):
                    done, total = map(int, counts.groups())
                    if 10 * done // total > tenths:
                        tenths = 10 * done // total
                        say(f"compiled {done} of {total} files")
        if ninja.returncode:
            raise self.failure("the library did not compile")

    def compile(self, jobs: int, destination: Path) -> None:
        say(f"compiling the library, which takes some minutes. The log is {self.log}")
        shared, whole = f"lib/{SHARED}", "tools/install/davit.o"
        self.run_ninja(jobs, shared, whole)
        made = self.work / "made"
        made.mkdir()
        # Only the C functions stay visible, so that the program's other C++ code cannot get an
        # inline function that needs AVX-512. GCC's unique symbols can be hidden only once weak.
        steps: list[list[str | Path]] = [
            ["objcopy", "--wildcard", "--weaken-symbol=_Z*"],
            ["objcopy", "--wildcard", "--keep-global-symbol=davit_*"],
            ["ar", "rcs", made / STATIC],
        ]
        if not all(self.run(*step, self.folder / whole) for step in steps):
            raise self.failure("the static library could not be made")
        shutil.copy(self.folder / shared, made)
        shutil.rmtree(destination, ignore_errors=True)
        made.rename(destination)


def build_once(entry: Path, architectures: str, jobs: int) -> Path:
    """Gives the folder of the finished files in this entry of the cache."""
    built, work, log = entry / "built", entry / "work", entry / "build.log"
    # With this mark, what stood in the way of GPU support is tried again each time.
    incomplete = entry / WARNING
    if built.exists() and not incomplete.exists():
        return built
    shutil.rmtree(work, ignore_errors=True)
    log.write_text("")
    say(f"building for these GPUs: {architectures} (DAVIT_GPU_ARCHITECTURES chooses them)")
    try:
        build = Build(work, log, architectures)
        if reason := build.configure():
            warning = f"The library is built without GPU support: {reason}. See {log}."
            say(warning)
            incomplete.write_text(warning)
        if not (reason and built.exists()):
            build.compile(jobs, built)
        if not reason:
            incomplete.unlink(missing_ok=True)
    finally:
        shutil.rmtree(work, ignore_errors=True)
    return built


def cache_folder(cleanup: contextlib.ExitStack) -> Path:
    """A temporary one where the home folder cannot be written, as in a sandbox."""
    with contextlib.suppress(OSError, RuntimeError):
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "davit").resolve()
        cache.mkdir(parents=True, exist_ok=True)
        if os.access(cache, os.W_OK):
            return cache
    return Path(cleanup.enter_context(tempfile.TemporaryDirectory()))


def wanted_architectures(setting: str) -> str:
    """One spelling for each list, so that it is compiled once. nvidia-smi prints 9.0 for sm_90."""
    words: list[str] = re.findall(r"[^\s,;]+", setting.lower()) or ["all"]
    if words in (["all"], ["none"]):
        return words[0]
    if not all(re.fullmatch(r"(sm_)?\d+\.?\d", word) for word in words):
        raise BuildError(
            f"DAVIT_GPU_ARCHITECTURES is {setting!r}. "
            "List compute capabilities such as 8.0,9.0, or say all or none."
        )
    return ",".join(map(str, sorted({int(re.sub(r"\D", "", word)) for word in words})))


def provide(file: str, destination: Path, jobs: int) -> None:
    architectures = wanted_architectures(os.environ.get("DAVIT_GPU_ARCHITECTURES", ""))
    with contextlib.ExitStack() as cleanup:
        entry = cache_folder(cleanup) / fingerprint(architectures)
        entry.mkdir(exist_ok=True)
        lock = cleanup.enter_context((entry / "lock").open("w"))
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say("waiting for another build of the library")
            fcntl.flock(lock, fcntl.LOCK_EX)
        built = build_once(entry, architectures, jobs)
        destination.mkdir(parents=True, exist_ok=True)
        for made in (built / file, entry / WARNING):
            # Not written over, since a running program may have it open.
            (destination / made.name).unlink(missing_ok=True)
            if made.exists():
                shutil.copy(made, destination)


def main() -> int:
    if sys.platform != "linux" or sys.version_info < (3, 10):
        sys.exit("error: compiling Davit's library needs Linux, and Python 3.10 or later")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("destination", type=Path)
    parser.add_argument("--static", action="store_true", help=f"{STATIC}, not {SHARED}")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    try:
        provide(STATIC if options.static else SHARED, options.destination, options.jobs)
    except (BuildError, OSError) as error:
        print(f"error: cannot build Davit's library: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
