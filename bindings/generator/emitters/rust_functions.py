"""Rust's checked wrappers: one method of `Api` for each function."""

from dataclasses import dataclass

from generator.emitters.rust_types import (
    docs,
    from_raw,
    has_own_form,
    identifier,
    own,
    own_struct,
    raw,
    to_raw,
)
from generator.model import (
    VOID,
    Api,
    Function,
    Kind,
    Named,
    Parameter,
    Pointer,
    Role,
    Struct,
    Type,
)

_SAFETY = """///
/// # Safety
///
/// Each address, and each callback, is valid for all that the text above says of it.
"""


@dataclass(frozen=True)
class Passing:
    """How a wrapper deals with one parameter."""

    argument: str  # what C gets
    taken: str = ""  # the type that the wrapper takes
    setup: str = ""
    returned: str = ""  # the type that the wrapper returns
    result: str = ""


def _target(parameter: Parameter) -> Type:
    assert isinstance(parameter.type, Pointer)
    return parameter.type.target


def _struct(api: Api, parameter: Parameter) -> Struct:
    target = _target(parameter)
    assert isinstance(target, Named)
    return api.struct(target.name)


def _optional(parameter: Parameter, type_: str) -> str:
    return f"Option<{type_}>" if parameter.is_nullable else type_


def _text(parameter: Parameter, name: str) -> Passing:
    if not parameter.is_nullable:
        return Passing(f"{name}.as_ptr()", "&str", f'let {name} = c_text("{name}", {name})?;')
    return Passing(
        f"{name}.as_ref().map_or(null(), |text| text.as_ptr())",
        "Option<&str>",
        f'let {name} = {name}.map(|text| c_text("{name}", text)).transpose()?;',
    )


def _array(parameter: Parameter, name: str) -> Passing:
    is_bytes = _target(parameter) == VOID
    element, cast = ("u8", ".cast()") if is_bytes else (raw(_target(parameter)), "")
    if parameter.role == Role.BUFFER:
        return Passing(f"{name}.as_mut_ptr(){cast}", f"&mut [{element}]")
    address = f"{name}.map_or(null(), <[_]>::as_ptr)" if parameter.is_nullable else None
    return Passing((address or f"{name}.as_ptr()") + cast, _optional(parameter, f"&[{element}]"))


def _count(function: Function, parameter: Parameter, name: str) -> Passing:
    lengths = ""
    for array in function.counted_by(parameter):
        items = identifier(array.name)
        is_optional = array.is_nullable and array.role == Role.ARRAY
        length = f"{items}.map(<[_]>::len)" if is_optional else f"Some({items}.len())"
        lengths += f'("{items}", {length}),'
    return Passing(name, setup=f"let {name}: {raw(parameter.type)} = common_length(&[{lengths}])?;")


def _struct_in(api: Api, parameter: Parameter, name: str) -> Passing:
    struct = _struct(api, parameter)
    taken = _optional(parameter, f"&{own_struct(api, struct)}")
    if not has_own_form(api, struct):
        return Passing(f"{name}.map_or(null(), from_ref)" if parameter.is_nullable else name, taken)
    if not parameter.is_nullable:
        return Passing(f"&{name}", taken, f"let {name} = {name}.to_raw()?;")
    setup = f"let {name} = {name}.map(|value| value.to_raw()).transpose()?;"
    return Passing(f"{name}.as_ref().map_or(null(), from_ref)", taken, setup)


def _struct_out(api: Api, parameter: Parameter, name: str) -> Passing:
    struct = _struct(api, parameter)
    c_type, returned = f"sys::{struct.name}", own_struct(api, struct)
    empty = f"{c_type}::default()"
    if struct.is_sized:
        empty = f"{c_type} {{ struct_size: size_of::<{c_type}>() as u64, ..Default::default() }}"
    result = f"{returned}::from_raw(&{name})" if has_own_form(api, struct) else name
    return Passing(f"&mut {name}", "", f"let mut {name} = {empty};", returned, result)


def _output(parameter: Parameter, name: str) -> Passing:
    target = _target(parameter)
    if parameter.role == Role.OUT:
        empty = "Default::default()"
        if isinstance(target, Pointer):
            empty = "null()" if target.is_const else "null_mut()"
        setup = f"let mut {name} = {empty};"
        return Passing(f"&mut {name}", "", setup, own(target), from_raw(target, name))
    if parameter.role == Role.OUT_ARRAY:
        setup = f"let mut {name} = vec![Default::default(); {parameter.count} as usize];"
        return Passing(f"{name}.as_mut_ptr()", "", setup, f"Vec<{raw(target)}>", name)
    returned = "String" if parameter.role == Role.LIST_TEXT else f"Vec<{raw(target)}>"
    return Passing(name, returned=returned, result=name)


def _passing(api: Api, function: Function, parameter: Parameter) -> Passing:
    name = identifier(parameter.name)
    match parameter.role:
        case Role.VALUE:
            return Passing(to_raw(parameter.type, name), own(parameter.type))
        case Role.POINTER | Role.CALLBACK:
            return Passing(name, raw(parameter.type))
        case Role.TEXT:
            return _text(parameter, name)
        case Role.TEXTS:
            setup = f'let {name} = CTexts::new("{name}", {name})?;'
            return Passing(f"{name}.as_ptr()", "&[&str]", setup)
        case Role.ARRAY | Role.BUFFER:
            return _array(parameter, name)
        case Role.COUNT:
            return _count(function, parameter, name)
        case Role.STRUCT:
            return _struct_in(api, parameter, name)
        case Role.OUT_STRUCT:
            return _struct_out(api, parameter, name)
        case Role.CAPACITY | Role.LENGTH:
            return Passing(name)
        case Role.OUT | Role.OUT_ARRAY | Role.LIST | Role.LIST_TEXT:
            return _output(parameter, name)


def _is_unsafe(api: Api, function: Function) -> bool:
    """A struct that keeps its C form carries addresses and sizes that nothing has checked."""
    structs = [_struct(api, p) for p in function.parameters if p.role == Role.STRUCT]
    # The structs of an array always keep it.
    elements = [_target(p) for p in function.parameters if p.role == Role.ARRAY]
    has_raw_structs = any(isinstance(e, Named) and e.kind == Kind.STRUCT for e in elements)
    return function.is_unsafe or has_raw_structs or not all(has_own_form(api, s) for s in structs)


def _fallible_call(function: Function, call: str) -> str:
    for parameter in function.parameters:
        if parameter.role in (Role.LIST, Role.LIST_TEXT):
            name, item = identifier(parameter.name), _target(parameter)
            reader = "list_text" if parameter.role == Role.LIST_TEXT else "list"
            if isinstance(item, Named) and item.kind == Kind.HANDLE:
                reader = "list_handles"
            return f"let {name} = {reader}(|{name}, capacity, {parameter.length}| {call})?;"
    return f"check({call})?;"


def _tuple(items: list[str]) -> str:
    return items[0] if len(items) == 1 else f"({', '.join(items)})"


def _docs(function: Function) -> str:
    lines = [function.doc]
    for parameter in function.parameters:
        if parameter.doc and parameter in (*function.inputs, *function.outputs):
            lines.append(f"- `{parameter.name}`: {parameter.doc}")
    return docs("\n".join(lines))


def _method(api: Api, function: Function) -> str:
    passings = {p: _passing(api, function, p) for p in function.parameters}
    taken = "".join(f", {identifier(p.name)}: {passings[p].taken}" for p in function.inputs)
    call = f"sys::{function.name}({', '.join(p.argument for p in passings.values())})"
    if function.is_fallible:
        returned = f"Result<{_tuple([passings[p].returned for p in function.outputs])}>"
        results = _tuple([passings[p].result for p in function.outputs])
        work = f"{_fallible_call(function, call)} Ok({results})"
    else:
        returned, work = own(function.result), from_raw(function.result, call)
    # Counts come first: they read the arguments as they were given, and size the outputs.
    in_order = sorted(function.parameters, key=lambda p: p.role != Role.COUNT)
    setup = "".join(passings[p].setup for p in in_order)
    is_unsafe = _is_unsafe(api, function)
    return f"""
        {_docs(function)}{_SAFETY if is_unsafe else ""}#[doc(alias = "{function.name}")]
        #[inline]
        pub {"unsafe " if is_unsafe else ""}fn {function.name.removeprefix("davit_")}
            (self{taken}) -> {returned} {{ {setup} unsafe {{ {work} }} }}
    """


def _handles_errors(function: Function) -> bool:
    """Errors have become results, so the functions that read and free them have no wrapper."""
    return any("davit_error" in raw(parameter.type) for parameter in function.parameters)


def module(api: Api) -> str:
    methods = "".join(_method(api, f) for f in api.functions if not _handles_errors(f))
    return f"""
        #![allow(clippy::not_unsafe_ptr_arg_deref, clippy::too_many_arguments)]
        #![allow(clippy::undocumented_unsafe_blocks)]

        use super::support::*;
        use super::*;
        use crate::{{Result, sys}};
        use std::ffi::c_void;
        use std::ptr::{{from_ref, null, null_mut}};

        impl Api {{ {methods} }}
    """
