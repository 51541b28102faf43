"""Runs Rust tests, given as a command that takes libtest's options, and reports them as TAP.

Libtest cannot skip at run time, so a test does that by printing "SKIP: why" and passing.
Nor can it declare tests at run time, so one that prints "SKIP: elsewhere" is left out of the plan.
"""

import re
import shutil
import subprocess
import sys


def main(command: list[str]) -> int:
    if not shutil.which(command[0]):
        print(f"1..0 # SKIP {command[0]} is not installed")
        return 0
    run = subprocess.run(
        [*command, "--show-output"],
        stdout=subprocess.PIPE,
        text=True,
        errors="replace",
        check=False,
    )
    section = r"^---- (.+?) stdout ----\n(.*?)(?=^---- |^successes:|^failures:|\Z)"
    printed = dict(re.findall(section, run.stdout, re.MULTILINE | re.DOTALL))
    results = re.findall(r"^test (.+) \.\.\. (ok|FAILED|ignored)", run.stdout, re.MULTILINE)
    planned = re.findall(r"^running (\d+) test", run.stdout, re.MULTILINE)
    elsewhere = [r for r in results if r[1] == "ok" and "SKIP: elsewhere" in printed.get(r[0], "")]
    for name, _ in elsewhere:
        print(f"# elsewhere: {name}")
    print(f"1..{sum(map(int, planned)) - len(elsewhere)}")
    for number, (name, verdict) in enumerate((r for r in results if r not in elsewhere), 1):
        output = printed.get(name.removesuffix(" - compile fail").removesuffix(" - compile"), "")
        if verdict == "FAILED":
            print(f"not ok {number} - {name}", *output.strip().splitlines(), sep="\n# ")
        elif why := re.search(r"^SKIP: (.*)", output, re.MULTILINE):
            print(f"ok {number} - {name} # SKIP {why[1]}")
        else:
            print(f"ok {number} - {name}{' # SKIP ignored' if verdict == 'ignored' else ''}")
    return int(run.returncode != 0 or not results)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
