"""What the headers declare, in no language's terms."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto


class Kind(Enum):
    """What a type's name stands for."""

    PRIMITIVE = auto()  # void, char, float, double, or int8_t to uint64_t
    HANDLE = auto()  # an Alias of uint64_t
    ENUM = auto()  # an Alias of an integer type, with named values
    STRUCT = auto()
    OPAQUE = auto()  # only ever behind a pointer
    CALLBACK = auto()  # a function pointer


@dataclass(frozen=True)
class Named:
    name: str
    kind: Kind


@dataclass(frozen=True)
class Pointer:
    target: Type
    is_const: bool  # of the target


@dataclass(frozen=True)
class Array:
    element: Type
    length: int


Type = Named | Pointer | Array

VOID = Named("void", Kind.PRIMITIVE)
CHAR = Named("char", Kind.PRIMITIVE)
TEXT = Pointer(CHAR, is_const=True)
ERROR = Pointer(Named("davit_error", Kind.OPAQUE), is_const=False)


class Role(Enum):
    """What a checked wrapper does with a parameter."""

    VALUE = auto()  # a number, enumeration or handle: passed as it is
    TEXT = auto()  # a string
    TEXTS = auto()  # strings, as many as `count` says
    ARRAY = auto()  # elements to read, as many as `count` says; bytes if they are void
    COUNT = auto()  # left out: the length of the arrays that name it, which must agree
    STRUCT = auto()  # one struct to read
    POINTER = auto()  # a raw address, or a struct that the call may change: passed as it is
    CALLBACK = auto()  # a function pointer: passed as it is
    OUT = auto()  # returned: a number, handle, text or raw address
    OUT_STRUCT = auto()  # returned: zero it, and set struct_size if it has one
    OUT_ARRAY = auto()  # returned: as long as the input array with which it shares `count`
    BUFFER = auto()  # the caller's array to write to; bytes if its elements are void
    LIST = auto()  # returned: ask for the length, call with that capacity, repeat if it grew
    LIST_TEXT = auto()  # likewise for a string, with room for a zero byte
    CAPACITY = auto()  # left out: part of a list
    LENGTH = auto()  # left out: part of a list


RETURNED = frozenset({Role.OUT, Role.OUT_STRUCT, Role.OUT_ARRAY, Role.LIST, Role.LIST_TEXT})
LEFT_OUT = frozenset({Role.COUNT, Role.CAPACITY, Role.LENGTH})


@dataclass(frozen=True)
class Parameter:
    name: str
    type: Type
    role: Role = Role.VALUE
    doc: str = ""
    is_out: bool = False
    is_nullable: bool = False
    is_consumed: bool = False
    count: str | None = None  # the parameter that holds its length or capacity
    length: str | None = None  # for a list, the parameter that receives its length


@dataclass(frozen=True)
class Function:
    name: str
    header: str
    doc: str  # paragraphs without the tags
    result: Type
    parameters: tuple[Parameter, ...]
    is_unsafe: bool

    @property
    def is_fallible(self) -> bool:
        return self.result == ERROR

    @property
    def inputs(self) -> list[Parameter]:
        """What a checked wrapper takes."""
        return [p for p in self.parameters if p.role not in RETURNED | LEFT_OUT]

    @property
    def outputs(self) -> list[Parameter]:
        """What a checked wrapper returns."""
        return [p for p in self.parameters if p.role in RETURNED]

    def parameter(self, name: str) -> Parameter:
        return next(p for p in self.parameters if p.name == name)

    def counted_by(self, count: Parameter) -> list[Parameter]:
        """The caller's arrays whose length a COUNT parameter is."""
        return [p for p in self.inputs if p.count == count.name]


@dataclass(frozen=True)
class Callback:
    """A function pointer type. One that is written out in a field is named STRUCT_FIELD."""

    name: str
    header: str
    doc: str
    result: Type
    parameters: tuple[Parameter, ...]


@dataclass(frozen=True)
class Field:
    name: str
    type: Type
    doc: str
    offset: int
    is_nullable: bool = False
    count: str | None = None  # the field that holds its length


@dataclass(frozen=True)
class Struct:
    name: str
    header: str
    doc: str
    c_name: str  # with "struct " in front where C needs it
    size: int
    fields: tuple[Field, ...]

    @property
    def is_sized(self) -> bool:
        """Whether it starts with struct_size."""
        return self.fields[0].name == "struct_size"


@dataclass(frozen=True)
class Alias:
    """A handle or an enumeration's type."""

    name: str
    header: str
    doc: str
    kind: Kind
    base: Named


@dataclass(frozen=True)
class Constant:
    name: str
    value: int
    doc: str = ""


@dataclass(frozen=True)
class Constants:
    """A group of constants: an Alias's values, flags (uint32_t), or plain numbers (int32_t)."""

    name: str
    header: str
    doc: str
    type: Named
    members: tuple[Constant, ...]

    @property
    def are_flags(self) -> bool:
        return self.name.endswith("_flags")


@dataclass(frozen=True)
class Header:
    name: str  # as it is included
    doc: str

    @property
    def is_ours(self) -> bool:
        return self.name.startswith("davit/")


@dataclass(frozen=True)
class Api:
    """Each in the order of declaration, DLPack's and Arrow's first. Pointers may point ahead."""

    headers: tuple[Header, ...]
    opaques: tuple[str, ...]
    aliases: tuple[Alias, ...]
    constants: tuple[Constants, ...]
    callbacks: tuple[Callback, ...]
    structs: tuple[Struct, ...]
    functions: tuple[Function, ...]

    def struct(self, name: str) -> Struct:
        return next(struct for struct in self.structs if struct.name == name)

    def alias(self, name: str) -> Alias:
        return next(alias for alias in self.aliases if alias.name == name)


class NotUnderstoodError(Exception):
    """A header holds something that the bindings cannot be made from."""
