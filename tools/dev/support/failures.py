"""Short accounts of failed test programs, for the end of a run, where a reader looks first."""

import re

EXCERPT_LINES = 30
# Lines of TAP, a child process's too, that say nothing about a failure.
_FRAMING = re.compile(
    r"(# child: )?\s*(TAP version|1\.\.|# note:|severity:|(---|\.{3}|message: \|-)?$)"
)


def ending(status: int) -> str:
    return f"signal {-status}" if status < 0 else f"status {status}"


def account(name: str, ending: str, output: str) -> str:
    """What went wrong, without the cases that passed, bar the last: a crash comes after it."""
    lines = [line[:220] for line in output.splitlines() if not _FRAMING.match(line)]
    passes = [i for i, line in enumerate(lines) if re.match(r"ok\b", line)]
    hidden = set(passes[:-1])
    lines = [line for i, line in enumerate(lines) if i not in hidden]
    if len(lines) > EXCERPT_LINES:
        lines[EXCERPT_LINES - 10 : -10] = [f"[{len(lines) - EXCERPT_LINES} more lines]"]
    return "\n".join([f"--- {name} ({ending})", *lines])
