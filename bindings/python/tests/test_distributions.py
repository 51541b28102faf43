"""Rng's methods: their arguments, and NumPy's calls. tests/random has the values themselves."""

import inspect
import pydoc
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import davit

# Every parameter, in order.
NUMBERS = {
    "uniform": {"low": -1, "high": 2.5},
    "normal": {"mean": 2, "std": 0.5},
    "integers": {"low": -3, "high": 40},
    "bernoulli": {"p": 0.25},
    "exponential": {"scale": 2.5},
    "lognormal": {"mean": 1, "sigma": 0.5},
    "truncated_normal": {"low": -1, "high": 3, "mean": 0.5, "std": 2},
    "gamma": {"a": 2.5, "scale": 3},
    "beta": {"a": 2, "b": 5},
    "chisquare": {"df": 3},
    "standard_t": {"df": 5},
    "cauchy": {"loc": 1, "scale": 2},
    "laplace": {"loc": 1, "scale": 2},
    "gumbel": {"loc": 1, "scale": 2},
    "weibull": {"a": 0.75},
    "logistic": {"loc": 1, "scale": 2},
    "poisson": {"rate": 30},
    "binomial": {"n": 100, "p": 0.25},
    "geometric": {"p": 0.25},
}


def values(tensor):
    return np.asarray(tensor.to("cpu"))


def on_cpu():
    return davit.Rng(5, device="cpu")


@pytest.mark.parametrize("name", NUMBERS)
def test_numbers_lists_and_arrays_give_what_the_formula_does(name, device):
    numbers = NUMBERS[name]
    text = f"{name}(rng, {', '.join(f'{key}={value}' for key, value in numbers.items())})"
    expected = values(davit.evaluate(text, rng=on_cpu(), shape=(4, 3)))
    last, number = list(numbers.items())[-1]

    def draw(given=number, **options):
        return getattr(davit.Rng(5, device=device), name)(**numbers | {last: given}, **options)

    for result in (
        draw(shape=(4, 3)),
        draw(np.array(number)[()], size=(4, 3), stream=davit.Stream(device)),
        draw([number] * 3, shape=(4, 3)),
        draw(np.full((4, 3), number)),
        draw(davit.asarray([[number]] * 4, device=device), shape=(4, 3)),
    ):
        assert (result.device, result.dtype) == (device, expected.dtype.name)
        assert_array_equal(values(result), expected)
    for given in number, davit.asarray([number], device=device):
        array = np.zeros((3, 4), expected.dtype).T
        assert draw(given, out=array) is array
        assert_array_equal(array, expected)
        assert_array_equal(values(draw(given, shape=(2, 2), shard=((4, 3), (2, 1)))), array[2:, 1:])


def test_a_result_is_on_the_named_device_else_on_a_gpu(device):
    there = davit.asarray([1.0, 2.0], device=device)
    assert on_cpu().poisson(there).device == device
    assert on_cpu().permutation(there).device == device
    assert davit.Rng(5, device=device).permutation(np.ones(2)).device == device
    for rate in 3, [3], there:
        assert on_cpu().poisson(rate, device=device).device == device
        assert davit.Rng(5, device=device).poisson(rate, device="cpu").device == davit.device("cpu")


def test_parameters_broadcast_together():
    assert on_cpu().beta([[1], [2]], range(1, 4)).shape == (2, 3)
    assert on_cpu().normal(mean=np.zeros((0, 1)), std=[1, 2]).shape == (0, 2)
    assert on_cpu().gamma(Fraction(5, 2), shape=3).tolist() == on_cpu().gamma(2.5, 1, 3).tolist()
    assert on_cpu().normal(1, "float64", mean=10**30).item() == 1e30


N = 20_000
WEIGHTS = [0.1, 0.2, 0.7]
AS_IN_NUMPY = [
    "gamma(2.0, size=N)",
    "gamma(2, 3, N)",
    "gamma(shape=2, scale=3, size=N)",
    "exponential(2, N)",
    "exponential([1, 20], (N, 2))",
    "lognormal(1, 0.25, N)",
    "laplace(5, 2, N)",
    "gumbel(5, 2, N)",
    "logistic(5, 2, N)",
    "beta(2, 5, N)",
    "chisquare(3, N)",
    "standard_t(9, N)",
    "weibull(2, N)",
    "poisson(lam=3, size=N)",
    "poisson(3, N)",
    "binomial(10, 0.3, N)",
    "geometric(0.3, N)",
    "normal(loc=5, scale=2, size=N)",
    "uniform(low=5, high=7, size=N)",
    "integers(10, size=N)",
    "integers(2, 4, N, endpoint=True)",
    "integers(1, [3, 50], (N, 2))",
    "dirichlet([1, 2, 5], N)",
    "choice(5, N)",
    "choice(3, N, True, WEIGHTS)",
    "choice([10.0, 20.0, 70.0], size=N, p=WEIGHTS)",
    "choice([[1, 2], [30, 60]], N)",
    "permutation(N)",
]


@pytest.mark.parametrize("call", AS_IN_NUMPY)
def test_numpys_call_has_numpys_distribution(call):
    ours = values(eval(f"rng.{call}", globals(), {"rng": on_cpu()}))
    theirs = eval(f"rng.{call}", globals(), {"rng": np.random.default_rng(5)})
    assert (ours.shape, ours.dtype.kind) == (theirs.shape, theirs.dtype.kind)
    spread = theirs.std(axis=0)
    assert np.all(abs(ours.mean(axis=0) - theirs.mean(axis=0)) < 0.05 * spread)
    assert ours.std(axis=0) == pytest.approx(spread, rel=0.05)


@pytest.mark.parametrize(
    "call",
    [
        "exponential(2.0)",
        "exponential(scale=2)",
        "exponential([1, 2, 3])",
        "gamma(2)",
        "gamma(2.0, 3.0)",
        "poisson(lam=3, size=None)",
        "integers(0, 10)",
        "dirichlet([1, 2])",
        "choice(5)",
        "choice(5, 3, replace=False)",
        "choice(0, 0)",
        "choice(np.ones((2, 3, 4)), (5, 6), axis=1)",
        "choice(np.ones((2, 3)))",
        "permutation(0)",
        "permutation(np.int8(4))",
        "permutation([[1, 2, 3]], 1)",
    ],
)
def test_numpys_call_has_numpys_shape(call):
    theirs = eval(f"rng.{call}", globals(), {"rng": np.random.default_rng(5)})
    assert eval(f"rng.{call}", globals(), {"rng": on_cpu()}).shape == np.shape(theirs)


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        ("exponential(1000)", TypeError, "either shape=1000 or scale=1000"),
        ("exponential((3, 4))", TypeError, r"shape=\(3, 4\)"),
        ("gamma(2, np.int64(3))", TypeError, "in the place of scale"),
        ("truncated_normal(-2, 2, 100)", TypeError, "in the place of mean"),
        ("exponential(1000, scale=2)", TypeError, "scale twice"),
        ("gamma(shape=2.0, scale=3.0)", TypeError, "needs a, which NumPy calls shape"),
        ("gamma(2, shape=3, size=3)", TypeError, "both a shape and a size"),
        ("normal(0, 1, 100)", TypeError, "takes the shape first"),
        ("normal(5, size=100)", TypeError, "takes the shape first"),
        ("uniform(0.5)", TypeError, "takes the shape first"),
        ("normal(3, mean=1, loc=1)", TypeError, "loc twice"),
        ("poisson(size=3)", TypeError, "needs rate"),
        ("poisson(3, 4, 'int32', 5)", TypeError, "3 arguments by position"),
        ("poisson(mu=3)", TypeError, r"poisson\(rate, shape, dtype\) has no parameter 'mu'"),
        ("poisson('3')", TypeError, "rate must be a real number or an array"),
        ("poisson(3j)", TypeError, "rate must be"),
        ("poisson(rng)", TypeError, "rate must be"),
        ("poisson(-1, 3)", ValueError, "^rate is -1"),
        ("poisson([1, -1])", ValueError, "an element of rate"),
        ("poisson(1000, 3, 'uint8')", IndexError, "does not fit uint8"),
        ("poisson(3, 3, 'float32')", TypeError, "integer type"),
        ("binomial(2**53 + 1, 0.5)", ValueError, "n is"),
        ("beta([1, 2], [1, 2, 3])", ValueError, r"b has shape \(3,\)"),
        ("beta([1, 2], -1)", ValueError, "b is -1"),
        ("gamma([1.0], out=np.ones(2), dtype='float32')", ValueError, "out holds float64"),
        ("gamma([1.0], out=np.broadcast_to(1.0, 2))", ValueError, "read-only"),
        ("gamma(1, out=np.ones(2), device='cpu')", TypeError, "device or out"),
        ("categorical()", TypeError, "either weights or logits"),
        ("categorical([1], logits=[1])", TypeError, "either weights or logits"),
        ("categorical([1, -1])", ValueError, r"^the element of .*weights.* at \(1,\)"),
        ("categorical(3)", ValueError, "must be a tensor"),
        ("dirichlet([0, 0])", ValueError, "alpha"),
        ("sobol(8)", ValueError, "points, dimensions"),
        ("permutation(-1)", ValueError, "but is -1"),
        ("permutation(2.5)", TypeError, "integer or an array"),
        ("permutation(10, 5)", TypeError, "shape="),
        ("permutation([1, 2], 1)", IndexError, "axis is 1"),
        ("permutation([1, 2], dtype='int8')", TypeError, "keeps its own type"),
        ("permutation([1, 2], out=np.ones(2))", ValueError, "out holds float64"),
        ("permutation(np.ones((2, 3)), out=np.ones((2, 4)))", ValueError, "out has shape"),
        ("shuffle(np.broadcast_to(1.0, 2))", ValueError, "read-only"),
        ("shuffle(davit.zeros(1).broadcast_to(2))", ValueError, "read-only|overlap"),
        ("shuffle((1, 2))", TypeError, "tuple cannot be shuffled"),
        ("choice(['heads', 'tails'])", TypeError, "draw from their count"),
        ("normal(3, std=np.array(-1.0))", ValueError, "is -1"),
        ("normal([0, 10], [1, 2])", TypeError, "takes the shape first"),
        ("poisson(np.complex64(3))", TypeError, "rate must be"),
        ("shuffle(5)", TypeError, "call permutation"),
        ("choice(3, 4, replace=False)", ValueError, "^n is 3"),
        ("choice(0, 1)", ValueError, "n is 0"),
        ("choice(3, 2, WEIGHTS)", TypeError, "p="),
        ("choice(3, 2, False, [0, 1, 0])", ValueError, "only 1 above 0"),
        ("choice(3, 1, False, [-1, 1, 2])", ValueError, "weights"),
        ("choice(4, 2, p=WEIGHTS)", ValueError, "4 to choose from"),
    ],
)
def test_a_refusal_says_why_and_leaves_the_position(call, kind, words, device):
    rng = davit.Rng(1, device=device)
    with pytest.raises(kind, match=words):
        eval(f"rng.{call}")
    assert rng.position == 0


def test_a_method_describes_itself():
    rng = on_cpu()
    assert str(inspect.signature(rng.gamma)).startswith("(a, scale=1, shape=None, dtype=None, *, ")
    assert "Gamma values of shape `a`. The default type is float32" in pydoc.render_doc(rng.gamma)
    with pytest.raises(TypeError, match="method of Rng"):
        davit.Rng.gamma(2.5, 3)
    assert davit.Rng.gamma(rng, 2.5).item() == on_cpu().gamma(2.5).item()


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_an_array_is_shuffled_by_the_order_of_its_length(axis, device):
    array = np.arange(60).reshape(3, 4, 5).astype(np.complex64)
    expected = array.take(values(on_cpu().permutation(array.shape[axis])), axis)
    assert_array_equal(values(davit.Rng(5, device=device).permutation(array, axis)), expected)
    for target in array.copy(), davit.asarray(array, device=device, copy=True):
        assert davit.Rng(5, device=device).shuffle(target, axis) is None
        assert_array_equal(values(davit.asarray(target)), expected)


def test_a_list_is_shuffled_in_place():
    words = list("abcdefgh")
    on_cpu().shuffle(words)
    assert words == ["abcdefgh"[i] for i in on_cpu().permutation(8).tolist()]


@pytest.mark.parametrize(
    ("options", "indices"),
    [
        ({}, lambda: on_cpu().integers(0, 3, 2)),
        ({"replace": False}, lambda: on_cpu().permutation(3)[:2]),
        ({"p": [1, 0, 3]}, lambda: on_cpu().categorical([1, 0, 3], 2)),
    ],
)
def test_a_choice_takes_by_the_indices_of_another_draw(options, indices, device):
    expected = values(indices())
    rng = davit.Rng(5, device=device)
    assert_array_equal(values(rng.clone().choice(3, 2, **options)), expected)
    table = np.arange(12.0).reshape(4, 3)
    assert_array_equal(values(rng.clone().choice(table, 2, axis=1, **options)), table[:, expected])
    out = np.empty((4, 1))
    assert rng.choice(table, axis=1, out=out, shard=(2, 1), **options) is out
    assert_array_equal(out, table[:, expected[1:]])


def test_weights_give_the_shape_of_their_rows(device):
    rng = davit.Rng(5, device=device)
    assert rng.categorical(np.eye(3)).tolist() == [0, 1, 2]
    assert (
        rng.categorical(logits=[[-np.inf, 7], [0, -np.inf]], shape=(2, 2)).tolist() == [[1, 0]] * 2
    )
    assert rng.dirichlet(np.eye(2)).tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("shard", [(5, 3), ((5, 2), (3, 0))])
def test_a_shard_of_dirichlet_rows_may_leave_out_the_last_axis(shard):
    expected = values(on_cpu().dirichlet([1, 2], 5))[3:]
    assert_array_equal(values(on_cpu().dirichlet([1, 2], 2, shard=shard)), expected)
    out = np.empty((2, 2), np.float32)
    assert_array_equal(on_cpu().dirichlet([1, 2], out=out, shard=shard), expected)


def test_sobol_takes_its_start_and_scrambling():
    assert on_cpu().sobol((2, 2), start=1, scramble=False).tolist() == [[0.5, 0.5], [0.75, 0.25]]
    assert on_cpu().sobol((2, 3), start=2).tolist() == on_cpu().sobol((4, 3))[2:].tolist()


def test_an_array_of_means_is_not_taken_for_a_shape():
    rng, means = davit.Rng(1, device="cpu"), np.array([2, 3, 4])
    with pytest.raises(TypeError, match="takes the shape first"):
        rng.normal(means)
    assert rng.normal(mean=means).shape == (3,)
    assert rng.normal(shape=means).shape == (2, 3, 4)


def test_a_weighted_choice_without_replacement_draws_from_what_is_left():
    rng, p, count = davit.Rng(1), [0.5, 0, 0.3, 0.2], 1500
    pairs = [tuple(rng.choice(4, 2, replace=False, p=p).tolist()) for _ in range(count)]
    assert rng.position == count * 8
    for first in range(4):
        for second in range(4):
            chance = 0 if first == second else p[first] * p[second] / (1 - p[first])
            assert abs(pairs.count((first, second)) - count * chance) <= 4 * (count * chance) ** 0.5
    out = np.zeros(2, np.int32)
    assert davit.Rng(1).choice(4, replace=False, p=p, out=out) is out
    assert tuple(out) == pairs[0]
    assert davit.Rng(1).choice([5, 6, 7, 8], 2, False, p).tolist() == [5 + i for i in pairs[0]]
