"""The ABI has only grown since the baseline, and the guard would notice if it had not."""

import platform
import shutil

import pytest
from guard import BASELINE, ROOT, breaks, describe

pytestmark = [
    pytest.mark.skipif(not shutil.which("abidiff"), reason="libabigail is not installed"),
    pytest.mark.skipif(platform.machine() != "x86_64", reason="the baseline is of x86-64"),
]

COUNT = "(int32_t count);"
ADDED = f"{COUNT}\nenum davit_new_flags {{ DAVIT_NEW = 1 }};\nDAVIT_API void davit_new(void);"
SEED, SEQUENCE, POSITION = (f"  uint64_t {name};\n" for name in ("seed", "sequence", "position"))


@pytest.fixture
def breaks_after(tmp_path):
    def check(header, old, new, versions=""):
        shutil.copytree(ROOT / "include", tmp_path / "include")
        path = tmp_path / "include" / "davit" / header
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))
        script = tmp_path / "exports.map"
        script.write_text((ROOT / "lib" / "exports.map").read_text() + versions)
        return breaks(BASELINE, describe(tmp_path / "include", script, tmp_path))

    return check


def test_the_headers_keep_the_released_abi(tmp_path):
    described = describe(ROOT / "include", ROOT / "lib" / "exports.map", tmp_path)
    assert breaks(BASELINE, described) == ""


@pytest.mark.parametrize(
    ("header", "old", "new", "named"),
    [
        ("threads.h", COUNT, "(int64_t count);", "davit_threads_set"),
        ("threads.h", COUNT, "(int32_t count, int32_t more);", "davit_threads_set"),
        (
            "threads.h",
            "DAVIT_API davit_error *davit_threads_set",
            "void *gone",
            "davit_threads_set",
        ),
        ("copy.h", "ALWAYS = 2", "ALWAYS = 1024", "DAVIT_COPY_ALWAYS"),
        ("copy.h", "DAVIT_COPY_ALWAYS = 2,", "", "DAVIT_COPY_ALWAYS"),
        ("random.h", SEED, f"  uint64_t more;\n{SEED}", "davit_rng_state"),
        ("random.h", SEED + SEQUENCE, SEQUENCE + SEED, "davit_rng_state"),
        ("random.h", POSITION, "", "davit_rng_state"),
        ("random.h", POSITION, "  double position;\n  uint64_t more;\n", "davit_rng_state"),
    ],
)
def test_a_break_is_named(breaks_after, header, old, new, named):
    assert named in breaks_after(header, old, new)


@pytest.mark.parametrize(
    ("header", "old", "new", "versions"),
    [
        ("random.h", POSITION, f"{POSITION}  uint64_t more;\n", ""),
        ("copy.h", "ALWAYS = 2,", "ALWAYS = 2, DAVIT_COPY_NEW = 1024,", ""),
        ("threads.h", COUNT, ADDED, "DAVIT_99.0 { global: davit_new; };"),
    ],
)
def test_growth_is_no_break(breaks_after, header, old, new, versions):
    assert breaks_after(header, old, new, versions) == ""


def test_a_new_function_cannot_join_a_released_version(tmp_path):
    shutil.copytree(ROOT / "include", tmp_path / "include")
    header = tmp_path / "include" / "davit" / "threads.h"
    header.write_text(header.read_text().replace(COUNT, ADDED, 1))
    script = tmp_path / "exports.map"
    released = (ROOT / "lib" / "exports.map").read_text()
    script.write_text(released.replace("global:", "global: davit_new;", 1))
    assert "davit_new is new" in breaks(BASELINE, describe(tmp_path / "include", script, tmp_path))
