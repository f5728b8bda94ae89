"""Constraints that list what is allowed: tables and automata."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from csp.engine.errors import ModelError
from csp.engine.intvar import INTEGER_LIMIT, IntVar
from csp.model.comparison import check_comparable
from csp.model.constraint import Constraint, Global, Part
from csp.model.expression import Constant, Expression, expressions
from csp.model.values import as_integer, plain
from csp.propagators.extensional.compact_table import ForbiddenRows
from csp.propagators.extensional.packed_table import allowed_rows

if TYPE_CHECKING:
    from csp.model.builder import Builder

Row = tuple[Hashable, ...]


def table_propagator(xs: list[IntVar], rows: Iterable[tuple[int, ...]], *, allowed: bool) -> Part:
    """A table over each variable once and the rows that can still occur."""
    first_place = {x: place for place, x in reversed(list(enumerate(xs)))}
    twins = [first_place[x] for x in xs]
    kept = sorted(first_place.values())
    live = [row for row in rows if all(map(IntVar.contains, xs, row))]
    if len(kept) < len(xs):
        live = [
            tuple(row[place] for place in kept)
            for row in live
            if all(row[twin] == code for twin, code in zip(twins, row, strict=True))
        ]
    return (allowed_rows if allowed else ForbiddenRows)([xs[place] for place in kept], live)


def codes_of(values: Iterable[Hashable], builder: Builder) -> dict[Hashable, int]:
    """Each value's code. An integer that is too large gets one that no variable can take."""
    return {
        value: builder.code(value) if abs(as_integer(value) or 0) <= INTEGER_LIMIT else -(1 << 61)
        for value in values
    }


class Table(Global):
    def __init__(self, xs: tuple[Expression, ...], rows: dict[Row, None], allowed: bool) -> None:
        super().__init__(xs, "table", xs, list(rows), *([] if allowed else ["forbidden=True"]))
        self.rows = rows
        self.allowed = allowed

    def holds(self, values: Sequence[Any]) -> bool:
        return (tuple(values) in self.rows) == self.allowed

    def propagators(self, builder: Builder) -> Iterable[Part]:
        if not self.scope:
            return [builder.truth(self.holds([]))]
        xs = builder.vars(self.scope)
        code = codes_of(dict.fromkeys(v for row in self.rows for v in row), builder).__getitem__
        return [
            table_propagator(xs, (tuple(map(code, r)) for r in self.rows), allowed=self.allowed)
        ]

    def _opposite(self) -> Constraint:
        return Table(self.scope, self.rows, not self.allowed)


def table(xs: Any, rows: Iterable[Iterable[Hashable]], *, forbidden: bool = False) -> Constraint:
    """The values of `xs` are one of the rows, or with `forbidden=True` none of them."""
    members = expressions(xs)
    listed: dict[Row, None] = {}
    for given in rows.tolist() if hasattr(rows, "tolist") else rows:
        if not isinstance(given, Iterable) or len(row := tuple(given)) != len(members):
            raise ModelError(f"each row of this table needs {len(members)} values, not {given!r}")
        listed[row] = None
    _check_values(members, (value for row in listed for value in row))
    return Table(members, listed, not forbidden)


def _check_values(xs: Sequence[Expression], values: Iterable[Hashable]) -> None:
    for value in dict.fromkeys(values):
        if isinstance(value, Expression):
            raise ModelError(f"tables and automata hold constants, not the expression {value}")
        check_comparable(xs, Constant(plain(value)))


class Regular(Global):
    def __init__(
        self,
        xs: tuple[Expression, ...],
        steps: list[Row],
        start: Hashable,
        accepting: set[Hashable],
    ) -> None:
        super().__init__(xs, "regular", xs, f"<{len(steps)} transitions>")
        self.steps = steps
        self.start = start
        self.accepting = accepting

    def holds(self, values: Sequence[Any]) -> bool:
        states = {self.start}
        for value in values:
            states = {to for at, symbol, to in self.steps if at in states and symbol == value}
        return not states.isdisjoint(self.accepting)

    def propagators(self, builder: Builder) -> Iterable[Part]:
        """A table for each position, between variables for the states before and after it."""
        xs = builder.vars(self.scope)
        names = [self.start, *(state for at, _, to in self.steps for state in (at, to))]
        number = {state: place for place, state in enumerate(dict.fromkeys(names))}
        code = codes_of(dict.fromkeys(step[1] for step in self.steps), builder)
        rows = [(number[at], code[symbol], number[to]) for at, symbol, to in self.steps]
        final = sorted(number[state] for state in self.accepting if state in number)
        if not xs or not final:
            yield builder.truth(not xs and self.holds([]))
            return
        states = [builder.constant(0), *(builder.new_var(0, len(number) - 1) for _ in xs[1:])]
        states.append(builder.store.new_listed_var(final))
        for place, x in enumerate(xs):
            builder.store.spend(20 * len(rows))
            yield table_propagator([states[place], x, states[place + 1]], rows, allowed=True)


def regular(
    xs: Any, transitions: Any, start: Hashable, accepting: Iterable[Hashable]
) -> Constraint:
    """An automaton that reads `xs` from the state `start` ends in an `accepting` state.

    `transitions` is `{state: {value: next_state}}`, `{(state, value): next_state}`, or a list of
    `(state, value, next_state)`. A step that is not listed is forbidden.
    """
    members, steps = expressions(xs), list(dict.fromkeys(_steps(transitions)))
    if isinstance(accepting, str) or not isinstance(accepting, Iterable):
        raise TypeError(f"accepting must be a collection of states, not {accepting!r}")
    _check_values(members, (step[1] for step in steps))
    final = set(accepting)
    if steps and start not in {step[0] for step in steps} | final:
        raise ModelError(f"the start state {start!r} has no transition")
    return Regular(members, steps, start, final)


def _steps(transitions: Any) -> Iterator[Row]:
    for entry in transitions.items() if isinstance(transitions, Mapping) else transitions:
        if isinstance(transitions, Mapping) and isinstance(entry[1], Mapping):
            yield from ((entry[0], value, to) for value, to in entry[1].items())
            continue
        if isinstance(transitions, Mapping) and isinstance(entry[0], tuple):
            entry = (*entry[0], entry[1])
        if not isinstance(entry, Iterable) or len(step := tuple(entry)) != 3:
            raise ModelError(f"a transition is a state, a value and the next state, not {entry!r}")
        yield step
