"""The collections that users pass: nested lists, dictionaries, arrays and pandas objects."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any

from csp.engine.errors import ModelError
from csp.expressions.expression import Expression
from csp.expressions.values import is_data_frame, plain


def is_nested(thing: Any) -> bool:
    """Whether `thing` is a collection of operands. A tuple of constants is one label."""
    if isinstance(thing, Expression | int | str | bytes):
        return False
    if isinstance(thing, tuple | frozenset):
        return any(isinstance(item, Expression) or is_nested(item) for item in thing)
    if isinstance(thing, Hashable) and not isinstance(thing, range | Iterator):
        return type(thing).__name__ == "dict_values"
    return isinstance(plain(thing), Iterable)


def flatten(things: Any, *, labels: bool = True) -> Iterator[Any]:
    """The items of nested lists, tuples, generators, arrays and dictionaries' values.

    Where there may be `labels`, an inner tuple of constants is one item.
    """
    if type(things) not in (tuple, list):
        if isinstance(things, Expression | str | bytes) or not isinstance(plain(things), Iterable):
            yield things
            return
        things = things.values() if isinstance(things, Mapping) else rows_of(things)
    for thing in things:
        if isinstance(thing, Expression):
            yield thing
        elif is_nested(thing) or (not labels and isinstance(thing, tuple)):
            yield from flatten(thing, labels=labels)
        else:
            yield thing


def rows_of(things: Any) -> Any:
    """A pandas `DataFrame` as a list of rows, since a loop over it would give its column labels."""
    return things.to_numpy(dtype=object).tolist() if is_data_frame(things) else things


def by_label(things: Any) -> Any:
    """A pandas `Series` or `DataFrame` as a dictionary, or as a list if its labels count from 0."""
    if not hasattr(things, "iloc"):
        return things
    labels = list(map(plain, things.index))
    if len(set(labels)) < len(labels):
        raise ModelError(f"a {type(things).__name__} that is looked up by label repeats a label")
    if is_data_frame(things):
        entries = [by_label(row) for _, row in things.astype(object).iterrows()]
    else:
        entries = things.tolist()
    return (
        entries if labels == list(range(len(labels))) else dict(zip(labels, entries, strict=True))
    )
