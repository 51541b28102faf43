"""The specification, reimplemented, gives the library's bits."""

import numpy as np
import plain_samplers
import plain_sampling
import pytest
from drawing import DEVICE, SCALE, STREAM, draw, on_host, rng_at
from plain_stream import positions
from regions import CASES, EXTREMES, INVERSIONS

import davit

# It is odd, and the low words of the position and of its block's number soon wrap.
START = 2**34 - 301


def assert_same_bits(found, expected):
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
    unsigned = f"u{found.itemsize}"
    differs = found.view(unsigned) != expected.view(unsigned)
    assert not differs.any(), f"{differs.sum()} differ: {found[differs]} for {expected[differs]}"


@pytest.mark.parametrize("case", CASES + EXTREMES, ids=str)
def test_samplers(case):
    # One element in 2^15 of an inversion takes a second attempt.
    is_long = case.name in INVERSIONS and "16" not in case.dtype
    count = max(2**18 if is_long else 0, 4000 * SCALE)
    bits = 64 if "64" in case.dtype else 32
    rng, n = rng_at(START), positions(START, count, bits)
    expected = plain_samplers.draw(STREAM, n, case.name, case.dtype, *case.parameters)
    assert_same_bits(draw(rng, case, count), expected)
    assert rng.position == int(n[-1]) + bits // 32


@pytest.mark.parametrize(
    "n", [1, 2, 5, 16, 17, 65, 257, 1000, 2**16, 2**22 + 1, 2**32, 2**32 + 1, 2**62 + 1, 2**63 - 1]
)
def test_permutations(n):
    count, rng = min(n, 200), rng_at(START)
    found = on_host(rng.permutation(n, shape=count))
    assert_same_bits(found, plain_sampling.permutation(STREAM, START, n, range(count)))
    assert rng.position == START + 1 + 2 * count

    places = np.array([n - 1, n // 2, 0])
    found = davit.evaluate(
        "permutation(rng, n, places)",
        rng=rng_at(START),
        n=n,
        places=davit.asarray(places).to(DEVICE),
    )
    assert_same_bits(on_host(found), plain_sampling.permutation(STREAM, START, n, places.tolist()))


@pytest.mark.parametrize("shape", [(1, 1), (1, 7), (1, 5000), (3, 130), (300, 10)], ids=str)
@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "uint8", "int32"])
@pytest.mark.parametrize("kind", ["weights", "logits"])
def test_categories(kind, dtype, shape):
    rows = np.random.default_rng(1).exponential(4, shape).astype(dtype)
    rows[:, -1] += 1
    rng, draws = rng_at(START), (3000 // len(rows), len(rows))
    found = rng.categorical(**{kind: davit.asarray(rows).to(DEVICE)}, shape=draws)
    expected = plain_sampling.categorical(STREAM, START, 3000, rows, kind == "logits")
    assert_same_bits(on_host(found), expected.reshape(draws))
    assert rng.position == START + 1 + 2 * 3000


@pytest.mark.parametrize("alpha", [[1e-3] * 3, [0.2, 0, 5], [2, 3e4, 1, 0.5], [1e-38, 1]], ids=str)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_dirichlet_rows(dtype, alpha):
    rng = rng_at(START)
    found = on_host(rng.dirichlet(alpha, 200, dtype))
    assert_same_bits(found, plain_sampling.dirichlet(STREAM, START, 200, alpha, dtype))
    assert rng.position == START + (1 + 4 * found.size if dtype == "float64" else 2 * found.size)


@pytest.mark.parametrize("start", [0, 0xAAAAAAA0, 2**32 - 24])
@pytest.mark.parametrize("scramble", [False, True])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_sobol_points(dtype, scramble, start):
    pytest.importorskip("scipy", reason="SciPy is not installed")
    rng, columns = rng_at(START), [*range(20), 1023, 2500, 4095]
    found = on_host(rng.sobol((24, 4096), dtype, start=start, scramble=scramble))
    expected = plain_sampling.sobol(STREAM, START, start, 24, columns, dtype, scramble)
    assert_same_bits(found[:, columns], expected)
    assert rng.position == START + 1 + 2 * found.size
