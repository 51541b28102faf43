"""What a call of a formula costs on the host: the first one, which compiles, and later ones."""

import statistics
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from formula_trial import Call, Trial, Work, check, on_host
from harness import Row

import davit

CALLS = 200
# Each is also C++ and Python, and no other row has it. The first loads the compiler.
NEW_FORMULAS = [
    "x - y * x",
    "0.5 * y * (1 + tanh(0.7978845608 * (x + 0.044715 * x * x * x)))",
    "2 * x + 3 * x * y",
    "x / (1 + exp(-y))",
    "log(1 + x * x) * sqrt(2 + y * y)",
    "exp(-x * x) * cos(3 * y)",
]
NEW_REDUCTIONS = ["sum(x * y)", "mean(x + normal(rng))", "sum(exp(x - y))", "mean(abs(x * y))"]


def _milliseconds(trial: Trial, call: Call) -> tuple[float, Any]:
    trial.device.synchronize()
    start = time.perf_counter()
    result = call()
    trial.device.synchronize()
    return (time.perf_counter() - start) * 1e3, result


def first_call(trial: Trial, work: str) -> Iterator[Row]:
    x, y = trial.rng.normal(1 << 16), trial.rng.normal(1 << 16)
    times: dict[str, list[float]] = {"": [], "CuPy's kernel": []}
    for text in NEW_FORMULAS:
        expected = eval(text, vars(np) | {"x": on_host(x), "y": on_host(y)})
        calls: dict[str, Call] = {"": partial(davit.evaluate, text, x=x, y=y)}
        if trial.cupy:
            kernel = trial.cupy.ElementwiseKernel("T x, T y", "T z", f"z = {text}", "first")
            calls |= trial.in_cupy("CuPy's kernel", kernel, x, y)
        for name, call in calls.items():
            taken, result = _milliseconds(trial, call)
            check(result, expected.__getitem__, 1e-5)
            times[name].append(taken)
    ours, theirs = (statistics.median(each[1:]) if each else None for each in times.values())
    assert ours
    yield Row(work, ours, "ms", "CuPy's kernel" if theirs else "", theirs, at_most=0.75)
    yield Row(f"{work}, the slowest", max(times[""][1:]), "ms")


def first_reduction(trial: Trial, work: str) -> Iterator[Row]:
    given = {"x": trial.rng.normal(1 << 20), "y": trial.rng.normal(1 << 20), "rng": trial.rng}
    times = []
    for text in NEW_REDUCTIONS:
        formula = davit.Formula(text)
        names: dict[str, Any] = {name: given[name] for name in formula.arguments}
        twin = {
            name: value.clone("cpu") if name == "rng" else value.to("cpu")
            for name, value in names.items()
        }
        taken, result = _milliseconds(trial, partial(formula, **names))
        if result.tobytes() != formula(**twin).tobytes():
            raise AssertionError(f"{text} differs from the CPU's")
        times.append(taken)
    yield Row(work, statistics.median(times), "ms")


def repeated_call(trial: Trial, work: str) -> Iterator[Row]:
    """Ours and PyTorch's take turns, so that a change in the machine's speed reaches both."""
    a, b, c = (trial.rng.normal(1000) for _ in range(3))
    text, torch = "2*a + 3*b*c", trial.torch
    formula, expected = davit.Formula(text), 2 * on_host(a) + 3 * on_host(b) * on_host(c)
    calls: dict[str, Call] = {
        "evaluate": lambda: davit.evaluate(text, a=a, b=b, c=c),
        "Formula": lambda: formula(a=a, b=b, c=c),
        "a + b": lambda: a + b,
    }
    if torch:
        x, y, z = (torch.tensor(t.tolist(), device=str(trial.device)) for t in (a, b, c))
        calls["on PyTorch's"] = lambda: formula(a=x, b=y, c=z)
    for name, call in calls.items():
        check(call(), (on_host(a) + on_host(b) if name == "a + b" else expected).__getitem__, 1e-5)
    times: dict[str, list[float]] = {}
    for _ in range(17):
        for name, call in (calls | ({"": lambda: x + y} if torch else {})).items():
            trial.device.synchronize()
            start = time.perf_counter()
            for _ in range(CALLS):
                call()
            trial.device.synchronize()
            times.setdefault(name, []).append((time.perf_counter() - start) / CALLS * 1e6)
    medians = {name: statistics.median(each[2:]) for name, each in times.items()}
    theirs = medians.pop("", None)
    for name, ours in medians.items():
        limit = None if name == "on PyTorch's" else 1
        yield Row(f"{work}, {name}", ours, "us", "PyTorch" if torch else "", theirs, at_most=limit)


GPU_WORK: dict[str, Work] = {
    "first call": first_call,
    "first call of a sum": first_reduction,
    "repeated call": repeated_call,
}
