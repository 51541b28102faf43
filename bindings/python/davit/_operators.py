"""Operators whose left operand is NumPy's or PyTorch's, and whose right one is a tensor.

Both libraries ask through a hook of their own. Without one, `array += tensor` would either fail
for a GPU's tensor, or leave the array as it was and bind its name to a new tensor.
"""

from typing import Any

from davit._errors import UnsupportedError
from davit._native import Tensor, _operate

_IN_PLACE_IN_TORCH = {
    "add_": "add",
    "sub_": "subtract",
    "mul_": "multiply",
    "div_": "divide",
    "__idiv__": "divide",
    "floor_divide_": "floor_divide",
    "remainder_": "remainder",
    "pow_": "power",
    "__iand__": "bitwise_and",
    "__ior__": "bitwise_or",
    "__ixor__": "bitwise_xor",
    "__ilshift__": "left_shift",
    "__irshift__": "right_shift",
}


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
        return numpy.asarray(value) if isinstance(value, Tensor) else value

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
