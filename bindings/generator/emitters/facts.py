"""A C program that prints each size, offset and constant, for the bindings' tests to match."""

from pathlib import Path

from generator.emitters import NOTICE
from generator.model import Api

_PROGRAM = """\
/* {notice} */
/* clang-format off */
{includes}

#include <stddef.h>
#include <stdio.h>

#define SIZE(name, type) printf("size %s %zu\\n", #name, sizeof(type))
#define FIELD(name, type, field) \\
  printf("offset %s.%s %zu\\n", #name, #field, offsetof(type, field)); \\
  printf("width %s.%s %zu\\n", #name, #field, sizeof(__typeof__(((type *)0)->field)))
#define CONSTANT(name) printf("constant %s %lld\\n", #name, (long long)(name))

int main(void) {{
{body}
  return fflush(stdout) != 0;
}}
"""


def emit(api: Api) -> dict[Path, str]:
    lines = [f"SIZE({alias.name}, {alias.name});" for alias in api.aliases]
    for struct in api.structs:
        lines.append(f"SIZE({struct.name}, {struct.c_name});")
        lines += [f"FIELD({struct.name}, {struct.c_name}, {f.name});" for f in struct.fields]
    lines += [f"CONSTANT({member.name});" for group in api.constants for member in group.members]
    headers = ["davit/davit.h", *(header.name for header in api.headers if not header.is_ours)]
    program = _PROGRAM.format(
        notice=NOTICE,
        includes="\n".join(f"#include <{header}>" for header in headers),
        body="\n".join(f"  {line}" for line in lines),
    )
    return {Path("tests/conformance/abi/facts.c"): program}
