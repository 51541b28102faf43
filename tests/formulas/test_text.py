"""Text as people type it works, and a mistake gets its place and a hint."""

import numpy as np
import pytest

import davit

X = np.array([[1.0, -2.0], [3.0, 4.0]])
PLAIN = "y = x * 1000 + 0.5\nfor k in range(2) {\n  y = y - 0.001\n}\nsum(y, axis=1, keepdims=true)"
SAME = {
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "CR": PLAIN.replace("\n", "\r"),
    "a byte order mark": "\ufeff" + PLAIN,
    "tabs": PLAIN.replace(" ", "\t"),
    "indented": "\n\n    " + PLAIN.replace("\n", "  \n\n    ") + "\n    ",
    "one line": "y=x*1000+0.5;for k in range(2){y=y-0.001};sum(y,axis=1,keepdims=true);",
    "no separator after a loop": PLAIN.replace("}\n", "} "),
    "a brace on its own line": PLAIN.replace(" {", "\n{"),
    "semicolons too": PLAIN.replace("0.5\n", "0.5;\n").replace("1\n}", "1;\n};"),
    "comments": "# Größe; {\n" + PLAIN.replace("\n", " # ^ )\n") + " # the end",
    "True": PLAIN.replace("true", "True"),
    "other digits": PLAIN.replace("1000", "1_000").replace("0.5", ".5").replace("0.001", "1e-3"),
    "more of them": PLAIN.replace("1000", "1.E+3").replace("0.5", "5E-1").replace("(2)", "(0x2)"),
    "lines inside brackets": PLAIN.replace("x * 1000 + 0.5", "(x * 1000  # scale\n + 0.5\n)"),
    "a backslash": PLAIN.replace(" + ", " \\\n + "),
    "a last comma": PLAIN.replace("true)", "true,\n)"),
    "a tuple of one axis": PLAIN.replace("axis=1", "axis=(-1,)"),
    "an operator that assigns": PLAIN.replace("y = y -", "y -="),
    "a last assignment": PLAIN.replace("sum(", "total = sum("),
    "a Greek name": PLAIN.replace("y", "\N{GREEK SMALL LETTER MU}"),
    "a function's name for a variable": PLAIN.replace("y", "sum"),
}


@pytest.mark.parametrize("form", SAME)
def test_other_forms_of_one_formula(form):
    wanted = (X * 1000 + 0.5 - 0.001 - 0.001).sum(axis=1, keepdims=True)
    assert davit.evaluate(SAME[form], x=X).tolist() == wanted.tolist()


@pytest.mark.parametrize(
    ("text", "character"),
    [
        ("x \N{MINUS SIGN} 1", "\N{MINUS SIGN}"),
        ("x \N{EN DASH} 1", "\N{EN DASH}"),
        ("x\N{MULTIPLICATION SIGN}1 - 1", "\N{MULTIPLICATION SIGN}"),
        ("x\N{NO-BREAK SPACE}-\N{NO-BREAK SPACE}1", "\N{NO-BREAK SPACE}"),
        ("x\N{ZERO WIDTH SPACE} - 1", "\N{ZERO WIDTH SPACE}"),
        ("x\N{SUPERSCRIPT ONE} - 1", "\N{SUPERSCRIPT ONE}"),
        ("x\N{FULLWIDTH HYPHEN-MINUS}1", "\N{FULLWIDTH HYPHEN-MINUS}"),
        ("x - 1 + 0 * sum(x, dtype=\u201cfloat64\u201d)", "\u201c"),
    ],
)
def test_a_pasted_character_works_or_is_named(text, character):
    try:
        outcome = davit.evaluate(text, x=X).tolist()
    except davit.ArgumentError as error:
        outcome = str(error)
    if isinstance(outcome, str):
        assert f"U+{ord(character):04X}" in outcome or f"'{character}'" in outcome
    else:
        assert outcome == (X - 1).tolist()


@pytest.mark.parametrize(
    ("text", "line", "column", "hint"),
    [
        ("x ^ 2", 1, 3, r"\*\*.*bitwise_xor"),
        ("y = x\r\n\ty ^ 2", 2, 4, r"\*\*"),
        ("\ufeff\N{GREEK SMALL LETTER MU} = x; x ^ 2", 1, 10, r"\*\*"),
        ("x > 0 && x < 1", 1, 7, "and"),
        ("x > 0 || x < 1", 1, 7, "or"),
        ("!x", 1, 1, "not"),
        ("np.exp(x)", 1, None, r"exp"),
        ("x.sum()", 1, None, r"sum\("),
        ("x if x > 0 else 0", 1, 3, "where"),
        ("for k in range(3):\n  x += 1\nx", 1, 18, r"\{"),
        ("sqtr(x)", 1, 1, "sqrt"),
        ("1 +\\\n Exp(x)", 2, 2, "exp"),
        ("max(x, 0)", 1, None, "maximum"),
        ("sum(x, 0)", 1, None, "axis="),
        ("sum(x, axes=0)", 1, None, "axis"),
        ("sum(x, dtype=flaot32)", 1, None, "flaot32"),
        ("exp(x, x)", 1, None, "exp"),
        ("2x", 1, None, ""),
        ("1,5 * x +", 1, None, ""),
        ("(x + 1", 1, None, r"\)|\("),
        ("x + 1)", 1, 6, r"\)"),
        ("x +\n1", 1, 4, "bracket"),
        ("x\n+ 1", None, None, ""),
        ("x @ x", 1, 3, "@"),
        ("x[1:]", 1, 4, ""),
        ("x[0, 0] = 1", 1, None, ""),
        ("1e", 1, None, ""),
        ("1__0 + x", 1, None, ""),
        ("x + 1e999", 1, 5, ""),
        ("x + 99999999999999999999", 1, 5, ""),
        ("a, b = x", 1, None, ""),
        ("for k in range(2) { x += 1", 1, None, r"\}|\{"),
        ("(x + 1)[0, 0]", 1, None, "argument"),
        ("y = x * 2\n  - 1", 2, 3, "brackets"),
        ("x * 1,000", 1, 6, "comma"),
        ("x * 0,5", 1, 6, "comma"),
        ("int32(x) == 1 & int32(x) == 0", 1, 26, "bind more tightly"),
        ("x[x > 0, 0]", 1, None, "where"),
        ("for k in range(4 / 2) { x += 1 }; x", 1, None, "is a float"),
        ("for k in range(2) { break; x += 1 }; x", 1, 21, "where"),
        ("x mod 2", 1, 3, "%"),
        ("y := x", 1, 3, "assign"),
        ("x <> 1", 1, 3, "!="),
        ("where(x = 1, 1, 0)", 1, None, "=="),
        ("sqr(x)", 1, 1, r"\*\* 2"),
        ("median(x)", 1, 1, "no sorts"),
        ("x.shape[0]", 1, 1, "as an argument"),
        ("x + rng.normal()", 1, 5, r"normal\(rng"),
        ("x + normal(0, 1)", 1, None, r"normal\(rng, \.\.\.\)"),
        ("x + normal(rng, size=3)", 1, None, "their shape"),
    ],
)
def test_a_mistake_has_its_place_and_a_hint(text, line, column, hint):
    with pytest.raises(davit.ArgumentError, match=hint or None) as error:
        davit.evaluate(text, x=X)
    assert (f"line {line}" if line else "line ") in str(error.value)
    assert (f"column {column}" if column else "column ") in str(error.value)


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("arctan2(x, 2) + arctan(x)", "atan2(x, 2) + atan(x)"),
        ("power(fabs(x), 1.5) + mod(x, 3)", "abs(x) ** 1.5 + x % 3"),
        ("logical_and(x > 0, logical_not(x > 3))", "x > 0 and not x > 3"),
        ("clip(x, min=0, max=3)", "clip(x, 0, 3)"),
        ("sum(x, dim=0, keepdim=True)", "sum(x, axis=0, keepdims=true)"),
        ("normal(rng, loc=x, scale=2)", "normal(rng, x, 2)"),
        ("gamma(rng, shape=2) + poisson(rng, lam=4)", "gamma(rng, 2) + poisson(rng, 4)"),
        ("y = x\n-y", "-x"),
        ("a, b = 1,2; x * a - b", "x * 1 - 2"),
        ("0 < (int32(x) & 1) < 2", "int32(x) & 1 == 1"),
    ],
)
def test_other_spellings(theirs, ours):
    found = [davit.evaluate(text, {"x": X, "rng": davit.Rng(1)}) for text in (theirs, ours)]
    assert found[0].tolist() == found[1].tolist()


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("mean(normal(rng))", {}),
        ("z = normal(rng); z - mean(z)", {"out": np.zeros(4)}),
        ("mean(x) + normal(rng)", {"x": np.ones(1), "out": np.zeros(4)}),
        ("x[index(0)] + normal(rng)", {"x": np.ones(4)}),
    ],
)
def test_a_forgotten_shape_is_refused(text, given):
    rng = davit.Rng(1)
    with pytest.raises(davit.ArgumentError, match="give shape="):
        davit.evaluate(text, rng=rng, **given)
    assert rng.position == 0
    davit.evaluate(text, rng=rng, shape=4, **given)
    assert rng.position == 4


@pytest.mark.parametrize("device", davit.devices(), ids=str)
@pytest.mark.parametrize("shape", [(1000,), (1, 1000)])
@pytest.mark.parametrize("has_out", [False, True])
def test_rows_that_the_shape_lacks_share_its_draws(device, shape, has_out):
    scales = np.array([[1], [2], [4]], np.float32)
    rng = davit.Rng(1, device=device)
    out = davit.empty((3, 1000), "float32", device) if has_out else None
    text = "scales * normal(rng) + float32(index(-1))"
    table = davit.evaluate(text, scales=scales, rng=rng, shape=shape, out=out, device=device)
    draws = np.asarray(davit.Rng(1, device="cpu").normal(1000))
    assert table.tolist() == (scales * draws + np.arange(1000, dtype=np.float32)).tolist()
    assert rng.position == 1000


def test_a_result_that_does_not_broadcast_with_the_shape_is_refused():
    with pytest.raises(davit.ArgumentError, match=r"\(3,\), which does not broadcast with shape="):
        davit.evaluate("x", x=np.ones(3), shape=4)


def test_a_shape_does_not_repeat_the_number_in_a_sum():
    with pytest.raises(davit.ArgumentError, match="multiply it by the count"):
        davit.evaluate("sum(premium)", premium=100.0, shape=1000)


def test_a_mapping_cannot_hide_a_value_behind_a_constant():
    with pytest.raises(TypeError, match="another name"):
        davit.evaluate("pi * x", {"pi": 0.3, "x": 1.0})
    assert davit.evaluate("pi * x", {"pi": np.pi, "x": 1.0}).item() == np.pi
    assert davit.evaluate("spin # not pi", {"pi": 0.3, "spin": 2}).item() == 2


@pytest.mark.parametrize("text", ["", " \n", "# nothing", ";"])
def test_no_result_is_refused(text):
    with pytest.raises(davit.ArgumentError):
        davit.Formula(text)


def test_a_zero_byte_does_not_cut_the_text_short():
    with pytest.raises((ValueError, TypeError)):
        davit.evaluate("x\0 + 1", x=X)


def test_a_misspelled_argument_gets_the_nearest():
    with pytest.raises(davit.ArgumentError, match=r"sigam.*sigma|sigma.*sigam"):
        davit.evaluate("x / sigam", x=X, sigma=2)


def test_arguments_are_the_names_that_are_read_before_they_are_assigned():
    text = "a = b + pi; c += a; for k in range(n) { a = a * k + e }; a + t[c] + normal(rng), max"
    assert list(davit.Formula(text).arguments) == ["b", "c", "n", "e", "t", "rng", "max"]


def test_a_mapping_serves_the_names_that_are_keywords():
    assert davit.evaluate("out * shape", {"out": X, "shape": 2}).tolist() == (2 * X).tolist()


def test_names_that_mean_something_in_ptx(on):
    names = {"ret": X, "tid": X, "_": 2, "WARP_SZ": 3, "\N{GREEK SMALL LETTER MU}": X}
    assert on(" + ".join(names) + " # */ } .entry %r1", names).tolist() == (3 * X + 5).tolist()
