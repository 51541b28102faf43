"""The containers that a structure is made of: how to open each kind, and how to build its like.

No `__init__` runs, so a subclass or a dataclass comes back whatever its constructor takes or does.
"""

import contextlib
import dataclasses
from collections import OrderedDict, defaultdict, deque
from collections.abc import Mapping, Sequence
from types import MappingProxyType, MemberDescriptorType, SimpleNamespace
from typing import Any, NamedTuple

_BUILT_IN = (OrderedDict, dict, list, tuple, deque, MappingProxyType)


class Contents(NamedTuple):
    """What a container held when it was opened."""

    keys: Sequence[Any]
    attributes: Sequence[str | MemberDescriptorType]
    children: list[Any]
    """An item for each key, and then a value for each attribute."""


def is_container(kind: type) -> bool:
    return (
        issubclass(kind, (*_BUILT_IN, SimpleNamespace))
        or dataclasses.is_dataclass(kind)
        or hasattr(kind, "__attrs_attrs__")
        # Those written in Python, such as UserDict, keep their items in an attribute.
        or Mapping in kind.__mro__
        or Sequence in kind.__mro__
    )


class Container:
    """One type of container."""

    def __init__(self, kind: type) -> None:
        self._kind: Any = kind
        self._base: Any = next((base for base in _BUILT_IN if issubclass(kind, base)), None)
        self._has_dict = kind.__dictoffset__ != 0
        self._slots = [
            member
            for ancestor in kind.__mro__
            if "__slots__" in vars(ancestor)
            for member in vars(ancestor).values()
            if isinstance(member, MemberDescriptorType)
        ]

    @property
    def is_built_in(self) -> bool:
        return self._base is not None

    def open(self, value: Any) -> Contents:
        keys: Sequence[Any] = ()
        children: list[Any] = []
        if self._base in (OrderedDict, dict, MappingProxyType):
            keys = list(self._base.keys(value))
            children = list(self._base.values(value))
        elif self._base is not None:
            children = list(self._base.__iter__(value))
            keys = range(len(children))

        attributes: list[str | MemberDescriptorType] = []
        for name, child in self._own_attributes(value).items():
            # A state_dict's record of versions has a dictionary for each module, and no array.
            if name != "_metadata" or self._base is not OrderedDict:
                attributes.append(name)
                children.append(child)
        for slot in self._slots:
            with contextlib.suppress(AttributeError):
                children.append(slot.__get__(value))
                attributes.append(slot)
        return Contents(keys, attributes, children)

    def build(self, model: Any, contents: Contents, children: list[Any]) -> Any:
        """A container like `model`, with other children."""
        count = len(contents.keys)
        built = self._with_items(model, contents.keys, children[:count])
        if self._has_dict and vars(model) is model:
            object.__setattr__(built, "__dict__", built)
        elif own := self._own_attributes(model):
            vars(built).update(own)
        for attribute, child in zip(contents.attributes, children[count:], strict=True):
            if isinstance(attribute, str):
                vars(built)[attribute] = child
            else:
                attribute.__set__(built, child)
        return built

    def step(self, contents: Contents, position: int) -> str:
        """How Python spells the way to a child: "['bias']", "[0]" or ".weight"."""
        if position >= len(contents.keys):
            attribute = contents.attributes[position - len(contents.keys)]
            return "." + (attribute if isinstance(attribute, str) else attribute.__name__)
        if self._base is tuple and position < len(fields := getattr(self._kind, "_fields", ())):
            return f".{fields[position]}"
        return f"[{contents.keys[position]!r}]"

    def _with_items(self, model: Any, keys: Sequence[Any], items: list[Any]) -> Any:
        kind, base = self._kind, self._base
        if base is None:
            return (SimpleNamespace if issubclass(kind, SimpleNamespace) else object).__new__(kind)
        if base is MappingProxyType:
            return MappingProxyType(dict(zip(keys, items, strict=True)))
        if base is tuple:
            # Named tuples written in C, such as torch.max gives, allow only their own constructor.
            return kind(items) if hasattr(kind, "n_fields") else tuple.__new__(kind, items)
        built = base.__new__(kind)
        if base is list:
            list.extend(built, items)
        elif base is deque:
            deque.__init__(built, items, model.maxlen)
        else:
            for key, item in zip(keys, items, strict=True):
                base.__setitem__(built, key, item)
            if isinstance(model, defaultdict):
                built.default_factory = model.default_factory
        return built

    def _own_attributes(self, value: Any) -> dict[str, Any]:
        # A dictionary may serve as its own __dict__, to offer its items as attributes.
        return vars(value) if self._has_dict and vars(value) is not value else {}
