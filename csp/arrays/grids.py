"""Loops over NumPy arrays of Python objects: by cell, by row, and back to numbers."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from csp._collector import collector_paused
from csp.engine.errors import ModelError
from csp.expressions.expression import Expression
from csp.expressions.values import Widened, is_data_frame

Grid = NDArray[np.object_]


def as_grid(thing: Any) -> Grid:
    """Anything that NumPy takes for an array, holding Python's own numbers: those never wrap."""
    if isinstance(thing, Expression):
        return packed([thing], ())
    if is_data_frame(thing) and thing.shape[1]:  # each column has a type of its own
        return np.stack([as_grid(column) for _, column in thing.items()], axis=1)
    if hasattr(thing, "recordmask"):
        raise TypeError("a masked array would lose its mask here; pass its `.filled(0)`")
    return np.asarray(as_printed(thing), dtype=object)


def as_printed(thing: Any) -> Any:
    """Short floats count as the decimals that they print as, which widening would change."""
    if str(getattr(thing, "dtype", "")).lower() in ("float16", "float32"):
        return np.asarray(thing).astype(str).astype(float)
    return thing


def packed(cells: list[Any], shape: tuple[int, ...]) -> Grid:
    """Unlike `np.array`, it never looks inside a cell, which may be a tuple."""
    return np.fromiter(cells, dtype=object, count=len(cells)).reshape(shape)


@collector_paused()
def by_cell(function: Callable[..., Any], *grids: Grid) -> Grid:
    """`function` of each cell, with NumPy's broadcasting."""
    spread = np.broadcast_arrays(*grids)
    return packed(list(map(function, *(each.flat for each in spread))), spread[0].shape)


@collector_paused()
def by_row(function: Callable[..., Any], *grids: Grid) -> Grid:
    """`function` of each list along the last axis, with broadcasting along the others."""
    spread = np.broadcast_arrays(*grids)
    shape = spread[0].shape[:-1]
    rows = ([each[place].tolist() for each in spread] for place in np.ndindex(shape))
    return packed([function(*lists) for lists in rows], shape)


def along(function: Callable[..., Any], *grids: Grid, axis: Any, keepdims: bool = False) -> Grid:
    """A reduction over an axis, a tuple of them, or with None all."""
    shape = grids[0].shape
    axes = list(range(len(shape))) if axis is None else np.atleast_1d(axis).tolist()
    moved = [np.moveaxis(each, axes, range(-len(axes), 0)) for each in grids]
    kept, length = moved[0].shape[: len(shape) - len(axes)], math.prod(shape[a] for a in axes)
    result = by_row(function, *(each.reshape(*kept, length) for each in moved))
    return np.expand_dims(result, tuple(axes)) if keepdims else result


def matrix_product(inner: Callable[..., Any], left: Grid, right: Grid) -> Grid:
    """NumPy's `@`, given the inner product of two lists."""
    if not (left.ndim and right.ndim) or left.shape[-1] != right.shape[-min(2, right.ndim)]:
        raise ModelError(f"the shapes {left.shape} and {right.shape} do not fit for `@`")
    if right.ndim > 1:
        right = np.swapaxes(right, -1, -2)
        if left.ndim > 1:
            left, right = left[..., :, None, :], right[..., None, :, :]
    return by_row(inner, left, right)


def narrowed(values: Grid) -> NDArray[Any]:
    """With the type that fits all the values. Labels and exact fractions stay objects."""
    cells: list[Any] = values.ravel().tolist()
    kinds = {float if kind is Widened else kind for kind in set(map(type, cells))}
    if kinds == {bool}:
        return values.astype(bool)
    if kinds <= {bool, int} and all(abs(value) < 2**63 for value in cells):
        return values.astype(np.int64)
    if float in kinds and kinds <= {int, float} and all(float(value) == value for value in cells):
        return values.astype(float)
    return values
