"""Reads the assignment that `Model.check` is given."""

import reprlib
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from csp.engine.errors import ModelError
from csp.expressions.nesting import is_pandas
from csp.expressions.values import abridged, as_integer, plain
from csp.expressions.variables import Var, Variable
from csp.model.hinting import of_parts
from csp.solve.results import Solution


def full_assignment(given: Any, variables: Sequence[Var]) -> dict[Var, Any]:
    """A value from its domain for each of the variables."""
    if not isinstance(given, Mapping | Solution) and not is_pandas(given):
        raise TypeError(
            f"check takes a solution, or a dictionary such as {{x: 1}}, not {reprlib.repr(given)}"
        )
    pairs = list(given.items())
    values: dict[Var, Any] = {}
    for x, value in _of_plain_variables(pairs):
        own = variables[x.place_in(variables)]  # after a trip through pickle, `x` is a twin
        values[own] = _member(own, plain(value))
    if missing := [x for x in variables if x not in values]:
        raise ModelError(f"check needs a value for every variable, and lacks {abridged(missing)}")
    for x, value in pairs:
        # A task's duration and end may be formulas, which `of_parts` passes over.
        is_interval = not isinstance(x, Var) and isinstance(value, tuple) and hasattr(x, "end")
        if is_interval and (meant := x._evaluate(values.__getitem__)) != value:
            raise ModelError(f"{x} cannot be {value!r}: its variables make it {meant!r}")
    return values


def _of_plain_variables(pairs: Iterable[tuple[Any, Any]]) -> Iterator[tuple[Var, Any]]:
    for x, value in pairs:
        if not isinstance(x, Variable):
            raise TypeError(f"the keys of an assignment are variables, not {x!r}")
        yield from of_parts(x, value)


def _member(x: Var, value: Any) -> Any:
    """The value as the domain lists it, which may be True for 1."""
    if not isinstance(value, Hashable) or isinstance(value, Variable) or value not in x.domain:
        raise ModelError(f"{reprlib.repr(value)} is not in the domain of {x}, which is {x.domain}")
    number = as_integer(value)
    return value if number is None else x.domain.originals.get(number, number)
