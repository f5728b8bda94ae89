"""`cumulative`."""

import reprlib
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.constraints.amounts import in_one_unit
from csp.constraints.bases import Expressions, Forms, Global, Predicates, at_least_zero
from csp.constraints.keyed import is_collection
from csp.constraints.resources import (
    FIELDS,
    activities,
    flat_tasks,
    has_sound_durations,
    in_tasks,
    occupies,
    resource_propagators,
    starts_and_lengths,
    tasks_from,
    tasks_of,
)
from csp.constraints.work_clock import describe_work_clocks
from csp.engine.errors import ModelError
from csp.engine.structure import Resource
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Constant, Expression
from csp.expressions.flattener import Flattener
from csp.expressions.nesting import aligned, as_mapping, has_labels
from csp.expressions.tasks import Task
from csp.expressions.values import abridged, as_integer
from csp.flat.flat_var import FlatVar
from csp.flat.program import Program
from csp.lowering.encoder import Part
from csp.lowering.terms import Terms

if TYPE_CHECKING:
    from csp.local.cells import Cell
    from csp.local.network import Network
    from csp.local.schedules.shop import Sharing
    from csp.symmetry.drawing import Drawing


class Cumulative(Global):
    def __init__(
        self, tasks: tuple[Task, ...], demands: tuple[Expression, ...], capacity: Expression
    ) -> None:
        super().__init__((*tasks, *demands, capacity), "cumulative", tasks, demands, capacity)
        self.tasks, self.demands, self.capacity = tasks, demands, capacity

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        intervals, demands = values[: len(self.tasks)], values[len(self.tasks) : -1]
        peak = _peak(intervals, demands)
        return (
            has_sound_durations(intervals) and min(demands, default=0) >= 0 and peak <= values[-1]
        )

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        xs, demands = flat_tasks(flat, self.tasks, condition), flat.numbers(self.demands)
        for demand in demands:
            flat.program.add_within(demand, 0, demand.most(), condition)
        capacity = flat.number(self.capacity)
        flat.program.add_call(Cumulative, [*xs, *demands, capacity], (), condition)
        describe_work_clocks(flat, self.tasks, condition, demands, capacity)

    @staticmethod
    def lower(terms: Terms, xs: list[FlatVar]) -> Iterable[Part]:
        end = len(xs) // (FIELDS + 1) * FIELDS
        made, capacity = activities(terms, xs[:end], xs[end:-1]), terms.var(xs[-1])
        return [Resource(made, capacity), *resource_propagators(made, capacity)]

    @staticmethod
    def violation(network: "Network", xs: list[FlatVar]) -> "Cell":
        from csp.local.violations import Overload

        return network.add(Overload(network.cells(xs)))

    @staticmethod
    def sharing(xs: list[FlatVar]) -> "Sharing":
        from csp.local.schedules.shop import Sharing

        end = len(xs) // (FIELDS + 1) * FIELDS
        return Sharing(xs[:end], demands=xs[end:-1], capacity=xs[-1])

    @staticmethod
    def draw(drawing: "Drawing", node: int, xs: list[FlatVar]) -> None:
        end = len(xs) // (FIELDS + 1) * FIELDS
        for task, demand in zip(in_tasks(xs[:end]), xs[end:-1], strict=True):
            drawing.in_order(drawing.part(node), [*task, demand])
        drawing.number(node, "capacity", xs[-1])

    def _fingerprint(self) -> Sequence[object]:
        return "cumulative", self.tasks, self.demands, self.capacity


class ChangingCumulative(Global):
    """A `Cumulative` at the highest capacity, in which fixed tasks take up what each period lacks.

    `steps` has the capacity from each time on, by ascending time. Before the first it is 0.
    """

    def __init__(
        self, tasks: tuple[Task, ...], demands: Expressions, steps: dict[int, Expression]
    ) -> None:
        shown = abridged([f"{time}: {capacity}" for time, capacity in steps.items()])
        scope = (*tasks, *demands, *steps.values())
        super().__init__(scope, "cumulative", tasks, demands, f"{{{shown}}}")
        self.tasks, self.demands, self.steps = tasks, demands, steps

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        count = len(self.tasks)
        intervals, demands = values[:count], values[count : 2 * count]
        capacities = values[2 * count :]
        losses = (before - after for before, after in pairwise([0, *capacities]))
        peak = _peak(intervals, demands, zip(self.steps, losses, strict=True))
        return has_sound_durations(intervals) and min(values[count:]) >= 0 and peak <= 0

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        program, xs = flat.program, flat_tasks(flat, self.tasks, condition)
        demands, capacities = flat.numbers(self.demands), flat.numbers(self.steps.values())
        for amount in (*demands, *capacities):
            program.add_within(amount, 0, amount.most(), condition)
        highest = max(0, *(each.most() for each in capacities))
        first = min((start.least() for start in xs[::FIELDS]), default=0)
        last = max((end.most() for end in xs[2::FIELDS]), default=0)
        periods = [(first, program.constant(0))]
        for time, capacity in zip(self.steps, capacities, strict=True):
            if capacity is not periods[-1][1]:  # equal constants are one object
                periods.append((min(max(time, first), last), capacity))
        for (start, capacity), (end, _) in pairwise([*periods, (last, capacities[-1])]):
            if start < end and capacity.least() < highest:
                xs += map(program.constant, (start, end - start, end, 1))
                demands.append(program.view(capacity, -1, highest))
        program.add_call(Cumulative, [*xs, *demands, program.constant(highest)], (), condition)

    def _fingerprint(self) -> Sequence[object]:
        return "changing cumulative", self.tasks, self.demands, tuple(self.steps.items())


def _peak(
    intervals: Sequence[Any], demands: Sequence[int], rises: Iterable[tuple[int, int]] = ()
) -> int:
    """The highest load of the tasks, plus the other `rises` from their times on."""
    steps = list(rises)
    for each, demand in zip(intervals, demands, strict=True):
        if occupies(each):
            steps += [(each.start, demand), (each.end, -demand)]
    return max(accumulate((rise for _, rise in sorted(steps)), initial=0))


def cumulative(tasks: Any, demands: Any, capacity: Any) -> Constraint:
    """At any time, the demands of the tasks that are running add up to at most `capacity`.

    A dictionary or `Series`, such as `{0: 3, 40: 1}`, gives the capacity from each time on. Before
    its first time there is none.
    """
    members = tasks_of(tasks, "cumulative")
    steps = _by_time(capacity) if has_labels(capacity) else {}
    if not steps and is_collection(capacity):
        raise ModelError(
            "a capacity is one amount, or a dictionary of the amount from each time on, as in "
            f"{{0: 3, 40: 1}}, not {reprlib.repr(capacity)}; for pairs, write `dict(pairs)`"
        )
    given = list(steps.values()) or [capacity]
    needs, rooms = in_one_unit(aligned(demands, tasks), given, "cumulative", "demand")
    if len(members) != len(needs):
        raise ModelError(f"cumulative has {len(members)} tasks but {len(needs)} demands")
    if not steps:
        return Cumulative(members, needs, rooms[0])
    for (time, original), room in zip(steps.items(), rooms, strict=True):
        if isinstance(room, Constant) and room.value < 0:
            raise ModelError(f"the capacity from time {time} on is negative: {original}")
    return ChangingCumulative(members, needs, dict(zip(steps, rooms, strict=True)))


def _by_time(capacity: Any) -> dict[int, Any]:
    steps = {}
    for key, amount in as_mapping(capacity).items():
        if (time := as_integer(key)) is None:
            raise ModelError(f"the keys of a capacity are times, which are integers, not {key!r}")
        steps[time] = amount
    if not steps:
        raise ModelError("a capacity by time needs at least one time, as in {0: 3}")
    return {time: steps[time] for time in sorted(steps)}


def _written(program: Program, xs: list[FlatVar]) -> tuple[Any, ...]:
    end = len(xs) // (FIELDS + 1) * FIELDS
    demands = [at_least_zero(program, x) for x in xs[end:-1]]
    return "cumulative", *starts_and_lengths(program, xs[:end]), demands, xs[-1]


FLATZINC: Predicates = {
    "cumulative": (
        "$int[] $int[] $int[] $int",
        lambda starts, lengths, needs, room: cumulative(tasks_from(starts, lengths), needs, room),
    )
}
WRITTEN: Forms = {Cumulative: _written}
