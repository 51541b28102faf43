"""The module and its type stub are written by hand, so these hold each to its source."""

import ast
import re
import types
from pathlib import Path

import davit
from davit import _native
from dev.support import product

STUB = ast.parse(Path(_native.__file__).with_name("_native.pyi").read_text())


def declared(body):
    for node in body:
        if isinstance(node, ast.AnnAssign):
            yield node.target.id, node
        elif isinstance(node, ast.ClassDef | ast.FunctionDef):
            yield node.name, node


def public(names):
    return {name for name in names if not name.startswith("_")}


def scopes():
    yield _native, STUB.body
    for name, node in declared(STUB.body):
        if isinstance(node, ast.ClassDef) and not name.startswith("_"):
            yield getattr(_native, name), node.body


def test_the_names_agree():
    for scope, body in scopes():
        names = dict(declared(body))
        assert public(names) == public(vars(scope)), scope
    assert public(vars(_native)) <= set(davit.__all__)


def test_the_parameters_agree():
    for scope, body in scopes():
        # Of overloads, the last has every parameter.
        for name, node in dict(declared(body)).items():
            is_property = isinstance(getattr(scope, name, None), property)
            if not isinstance(node, ast.FunctionDef) or is_property:
                continue
            # A slot has no signature of its own.
            if name in ("__buffer__", "__new__") or isinstance(
                getattr(scope, name), types.WrapperDescriptorType | types.FunctionType
            ):
                continue
            arguments = node.args
            positional = [*arguments.posonlyargs, *arguments.args]
            expected = [argument.arg for argument in positional if argument.arg != "self"]
            if arguments.kwonlyargs and not arguments.vararg:
                expected.append("*")
            expected += [argument.arg for argument in arguments.kwonlyargs]
            signature = getattr(scope, name).__doc__.partition("\n")[0]
            assert re.findall(r"(?:\(|, )(\*(?=,)|\w+(?=:))", signature) == expected, signature


UNUSED = {
    "davit_arrow_import": "davit_arrow_import_chunks does the same for one chunk",
    "davit_arrow_import_host": "likewise",
    "davit_rng_bernoulli": "davit_rng_draw does the same by name",
    "davit_rng_bits": "likewise",
    "davit_rng_normal": "likewise",
    "davit_rng_uniform": "likewise",
    "davit_version_number": "__version__ gives the same as text",
}


def test_the_module_uses_every_function_of_the_abi():
    sources = (Path(__file__).resolve().parents[1] / "src").glob("*.[ch]pp")
    code = re.sub(r"//.*", "", "".join(path.read_text() for path in sources))
    assert set(product.functions()) - set(re.findall(r"davit_\w+", code)) == set(UNUSED)
