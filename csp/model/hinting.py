"""Pairs variables with the values that are hinted for them."""

import reprlib
from collections.abc import Iterable, Iterator
from typing import Any

from csp.engine.errors import ModelError
from csp.expressions.expression import Constant, Expression
from csp.expressions.limits import limited
from csp.expressions.nesting import as_mapping, entries_of, has_labels, is_nested
from csp.expressions.truths import IsTrue, Truth
from csp.expressions.values import as_integer, check_label, plain
from csp.expressions.variables import Var


def paired(variables: Any, values: Any) -> Iterator[tuple[Any, Any]]:
    """Each variable with its hinted value. One value serves for a whole collection.

    Collections are matched by label where both have labels. Then variables may be left out.
    """
    if isinstance(variables, Expression) or not is_nested(variables):
        if is_nested(values) and not _takes_many(variables):
            raise ModelError(
                f"the hint for {variables} must be one value, not {reprlib.repr(values)}"
            )
        yield variables, plain(values)
        return
    if has_labels(variables) and has_labels(values):
        pairs = _by_label(variables, values)
    else:
        xs = _items(variables)
        is_several = is_nested(values) or (isinstance(values, tuple) and len(values) == len(xs))
        guesses = _items(values) if is_several else [values] * len(xs)
        if len(xs) != len(guesses):
            raise ModelError(f"a hint has {len(xs)} variables or rows but {len(guesses)} values")
        pairs = list(zip(xs, guesses, strict=True))
    for pair in pairs:
        yield from paired(*pair)


def _takes_many(x: Any) -> bool:
    """Whether its one value is a collection, as that of a set variable or of routes is."""
    return hasattr(x, "members") or hasattr(x, "_guesses")


def of_parts(x: Any, value: Any) -> Iterator[tuple[Var, Any]]:
    """A hint for a variable, a task or a set, as hints for plain variables."""
    if isinstance(x, Var):
        yield x, value
        return
    for part, guess in _guesses(x, value):
        part = part.scope[0] if isinstance(part, IsTrue) else part
        if not isinstance(part, Constant | Truth):
            yield from of_parts(part, guess)


def _guesses(x: Any, value: Any) -> list[tuple[Expression, Any]]:
    from csp.expressions.sets import SetVar
    from csp.expressions.tasks import Task

    if hasattr(x, "_guesses"):
        return list(x._guesses(value))
    if isinstance(x, SetVar):
        if not isinstance(value, Iterable) or isinstance(value, str):
            raise ModelError(f"the value for {x} must be a set, not {value!r}")
        for member in (chosen := set(limited(value, "members of a set"))):
            check_label(member, x.members, x)
        return [(is_in, member in chosen) for member, is_in in x.members.items()]
    if not isinstance(x, Task):
        raise ModelError(
            f"only a variable, a task or a set can have a hint, not {x!r}; hint its variables"
        )
    if value is None:
        return [(x.present, False)]
    if as_integer(value) is not None:
        guesses = [(x.start, value)]
    elif isinstance(value, tuple) and len(value) == 3:
        guesses = [(x.start, value[0]), (x.work, x._work_in(value[0], value[1]))]
    else:
        raise ModelError(f"the value for {x} must be a start, an Interval or None, not {value!r}")
    # A part that is a formula follows from variables that have hints of their own.
    return [pair for pair in (*guesses, (x.present, True)) if isinstance(pair[0], Var | IsTrue)]


def _by_label(variables: Any, values: Any) -> list[tuple[Any, Any]]:
    xs, guesses = as_mapping(variables), as_mapping(values)
    for label in guesses:
        if label not in xs:
            raise ModelError(f"a hint has a value for {label!r}, but no variable has that label")
    return [(xs[label], guess) for label, guess in guesses.items()]


def _items(things: Any) -> list[Any]:
    if isinstance(things, set | frozenset):
        raise TypeError("a hint depends on the order, which a set does not have; pass a list")
    return list(limited(entries_of(things), "hints"))
