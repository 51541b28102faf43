"""Lays Pascal text out in lines."""

import re
import textwrap

WIDTH = 100


def wrapped(line: str, indent: str = "") -> list[str]:
    """A statement or heading, broken after commas and semicolons where it is too long."""
    indent += line[: len(line) - len(line.lstrip())]
    first, *pieces = re.split(r"(?<=[,;]) ", line.lstrip())
    lines = [indent + first]
    for piece in pieces:
        if len(lines[-1]) + 1 + len(piece) <= WIDTH:
            lines[-1] += f" {piece}"
        else:
            lines.append(f"{indent}  {piece}")
    return lines


def comment(text: str, indent: str = "") -> list[str]:
    """A header's comment. A paragraph, a label such as "Errors:" and a parameter start a line."""
    prefix = f"{indent}// "
    parts = re.split(r"\n\n|\n(?=[A-Z]\w+(?:,? \w+){0,3}: )", text)
    return [
        line
        for part in parts
        for line in textwrap.wrap(
            part, WIDTH, initial_indent=prefix, subsequent_indent=prefix, break_on_hyphens=False
        )
    ]


def heading(name: str, parameters: list[str], result: str | None) -> str:
    """A routine's heading, or with no name a procedural type. It has no closing semicolon."""
    start = f"{'function' if result else 'procedure'} {name}".rstrip()
    listed = f"({'; '.join(parameters)})" if parameters else ""
    return f"{start}{listed}: {result}" if result else f"{start}{listed}"
