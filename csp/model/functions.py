"""Expressions over whole lists: minimum, maximum and counts."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from csp.engine.errors import ModelError
from csp.model.comparison import check_comparable
from csp.model.expression import (
    Expression,
    as_expression,
    expressions,
    numbers,
)
from csp.model.linear import Linear
from csp.model.values import abridged
from csp.propagators.counting import DistinctCount
from csp.propagators.extremum import Extremum

if TYPE_CHECKING:
    from csp.engine.intvar import IntVar
    from csp.model.builder import Builder


class Function(Expression):
    __slots__ = ("arguments",)
    _name = ""

    def __init__(self, arguments: tuple[Expression, ...]) -> None:
        self.arguments = arguments

    def _text(self) -> str:
        return f"{self._name}([{abridged(self.arguments)}])"

    @property
    def _operands(self) -> tuple[Expression, ...]:
        return self.arguments


class Maximum(Function):
    __slots__ = ()
    _name, _sign = "maximum", 1

    def _apply(self, values: list[Any]) -> int:
        return self._sign * max(self._sign * int(value) for value in values)

    def _lower(self, builder: Builder) -> IntVar:
        xs = [builder.number(argument) for argument in self.arguments]
        result = builder.new_var(self._apply([x.min for x in xs]), self._apply([x.max for x in xs]))
        builder.post(Extremum(xs, result, self._sign))
        return result


class Minimum(Maximum):
    __slots__ = ()
    _name, _sign = "minimum", -1


def maximum(*xs: Any) -> Expression:
    """The largest of a list of expressions, or of the arguments."""
    return Maximum(_some(xs, "maximum"))


def minimum(*xs: Any) -> Expression:
    """The smallest of a list of expressions, or of the arguments."""
    return Minimum(_some(xs, "minimum"))


def _some(xs: Any, name: str) -> tuple[Expression, ...]:
    if not (arguments := numbers(xs)):
        raise ModelError(f"an empty list has no {name}")
    return arguments


class Count(Function):
    """The last argument is the value that is counted."""

    __slots__ = ()

    def _text(self) -> str:
        return f"count([{abridged(self.arguments[:-1])}], {self.arguments[-1]})"

    def _apply(self, values: list[Any]) -> int:
        return values[:-1].count(values[-1])

    def _lower(self, builder: Builder) -> IntVar:
        return self._linear(builder).as_var(builder, self)

    def _linear(self, builder: Builder) -> Linear:
        *xs, wanted = builder.vars(self.arguments)
        form = Linear({})
        form.add_atoms([(1, builder.equality(x, wanted)) for x in xs], builder)
        return form


def count(xs: Any, value: Any) -> Expression:
    """How many of `xs` equal `value`, which may be an expression too."""
    members, wanted = expressions(xs), as_expression(value)
    check_comparable(members, wanted)
    return Count((*members, wanted))


class CountDistinct(Function):
    __slots__ = ()
    _name = "count_distinct"

    def _apply(self, values: list[Any]) -> int:
        return len(set(values))

    def _lower(self, builder: Builder) -> IntVar:
        result = builder.new_var(min(1, len(self.arguments)), len(self.arguments))
        builder.post(DistinctCount(builder.vars(self.arguments), result))
        return result


def count_distinct(xs: Any) -> Expression:
    """How many different values `xs` take."""
    return CountDistinct(expressions(xs))
