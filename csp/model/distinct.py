"""All-different, and the constraints on permutations and counts that are akin to it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from csp.engine.atom import Atom, Relation
from csp.engine.errors import ModelError
from csp.engine.propagator import Event
from csp.model.comparison import check_comparable
from csp.model.constraint import Constraint, Global, Part
from csp.model.expression import (
    Constant,
    Expression,
    as_expression,
    as_number,
    expressions,
    numbers,
)
from csp.model.functions import count
from csp.propagators.distinct.hall_intervals import HallIntervals
from csp.propagators.distinct.matching import Matching
from csp.propagators.distinct.value_removal import NOTHING_EXEMPT, value_propagators
from csp.propagators.permutation import NoSubtour, channels
from csp.propagators.shifted import Shifted
from csp.propagators.wrappers.back_off import BackOff

if TYPE_CHECKING:
    from csp.model.builder import Builder

STRENGTHS = ("auto", "value", "bounds", "domain")
LARGEST_MATCHED = 300  # above it, "auto" reasons on bounds: matching is quadratic
UNSET: Any = Ellipsis  # since None can be a label


class AllDifferent(Global):
    def __init__(self, xs: tuple[Expression, ...], strength: str, exempt: Constant | None) -> None:
        super().__init__(
            xs, "all_different", xs, *([f"exempt={exempt}"] if exempt is not None else [])
        )
        self.strength = strength
        self.exempt = exempt

    def holds(self, values: Sequence[Any]) -> bool:
        if self.exempt is not None:
            values = [value for value in values if value != self.exempt.value]
        return len(set(values)) == len(values)

    def propagators(self, builder: Builder) -> Iterable[Part]:
        members = [builder.shifted(x) for x in self.scope]
        exempt = NOTHING_EXEMPT if self.exempt is None else builder.code(self.exempt.value)
        for (x, offset), times in Counter((each.var, each.offset) for each in members).items():
            if times > 1:
                yield Atom(x, Relation.EQ, exempt - offset)
        yield from value_propagators(members, exempt)
        if self.strength == "bounds":
            yield HallIntervals(members, exempt, Event.BOUNDS)
        elif self.strength == "domain":
            yield Matching(members, exempt, Event.DOMAIN)
        elif self.strength == "auto" and len(members) > 3:
            stronger = Matching if len(members) <= LARGEST_MATCHED else HallIntervals
            yield BackOff(stronger(members, exempt, Event.FIX))


def all_different(xs: Any, *, strength: str = "auto", exempt: Any = UNSET) -> Constraint:
    """No two of `xs` are equal, unless their value is `exempt`. `q[r] + r` costs no variable.

    `strength` is "value", "bounds" or "domain": each prunes more, and costs more, than the one
    before. "auto" is "value", with a stronger check as often as that pays.
    """
    if strength not in STRENGTHS:
        raise ValueError(f"strength must be one of {', '.join(STRENGTHS)}, not {strength!r}")
    members = expressions(xs)
    if exempt is UNSET:
        return AllDifferent(members, strength, None)
    value = as_expression(exempt)
    if not isinstance(value, Constant):
        raise TypeError(f"exempt must be a value, not the expression {value}")
    check_comparable(members, value)
    return AllDifferent(members, strength, value)


class Cardinality(Global):
    def __init__(self, xs: tuple[Expression, ...], counts: Mapping[Any, Any]) -> None:
        self.size = len(xs)
        self.counted = [count(xs, value) for value in counts]
        self.values = list(counts)
        # A count is an expression in the scope, or a collection of allowed numbers.
        self.allowed = {place: c for place, c in enumerate(counts.values()) if isinstance(c, range)}
        exact = [as_number(0 if isinstance(c, range) else c) for c in counts.values()]
        super().__init__((*xs, *exact), "cardinality", xs, dict(counts))

    def holds(self, values: Sequence[Any]) -> bool:
        times = Counter(values[: self.size])
        return all(
            times[value] in self.allowed.get(place, [values[self.size + place]])
            for place, value in enumerate(self.values)
        )

    def propagators(self, builder: Builder) -> Iterable[Part]:
        totals = []
        for place, counted in enumerate(self.counted):
            if place in self.allowed:
                totals.append(builder.helper(builder.var(counted)))
                yield totals[-1].is_in(self.allowed[place])
            else:
                totals.append(self.scope[self.size + place])
                yield counted == totals[-1]
        listed = set(map(builder.code, self.values))
        xs = builder.vars(self.scope[: self.size])
        is_closed = all(x.size() <= len(listed) and listed.issuperset(x.values()) for x in xs)
        total = sum(totals, Constant(0))
        yield total == self.size if is_closed else total <= self.size


def cardinality(xs: Any, counts: Mapping[Any, Any]) -> Constraint:
    """Each listed value occurs among `xs` as often as `counts` says; other values are free.

    A count is a number, an expression, or a `range` of allowed numbers.
    """
    if not isinstance(counts, Mapping) or any(isinstance(key, Expression) for key in counts):
        raise TypeError(f"cardinality takes a dictionary from values to counts, not {counts!r}")
    return Cardinality(expressions(xs), counts)


def places(members: Sequence[Shifted], size: int) -> Iterator[Atom]:
    for member in members:
        yield Atom(member.var, Relation.GE, -member.offset)
        yield Atom(member.var, Relation.LE, size - 1 - member.offset)


class Inverse(Global):
    def holds(self, values: Sequence[Any]) -> bool:
        size = len(values) // 2
        return all(
            x in range(size) and values[size + int(x)] == i for i, x in enumerate(values[:size])
        )

    def propagators(self, builder: Builder) -> Iterable[Part]:
        size = len(self.scope) // 2
        members = [builder.shifted(x) for x in self.scope]
        yield from places(members, size)
        yield from channels(members[:size], members[size:])
        yield from channels(members[size:], members[:size])


def inverse(xs: Any, ys: Any) -> Constraint:
    """`xs[i] == j` exactly when `ys[j] == i`: two permutations of `0..len - 1` undo each other."""
    first, second = numbers(xs), numbers(ys)
    if len(first) != len(second):
        raise ModelError(f"inverse needs lists of one length, not {len(first)} and {len(second)}")
    return Inverse(first + second, "inverse", first, second)


class Circuit(Global):
    def holds(self, values: Sequence[Any]) -> bool:
        if Counter(values) != Counter(range(len(values))):
            return False
        node, seen = 0, set()
        while values and node not in seen:
            seen.add(node)
            node = int(values[node])
        return len(seen) == len(values)

    def propagators(self, builder: Builder) -> Iterable[Part]:
        members = [builder.shifted(x) for x in self.scope]
        yield from places(members, len(members))
        yield all_different(self.scope)
        yield NoSubtour(members)


def circuit(successors: Any) -> Constraint:
    """Going from each node `i` to `successors[i]` is one cycle through all the nodes."""
    return Circuit(numbers(successors), "circuit")
