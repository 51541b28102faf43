"""The unit of checked calls: exceptions for errors, results for outputs, arrays for pointers."""

from dataclasses import dataclass, field

from generator.emitters.pascal.layout import comment, heading, wrapped
from generator.emitters.pascal.names import Names, camel, require_distinct
from generator.model import (
    ERROR,
    TEXT,
    VOID,
    Api,
    Function,
    Kind,
    Named,
    NotUnderstoodError,
    Parameter,
    Pointer,
    Role,
    Type,
)

_START = """\
//
// Each function of the C ABI, checked: it loads the library if need be, raises EDavitError, returns
// what C writes through pointers, and takes strings, sets and arrays. Where C may be given NULL for
// one, an empty string or array stands for that. Handles are the caller's to release, as in C.
unit Davit.Calls;

{$I davit.inc}

interface

uses
  SysUtils, Davit.Raw;
"""
_USES = """\
implementation

uses
  Davit.Errors, Davit.Loader, Davit.Marshal;
"""


def _target(parameter: Parameter) -> Type:
    assert isinstance(parameter.type, Pointer)
    return parameter.type.target


def _is(type_: Type, kind: Kind) -> bool:
    return isinstance(type_, Named) and type_.kind == kind


def _argument(parameter: Parameter) -> str:
    return camel(f"a_{parameter.name}")


def _local(name: str) -> str:
    return camel(f"raw_{name}")


@dataclass
class _Wrapper:
    """One checked call, put together a parameter at a time."""

    function: Function
    api: Api
    names: Names
    # The dynamic array types that results need, shared by all wrappers.
    list_types: dict[str, str]
    parameters: list[str] = field(default_factory=list)
    result: str | None = None
    variables: list[str] = field(default_factory=list)
    before: list[str] = field(default_factory=list)
    # After all of `before`, since an output may be the same variable as an input.
    clearing: list[str] = field(default_factory=list)
    growing: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)

    def _variable(self, name: str, type_name: str) -> str:
        self.variables.append(f"{_local(name)}: {type_name};")
        return _local(name)

    def _take(self, parameter: Parameter, type_name: str, mode: str = "") -> str:
        declared = f"{_argument(parameter)}: {type_name}" if type_name else _argument(parameter)
        self.parameters.append(f"{mode} {declared}".lstrip())
        return _argument(parameter)

    def _give(self, parameter: Parameter, type_name: str) -> str:
        """A lone output is the result; several are out parameters."""
        if len(self.function.outputs) > 1:
            return self._take(parameter, type_name, "out")
        self.result = type_name
        return "Result"

    def _is_sized(self, type_: Type) -> bool:
        return isinstance(type_, Named) and self.api.struct(type_.name).is_sized

    def _list_type(self, element: Type) -> str:
        name = "TDavitHandle" if _is(element, Kind.HANDLE) else self.names.of_type(element)
        if name == "Byte":
            return "TBytes"
        list_name = f"{name}s" if name.startswith("TDavit") else f"TDavit{name}List"
        self.list_types[list_name] = name
        return list_name

    def _value(self, parameter: Parameter) -> str:
        if set_type := self.names.of_flags(self.function, parameter):
            flags = self._take(parameter, set_type)
            return f"MaskOf({flags}, SizeOf({flags}))"
        return self._take(parameter, self.names.of_type(parameter.type))

    def _text(self, parameter: Parameter) -> str:
        text = self._take(parameter, "string", "const")
        encoded = self._variable(parameter.name, "RawByteString")
        self.before.append(f"{encoded} := ToUtf8({text}, '{parameter.name}');")
        return f"NilIfEmpty({encoded})" if parameter.is_nullable else f"PAnsiChar({encoded})"

    def _texts(self, parameter: Parameter) -> str:
        texts = self._take(parameter, "array of string", "const")
        encoded = self._variable(parameter.name, "TDavitTextList")
        self.before.append(f"{encoded} := ToUtf8List({texts}, '{parameter.name}');")
        return f"Pointer({encoded}.Pointers)"

    def _array(self, parameter: Parameter) -> str:
        mode = "var" if parameter.is_out else "const"
        if _target(parameter) == VOID:
            return f"@{self._take(parameter, '', mode)}"
        items = self._take(parameter, f"array of {self.names.of_type(_target(parameter))}", mode)
        return f"FirstOf({items}, Length({items}))"

    def _count(self, parameter: Parameter) -> str:
        arrays = sorted(self.function.counted_by(parameter), key=lambda array: array.is_nullable)
        type_name = self.names.of_type(parameter.type)
        typed = [array for array in arrays if _target(array) != VOID]
        if len(typed) < len(arrays):
            if typed:
                raise NotUnderstoodError(f"{self.function.name} counts bytes and elements as one")
            return self._take(parameter, type_name)
        first, *others = arrays
        count = self._variable(parameter.name, type_name)
        self.before.append(f"{count} := Length({_argument(first)});")
        for other in others:
            length = f"Length({_argument(other)})"
            if first.is_nullable:
                self.before += [f"if {count} = 0 then", f"  {count} := {length};"]
            check = f"RequireLength('{other.name}', {length}, '{first.name}', {count});"
            self.before += [f"if {length} > 0 then", f"  {check}"] if other.is_nullable else [check]
        return count

    def _struct(self, parameter: Parameter) -> str:
        if parameter.is_nullable:
            return self._take(parameter, self.names.of_type(parameter.type))
        record = self.names.of_type(_target(parameter))
        given = self._take(parameter, record, "const")
        if not self._is_sized(_target(parameter)):
            return f"@{given}"
        sized = self._variable(parameter.name, record)
        self.before += [f"{sized} := {given};", f"{sized}.struct_size := SizeOf({sized});"]
        return f"@{sized}"

    def _out(self, parameter: Parameter) -> str:
        if _target(parameter) != TEXT:
            return f"@{self._give(parameter, self.names.of_type(_target(parameter)))}"
        text = self._variable(parameter.name, "PAnsiChar")
        self.after.append(f"{self._give(parameter, 'string')} := FromUtf8({text});")
        return f"@{text}"

    def _out_struct(self, parameter: Parameter) -> str:
        record = self.names.of_type(_target(parameter))
        output = self._give(parameter, record)
        self.clearing.append(f"{output} := Default({record});")
        if self._is_sized(_target(parameter)):
            self.clearing.append(f"{output}.struct_size := SizeOf({output});")
        return f"@{output}"

    def _out_array(self, parameter: Parameter) -> str:
        type_name = self._list_type(_target(parameter))
        items = self._variable(parameter.name, type_name)
        self.clearing += [
            f"{items} := nil;",
            f"SetLength({items}, {_local(str(parameter.count))});",
        ]
        self.after.append(f"{self._give(parameter, type_name)} := {items};")
        return f"Pointer({items})"

    def _list(self, parameter: Parameter) -> str:
        length = _local(str(parameter.length))
        is_text = parameter.role == Role.LIST_TEXT
        type_name = self._list_type(_target(parameter)) if not is_text else "TBytes"
        items = self._variable(parameter.name, type_name)
        needed = f"{length} + 1" if is_text else length
        self.clearing.append(f"{items} := nil;")
        self.growing += [f"if {needed} <= Length({items}) then", "  Break;"]
        if _is(_target(parameter), Kind.HANDLE):
            self.growing.append(f"Discard({items});")
        self.growing.append(f"SetLength({items}, {needed});")
        if is_text:
            self.after.append(f"{self._give(parameter, 'string')} := FromUtf8(Pointer({items}));")
        else:
            self.after.append(f"SetLength({items}, {length});")
            self.after.append(f"{self._give(parameter, type_name)} := {items};")
        return f"Pointer({items})"

    def _capacity(self, parameter: Parameter) -> str:
        items = next(p for p in self.function.parameters if p.count == parameter.name)
        return f"Length({_local(items.name)})"

    def _length(self, parameter: Parameter) -> str:
        return f"@{self._variable(parameter.name, 'Int64')}"

    def _pass(self, parameter: Parameter) -> str:
        """Adds what a parameter needs, and gives the expression that C receives for it."""
        ways = {
            Role.VALUE: self._value,
            Role.POINTER: self._value,
            Role.CALLBACK: self._value,
            Role.TEXT: self._text,
            Role.TEXTS: self._texts,
            Role.ARRAY: self._array,
            Role.BUFFER: self._array,
            Role.COUNT: self._count,
            Role.STRUCT: self._struct,
            Role.OUT: self._out,
            Role.OUT_STRUCT: self._out_struct,
            Role.OUT_ARRAY: self._out_array,
            Role.LIST: self._list,
            Role.LIST_TEXT: self._list,
            Role.CAPACITY: self._capacity,
            Role.LENGTH: self._length,
        }
        return ways[parameter.role](parameter)

    def _call(self) -> list[str]:
        function = self.function
        call = f"{function.name}({', '.join(map(self._pass, function.parameters))})"
        if function.is_fallible:
            call = f"DavitCheck({call})"
        elif function.result != VOID:
            if self.result:
                raise NotUnderstoodError(f"{function.name} has both a result and an output")
            is_text = function.result == TEXT
            self.result = "string" if is_text else self.names.of_type(function.result)
            call = f"Result := FromUtf8({call})" if is_text else f"Result := {call}"
        if not self.growing:
            return [f"{call};"]
        return ["repeat", *(f"  {line}" for line in [f"{call};", *self.growing]), "until False;"]

    def lines(self) -> tuple[list[str], list[str]]:
        """Its declaration and its body."""
        function = self.function
        call = self._call()
        signature = wrapped(f"{heading(camel(function.name), self.parameters, self.result)};")
        notes = [f"{_argument(p)}: {p.doc}" for p in function.inputs if p.doc]
        notes += ["Unsafe: it trusts a raw address."] if function.is_unsafe else []
        body = [*signature, *(["var"] if self.variables else [])]
        body += [*(f"  {variable}" for variable in self.variables), "begin"]
        for statement in ["DavitLoad;", *self.before, *self.clearing, *call, *self.after]:
            body += wrapped(statement, "  ")
        declaration = [*comment("\n\n".join([function.doc, *notes])), *signature, ""]
        return declaration, [*body, "end;", ""]


def _handles_errors(function: Function) -> bool:
    """Such a function serves DavitCheck, and has no use where errors are exceptions."""
    return any(
        isinstance(p.type, Pointer) and p.type.target == ERROR.target for p in function.parameters
    )


def unit(api: Api, names: Names) -> list[str]:
    functions = [function for function in api.functions if not _handles_errors(function)]
    require_distinct((camel(function.name) for function in functions), "Davit.Calls")
    list_types: dict[str, str] = {}
    wrappers = [_Wrapper(function, api, names, list_types).lines() for function in functions]
    lines = [_START, "type", *(f"  {n} = array of {item};" for n, item in list_types.items()), ""]
    lines += [line for declaration, _ in wrappers for line in declaration]
    return [*lines, _USES, *(line for _, body in wrappers for line in body), "end."]
