"""Expressions over whole lists: minimum, maximum, element and counts."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from csp.engine.atom import Atom, Relation
from csp.engine.errors import ModelError
from csp.model.comparison import check_comparable
from csp.model.constraint import Constraint
from csp.model.expression import (
    Constant,
    Expression,
    Lookup,
    Undefined,
    as_expression,
    as_number,
    expressions,
    is_nested,
    numbers,
)
from csp.model.linear import Linear
from csp.model.values import NO_LABELS, abridged
from csp.propagators.counting import DistinctCount
from csp.propagators.element import ConstantElement, Element
from csp.propagators.extremum import Extremum
from csp.propagators.shifted import Shifted

if TYPE_CHECKING:
    from csp.engine.intvar import IntVar
    from csp.model.builder import Builder


class Function(Expression):
    __slots__ = ("arguments",)
    _name = ""

    def __init__(self, arguments: tuple[Expression, ...]) -> None:
        self.arguments = arguments

    def __repr__(self) -> str:
        return f"{self._name}([{abridged(self.arguments)}])"

    @property
    def _operands(self) -> tuple[Expression, ...]:
        return self.arguments

    def _evaluate(self, lookup: Lookup) -> Any:
        return self._apply([argument._evaluate(lookup) for argument in self.arguments])

    def _apply(self, values: list[Any]) -> Any:
        raise NotImplementedError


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


class ArrayElement(Function):
    """The last argument is the index."""

    __slots__ = ("_labels",)

    def __init__(self, array: Sequence[Expression], index: Expression) -> None:
        super().__init__((*array, index))
        known = {entry._labels for entry in array}
        union = NO_LABELS.union(*filter(None, known))
        self._labels: frozenset[Hashable] | None = None if None in known else union

    def __repr__(self) -> str:
        return f"element([{abridged(self.arguments[:-1])}], {self.arguments[-1]})"

    def _requirements(self) -> Iterable[Constraint]:
        yield self.arguments[-1].is_in(range(len(self.arguments) - 1))

    def _apply(self, values: list[Any]) -> Any:
        if not 0 <= values[-1] < len(values) - 1:
            raise Undefined
        return values[int(values[-1])]

    def _lower(self, builder: Builder) -> IntVar:
        *array, place = self.arguments
        if not array:
            return builder.constant(0)
        index = builder.shifted(as_number(place))
        if index.min() < 0 or index.max() >= len(array):
            index = Shifted(builder.var(minimum(maximum(place, 0), len(array) - 1)), 0)
        if index.var.is_fixed():
            return builder.var(array[index.min()])
        if all(isinstance(entry, Constant) for entry in array):
            codes = [builder.code(entry.value) for entry in array if isinstance(entry, Constant)]
            result = builder.store.new_listed_var(sorted(set(codes)))
            builder.post(ConstantElement(codes, index, result))
        else:
            xs = [builder.var(entry) for entry in array]
            result = builder.new_var(min(x.min for x in xs), max(x.max for x in xs))
            builder.post(Element(xs, index, result))
        return result


class Position(Function):
    """The place of an expression's value among some keys, or -1."""

    __slots__ = ("keys",)

    def __init__(self, keys: Sequence[Hashable], key: Expression) -> None:
        super().__init__((key,))
        self.keys = {each: place for place, each in enumerate(keys)}

    def __repr__(self) -> str:
        return f"[{abridged(list(map(repr, self.keys)))}].index({self.arguments[0]})"

    def _apply(self, values: list[Any]) -> int:
        return self.keys.get(values[0], -1)

    def _lower(self, builder: Builder) -> IntVar:
        key, place = builder.var(self.arguments[0]), builder.new_var(-1, len(self.keys) - 1)
        for each, position in self.keys.items():
            matches = Atom(key, Relation.EQ, builder.code(each))
            builder.equate(matches, Atom(place, Relation.EQ, position))
        return place


def element(array: Any, index: Any) -> Expression:
    """`array[index]`, for an index that is an expression. Outside the array it is undefined.

    A dictionary is looked up by its keys, which may be labels. Nested lists, dictionaries and
    arrays take a tuple of indexes.
    """
    if isinstance(index, tuple | list) and is_nested(index):
        first, *rest = index
        rows = _entries(array)
        if rest:
            rows = [element(row, rest) for row in rows]
        keyed = dict(zip(array, rows, strict=True)) if isinstance(array, Mapping) else rows
        return element(keyed, first)
    entries = _entries(array)
    if any(map(is_nested, entries)):
        raise ModelError(
            "element needs one index for each dimension: element(matrix, (row, column))"
        )
    place = Position(list(array), as_expression(index)) if isinstance(array, Mapping) else index
    return ArrayElement([as_expression(entry) for entry in entries], as_number(place))


def _entries(array: Any) -> list[Any]:
    if isinstance(array, set | frozenset) or not isinstance(array, Iterable):
        raise TypeError(f"element takes a list or a dictionary, and then an index, not {array!r}")
    return list(array.values() if isinstance(array, Mapping) else array)


class Count(Function):
    """The last argument is the value that is counted."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"count([{abridged(self.arguments[:-1])}], {self.arguments[-1]})"

    def _apply(self, values: list[Any]) -> int:
        return values[:-1].count(values[-1])

    def _lower(self, builder: Builder) -> IntVar:
        return self._linear(builder).as_var(builder, self)

    def _linear(self, builder: Builder) -> Linear:
        *xs, wanted = builder.vars(self.arguments)
        form = Linear({})
        for x in xs:
            form.add_atom(1, builder.equality(x, wanted), builder)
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
