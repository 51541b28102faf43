"""Formulas on large tensors. A rate in GB/s counts each input and result once."""

import math
import statistics
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np
from formula_trial import Call, Expected, Trial, Work, on_host
from harness import Row, Skip, is_alone, peer

import davit

Rows = Iterator[Row | Skip]

GELU = "0.5 * x * (1 + tanh(0.7978845608 * (x + 0.044715 * x * x * x)))"
OPTION = "mean(maximum(100 * exp(0.03 + 0.2 * normal(rng)) - 105, 0))"
PRICER = """
    s = float32(spot)
    for step in range(steps) { s = s * exp(drift + vol * normal(rng)) }
    mean(maximum(s - strike, 0))"""
SOFTMAX = "e = exp(x - max(x, axis=-1, keepdims=true)); e / sum(e, axis=-1, keepdims=true)"
LAYER_NORM = """
    spread = var(x, axis=-1, keepdims=true)
    (x - mean(x, axis=-1, keepdims=true)) / sqrt(spread + 1e-5)"""


def _gelu(x: Any, tanh: Callable[[Any], Any] = np.tanh) -> Any:
    return 0.5 * x * (1 + tanh(0.7978845608 * (x + 0.044715 * x * x * x)))


def _price(drift: float, vol: float) -> Expected:
    """Black and Scholes' value of maximum(100 * exp(drift + vol * z) - 105, 0)."""
    d, below = (math.log(100 / 105) + drift) / vol, statistics.NormalDist().cdf
    return lambda _: 100 * math.exp(drift + vol**2 / 2) * below(d + vol) - 105 * below(d)


def _price_tolerance(paths: int) -> float:
    """Six standard errors."""
    return 10 / math.sqrt(paths)


def gelu(dtype: str, trial: Trial, work: str) -> Rows:
    x, is_wide = trial.normals()[0].to(dtype=dtype), dtype == "float32"
    peers = trial.in_torch(lambda x: _gelu(x, lambda y: y.tanh()), x, compiles=True)
    if is_wide and trial.cupy:
        code = "y = 0.5f * x * (1 + tanhf(0.7978845608f * (x + 0.044715f * x * x * x)))"
        kernel = trial.cupy.ElementwiseKernel("float32 x", "float32 y", code, "gelu")
        peers |= trial.in_cupy("CuPy's kernel", kernel, x)
    yield from trial.compare(
        work,
        2 * x.nbytes,
        lambda: davit.evaluate(GELU, x=x),
        lambda part: _gelu(on_host(x[part])),
        peers,
        {"torch.compile": 0.97} if is_wide else {},
        tolerance=1e-5 if is_wide else 2e-2,
    )


def normalise(trial: Trial, work: str) -> Rows:
    images = trial.rng.bits((trial.count >> 18, 224, 224, 3), "uint8")
    mu, sigma = (
        davit.asarray(np.array(values, np.float32).reshape(3, 1, 1)).to(trial.device)
        for values in ([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
    )
    x = images.permute((0, 3, 1, 2))

    def theirs(images: Any, mu: Any, sigma: Any) -> Any:
        return ((images.permute(0, 3, 1, 2) / 255 - mu) / sigma).contiguous()

    yield from trial.compare(
        work,
        5 * x.size,
        lambda: davit.evaluate("(x / 255 - mu) / sigma", x=x, mu=mu, sigma=sigma),
        lambda part: (on_host(x[part]) / 255 - on_host(mu)) / on_host(sigma),
        trial.in_torch(theirs, images, mu, sigma, compiles=True),
        {"torch.compile": 1},
    )


def option(trial: Trial, work: str) -> Rows:
    paths, torch, device = trial.count, trial.torch, str(trial.device)

    def theirs() -> Any:
        z = torch.randn(paths, device=device)
        return (100 * torch.exp(0.03 + 0.2 * z) - 105).clamp(min=0).mean()

    yield from trial.compare(
        work,
        paths,
        lambda: davit.evaluate(OPTION, rng=trial.rng, shape=(paths,)),
        _price(0.03, 0.2),
        trial.in_torch(theirs, compiles=True),
        {"torch.compile": 2},
        unit="G/s",
        tolerance=_price_tolerance(paths),
    )


def pricer(trial: Trial, work: str) -> Rows:
    paths, steps, torch = trial.count >> 5, 252, trial.torch
    price = davit.Formula(PRICER)
    numbers: Any = {"spot": 100.0, "strike": 105.0, "drift": 1e-4, "vol": 0.0126, "steps": steps}

    def step(s: Any) -> Any:
        return s * torch.exp(1e-4 + 0.0126 * torch.randn_like(s))

    def theirs(step: Callable[[Any], Any]) -> Any:
        s = torch.full((paths,), 100.0, device=str(trial.device))
        for _ in range(steps):
            s = step(s)
        return (s - 105).clamp(min=0).mean()

    # torch.compile unrolls a loop, and would take minutes over this one.
    ways = {"compiled steps": torch.compile(step, dynamic=False), "PyTorch": step} if torch else {}
    yield from trial.compare(
        work,
        paths * steps,
        lambda: price(rng=trial.rng, shape=(paths,), **numbers),
        _price(1e-4 * steps, 0.0126 * math.sqrt(steps)),
        {name: partial(theirs, way) for name, way in ways.items()},
        unit="G/s",
        tolerance=_price_tolerance(paths),
    )


def exact_sum(dtype: str, is_spread: bool, trial: Trial, work: str) -> Rows:
    x, host = trial.normals(dtype)
    if is_spread:
        # Any bits, under exponents from -120 to 39.
        kind = np.finfo(dtype)
        low, high = ((kind.maxexp - 1 + exponent) << kind.nmant for exponent in (-120, 40))
        x = trial.rng.integers(low, high, x.shape, f"int{kind.bits}").view(dtype)
        host = np.from_dlpack(x.to("cpu"))
    total = host.sum(dtype=np.float64)
    yield from trial.compare(
        work,
        x.nbytes,
        lambda: davit.evaluate("sum(x)", x=x),
        lambda _: total,
        trial.in_torch(lambda x: x.sum(), x) | trial.in_cupy("CUB", lambda x: x.sum(), x),
        {"PyTorch": 0.3 if is_spread else 0.9},
        tolerance=1e-7 if dtype == "float32" else 1e-11,
    )


def axis_sum(is_square: bool, axis: int, trial: Trial, work: str) -> Rows:
    width = math.isqrt(trial.count) if is_square else 16
    x, host = (array.reshape((trial.count // width, width)) for array in trial.normals())

    @cache
    def sums(start: int | None, stop: int | None) -> Any:
        return (host[start:stop] if axis else host[:, start:stop]).sum(axis, np.float64)

    yield from trial.compare(
        work,
        x.nbytes,
        lambda: davit.evaluate(f"sum(x, axis={axis})", x=x),
        lambda part: sums(part.start, part.stop),
        trial.in_torch(lambda x: x.sum(axis), x),
        {"PyTorch": 0.6},
        tolerance=1e-7,
    )


def reduction(name: str, trial: Trial, work: str) -> Rows:
    x, host = trial.normals()
    if name == "var":
        value = np.einsum("i,i", host, host, dtype=np.float64) / host.size
        value -= host.mean(dtype=np.float64) ** 2
        peers = trial.in_torch(lambda x: x.var(correction=0), x)
    else:
        value = getattr(host, name)()
        peers = trial.in_torch(lambda x: getattr(x, name)(), x)
        peers |= trial.in_cupy("CUB", lambda x: getattr(x, name)(), x)
    ours = partial(davit.evaluate, f"{name}(x)", x=x)
    tolerance = 1e-6 if name == "var" else 0
    yield from trial.compare(work, x.nbytes, ours, lambda _: value, peers, tolerance=tolerance)


def on_rows(text: str, trial: Trial, work: str) -> Rows:
    x, host = (array.reshape((trial.count // 4096, 4096)) for array in trial.normals())
    torch = trial.torch

    def expected(part: slice) -> Any:
        x = on_host(host[part])
        if text == SOFTMAX:
            return np.exp(x) / np.exp(x).sum(-1, keepdims=True)
        return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)

    def theirs(x: Any) -> Any:
        return x.softmax(-1) if text == SOFTMAX else torch.nn.functional.layer_norm(x, (4096,))

    peers = trial.in_torch(theirs, x, compiles=True)
    yield from trial.compare(work, 2 * x.nbytes, lambda: davit.evaluate(text, x=x), expected, peers)


def transposed(trial: Trial, work: str) -> Rows:
    side = math.isqrt(trial.count)
    x, host = (array.reshape((side, side)) for array in trial.normals())
    y, view = trial.rng.normal((side, side)), x.T
    yield from trial.compare(
        work,
        3 * x.nbytes,
        lambda: davit.evaluate("x + y", x=view, y=y),
        lambda part: host.T[part] + on_host(y[part]),
        # With y first, PyTorch's result is row-major too.
        trial.in_torch(lambda x, y: y + x.T, x, y, compiles=True),
    )


def gather(way: str, trial: Trial, work: str) -> Rows:
    shape = (trial.count,) if way == "elements" else (trial.count // 256, 256)
    table, host = (array.reshape(shape) for array in trial.normals())
    rows = trial.rng.integers(0, shape[0], min(shape[0], trial.count // 4))
    column, size = rows[:, None], rows.size * math.prod(shape[1:])
    ours: dict[str, Call] = {
        "formula": lambda: davit.evaluate(
            "table[rows, index(1)]", table=table, rows=column, shape=shape
        ),
        "take": lambda: table[rows],
        "elements": lambda: davit.evaluate("table[rows]", table=table, rows=rows),
    }
    yield from trial.compare(
        work,
        8 * size + rows.nbytes,
        ours[way],
        lambda part: host[on_host(rows[part]).astype(np.int64)],
        trial.in_torch(lambda table, rows: table[rows], table, rows),
        {} if way == "elements" else {"PyTorch": 0.97},
        tolerance=0,
    )


def _on_cpu(
    trial: Trial,
    work: str,
    target: float,
    amount: int,
    ours: Call,
    expected: Expected,
    peers: dict[str, Call],
    **options: Any,
) -> Rows:
    """Holds one thread to the target against each peer, and then times all threads."""
    peers = {} if is_alone() else peers
    davit.set_threads(1)
    try:
        targets = dict.fromkeys(peers, target)
        yield from trial.compare(work, amount, ours, expected, peers, targets, **options)
    finally:
        davit.set_threads(0)
    yield from trial.compare(f"{work}, all threads", amount, ours, expected, {}, **options)


def _in_numexpr(text: str, **names: Any) -> dict[str, Call]:
    """Floats go in as float32, since a literal would make all of the work float64."""
    if not (numexpr := peer("numexpr")):
        return {}
    numexpr.set_num_threads(1)
    names = {name: np.float32(x) if isinstance(x, float) else x for name, x in names.items()}
    return {"numexpr": lambda: numexpr.evaluate(text, names)}


def cpu_polynomial(trial: Trial, work: str) -> Rows:
    arrays: list[Any] = [np.from_dlpack(trial.rng.normal(trial.count)) for _ in range(3)]
    a, b, c = arrays
    text = "2*a + 3*b*c"
    yield from _on_cpu(
        trial,
        work,
        2,
        a.size,
        lambda: davit.evaluate(text, a=a, b=b, c=c),
        lambda part: 2 * a[part] + 3 * b[part] * c[part],
        {"NumPy": lambda: 2 * a + 3 * b * c} | _in_numexpr(text, a=a, b=b, c=c),
        unit="G/s",
    )


def cpu_gelu(trial: Trial, work: str) -> Rows:
    x = trial.normals()[1][: trial.count // 4]
    text = "h * x * (1 + tanh(k * (x + c * x * x * x)))"
    yield from _on_cpu(
        trial,
        work,
        3,
        x.size,
        lambda: davit.evaluate(GELU, x=x),
        lambda part: _gelu(on_host(x[part])),
        {"NumPy": lambda: _gelu(x)} | _in_numexpr(text, x=x, h=0.5, k=0.7978845608, c=0.044715),
        unit="G/s",
    )


def cpu_option(trial: Trial, work: str) -> Rows:
    z = np.empty(trial.count // 4, np.float32)
    generator = np.random.default_rng(1)
    payoffs: dict[str, Call] = {"NumPy": lambda: np.maximum(100 * np.exp(0.03 + 0.2 * z) - 105, 0)}
    payoffs |= _in_numexpr("maximum(100 * exp(r + v * z) - 105, 0)", z=z, r=0.03, v=0.2)

    def theirs(payoff: Call) -> Any:
        generator.standard_normal(out=z, dtype=np.float32)
        return payoff().mean()

    yield from _on_cpu(
        trial,
        work,
        5,
        z.size,
        lambda: davit.evaluate(OPTION, rng=trial.rng, shape=z.shape),
        _price(0.03, 0.2),
        {name: partial(theirs, payoff) for name, payoff in payoffs.items()},
        unit="G/s",
        tolerance=_price_tolerance(z.size),
    )


def cpu_sum(dtype: str, trial: Trial, work: str) -> Rows:
    x = np.from_dlpack(trial.rng.normal(trial.count, dtype))
    total, ours = x.sum(dtype=np.float64), partial(davit.evaluate, "sum(x)", x=x)
    peers: dict[str, Call] = {"NumPy": x.sum}
    yield from _on_cpu(trial, work, 0.6, x.nbytes, ours, lambda _: total, peers, tolerance=1e-7)


WIDE_FLOATS = ("float32", "float64")
AXIS_SUMS: dict[str, Work] = {
    f"sum along axis {axis} of {shape}": partial(axis_sum, is_square, axis)
    for shape, is_square in (("16384 x 16384", True), ("2^24 x 16", False))
    for axis in (0, 1)
}
GPU_WORK: dict[str, Work] = {
    "GELU float32": partial(gelu, "float32"),
    "normalise uint8 images": normalise,
    "option price": option,
    **{f"exact sum of normal {kind}": partial(exact_sum, kind, False) for kind in WIDE_FLOATS},
    **{f"exact sum of spread {kind}": partial(exact_sum, kind, True) for kind in WIDE_FLOATS},
    **AXIS_SUMS,
    "gather 1 KiB rows": partial(gather, "formula"),
    "gather 1 KiB rows by x[indices]": partial(gather, "take"),
    "gather single elements": partial(gather, "elements"),
    "GELU bfloat16": partial(gelu, "bfloat16"),
    "softmax of rows of 4096": partial(on_rows, SOFTMAX),
    "layer norm of rows of 4096": partial(on_rows, LAYER_NORM),
    "x.T + y": transposed,
    **{f"{name} of float32": partial(reduction, name) for name in ("max", "argmax", "var")},
    "pricer of 252 steps": pricer,
}
CPU_WORK: dict[str, Work] = {
    "CPU 2*a + 3*b*c": cpu_polynomial,
    "CPU GELU": cpu_gelu,
    "CPU option price": cpu_option,
    **{f"CPU exact sum of {kind}": partial(cpu_sum, kind) for kind in WIDE_FLOATS},
}
