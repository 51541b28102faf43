"""Installs the fpmake package, and builds the manual's programs against that alone."""

import os
import re
import shutil

import pytest
from programs import BINDING, LIBRARY, ROOT, output

MANUAL = (ROOT / "docs" / "pascal.md").read_text()
BLOCKS = re.findall(r"(<!-- needs: gpu -->\n)?```pascal\n(.*?)```", MANUAL, re.DOTALL)

if not shutil.which("fpc"):
    pytest.skip("there is no fpc on this host", allow_module_level=True)


@pytest.fixture(scope="module")
def units(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    copy = shutil.copytree(BINDING, folder / "source")
    # Where the compiler's own packages are, which Debian's fpmake cannot tell by itself.
    compiler = output("fpc", "-PB").strip()
    own = (copy / compiler).resolve().parent
    output("fpc", "fpmake.pp", cwd=copy)
    prefix = folder / "prefix"
    output(copy / "fpmake", "install", f"--globalunitdir={own}", f"--prefix={prefix}", cwd=copy)
    shutil.rmtree(copy)
    return next(prefix.rglob("Davit.Raw.ppu")).parent


def test_every_unit_is_installed(units):
    expected = {path.stem for path in (BINDING / "src").glob("*.pas")}
    assert {path.stem for path in units.glob("*.ppu")} == expected


def test_the_package_has_the_version_of_the_library():
    version = os.environ["PROJECT_VERSION"]
    assert f"Version := '{version}'" in (BINDING / "fpmake.pp").read_text()


def test_every_block_of_the_manual_is_a_program():
    assert BLOCKS
    assert all(code.startswith("program ") for _, code in BLOCKS)


@pytest.mark.parametrize(("needs_gpu", "code"), BLOCKS, ids=[c.split()[1][:-1] for _, c in BLOCKS])
def test_the_manual(units, tmp_path, needs_gpu, code):
    source = tmp_path / "example.dpr"
    source.write_text(code)
    output("fpc", "-Mdelphi", "-Sew", f"-Fu{units}", f"-Fl{LIBRARY.parent}", source, cwd=tmp_path)
    if not needs_gpu:
        promised = re.findall(r"WriteLn\(.*; // (.*)", code)
        printed = output(tmp_path / "example", DAVIT_DEVICE="cpu").splitlines()
        assert [line for line in printed if line in promised] == promised
