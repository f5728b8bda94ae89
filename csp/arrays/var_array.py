"""The array of expressions. NumPy moves its cells about, and asks here what to compute."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING, Any, NoReturn, Self, overload

import numpy as np
from numpy.typing import NDArray

from csp._override import override
from csp.arrays import cell_operations as operations
from csp.arrays.array_functions import FILLING, REPLACED, keep_boolean
from csp.arrays.booleans import are_bool, is_bit
from csp.arrays.grids import (
    Grid,
    along,
    as_grid,
    as_printed,
    by_cell,
    by_row,
    matrix_product,
    narrowed,
    packed,
)
from csp.arrays.refusals import NEEDS_VALUES, SPELLINGS, advice, refuse_plain_diff
from csp.constraints.arg_extrema import arg_max, arg_min
from csp.constraints.element import element
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Expression
from csp.expressions.nesting import is_nested, is_pandas
from csp.expressions.operands import as_expression
from csp.expressions.sums import as_sum


class VarArray(np.ndarray[Any, np.dtype[np.object_]]):
    """A NumPy array of variables, formulas or constraints. `Model.array` makes one.

    Comparing it gives an array of constraints. `VarArray(things)` holds the same expressions as
    nested lists, a plain array or a pandas object do.
    """

    # Higher than pandas' own, so that `frame * array` is such an array too.
    __array_priority__ = __pandas_priority__ = 6000

    def __new__(cls, things: Any) -> Self:
        if isinstance(things, Mapping | set | frozenset):
            raise TypeError(f"an array goes by position, so it needs a list, not {things!r}")
        grid = as_grid(list(things) if isinstance(things, Iterator) else things)
        if any(isinstance(cell, list | np.ndarray) for cell in grid.flat):
            raise ValueError("the rows of an array must have one length")
        return grid.copy().view(cls)

    def is_in(self, values: Any) -> VarArray:
        """For each cell, the constraint that its value is among `values`."""
        values = list(values) if isinstance(values, Iterator) else values
        return by_cell(lambda cell: as_expression(cell).is_in(values), as_grid(self)).view(VarArray)

    @override
    def astype(self, dtype: Any, *args: Any, **options: Any) -> Any:
        """For `(x == 1).astype(int)`, though a constraint counts as 0 or 1 without it."""
        kind, grid = np.dtype(dtype).kind, as_grid(self)
        if kind == "b":
            return by_cell(operations.as_bool, grid).view(VarArray)
        if kind in "iuf":
            return by_cell(as_sum if kind == "f" else operations.as_int, grid).view(VarArray)
        if kind != "O":
            raise TypeError(f"astype({np.dtype(dtype).name}) {NEEDS_VALUES}; convert `solution[x]`")
        return super().astype(dtype, *args, **options)

    @override
    def dot(self, b: Any, out: Any = None) -> Any:
        return _stored(np.dot(self, b), out)

    @override
    def argmax(self, axis: Any = None, out: Any = None, *, keepdims: bool = False) -> Any:
        return _stored(along(arg_max, as_grid(self), axis=axis, keepdims=keepdims), out)

    @override
    def argmin(self, axis: Any = None, out: Any = None, *, keepdims: bool = False) -> Any:
        return _stored(along(arg_min, as_grid(self), axis=axis, keepdims=keepdims), out)

    @override
    def __getitem__(self, key: Any) -> Any:
        try:
            return super().__getitem__(key)
        except (IndexError, TypeError):
            indexes = _indexes(key)
            if any(isinstance(index, VarArray) for index in indexes):
                raise TypeError(
                    "an array of constraints or variables cannot select cells, as it has no values "
                    "yet; write `mask * x`, `np.where(mask, x, 0)` or `[x[i] for i in indexes]`"
                ) from None
            if not any(isinstance(index, Expression) for index in indexes):
                raise
        return _looked_up(as_grid(self), indexes)

    @override
    def __setitem__(self, key: Any, value: Any) -> None:
        if any(isinstance(each, VarArray | Expression) for each in _indexes(key)):
            raise TypeError(
                "constraints and variables cannot choose the cells to change, as they have no "
                "values yet; write `x = np.where(mask, value, x)`"
            )
        cells = np.asarray(self)
        if is_bit(value) and are_bool(as_grid(cells[key]).flat):
            value = bool(value)
        cells[key] = as_printed(value)

    @override
    def __bool__(self) -> NoReturn:
        raise TypeError(
            "an array of expressions has no truth value until the model is solved. Write `a & b` "
            "for `a and b`, `a | b` for `a or b`, `~a` for `not a`, `(1 <= x) & (x <= 3)` for "
            "`1 <= x <= 3`, and `a.all()` or `a.any()` for one constraint"
        )

    @override
    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if ufunc is np.subtract and (caller := sys._getframe(1)).f_code.co_name == "diff":
            refuse_plain_diff(caller, *as_grid(self).flat)  # a `Series` may hold such an array
        return run_ufunc(ufunc, method, *inputs, **options)

    @override
    def __array_function__(self, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if func is np.outer and len(args) == 2 and not kwargs:
            return VarArray(args[0]).reshape(-1, 1) * as_grid(args[1]).ravel()
        if func is np.dot and not kwargs and [np.ndim(x) in (1, 2) for x in args] == [True, True]:
            return run_ufunc(np.matmul, "__call__", *args)
        is_boolean = func in FILLING and self is next(iter(args), None) and self._holds_bools()
        if is_boolean:  # on a VarArray, `np.triu` would call our `np.where`, and give numbers
            args = (np.asarray(self), *args[1:])
        try:
            if func in REPLACED:
                return _finished(REPLACED[func](*args, **kwargs))
            result = super().__array_function__(func, types, tuple(map(as_printed, args)), kwargs)
        except (TypeError, AttributeError) as error:
            name = func.__name__
            if name not in SPELLINGS and "no truth value" not in str(error):
                raise
            instead = advice(name, "state what you mean as constraints")
            raise TypeError(
                f"np.{name} {NEEDS_VALUES}; apply it to `solution[x]`, or {instead}"
            ) from error
        if is_boolean:
            keep_boolean(self if result is None else result)
        # Many functions give a plain array, whatever they were given.
        if type(result) in (list, tuple):
            return type(result)(map(_finished, result))
        return _finished(result)

    def _evaluated(self, value_of: Callable[[Any], Any]) -> NDArray[Any]:
        values = narrowed(by_cell(value_of, as_grid(self)))
        return values.astype(bool) if values.dtype == np.int64 and self._holds_bools() else values

    def _holds_bools(self) -> bool:
        return self.size > 0 and are_bool(self.flat)

    if TYPE_CHECKING:  # NumPy's own annotations promise Booleans

        def _binary(self, other: Any, /) -> VarArray: ...
        def _unary(self) -> VarArray: ...
        @overload
        def _number(self, axis: None = None) -> Expression: ...
        @overload
        def _number(self, axis: Any = None, **options: Any) -> Any: ...
        def _number(self, axis: Any = None, **options: Any) -> Any: ...
        @overload
        def _truth(self, axis: None = None) -> Constraint: ...
        @overload
        def _truth(self, axis: Any = None, **options: Any) -> Any: ...
        def _truth(self, axis: Any = None, **options: Any) -> Any: ...
        def _product(self, other: Any, /) -> Any: ...

        __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _binary  # type: ignore[assignment]
        __add__ = __sub__ = __mul__ = __truediv__ = _binary
        __radd__ = __rsub__ = __rmul__ = __rfloordiv__ = _binary
        __floordiv__ = __mod__ = __rmod__ = __pow__ = __rpow__ = _binary  # type: ignore[assignment]
        __and__ = __or__ = __xor__ = _binary
        __rand__ = __ror__ = __rxor__ = _binary
        __neg__ = __pos__ = __abs__ = __invert__ = _unary
        __matmul__ = __rmatmul__ = _product
        sum = prod = min = max = _number  # type: ignore[assignment]
        all = any = _truth  # type: ignore[assignment]


def broadcast(function: Callable[..., Any], *operands: Any) -> Any:
    """A function of expressions, applied cell by cell. A lone pandas object keeps its labels."""
    result = by_cell(function, *(as_grid(x) if is_nested(x) else packed([x], ()) for x in operands))
    return _with_labels(result, operands)


def _with_labels(result: Grid, operands: tuple[Any, ...]) -> Any:
    arrays = list(filter(is_nested, operands))
    if len(arrays) == 1 and is_pandas(labelled := arrays[0]):
        return labelled._constructor(result, *labelled.axes)
    return _finished(result)


def run_ufunc(
    ufunc: np.ufunc, method: str, *inputs: Any, out: Any = (None,), **options: Any
) -> Any:
    """One of NumPy's universal functions, or a method of one such as `reduce`."""
    name = ufunc.__name__
    if name.endswith("(vectorized)"):  # a user's own function, from `np.vectorize`
        results = getattr(ufunc, method)(*map(as_grid, inputs), **options)
        return tuple(map(_finished, results)) if ufunc.nout > 1 else _stored(results, out[0])
    if name not in operations.ON_CELLS and name != "matmul":
        instead = advice(name, "csp.predicate takes any function")
        raise TypeError(f"np.{name} cannot be applied to variables; {instead}")
    if name == "multiply" and any(isinstance(each, np.matrix) for each in inputs):
        raise TypeError("`*` of an np.matrix is `@`; write that, or pass `np.asarray(matrix)`")
    _check_options(name, method, options)
    takes_indexes = method in ("at", "reduceat")
    grids: list[Any] = [
        each if takes_indexes and place == 1 else _operand(name, each, inputs[0])
        for place, each in enumerate(inputs)
    ]
    if name == "matmul":
        result = matrix_product(operations.inner_product, *grids)
    elif method == "__call__":
        result = by_cell(operations.ON_CELLS[name], *grids)
        if out[0] is None:
            return _with_labels(result, inputs)
    elif method == "reduce" and name in operations.ON_ROWS:
        result = _reduced(name, *grids, **options)
    else:
        if method in ("accumulate", "reduceat") and name in ("add", "multiply"):
            # The total of a single Boolean is a number too.
            grids[0] = by_cell(lambda x: operations.as_int(x) if are_bool([x]) else x, grids[0])
        if method == "at":
            grids[0] = _writable(inputs[0])
        result = getattr(np.frompyfunc(operations.ON_CELLS[name], 2, 1), method)(*grids, **options)
    return _stored(result, out[0])


def _check_options(name: str, method: str, options: dict[str, Any]) -> None:
    """Drop those that change nothing, and refuse those that would have to be ignored."""
    for harmless in ("casting", "order", "subok"):
        options.pop(harmless, None)
    dtype = options.pop("dtype", None)
    if dtype not in (None, np.dtype(object)) and not (
        name in operations.PREPARATIONS and dtype == np.dtype(bool)
    ):
        raise TypeError(f"np.{name} of variables gives expressions, so it takes no dtype=")
    if options.get("where") is True:
        del options["where"]
    if method == "__call__" and options:
        raise TypeError(f"np.{name} of variables does not take {', '.join(options)}=")


def _operand(name: str, thing: Any, first: Any) -> Grid:
    if name in ("equal", "not_equal") and _is_label(thing, first):
        thing = as_expression(thing)
    grid = as_grid(thing)
    prepare = operations.PREPARATIONS.get(name)
    return by_cell(prepare, grid) if prepare else grid


def _is_label(thing: Any, array: Any) -> bool:
    """Whether a tuple is one of the values of the variables, and so not a row."""
    if not isinstance(thing, tuple) or is_nested(thing):
        return False
    return any(thing in (getattr(x, "_labels", None) or ()) for x in as_grid(array).flat)


def _reduced(
    name: str, grid: Grid, axis: Any = 0, keepdims: bool = False, where: Any = None, **rest: Any
) -> Grid:
    fold, start = operations.ON_ROWS[name], [x for x in rest.values() if x is not None]  # `initial`
    if where is None:
        return along(lambda row: fold(start + row), grid, axis=axis, keepdims=keepdims)
    if np.asarray(where).dtype != bool:
        raise TypeError("where= takes plain Booleans; for constraints, write np.where(mask, x, 0)")
    mask = np.broadcast_to(where, grid.shape)
    return along(
        lambda row, kept: fold([*start, *compress(row, kept)]),
        grid,
        mask,
        axis=axis,
        keepdims=keepdims,
    )


def _indexes(key: Any) -> tuple[Any, ...]:
    return key if isinstance(key, tuple) else (key,)


def _looked_up(grid: Grid, indexes: tuple[Any, ...]) -> Any:
    """`grid[indexes]` where some of those are expressions: an `element` along each such axis."""
    if len(indexes) > grid.ndim or not all(
        isinstance(index, Expression | slice | int | np.integer) for index in indexes
    ):
        raise IndexError("beside a variable, an index has one integer or slice for each axis")
    for axis, index in reversed(list(enumerate(indexes))):
        if isinstance(index, Expression):
            grid = by_row(partial(element, index=index), np.moveaxis(grid, axis, -1))
        else:
            grid = grid[(slice(None),) * axis + (index, ...)]
    return _finished(grid)


def _stored(result: Any, out: Any) -> Any:
    if out is None:
        return _finished(result)
    _writable(out)[...] = result
    return out


def _writable(target: Any) -> Grid:
    if not isinstance(target, np.ndarray) or target.dtype != object:
        raise TypeError(
            "an array of numbers cannot hold variables; for `a += x`, write `a = a + x`"
        )
    return np.asarray(target)


def _finished(result: Any) -> Any:
    """An array of objects as a `VarArray`, or as its only cell if it has no axes."""
    if not isinstance(result, np.ndarray):
        return result
    if result.dtype != object:
        return np.asarray(result)
    return result.view(VarArray) if result.ndim else result.item()
