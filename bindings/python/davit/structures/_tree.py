"""Finds the leaves of a structure, and builds its like around other leaves."""

import enum
import functools
import gc
import types
from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from davit._native import _is_array
from davit.structures import _leaves
from davit.structures._containers import Container, Contents, is_container

MAX_DEPTH = 256

# What these refer to is the program, not its data.
_INERT = (
    *(type(None), int, float, complex, str, bytes, bytearray, range, enum.Enum),
    *(type, types.ModuleType, types.FunctionType, types.BuiltinFunctionType, types.MethodType),
)
_INERT_MODULES = ("logging", "numpy.random")
_ARRAY_PROTOCOLS = ("__array__", "__array_interface__", "__arrow_c_array__")


class _Role(enum.Enum):
    INERT = enum.auto()
    LEAF = enum.auto()
    OPAQUE = enum.auto()


@functools.lru_cache(maxsize=1024)
def _role_of(kind: type) -> _Role | Container:
    if _leaves.is_leaf(kind):
        return _Role.LEAF
    if issubclass(kind, _INERT) or _leaves.derives_from(kind, "numpy", "generic"):
        return _Role.INERT
    if is_container(kind) and not _leaves.derives_from(kind, "torch.nn", "Module"):
        return Container(kind)
    is_inert = any(f"{kind.__module__}.".startswith(f"{name}.") for name in _INERT_MODULES)
    return _Role.INERT if is_inert else _Role.OPAQUE


def _reaches_an_array(value: object) -> bool:
    seen = {id(value)}
    waiting = [value]
    while waiting:
        part = waiting.pop()
        kind: type = type(part)
        role = _role_of(kind)
        if role is _Role.INERT:
            continue
        if role is _Role.LEAF or any(hasattr(kind, name) for name in _ARRAY_PROTOCOLS):
            return True
        for referent in gc.get_referents(part):
            if id(referent) not in seen:
                seen.add(id(referent))
                waiting.append(referent)
    return False


class _Node(NamedTuple):
    value: Any
    container: Container
    contents: Contents


class Tree:
    """A structure as it was when this was made. An object that it holds twice counts once."""

    def __init__(self, root: object) -> None:
        self._root = root
        self._nodes: dict[int, _Node] = {}
        # Children come before their parents.
        self._finished: dict[int, _Node] = {}
        self._leaves: dict[int, Any] = {}
        self._others: set[int] = set()
        self._visit([root], 0)

    @property
    def leaves(self) -> list[Any]:
        """The arrays and generators."""
        return list(self._leaves.values())

    def rebuild(self, replacements: Mapping[int, object], *, detached: bool = False) -> Any:
        """The structure with leaves replaced, by their `id`.

        Parts with no leaf are not rebuilt, but for lists and dicts if it is `detached`.
        """
        new = dict(replacements)
        for identity, (value, container, contents) in self._finished.items():
            is_copied = detached and isinstance(value, list | dict | deque)
            if is_copied or not new.keys().isdisjoint(map(id, contents.children)):
                children = [new.get(id(child), child) for child in contents.children]
                new[identity] = container.build(value, contents, children)
        return new.get(id(self._root), self._root)

    def path_of(self, value: object) -> str:
        """Where it first stands, as in "tree['layers'][0].bias"."""
        steps = []
        while value is not self._root:
            node, position = next(
                (node, position)
                for node in self._nodes.values()
                for position, child in enumerate(node.contents.children)
                if child is value
            )
            steps.append(node.container.step(node.contents, position))
            value = node.value
        if len(steps) > 16:
            steps[8:-8] = ["..."]
        return "tree" + "".join(reversed(steps))

    def _visit(self, values: list[Any], depth: int) -> None:
        for value in values:
            kind: type = type(value)
            role = _role_of(kind)
            if role is _Role.LEAF:
                self._leaves[id(value)] = value
            elif role is _Role.OPAQUE:
                self._visit_opaque(value)
            elif isinstance(role, Container) and id(value) not in self._finished:
                if id(value) in self._nodes:
                    # The parts of a configuration often point back to it.
                    if not role.is_built_in and not _reaches_an_array(value):
                        continue
                    raise ValueError(
                        f"{self.path_of(value)} holds itself: the structure is a cycle"
                    )
                if depth == MAX_DEPTH:
                    raise ValueError(f"{self.path_of(value)} is nested over {MAX_DEPTH} deep")
                node = self._nodes[id(value)] = _Node(value, role, role.open(value))
                self._visit(node.contents.children, depth + 1)
                self._finished[id(value)] = node

    def _visit_opaque(self, value: object) -> None:
        if id(value) in self._others:
            return
        if _is_array(value):
            self._leaves[id(value)] = value
            return
        if callable(getattr(type(value), "state_dict", None)):
            advice = (
                "Move its state instead: x.load_state_dict(davit.to(x.state_dict(), device)), "
                "with assign=True for a torch.nn.Module"
            )
        elif value is self._root and isinstance(value, Iterator):
            advice = "Pass a list of its items, or use davit.prefetch"
        elif _reaches_an_array(value):
            advice = "Pass its arrays in a dict, list, tuple or dataclass"
        else:
            self._others.add(id(value))
            return
        raise TypeError(
            f"{self.path_of(value)} is a {type(value).__qualname__}, which Davit cannot rebuild, "
            f"so its arrays would be left behind. {advice}"
        )
