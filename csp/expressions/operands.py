"""From what users pass, nested at will, to expressions."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Any

from csp.engine.errors import ModelError
from csp.expressions.expression import Constant, Expression
from csp.expressions.nesting import flatten, is_nested
from csp.expressions.values import plain


def as_expression(thing: Any) -> Expression:
    if isinstance(thing, Expression):
        return thing
    if type(thing) is not int:
        thing = plain(thing)
        if not isinstance(thing, Hashable) or isinstance(thing, Iterator) or is_nested(thing):
            raise TypeError(f"expected one expression or hashable value, not {thing!r}")
    return Constant(thing)


def as_number(thing: Any) -> Expression:
    """An expression for use in arithmetic or in an ordering."""
    expression = as_expression(thing)
    if expression._labels:
        label = min(expression._labels, key=repr)
        subject = repr(label) if isinstance(expression, Constant) else f"{expression} ({label!r})"
        raise ModelError(
            f"{subject} is not an integer, so it cannot be ordered or used in arithmetic; "
            "scale fractions to integers, or use csp.predicate"
        )
    return expression


def expressions(things: Any) -> tuple[Expression, ...]:
    return tuple(map(as_expression, flatten(things)))


def numbers(things: Any) -> tuple[Expression, ...]:
    return tuple(map(as_number, flatten(things, labels=False)))
