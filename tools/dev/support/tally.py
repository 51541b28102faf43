"""Counts individual test cases."""

import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field

from dev.support import failures
from dev.support.project import Command

# The exit status by which a whole test program says that it skipped.
SKIP_STATUS = 77


@dataclass(frozen=True)
class Tally:
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    # What failed, to be shown again beside the totals.
    accounts: tuple[str, ...] = field(default=(), compare=False)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.passed + other.passed,
            self.failed + other.failed,
            self.skipped + other.skipped,
            self.accounts + other.accounts,
        )

    def __str__(self) -> str:
        return f"{self.passed} passed, {self.failed} failed, {self.skipped} skipped"

    def blaming(self, account: str) -> "Tally":
        """The same counts, with an account of their failures if they have any."""
        return self + Tally(accounts=(account,)) if self.failed else self


def of_check(succeeded: bool) -> Tally:
    return Tally(passed=1) if succeeded else Tally(failed=1)


def of_program(output: str, status: int) -> Tally:
    """Counts the cases in a program's TAP output. A program that prints none is one case."""
    cases = re.findall(r"^(not )?ok\b(.*)", output, re.MULTILINE)
    plans = [int(count) for count in re.findall(r"^1\.\.(\d+)", output, re.MULTILINE)]
    if not cases and (status == SKIP_STATUS or (status == 0 and plans == [0])):
        return Tally(skipped=1)
    if not cases and not plans:
        return of_check(status == 0)
    failed = sum(bool(negation) for negation, _ in cases)
    skipped = sum(not negation and "# skip" in rest.lower() for negation, rest in cases)
    # A crash, a time-out or a sanitizer's report at exit leaves no "not ok" line.
    broke = status != 0 or sum(plans) != len(cases)
    return Tally(len(cases) - failed - skipped, failed or int(broke), skipped)


def of_command(command: Command, environment: Mapping[str, str]) -> Tally:
    """Runs a program that speaks TAP, showing its lines as they come."""
    lines = []
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout or []:
            print(line, end="", flush=True)
            lines.append(line)
    output, status = "".join(lines), process.returncode
    account = failures.account(str(command[-1]), failures.ending(status), output)
    return of_program(output, status).blaming(account)
