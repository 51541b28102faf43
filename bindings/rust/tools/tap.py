"""Runs Rust tests, given as a command that takes libtest's options, and reports them as TAP.

Libtest cannot skip at run time, so a test does that by printing "SKIP: why" and passing.
"""

import re
import subprocess
import sys


def main(command: list[str]) -> int:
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
    print(f"1..{sum(map(int, planned))}")
    for number, (name, verdict) in enumerate(results, 1):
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
