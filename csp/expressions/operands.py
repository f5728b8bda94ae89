"""Turns the constants and collections that users pass into expressions."""

import reprlib
from collections.abc import Hashable, Iterator
from typing import Any

from csp.engine.errors import ModelError
from csp.expressions.expression import Constant, Expression
from csp.expressions.nesting import flatten, is_nested
from csp.expressions.values import is_numeric, plain


def as_expression(thing: Any) -> Expression:
    if isinstance(thing, Expression):
        return thing
    if type(thing) is not int:
        thing = plain(thing)
        if not isinstance(thing, Hashable) or isinstance(thing, Iterator) or is_nested(thing):
            raise TypeError(f"expected one expression or hashable value, not {reprlib.repr(thing)}")
    return Constant(thing)


def as_number(thing: Any) -> Expression:
    """An expression for a place that takes only integers."""
    expression = as_expression(thing)
    if expression._labels or expression._is_fractional:
        raise not_an_integer(expression)
    return expression


def has_fractions(expression: Expression) -> bool:
    """Whether it is a number that may not be whole."""
    labels = expression._labels
    return all(map(is_numeric, labels)) if labels else expression._is_fractional


def not_an_integer(expression: Expression) -> ModelError:
    if has_fractions(expression):
        return ModelError(
            f"{expression} is not an integer, and only integers can stand here; use a smaller "
            "unit. Fractions go in arithmetic, comparisons and objectives"
        )
    label = min((each for each in expression._labels or () if not is_numeric(each)), key=repr)
    subject = repr(label) if isinstance(expression, Constant) else f"{expression} ({label!r})"
    return ModelError(
        f"{subject} is not an integer or a fraction, so it cannot be ordered or used in "
        "arithmetic; look up a number for it with csp.element, or use csp.predicate"
    )


def expressions(things: Any) -> tuple[Expression, ...]:
    return tuple(map(as_expression, flatten(things)))


def numbers(things: Any) -> tuple[Expression, ...]:
    return tuple(map(as_number, flatten(things, labels=False)))
