"""Rust: the raw declarations, by bindgen; the checked wrappers; and the facts for a layout test."""

import os
import subprocess
import sys
from pathlib import Path

from generator.emitters import NOTICE, rust_functions, rust_types
from generator.model import Api

ROOT = Path(__file__).resolve().parents[3]
WORKSPACE = Path("bindings/rust")


def _run(command: list[str], text: str = "", **variables: str) -> str:
    return subprocess.run(
        command,
        input=text,
        stdout=subprocess.PIPE,
        cwd=ROOT / WORKSPACE,
        env=os.environ | variables,
        text=True,
        check=True,
    ).stdout


def _declarations() -> str:
    prefix = Path(sys.prefix)
    resources = max((prefix / "lib" / "clang").iterdir())
    tool = ["cargo", "run", "--quiet", "--locked", "--package=davit-bindgen", "--"]
    clang = ["-ffreestanding", f"-resource-dir={resources}"]
    clang += [f"-I{ROOT / 'include'}", f"-I{prefix / 'include'}"]
    return _run([*tool, *clang], LIBCLANG_PATH=str(prefix / "lib"))


def _formatted(text: str) -> str:
    return _run(["rustfmt", "--edition=2024"], text).lstrip()


def _facts(api: Api) -> str:
    lines = [f"size {alias.name};" for alias in api.aliases]
    for struct in api.structs:
        lines.append(f"size {struct.name};")
        lines += [f"field {struct.name}.{field.name};" for field in struct.fields]
    lines += [f"constant {member.name};" for group in api.constants for member in group.members]
    return "facts! {\n" + "".join(f"    {line}\n" for line in lines) + "}\n"


def emit(api: Api) -> dict[Path, str]:
    files = {
        "davit-sys/src/generated.rs": _declarations(),
        "davit/src/checked/generated_types.rs": _formatted(rust_types.module(api)),
        "davit/src/checked/generated_functions.rs": _formatted(rust_functions.module(api)),
        "davit/tests/suite/abi/generated_facts.rs": _facts(api),
    }
    return {WORKSPACE / name: f"// {NOTICE}\n\n{text}" for name, text in files.items()}
