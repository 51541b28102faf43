"""Every way of installing, each proved by a quick-start outside the checkout: see tests/install."""

import shutil
from pathlib import Path

from dev.support import builds, debian, environment, tally, toolchains
from dev.support.project import ROOT, prepare


def check(work: Path) -> tally.Tally:
    debian.install_absent(["pkgconf"], shown_by="pkg-config")
    for language in toolchains.LANGUAGES:
        toolchains.install(language)
    tools = environment.activated()
    folder = builds.configure()
    shutil.rmtree(folder / "meson-dist", ignore_errors=True)
    prepare(["meson", "dist", "-C", folder, "--no-tests", "--allow-dirty"], tools)
    settings = {
        "DAVIT_TARBALL": str(next((folder / "meson-dist").glob("*.tar.xz"))),
        "DAVIT_JULIA": str(toolchains.julia()),
        "DAVIT_PACKAGES": str(work),
    }
    tests = ROOT / "tests"
    command = [environment.PYTHON, tests / "pytest_tap.py", tests / "install"]
    return tally.of_command(command, tools | settings)
