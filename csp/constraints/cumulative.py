"""`cumulative`."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.constraints.amounts import in_one_unit
from csp.constraints.bases import Forms, Global, Predicates, at_least_zero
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
from csp.expressions.expression import Expression
from csp.expressions.flattener import Flattener
from csp.expressions.nesting import aligned
from csp.expressions.tasks import Task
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
        steps = sorted(
            step
            for each, demand in zip(intervals, demands, strict=True)
            if occupies(each)
            for step in ((each.start, demand), (each.end, -demand))
        )
        peak = max(accumulate((rise for _, rise in steps), initial=0))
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


def cumulative(tasks: Any, demands: Any, capacity: Any) -> Constraint:
    """At any time, the demands of the tasks that are running add up to at most `capacity`."""
    members = tasks_of(tasks, "cumulative")
    needs, [room] = in_one_unit(aligned(demands, tasks), [capacity], "cumulative", "demand")
    if len(members) != len(needs):
        raise ModelError(f"cumulative has {len(members)} tasks but {len(needs)} demands")
    return Cumulative(members, needs, room)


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
