"""Pairs soft constraints with their weights."""

from typing import Any

from csp.engine.errors import ModelError
from csp.expressions.constraint import Constraint
from csp.expressions.nesting import aligned, entries_of, flatten, is_nested, is_pandas, is_var_array
from csp.expressions.sums import as_sum
from csp.expressions.truths import as_constraints
from csp.expressions.values import is_numeric


def weighted(constraints: Any, weights: Any) -> list[tuple[Any, Constraint]]:
    """Each constraint with its weight. One weight serves for a whole collection.

    Several weights are matched by label if both sides have labels, by NumPy's broadcasting if the
    constraints are an array, and otherwise row by row.
    """
    if isinstance(weights, int) or not (is_nested(weights) or isinstance(weights, tuple)):
        weight = _checked(weights)
        return [(weight, each) for each in as_constraints([constraints])]
    if not is_nested(constraints):
        raise ModelError(f"{constraints} is one constraint, so it takes one weight")
    if isinstance(weights, set | frozenset) or isinstance(constraints, set | frozenset):
        raise TypeError("weights go by order, which a set does not have; pass a list")
    if is_var_array(constraints):
        constraints, weights = constraints.flat, _broadcast(weights, constraints.shape)
    elif is_pandas(constraints) and is_pandas(weights):
        constraints, weights = flatten(constraints), flatten(aligned(weights, constraints))
    shares = list(entries_of(aligned(weights, constraints)))
    count, pairs = 0, []
    for count, row in enumerate(entries_of(constraints), 1):
        if count <= len(shares):
            pairs += weighted(row, shares[count - 1])
    if count != len(shares):
        raise ModelError(f"prefer has {count} constraints or rows, but {len(shares)} weights")
    return pairs


def _broadcast(weights: Any, shape: tuple[int, ...]) -> Any:
    import numpy as np

    from csp.arrays.grids import as_grid

    grid = as_grid(list(entries_of(weights)))
    try:
        return np.broadcast_to(grid, shape).flat
    except ValueError:
        raise ModelError(
            f"prefer has constraints of shape {shape}, but weights of shape {grid.shape}"
        ) from None


def _checked(weight: Any) -> Any:
    if type(weight) is int and weight >= 0:
        return weight
    if not (hasattr(weight, "denominator") or is_numeric(weight)):
        raise TypeError(f"weight must be an integer or a fraction, not {weight!r}")
    if (penalty := as_sum(weight)).constant < 0:
        raise ValueError(f"weight must be at least 0, not {weight}")
    return weight if penalty._is_fractional else penalty.constant
