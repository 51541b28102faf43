"""Pascal's raw unit, its checked calls, and the list of layouts that its tests compare with C's."""

from pathlib import Path

from generator.emitters import NOTICE
from generator.emitters.pascal import calls, raw
from generator.emitters.pascal.layout import wrapped
from generator.emitters.pascal.names import Names, escaped
from generator.model import Api

_FOLDER = Path("bindings/pascal")


def _facts(api: Api, names: Names) -> list[str]:
    lines = []
    for alias in api.aliases:
        lines.append(f"Fact('size {alias.name}', SizeOf({names.of_alias(alias)}));")
    for struct in api.structs:
        record = names.of_struct(struct)
        lines.append(f"Fact('size {struct.name}', SizeOf({record}));")
        for field in struct.fields:
            member = f"P{record[1:]}(nil)^.{escaped(field.name)}"
            lines.append(f"Fact('offset {struct.name}.{field.name}', Offset({member}));")
            lines.append(f"Fact('width {struct.name}.{field.name}', SizeOf({member}));")
    for group in api.constants:
        lines += [
            f"Fact('constant {m.name}', Int64({names.of_constant(m)}));" for m in group.members
        ]
        if names.is_set(group):
            lines += [
                f"Fact('constant {m.name}', 1 shl Ord({names.of_member(group, m)}));"
                for m in group.members
            ]
    return lines


def emit(api: Api) -> dict[Path, str]:
    names = Names(api)
    files = {
        "src/Davit.Raw.pas": raw.unit(api, names),
        "src/Davit.Calls.pas": calls.unit(api, names),
        "tests/facts.inc": [line for fact in _facts(api, names) for line in wrapped(fact)],
    }
    return {
        _FOLDER / name: "\n".join([f"// {NOTICE}", *lines]) + "\n" for name, lines in files.items()
    }
