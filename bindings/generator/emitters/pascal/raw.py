"""The unit that declares the C ABI as it is."""

from generator.emitters.pascal.layout import comment, heading, wrapped
from generator.emitters.pascal.names import OPEN_END, Names, escaped, require_distinct
from generator.model import (
    VOID,
    Api,
    Callback,
    Constants,
    Function,
    Kind,
    Named,
    NotUnderstoodError,
    Struct,
)

_START = """\
//
// The C ABI as it is, with DLPack's and Arrow's records. Davit.Calls has each function's comment.
// With DAVIT_DYNAMIC defined the functions are variables, which are nil until DavitLoad.
unit Davit.Raw;

{$I davit.inc}
{$MINENUMSIZE 4}
{$IFDEF FPC}{$PACKRECORDS C}{$ELSE}{$ALIGN 8}{$ENDIF}

interface
"""
_LIBRARY = """\
{{$IFDEF MSWINDOWS}}
  DavitLibraryName = 'davit.dll';
{{$ELSE}}
  DavitLibraryName = 'libdavit.so.{major}';
{{$ENDIF}}
"""
_VISITOR = """\
type
  TDavitImportVisitor = procedure(var ASlot; const AName: string) of object;

// Shows the loader each variable above, and the symbol that belongs in it.
procedure DavitVisitImports(AVisit: TDavitImportVisitor);
"""


def _signature(routine: Function | Callback, names: Names, name: str = "") -> str:
    require_distinct((p.name for p in routine.parameters), routine.name)
    parameters = [f"{escaped(p.name)}: {names.of_type(p.type)}" for p in routine.parameters]
    result = None if routine.result == VOID else names.of_type(routine.result)
    return f"{heading(name, parameters, result)}; cdecl;"


def _enumeration(group: Constants, names: Names, doc: str) -> list[str]:
    """An enumeration's values, or for flags their bit numbers and the set of those."""
    name = names.of_group(group)
    members = []
    for member in sorted(group.members, key=lambda member: member.value):
        if group.are_flags and member.value.bit_count() != 1:
            raise NotUnderstoodError(f"{member.name} is a flag, but is not one bit")
        value = member.value.bit_length() - 1 if group.are_flags else member.value
        members.append((names.of_member(group, member).partition(".")[2], value, member.doc))
    if not group.are_flags:
        members.append((OPEN_END, 2**31 - 1, "Keeps the values of later releases in range."))
    require_distinct((short for short, _, _ in members), name)
    lines = [*comment(doc, "  "), f"  {name} = ("]
    for short, value, text in members:
        number = f"${value:X}" if value > 0xFFFF else str(value)
        lines += [*comment(text, "    "), f"    {short} = {number},"]
    lines[-1] = lines[-1].removesuffix(",")
    return [*lines, "  );", *([f"  {name}s = set of {name};"] if group.are_flags else []), ""]


def _record(struct: Struct, names: Names) -> list[str]:
    require_distinct((field.name for field in struct.fields), struct.name)
    lines = [*comment(struct.doc, "  "), f"  {names.of_struct(struct)} = record"]
    for field in struct.fields:
        lines += comment(field.doc, "    ")
        lines.append(f"    {escaped(field.name)}: {names.of_type(field.type)};")
    return [*lines, "  end;", ""]


def _types(api: Api, names: Names) -> list[str]:
    opaques = [names.of_type(Named(name, Kind.OPAQUE)) for name in api.opaques]
    records = [*opaques, *map(names.of_struct, api.structs)]
    lines = [f"  P{name[1:]} = ^{name};" for name in [*map(names.of_alias, api.aliases), *records]]
    lines += [f"  PP{name[1:]} = ^P{name[1:]};" for name in records]
    lines += ["", *(f"  {name} = record end;" for name in opaques), ""]
    enumerations = {g.type.name: g for g in api.constants if names.is_enumeration(g)}
    for alias in api.aliases:
        if alias.name in enumerations:
            lines += _enumeration(enumerations[alias.name], names, alias.doc)
        else:
            lines += comment(alias.doc, "  ")
            lines += [f"  {names.of_alias(alias)} = {names.of_type(alias.base)};", ""]
    for group in filter(names.is_set, api.constants):
        lines += _enumeration(group, names, group.doc)
    for callback in api.callbacks:
        name = names.of_type(Named(callback.name, Kind.CALLBACK))
        lines += comment(callback.doc, "  ")
        lines += [*wrapped(f"  {name} = {_signature(callback, names)}"), ""]
    return lines + [line for struct in api.structs for line in _record(struct, names)]


def _constants(api: Api, names: Names) -> list[str]:
    members = [member for group in api.constants for member in group.members]
    require_distinct(map(names.of_constant, members), "Davit.Raw")
    major = next(member.value for member in members if member.name == "DAVIT_VERSION_MAJOR")
    lines = [_LIBRARY.format(major=major)]
    for group in api.constants:
        for member in group.members:
            value = names.of_member(group, member) if names.is_enumeration(group) else member.value
            lines.append(f"  {names.of_constant(member)} = {value};")
        lines.append("")
    return lines


def unit(api: Api, names: Names) -> list[str]:
    lines = [_START, "type", *_types(api, names), "const", *_constants(api, names)]
    lines += ["{$IFDEF DAVIT_DYNAMIC}", "", "var"]
    for function in api.functions:
        lines += wrapped(f"  {function.name}: {_signature(function, names)}")
    lines += ["", _VISITOR, "{$ELSE}", ""]
    for function in api.functions:
        lines += wrapped(f"{_signature(function, names, function.name)} external DavitLibraryName;")
    lines += ["", "{$ENDIF}", "", "implementation", ""]
    lines += ["{$IF DEFINED(FPC) AND DEFINED(UNIX)}", "  // Starts and ends the program as C does."]
    lines += ["  {$LINKLIB c}", "{$IFEND}", "", "{$IFDEF DAVIT_DYNAMIC}"]
    lines += ["procedure DavitVisitImports(AVisit: TDavitImportVisitor);", "begin"]
    for function in api.functions:
        lines += wrapped(f"  AVisit({function.name}, '{function.name}');")
    return [*lines, "end;", "{$ENDIF}", "", "end."]
