"""Pairs variables with the values that are hinted for them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from csp.engine.errors import ModelError
from csp.expressions.expression import Expression
from csp.expressions.nesting import as_mapping, is_nested, is_pandas, rows_of
from csp.expressions.values import plain


def paired(variables: Any, values: Any) -> Iterator[tuple[Any, Any]]:
    """Two collections of one shape, item by item. One value serves for a whole collection.

    They go by label where both have labels, and then some variables may be left out.
    """
    if isinstance(variables, Expression) or not is_nested(variables):
        if is_nested(values):
            raise ModelError(f"the hint for {variables} must be one value, not {values!r}")
        yield variables, plain(values)
        return
    if _has_labels(variables) and _has_labels(values):
        pairs = _by_label(variables, values)
    else:
        xs = _items(variables)
        is_several = is_nested(values) or (isinstance(values, tuple) and len(values) == len(xs))
        guesses = _items(values) if is_several else [values] * len(xs)
        if len(xs) != len(guesses):
            raise ModelError(f"a hint has {len(xs)} variables or rows but {len(guesses)} values")
        pairs = list(zip(xs, guesses, strict=True))
    for pair in pairs:
        yield from paired(*pair)


def _by_label(variables: Any, values: Any) -> list[tuple[Any, Any]]:
    xs, guesses = as_mapping(variables), as_mapping(values)
    for label in guesses:
        if label not in xs:
            raise ModelError(f"a hint has a value for {label!r}, but no variable has that label")
    return [(xs[label], guess) for label, guess in guesses.items()]


def _has_labels(things: Any) -> bool:
    return isinstance(things, Mapping) or is_pandas(things)


def _items(things: Any) -> list[Any]:
    if isinstance(things, set | frozenset):
        raise TypeError("a hint depends on the order, which a set does not have; pass a list")
    return list(things.values() if isinstance(things, Mapping) else rows_of(things))
