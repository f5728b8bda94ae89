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
from csp.expressions.values import abridged, as_integer, plain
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
    return table if isinstance(table, Mapping) else list(table)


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
    given: Any, keys: Keys, what: str, is_needed: Callable[[int, int], bool] = lambda i, j: True
) -> Matrix:
    """An entry for each pair of keys, from rows, a dictionary by pair or a function of two keys.

    The diagonal and the entries that are not needed are never read, and count as 0.
    """
    rows: list[Any] = []
    table: Any = given if callable(given) else as_table(given, what)
    is_by_pair = isinstance(table, Mapping) and not any(map(is_collection, table.values()))
    if not callable(table) and not is_by_pair:
        rows = [
            [None] * len(keys) if row is None else for_each(row, keys, f"a row of {what}")
            for row in for_each(table, keys, what)
        ]

    def entry(i: int, j: int) -> Any:
        pair = keys[i], keys[j]
        found = rows[i][j] if rows else _entry(table, pair) if is_by_pair else table(*pair)
        if found is None:
            advice = "; labels need variables or tasks in a dictionary" * isinstance(keys, range)
            raise ModelError(f"{what} has no entry from {pair[0]!r} to {pair[1]!r}{advice}")
        return plain(found)

    places = range(len(keys))
    return tuple(
        tuple(entry(i, j) if i != j and is_needed(i, j) else 0 for j in places) for i in places
    )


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
