"""A draw in a formula gives what the generator's own call gives, and moves it as far."""

import numpy as np
import pytest
from calling import assert_holds, assert_same, values_of
from values import FLOATS, INTEGERS

import davit

DRAWN_FLOATS = FLOATS[-4:]
DRAWS = [
    *(("uniform", {"dtype": dtype}) for dtype in DRAWN_FLOATS),
    *(("uniform", {"low": -0.3, "high": 1000.1, "dtype": dtype}) for dtype in DRAWN_FLOATS),
    *(("normal", {"mean": 0.1, "std": 2.3, "dtype": dtype}) for dtype in DRAWN_FLOATS),
    *(("bits", {"dtype": dtype}) for dtype in INTEGERS),
    *(("integers", {"low": 3, "high": 100, "dtype": dtype}) for dtype in INTEGERS),
    # A quarter of these are tried again.
    ("integers", {"low": 0, "high": 3 << 30, "dtype": "uint32"}),
    ("integers", {"low": -(2**63), "high": 2**62}),
    ("integers", {"low": -128, "high": 128, "dtype": "int8"}),
    ("integers", {"low": 1, "high": 6, "endpoint": True}),
    ("integers", {"low": -(2**63), "high": 2**63 - 1, "endpoint": True}),
    *(("bernoulli", {"p": 0.3, "dtype": dtype}) for dtype in ["int8", "bfloat16", "float64"]),
    *(("bernoulli", {"p": p}) for p in (0, 2.0**-33, 0.7, 1)),
    ("uniform", {}),
    ("normal", {}),
    ("bits", {}),
]


def spelled(name, options):
    return f"{name}({', '.join(['rng', *(f'{key}={x!r}' for key, x in options.items())])})"


@pytest.mark.parametrize(("name", "options"), DRAWS, ids=[spelled(*draw) for draw in DRAWS])
def test_each_draw_at_odd_counts_and_positions(on, name, options):
    for position, shape in [(0, ()), (1, (7,)), (2, (3, 0)), (3, (5, 53)), (2**34 - 6, (33,))]:
        rng = on.rng(position=position)
        twin = rng.clone("cpu")
        fused = on(spelled(name, options), rng=rng, shape=shape)
        assert_same(fused, getattr(twin, name)(shape=shape, **options))
        assert rng.position == twin.position


MIXED = "normal(rng), uniform(rng, dtype=float64), bits(rng, dtype=uint8)"
MIXED += ", normal(rng, dtype='float64')"


def mixed(rng, shape, shard=None):
    kinds = [(rng.normal, "f32"), (rng.uniform, "f64"), (rng.bits, "uint8"), (rng.normal, "f64")]
    return [draw(shape, dtype, shard=shard) for draw, dtype in kinds]


@pytest.mark.parametrize("position", [0, 1, 2, 3])
@pytest.mark.parametrize("count", [1, 2, 7, 129])
def test_32_and_64_bit_draws_in_turn(on, count, position):
    rng = on.rng(position=position)
    twin = rng.clone("cpu")
    for fused, alone in zip(on(MIXED, rng=rng, shape=(count,)), mixed(twin, count), strict=True):
        assert_same(fused, alone)
    assert rng.position == twin.position


@pytest.mark.parametrize("position", [0, 1])
@pytest.mark.parametrize("count", [5, 8])
@pytest.mark.parametrize(("outer", "inner"), [(0, 2), (1, 0), (2, 0), (3, 1), (2, 3)])
def test_nested_loops_of_32_and_64_bit_draws(on, outer, inner, count, position):
    """With an odd count each turn's 64-bit draw skips a position, but perhaps not the first's."""
    text = """
        s = float64(0)
        for i in range(outer) {
            for j in range(inner) { s = s * 3 + uniform(rng, dtype=float64) + normal(rng) }
            s = s * 5 + normal(rng)
        }
        s + normal(rng)"""
    rng = on.rng(position=position)
    twin, s = rng.clone("cpu"), np.zeros(count)
    for _ in range(outer):
        for _ in range(inner):
            s = s * 3 + values_of(twin.uniform(count, "float64")) + values_of(twin.normal(count))
        s = s * 5 + values_of(twin.normal(count))
    s = s + values_of(twin.normal(count))
    assert_holds(on(text, rng=rng, outer=outer, inner=inner, shape=(count,)), s, "float64")
    assert rng.position == twin.position


def test_a_loop_that_reduces_its_draws(on):
    text = "s = float32(0); for k in range(3) { z = normal(rng); s += z - max(z + s) }; s"
    rng = on.rng(position=1)
    twin, s = rng.clone("cpu"), np.float32(0)
    for _ in range(3):
        z = values_of(twin.normal(9))
        s = s + (z - (z + s).max())
    assert_holds(on(text, rng=rng, shape=(9,)), s, "float32")
    assert rng.position == twin.position


@pytest.mark.parametrize(
    ("shape", "origin"), [((5, 37), (0, 0)), ((2, 37), (3, 0)), ((3, 9), (1, 27)), ((0, 4), (5, 1))]
)
def test_a_shard_holds_its_part_of_the_whole(on, shape, origin):
    rng = on.rng(position=3)
    twin = rng.clone("cpu")
    text = f"{MIXED}, index(0) * 100 + index(1)"
    *blocks, places = on(text, rng=rng, shape=shape, shard=((5, 37), origin))
    window = tuple(slice(start, start + n) for start, n in zip(origin, shape, strict=True))
    for block, whole in zip(blocks, mixed(twin, (5, 37)), strict=True):
        assert_same(block, whole[window])
    assert_holds(places, (np.arange(5)[:, None] * 100 + np.arange(37))[window], "int64")
    assert rng.position == twin.position


def test_a_shard_far_into_a_huge_whole(on):
    shard = (2**21, 2**20 + 1), (2**21 - 3, 2**20 - 6)
    rng = on.rng()
    twin = rng.clone("cpu")
    results = on(MIXED, rng=rng, shape=(3, 7), shard=shard)
    for fused, alone in zip(results, mixed(twin, (3, 7), shard), strict=True):
        assert_same(fused, alone)


def test_two_generators_and_one_under_two_names(on):
    one, other = on.rng(1), on.rng(2, position=5)
    first, second = one.clone("cpu"), other.clone("cpu")
    results = on("bits(a), bits(b), bits(c), bits(a)", a=one, b=other, c=one, shape=(7,))
    for result, twin in zip(results, [first, second, first, first], strict=True):
        assert_same(result, twin.bits(7))
    assert (one.position, other.position) == (21, 12)


def test_a_draw_that_is_unused_still_takes_its_positions(on):
    rng = on.rng()
    text = "unused = normal(rng); for k in range(2) { idle = bits(rng) }; bits(rng)"
    assert_same(on(text, rng=rng, shape=(5,)), davit.Rng(1, device="cpu").bits(20)[15:])
    assert rng.position == 20


def test_a_draw_has_one_value_however_many_passes_read_it(on):
    z = values_of(davit.Rng(1, device="cpu").normal((4, 9)))
    result = on("z = normal(rng); z - max(z, axis=0) + min(z)", rng=on.rng(), shape=(4, 9))
    assert_holds(result, z - z.max(axis=0) + z.min(), "float32")


def test_an_inner_draw_comes_before_the_one_that_takes_it(on):
    twin = davit.Rng(1, device="cpu")
    inner, outer = values_of(twin.uniform(6)), values_of(twin.normal(6))
    assert_holds(
        on("normal(rng, uniform(rng))", rng=on.rng(), shape=(6,)), outer + inner, "float32"
    )


@pytest.mark.parametrize(
    ("name", "dtype", "columns"),
    [
        *(("uniform", x, {"low": [0, -3, 0.125], "high": [1, -2.5, 900]}) for x in DRAWN_FLOATS),
        *(("normal", x, {"mean": [0, -3, 0.125], "std": [1, 0, 7.5]}) for x in DRAWN_FLOATS),
        ("integers", "int64", {"low": [0, -3, -(2**63)], "high": [1, 40, 2**62]}),
        ("integers", "int8", {"low": [0, -128, 5], "high": [1, 128, 9]}),
        ("bernoulli", "bool", {"p": [0, 0.3, 1]}),
    ],
)
def test_a_tensor_of_parameters_acts_as_each_of_its_numbers(on, name, dtype, columns):
    text = f"{name}(rng, {', '.join(columns)}, dtype={dtype})"
    tensors = {key: np.array(column) for key, column in columns.items()}
    fused = values_of(on(text, tensors, rng=on.rng(), shape=(40, 3)))
    for i in range(3):
        numbers = {key: column[i] for key, column in columns.items()}
        alone = getattr(davit.Rng(1, device="cpu"), name)(shape=(40, 3), dtype=dtype, **numbers)
        assert fused[:, i].tobytes() == values_of(alone)[:, i].tobytes()


@pytest.mark.parametrize(
    ("text", "bad"),
    [
        ("normal(rng, 0, x)", [-1, np.inf, np.nan]),
        ("normal(rng, x)", [np.inf, np.nan]),
        ("uniform(rng, 0, x)", [0, -1, np.inf, np.nan]),
        ("bernoulli(rng, x, dtype=float32)", [-0.1, 1.5, np.nan]),
    ],
)
def test_a_bad_element_gives_nan(on, text, bad):
    result = values_of(on(text, rng=on.rng(), x=np.float32([1, *bad])))
    assert np.isnan(result).tolist() == [False] + [True] * len(bad)


@pytest.mark.parametrize(
    ("text", "x"),
    [
        ("integers(rng, 0, x)", [5, 0]),
        ("integers(rng, 0, x, dtype=int8)", [5, 129]),
        ("bernoulli(rng, x)", [0.5, 1.5]),
        ("normal(rng) + x[x]", [0, 2]),
    ],
)
def test_a_bad_element_of_an_integer_result_is_an_error(on, text, x):
    rng = on.rng(position=3)
    with pytest.raises((davit.ArgumentError, davit.OutOfRangeError), match="column"):
        on(text, rng=rng, x=np.array(x))
    assert rng.position == 3


@pytest.mark.parametrize(
    "draw",
    [
        "normal(rng, std=-1)",
        "normal(rng, 1e39)",
        "normal(rng, dtype=int32)",
        "normal(rng, dtype=float8_e5m2)",
        "uniform(rng, 1, 1)",
        "uniform(rng, -3e38, 3e38)",
        "integers(rng, 4, 4)",
        "integers(rng, 0, 257, dtype=uint8)",
        "integers(rng, 0.5, 4)",
        "bernoulli(rng, 1.5)",
        "bits(rng, dtype=float32)",
    ],
)
def test_a_bad_number_is_refused_and_nothing_is_lost(on, draw):
    rng, out = on.rng(position=3), on.tensor([1, 2], "float32")
    with pytest.raises(ValueError, match="line 2"):
        on(f"z = uniform(rng)\nz + {draw}", rng=rng, out=out)
    assert rng.position == 3
    assert_holds(out, [1, 2], "float32")


def test_no_generator_moves_if_one_would_wrap(on):
    one, other = on.rng(), on.rng(position=2**64 - 9)
    with pytest.raises(davit.OutOfRangeError):
        on("bits(a) + bits(b) + bits(b)", a=one, b=other, shape=(5,))
    assert (one.position, other.position) == (0, 2**64 - 9)
