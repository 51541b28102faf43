#!/usr/bin/env python3
"""Runs davit-info, whose path is the argument, as a user would. Speaks TAP."""

import json
import os
import shlex
import subprocess
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

DRIVER = os.environ.get("DAVIT_TEST_DRIVER")
# In a cross build, Meson names the emulator that runs its programs.
EMULATOR = shlex.split(os.environ.get("MESON_EXE_WRAPPER", ""))
Test = Callable[[], None]
# The tests that are left to a run with another driver.
ELSEWHERE = set()


def only_if(applies: bool) -> Callable[[Test], Test]:
    def declare(test: Test) -> Test:
        if not applies:
            ELSEWHERE.add(test.__name__)
        return test

    return declare


def run(*options: str, status: int = 0, **settings: str) -> str:
    environment = {key: value for key, value in os.environ.items() if key != "DAVIT_DEVICE"}
    command = [*EMULATOR, sys.argv[1], *options]
    done = subprocess.run(command, env=environment | settings, capture_output=True, check=False)
    assert done.returncode == status, done
    assert not (done.stdout if status == 2 else done.stderr), done
    return (done.stdout + done.stderr).decode()


def survey(*options: str, status: int = 0, **settings: str) -> Any:
    return json.loads(run("--json", *options, status=status, **settings))


def assert_explained(availability: str, fragment: str, **settings: str) -> None:
    found = survey(**settings)
    cuda = found["backends"][1]
    assert cuda["availability"] == availability, cuda
    assert fragment in cuda["reason"], cuda
    assert [device["id"] for device in found["devices"]] == ["cpu"]
    assert found["default_device"] == "cpu"
    table = run("--check", **settings)
    assert "cuda: unavailable" in table, table
    assert cuda["reason"] in table, table


def test_help_and_usage() -> None:
    assert "--check" in run("--help")
    assert "'--jsno'" in run("--jsno", status=2)


def test_the_table_and_the_json_agree() -> None:
    found, table = survey(), run()
    assert found["version"] == run("--version").strip()
    assert table.startswith(f"Davit {found['version']}\n")
    assert f"Default device: {found['default_device']} ({found['default_reason']})" in table
    for device in found["devices"]:
        (row,) = (line for line in table.splitlines() if line.startswith(device["id"] + "  "))
        assert device["label"] in row
        assert device["uuid"] in row
        assert f"{device['total_bytes'] / 2**30:.1f} GiB" in row
        assert "check_passed" not in device


def test_output_that_cannot_be_written_is_a_failure() -> None:
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run(
            [*EMULATOR, sys.argv[1]], stdout=full, stderr=subprocess.PIPE, check=False
        )
    assert done.returncode == 1
    assert b"could not be written" in done.stderr


def test_a_bad_default_device_is_shown_with_the_devices() -> None:
    found = survey(status=1, DAVIT_DEVICE="abacus")
    assert found["default_device"] is None
    assert "abacus" in found["default_reason"]
    assert found["devices"][0]["id"] == "cpu"


@only_if(DRIVER != "stand-in")
def test_the_check_passes_where_kernels_run() -> None:
    assert all(device["check_passed"] for device in survey("--check")["devices"])


@only_if(DRIVER == "stand-in")
def test_the_check_catches_a_gpu_that_computes_nothing() -> None:
    table = run("--check", status=1, DAVIT_STAND_IN="prohibited=0")
    assert "Check of cpu: passed" in table
    assert "cuda:0 is unusable" in table
    assert "Check of cuda:0: FAILED" in table
    assert "Check of cuda:1: FAILED: random bits differ" in table
    checked = survey("--check", status=1)["devices"]
    assert [device["check_passed"] for device in checked] == [True, False, False]


@only_if(DRIVER == "stand-in")
def test_properties_are_exact() -> None:
    found = survey()
    assert found["default_device"] == "cuda:1"
    assert found["backends"][1]["driver_version"] == 13000
    large = found["devices"][2]
    assert large["total_bytes"] == 80 * 2**30
    assert large["free_bytes"] is None
    assert large["max_grid"] == [2**31 - 1, 65535, 65534]
    assert large["is_gpu"] is True
    assert "driver 13.0" in run()


@only_if(DRIVER == "stand-in")
def test_any_name_makes_valid_json() -> None:
    name = 'a"b\\c\x01d\té€😀'.encode() + b"\xff\xed\xa0\x80\xe2\x82"
    found = survey(DAVIT_STAND_IN=os.fsdecode(b"devices=1,name=" + name + b"!"))
    assert found["devices"][1]["name"] == 'a"b\\c\x01d\té€😀' + "\ufffd" * 6 + "!"


@only_if(DRIVER == "absent")
def test_no_driver_is_explained() -> None:
    if survey()["backends"][1]["toolkit_version"]:
        assert_explained("no_driver", "libcuda.so.1")
    else:
        assert_explained("not_built", "built")


@only_if(DRIVER == "stand-in")
def test_each_failure_of_a_driver_is_explained() -> None:
    assert_explained("stub_driver", "stub", DAVIT_STAND_IN="init=34")
    assert_explained("no_device", "no", DAVIT_STAND_IN="devices=0")
    assert_explained("driver_too_old", "11.8", DAVIT_STAND_IN="version=11080")
    assert_explained("driver_too_old", "cuInit", DAVIT_STAND_IN="missing=cuInit")
    assert_explained("driver_failed", "DRIVER_MISMATCH", DAVIT_STAND_IN="init=803")


def main() -> int:
    tests = {name: test for name, test in globals().items() if name.startswith("test_")}
    for name in sorted(ELSEWHERE):
        print(f"# elsewhere: {name}")
        del tests[name]
    print(f"1..{len(tests)}")
    failed = False
    for number, (name, test) in enumerate(tests.items(), 1):
        try:
            test()
            print(f"ok {number} - {name}")
        except (AssertionError, ValueError, LookupError):
            failed = True
            print(f"not ok {number} - {name}")
            print("# " + traceback.format_exc().strip().replace("\n", "\n# "))
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
