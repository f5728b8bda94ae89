"""`element`: looking up an entry of a list, a dictionary or a nest of them."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from csp._override import override
from csp.constraints.bases import Aggregate
from csp.engine.atom import Relation
from csp.engine.errors import ModelError
from csp.expressions.comparison import check_comparable
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Constant, Expression, Undefined
from csp.expressions.flattener import Flattener
from csp.expressions.limits import limited
from csp.expressions.nesting import by_label, is_nested
from csp.expressions.operands import as_expression, as_number
from csp.expressions.scaling import Scaled, numerator
from csp.expressions.values import NO_LABELS, abridged, are_integers, as_integer, as_list
from csp.flat.flat_var import FlatVar
from csp.flat.images import reachable
from csp.flat.items import Linear

Path = tuple[Any, ...]


class ArrayElement(Aggregate):
    """The last argument is the index."""

    __slots__ = ("_labels", "is_boolean")
    _name = "element"

    def __init__(self, array: Sequence[Expression], index: Expression) -> None:
        super().__init__((*array, index))
        distinct = _distinct(array).values()
        known = {entry._labels for entry in distinct}
        union = NO_LABELS.union(*filter(None, known))
        self._labels: frozenset[Hashable] | None = None if None in known else union
        self.is_boolean = bool(array) and all(entry._is_boolean() for entry in distinct)

    @override
    def _is_boolean(self) -> bool:
        return self.is_boolean

    @override
    def _text(self) -> str:
        return f"element([{abridged(self.arguments[:-1])}], {self.arguments[-1]})"

    @override
    def _requirements(self) -> Iterable[Constraint]:
        yield self.arguments[-1].is_in(range(len(self.arguments) - 1))

    @override
    def _apply(self, values: list[Any]) -> Any:
        if not 0 <= values[-1] < len(values) - 1:
            raise Undefined
        return values[int(values[-1])]

    @override
    def _flatten(self, flat: Flattener) -> FlatVar:
        *array, place = self.arguments
        if not array:
            return flat.program.constant(0)
        index = flat.number(place)
        first, last = reachable(index, len(array))
        if first == last:
            return flat.integer(array[first])
        if (found := _in_matrix(flat, array, index)) is not None:
            return found
        distinct = _distinct(array)
        xs = dict(zip(distinct, flat.integers(distinct.values()), strict=True))
        flat.spend(len(array) >> 5)
        return flat.program.function("element", [*map(xs.__getitem__, map(id, array)), index])

    def _numerator(self, denominator: int) -> Expression:
        """Rows stay look-ups even if they hold only integers, so that a matrix is still one."""
        *array, place = self.arguments
        scaled = [
            x._numerator(denominator) if isinstance(x, ArrayElement) else numerator(x, denominator)
            for x in array
        ]
        return ArrayElement(scaled, place)


def _distinct(array: Sequence[Expression]) -> dict[int, Expression]:
    """The entries by their identity. A long table of numbers often has only a few."""
    return dict(zip(map(id, array), array, strict=True))


def _in_matrix(flat: Flattener, rows: list[Expression], row: FlatVar) -> FlatVar | None:
    """One look-up in a matrix, if the rows are all look-ups by the same column; else None."""
    if not isinstance(rows[0], ArrayElement):
        return None
    lookups = [each.arguments for each in rows if isinstance(each, ArrayElement)]
    if len(lookups) != len(rows):
        return None
    width, place = len(lookups[0]) - 1, lookups[0][-1]
    if any(len(each) != width + 1 or each[-1] is not place for each in lookups):
        return None
    program, column = flat.program, flat.number(place)
    if min(row.least(), column.least()) < 0 or row.most() >= len(rows) or column.most() >= width:
        return None
    index = program.new_var(0, len(rows) * width - 1)
    equation = Linear([width, 1, -1], [row, column, index], Relation.EQ, 0)
    equation.wants_holes = True
    program.add(equation)
    entries = flat.integers(entry for each in lookups for entry in each[:-1])
    return program.function("element", [*entries, index])


class PlaceAmong(Aggregate):
    """The place of an expression's value among some keys, or -1."""

    __slots__ = ("keys",)

    def __init__(self, keys: Sequence[Hashable], key: Expression) -> None:
        super().__init__((key,))
        self.keys = {each: place for place, each in enumerate(keys)}
        # Spare keys alone or missing keys alone are harmless. Both at once suggest a misspelling.
        if (labels := key._labels) and not labels.issubset(self.keys):
            for each in keys:
                check_comparable([key], Constant(each))

    @override
    def _text(self) -> str:
        return f"[{abridged(list(self.keys), show=repr)}].index({self.arguments[0]})"

    @override
    def _apply(self, values: list[Any]) -> int:
        return self.keys.get(values[0], -1)

    @override
    def _flatten(self, flat: Flattener) -> FlatVar:
        key, program = flat.integer(self.arguments[0]), flat.program
        places = {flat.codes.encode(each): place for each, place in self.keys.items()}
        if key.is_fixed():
            return program.constant(places.get(key.least(), -1))
        places = {code: place for code, place in places.items() if key.contains(code)}
        place = flat.listed([-1, *places.values()])
        for code, position in places.items():
            flat.spend(1)
            is_chosen = program.reified(Linear([1], [place], Relation.EQ, position))
            matches = program.reified(Linear([1], [key], Relation.EQ, code))
            program.add(Linear([1, -1], [matches, is_chosen], Relation.EQ, 0))
        return place

    @override
    def _fingerprint(self) -> Sequence[object]:
        return "position", tuple(self.keys.items()), *self.arguments


def element(array: Any, index: Any) -> Expression:
    """`array[index]`, for an index that is an expression. Outside the array it is undefined.

    A dictionary is looked up by its keys, which may be labels. Nested lists, dictionaries and
    arrays take a tuple of indexes, as does a dictionary whose keys are tuples.
    """
    array = _labelled(array, index)
    if isinstance(index, tuple | list) and index:
        is_key = isinstance(array, Mapping) and not is_nested(index) and index in array
        if not is_key:
            return _at_path(array, index)
    entries = _entries(array)
    place = PlaceAmong(list(array), as_expression(index)) if isinstance(array, Mapping) else index
    if are_integers(entries):  # equal numbers share one expression
        constants = {value: Constant(value) for value in set(entries)}
        return ArrayElement(list(map(constants.__getitem__, entries)), as_number(place))
    if any(map(is_nested, entries)):
        raise ModelError(
            "element needs one index for each dimension: element(matrix, (row, column))"
        )
    members = list(map(as_expression, entries))
    if any(each._is_fractional for each in members):
        scaled = Scaled(members)
        return scaled.restored(ArrayElement(scaled.numerators, as_number(place)))
    return ArrayElement(members, as_number(place))


def _labelled(array: Any, index: Any) -> Any:
    found = by_label(array)
    if isinstance(found, Mapping) and found and isinstance(index, Expression):
        has_numbers = any(as_integer(label) is not None for label in found)
        if index._labels == NO_LABELS and not has_numbers:
            raise ModelError(
                f"a {type(array).__name__} is looked up by its labels, but {index} is a number; "
                "pass a list of its values to go by position"
            )
    return found


def _at_path(array: Any, indexes: Sequence[Any]) -> Expression:
    """One lookup among all the entries, so that a short row is undefined only if it is chosen."""
    entries = dict(_by_path(array, len(indexes)))
    axes = [list(dict.fromkeys(path[axis] for path in entries)) for axis in range(len(indexes))]
    if entries and len(entries) == math.prod(map(len, axes)):
        return as_expression(_row_by_row(entries, axes, indexes, ()))
    place: Expression = Constant(0)
    places = dict.fromkeys(entries, 0)
    for axis, index in enumerate(indexes):
        keys = PlaceAmong(axes[axis], as_expression(index))
        width = len(keys.keys) + 1  # so that an index that is no key falls into a gap
        place = place * width + keys
        places = {path: at * width + keys.keys[path[axis]] for path, at in places.items()}
    return element({places[path]: entry for path, entry in entries.items()}, place)


def _row_by_row(
    entries: Mapping[Path, Any], axes: list[list[Any]], indexes: Sequence[Any], prefix: Path
) -> Any:
    """Nested look-ups, for an array without gaps. They prune more than a single one does."""
    if len(prefix) == len(axes):
        return entries[prefix]
    keys = axes[len(prefix)]
    rows = {key: _row_by_row(entries, axes, indexes, (*prefix, key)) for key in keys}
    is_list = keys == list(range(len(keys)))
    return element(list(rows.values()) if is_list else rows, indexes[len(prefix)])


def _by_path(array: Any, depth: int) -> Iterator[tuple[Path, Any]]:
    entries = _entries(array := by_label(array))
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
    return as_list(limited(array.values() if isinstance(array, Mapping) else array, "entries"))
