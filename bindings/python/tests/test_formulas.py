"""davit.evaluate and davit.Formula: how Python's values reach a formula, and its results return."""

import copy
import decimal
import enum
import fractions
import math
import pickle
import threading
import time
import traceback

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import davit


def values(tensor):
    return np.asarray(tensor.to("cpu"))


def test_images_are_normalised(device):
    images = np.arange(2 * 4 * 5 * 3, dtype=np.uint8).reshape(2, 4, 5, 3)
    mu = np.array([0.4, 0.5, 0.6], np.float32).reshape(3, 1, 1)
    sigma = mu / 2
    there = davit.asarray(images, device=device)
    result = davit.evaluate(
        "(x / 255 - mu) / sigma", x=there.permute((0, 3, 1, 2)), mu=mu, sigma=sigma
    )
    assert (result.device, result.dtype, result.is_contiguous) == (device, "float32", True)
    expected = (images.transpose(0, 3, 1, 2) / np.float32(255) - mu) / sigma
    assert_array_equal(values(result), expected)


def test_a_softmax(device):
    logits = davit.Rng(1, device=device).normal((3, 50))
    result = davit.evaluate(
        "e = exp(x - max(x, axis=-1, keepdims=true)); e / sum(e, axis=-1, keepdims=true)", x=logits
    )
    powers = np.exp(values(logits).astype(float))
    assert_allclose(values(result), powers / powers.sum(-1, keepdims=True), rtol=1e-6)


def test_an_option_is_priced_as_by_separate_draws(device):
    price = davit.Formula("""
        s = float32(spot)
        for step in range(steps) { s = s * exp(drift + vol * normal(rng)) }
        mean(maximum(s - strike, 0))""")
    rng, twin = davit.Rng(7, device=device), davit.Rng(7, device="cpu")
    result = price(spot=100.0, strike=105.0, drift=1e-4, vol=0.1, steps=5, rng=rng, shape=(1000,))
    walk = sum(1e-4 + 0.1 * values(twin.normal(1000)).astype(float) for _ in range(5))
    assert result.item() == pytest.approx(np.maximum(100 * np.exp(walk) - 105, 0).mean(), 1e-5)
    assert (result.device, rng.position) == (device, twin.position)


def test_rows_are_gathered(device):
    table, order = np.arange(60.0).reshape(10, 6), np.array([7, -1, 0, 7, 3])
    there = [davit.asarray(x, device=device) for x in (table, order)]
    result = davit.evaluate(
        "table[rows, index(1)]", table=there[0], rows=there[1][:4, None], shape=(4, 6)
    )
    assert_array_equal(values(result), table[order[:4]])


def test_a_formula_says_what_it_is():
    text = "y = σ * x  # scaled\ny + b, sum(y)"  # noqa: RUF001
    formula = davit.Formula(text)
    assert (formula.text, formula.arguments) == (text, ("σ", "x", "b"))  # noqa: RUF001
    assert repr(formula) == f"Formula({text!r})"
    for twin in (pickle.loads(pickle.dumps(formula, 0)), copy.deepcopy(formula)):
        assert (type(twin), twin.text) == (davit.Formula, text)


def test_describing_runs_nothing(device):
    rng, out = davit.Rng(1, device=device), np.zeros(3, np.int8)
    x = davit.zeros((2, 3), "uint8", device)
    formula = davit.Formula("x + y + normal(rng), sum(x, axis=0) + 1")
    first, second = formula.describe(x=x, y=[1, 2, 3], rng=rng, out=(None, out))
    assert (first.shape, first.dtype, first.nbytes, first.device) == ((2, 3), "float64", 48, device)
    assert (second.shape, second.dtype, rng.position, out.any()) == ((3,), "int8", 0, False)
    one = davit.Formula("x > 1").describe(x=x)
    assert repr(one) == f"ResultInfo(shape=(2, 3), dtype='bool', device='{device}')"


def test_outs_come_back_and_the_rest_are_new(device):
    x = davit.asarray([1, 2, 3], device=device)
    theirs = np.zeros((3, 2), np.float32)[:, 0]
    first, second, third = davit.evaluate("x + 1, x * 2, -x", x=x, out=[theirs, None, x])
    assert (first is theirs, third is x) == (True, True)
    assert (theirs.tolist(), second.tolist(), x.tolist()) == ([2, 3, 4], [2, 4, 6], [-1, -2, -3])
    assert davit.evaluate("7", out=theirs) is davit.evaluate("x + 1", x=theirs, out=(theirs,))
    assert theirs.tolist() == [8, 8, 8]


def test_a_refused_out_leaves_the_generator(device):
    rng, frozen = davit.Rng(1, device=device), np.zeros(3, np.float32)
    frozen.flags.writeable = False
    repeated = np.lib.stride_tricks.as_strided(np.zeros(1), (3,), (0,))
    for out in (frozen, repeated, [0.0] * 3, (None, None)):
        with pytest.raises((ValueError, TypeError)):
            davit.evaluate("normal(rng)", rng=rng, shape=3, out=out, device=device)
    assert rng.position == 0


def test_outs_that_overlap_are_refused_wherever_they_are(device):
    x = davit.asarray(np.zeros(3), device=device)
    host, there = np.ones(6), davit.asarray(np.ones(6), device=device, copy=True)
    for out, place in ((host, device), (there, "cpu")):
        with pytest.raises(davit.ArgumentError, match="out 2 overlaps out 0"):
            davit.evaluate("x, x, x + 2", x=x, out=(out[:3], None, out[2:5]), device=place)
        assert out.tolist() == [1] * 6
    davit.evaluate("x, x + 2", x=x, out=(host[:3], host[3:]))
    assert host.tolist() == [0, 0, 0, 2, 2, 2]


def test_shards_join_into_the_whole(device):
    draw = davit.Formula("uniform(rng) + index(0)")
    whole = draw(rng=davit.Rng(3, device=device), shape=(4, 5))
    block = draw(rng=davit.Rng(3, device=device), shape=(2, 5), shard=((4, 5), (2, 0)))
    assert block.tobytes() == whole[2:].tobytes()
    assert davit.evaluate("uniform(rng)", rng=davit.Rng(3), shape=()).shape == ()


def test_the_work_goes_where_the_rules_say(device):
    host, there, add = np.ones(3), davit.full(3, 1, "float64", device), davit.Formula("x + y")
    cpu, stream = davit.device("cpu"), davit.Stream(device)
    for arguments, expected in [
        ({"x": host, "y": there}, device),
        ({"x": there, "y": [1, 1, 1]}, device),
        ({"x": host, "y": 1, "device": device}, device),
        ({"x": host, "y": 1, "stream": stream}, device),
        ({"x": there, "y": host, "device": "cpu"}, cpu),
        ({"x": there, "y": 1, "device": "cpu", "stream": stream}, cpu),
        ({"x": host, "y": [1, 1, 1]}, cpu),
        ({"x": there.to(memory="pinned"), "y": 1}, cpu),
        ({"x": there.to(memory="pinned"), "y": there}, device),
        ({"x": [1, 1, 1], "y": 1}, davit.default_device()),
    ]:
        result = add(**arguments)
        assert (result.device, result.tolist()) == (expected, [2, 2, 2]), arguments
        assert add.describe(**arguments).device == expected
    with device:
        assert add(x=1, y=2).device == add(x=[1], y=2).device == device
    assert add(x=host, y=host, out=there, device="cpu").tolist() == [2, 2, 2]


class Level(enum.IntEnum):
    HIGH = 3


@pytest.mark.parametrize(
    ("value", "dtype", "expected"),
    [
        (3, "int8", 4),
        (True, "int8", 2),
        (Level.HIGH, "int8", 4),
        (0.5, "float32", 1.5),
        (fractions.Fraction(1, 4), "float32", 1.25),
        (decimal.Decimal("0.75"), "float32", 1.75),
        (np.True_, "int8", 2),
        (np.int32(-300), "int32", -299),
        (np.float16(0.5), "float32", 1.5),
        (np.float64(0.1), "float64", 1.1),
        (np.array(2, np.int16), "int16", 3),
        (range(5, 6), "int64", 6),
    ],
    ids=repr,
)
def test_numbers_adapt_and_scalars_keep_their_type(value, dtype, expected, device):
    result = davit.evaluate("x + y", x=davit.full(1, 1, "int8", device), y=value)
    assert (result.dtype, result.tolist()) == (dtype, [expected])


def test_wide_integers_are_exact_or_refused():
    x = np.array([1], np.uint64)
    for top in (2**64 - 2, np.uint64(2**64 - 2)):
        assert davit.evaluate("x + y", x=x, y=top).tolist() == [2**64 - 1]
    for wide in (2**64, -(2**63) - 1, 10**5000):
        with pytest.raises(davit.DoesNotFitError, match=r"y is an integer of \d+ bits"):
            davit.evaluate("x + y", x=x, y=wide)


@pytest.mark.parametrize(
    "value", [None, "3", np.str_("3"), {}, object(), float, 1j, np.complex64(1), np.timedelta64(1)]
)
def test_what_is_no_real_number_is_refused_by_name(value):
    with pytest.raises(TypeError, match="rate"):
        davit.evaluate("rate + 1", rate=value, device="cpu")


def test_a_mapping_serves_clashes_and_may_hold_more():
    given = {"shape": 2, "out": np.arange(3), "text": 1, "names": 1, "unused": None, 5: None}
    result = davit.evaluate("shape * out + text + names", given, names=10, shape=(2, 3))
    assert result.tolist() == [[11, 13, 15]] * 2
    with pytest.raises(TypeError, match=r'mapping, as in \{"shape"'):
        davit.evaluate("x * shape", x=1, shape=2)


def test_a_keyword_matches_as_it_was_typed():
    micro = "\N{MICRO SIGN}"
    assert eval(f"davit.evaluate('2 * {micro}', {micro}=4, device='cpu')").item() == 8
    assert davit.evaluate(f"2 * {micro}", **{micro: 4}, device="cpu").item() == 8


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: davit.evaluate(), TypeError, "text first"),
        (lambda: davit.evaluate(None), TypeError, "must be a str"),
        (lambda: davit.Formula(b"x"), TypeError, "must be a str"),
        (lambda: davit.Formula("x\0+ 1"), ValueError, "null character"),
        (lambda: davit.Formula("x + \ud800"), ValueError, "surrogate"),
        (lambda: davit.evaluate("x", **{"x\0": 1}), ValueError, "null character"),
        (lambda: davit.evaluate("x", np.ones(3)), TypeError, "by name"),
        (lambda: davit.Formula("x + y")({}, 2), TypeError, "by name"),
        (lambda: davit.evaluate("x + rate", x=1), davit.ArgumentError, "rate"),
        (lambda: davit.evaluate("x + rate", {"x": 1}), davit.ArgumentError, "rate"),
        (lambda: davit.evaluate("x", x=1, rate=2), davit.ArgumentError, "rate"),
        (lambda: davit.evaluate("x", x=1, shape="3"), TypeError, "shape"),
        (lambda: davit.evaluate("x", x=1, shape=2**70), ValueError, "shape"),
        (lambda: davit.evaluate("x", x=1, shard=3), TypeError, "shard"),
        (lambda: davit.evaluate("x + 1", x=np.ma.array([1])), davit.ExchangeError, "mask"),
    ],
)
def test_a_bad_call_says_why(call, kind, words):
    with pytest.raises(kind, match=words):
        call()


@pytest.mark.parametrize("read", [davit.Formula, davit.evaluate])
def test_a_mistake_in_the_text_is_a_syntax_error(read):
    with pytest.raises(davit.FormulaSyntaxError, match="line 2") as caught:
        read("y = 1\ny + * 2")
    error = caught.value
    assert isinstance(error, SyntaxError)
    assert isinstance(error, davit.ArgumentError)
    assert str(error) in "".join(traceback.format_exception_only(error))
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


def test_a_freed_argument_is_refused():
    tensor = davit.zeros(3, device="cpu")
    view = tensor[1:]
    tensor.free()
    with pytest.raises(davit.ArgumentError) as caught:
        davit.evaluate("x + 1", x=view)
    assert caught.value.code == "INVALID_HANDLE"


def test_other_threads_run_meanwhile():
    walk = davit.Formula("s = 0.0; for k in range(n) { s = s + normal(rng) }; s")
    rng, span, ticks = davit.Rng(1, device="cpu"), [], []

    def work():
        span.append(time.perf_counter())
        walk(n=50_000, rng=rng, shape=1000)
        span.append(time.perf_counter())

    thread = threading.Thread(target=work)
    thread.start()
    while thread.is_alive():
        ticks.append(time.perf_counter())
        time.sleep(0.001)
    margin = (span[1] - span[0]) / 4
    assert any(span[0] + margin < tick < span[1] - margin for tick in ticks)


def test_a_sum_is_exact(device):
    terms = [1e30, 1.0, -1e30, 1e-30]
    assert davit.evaluate("sum(x)", x=terms, device=device).item() == math.fsum(terms)
