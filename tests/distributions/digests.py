"""Rewrites the digests of the distributions, from the library that Python imports, on the CPU.

    ./dev exec python tests/distributions/digests.py

They are in digests.txt and in two tables of the conformance suite. Once a distribution has been
released, its digests must never change.
"""

import hashlib
import re
from functools import partial
from pathlib import Path

import numpy as np
from drawing import draw, on_host, rng_at
from regions import CASES, EXTREMES

import davit

FROZEN = Path(__file__).with_name("digests.txt")
CONFORMANCE = Path(__file__).resolve().parents[1] / "conformance"
# A seed, a sequence and a position.
STARTS = [(0, 0, 0), (42, 7, 2**34 - 31), (2**64 - 1, 2**64 - 1, 2**64 - 2**22 - 1)]
# Elements from each start: few enough for the stand-in, and enough to reach the rare attempts.
SHORT, LONG = 512, 2**16


def permutation(n, rng, count):
    return on_host(rng.permutation(n, shape=min(n, count)))


def table(rng, shape, dtype):
    """Eighths from 0 to 2, which every float type holds."""
    text = f"{dtype}((index(-1) * 5 + index(0) + 1) % 17 / 8)"
    return davit.evaluate(text, shape=shape, device=rng.device)


def categorical(kind, rows, categories, dtype, rng, count):
    given = {kind: table(rng, (rows, categories), dtype)}
    return on_host(rng.categorical(**given, shape=(count // rows, rows)))


def dirichlet(alpha, dtype, rng, count):
    return on_host(rng.dirichlet(alpha, count // len(alpha), dtype))


def sobol(dimensions, start, scramble, dtype, rng, count):
    return on_host(rng.sobol((-(-count // dimensions), dimensions), dtype, start, scramble))


def named(function, *choices):
    return {
        f"{function.__name__}{given}".replace(" ", ""): partial(function, *given)
        for given in choices
    }


def sampler(case, rng, count):
    return draw(rng, case, count)


REALS = ("float32", "float64")
# These are one formula's kernel each, which the stand-in can run.
IN_ONE_KERNEL = {str(case): partial(sampler, case) for case in CASES + EXTREMES} | named(
    permutation, *((n,) for n in (2, 6, 17, 256, 1000, 2**22 + 1, 2**32 + 1, 2**63 - 1))
)
DRAWS = IN_ONE_KERNEL.copy()
for real in REALS:
    for kind in ("weights", "logits"):
        DRAWS |= named(
            categorical, *((kind, *shape, real) for shape in [(1, 7), (1, 70001), (16, 130)])
        )
    DRAWS |= named(dirichlet, ([0.001] * 3, real), ([0.2, 0, 5, 3000], real))
    DRAWS |= named(sobol, (3, 0, True, real), (4096, 2**31, True, real), (50, 12345, False, real))


def digest(name, device, count):
    hashed = hashlib.sha256()
    for seed, sequence, position in STARTS:
        rng = davit.Rng(seed, sequence, device)
        rng.position = position
        hashed.update(DRAWS[name](rng, count).tobytes())
        hashed.update(rng.position.to_bytes(8, "little"))
    return hashed.hexdigest()[:16]


def frozen():
    """Each draw's name, and its digest for each count."""
    lines = (line.split() for line in FROZEN.read_text().splitlines() if line[0] != "#")
    return {name: {SHORT: short, LONG: long} for short, long, name in lines}


def fnv(tensors):
    value = 0xCBF29CE484222325
    for tensor in tensors:
        for byte in np.asarray(tensor.view("uint8")).tobytes():
            value = (value ^ byte) * 0x100000001B3 % 2**64
    return f"0x{value:016X}"


def sampled_entry(found):
    """As check_digests in conformance/random/sampled_values.c."""
    numbers = [(float.fromhex if "0x" in x else float)(x) for x in found["given"].split(",")]
    return found["head"] + fnv(
        getattr(rng_at(position, "cpu"), found["name"])(*numbers, count, found["dtype"].lower())
        for position, count in [(0, 700), (2**32 - 301, 400), (2**64 - 5001, 101)]
    )


def same_bits_entry(found):
    """As check_digests in conformance/sampling/same_bits.c."""
    rng, name = rng_at(2**34 - 301, "cpu"), found["name"]
    count = {"ROWS * COLUMNS": 37 * 30, "COLUMNS": 30, "INT64_MAX": 2**63 - 1}.get(found["count"])
    given = count or int(found["count"])
    if found["weights"]:
        given = table(rng, given, found["weights"].lower())
    keyword = {"permutation": "x", "categorical": "weights", "categorical_logits": "logits"}
    keyword |= {"dirichlet": "alpha", "sobol": "start"}
    out = davit.empty((37, 30), found["dtype"].lower(), "cpu")
    getattr(rng, name.removesuffix("_logits"))(**{keyword[name]: given}, out=out)
    return found["head"] + fnv([out])


def rewrite_table(path, between, entry):
    pattern = rf'(?P<head>\{{"(?P<name>\w+)",\s+DAVIT_(?P<dtype>\w+),\s+{between},\s+)\w+(?=\}})'
    text, count = re.subn(pattern, entry, path.read_text())
    path.write_text(text)
    print(f"{path.name}: {count} digests")


def main():
    lines = [f"{digest(name, 'cpu', SHORT)} {digest(name, 'cpu', LONG)} {name}\n" for name in DRAWS]
    FROZEN.write_text(
        "# Written by digests.py: of a short draw, and of a long one.\n" + "".join(lines)
    )
    print(f"{FROZEN.name}: {2 * len(lines)} digests")
    rewrite_table(CONFORMANCE / "random/sampled.inc", r"\d, \{(?P<given>.*?)\}", sampled_entry)
    rewrite_table(
        CONFORMANCE / "sampling/same_bits.c",
        r'(?P<count>[^,]+),\s+(?:0|DAVIT_(?P<weights>\w+)),\s+(?:NULL|".*")',
        same_bits_entry,
    )


if __name__ == "__main__":
    main()
