"""Compares an ABI with the released one, through libabigail.

A C++ build's debug information is mostly private types, and the enumerations appear in no
signature. So what is compared is the skeleton: a library with the headers' types, a body for each
function and the real version script. The `surface` test holds the real library to the same symbols.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools"))
from dev.support import product
from dev.support.project import ROOT

BASELINE = Path(__file__).with_name("baseline.abi")
SONAME = "libdavit.so.1"
_DUMP = ["abidw", "--load-all-types", "--no-corpus-path", "--no-comp-dir-path", "--no-show-locs"]
_DUMP += ["--no-elf-needed", "--short-locs", "--type-id-style", "hash"]


def describe(include: Path, version_script: Path, work: Path) -> Path:
    """Builds the skeleton of some headers in `work`, and gives the file that describes it."""
    bodies = [f"{head} {{ __builtin_trap(); }}\n" for head in product.functions(include).values()]
    (work / "skeleton.c").write_text("".join(["#include <davit/davit.h>\n", *bodies]))
    flags = ["-shared", "-fPIC", "-g", "-gdwarf-4", "-fno-eliminate-unused-debug-types"]
    flags += [f"-I{include}", f"-Wl,--version-script={version_script}", f"-Wl,-soname,{SONAME}"]
    subprocess.run(["cc", *flags, "skeleton.c", "-o", SONAME], cwd=work, check=True)
    subprocess.run([*_DUMP, "--out-file", "skeleton.abi", SONAME], cwd=work, check=True)
    return work / "skeleton.abi"


def _drop_appended_fields(before: ElementTree.ElementTree, after: Path, trimmed: Path) -> None:
    """A struct may grow past its old end. libabigail's rule for that hides too much."""
    sizes = {
        s.get("name"): s.get("size-in-bits") for s in before.iterfind(".//class-decl[data-member]")
    }
    tree = ElementTree.parse(after)
    for struct in tree.iterfind(".//class-decl[data-member]"):
        size = sizes.get(struct.get("name"))
        if size and int(struct.attrib["size-in-bits"]) > int(size):
            struct.set("size-in-bits", size)
            for field in list(struct):
                if int(field.attrib["layout-offset-in-bits"]) >= int(size):
                    struct.remove(field)
    tree.write(trimmed)


def _symbols(tree: ElementTree.ElementTree) -> dict[str, str]:
    return {s.attrib["name"]: s.get("version", "") for s in tree.iterfind(".//elf-symbol")}


def breaks(baseline: Path, described: Path) -> str:
    """What would fail a program built against the baseline, or nothing."""
    before = ElementTree.parse(baseline)
    old, new = _symbols(before), _symbols(ElementTree.parse(described))
    problems = [
        f"{name} is new, so it needs a new version in lib/exports.map, not {version or 'none'}"
        for name, version in new.items()
        if name not in old and version in {"", *old.values()}
    ]
    command = ["abidiff", "--non-reachable-types", "--no-added-syms", "--leaf-changes-only"]
    with tempfile.NamedTemporaryFile() as trimmed:
        _drop_appended_fields(before, described, Path(trimmed.name))
        command += [str(baseline), trimmed.name]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
    # Status 4 alone may be a type that was only added.
    if run.returncode & ~4 or re.search(r"\b[1-9]\d* (removed|changed|leaf)", run.stdout, re.I):
        problems.append(run.stdout + run.stderr)
    return "\n".join(problems)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", action="store_true", help="make today's ABI the baseline")
    parser.add_argument("--complete", action="store_true", help="fail if it lacks anything")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        described = describe(ROOT / "include", ROOT / "lib" / "exports.map", Path(work))
        if problems := breaks(BASELINE, described) if BASELINE.exists() else "":
            print(problems)
            return 1
        if options.record:
            BASELINE.write_text(described.read_text())
        # Seen from the other side, all that has been added is a break.
        if options.complete and breaks(described, BASELINE):
            print(f"The ABI has grown. Record it: {__file__} --record")
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
