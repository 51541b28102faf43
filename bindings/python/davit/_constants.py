"""A mapping of arguments may hold a name that a formula reads as a constant of its own."""

import math
import re
from typing import Any

_CONSTANTS = {"pi": math.pi, "inf": math.inf, "nan": math.nan, "true": True, "false": False}


def refuse_if_hidden(text: str, name: str, value: Any) -> None:
    """The mapping's value would otherwise be ignored, in silence."""
    is_same = isinstance(value, float | bool) and str(value) == str(_CONSTANTS[name])
    if not is_same and re.search(rf"\b{name}\b", re.sub(r"#[^\r\n]*", "", text)):
        raise TypeError(
            f"the mapping has a value for {name}, which in a formula is the constant "
            f"{_CONSTANTS[name]}; give that value another name"
        )
