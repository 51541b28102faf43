"""The tools that judge the project must notice a failure."""

import os
import subprocess
import sys
from pathlib import Path, PurePath

import pytest
from harness import Row

from dev.support import builds, includes, runner, tally
from dev.support.tally import Tally


@pytest.mark.parametrize(
    ("path", "include", "allowed"),
    [
        ("lib/api/a.cpp", '"cuda/backend.hpp"', True),
        ("lib/cuda/copy/a.cu", "<cuda.h>", True),
        ("lib/ops/a.cpp", "<davit/numeric/philox.hpp>", True),
        ("lib/ops/a.cpp", '"cpu/backend.hpp"', False),
        ("lib/core/tensor/a.hpp", '"ops/view.hpp"', False),
        ("lib/core/context/a.hpp", '"core/memory/heap.hpp"', True),
        ("lib/core/memory/a.hpp", '"core/context/context.hpp"', False),
        ("lib/core/order/a.hpp", '"core/backend/backend.hpp"', False),
        ("lib/cuda/a.cpp", '"core/backend/backend.hpp"', True),
        ("lib/cuda/a.cpp", '"core/memory/block.hpp"', False),
        ("lib/core/a.hpp", '"core/base/error.hpp"', False),
        ("lib/cpu/a.cpp", '"cuda/driver.hpp"', False),
        ("lib/api/a.cpp", "<cuda.h>", False),
        ("lib/platform/a.cpp", "<davit/error.h>", False),
        ("lib/core/base/a.cpp", '"error.hpp"', False),
        ("lib/core/base/a.cpp", '"core/../cuda/driver.hpp"', False),
        ("lib/new/a.cpp", "<vector>", False),
        ("include/davit/numeric/a.hpp", "<davit/dtype.h>", False),
    ],
)
def test_includes_point_one_way(path, include, allowed):
    assert (not list(includes.problems(PurePath(path), f"#include {include}\n"))) == allowed


@pytest.mark.parametrize(
    ("output", "status", "expected"),
    [
        ("1..3\nok 1\nnot ok 2\nok 3 # SKIP no GPU\n# ok - group\n", 1, Tally(1, 1, 1)),
        ("1..2\nok 1\n", 0, Tally(1, 1, 0)),
        ("1..1\nok 1\n", 23, Tally(1, 1, 0)),
        ("1..0 # SKIP no GPU\n", 0, Tally(0, 0, 1)),
        ("okay\n", 0, Tally(1, 0, 0)),
        ("", -11, Tally(0, 1, 0)),
        ("", 77, Tally(0, 0, 1)),
    ],
)
def test_cases_are_counted(output, status, expected):
    assert tally.of_program(output, status) == expected


@pytest.mark.parametrize(
    ("stdout", "result", "status", "expected"),
    [
        ("1..3\nok 1\nnot ok 2 b\n# why\nok 3\n", "FAIL", 1, "(status 1)\nnot ok 2 b\n# why\nok 3"),
        ("1..3\nok 1\nok 2\n", "ERROR", -11, "(signal 11)\nok 2"),
        ("", "TIMEOUT", -15, "(timed out)"),
    ],
)
def test_the_totals_name_what_failed(stdout, result, status, expected):
    fine = {"name": "a", "stdout": "1..1\nok 1\n", "result": "OK", "returncode": 0}
    broken = {"name": "b", "stdout": stdout, "result": result, "returncode": status}
    total = builds.count_logged(broken | {"is_fail": True})
    total += builds.count_logged(fine | {"is_fail": False})
    assert total.accounts == (f"--- b {expected}",)


def test_pytest_reports_each_outcome_as_tap(tmp_path):
    (tmp_path / "test_sample.py").write_text(
        "import pytest\n"
        "def test_passes(): print('not ok 9')\n"
        "def test_fails(): assert False\n"
        "def test_skips(): pytest.skip('the reason')\n"
        "def test_cannot_start(no_such_fixture): pass\n"
    )
    command = [sys.executable, Path(__file__).parents[1] / "pytest_tap.py", "-s", tmp_path]
    run = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert tally.of_program(run.stdout, run.returncode) == Tally(1, 2, 1)
    assert "# SKIP the reason" in run.stdout


def test_a_bundled_test_that_hangs_is_stopped():
    command = [sys.executable, "-c", "import time; time.sleep(60)"]
    outcome = runner.run_one(
        runner.Test("hang", [], command, dict(os.environ), ".", 0.2, True), None
    )
    assert (outcome.counts, outcome.ending) == (Tally(failed=1), "timed out")


@pytest.mark.parametrize(
    ("program", "counts"), [("no-such-tool", Tally(skipped=1)), ("./no-such-test", Tally(failed=1))]
)
def test_a_bundle_skips_for_a_missing_tool_but_not_for_a_missing_test(program, counts):
    test = runner.Test("missing", [], [program], dict(os.environ), ".", 1, True)
    assert runner.run_one(test, None).counts == counts


def test_a_benchmark_target_bounds_the_ratio():
    assert [Row("w", ours, "GB/s", "p", 2, at_least=3).met for ours in (5, 6)] == [False, True]
    assert [Row("w", ours, "ns", "p", 2, at_most=3).met for ours in (6, 7)] == [True, False]
    assert Row("w", 1, "GB/s", at_least=3).met is None
