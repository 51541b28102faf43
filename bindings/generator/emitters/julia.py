"""Julia's raw declarations and checked wrappers. Their helpers are in bindings/julia/src/c."""

from dataclasses import dataclass, field
from pathlib import Path

from generator.emitters import NOTICE
from generator.model import (
    TEXT,
    VOID,
    Api,
    Array,
    Constants,
    Function,
    Kind,
    Named,
    NotUnderstoodError,
    Parameter,
    Pointer,
    Role,
    Struct,
    Type,
)

_FOLDER = Path("bindings/julia/src/generated")
_WIDTH = 100
_INDENT = "    "
_PRIMITIVES = {"void": "Cvoid", "char": "UInt8", "float": "Float32", "double": "Float64"}
_PRIMITIVES |= {f"int{bits}_t": f"Int{bits}" for bits in (8, 16, 32, 64)}
_PRIMITIVES |= {f"uint{bits}_t": f"UInt{bits}" for bits in (8, 16, 32, 64)}
_KEYWORDS = (
    "baremodule begin catch end export false finally function global import let local macro "
    "module quote true try using"
)
# Releasing one does nothing, so it needs no finalizer.
_DEVICE = Named("davit_device", Kind.HANDLE)


def _name(name: str) -> str:
    return f"{name}_" if name in _KEYWORDS.split() else name


def _type(type_: Type, module: str = "") -> str:
    if type_ == TEXT:
        return "Cstring"
    if isinstance(type_, Pointer):
        return f"Ptr{{{_type(type_.target, module)}}}"
    if isinstance(type_, Array):
        return f"NTuple{{{type_.length},{_type(type_.element, module)}}}"
    return _PRIMITIVES[type_.name] if type_.kind == Kind.PRIMITIVE else module + type_.name


def _is_handle(type_: Type) -> bool:
    return isinstance(type_, Named) and type_.kind == Kind.HANDLE


def _target(parameter: Parameter) -> Type:
    assert isinstance(parameter.type, Pointer)
    return parameter.type.target


def _indented(lines: list[str]) -> list[str]:
    return [_INDENT + line for line in lines]


def _call(head: str, arguments: list[str], tail: str = "", *, depth: int = 1) -> list[str]:
    """On one line if it fits at that depth of indentation, and else one argument to a line."""
    line = f"{head}({', '.join(arguments)}){tail}"
    if len(line) + depth * len(_INDENT) <= _WIDTH:
        return [line]
    return [f"{head}(", *_indented([f"{argument}," for argument in arguments]), f"){tail}"]


def _docstring(text: str) -> list[str]:
    escaped = text.replace("\\", "\\\\").replace("$", "\\$").replace('"""', '\\"\\"\\"')
    return ['"""', *escaped.splitlines(), '"""'] if text else []


def _constants(group: Constants) -> list[str]:
    return [f"const {m.name} = {_type(group.type)}({m.value})" for m in group.members]


def _zero(type_: Type) -> str:
    if isinstance(type_, Pointer) or (isinstance(type_, Named) and type_.kind == Kind.CALLBACK):
        return "C_NULL"
    if isinstance(type_, Named) and type_.kind != Kind.STRUCT:
        return "0"
    return f"zeroed({_type(type_)})[]"


def _struct(struct: Struct) -> list[str]:
    fields = [f"{_name(f.name)}::{_type(f.type)}" for f in struct.fields]
    if not struct.is_sized:
        return [f"struct {struct.name}", *_indented(fields), "end"]
    defaults = [f"sizeof({struct.name})", *(_zero(f.type) for f in struct.fields[1:])]
    fields = [f"{text} = {default}" for text, default in zip(fields, defaults, strict=True)]
    return [*_docstring(struct.doc), f"Base.@kwdef struct {struct.name}", *_indented(fields), "end"]


def _declaration(function: Function) -> list[str]:
    names = [_name(p.name) for p in function.parameters]
    typed = [f"{_name(p.name)}::{_type(p.type)}" for p in function.parameters]
    call = _call(f"@library_call {function.name}", typed, f"::{_type(function.result)}")
    return [*_call(f"function {function.name}", names, depth=0), *_indented(call), "end"]


def _raw(api: Api) -> list[list[str]]:
    return [
        [f"struct {name} end" for name in api.opaques],
        [f"const {alias.name} = {_type(alias.base)}" for alias in api.aliases],
        [f"const {callback.name} = Ptr{{Cvoid}}" for callback in api.callbacks],
        *map(_constants, api.constants),
        *map(_struct, api.structs),
        *map(_declaration, api.functions),
    ]


@dataclass
class _Wrapper:
    """The parts of a checked wrapper, gathered one parameter at a time."""

    function: Function
    inputs: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    arguments: list[str] = field(default_factory=list)
    results: list[str] = field(default_factory=list)
    # What must outlive the call though ccall does not see it.
    preserved: list[str] = field(default_factory=list)
    # Opens the block in which a call that gives a list is repeated.
    list_block: str = ""

    def add(self, parameter: Parameter) -> None:
        name = _name(parameter.name)
        if parameter in self.function.inputs:
            self.arguments.append(self._input(parameter, name))
        elif parameter.role == Role.COUNT:
            arrays = self.function.counted_by(parameter)
            counts = [f"{_name(p.name)} = {self._length(p)}" for p in arrays]
            self.outputs.insert(0, f"{name} = common_length(; {', '.join(counts)})")
            self.arguments.append(name)
        else:
            if parameter in self.function.outputs:
                self.results.append(self._output(parameter, name))
            self.arguments.append(name)

    def _length(self, array: Parameter) -> str:
        measure = "byte_length" if _target(array) == VOID else "array_length"
        return f"{measure}({_name(array.name)})"

    def _input(self, parameter: Parameter, name: str) -> str:
        role = parameter.role
        if role == Role.VALUE:
            return f"handle_of({name})" if _is_handle(parameter.type) else name
        if role == Role.TEXTS:
            self.inputs.append(f"{name} = as_array(String, {name})")
        elif role == Role.ARRAY and _is_handle(_target(parameter)):
            self.inputs.append(f"{name} = as_handles({name})")
            self.preserved.append(name)
            return f"handle_values({name})"
        elif role == Role.ARRAY and _target(parameter) != VOID:
            self.inputs.append(f"{name} = as_array({_type(_target(parameter), 'Raw.')}, {name})")
        elif role == Role.STRUCT:
            return f"by_reference({name})"
        return f"or_null({name})" if parameter.is_nullable else name

    def _output(self, parameter: Parameter, name: str) -> str:
        target = _target(parameter)
        type_ = _type(target, "Raw.")
        adopt = ("Handle" if target == _DEVICE else "owned") if _is_handle(target) else ""
        if parameter.role in (Role.LIST, Role.LIST_TEXT):
            listed = f"read_list({type_}, {adopt or 'identity'})"
            reader = "read_text()" if parameter.role == Role.LIST_TEXT else listed
            length = _name(parameter.length or "")
            self.list_block = f"items = {reader} do {name}, capacity, {length}"
            return "items"
        if parameter.role == Role.OUT_ARRAY:
            self.outputs.append(f"{name} = Vector{{{type_}}}(undef, {parameter.count})")
            return f"map({adopt}, {name})" if adopt else name
        if parameter.role not in (Role.OUT, Role.OUT_STRUCT):
            raise NotUnderstoodError(f"Julia has no form for {parameter.role}")
        make = f"Ref{{{type_}}}()" if parameter.role == Role.OUT else f"blank({type_})"
        self.outputs.append(f"{name} = {make}")
        if target == TEXT:
            # The text may belong to an argument.
            self.preserved += [_name(p.name) for p in self.function.inputs if _is_handle(p.type)]
            return f"text_of({name}[])"
        return f"{adopt}({name}[])" if adopt else f"{name}[]"

    def body(self) -> list[str]:
        function = self.function
        raw = f"Raw.{function.name}"
        if not function.is_fallible:
            opening, closing = ("text_of(", ")") if function.result == TEXT else ("", "")
            return [*self.inputs, *_call(f"return {opening}{raw}", self.arguments, closing)]
        # A call that takes a handle away, or acts on the thread alone, may act though it fails.
        takes_handle = any(p.is_consumed and _is_handle(p.type) for p in function.parameters)
        macro = "@check" if takes_handle or not function.parameters else "@check_retrying"
        depth = 1 + bool(self.list_block) + bool(self.preserved)
        lines = _call(f"{macro} {raw}", self.arguments, depth=depth)
        if self.list_block:
            lines = [self.list_block, *_indented(lines), "end"]
        lines.append(f"return {', '.join(self.results) or 'nothing'}")
        if self.preserved:
            lines = [f"GC.@preserve {' '.join(self.preserved)} begin", *_indented(lines), "end"]
        return [*self.inputs, *self.outputs, *lines]


def _wrapper(function: Function) -> list[str]:
    wrapper = _Wrapper(function)
    for parameter in function.parameters:
        wrapper.add(parameter)
    name = _name(function.name.removeprefix("davit_"))
    inputs = [_name(p.name) for p in function.inputs]
    outputs = ", ".join(_name(p.name) for p in function.outputs)
    signature = _call(name, inputs, f" -> {outputs}" if outputs else "")
    notes = [f"- `{_name(p.name)}`: {p.doc}" for p in function.parameters if p.doc]
    warning = "Unsafe: it trusts an address." if function.is_unsafe else ""
    paragraphs = ["\n".join(_indented(signature)), function.doc, warning, "\n".join(notes)]
    return [
        *_docstring("\n\n".join(filter(None, paragraphs))),
        *_call(f"function {name}", inputs, depth=0),
        *_indented(wrapper.body()),
        "end",
    ]


def _file(blocks: list[list[str]]) -> str:
    return "\n\n".join("\n".join(block) for block in [[f"# {NOTICE}"], *blocks]) + "\n"


def emit(api: Api) -> dict[Path, str]:
    return {
        _FOLDER / "raw.jl": _file(_raw(api)),
        _FOLDER / "checked.jl": _file([_wrapper(function) for function in api.functions]),
    }
