"""NumPy arrays of expressions. NumPy is imported only once the first of them is made."""

from collections.abc import Callable
from typing import Any

from csp.arrays.refusals import refuse_library, refuse_plain_diff
from csp.expressions.expression import ARRAYS


def _broadcast(function: Callable[..., Any], *operands: Any) -> Any:
    from csp.arrays.var_array import broadcast

    return broadcast(function, *operands)


def _ufunc(ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
    from csp.arrays.var_array import run_ufunc

    return run_ufunc(ufunc, method, *inputs, **options)


def let_operators_take_arrays() -> None:
    ARRAYS.update(broadcast=_broadcast, ufunc=_ufunc, asked=refuse_library, diff=refuse_plain_diff)
