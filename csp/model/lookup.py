"""`element`: looking up an entry of a list, a dictionary or a nest of them."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from csp.engine.atom import Atom, Relation
from csp.engine.errors import ModelError
from csp.model.comparison import check_comparable
from csp.model.constraint import Constraint
from csp.model.expression import (
    Constant,
    Expression,
    Undefined,
    as_expression,
    as_number,
    is_nested,
)
from csp.model.functions import Function, maximum, minimum
from csp.model.values import NO_LABELS, abridged
from csp.propagators.lookup import ConstantElement, Element
from csp.propagators.shifted import Shifted

if TYPE_CHECKING:
    from csp.engine.intvar import IntVar
    from csp.model.builder import Builder

Path = tuple[Any, ...]


class ArrayElement(Function):
    """The last argument is the index."""

    __slots__ = ("_labels",)

    def __init__(self, array: Sequence[Expression], index: Expression) -> None:
        super().__init__((*array, index))
        known = {entry._labels for entry in array}
        union = NO_LABELS.union(*filter(None, known))
        self._labels: frozenset[Hashable] | None = None if None in known else union

    def _text(self) -> str:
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
            builder.post(ConstantElement(codes, index, result, True))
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
        # Spare keys are harmless and so are missing ones, but one of each is a misspelling.
        if (labels := key._labels) and not labels.issubset(self.keys):
            for each in keys:
                check_comparable([key], Constant(each))

    def _text(self) -> str:
        return f"[{abridged(list(self.keys), show=repr)}].index({self.arguments[0]})"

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
    arrays take a tuple of indexes, as does a dictionary whose keys are tuples.
    """
    if isinstance(index, tuple | list) and index:
        is_key = isinstance(array, Mapping) and not is_nested(index) and index in array
        if not is_key:
            return _at_path(array, index)
    entries = _entries(array)
    if any(map(is_nested, entries)):
        raise ModelError(
            "element needs one index for each dimension: element(matrix, (row, column))"
        )
    place = Position(list(array), as_expression(index)) if isinstance(array, Mapping) else index
    return ArrayElement([as_expression(entry) for entry in entries], as_number(place))


def _at_path(array: Any, indexes: Sequence[Any]) -> Expression:
    """One lookup among all the entries, so that a short row is undefined only if it is chosen."""
    entries = dict(_by_path(array, len(indexes)))
    axes = [list(dict.fromkeys(path[axis] for path in entries)) for axis in range(len(indexes))]
    if entries and len(entries) == math.prod(map(len, axes)):
        return as_expression(_row_by_row(entries, axes, indexes, ()))
    place: Expression = Constant(0)
    places = dict.fromkeys(entries, 0)
    for axis, index in enumerate(indexes):
        keys = Position(axes[axis], as_expression(index))
        width = len(keys.keys) + 1  # so that an index that is no key falls into a gap
        place = place * width + keys
        places = {path: at * width + keys.keys[path[axis]] for path, at in places.items()}
    return element({places[path]: entry for path, entry in entries.items()}, place)


def _row_by_row(
    entries: Mapping[Path, Any], axes: list[list[Any]], indexes: Sequence[Any], prefix: Path
) -> Any:
    """For an array without gaps. It prunes more than one lookup does."""
    if len(prefix) == len(axes):
        return entries[prefix]
    keys = axes[len(prefix)]
    rows = {key: _row_by_row(entries, axes, indexes, (*prefix, key)) for key in keys}
    is_list = keys == list(range(len(keys)))
    return element(list(rows.values()) if is_list else rows, indexes[len(prefix)])


def _by_path(array: Any, depth: int) -> Iterator[tuple[Path, Any]]:
    entries = _entries(array)
    keys = array if isinstance(array, Mapping) else range(len(entries))
    for key, entry in zip(keys, entries, strict=True):
        if depth == 1:
            yield (key,), entry
        elif isinstance(key, tuple) and len(key) == depth and not is_nested(entry):
            yield key, entry
        else:
            yield from (((key, *path), leaf) for path, leaf in _by_path(entry, depth - 1))


def _entries(array: Any) -> list[Any]:
    if isinstance(array, set | frozenset) or not isinstance(array, Iterable):
        raise TypeError(f"element takes a list or a dictionary, and then an index, not {array!r}")
    return list(array.values() if isinstance(array, Mapping) else array)
