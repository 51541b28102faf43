"""Sums are exact and rounded once, and the reductions that are built on them are accurate."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
import reductions
from calling import assert_holds, assert_same, values_of
from values import NARROW

import davit

WIDE = ["float32", "float64"]
each_wide = pytest.mark.parametrize("dtype", WIDE)


def spread(rng, shape, dtype, binades=None):
    """Any sign and mantissa, under that many exponents round 1, or under nearly all."""
    kind = np.finfo(dtype)
    low, high = kind.minexp - kind.nmant, kind.maxexp - 24
    exponents = rng.integers(*((-binades // 2, binades // 2) if binades else (low, high)), shape)
    return np.ldexp(rng.uniform(1, 2, shape) * rng.choice([-1, 1], shape), exponents).astype(dtype)


def summed(x, axes, dtype):
    rows = np.moveaxis(x, axes, range(-len(axes), 0))
    kept = rows.shape[: x.ndim - len(axes)]
    with np.errstate(all="ignore"):
        return reductions.exact_sums(rows.reshape(math.prod(kept), -1), dtype).reshape(kept)


def test_the_reference_agrees_with_fsum():
    x = spread(np.random.default_rng(1), (50, 200), "float64", 120)
    assert summed(x, [1], "float64").tolist() == list(map(math.fsum, x))


def hard_sums(dtype):
    """Terms, and their sum."""
    kind = np.finfo(dtype)
    top, eps, least, normal = map(float, (kind.max, kind.eps, kind.smallest_subnormal, kind.tiny))
    half_gap = math.ldexp(eps, kind.maxexp - 2)
    return [
        ([1, eps / 2], 1),
        ([1 + eps, eps / 2], 1 + 2 * eps),
        ([1, eps / 2, least], 1 + eps),
        ([1 + eps, eps / 2, -least], 1 + eps),
        ([1, -eps / 4], 1),
        ([1, -eps / 4, -least], 1 - eps / 2),
        ([top, 1, least, -top, -1], least),
        ([top, top, top, -top, -top], top),
        ([top, half_gap], math.inf),
        ([top, half_gap, -least], top),
        ([top] * 5, math.inf),
        ([least] * 7, 7 * least),
        ([normal, -least], normal - least),
        ([2.0**31, 2.0**31, -1, -(2.0**32)], -1),
        ([math.inf, -top, -top], math.inf),
        ([math.inf, -math.inf], math.nan),
        ([math.inf, math.nan, 1], math.nan),
        ([-0.0, -0.0], 0),
        ([3, -3], 0),
    ]


@each_wide
@pytest.mark.parametrize("length", [8, 700, 9001])
def test_ties_cancellation_and_overflow_wherever_the_terms_lie(on, dtype, length):
    rng, cases = np.random.default_rng(length), hard_sums(dtype)
    cases += [([-term for term in terms], 0 - total) for terms, total in cases]
    if on.is_slow and length > 8:
        cases = cases[2 :: 9 if length == 700 else 40]
    x = np.full((len(cases), length), -0.0, dtype)
    for row, (terms, _) in zip(x, cases, strict=True):
        row[: len(terms)] = terms
        # The rest cancels, but only once all of it is in.
        noise = spread(rng, (length - 8) // 2, dtype)
        row[8 : 8 + 2 * noise.size] = np.concatenate([noise, -noise])
        rng.shuffle(row)
    totals = [total for _, total in cases]
    assert_holds(on("sum(x, axis=1)", x=x), totals, dtype)
    assert_holds(on("sum(x, axis=0)", x=x.T), totals, dtype)
    for row, total in zip(x, totals, strict=True):
        assert_holds(on("sum(x)", x=row), total, dtype)


@each_wide
@pytest.mark.parametrize("binades", [2, 30, 160, None])
def test_spread_values_against_fsum(on, dtype, binades):
    x = spread(np.random.default_rng(2), 3001 if on.is_slow else 300_001, dtype, binades)
    # Sorted, the largest exponent so far keeps changing.
    total = math.fsum(x.tolist())
    for order in (x, x[np.argsort(abs(x))], x[np.argsort(-abs(x))]):
        assert_holds(on("sum(x, dtype=float64)", x=order), total, "float64")
    assert_holds(on("sum(x)", x=x), summed(x, [0], dtype), dtype)


@each_wide
def test_long_runs_of_the_largest_value_of_a_binade(on, dtype):
    """They fill an accumulator's spare bits fastest, at each place in a digit."""
    count = 2049 if on.is_slow else (1 << 20) + 1 if on.device == "cpu" else (1 << 26) + 1
    largest = 2 - float(np.finfo(dtype).eps)
    for exponent in range(-17, 17, 11 if on.is_slow else 1):
        value = math.ldexp(largest, exponent) * (-1) ** exponent
        if on.is_slow:
            x = np.full(count, value, dtype)
        else:
            x = davit.full(count, value, dtype, on.device)
        assert_holds(on("sum(x, dtype=float64)", x=x), float(Fraction(value) * count), "float64")


def test_more_terms_than_32_bits_can_count(on):
    if on.device == "cpu" or on.is_slow:
        count = 5000 if on.is_slow else 2**25 + 3
    else:
        count = 2**33 + 3
    value = 2 - 2.0**-23
    x = on.tensor(value, "float32").broadcast_to((count,))
    total, ones, last = on("sum(x, dtype=float64), sum(x > 0), argmax(index(0))", x=x)
    assert_holds(total, float(Fraction(value) * count), "float64")
    assert (ones.item(), last.item()) == (count, count - 1)


@each_wide
def test_every_set_of_axes(on, dtype):
    x = spread(np.random.default_rng(3), (3, 5, 2, 9), dtype, 60)
    across = on.tensor(x.transpose(2, 3, 0, 1)).permute(2, 3, 0, 1)
    for axes in (each for n in range(1, 5) for each in itertools.combinations(range(4), n)):
        wanted = summed(x, axes, dtype)
        assert_holds(on(f"sum(x, axis={axes})", x=x), wanted, dtype)
        kept = on(f"sum(x, axis={axes}, keepdims=true)", x=across)
        assert_holds(kept, np.expand_dims(wanted, axes), dtype)


@each_wide
@pytest.mark.parametrize("short", [1, 2, 3, 16, 33, 257])
def test_few_long_and_many_short_rows_and_columns(on, dtype, short):
    shape = short, (2100 if on.is_slow else 70_000) // short + 1
    x = spread(np.random.default_rng(short), shape, dtype, 70)
    for axis in (0, 1):
        wanted = summed(x, [axis], dtype)
        assert_holds(on("sum(x, axis=a)", x=x, a=axis), wanted, dtype)
        assert_holds(on("sum(x, axis=a)", x=x.T, a=1 - axis), wanted, dtype)


@pytest.mark.parametrize(
    ("dtype", "bits"),
    [("float32", 24), ("float16", 11), ("bfloat16", 8), ("float8_e4m3fn", 4), ("float8_e5m2", 3)],
)
def test_a_narrow_result_is_rounded_once(on, dtype, bits):
    """By way of any wider float, these would first become a tie."""
    half, speck = 2.0**-bits, 2.0**-100
    x = np.array([[1, half, speck], [1, 3 * half, -speck], [1, half, 0], [1, 3 * half, 0]])
    wanted = [1 + 2 * half, 1 + 2 * half, 1, 1 + 4 * half]
    for source in WIDE:
        terms = x.astype(source) if bits < 24 or source == "float64" else x
        assert_holds(on(f"sum(x, axis=1, dtype={dtype})", x=terms), wanted, dtype)
    parts = on("partial_sum(x, axis=1)", x=x)
    assert_holds(on(f"finish_sum(p, dtype={dtype})", p=parts), wanted, dtype)


@pytest.mark.parametrize("dtype", NARROW)
def test_narrow_terms(on, dtype):
    x = on.tensor(np.random.default_rng(4).uniform(0.01, 1, (40, 9)) ** 4, dtype)
    assert_holds(on("sum(x, axis=1)", x=x), summed(values_of(x), [1], dtype), dtype)


def test_bfloat16_terms_are_not_rounded_by_way_of_float32(on):
    x = on.tensor([1, 2.0**-8, 2.0**-100], "bfloat16")
    assert_holds(on("sum(x)", x=x), 1 + 2.0**-7, "bfloat16")


@each_wide
def test_partial_sums_split_any_way(on, dtype):
    rng = np.random.default_rng(5)
    x = spread(rng, (4, 300), dtype)
    x[1, 7], x[2, [8, 250]], x[3, 299] = np.inf, [np.inf, -np.inf], np.nan
    whole = on("partial_sum(x, axis=1)", x=x)
    assert_holds(whole, reductions.partial_sums(x), "int64")
    for count in (1, 2, 5, 9):
        cuts = np.sort(rng.integers(0, 300, count))
        parts = np.split(rng.permuted(x, axis=1), [0, *cuts], axis=1)
        total = sum(values_of(on("partial_sum(x, axis=1)", x=part)) for part in parts)
        assert_holds(on("finish_sum(p)", p=total), summed(x, [1], "float64"), "float64")
        assert_same(on(f"finish_sum(p, dtype={dtype})", p=total), on("sum(x, axis=1)", x=x))


def test_the_partial_sums_of_a_billion_ranks_can_be_added(on):
    x = spread(np.random.default_rng(6), 100, "float64", 300)
    total = values_of(on("partial_sum(x)", x=x)) * 10**9
    wanted = float(sum(map(Fraction, x.tolist())) * 10**9)
    assert_holds(on("finish_sum(p) + 0", p=total), wanted, "float64")


def test_the_thread_count_changes_nothing():
    x = spread(np.random.default_rng(7), (700, 900), "float32", 80)
    text = "sum(x), var(x), mean(x, axis=0), std(x, axis=1), argmax(x > 1), partial_sum(x)"
    seen = set()
    try:
        for count in (1, 2, 7):
            davit.set_threads(count)
            seen.add(b"".join(result.tobytes() for result in davit.evaluate(text, x=x)))
    finally:
        davit.set_threads(0)
    assert len(seen) == 1


@each_wide
def test_a_mean_divides_the_sum_in_float64(on, dtype):
    x = spread(np.random.default_rng(8), (30, 77), dtype, 20)
    assert_holds(on("mean(x, axis=1)", x=x), [math.fsum(row) / 77 for row in x.tolist()], dtype)


@pytest.mark.parametrize("dtype", ["int64", "uint64"])
def test_a_mean_rounds_no_integer_before_it_is_added(on, dtype):
    kind = np.iinfo(dtype)
    x = np.random.default_rng(9).integers(kind.min, kind.max, (40, 6), dtype, endpoint=True)
    x[0], x[1], x[2] = kind.min, kind.max, [2**53 + 1, 1, 0, 0, 0, 0]
    x[3] = [kind.max, kind.min, 0, 0, 0, 0]
    assert_holds(on("mean(x, axis=1)", x=x), [float(sum(row)) / 6 for row in x.tolist()], "float64")


def test_a_float32_mean_does_not_overflow(on):
    top = np.finfo("float32").max
    assert_holds(on("mean(x)", x=np.full(1000, top)), top, "float32")


@each_wide
@pytest.mark.parametrize("offset", [0, 1, 0.1 * 2**20, 1 / 3 * 2**45])
@pytest.mark.parametrize("ddof", [0, 1])
def test_variance_against_fractions(on, dtype, offset, ddof):
    """Far from 0 the values are a few ulps apart, where the mean's own rounding matters."""
    x = (offset + np.random.default_rng(9).normal(0, 0.03, (6, 101))).astype(dtype)
    results = on("var(x, axis=1, ddof=d), std(x, axis=1, ddof=d)", x=x, d=ddof)
    assert [result.dtype for result in results] == [dtype] * 2
    bound = 4 * float(np.finfo(dtype).eps)
    for row, variance, deviation in zip(x.tolist(), *(r.tolist() for r in results), strict=True):
        mean = sum(map(Fraction, row)) / len(row)
        exact = sum((Fraction(value) - mean) ** 2 for value in row) / (len(row) - ddof)
        assert abs(Fraction(variance) - exact) <= bound * exact
        assert abs(deviation - math.sqrt(exact)) <= bound * math.sqrt(exact)


@each_wide
def test_one_value_an_ulp_from_the_rest(on, dtype):
    x = np.full(1000, 0.1, dtype)
    x[77] = np.nextafter(x[0], 1, dtype=dtype)
    exact = float(x[77] - x[0]) ** 2 * 999 / 1000**2
    assert on("var(x)", x=x).item() == pytest.approx(exact, rel=4 * np.finfo(dtype).eps, abs=0)


@each_wide
@pytest.mark.parametrize("count", [1, 3, 49, 1001])
def test_constant_data_has_no_variance(on, dtype, count):
    column = spread(np.random.default_rng(count), (2 if on.is_slow else 60, 1), dtype)
    column = column.clip(-1e160, 1e160) if dtype == "float64" else column
    for result in on("var(x, axis=1), std(x, axis=1)", x=np.repeat(column, count, axis=1)):
        assert_holds(result, np.zeros(len(column)), dtype)
