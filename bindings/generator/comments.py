"""Reads doc comments and their tags."""

import re
from dataclasses import dataclass

from generator.model import NotUnderstoodError

REQUIRED_TOPICS = ("ownership", "ordering", "errors")


@dataclass(frozen=True)
class Tagged:
    """A parameter's or field's text, and the tags in brackets before it."""

    text: str = ""
    is_out: bool = False
    is_nullable: bool = False
    is_consumed: bool = False
    count: str | None = None


@dataclass(frozen=True)
class FunctionComment:
    text: str
    is_unsafe: bool
    parameters: dict[str, Tagged]


def plain(comment: str | None) -> str:
    """A comment's text, with its line breaks and without its stars."""
    body = re.sub(r"^/\*+|\*/$", "", (comment or "").strip())
    return "\n".join(re.sub(r"^\s*\* ?", "", line).rstrip() for line in body.splitlines()).strip()


def tagged(text: str) -> Tagged:
    text = " ".join(text.split())
    brackets = re.match(r"\[([^]]*)\] ?", text)
    if not brackets:
        return Tagged(text)
    tags = {tag.strip() for tag in brackets[1].split(",")}
    counts = {tag for tag in tags if re.fullmatch(r"count=\w+", tag)}
    if tags - counts - {"out", "nullable", "consumes"} or len(counts) > 1:
        raise NotUnderstoodError(
            f"the tags are [{brackets[1]}], but only out, nullable, consumes and one count=n exist"
        )
    return Tagged(
        text[brackets.end() :],
        is_out="out" in tags,
        is_nullable="nullable" in tags,
        is_consumed="consumes" in tags,
        count=next((tag.removeprefix("count=") for tag in counts), None),
    )


def of_function(comment: str | None) -> FunctionComment:
    text, *commands = re.split(r"^@", plain(comment), flags=re.MULTILINE)
    missing = [topic for topic in REQUIRED_TOPICS if topic not in text.lower()]
    if missing:
        raise NotUnderstoodError(f"its comment says nothing of {', '.join(missing)}")
    parameters: dict[str, Tagged] = {}
    is_unsafe = False
    for command in commands:
        parameter = re.fullmatch(r"param (\w+)(.*)", command, re.DOTALL)
        if command.strip() == "unsafe":
            is_unsafe = True
        elif parameter and parameter[1] not in parameters:
            parameters[parameter[1]] = tagged(parameter[2])
        else:
            raise NotUnderstoodError(f"@{command.strip()} is unknown or repeated")
    return FunctionComment(text.strip(), is_unsafe, parameters)
