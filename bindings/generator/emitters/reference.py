"""The API reference, as one Markdown page."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from generator.emitters import NOTICE
from generator.model import (
    Api,
    Array,
    Callback,
    Constants,
    Field,
    Function,
    Header,
    Parameter,
    Pointer,
    Struct,
    Type,
)

_WIDTH = 100


def declaration(type_: Type, name: str, *, is_const: bool = False) -> str:
    """As C would declare it."""
    const = "const " if is_const else ""
    if isinstance(type_, Pointer):
        return declaration(type_.target, f"*{const}{name}", is_const=type_.is_const)
    if isinstance(type_, Array):
        return declaration(type_.element, f"{name}[{type_.length}]")
    return f"{const}{type_.name} {name}"


def _prose(text: str) -> str:
    """A comment's text, safe from Markdown, with its C names set as code."""
    parts = re.split(r"(`[^`]*`)", text)
    for index in range(0, len(parts), 2):
        escaped = re.sub(r"([*<|\[\\])", r"\\\1", parts[index])
        parts[index] = re.sub(r"\b(davit|DAVIT)_\w+(\.[a-z_]+\b)?", r"`\g<0>`", escaped)
    return "".join(parts)


def _cell(text: str) -> str:
    return _prose(" ".join(text.split()))


def _table(titles: list[str], rows: list[list[str]]) -> Iterator[str]:
    """Leaves out each column that is empty, and the table if it has no rows."""
    kept = [column for column in range(len(titles)) if any(row[column] for row in rows)]
    if rows:
        lines = [titles, ["---"] * len(titles), *rows]
        yield "\n".join(f"| {' | '.join(line[column] for column in kept)} |" for line in lines)


def _signature(head: str, parameters: tuple[Parameter, ...]) -> str:
    # A character that textwrap does not break at keeps each parameter on one line.
    words = [declaration(p.type, p.name).replace(" ", "\0") for p in parameters] or ["void"]
    text = textwrap.fill(f"{head}({', '.join(words)});", _WIDTH, subsequent_indent="    ")
    return "```c\n" + text.replace("\0", " ") + "\n```"


def _tags(item: Parameter | Field) -> str:
    tags = {
        "out": isinstance(item, Parameter) and item.is_out,
        "nullable": item.is_nullable,
        f"count={item.count}": item.count,
        "consumes": isinstance(item, Parameter) and item.is_consumed,
    }
    return ", ".join(tag for tag, applies in tags.items() if applies)


def _function(function: Function) -> Iterator[str]:
    yield f"### `{function.name}`"
    yield _signature(declaration(function.result, function.name), function.parameters)
    topic = r"(Ownership|Ordering|Errors)((?:,| and) [a-z ]+)?:"
    start = re.search(rf"^{topic}", function.doc, re.MULTILINE)
    split = start.start() if start else len(function.doc)
    yield _prose(function.doc[:split].strip())
    if contract := _cell(function.doc[split:]):
        yield re.sub(rf" ?({topic})", r"\n- **\1**", contract).strip()
    if function.is_unsafe:
        yield "Unsafe: a wrong argument is not caught, and can corrupt memory."
    rows = [[f"`{p.name}`", _tags(p), _cell(p.doc)] for p in function.parameters]
    yield from _table(["Parameter", "Tags", "Meaning"], [row for row in rows if any(row[1:])])


def _struct(struct: Struct) -> Iterator[str]:
    yield f"### `{struct.name}`"
    yield _prose(struct.doc)
    rows = [[f"`{declaration(f.type, f.name)}`", _tags(f), _cell(f.doc)] for f in struct.fields]
    yield from _table(["Field", "Tags", "Meaning"], rows)


def _constants(group: Constants) -> Iterator[str]:
    yield f"### `{group.name}`"
    yield _prose(group.doc)
    rows = [[f"`{member.name}`", str(member.value), _cell(member.doc)] for member in group.members]
    yield from _table(["Name", "Value", "Meaning"], rows)


def _callback(callback: Callback) -> Iterator[str]:
    yield f"### `{callback.name}`"
    head = "typedef " + declaration(callback.result, f"(*{callback.name})")
    yield _signature(head, callback.parameters)
    yield _prose(callback.doc)


def _section(api: Api, header: Header) -> Iterator[str]:
    yield f"## {Path(header.name).name}"
    yield _prose(header.doc)
    aliases = [alias for alias in api.aliases if alias.header == header.name]
    rows = [[f"`{alias.name}`", f"`{alias.base.name}`", _cell(alias.doc)] for alias in aliases]
    yield from _table(["Type", "Is", "Meaning"], rows)
    for group in api.constants:
        yield from _constants(group) if group.header == header.name else ()
    for struct in api.structs:
        yield from _struct(struct) if struct.header == header.name else ()
    for callback in api.callbacks:
        yield from _callback(callback) if callback.header == header.name else ()
    for function in api.functions:
        yield from _function(function) if function.header == header.name else ()


def emit(api: Api) -> dict[Path, str]:
    overall, *headers = (header for header in api.headers if header.is_ours)
    names = [Path(header.name).name for header in headers]
    blocks = [
        f"<!-- {NOTICE} -->",
        "# C API reference",
        _prose(overall.doc),
        " · ".join(f"[{name}](#{name.replace('.', '')})" for name in names),
        *(block for header in headers for block in _section(api, header)),
    ]
    return {Path("docs/reference.md"): "\n\n".join(filter(None, blocks)) + "\n"}
