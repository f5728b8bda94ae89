"""What a trace is made of: plain data, which JSON can hold."""

import re
from enum import Enum
from typing import Any, NamedTuple

Scalar = int | bool | str  # a label is kept as its text
State = dict[str, Any]  # "Propagator.cell": an integer, or a set as a sorted list
Clash = tuple[tuple[int | None, str], ...]  # each variable of a failure, and what it had left
Score = tuple[Scalar, ...]  # a value for each objective; a fraction is kept as its text
ENDINGS = ("all", "none", "optimum", "stopped")
KINDS = ("choose", "prune", "explore", "fail", "learn", "solution", "unchoose")
RESTART = "a restart"  # the cause of the un-choices that lead back to the root for one
ENUM_MEMBER = re.compile(r"<\w+\.([\w|]+): (?:[^<>]|<[^<>]*>)*>")


class Declared(NamedTuple):
    """A variable as the search found it. `values` is None if there are over 1,024."""

    name: str
    values: tuple[Scalar, ...] | None
    low: Scalar
    high: Scalar


class Scope(NamedTuple):
    """A rule or an objective, with the variables that it reads."""

    text: str  # its name, or else its formula
    kind: str  # "hard", "soft" or "objective"
    variables: tuple[int, ...]  # indices into `Trace.variables`


class Step(NamedTuple):
    """One event. `depth` counts the choices that are open, its own included."""

    kind: str
    depth: int
    text: str
    variable: int | None = None  # an index into `Trace.variables`, if it is about one variable
    value: Any = None  # for a solution, every variable's; for a nogood, its parts as text
    removed: tuple[Scalar, ...] | None = None  # by a choice or a pruning; None if too many
    cause: str | None = None  # of a pruning or a failure; for an un-choose, perhaps `RESTART`
    # The cells of users' propagators, after an explore or a pruning that follows no new choice.
    state: State | None = None
    rules: tuple[int, ...] | None = None  # indices into `Trace.rules`, of those in the cause
    why: str | None = None  # the cause as a statement in words, unless it is just one hard rule


def scalar(value: object) -> Scalar:
    if isinstance(value, Enum) and value.name:
        return value.name
    return value if isinstance(value, int) and type(value) in (int, bool) else plain(str(value))


def plain(text: str) -> str:
    """The same text, with `RED` for each member of an `Enum` such as `<Colour.RED: 1>`."""
    return ENUM_MEMBER.sub(r"\1", text) if ": " in text else text
