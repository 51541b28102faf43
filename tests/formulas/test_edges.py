"""Each edge that docs/formulas.md specifies, with its answer written out."""

from math import inf, nan

import numpy as np
import pytest
from calling import assert_holds, assert_same, values_of
from interpreter import raw_of
from values import FLOATS

import davit

F32, F64, I32 = "float32", "float64", "int32"
LEAST, MOST = -(2**63), 2**63 - 1
# The text, then x's type and values, y's if there is a y, and the result's.
EDGES = [
    ("x + y", "int8", [127, -128], "int8", [1, -1], "int8", [-128, 127]),
    ("(x + y) // 2", "uint8", [200], "uint8", [100], "uint8", [22]),
    ("x * x > 0", "int16", [256, 3], "bool", [False, True]),
    ("x + y", "int8", [-1], "uint8", [255], "int16", [254]),
    ("x + y", I32, [-1], "uint32", [2**32 - 1], "int64", [2**32 - 2]),
    ("abs(x) + -x * 0", I32, [-(2**31)], I32, [-(2**31)]),
    ("-x", "uint8", [0, 1], "uint8", [0, 255]),
    ("~x", "uint16", [1], "uint16", [65534]),
    ("x // y", I32, [7, -7, 7, -7, 7], I32, [2, 2, -2, -2, 0], I32, [3, -4, -4, 3, 0]),
    ("x % y", I32, [7, -7, 7, -7, 7], I32, [2, 2, -2, -2, 0], I32, [1, 1, -1, -1, 0]),
    ("x // -1 + x % -1", "int64", [LEAST], "int64", [LEAST]),
    ("x // 0 + x % 0", "uint64", [2**64 - 1], "uint64", [0]),
    ("x // y", F32, [1, -1, 0, -1], F32, [0, 0, 0, inf], F32, [inf, -inf, nan, -1]),
    ("x % y", F64, [1, -1, 4, inf], F64, [0, inf, -2, 1], F64, [nan, inf, -0.0, nan]),
    ("x << y", "int8", [1] * 5, "int8", [6, 7, 8, 32, -1], "int8", [64, -128, 0, 0, 0]),
    ("x >> y", I32, [-8, -8, 8, -8], I32, [1, 32, 32, -1], I32, [-4, -1, 0, -1]),
    ("x >> y", "uint64", [2**63] * 3, "uint64", [63, 64, 2**32], "uint64", [1, 0, 0]),
    ("x ** y", I32, [0, 1, -1, -1, 2, 0], I32, [0, -3, -3, -2, -1, -1], I32, [1, 1, -1, 1, 0, 0]),
    ("x ** 9", "uint8", [2, 3], "uint8", [0, 3**9 % 256]),
    ("x / 256", "uint8", [128], F32, [0.5]),
    ("x / y", I32, [1, 0, -1], I32, [4, 0, 0], F64, [0.25, nan, -inf]),
    ("x * 0.5", "int16", [3], F32, [1.5]),
    ("x * 0.5", "uint32", [3], F64, [1.5]),
    ("sqrt(x)", "uint8", [9], F32, [3]),
    ("x + y", "int8", [1], "float16", [0.5], F32, [1.5]),
    ("x + y", I32, [2**24 + 1], F32, [0], F64, [2**24 + 1]),
    ("x + y", "bool", [True], "float16", [0.5], "float16", [1.5]),
    ("x + y", "float16", [1], "bfloat16", [2], F32, [3]),
    ("x + y", "float8_e4m3fn", [1], "float8_e5m2", [2], F32, [3]),
    ("x + 1", "bool", [True], "int64", [2]),
    ("x + y", "bool", [True, False], "bool", [True, False], "bool", [True, False]),
    ("x * y", "bool", [True, True], "bool", [True, False], "bool", [True, False]),
    ("x and y", F32, [nan, -0.0, 2], "int8", [4, 1, 0], "bool", [True, False, False]),
    ("x < y", "int64", [-1, MOST], "uint64", [0, 2**63], "bool", [True, True]),
    ("x == y", "int64", [-1, MOST], "uint64", [2**64 - 1, MOST], "bool", [False, True]),
    ("-1 < x < 300", "uint8", [0, 255], "bool", [True, True]),
    ("x == 256 or x != -1 == 0", "uint8", [0, 255], "bool", [False, False]),
    ("x == x", F32, [nan, -0.0], "bool", [False, True]),
    ("not x >= 0", F64, [nan, -0.0], "bool", [True, False]),
    ("x * 1000 / 1000", "float16", [1000], "float16", [1000]),
    ("x + 2048 - 2048", "float16", [0.5], "float16", [0.5]),
    ("float16(x + 2048) - 2048", "float16", [0.5], "float16", [0]),
    ("t = x + 2048; t - min(t)", "float16", [0.5, 0.25], "float16", [0.25, 0]),
    ("x * y - 1", F32, [1 + 2**-13], F32, [1 - 2**-13], F32, [0]),
    ("fma(x, y, -1)", F32, [1 + 2**-13], F32, [1 - 2**-13], F32, [-(2**-26)]),
    ("x / 2", F32, [2**-148, 2**-149], F32, [2**-149, 0]),
    ("x / 10", F64, [3], F64, [0.3]),
    ("x + 0", F32, [-0.0], F32, [0]),
    ("x * 0", F32, [-1, inf], F32, [-0.0, nan]),
    ("0 - x", F64, [0], F64, [0]),
    ("x - x", F32, [inf], F32, [nan]),
    ("x ** 0.5", F32, [-0.0, -inf, -1], F32, [0, inf, nan]),
    ("sqrt(x)", F32, [-0.0, -1], F32, [-0.0, nan]),
    ("sign(x)", F32, [nan, -0.0, 0, -inf, 1e-45], F32, [nan, 0, 0, -1, 1]),
    ("round(x)", F64, [0.5, 1.5, 2.5, -0.5, 2**52 + 1], F64, [0, 2, 2, -0.0, 2**52 + 1]),
    ("ceil(x)", F32, [-0.5, 0.5], F32, [-0.0, 1]),
    ("minimum(x, y)", F32, [nan, 1, 0, -0.0], F32, [1, nan, -0.0, 0], F32, [nan, nan, -0.0, -0.0]),
    ("maximum(x, y)", F64, [nan, 1, 0, -0.0], F64, [1, nan, -0.0, 0], F64, [nan, nan, 0, 0]),
    ("clip(x, 3, 1)", "int8", [0, 5], "int8", [1, 1]),
    ("clip(x, 0, 1)", F32, [nan, -0.0], F32, [nan, 0]),
    ("int8(x)", F32, [-1.9, 300, -inf, nan], "int8", [-1, 127, -128, 0]),
    ("uint64(x)", F64, [-1, 2.0**64], "uint64", [0, 2**64 - 1]),
    ("uint8(x)", I32, [-1, 256], "uint8", [255, 0]),
    ("bool(x)", F32, [nan, -0.0, 1e-45], "bool", [True, False, True]),
    ("bfloat16(x)", F64, [1 + 2**-8 + 2**-40], "bfloat16", [1 + 2**-7]),
    ("min(x)", F32, [0, -0.0, 1], F32, -0.0),
    ("max(x)", F32, [-0.0, 0, -1], F32, 0),
    ("max(x)", "float16", [1, nan, inf], "float16", nan),
    ("max(x)", F64, [-inf, -inf], F64, -inf),
    ("argmax(x)", "int8", [[1, 5], [5, 5]], "int64", 1),
    ("argmax(x)", F32, [-inf, -inf], "int64", 0),
    ("argmin(x, axis=-1)", F32, [[-inf, nan, nan], [0, -0.0, -0.0]], "int64", [1, 1]),
    ("argmax(x)", "uint64", [1, 2**63, 2**63], "int64", 1),
    ("sum(x)", "int8", [127, 127], "int64", 254),
    ("sum(x)", "bool", [True, True], "int64", 2),
    ("sum(x)", "uint8", [255, 255], "uint64", 510),
    ("sum(x)", "int64", [MOST, 1], "int64", LEAST),
    ("mean(x)", "uint8", [255, 254], F32, 254.5),
    ("mean(x)", "int64", [MOST, MOST], F64, 2.0**63),
    ("var(x, ddof=1)", F32, [1], F32, nan),
    ("var(x)", F32, [1, inf], F32, nan),
    ("sum(x)", F32, [], F32, 0),
    ("sum(x, axis=1)", "int8", [[], []], "int64", [0, 0]),
    ("max(x, axis=0)", "int8", [[], []], "int8", []),
    ("mean(x)", F64, [], F64, nan),
    ("std(x)", F32, [], F32, nan),
    ("any(x)", F32, [], "bool", False),
    ("all(x)", F32, [], "bool", True),
    ("all(x)", F32, [nan, 1], "bool", True),
    ("y + sum(x, axis=1)", "int8", [[1, 2, 3], [4, 5, 6]], "int8", [10, 20], "int64", [16, 35]),
    ("s = 0; for k in range(0) { s = s + x }; s", "int8", [1, 2], "int8", [0, 0]),
    ("s = 0; for k in range(9, 0, -4) { s += x * k }; s", "int8", [1, 9], "int8", [15, -121]),
    ("for k in range(3) { x, y = y, x + y }; x", I32, [0], I32, [1], I32, [2]),
    ("for k in range(2) { x = x - min(x) + sum(x) }; x", "int64", [1, 2], "int64", [7, 8]),
    ("x[y]", "bfloat16", [5, 6, 7], "int8", [[-3], [2]], "bfloat16", [[5], [7]]),
    ("x[y, 1 - y]", "uint8", [[1, 2], [3, 4]], "uint64", [0, 1], "uint8", [2, 3]),
    ("x[argmax(y)]", "int16", [5, 6, 7], F32, [0, 9, 1], "int16", 6),
    ("x[y]", F32, [], I32, [], F32, []),
]


@pytest.mark.parametrize("edge", EDGES, ids=[f"{edge[0]} of {edge[1]}" for edge in EDGES])
def test_edge(on, edge):
    text, *given, dtype, wanted = edge
    names = zip("xy", given[1::2], given[::2], strict=False)
    result = on(text, {name: on.tensor(values, its) for name, values, its in names})
    assert_holds(result, wanted, dtype)


@pytest.mark.parametrize(
    ("text", "dtype", "wanted"),
    [
        ("2 ** -1", "float64", 0.5),
        ("-2 ** 2", "int64", -4),
        ("2 ** 3 ** 2", "int64", 512),
        ("7 / 2", "float64", 3.5),
        ("-7 // 2 + 1 // 0", "int64", -4),
        ("-1 / 0", "float64", -inf),
        ("0.0 / 0", "float64", nan),
        ("-9223372036854775808", "int64", LEAST),
        ("1 + 2 << 3 & 0x1F | 1", "int64", 25),
        ("not 1 == 2 and 3 > 2 > 1", "bool", True),
        ("pi", "float64", np.pi),
        ("float32(1) * (0.1 + 0.2 - 0.3)", "float32", 0.1 + 0.2 - 0.3),
    ],
)
def test_numbers_alone(on, text, dtype, wanted):
    assert_holds(on(text), wanted, dtype)


def test_python_numbers_adapt_and_numpy_scalars_do_not(on):
    x = np.float32([1])
    assert_holds(on("x * n", x=x, n=0.1), [0.1], "float32")
    assert_holds(on("x * n", x=x, n=np.float64(0.1)), [0.1], "float64")
    assert_holds(on("x + n", x=np.uint64([1]), n=2**64 - 2), [2**64 - 1], "uint64")


@pytest.mark.parametrize("dtype", FLOATS[-4:])
def test_a_nan_keeps_its_bits_only_if_it_is_just_moved(on, dtype):
    size = davit.empty((), dtype, "cpu").nbytes
    x = on.tensor(np.full(3, -1, f"i{size}")).view(dtype)
    moved, gathered, *computed = on("x, x[2 - index(0)], x * 1, x + -0.0, abs(x), --x", x=x)
    assert_same(moved, x)
    assert_same(gathered, x)
    for result in computed:
        assert_holds(result, [nan] * 3, dtype)


def test_any_byte_but_0_is_true(on):
    x = on.tensor(np.uint8([0, 1, 2, 255])).view("bool")
    total, same = on("sum(x), x == true", x=x)
    assert total.item() == 3
    assert raw_of(same).tobytes() == bytes([0, 1, 1, 1])


@pytest.mark.parametrize(
    ("text", "dtype", "words"),
    [
        ("x + 300", "uint8", "300"),
        ("x + -1", "uint8", "-1"),
        ("x * 1e300", "float32", "float32"),
        ("x + uint64(x)", "int64", "uint64"),
        ("x - x", "bool", "bool"),
        ("-x", "bool", "bool"),
        ("x & 1", "float32", "float32"),
        ("x << 1", "float64", "float64"),
        ("x ** -1", "int32", "negative"),
        ("x + (9223372036854775807 + 1)", "float64", "int64|64"),
        ("x + 2 ** 64", "float64", "int64|64"),
        ("x + fma(2 ** 62, 4, 0)", "float64", "int64"),
        ("x + fma(2 ** 62, 1, 2 ** 62)", "float64", "int64"),
        ("s = 300; for k in range(0) { s += x }; s", "uint8", "300"),
        ("x[x, x]", "float32", "integer"),
        ("x[0]", "int32", "index|take"),
        ("x + sum(x, axis=1)", "int32", r"\(2,?\)|\[2\]"),
        ("sum(x, axis=2)", "int32", "axis"),
        ("sum(x, axis=(0, -2))", "int32", "axis"),
        ("x + index(2)", "int32", "axis"),
        ("partial_sum(x)", "int32", "float"),
        ("partial_sum(x) + 1", "float32", "result"),
        ("finish_sum(x)", "int64", "72"),
        ("for k in range(sum(x)) { x += 1 }; x", "int32", "number"),
        ("for k in range(3) { for j in range(k) { x += 1 } }; x", "int32", "number|turn"),
        ("for k in range(1.5) { x += 1 }; x", "int32", "integer"),
        ("for k in range(0, 5, 0) { x += 1 }; x", "int32", "step"),
        ("normal(x)", "float32", "generator"),
    ],
)
def test_refusal(on, text, dtype, words):
    with pytest.raises(davit.Error, match=words) as refusal:
        on(text, x=on.tensor(np.zeros((2, 3)), dtype))
    assert refusal.value.code in ("INVALID_ARGUMENT", "OUT_OF_RANGE")


@pytest.mark.parametrize("name", ["min", "max", "argmin", "argmax"])
def test_nothing_has_no_extreme(on, name):
    with pytest.raises(davit.ArgumentError, match="column 1"):
        on(f"{name}(x, axis=1)", x=np.zeros((2, 0)))


@pytest.mark.parametrize(
    ("dtype", "bad"),
    [
        ("int8", 5),
        ("int32", -6),
        ("uint8", 255),
        ("int64", 2**32),
        ("int64", LEAST),
        ("uint32", 2**32 - 1),
        ("uint64", 2**64 - 1),
    ],
)
@pytest.mark.parametrize("text", ["x[0, i]", "sum(x[0, i])", "where(i == 0, x[0, i], 0.0 * i)"])
def test_a_bad_coordinate_is_an_error(on, text, dtype, bad):
    x, i = np.ones((2, 5)), np.zeros(300, dtype)
    i[211] = bad
    with pytest.raises(davit.OutOfRangeError) as error:
        on(f"\n{text}", x=x, i=i)
    for fact in ("line 2", "axis 1", "5", str(bad)):
        assert fact in str(error.value)
    # Nothing of it stays for the next call.
    assert np.all(values_of(on(text, x=x, i=np.zeros(300, dtype))) >= 1)


@pytest.mark.parametrize(
    "coordinate",
    [
        "5",
        "index(0) + 1",
        "-2 - index(0)",
        "index(0) % 6 * 2",
        "clip(i, 0, 5)",
        "minimum(i, 4) - 10",
        "i % -100",
        "uint8(index(0) - 1)",
        "int8(index(0)) * 127 // 127 - 5",
        "maximum(index(0) * 4611686018427387904, 0) // 4611686018427387904 * 5",
        "abs(clip(int8(i * 0 + 128), -128, 0)) // 20 + 1",
    ],
)
def test_a_coordinate_that_only_looks_safe(on, coordinate):
    with pytest.raises(davit.OutOfRangeError):
        on(f"x[{coordinate}] + 0 * i", x=np.ones(5, "int64"), i=np.arange(2, 7))


def test_the_last_turn_of_a_loop_is_out_of_range(on):
    text = "s = 0; for k in range(n) { s += x[k] }; s"
    assert on(text, x=np.arange(5), n=5).item() == 10
    with pytest.raises(davit.OutOfRangeError):
        on(text, x=np.arange(5), n=6)


def test_a_divisor_that_counts_no_turns_or_no_elements(on):
    text = "for k in range(n) { x += 10 // (k + 1) }; x"
    for n, added in ((3, 18), (0, 0)):
        assert_holds(on(text, x=np.int32([1, 2]), n=n), [1 + added, 2 + added], I32)
    assert on("x + 2 ** (10 // (index(0) + 1))", x=np.zeros(0, I32)).shape == (0,)


def test_a_later_pass_gathers_by_nothing_that_a_failed_one_left_unwritten(on):
    given = {"x": np.arange(4), "i": np.array([1, 9]), "t": np.arange(5)}
    for count in range(32, 256, 32):
        # Released memory of about the temporaries' size then holds wild coordinates.
        on("2 ** 50", shape=(count,))
        with pytest.raises(davit.OutOfRangeError, match="coordinate 9"):
            on("t[max(x[i]) % 5] + i", **given)


def test_the_cpu_runs_no_turn_after_a_failed_one():
    # The first turn reads x[4]. Any other would report a greater coordinate.
    text = "s = 0; for k in range(5) { s += sum(x[i + k]) }; s"
    with pytest.raises(davit.OutOfRangeError, match="coordinate 4 "):
        davit.evaluate(text, x=np.arange(4), i=np.array([4]))


def test_a_large_gather_of_rows_checks_each_row(on):
    table = np.arange(3 * 1024).astype("uint8").reshape(3, 1024)
    rows = (np.arange(4096) % 6 - 3).reshape(-1, 1)
    given = {"table": table, "rows": rows, "shape": (4096, 1024)}
    assert on("table[rows, index(1)]", **given).tobytes() == table[rows[:, 0]].tobytes()
    rows[-1] = 3
    with pytest.raises(davit.OutOfRangeError, match="3"):
        on("table[rows, index(1)]", **given)


def test_a_shard_moves_index_out_of_range(on):
    with pytest.raises(davit.OutOfRangeError):
        on("x[index(0)]", x=np.arange(5), shape=(5,), shard=((9,), (1,)))


def test_out_broadcasts_and_converts_with_one_rounding(on):
    out = on.tensor(np.zeros((2, 1)), "bfloat16")
    assert on("x + 2 ** -40", x=np.float64([1 + 2**-8]), out=out) is out
    assert_holds(out, [[1 + 2**-7]] * 2, "bfloat16")
    wide = on.tensor([0], "float32")
    assert_holds(on("x + 2048", x=np.float16([0.5]), out=wide), [2048.5], "float32")


def test_out_gives_the_shape_of_a_draw_unless_it_is_reduced(on):
    rng, out = on.rng(), on.tensor(np.zeros(3), "float32")
    on("uniform(rng)", rng=rng, out=out)
    assert rng.position == 3
    on("sum(x + uniform(rng), axis=1)", rng=rng, x=np.zeros((3, 2)), out=out)
    assert rng.position == 9


def test_overlap_acts_as_if_through_a_temporary(on):
    values = np.arange(1.0, 901).reshape(30, 30)
    x = on.tensor(values)
    on("y - x", x=x, y=x.T, out=x)
    assert_holds(x, values.T - values, "float64")
    x, y = on.tensor(values.ravel()), on.tensor(-values.ravel())
    on("y, x", x=x, y=y, out=(x, y))
    assert_holds(y, values.ravel(), "float64")
    on("y[899 - index(0)]", y=y, out=y)
    assert_holds(y, values.ravel()[::-1], "float64")
    on("x - first", x=y, first=y[:1], out=y)
    assert_holds(y, 1 - values.ravel(), "float64")
    on("x, min(x)", x=y[:-1], out=(y[1:], y[0]))
    assert_holds(y, [-898, *(1 - values.ravel()[:-1])], "float64")


def test_a_bad_out_is_refused_before_any_is_written(on):
    x, good = on.tensor([1, 2], "int32"), on.tensor([7, 7], "int32")
    for bad in (good, good[::-1], x[:1], x[0], x[:1].broadcast_to((2,))):
        with pytest.raises(davit.ArgumentError):
            on("x, x + 1", x=x, out=(good, bad))
        assert_holds(good, [7, 7], "int32")


def test_assigning_to_an_argument_leaves_its_tensor(on):
    x = on.tensor([1], "int8")
    assert_holds(on("x += 1", x=x), [2], "int8")
    assert_holds(x, [1], "int8")


def test_complex_numbers_are_refused(on):
    with pytest.raises(davit.UnsupportedError, match="complex64"):
        on("x + 1", x=np.zeros(2, "complex64"))
