"""Counts individual test cases."""

import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from dev.support import failures
from dev.support.project import Command

# The exit status by which a whole test program says that it skipped.
SKIP_STATUS = 77


@dataclass(frozen=True)
class Skip:
    case: str
    reason: str


@dataclass(frozen=True)
class Tally:
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    # What failed, to be shown again beside the totals.
    accounts: tuple[str, ...] = field(default=(), compare=False)
    skips: tuple[Skip, ...] = field(default=(), compare=False)
    # Tests by name: those that a run declared, and those that it left to a run with another driver.
    declared: frozenset[str] = field(default=frozenset(), compare=False)
    elsewhere: frozenset[str] = field(default=frozenset(), compare=False)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.passed + other.passed,
            self.failed + other.failed,
            self.skipped + other.skipped,
            self.accounts + other.accounts,
            self.skips + other.skips,
            self.declared | other.declared,
            self.elsewhere | other.elsewhere,
        )

    def __str__(self) -> str:
        return f"{self.passed} passed, {self.failed} failed, {self.skipped} skipped"

    def blaming(self, account: str) -> "Tally":
        """The same counts, with an account of their failures if they have any."""
        return self + Tally(accounts=(account,)) if self.failed else self


def of_check(succeeded: bool) -> Tally:
    return Tally(passed=1) if succeeded else Tally(failed=1)


def of_skip(case: str, reason: str) -> Tally:
    return Tally(skipped=1, skips=(Skip(case, reason or "no reason was given"),))


def _of_case(line: str) -> Tally:
    """Counts a line such as "ok 3 - name # SKIP reason"."""
    # cmocka adds a "# SKIP" of its own: version 2 at the end, and version 1 before the name.
    line = re.sub(r"^(ok \d+) # SKIP (?=.* # SKIP .)", r"\1 - ", line)
    head, *reasons = (part.strip() for part in re.split("# skip", line, flags=re.IGNORECASE))
    case = re.sub(r"^(not )?ok[\s\d]*(- )?", "", head)
    is_ok = line.startswith("ok")
    counted = of_skip(case, reasons[0]) if is_ok and reasons else of_check(is_ok)
    return replace(counted, declared=frozenset([_test_of(case)]))


def _test_of(case: str) -> str:
    """A case's name without its devices or parameters."""
    return re.sub(r"@\S*$|\[.*\]", "", case)


def of_program(output: str, status: int) -> Tally:
    """Counts the cases in a program's TAP output. A program that prints none is one case."""
    cases = re.findall(r"^(?:not )?ok\b.*", output, re.MULTILINE)
    plans = [int(count) for count in re.findall(r"^1\.\.(\d+)", output, re.MULTILINE)]
    elsewhere = frozenset(map(_test_of, re.findall(r"^# elsewhere: (.*)", output, re.MULTILINE)))
    is_empty = status == 0 and plans == [0] and not elsewhere
    if not cases and (status == SKIP_STATUS or is_empty):
        reason = re.search(r"# SKIP (.*)", output, re.IGNORECASE)
        return of_skip("a whole program", reason[1] if reason else "")
    if not cases and not plans:
        return of_check(status == 0)
    total = sum(map(_of_case, cases), Tally(elsewhere=elsewhere))
    # A crash, a time-out or a sanitizer's report at exit leaves no "not ok" line.
    broke = status != 0 or sum(plans) != len(cases)
    return replace(total, failed=total.failed or int(broke))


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
