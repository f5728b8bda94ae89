"""What `assume=` takes."""

from collections.abc import ItemsView, Iterator, Mapping
from typing import Any

from csp.build.rules import Rule
from csp.expressions.expression import Expression
from csp.expressions.limits import DepthLimit
from csp.expressions.nesting import is_nested, is_pandas, rows_of
from csp.expressions.truths import as_constraints


def assumed(picks: Any) -> list[Rule]:
    """Constraints, nested at will, or a dictionary of values as `hint` takes it."""
    with DepthLimit():
        constraints = as_constraints(_stated([] if picks is None else picks))
    return [Rule(None, each) for each in constraints]


def named(picks: Any) -> list[Rule]:
    """As `assumed`, for a dictionary from names to assumptions."""
    if not isinstance(picks, Mapping) or not all(isinstance(name, str) for name in picks):
        raise TypeError("with by_name=True, assume= must be a dictionary from names to constraints")
    return [Rule(name, rule.constraint) for name in picks for rule in assumed(picks[name])]


def _stated(picks: Any) -> Iterator[Any]:
    """Dictionaries count at any depth, or their `True` alone would pass as a constraint."""
    if isinstance(picks, ItemsView) or (is_pandas(picks) and _has_variables(picks.index)):
        picks = dict(picks if isinstance(picks, ItemsView) else picks.items())
    if isinstance(picks, Rule):
        yield picks.constraint
    elif isinstance(picks, Mapping) and _has_variables(picks):
        yield from (x == value for x, value in picks.items())
    elif isinstance(picks, Mapping):
        if picks and not any(isinstance(x, Expression) or is_nested(x) for x in picks.values()):
            raise TypeError(f"the keys of assume= must be variables, not {next(iter(picks))!r}")
        yield from _stated(list(picks.values()))
    elif is_nested(picks):
        for each in rows_of(picks):
            if _is_pair(each):
                raise TypeError(f"assume= takes no pairs such as {each}; pass a dictionary")
            yield from _stated(each)
    else:
        yield picks


def _is_pair(thing: Any) -> bool:
    is_two = isinstance(thing, tuple) and len(thing) == 2
    return is_two and isinstance(thing[0], Expression) and not is_nested(thing[1:])


def _has_variables(keys: Any) -> bool:
    return any(isinstance(key, Expression) for key in keys)
