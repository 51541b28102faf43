#!/usr/bin/env python3
"""Writes nvcc's PTX as the C++ tables of lib/cuda/formula/snippets.hpp. Usage: OUT PTX..."""

import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path

# A function, which ends at a brace in the first column, or a prototype or variable.
ITEM = re.compile(r"^\.(?:visible|func|global|const|weak|extern)[^;{]*?(?:;|=[^;]*;|^\{\n)", re.M)
NAME = re.compile(r"\.(?:entry|func)\s+(?:\([^)]*\)\s*)?([\w$]+)|([\w$]+)(?:\[\d*\])?\s*[=;]")
WORD = re.compile(r"[\w$]+")


@dataclass
class Item:
    name: str
    head: str
    body: str


def _body_end(text: str, start: int) -> int:
    depth = 1
    for brace in re.finditer(r"[{}]", text[start:]):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return start + brace.start()
    raise SystemExit("a function in the PTX has no end")


def _compact(text: str) -> str:
    return "".join(" ".join(line.split()) + "\n" for line in text.splitlines() if line.strip())


def read(path: Path) -> list[Item]:
    text = re.sub(r"//.*", "", path.read_text())
    # Each file numbers its own private names, so those of two files could clash.
    for private in set(re.findall(r"^\.(?:global|const) .*?([\w$]+)\[", text, re.M)):
        text = re.sub(rf"(?<![\w$]){re.escape(private)}\b", f"{path.stem}_{private}", text)
    items, position = [], 0
    while head := ITEM.search(text, position):
        position = head.end()
        body = ""
        if head[0].endswith("{\n"):
            end = _body_end(text, position)
            body, position = text[position:end], end + 1
        name = NAME.search(head[0])
        assert name
        items.append(Item(name[1] or name[2], _compact(head[0]), _compact(body)))
    return items


def needs(item: Item, definitions: list[Item]) -> list[int]:
    """The definitions that an item uses, directly or not, in the order of the source."""
    found: set[int] = set()
    waiting = [item]
    while waiting:
        words = set(WORD.findall(waiting.pop().body))
        fresh = {n for n, other in enumerate(definitions) if other.name in words} - found
        found |= fresh
        waiting += [definitions[n] for n in fresh]
    return sorted(found)


def as_block(body: str) -> str:
    """A kernel's body, which now falls through where it returned."""
    body = body.removesuffix("ret;\n")
    return re.sub(r"\bret;", "bra $end;", body) + "$end:\n" if "ret;" in body else body


def main(output: str, *sources: str) -> None:
    items = [item for source in sources for item in read(Path(source))]
    snippets = sorted((i for i in items if ".entry" in i.head), key=lambda item: item.name)
    # A function that two files define is the same in both.
    definitions = list(
        {(i.name, bool(i.body)): i for i in items if ".entry" not in i.head}.values()
    )
    lines = ['#include "cuda/formula/snippets.hpp"', "namespace davit::cuda::formula {"]
    lines.append("constexpr std::string_view definitions[] = {")
    lines += [json.dumps(i.head + i.body + ("}\n" if i.body else "")) + "," for i in definitions]
    lines += ["};", "constexpr Snippet snippets[] = {"]
    for item in snippets:
        body = as_block(item.body)
        used = ", ".join(map(str, [*needs(item, definitions), -1]))
        lines.append(f'{{"{item.name}", {json.dumps(body)}, {{{used}}}}},')
    lines.append("};")
    lines.append("std::span<const std::string_view> all_definitions() { return definitions; }")
    lines.append("std::span<const Snippet> all_snippets() { return snippets; }")
    Path(output).write_text("\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
