"""Operators whose left operand is NumPy's or PyTorch's, and whose right one is a tensor.

Both libraries ask through a hook of their own. Without one, `array += tensor` would either fail
for a GPU's tensor, or leave the array as it was and bind its name to a new tensor.
"""

from collections.abc import Callable
from typing import Any

from davit._errors import UnsupportedError
from davit._native import Tensor, _operate, _replace_method

# By NumPy's name: the special method, and the function that PyTorch names for it.
_IN_PLACE = {
    "add": ("__iadd__", "add_"),
    "subtract": ("__isub__", "sub_"),
    "multiply": ("__imul__", "mul_"),
    "divide": ("__itruediv__", "div_"),
    "floor_divide": ("__ifloordiv__", "floor_divide_"),
    "remainder": ("__imod__", "remainder_"),
    "power": ("__ipow__", "pow_"),
    "bitwise_and": ("__iand__", "__iand__"),
    "bitwise_or": ("__ior__", "__ior__"),
    "bitwise_xor": ("__ixor__", "__ixor__"),
    "left_shift": ("__ilshift__", "__ilshift__"),
    "right_shift": ("__irshift__", "__irshift__"),
}
_IN_PLACE_IN_TORCH = {theirs: name for name, (_, theirs) in _IN_PLACE.items()}


def _in_place_method(name: str, special: str) -> Callable[[Tensor, Any], Any]:
    def method(self: Tensor, other: Any, /) -> Any:
        return _operate(name, self, other, self)

    method.__name__, method.__qualname__ = special, f"Tensor.{special}"
    return method


def define_in_place_methods() -> None:
    """torch.compile looks these up, and recurses without end on one that is not in Python."""
    for name, (special, _) in _IN_PLACE.items():
        _replace_method(special, _in_place_method(name, special))


def _suits_a_formula(value: Any) -> bool:
    if isinstance(value, Tensor):
        return not value.dtype.startswith("complex")
    # ml_dtypes' floats are of the kind V.
    kind = getattr(getattr(value, "dtype", None), "kind", "f")
    return kind in "biufV" and not isinstance(value, complex) and not hasattr(value, "hardmask")


def for_numpy(given: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """`__array_ufunc__`. Davit runs what is an operator, and NumPy the rest, on the host."""
    import numpy

    ufunc, method, *inputs = given
    outs = options.get("out", (None,))
    is_operator = method == "__call__" and len(inputs) == 2 and options.keys() <= {"out"}
    if is_operator and len(outs) == 1 and all(map(_suits_a_formula, [*inputs, *outs])):
        result = _operate(ufunc.__name__, inputs[0], inputs[1], outs[0])
        if result is not NotImplemented:
            return result
    if any(isinstance(out, Tensor) for out in outs):
        return NotImplemented

    def viewed(value: Any) -> Any:
        if not isinstance(value, Tensor):
            return value
        try:
            return numpy.asarray(value)
        except (BufferError, TypeError) as error:
            error.args = (f"{error}; to compute on any device, use davit.evaluate",)
            raise

    named = {name: viewed(value) for name, value in options.items()}
    return getattr(ufunc, method)(*map(viewed, inputs), **named)


def for_torch(
    func: Any, types: Any, args: tuple[Any, ...] = (), kwargs: dict[str, Any] | None = None
) -> Any:
    """`__torch_function__`. It serves only work in place; other operators are reflected."""
    name = _IN_PLACE_IN_TORCH.get(getattr(func, "__name__", ""))
    if name is None or len(args) != 2 or kwargs:
        return NotImplemented
    try:
        return _operate(name, args[0], args[1], args[0])
    except UnsupportedError as error:
        # PyTorch takes any TypeError as leave to try `left = left + right`.
        raise RuntimeError(str(error)) from None
