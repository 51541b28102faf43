"""The libraries for Windows that the tests need. Two are built from Debian's sources."""

import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

from dev.support import debian, environment, mingw, toolchains
from dev.support.project import announce, fail, prepare

# Debian 12's cmocka reports a skipped test as a failed one.
CMOCKA_VERSION = "1.1.7"
CMOCKA_RELEASE = "trixie main"
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
NVRTC = "nvidia-cuda-nvrtc==13.0.88"
PASCAL_FOLDERS = [
    *(f"rtl/{name}" for name in ("win64", "win", "win/wininc", "x86_64", "inc")),
    *(f"rtl/objpas/{name}" for name in ("", "sysutils", "classes")),
    *(f"packages/rtl-objpas/src/{name}" for name in ("win", "inc")),
]
PASCAL_UNITS = [
    *(f"rtl/{name}" for name in ("inc/uuchar", "objpas/objpas", "win64/buildrtl", "inc/lnfodwrf")),
    "packages/fcl-base/src/syncobjs",
    "packages/rtl-objpas/src/inc/variants",
    "packages/fcl-fpcunit/src/testregistry",
]


def _debian_mirror() -> str:
    """The one that this system uses."""
    query = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
    mirrors = subprocess.check_output(query, text=True).split()
    return mirrors[0] if mirrors else fail("apt knows no Debian mirror; run apt-get update")


def _fetch_cmocka(folder: Path) -> Path:
    """With package lists of its own, which leaves the system's alone."""
    debian.install_absent(["debian-archive-keyring", "xz-utils"], shown_by="apt-get")
    (folder / "lists" / "partial").mkdir(parents=True)
    entry = f"deb-src [signed-by={KEYRING}] {_debian_mirror()} {CMOCKA_RELEASE}\n"
    (folder / "sources.list").write_text(entry)
    settings = {
        "Dir::Etc::SourceList": folder / "sources.list",
        "Dir::Etc::SourceParts": "-",
        "Dir::State::Lists": folder / "lists",
        "Dir::Cache": folder,
    }
    apt = ["env", f"--chdir={folder}", "apt-get", "--quiet"]
    apt += [f"--option={name}={value}" for name, value in settings.items()]
    prepare([*apt, "update"])
    prepare([*apt, "source", "--download-only", "cmocka"])
    prepare(["tar", "-xf", folder / f"cmocka_{CMOCKA_VERSION}.orig.tar.xz", "-C", folder])
    return folder / f"cmocka-{CMOCKA_VERSION}"


def cmocka(folder: Path) -> Path:
    """Builds cmocka, unless that is done, and gives the folder of its pkg-config file."""
    description = folder / "cmocka.pc"
    if description.exists():
        return folder
    announce("Building cmocka for Windows")
    mingw.install()
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        source = _fetch_cmocka(Path(scratch))
        shutil.copy(source / "include" / "cmocka.h", folder)
        has = ["MALLOC_H", "INTTYPES_H", "SIGNAL_H", "STRUCT_TIMESPEC", "GCC_THREAD_LOCAL_STORAGE"]
        flags = ["-O1", "-w", f"-I{source / 'include'}", "-DCMOCKA_STATIC"]
        flags += [f"-DHAVE_{name}" for name in has]
        compiled = source / "cmocka.o"
        prepare([mingw.COMPILER, *flags, "-c", source / "src" / "cmocka.c", "-o", compiled])
        prepare([f"{mingw.PREFIX}ar", "rcs", folder / "libcmocka.a", compiled])
    description.write_text(
        f"Name: cmocka\nDescription: for Windows\nVersion: {CMOCKA_VERSION}\n"
        "Cflags: -I${pcfiledir} -DCMOCKA_STATIC\nLibs: -L${pcfiledir} -lcmocka\n"
    )
    return folder


def nvrtc(folder: Path) -> Path:
    """Unpacks NVIDIA's NVRTC as its installer would, unless that is done. Gives the CUDA_PATH."""
    if folder.exists():
        return folder
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        download = ["download", "--no-deps", "--only-binary=:all:", "--platform=win_amd64"]
        prepare([environment.PYTHON, "-m", "pip", *download, "--dest", scratch, NVRTC])
        toolkit = Path(scratch, "toolkit")
        (toolkit / "bin" / "x64").mkdir(parents=True)
        with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
            for name in wheel.namelist():
                if name.endswith(".dll"):
                    (toolkit / "bin" / "x64" / Path(name).name).write_bytes(wheel.read(name))
        return toolkit.rename(folder)


def free_pascal(folder: Path) -> list[str]:
    """Builds Free Pascal's Win64 units, unless that is done, and gives a command that uses them."""
    toolchains.install("pascal")
    version = subprocess.check_output(["fpc", "-iV"], text=True).strip()
    debian.install_absent([f"fpc-source-{version}"], shown_by="fpc")
    sources = Path("/usr/share/fpcsrc", version)
    if not sources.is_dir():
        fail(f"Free Pascal's sources are not in {sources}")
    # -n leaves out the system's settings, which name the units for Linux.
    command = ["fpc", "-n", "-Twin64", "-Px86_64", "-v0", "-l-", f"-Fu{folder}"]
    stamp = folder / f"built-{version}"
    wanted = "\n".join(PASCAL_UNITS)
    if not stamp.exists() or stamp.read_text() != wanted:
        announce("Building Free Pascal's units for Windows")
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        paths = [f"-F{kind}{sources / name}" for name in PASCAL_FOLDERS for kind in "iu"]
        compile_unit = [*command, "-Ur", "-Sg", "-dx86_64", f"-FU{folder}", *paths]
        prepare([*compile_unit, "-Us", sources / "rtl" / "win64" / "system.pp"])
        for unit in PASCAL_UNITS:
            prepare([*compile_unit, sources / f"{unit}.pp"])
        stamp.write_text(wanted)
    return command
