"""`reservoir`: a stock that events raise and lower."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from math import inf
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.constraints.amounts import as_integers
from csp.constraints.bases import Expressions, Forms, Global, at_least_zero, check_ordered
from csp.engine.atom import Relation
from csp.engine.errors import ModelError
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Expression
from csp.expressions.flattener import Flattener
from csp.expressions.nesting import aligned, flatten
from csp.expressions.operands import numbers
from csp.expressions.sums import as_sum
from csp.expressions.truths import as_constraint
from csp.expressions.values import as_integer
from csp.flat.flat_var import FlatVar
from csp.flat.items import Linear
from csp.flat.linear_sum import LinearSum
from csp.flat.program import Program
from csp.lowering.encoder import Part
from csp.lowering.ranges import check_range
from csp.lowering.terms import Terms
from csp.propagators.scheduling.activities import Activity
from csp.propagators.scheduling.level import Level

if TYPE_CHECKING:
    from csp.local.cells import Cell
    from csp.local.network import Network
    from csp.local.schedules.shop import Sharing


class Reservoir(Global):
    """The `limits` are by sign: for 1 the room above the initial level, and for -1 that below it.
    The sign times the changes so far is at most the limit. Each limit is a `Call` of its own, whose
    variables are the times, the signed changes and the limit."""

    def __init__(
        self, times: Expressions, changes: Expressions, limits: dict[int, Expression], *shown: Any
    ) -> None:
        super().__init__((*times, *changes, *limits.values()), "reservoir", times, *shown)
        self.times, self.changes, self.limits = times, changes, limits

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        count = len(self.times)
        net = dict.fromkeys(sorted(values[:count]), 0)
        for time, change in zip(values[:count], values[count : 2 * count], strict=True):
            net[time] += change
        return all(
            sign * level <= limit
            for sign, limit in zip(self.limits, values[2 * count :], strict=True)
            for level in accumulate(net.values(), initial=0)
        )

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        program, times = flat.program, flat.numbers(self.times)
        for sign, room in self.limits.items():
            changes = flat.numbers([sign * change for change in self.changes])
            limit = flat.number(room)
            program.add_call(Reservoir, [*times, *changes, limit], (), condition)
            # The last level again, as a sum: presolve and the relaxation can read that.
            last = Linear([*[1] * len(changes), -1], [*changes, limit], Relation.LE, 0)
            program.add(last, condition)

    @staticmethod
    def lower(terms: Terms, xs: list[FlatVar]) -> Iterable[Part]:
        encoder, events = terms.encoder, _events(xs)
        size = sum(max(-change.least(), change.most()) for _, change in events)
        check_range(0, size, "the sum of the changes in a reservoir")
        instant, always, made = encoder.constant(0), encoder.truth(True), []
        for time, change in events:
            start = terms.shifted(time)
            made.append(Activity(start, instant, start, always, terms.var(change)))
            encoder.structure.starts.add(start.var)
        return [Level(made, terms.var(xs[-1]))]

    @staticmethod
    def violation(network: "Network", xs: list[FlatVar]) -> "Cell":
        from csp.local.violations import Overflow

        return network.add(Overflow(network.cells(xs)))

    @staticmethod
    def sharing(xs: list[FlatVar]) -> "Sharing":
        from csp.local.schedules.shop import Sharing

        one = FlatVar(-1, 1, 1)
        tasks = [x for time, change in _events(xs) for x in (time, one, time, change)]
        return Sharing(tasks, capacity=xs[-1], is_stock=True)

    def _fingerprint(self) -> Sequence[object]:
        return "reservoir", self.times, self.changes, tuple(self.limits.items())


def _events(xs: list[FlatVar]) -> list[tuple[FlatVar, FlatVar]]:
    count = len(xs) // 2
    return list(zip(xs[:count], xs[count:-1], strict=True))


def reservoir(
    times: Any,
    changes: Any,
    low: Any = None,
    high: Any = None,
    initial: Any = 0,
    *,
    present: Any = None,
) -> Constraint:
    """A level starts at `initial` and moves by each change at its time. It is within `low` and
    `high` at the start, and after all the changes of each time. A bound of None is no bound.

    `present` has a truth value for each event. One that is absent changes nothing.
    """
    for given in (times, changes, present):
        check_ordered(given, "reservoir")
    when = numbers(times)
    amounts = _for_each_time(changes, times, len(when), "changes")
    if present is not None:
        flags = _for_each_time(present, times, len(when), "truth values in present")
        amounts = list(map(_if_present, amounts, flags))
    rooms = {}
    for sign, name, bound in ((-1, "low", low), (1, "high", high)):
        if bound is None or (isinstance(bound, float) and bound == sign * inf):
            continue
        room = rooms[sign] = as_sum(sign * (as_sum(bound) - as_sum(initial)))
        if not room.count and room.constant < 0:
            raise ModelError(
                f"a reservoir must start within its bounds, but initial is {initial} and {name} is "
                f"{bound}; give the opening stock as initial=, and not as an event"
            )
    scaled = as_integers([*amounts, *rooms.values()], "reservoir")
    limits = dict(zip(rooms, scaled[len(when) :], strict=True))
    return Reservoir(when, scaled[: len(when)], limits, amounts, low, high, initial)


def _for_each_time(given: Any, times: Any, count: int, what: str) -> list[Any]:
    entries = list(flatten(aligned(given, times), labels=False))
    if len(entries) != count:
        raise ModelError(f"reservoir has {count} times but {len(entries)} {what}")
    return entries


def _if_present(change: Any, flag: Any) -> Any:
    known = as_integer(flag)
    return change * (known if known in (0, 1) else as_constraint(flag))


def _written(program: Program, xs: list[FlatVar]) -> tuple[Any, ...]:
    """As a `cumulative` (Simonis and Cornelissens, 1995). A rise is a task from its time to the
    last, and a fall adds to the capacity, which a task takes up until its time."""
    events = _events(xs)
    first = min((time.least() for time, _ in events), default=0) - 1
    last = max((time.most() for time, _ in events), default=0) + 1
    starts, lengths, demands, capacity = [], [], [], LinearSum()
    capacity.add(1, xs[-1])
    for time, change in events:
        if change.most() > 0:
            starts.append(time)
            lengths.append(program.view(time, -1, last))
            demands.append(at_least_zero(program, change))
        if change.least() < 0:
            starts.append(program.constant(first))
            lengths.append(program.view(time, 1, -first))
            demands.append(at_least_zero(program, program.view(change, -1, 0)))
            capacity.add(1, demands[-1])
    return "cumulative", starts, lengths, demands, program.variable_for(capacity)


WRITTEN: Forms = {Reservoir: _written}
