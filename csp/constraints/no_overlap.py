"""`no_overlap`, known in the field as the disjunctive constraint."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.constraints.bases import Forms, Global, Predicates
from csp.constraints.resources import (
    MOST_ORDERED,
    activities,
    flat_tasks,
    has_sound_durations,
    in_some_order,
    in_tasks,
    occupies,
    starts_and_lengths,
    tasks_from,
    tasks_of,
    without_pairs,
)
from csp.constraints.work_clock import describe_work_clocks
from csp.engine.structure import Resource
from csp.expressions.constraint import Constraint
from csp.expressions.flattener import Flattener
from csp.expressions.tasks import Task
from csp.flat.flat_var import FlatVar
from csp.lowering.encoder import Part
from csp.lowering.terms import Terms
from csp.propagators.scheduling.disjunctive import EdgeFinding

if TYPE_CHECKING:
    from csp.local.cells import Cell
    from csp.local.network import Network
    from csp.local.schedules.shop import Sharing
    from csp.symmetry.drawing import Drawing


class NoOverlap(Global):
    def __init__(self, tasks: tuple[Task, ...]) -> None:
        super().__init__(tasks, "no_overlap")
        self.tasks = tasks

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        busy = sorted(filter(occupies, values))
        return has_sound_durations(values) and all(a.end <= b.start for a, b in pairwise(busy))

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        flat.program.add_call(NoOverlap, flat_tasks(flat, self.tasks, condition), (), condition)
        describe_work_clocks(flat, self.tasks, condition)

    @staticmethod
    def lower(terms: Terms, xs: list[FlatVar]) -> Iterable[Part]:
        made, encoder = activities(terms, xs, None), terms.encoder
        yield Resource(made, encoder.constant(1))
        if len(made) > MOST_ORDERED:
            yield from without_pairs(encoder, made)
            return
        yield from in_some_order(encoder, made, [[0] * len(made)] * len(made))
        if len(made) > 2:
            yield EdgeFinding(made)

    @staticmethod
    def violation(network: "Network", xs: list[FlatVar]) -> "Cell":
        from csp.local.violations import Overlaps

        return network.add(Overlaps(network.cells(xs), 1))

    @staticmethod
    def sharing(xs: list[FlatVar]) -> "Sharing":
        from csp.local.schedules.shop import Sharing

        return Sharing(xs)

    @staticmethod
    def draw(drawing: "Drawing", node: int, xs: list[FlatVar]) -> None:
        for task in in_tasks(xs):
            drawing.in_order(drawing.part(node), task)

    def _fingerprint(self) -> Sequence[object]:
        return "no_overlap", *self.tasks


def no_overlap(tasks: Any, *, setup: Any = None) -> Constraint:
    """No two of the tasks run at once. One that is absent or takes no time is in nobody's way.

    At least `setup[a][b]` passes between task `a` and the task `b` directly after it, where `a`
    and `b` are positions in a list of tasks, or keys of a dictionary. `setup` may also be a pandas
    `DataFrame`, a dictionary by pair, or a function of the two.
    """
    if setup is not None:
        from csp.constraints.setups import with_setups

        return with_setups(tasks, setup)
    return NoOverlap(tasks_of(tasks, "no_overlap"))


FLATZINC: Predicates = {
    "no_overlap": ("$int[] $int[]", lambda starts, lengths: no_overlap(tasks_from(starts, lengths)))
}
WRITTEN: Forms = {NoOverlap: lambda program, xs: ("no_overlap", *starts_and_lengths(program, xs))}
