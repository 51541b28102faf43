"""Enough of Debian for AArch64, unpacked in a folder, to run the tests under qemu."""

import shlex
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from dev.support import debian, environment
from dev.support.project import announce, prepare

PACKAGES = ["libstdc++6", "python3", "libpython3-dev", "libzstd1", "liblz4-1"]
WHEELS = ["nanobind==2.12.0", "numpy==2.4.*", "scipy==1.17.*", "ml_dtypes", "pytest==9.1.1"]
WHEELS += ["nvidia-cuda-nvrtc==13.0.88", "nvidia-cuda-runtime==13.0.*"]
# Armv8.0, so that an instruction which some AArch64 processor lacks ends the test.
PROCESSOR = "cortex-a72"


@dataclass
class System:
    root: Path

    @property
    def emulator(self) -> Path:
        """Runs the program that is its first argument."""
        return self.root / "emulate"

    @property
    def python(self) -> Path:
        return self.root / "usr" / "bin" / "emulated-python"

    @property
    def site_packages(self) -> Path:
        return self.root / "usr" / "lib" / "python3" / "dist-packages"


def _unpack_packages(root: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "archives" / "partial").mkdir(parents=True)
        # With nothing installed, apt fetches all that the packages need.
        (folder / "status").touch()
        architecture = {"APT::Architecture": "arm64", "APT::Architectures": "arm64"}
        apt = debian.private_apt(folder, {"Dir::State::Status": folder / "status", **architecture})
        prepare([*apt, "install", "--yes", "--download-only", "--no-install-recommends", *PACKAGES])
        for package in (folder / "archives").glob("*.deb"):
            prepare(["dpkg-deb", "--extract", package, root])
    if not (root / "lib").exists():
        (root / "lib").symlink_to("usr/lib")


def _unpack_qemu(folder: Path) -> None:
    """Debian 12's crashes when a forked child starts a thread. The next release's is static."""
    with tempfile.TemporaryDirectory() as scratch:
        prepare([*debian.newer_apt(Path(scratch), "deb"), "download", "qemu-user"])
        prepare(["dpkg-deb", "--extract", *Path(scratch).glob("*.deb"), folder])


def _unpack_wheels(system: System) -> None:
    version = (system.root / "usr" / "bin" / "python3").resolve().name.removeprefix("python")
    target = [f"--python-version={version}", f"--target={system.site_packages}"]
    target += [f"--platform=manylinux{glibc}_aarch64" for glibc in ("2014", "_2_28")]
    install = ["install", "--quiet", "--only-binary=:all:", "--no-compile"]
    prepare([environment.PYTHON, "-m", "pip", *install, *target, *WHEELS])


def _write_script(path: Path, command: list[str | Path]) -> None:
    path.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
    path.chmod(0o755)


def unpack(root: Path) -> System:
    """Does nothing if that is done."""
    system = System(root)
    stamp = root / "made-from.txt"
    wanted = "\n".join([str(root), *PACKAGES, *WHEELS])
    if not stamp.exists() or stamp.read_text() != wanted:
        announce("Unpacking Debian and Python for AArch64")
        shutil.rmtree(root, ignore_errors=True)
        _unpack_packages(root)
        _unpack_wheels(system)
        stamp.write_text(wanted)
    qemu = root / "qemu" / "usr" / "bin" / "qemu-aarch64"
    if not qemu.exists():
        _unpack_qemu(root / "qemu")
    _write_script(system.emulator, [qemu, "-cpu", PROCESSOR, "-L", root])
    # Python takes the script for its own program, so that it can start itself.
    program = system.python.with_name("python3")
    _write_script(system.python, [system.emulator, "-0", system.python, program])
    return system
