"""No test may stop running unnoticed."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from dev import test
from dev.support import bundled, driver, skips, tally
from dev.support.tally import Skip, Tally

LISTED, UNLISTED = "the stand-in runs no kernel", "it is flaky"


def skipping(reason):
    return f"1..2\nok 1 - a\nok 2 - b # SKIP {reason}\n"


@pytest.fixture(params=["checkout", "bundle"])
def verdict_on(request, monkeypatch, tmp_path, capsys):
    """The status and the last lines of a run whose one program prints the TAP given."""
    monkeypatch.setattr(driver, "promise", dict)
    monkeypatch.delenv("DAVIT_TEST_DRIVER", raising=False)

    def in_checkout(tap):
        monkeypatch.setattr(test.toolchains, "install_abigail", lambda: None)
        monkeypatch.setattr(test.environment, "activated", dict)
        monkeypatch.setattr(test.builds, "configure", lambda *_: tmp_path)
        monkeypatch.setattr(test.builds, "introspect", lambda *_: [])
        monkeypatch.setattr(test.builds, "run_tests", lambda *_: tally.of_program(tap, 0))
        return test.main([]), capsys.readouterr().out.splitlines()

    def in_bundle(tap):
        entry = {"name": "p", "suites": [], "command": ["printf", tap], "environment": {}}
        entry |= {"folder": str(tmp_path), "timeout": 60, "is_parallel": True}
        (tmp_path / "manifest.json").write_text(json.dumps({"tests": [entry]}))
        monkeypatch.setattr(bundled, "BUNDLE", tmp_path)
        return bundled.main(["test"]), capsys.readouterr().out.splitlines()

    return in_checkout if request.param == "checkout" else in_bundle


def test_a_listed_reason_passes_and_is_counted(verdict_on):
    status, lines = verdict_on(skipping(LISTED))
    assert (status, lines[-1]) == (0, "1 passed, 0 failed, 1 skipped")
    assert f"    1 left out: {LISTED}" in lines


@pytest.mark.parametrize("reason", [UNLISTED, ""])
def test_any_other_reason_fails(verdict_on, reason):
    status, lines = verdict_on(skipping(reason))
    assert (status, lines[-1]) == (1, "1 passed, 1 failed, 0 skipped")
    assert any("tests/skips.txt" in line and line.endswith(reason) for line in lines)
    assert "b" in lines


def test_a_host_with_a_gpu_may_not_skip_for_lack_of_one(verdict_on, monkeypatch):
    assert verdict_on(skipping("needs a real GPU"))[0] == 0
    monkeypatch.setattr(driver, "promise", lambda: {"DAVIT_TEST_DRIVER": "real"})
    assert verdict_on(skipping("needs a real GPU"))[0] == 1


def test_only_a_bundle_may_lack_what_dev_installs():
    total = tally.of_skip("a", "PyTorch is not installed")
    for is_bundle, expected in {True: Tally(skipped=1), False: Tally(failed=1)}.items():
        patterns = skips.allowed(has_gpu=True, is_bundle=is_bundle)
        assert skips.fail_unlisted(total, patterns) == expected


@pytest.mark.parametrize(
    ("output", "status", "expected"),
    [
        ("1..1\nok 1 - a@cuda:0 # SKIP so: why # SKIP\n", 0, Skip("a@cuda:0", "so: why")),
        ("1..1\nok 1 # SKIP a@cuda:0 # SKIP so: why\n", 0, Skip("a@cuda:0", "so: why")),
        ("1..0 # SKIP why\n", 0, Skip("a whole program", "why")),
        ("1..0\n", 0, Skip("a whole program", "no reason was given")),
        ("", 77, Skip("a whole program", "no reason was given")),
    ],
)
def test_every_skip_has_a_reason(output, status, expected):
    assert tally.of_program(output, status).skips == (expected,)


def test_a_test_that_every_run_leaves_to_another_fails():
    total = tally.of_program("# elsewhere: a\n# elsewhere: b[cpu]\n# elsewhere: c\n1..0\n", 0)
    assert total == Tally()
    total += tally.of_program("1..2\nok 1 - a@cuda:0,cuda:1\nok 2 - b[cuda:0]\n", 0)
    judged = skips.fail_undeclared(total)
    assert (judged, judged.accounts) == (Tally(2, 1, 0), ("--- declared in no run\nc",))


def test_pytest_declares_no_test_that_is_for_another_driver(tmp_path):
    (tmp_path / "test_sample.py").write_text(
        "import pytest\n"
        "@pytest.mark.skipif(True, reason='needs the stand-in driver')\n"
        "def test_left(): pass\n"
        "@pytest.mark.skipif(False, reason='needs a GPU')\n"
        "def test_runs(): pass\n"
        "@pytest.mark.skipif(True, reason='needs a real GPU')\n"
        "def test_skips(): pass\n"
    )
    command = [sys.executable, Path(__file__).parents[1] / "pytest_tap.py", tmp_path]
    run = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    total = tally.of_program(run.stdout, run.returncode)
    assert (total, total.elsewhere) == (Tally(1, 0, 1), {"test_sample.py::test_left"})
