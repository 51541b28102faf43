"""Rust's names for the types, and its own forms of the enumerations and structs."""

import re
import textwrap
from collections import Counter

from generator.model import (
    TEXT,
    Api,
    Array,
    Constants,
    Field,
    Kind,
    Named,
    Pointer,
    Role,
    Struct,
    Type,
)

_PRIMITIVES = {"void": "c_void", "char": "c_char", "float": "f32", "double": "f64"}
_PRIMITIVES |= {f"int{bits}_t": f"i{bits}" for bits in (8, 16, 32, 64)}
_PRIMITIVES |= {f"uint{bits}_t": f"u{bits}" for bits in (8, 16, 32, 64)}
_TRUTH = re.compile(r"(is|has|can|supports)_")
_PARAGRAPH_BREAK = re.compile(r"\n\n+|\n(?=- |(?:Ownership|Ordering|Errors)[a-z, ]*:)")
_KEYWORDS = {"box", "fn", "in", "loop", "match", "mod", "move", "ref", "type", "use", "where"}


def identifier(name: str) -> str:
    """As bindgen spells it."""
    return f"{name}_" if name in _KEYWORDS else name


def camel(name: str) -> str:
    return "".join(word.capitalize() for word in name.removeprefix("davit_").split("_"))


def docs(text: str, width: int = 92) -> str:
    """A doc comment in which nothing reads as a link or as HTML."""
    escaped = re.sub(r"`[^`]*`|([\[\]<>*])", lambda m: f"\\{m[1]}" if m[1] else m[0], text)
    paragraphs = [" ".join(part.split()) for part in _PARAGRAPH_BREAK.split(escaped)]
    wrapped = [
        textwrap.fill(part, width, subsequent_indent="  " if part.startswith("- ") else "")
        for part in paragraphs
        if part
    ]
    joined = re.sub(r"^(- .*(?:\n  .*)*)\n(?=\n- )", r"\1", "\n\n".join(wrapped), flags=re.M)
    return "".join(f"/// {line}".rstrip() + "\n" for line in joined.splitlines())


def raw(type_: Type) -> str:
    """A type as davit-sys has it."""
    if isinstance(type_, Pointer):
        return f"*{'const' if type_.is_const else 'mut'} {raw(type_.target)}"
    if isinstance(type_, Array):
        return f"[{raw(type_.element)}; {type_.length}]"
    return _PRIMITIVES.get(type_.name, f"sys::{type_.name}")


def _is_enum(type_: Type) -> bool:
    return isinstance(type_, Named) and type_.kind == Kind.ENUM and type_.name.startswith("davit_")


def own(type_: Type) -> str:
    """A single value's type in the checked layer."""
    if isinstance(type_, Named) and _is_enum(type_):
        return camel(type_.name)
    return "String" if type_ == TEXT else raw(type_)


def from_raw(type_: Type, value: str) -> str:
    if type_ == TEXT:
        return f"owned_text({value})"
    return f"{own(type_)}::from_raw({value})" if _is_enum(type_) else value


def to_raw(type_: Type, value: str) -> str:
    return f"{value}.to_raw()" if _is_enum(type_) else value


def is_used_as(api: Api, struct: Struct, role: Role) -> bool:
    targets = [p.type for f in api.functions for p in f.parameters if p.role == role]
    return any(isinstance(t, Pointer) and raw(t.target) == f"sys::{struct.name}" for t in targets)


def _pointers(struct: Struct) -> list[Field]:
    return [field for field in struct.fields if isinstance(field.type, Pointer)]


def has_own_form(api: Api, struct: Struct) -> bool:
    """Whether the checked layer has a struct for it with strings, slices and enumerations."""
    is_read, is_written = (is_used_as(api, struct, role) for role in (Role.STRUCT, Role.OUT_STRUCT))
    if not struct.is_sized or not (is_read or is_written):
        return False
    return not is_read or all(field.count and not is_written for field in _pointers(struct))


def own_struct(api: Api, struct: Struct, lifetime: str = "'_") -> str:
    if not has_own_form(api, struct):
        return f"sys::{struct.name}"
    borrows = is_used_as(api, struct, Role.STRUCT) and _pointers(struct)
    return camel(struct.name) + (f"<{lifetime}>" if borrows else "")


def _variants(group: Constants) -> list[str]:
    """Names without the first word that most share, and without the type's own name."""
    names = [member.name.removeprefix("DAVIT_") for member in group.members]
    first, uses = Counter(name.partition("_")[0] for name in names).most_common(1)[0]
    shared = f"{first}_" if 2 * uses > len(names) else ""
    type_name = group.type.name.removeprefix("davit_").upper()
    return [camel(name.removeprefix(f"{type_name}_").removeprefix(shared)) for name in names]


def _enum(api: Api, group: Constants) -> str:
    alias = api.alias(group.type.name)
    pairs = list(zip(_variants(group), group.members, strict=True))
    members = "".join(f"{docs(m.doc or f'`{m.name}`')}{variant},\n" for variant, m in pairs)
    reads = "".join(f"sys::{m.name} => Self::{variant},\n" for variant, m in pairs)
    writes = "".join(f"Self::{variant} => sys::{m.name},\n" for variant, m in pairs)
    return f"""
        {docs(alias.doc or f"`{alias.name}`")}#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum {camel(alias.name)} {{
            {members}/// A value that has no name in this release.
            #[non_exhaustive]
            Other({raw(group.type)}),
        }}

        impl {camel(alias.name)} {{
            /// From the number that C uses.
            pub const fn from_raw(raw: {raw(group.type)}) -> Self {{
                match raw {{ {reads} _ => Self::Other(raw) }}
            }}

            /// The number that C uses.
            pub const fn to_raw(self) -> {raw(group.type)} {{
                match self {{ {writes} Self::Other(raw) => raw }}
            }}
        }}
    """


def _field_type(field: Field, is_read: bool) -> str:
    if is_read and isinstance(field.type, Pointer):
        return f"&'a [{raw(field.type.target)}]"
    return "bool" if _TRUTH.match(field.name) else own(field.type)


def _field_from_raw(field: Field) -> str:
    value = f"raw.{identifier(field.name)}"
    return f"{value} != 0" if _TRUTH.match(field.name) else from_raw(field.type, value)


def _field_to_raw(struct: Struct, field: Field) -> str:
    value = f"self.{identifier(field.name)}"
    if counted := [f.name for f in struct.fields if f.count == field.name]:
        lengths = ", ".join(f'("{name}", Some(self.{identifier(name)}.len()))' for name in counted)
        return f"common_length(&[{lengths}])?"
    if field.count:
        return f"{value}.as_ptr()"
    return f"{value}.into()" if _TRUTH.match(field.name) else to_raw(field.type, value)


def _zero(field: Field) -> str:
    if field.count:
        return "&[]"
    if isinstance(field.type, Array):
        return f"[Default::default(); {field.type.length}]"
    return from_raw(field.type, "0") if _is_enum(field.type) else "Default::default()"


def _builder(api: Api, struct: Struct, fields: list[Field]) -> str:
    """A constructor that took every field would change as the struct grew, and these do not."""
    type_ = own_struct(api, struct, "'a")
    header = "impl<'a>" if _pointers(struct) else "impl"
    names = [identifier(field.name) for field in fields]
    setters = "\n\n".join(
        f"/// Sets [`{name}`](Self::{name}).\n#[must_use]\npub const fn with_{field.name}"
        f"(mut self, {name}: {_field_type(field, is_read=True)}) -> Self "
        f"{{ self.{name} = {name}; self }}"
        for name, field in zip(names, fields, strict=True)
    )
    zeros = "".join(f"{name}: {_zero(f)}," for name, f in zip(names, fields, strict=True))
    return f"""
        /// Every field is zero or empty.
        impl Default for {own_struct(api, struct)} {{
            fn default() -> Self {{ Self {{ {zeros} }} }}
        }}

        {header} {type_} {{ {setters} }}
    """


def _struct(api: Api, struct: Struct) -> str:
    is_read = is_used_as(api, struct, Role.STRUCT)
    counts = {field.count for field in struct.fields if is_read}
    fields = [field for field in struct.fields[1:] if field.name not in counts]
    members = "".join(
        f"{docs(f.doc)}pub {identifier(f.name)}: {_field_type(f, is_read)},\n" for f in fields
    )
    methods = []
    if is_used_as(api, struct, Role.OUT_STRUCT):
        values = "".join(f"{identifier(f.name)}: {_field_from_raw(f)},\n" for f in fields)
        methods.append(
            f"pub(super) unsafe fn from_raw(raw: &sys::{struct.name}) -> Self "
            f"{{ Self {{ {values} }} }}"
        )
    if is_read:
        values = "".join(
            f"{identifier(f.name)}: {_field_to_raw(struct, f)},\n" for f in struct.fields[1:]
        )
        methods.append(
            f"pub(super) fn to_raw(self) -> Result<sys::{struct.name}> {{ Ok(sys::{struct.name} "
            f"{{ struct_size: size_of::<sys::{struct.name}>() as u64, {values} }}) }}"
        )
    traits = "Clone, Copy, Debug, PartialEq" if is_read else "Clone, Debug"
    separator = "\n\n"
    return f"""
        {docs(struct.doc or f"`{struct.name}`")}#[derive({traits})]
        #[non_exhaustive]
        pub struct {own_struct(api, struct, "'a")} {{ {members} }}
        {_builder(api, struct, fields) if is_read else ""}

        impl {own_struct(api, struct)} {{ {separator.join(methods)} }}
    """


def module(api: Api) -> str:
    head = """
        // Fields have the headers' comments, where there are any.
        #![allow(missing_docs, unsafe_op_in_unsafe_fn, clippy::derivable_impls)]

        use super::support::{common_length, owned_text};
        use crate::{Result, sys};
        use std::ffi::c_void;
    """
    enums = [_enum(api, group) for group in api.constants if _is_enum(group.type)]
    structs = [_struct(api, struct) for struct in api.structs if has_own_form(api, struct)]
    return "".join([head, *enums, *structs])
