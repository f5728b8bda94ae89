"""Replacements for those of NumPy's functions that would ask for values or depend on a dtype."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from csp.arrays import cell_operations as operations
from csp.arrays.booleans import are_bool, is_bit
from csp.arrays.grids import Grid, along, as_grid, by_cell
from csp.expressions.operands import as_expression


def where(condition: Any, *sides: Any) -> Grid:
    if len(sides) != 2:
        raise TypeError("a condition alone has no truth value to select by")
    grids = list(map(as_grid, sides))
    chosen = by_cell(operations.either, as_grid(condition), *grids)
    is_promoted = are_bool(chosen.flat) and not all(are_bool(side.flat) for side in grids)
    return by_cell(operations.as_int, chosen) if is_promoted else chosen


def count_nonzero(a: Any, axis: Any = None, *, keepdims: bool = False) -> Grid:
    truths = by_cell(operations.is_nonzero, as_grid(a))
    return along(operations.total, truths, axis=axis, keepdims=keepdims)


def isin(
    element: Any, test_elements: Any, assume_unique: Any = None, invert: Any = False, **_: Any
) -> Grid:
    values = as_grid(test_elements).ravel().tolist()
    found = by_cell(lambda cell: as_expression(cell).is_in(values), as_grid(element))
    return by_cell(operator.invert, found) if invert else found


def diff(a: Any, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Grid:
    """Of numbers, it gives by how much they change, and of Booleans only whether they do."""
    if n < 0:
        raise ValueError(f"np.diff takes an order of at least 0, not {n}")
    if n == 0:
        return as_grid(a)
    edge = list(np.shape(a))
    edge[axis] = 1
    parts = [as_grid(part) for part in (prepend, a, append) if part is not None]
    cells = np.concatenate([x if x.ndim else np.broadcast_to(x, edge) for x in parts], axis)
    step = operations.differs if are_bool(cells.flat) else operator.sub
    cells = np.moveaxis(cells, axis, 0)
    for _ in range(n):
        cells = by_cell(step, cells[1:], cells[:-1])
    return np.moveaxis(cells, 0, axis)


def keep_boolean(filled: Any) -> None:
    """Make truth values of the zeros and ones that were put into an array of Booleans."""
    cells = np.asarray(filled)
    if cells.dtype == object and cells.flags.writeable:
        cells[...] = by_cell(lambda cell: bool(cell) if is_bit(cell) else cell, cells)


REPLACED: dict[Any, Callable[..., Grid]] = {
    np.where: where,
    np.count_nonzero: count_nonzero,
    np.isin: isin,
    np.diff: diff,
}
# These put constants among the cells of their first argument, and keep its dtype.
FILLING = {np.pad, np.triu, np.tril, np.diag, np.diagflat, np.insert, np.fill_diagonal, np.put}
FILLING |= {np.zeros_like, np.ones_like, np.full_like, np.place, np.putmask, np.copyto}
