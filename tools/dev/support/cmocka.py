"""cmocka for a cross build, from Debian's sources."""

import shutil
import tempfile
from pathlib import Path

from dev.support import debian
from dev.support.project import announce, prepare

# Debian 12's cmocka reports a skipped test as a failed one.
VERSION = "1.1.7"


def _fetch(folder: Path) -> Path:
    apt = debian.newer_apt(folder, "deb-src")
    prepare([*apt, "source", "--download-only", "cmocka"])
    prepare(["tar", "-xf", folder / f"cmocka_{VERSION}.orig.tar.xz", "-C", folder])
    return folder / f"cmocka-{VERSION}"


def build(folder: Path, compiler: str, archiver: str) -> Path:
    """Builds cmocka, unless that is done, and gives the folder of its pkg-config file."""
    description = folder / "cmocka.pc"
    if description.exists():
        return folder
    announce(f"Building cmocka with {compiler}")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        source = _fetch(Path(scratch))
        shutil.copy(source / "include" / "cmocka.h", folder)
        has = ["MALLOC_H", "INTTYPES_H", "SIGNAL_H", "STRUCT_TIMESPEC", "GCC_THREAD_LOCAL_STORAGE"]
        flags = ["-O1", "-w", f"-I{source / 'include'}", "-DCMOCKA_STATIC"]
        flags += [f"-DHAVE_{name}" for name in has]
        compiled = source / "cmocka.o"
        prepare([compiler, *flags, "-c", source / "src" / "cmocka.c", "-o", compiled])
        prepare([archiver, "rcs", folder / "libcmocka.a", compiled])
    description.write_text(
        f"Name: cmocka\nDescription: for a cross build\nVersion: {VERSION}\n"
        "Cflags: -I${pcfiledir} -DCMOCKA_STATIC\nLibs: -L${pcfiledir} -lcmocka\n"
    )
    return folder
