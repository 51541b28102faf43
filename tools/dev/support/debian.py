"""The few things that come from the system rather than from conda-forge."""

import os
import shutil
import subprocess
from pathlib import Path

from dev.support.project import announce, fail, prepare

# Each package, and the program that shows it or an equivalent is there.
PACKAGES = {"gcc": "cc", "g++": "c++", "binutils": "strip"}
NEWER_RELEASE = "trixie main"
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def install(packages: list[str]) -> None:
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    if not all(map(shutil.which, [*as_root, "apt-get"])):
        fail(f"install what Debian calls {', '.join(packages)}, then try again")
    announce(f"Installing Debian packages: {' '.join(packages)}")
    prepare([*as_root, "apt-get", "update"])
    prepare([*as_root, "apt-get", "install", "--yes", "--no-install-recommends", *packages])


def install_absent(packages: list[str], *, shown_by: str) -> None:
    """With dpkg, installs those that it lacks. Elsewhere, a program shows that they are there."""
    if shutil.which("dpkg-query"):
        query = ["dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\n", *packages]
        known = subprocess.run(query, capture_output=True, text=True, check=False).stdout
        packages = [name for name in packages if f"{name} installed" not in known.splitlines()]
    elif shutil.which(shown_by):
        return
    if packages:
        install(packages)


def private_apt(folder: Path, settings: dict[str, str | Path]) -> list[str]:
    """An apt-get that works in this folder, with fresh package lists that are not the system's."""
    (folder / "lists" / "partial").mkdir(parents=True)
    settings = {"Dir::State::Lists": folder / "lists", "Dir::Cache": folder, **settings}
    apt = ["env", f"--chdir={folder}", "apt-get", "--quiet"]
    apt += [f"--option={name}={value}" for name, value in settings.items()]
    prepare([*apt, "update"])
    return apt


def newer_apt(folder: Path, kind: str) -> list[str]:
    """The same for NEWER_RELEASE, from this system's mirror. `kind` is deb or deb-src."""
    install_absent(["debian-archive-keyring", "xz-utils"], shown_by="apt-get")
    query = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
    mirrors = subprocess.check_output(query, text=True).split()
    if not mirrors:
        fail("apt knows no Debian mirror; run apt-get update")
    sources = folder / "sources.list"
    sources.write_text(f"{kind} [signed-by={KEYRING}] {mirrors[0]} {NEWER_RELEASE}\n")
    return private_apt(folder, {"Dir::Etc::SourceList": sources, "Dir::Etc::SourceParts": "-"})


def install_missing() -> None:
    missing = [package for package, program in PACKAGES.items() if not shutil.which(program)]
    if missing:
        install(missing)
