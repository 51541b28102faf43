"""What each thing is called in Pascal, which ignores case."""

import os
from collections.abc import Iterable

from generator.model import (
    VOID,
    Alias,
    Api,
    Array,
    Constant,
    Constants,
    Function,
    Kind,
    Named,
    NotUnderstoodError,
    Parameter,
    Pointer,
    Struct,
    Type,
)

# Each C type, and Pascal's names for it and for a pointer to it.
_PRIMITIVES = {
    "void": ("", "Pointer"),
    "char": ("AnsiChar", "PAnsiChar"),
    "float": ("Single", "PSingle"),
    "double": ("Double", "PDouble"),
    "int8_t": ("Int8", "PShortInt"),
    "int16_t": ("Int16", "PSmallInt"),
    "int32_t": ("Int32", "PInteger"),
    "int64_t": ("Int64", "PInt64"),
    "uint8_t": ("Byte", "PByte"),
    "uint16_t": ("UInt16", "PWord"),
    "uint32_t": ("UInt32", "PCardinal"),
    "uint64_t": ("UInt64", "PUInt64"),
}
# Delphi's and Free Pascal's, and the words that end a record's list of fields.
_RESERVED_TEXT = """
    and array as asm begin case class const constref constructor destructor dispinterface div do
    downto else end except exports file finalization finally for function generic goto if
    implementation in inherited initialization inline interface is label library mod nil not object
    of operator or out packed procedure program property raise record repeat resourcestring self
    set shl shr specialize string then threadvar to try type unit until uses var while with xor
"""
_RESERVED = frozenset(_RESERVED_TEXT.split())
_SECTIONS = frozenset({"private", "protected", "public", "published", "strict"})
_SPELLINGS = {"dtype": "DType", "dlpack": "DLPack", "gl": "GL", "bfloat16": "BFloat16"}
_SPELLINGS |= {f"uint{bits}": f"UInt{bits}" for bits in (8, 16, 32, 64)}
# An enumeration's last member, which makes its range all that the library may give.
OPEN_END = "Future"


def escaped(name: str) -> str:
    """A field or parameter under its C name."""
    return f"{name}_" if name.lower() in _RESERVED | _SECTIONS else name


def camel(name: str) -> str:
    words = name.lower().split("_") if name.isupper() else name.split("_")
    joined = "".join(_SPELLINGS.get(word, word[:1].upper() + word[1:]) for word in words)
    return f"{joined}_" if joined.lower() in _RESERVED else joined


def require_distinct(names: Iterable[str], where: str) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if name.lower() in seen:
            raise NotUnderstoodError(
                f"{where} would have both {seen[name.lower()]} and {name}, which Pascal confuses"
            )
        seen[name.lower()] = name


def _shared_prefix(members: tuple[Constant, ...]) -> str:
    """The whole words with which several constants all start."""
    shared = os.path.commonprefix([member.name for member in members]) if len(members) > 1 else ""
    return shared[: shared.rfind("_") + 1]


class Names:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._ours = {header.name for header in api.headers if header.is_ours}
        self._functions = {function.name.lower() for function in api.functions}

    def is_enumeration(self, group: Constants) -> bool:
        return group.header in self._ours and group.type.kind == Kind.ENUM

    def is_set(self, group: Constants) -> bool:
        return group.header in self._ours and group.are_flags

    def of_alias(self, alias: Alias) -> str:
        return self.of_type(Named(alias.name, alias.kind))

    def of_struct(self, struct: Struct) -> str:
        return self.of_type(Named(struct.name, Kind.STRUCT))

    def of_type(self, type_: Type) -> str:
        if isinstance(type_, Array):
            return f"array[0..{type_.length - 1}] of {self.of_type(type_.element)}"
        if isinstance(type_, Pointer):
            return self._of_pointer(type_.target)
        if type_.kind == Kind.PRIMITIVE:
            return _PRIMITIVES[type_.name][0]
        is_bare = type_.kind == Kind.HANDLE and not type_.name.endswith("_handle")
        return f"T{camel(type_.name)}{'Handle' if is_bare else ''}"

    def _of_pointer(self, target: Type) -> str:
        if isinstance(target, Array):
            raise NotUnderstoodError("Pascal has no name for a pointer to an array")
        if isinstance(target, Pointer):
            return "PPointer" if target.target == VOID else f"P{self.of_type(target)}"
        if target.kind == Kind.PRIMITIVE:
            return _PRIMITIVES[target.name][1]
        return f"P{self.of_type(target)[1:]}"

    def of_constant(self, constant: Constant) -> str:
        """Its C name. A function that differs only by case keeps the plain one."""
        return f"{constant.name}_" if constant.name.lower() in self._functions else constant.name

    def of_group(self, group: Constants) -> str:
        """The enumeration; for flags, the one that their set is made of."""
        return f"T{camel(group.name)[:-1]}" if group.are_flags else self.of_type(group.type)

    def of_member(self, group: Constants, member: Constant) -> str:
        """Its name in the enumeration, without the words that it shares with the others."""
        prefixes = [
            group.name.upper().rpartition("_")[0] + "_",
            _shared_prefix(group.members),
            # The first is often the odd one out, as OK is among errors.
            _shared_prefix(group.members[1:]) if len(group.members) > 3 else "",
        ]
        fitting = [prefix for prefix in prefixes if member.name.startswith(prefix)]
        short = member.name.removeprefix(max(fitting, key=len))
        return f"{self.of_group(group)}.{camel(short if short[0].isalpha() else member.name)}"

    def of_flags(self, function: Function, parameter: Parameter) -> str | None:
        """A flags parameter's set: the one that its text names, else its header's only one."""
        sets = list(filter(self.is_set, self._api.constants))
        found = [group for group in sets if parameter.doc.startswith(group.name)]
        if not found and parameter.name == "flags":
            found = [group for group in sets if group.header == function.header]
        return f"{self.of_group(found[0])}s" if len(found) == 1 else None
