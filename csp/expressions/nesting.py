"""The collections that users pass: nested lists, dictionaries, arrays and pandas objects."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any

from csp.engine.errors import ModelError
from csp.expressions.expression import Expression
from csp.expressions.limits import MOST_DEPTH, MOST_SHAPED_DEPTH, limited, too_deep
from csp.expressions.values import abridged, is_data_frame, plain


def is_nested(thing: Any, depth: int = 0) -> bool:
    """Whether `thing` is a collection of operands. A tuple of constants is one label."""
    if isinstance(thing, Expression | int | str | bytes):
        return False
    if isinstance(thing, tuple | frozenset):
        if depth > MOST_SHAPED_DEPTH:
            raise too_deep()
        return any(isinstance(item, Expression) or is_nested(item, depth + 1) for item in thing)
    if isinstance(thing, Hashable) and not isinstance(thing, range | Iterator):
        return type(thing).__name__ == "dict_values"
    return isinstance(plain(thing), Iterable)


def flatten(things: Any, *, labels: bool = True) -> Iterator[Any]:
    """The items of nested lists, tuples, generators, arrays and dictionaries' values.

    Where there may be `labels`, an inner tuple of constants is one item.
    """
    path = [_items(things)]
    while path:
        for thing in path[-1]:
            if isinstance(thing, Expression):
                yield thing
            elif is_nested(thing) or (not labels and isinstance(thing, tuple)):
                if len(path) > MOST_DEPTH:
                    raise too_deep()
                path.append(_items(thing))
                break
            else:
                yield thing
        else:
            path.pop()


def _items(things: Any) -> Iterator[Any]:
    if type(things) is tuple or type(things) is list:
        return iter(things)
    if isinstance(things, Expression | str | bytes) or not isinstance(plain(things), Iterable):
        return iter([things])
    return iter(limited(entries_of(things), "items in one collection"))


def entries_of(things: Any) -> Iterable[Any]:
    """The outermost items of a collection: of a dictionary its values, of a table its rows."""
    entries: Iterable[Any] = things.values() if isinstance(things, Mapping) else rows_of(things)
    return entries


def has_labels(things: Any) -> bool:
    """Whether its entries go by label, as those of a dictionary or a pandas object do."""
    return isinstance(things, Mapping) or is_pandas(things)


def is_pandas(thing: Any) -> bool:
    """Whether it is a `Series` or a `DataFrame`, told without importing pandas."""
    return hasattr(thing, "iloc")


def is_var_array(thing: Any) -> bool:
    """Whether it is a `VarArray`, told without importing NumPy."""
    return hasattr(type(thing), "_evaluated")


def rows_of(things: Any, *, columns: Any = None) -> Any:
    """A pandas `DataFrame` as a list of rows, since a loop over it would give its column labels.

    Its columns are `aligned` with `columns`.
    """
    if is_pandas(things):
        things = _as_printed(things)
    if not is_data_frame(things):
        return things
    import pandas as pd

    places = aligned(pd.Series(range(things.shape[1]), things.columns), columns)
    return things.iloc[:, list(places)].to_numpy(dtype=object).tolist()


def _as_printed(things: Any) -> Any:
    """The same pandas object, with each float32 or float16 `Widened` to keep how it prints."""
    types = things.dtypes if is_data_frame(things) else [things.dtype]
    if not any(str(each).lower() in ("float16", "float32") for each in types):
        return things
    if is_data_frame(things):
        return things.apply(_as_printed)
    return things._constructor(list(map(plain, things.array)), things.index, dtype=object)


def by_label(things: Any) -> Any:
    """A pandas `Series` or `DataFrame` as a dictionary, or as a list if its labels count from 0."""
    if not is_pandas(things):
        return things
    things, labels = _as_printed(things), list(map(plain, things.index))
    if len(set(labels)) < len(labels):
        raise ModelError(f"a {type(things).__name__} that is looked up by label repeats a label")
    if is_data_frame(things):
        entries = [by_label(row) for _, row in things.astype(object).iterrows()]
    else:
        entries = things.tolist()
    return (
        entries if labels == list(range(len(labels))) else dict(zip(labels, entries, strict=True))
    )


def as_mapping(things: Any) -> Any:
    """A pandas `Series` as a dictionary, and a `DataFrame` as one by (row, column)."""
    if not is_pandas(things):
        return things
    cells = list(flatten(things)) if is_data_frame(things) else list(things.array)
    labels = things.index.tolist()
    if is_data_frame(things):
        labels = [(row, column) for row in labels for column in things.columns.tolist()]
    if len(found := dict(zip(labels, cells, strict=True))) < len(labels):
        raise ModelError(f"a {type(things).__name__} that is looked up by label repeats a label")
    return found


def aligned(things: Any, leader: Any) -> Any:
    """`things` in the order of the `leader`'s labels, if both have labels.

    Labels that do not match are refused, unless one side has only pandas' default row numbers.
    Then the two go by position.
    """
    sides = (things, leader)
    if not all(map(has_labels, sides)):
        return things
    if all(map(is_pandas, sides)) and [list(a) for a in things.axes] == [
        list(a) for a in leader.axes
    ]:
        return things  # even if a label repeats
    given, wanted = map(as_mapping, sides)
    if not (missing := [label for label in wanted if label not in given]):
        return [aligned(given[label], entry) for label, entry in wanted.items()]
    if any(map(_has_only_row_numbers, sides)):
        return things
    raise ModelError(
        "dictionaries and pandas objects are matched by their labels, but among "
        f"{abridged(list(given), show=repr)} there is no {abridged(missing, show=repr)}; "
        "pass a list to go by position"
    )


def _has_only_row_numbers(things: Any) -> bool:
    """Whether it has the labels that pandas makes up when it is given none."""
    return is_pandas(things) and all(
        axis.name is None and list(axis) == list(range(len(axis))) for axis in things.axes
    )
