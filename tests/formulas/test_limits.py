"""Formulas work up to each limit and are quickly refused past it, and caches are bounded."""

import ctypes
import time

import numpy as np
import pytest
from calling import assert_holds, values_of
from driver import GPU, needs_stand_in, steer

import davit

X = np.arange(3.0)


def loops(depth, count):
    return "".join(f"for k{i} in range({count}) {{" for i in range(depth)) + "x += 1" + "}" * depth


def names(count):
    return [f"a{i}" for i in range(count)]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("x" + " " * (2**18 - 1), X),
        ("(" * 256 + "x" + ")" * 256, X),
        ("abs(" * 256 + "x" + ")" * 256, X),
        ("-" * 100_001 + "x", -X),
        ("x" + "+x" * 50_000, X * 50_001),
        ("x" + "**1" * 20_000, X),
        ("x=x+1;" * 40_000, X + 40_000),
        ("x=(x+x)/2;" * 5000, X),
        ("x=x-min(x)+1;" * 50, X + 1),
        (loops(8, 2) + "; x", X + 256),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_the_longest_and_deepest(text, wanted):
    start = time.process_time()
    assert davit.evaluate(text, x=X).tolist() == wanted.tolist()
    assert time.process_time() - start < 2


def test_the_most_arguments():
    numbers = {name: i for i, name in enumerate(names(1023))}
    total = davit.evaluate("+".join(["x", *numbers]), numbers, x=X)
    assert total.tolist() == (X + sum(numbers.values())).tolist()


def test_the_most_that_one_pass_can_hold(on):
    tensors = {name: X + i for i, name in enumerate(names(63))}
    assert_holds(on("+".join(tensors), tensors), sum(tensors.values()), "float64")
    results = on(",".join(f"x + {i}" for i in range(63)), x=X)
    assert [result.tolist() for result in results] == [(X + i).tolist() for i in range(63)]
    generators = {name: on.rng(i) for i, name in enumerate(names(16))}
    wanted = sum(values_of(rng.clone("cpu").bits(3)) for rng in generators.values())
    total = on("+".join(f"bits({name})" for name in generators), generators, shape=(3,))
    assert_holds(total, wanted, "uint32")


def test_more_than_one_pass_can_hold_is_refused(on):
    tensors = {name: X.copy() for name in names(64)}
    with pytest.raises(davit.ArgumentError, match="64 tensors"):
        on("+".join(tensors), tensors)
    generators = {name: on.rng(i) for i, name in enumerate(names(17))}
    with pytest.raises(davit.ArgumentError, match="16 generators"):
        on("+".join(f"bits({name})" for name in generators), generators, shape=(3,))
    assert not any(rng.position for rng in generators.values())


def test_many_reductions_take_several_passes(on):
    sums = on(",".join(f"sum(x + {i}), max(x + {i})" for i in range(12)), x=X)
    assert [each.item() for each in sums] == [n for i in range(12) for n in (3 + 3 * i, 2 + i)]


def test_the_most_axes(on):
    x = on.tensor(np.arange(64.0)).reshape((2,) * 6 + (1,) * 58)
    total = on("sum(x * y, axis=0)", x=x, y=x.T)
    assert (total.ndim, sum(values_of(total).ravel())) == (63, 2016**2)


@pytest.mark.parametrize(
    "text",
    [
        "x" + " " * 2**18,
        "x" + "+x" * 10**7,
        "(" * 257 + "x" + ")" * 257,
        "(" * 100_000,
        loops(9, 1) + "; x",
        loops(1, 2**31) + "; x",
        loops(2, 2**16) + "; x",
        loops(8, 2**62) + "; x",
        "+".join(names(1025)),
        ",".join(["x"] * 257),
    ],
    ids=lambda text: text[:20],
)
def test_past_a_limit(text):
    start = time.process_time()
    with pytest.raises(davit.ArgumentError) as refusal:
        davit.evaluate(text, x=X)
    assert time.process_time() - start < 0.5
    assert refusal.value.code == "LIMIT"
    assert len(str(refusal.value)) < 1000


def test_a_result_that_no_memory_can_hold(on):
    rng = on.rng()
    with pytest.raises((MemoryError, davit.ArgumentError)):
        on("normal(rng)", rng=rng, shape=(2**25, 2**25))
    with pytest.raises((davit.ArgumentError, davit.OutOfRangeError)):
        on("sum(normal(rng))", rng=rng, shape=(2**32, 2**32))
    assert rng.position == 0


def heap_bytes():
    library = ctypes.CDLL(None)
    fields = [("counts", ctypes.c_size_t * 10)]
    library.mallinfo2.restype = type("Info", (ctypes.Structure,), {"_fields_": fields})
    counts = library.mallinfo2().counts
    return counts[4] + counts[7]


@pytest.mark.parametrize(
    "call",
    [
        lambda i: davit.evaluate(f"sum(x * {i})", x=X),
        lambda i: davit.evaluate("x * n + sum(x)", x=X[1:2].repeat(i % 4000 + 2), n=i),
        lambda i: davit.evaluate("sum(x)", x=X.reshape([3] + [1] * (i % 60))[..., None]),
    ],
    ids=["texts", "shapes and numbers", "ranks"],
)
def test_the_heap_stops_growing(call):
    sizes = []
    for start in (0, 4000):
        for i in range(start, start + 4000):
            call(i)
        davit.trim()
        sizes.append(heap_bytes())
    assert sizes[1] - sizes[0] < 1 << 20


def test_long_texts_do_not_fill_memory():
    before = heap_bytes()
    for i in range(600):
        davit.Formula(f"x + {i} #".ljust(2**18))
    assert heap_bytes() - before < 80 << 20


def test_the_tables_of_many_layouts_do_not_fill_memory():
    text = " + ".join(["x"] + ["gamma(rng, 2)"] * 20)
    rng = davit.Rng(1, device="cpu")
    before = heap_bytes()
    for gap in range(150):
        davit.evaluate(text, x=np.ones((128, 64 + gap), "float32")[:, :64].T, rng=rng)
        assert heap_bytes() - before < 80 << 20


def compiles():
    return sum(steer("calls_to", name) for name in (b"cuModuleLoadData", b"cuModuleLoadDataEx"))


@needs_stand_in
def test_on_cuda_numbers_and_shapes_cause_no_compile():
    text = "s = x; for k in range(n) { s = s * a + normal(rng, b, a) }; s, mean(s)"
    rng, counts = davit.Rng(1, device=GPU), []
    for i, number in enumerate([0.3, 0, 1, 2, 0.5, 4, 1e9, 0.25]):
        x = davit.empty((8 + i, 64 + 16 * i), "float32", GPU)
        x.write_(np.zeros(x.shape, "float32"))
        before = compiles()
        davit.evaluate(text, x=x, n=1 + i % 3, a=float(number), b=number * 1.0, rng=rng)
        counts.append(compiles() - before)
    assert counts[0] > 0
    assert counts[1:] == [0] * 7


@needs_stand_in
def test_on_cuda_the_number_of_modules_is_bounded():
    def modules():
        counts = (ctypes.c_int64 * 12)()
        steer("get_counts", counts)
        return counts[10]

    x, held = davit.empty(1, "int64", GPU).write_(np.int64([1])), []
    for start in (0, 1500):
        for i in range(start, start + 1500):
            assert davit.evaluate(f"x + {i}", x=x).item() == i + 1
        held.append(modules())
    assert 0 < held[1] < held[0] + 100
