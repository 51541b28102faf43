"""Benchmark rows as text for people and as JSON for programs."""

import dataclasses
import json

from harness import Row, Skip

HEADER = f"{'work':<46} {'ours':>8} {'unit':<6} {'peer':<18} {'theirs':>8} {'ratio':>6}  target"


def _figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"


def line(row: Row | Skip) -> str:
    if isinstance(row, Skip):
        return f"{row.work:<46} skipped: {row.reason}"
    bounds = ((">=", row.at_least), ("<=", row.at_most))
    target = " ".join(f"{sign} {bound:g}" for sign, bound in bounds if bound is not None)
    verdict = {True: "met", False: "MISSED", None: ""}[row.met]
    return (
        f"{row.work:<46} {_figure(row.ours):>8} {row.unit:<6} {row.peer:<18} "
        f"{_figure(row.theirs):>8} {_figure(row.ratio):>6}  {target} {verdict}"
    ).rstrip()


def encode(row: Row | Skip) -> str:
    # NumPy's scalars are not JSON's.
    return json.dumps(dataclasses.asdict(row), default=float)


def decode(text: str) -> Row | Skip:
    fields = json.loads(text)
    return Skip(**fields) if "reason" in fields else Row(**fields)


def record(row: Row | Skip) -> dict[str, object]:
    """A row with what is worked out from it."""
    derived = {"ratio": row.ratio, "met": row.met} if isinstance(row, Row) else {}
    return dataclasses.asdict(row) | derived
