"""Data that comes for each task or place, or for each pair: by position, by key or by label."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from math import ceil, inf
from numbers import Number
from typing import TYPE_CHECKING, Any

from csp.constraints.bases import check_ordered
from csp.engine.errors import ModelError
from csp.expressions.expression import Expression
from csp.expressions.nesting import by_label, is_pandas
from csp.expressions.values import abridged, as_integer, as_list, plain
from csp.lowering.ranges import check_range

if TYPE_CHECKING:
    from fractions import Fraction

# The keys of the tasks or places. If those came as a list, the keys are a `range`, and any other
# list must be just as long.
Keys = Sequence[Hashable]
Matrix = tuple[tuple[Any, ...], ...]


def is_collection(thing: Any) -> bool:
    return isinstance(plain(thing), Iterable) and not isinstance(thing, str | bytes)


def as_table(given: Any, what: str) -> Mapping[Hashable, Any] | list[Any]:
    check_ordered(given, what)
    if not is_collection(given):
        raise TypeError(f"{what} must be a list or a dictionary, not {given!r}")
    table = by_label(given)
    return table if isinstance(table, Mapping) else as_list(table)


def in_place_order(given: Any) -> Any:
    """A list for a dictionary or `Series` whose keys are 0, 1, ... in any order."""
    table = by_label(given) if is_pandas(given) and given.index.is_unique else given
    if isinstance(table, Mapping) and set(table) == set(range(len(table))):
        return [table[place] for place in range(len(table))]
    return given


def positions(keys: Keys, size: int) -> Sequence[Any] | None:
    """Each key's position in a list of `size` entries, or None if the sizes do not fit.

    Keys that are all valid indexes are their own positions. Other keys take the entries in order.
    """
    if not isinstance(keys, range) and all(type(key) is int and 0 <= key < size for key in keys):
        return keys
    return range(size) if size == len(keys) else None


def _entry(table: Mapping[Hashable, Any], key: Hashable) -> Any:
    """Unlike `get`, this heeds the default of a `defaultdict` or a `Counter`."""
    try:
        return table[key]
    except KeyError:
        return None


def for_each(given: Any, keys: Keys, what: str) -> list[Any]:
    """An entry for each key. One that a dictionary lacks is None."""
    table = as_table(given, what)
    if isinstance(table, Mapping):
        return [_entry(table, key) for key in keys]
    if (found := positions(keys, len(table))) is None:
        raise ModelError(
            f"{what} has {len(table)} entries, but there are {len(keys)} to look up: "
            f"{abridged(keys, show=repr)}"
        )
    return [table[position] for position in found]


def for_each_pair(
    given: Any, keys: Keys, what: str, unread: Callable[[int], Iterable[int]] = lambda i: ()
) -> Matrix:
    """An entry for each pair of keys, from rows, a dictionary by pair or a function of two keys.

    The diagonal and the `unread` places of each row count as 0, and a function is not asked there.
    """
    if type(given).__name__ == "ndarray" and given.dtype == float:
        given = given.tolist()  # far quicker than `plain` for each entry
    table: Any = given if callable(given) else as_table(given, what)
    is_by_pair = isinstance(table, Mapping) and not any(map(is_collection, table.values()))
    rows = [] if callable(table) or is_by_pair else for_each(table, keys, what)
    places: dict[int, Sequence[Any] | None] = {}  # of the keys, in a row of each length
    matrix = []
    for i, key in enumerate(keys):
        skipped = {i, *unread(i)}
        if callable(table):
            row = [0 if j in skipped else table(key, other) for j, other in enumerate(keys)]
        elif is_by_pair:
            row = [0 if j in skipped else _entry(table, (key, to)) for j, to in enumerate(keys)]
        elif rows[i] is None:
            row = [None] * len(keys)
        else:
            row = _row(as_table(rows[i], f"a row of {what}"), keys, places, f"a row of {what}")
        for j in skipped:
            row[j] = 0
        if not {int, float}.issuperset(map(type, row)):
            row = list(map(plain, row))
            for other, _ in filter(lambda pair: pair[1] is None, zip(keys, row, strict=True)):
                advice = "; labels need variables or tasks in a dictionary" * isinstance(
                    keys, range
                )
                raise ModelError(f"{what} has no entry from {key!r} to {other!r}{advice}")
        matrix.append(tuple(row))
    return tuple(matrix)


def _row(table: Any, keys: Keys, places: dict[int, Sequence[Any] | None], what: str) -> list[Any]:
    """Like `for_each`, but it works out the keys' places only once for all the rows."""
    if isinstance(table, list):
        if len(table) not in places:
            places[len(table)] = positions(keys, len(table))
        if (found := places[len(table)]) is not None:
            return list(map(table.__getitem__, found))
    return for_each(table, keys, what)


def amount(value: Any, what: str, *, is_signed: bool = False) -> int | Fraction:
    """A constant time or load, checked and made an exact number."""
    if isinstance(value, Expression):
        raise ModelError(f"{what} must be constants, not the expression {value}")
    number: int | Fraction | None = as_integer(value)
    if number is None:
        from csp.expressions.rationals import exact

        if not isinstance(value, Number) or value != value or abs(value) == inf:  # type: ignore[arg-type]
            raise ModelError(f"{what} must be finite numbers, not {value!r}")
        number = exact(value)
    if number < 0 and not is_signed:
        raise ModelError(f"{what} cannot be negative: {value}")
    check_range(ceil(number), ceil(number), f"one of the {what}")
    return number
