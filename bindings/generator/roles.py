"""Decides, once for every language, what a checked wrapper does with each parameter."""

from dataclasses import replace

from generator.model import (
    CHAR,
    TEXT,
    VOID,
    Kind,
    Named,
    NotUnderstoodError,
    Parameter,
    Pointer,
    Role,
    Type,
)

_COUNT_TYPES = (Named("int32_t", Kind.PRIMITIVE), Named("int64_t", Kind.PRIMITIVE))
_LENGTH_TYPE = Pointer(Named("int64_t", Kind.PRIMITIVE), is_const=False)


def _is(type_: Type, *kinds: Kind) -> bool:
    return isinstance(type_, Named) and type_.kind in kinds


def _list_length(parameters: list[Parameter]) -> str:
    """A list's length is reported through the parameter that follows its capacity."""
    after = [p.name for p in parameters].index("capacity") + 1
    if after == len(parameters) or parameters[after].type != _LENGTH_TYPE:
        raise NotUnderstoodError("capacity must be followed by an int64_t * for the length")
    return parameters[after].name


def _counted(parameter: Parameter, pointer: Pointer, parameters: list[Parameter]) -> Role:
    if not any(p.name == parameter.count and p.type in _COUNT_TYPES for p in parameters):
        raise NotUnderstoodError(
            f"{parameter.name} has count={parameter.count}, but no such integer is passed"
        )
    if not parameter.is_out:
        return Role.TEXTS if pointer.target == TEXT else Role.ARRAY
    if parameter.count == "capacity":
        return Role.LIST_TEXT if pointer.target == CHAR else Role.LIST
    follows_an_input = any(p.count == parameter.count and not p.is_out for p in parameters)
    return Role.OUT_ARRAY if follows_an_input else Role.BUFFER


def _of_pointer(parameter: Parameter, pointer: Pointer, parameters: list[Parameter]) -> Role:
    name, target = parameter.name, pointer.target
    if parameter.is_out and pointer.is_const:
        raise NotUnderstoodError(f"{name} is tagged out, but points to const")
    if parameter.count:
        return _counted(parameter, pointer, parameters)
    if parameter.is_out:
        if target in (VOID, CHAR) or _is(target, Kind.OPAQUE):
            raise NotUnderstoodError(f"{name} is tagged out, but its size is unknown")
        return Role.OUT_STRUCT if _is(target, Kind.STRUCT) else Role.OUT
    if pointer == TEXT:
        return Role.TEXT
    if _is(target, Kind.STRUCT) and pointer.is_const:
        return Role.STRUCT
    if target == VOID or _is(target, Kind.STRUCT, Kind.OPAQUE):
        return Role.POINTER
    raise NotUnderstoodError(f"{name} is a pointer, and needs the tag out or count=n")


def _of_value(parameter: Parameter, parameters: list[Parameter]) -> Role:
    if parameter.is_out or parameter.count:
        raise NotUnderstoodError(f"{parameter.name} is tagged out or count, but is no pointer")
    if _is(parameter.type, Kind.CALLBACK):
        return Role.CALLBACK
    if not _is(parameter.type, Kind.PRIMITIVE, Kind.HANDLE, Kind.ENUM):
        raise NotUnderstoodError(f"{parameter.name} passes a struct or array by value")
    if (parameter.is_nullable or parameter.is_consumed) and not _is(parameter.type, Kind.HANDLE):
        raise NotUnderstoodError(f"{parameter.name} is a number, so not nullable or consumed")
    if any(p.count == parameter.name for p in parameters):
        return Role.CAPACITY if parameter.name == "capacity" else Role.COUNT
    return Role.VALUE


def assign(parameters: list[Parameter]) -> tuple[Parameter, ...]:
    roles = {
        p.name: (
            _of_pointer(p, p.type, parameters)
            if isinstance(p.type, Pointer)
            else _of_value(p, parameters)
        )
        for p in parameters
    }
    length = _list_length(parameters) if Role.CAPACITY in roles.values() else None
    if length:
        roles[length] = Role.LENGTH
    return tuple(
        replace(p, role=roles[p.name], length=length if p.count == "capacity" else None)
        for p in parameters
    )
