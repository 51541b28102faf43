"""Runs random formulas: on the CPU against the reference, or on a GPU against the CPU.

Each failure is made as small as it can quickly be, and printed with its seed. A crash costs only
its own case.
"""

import argparse
import ast
import copy
import faulthandler
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "copy"))
from calling import IS_STAND_IN
from cases import Array, Call, difference
from generator import random_case
from values import UnspecifiedError

import davit

SECONDS_FOR_A_CASE = 60
SECONDS_TO_SHRINK = 2
# Valid texts that Davit refuses all the same. test_text.py has them.
LIKELY_SLIPS = (
    "gives the draws a shape",
    "draws would repeat",
    "bind more tightly",
    "does not go on",
    "one number",
)


def outcome(call, device):
    """A word for what happened, and any difference."""
    wanted = call.in_reference() if device == "cpu" else call.on_device("cpu")
    got = call.on_device(device)
    if any(words in str(got.get("the call")) for words in LIKELY_SLIPS):
        return "refused", None
    found = difference(got, wanted)
    return "failed" if found else "refused" if "the call" in wanted else "agreed", found


def _simpler_sources(source):
    """With one statement or result less, or an operand in place of its operation."""
    tree = ast.parse(source)
    for position, parent in enumerate(ast.walk(tree)):
        for name, child in ast.iter_fields(parent):
            for i, node in enumerate(child if isinstance(child, list) else [child]):
                choices = []
                if isinstance(node, ast.expr) and name not in ("func", "iter"):
                    parts = node.args if isinstance(node, ast.Call) else ast.iter_child_nodes(node)
                    choices = [[part] for part in parts if isinstance(part, ast.expr)]
                if name in ("body", "elts", "keywords"):
                    choices.insert(0, [])
                for choice in choices:
                    twin = copy.deepcopy(tree)
                    target = list(ast.walk(twin))[position]
                    if isinstance(child, list):
                        getattr(target, name)[i : i + 1] = choice
                    else:
                        setattr(target, name, choice[0])
                    yield ast.unparse(twin)


def _simpler(case):
    if case.outs:
        yield replace(case, outs=())
    if case.margins:
        yield replace(case, margins=None)
    for axis, extent in case.sizes.items():
        for smaller in sorted({1, 2, extent // 8, extent // 2} - {0}):
            if smaller < extent:
                yield replace(case, sizes=case.sizes | {axis: smaller})
    yield from (replace(case, source=source) for source in _simpler_sources(case.source))
    for name, array in Call(case).arguments.items():
        if isinstance(array, Array) and array.layout:
            yield replace(case, arguments=case.arguments | {name: replace(array, layout=0)})


def _still_fails(case, device, found):
    """In the same way, or else a mistake in the text would pass for the failure."""
    try:
        now = outcome(Call(case), device)[1]
    except davit.DeviceError:
        raise
    except Exception:
        return None
    is_alike = now and (
        now.split(": ")[-1] == found.split(": ")[-1] or "refused" not in now + found
    )
    return now if is_alike else None


def shrunk(case, device, found):
    deadline = time.monotonic() + SECONDS_TO_SHRINK
    while True:
        for simpler in _simpler(case):
            if time.monotonic() > deadline:
                return case, found
            if now := _still_fails(simpler, device, found):
                case, found = simpler, now
                break
        else:
            return case, found


def work(device, limit, seeds):
    """Prints two lines for a seed: what to say if this process dies, and then the outcome."""
    for seed in seeds:
        faulthandler.dump_traceback_later(SECONDS_FOR_A_CASE, exit=True)
        print(json.dumps([seed, "started", "while the formula was being made"]), flush=True)
        case = random_case(seed, limit)
        if IS_STAND_IN and any(out and out.inside for out in case.outs):
            # An overlap is undone by a copy's kernel, which the stand-in does not run.
            case = replace(case, outs=())
        call = Call(case)
        print(json.dumps([seed, "started", str(call)]), flush=True)
        try:
            word, found = outcome(call, device)
        except UnspecifiedError:
            word, found = "unspecified", None
        if found:
            print(json.dumps([seed, "started", f"{found}\n{call}"]), flush=True)
            case, found = shrunk(case, device, found)
        print(json.dumps([seed, word, found and f"{found}\n{Call(case)}"]), flush=True)


@dataclass
class Run:
    device: str
    limit: int
    # No case starts after this long, or after this many failures.
    seconds: float = 3600
    failure_limit: int = 8
    counts: Counter = field(default_factory=Counter)
    failures: list = field(default_factory=list)

    def over(self, seeds, jobs=1):
        self.deadline = time.monotonic() + self.seconds
        with ThreadPoolExecutor(jobs) as pool:
            list(pool.map(self._share, (seeds[job::jobs] for job in range(jobs))))
        return self

    def _is_over(self):
        return time.monotonic() > self.deadline or len(self.failures) >= self.failure_limit

    def _note(self, seed, word, report):
        self.counts[word] += 1
        if word == "failed":
            again = f"{Path(__file__).name} {self.device} {seed} --count 1 --limit {self.limit}"
            self.failures.append(f"--- {again}\n{report}")
            print(self.failures[-1], flush=True)

    def _share(self, seeds):
        while seeds and not self._is_over():
            job = json.dumps([self.device, self.limit, list(seeds)])
            with tempfile.TemporaryFile("w+") as errors:
                command = [sys.executable, __file__, "--work", job]
                child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True)
                last = "before the first case"
                with child:
                    for line in child.stdout:
                        seed, word, last = json.loads(line)
                        if word != "started":
                            seeds = seeds[1:]
                            self._note(seed, word, last)
                            if self._is_over():
                                child.kill()
                                return
                if child.returncode:
                    errors.seek(0)
                    said = "".join(errors.readlines()[-12:])
                    report = f"the process ended with status {child.returncode}\n{last}\n{said}"
                    self._note(seeds[0] if seeds else None, "failed", report)
                    seeds = seeds[1:]


def main():
    if sys.argv[1:2] == ["--work"]:
        # Compiled formulas that will never be used again need not fill the driver's disk cache.
        os.environ["CUDA_CACHE_DISABLE"] = "1"
        faulthandler.enable()
        return work(*json.loads(sys.argv[2]))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", nargs="?", default="cpu")
    parser.add_argument("seed", nargs="?", type=int, default=0, help="the first one")
    parser.add_argument("--count", type=int, default=300, help="of formulas")
    parser.add_argument("--limit", type=int, default=3000, help="the most elements in a shape")
    parser.add_argument("--jobs", type=int, default=1, help="processes")
    parser.add_argument("--seconds", type=float, default=3600, help="stop after this long")
    parser.add_argument("--failures", type=int, default=8, help="stop after this many")
    parser.add_argument("--here", action="store_true", help="in this process, for a debugger")
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.count)
    if options.here:
        return work(options.device, options.limit, seeds)
    run = Run(options.device, options.limit, options.seconds, options.failures)
    run.over(seeds, options.jobs)
    print(", ".join(f"{count} {word}" for word, count in run.counts.most_common()))
    return 1 if run.failures else 0


if __name__ == "__main__":
    sys.exit(main())
