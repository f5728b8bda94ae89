"""`no_overlap`, known in the field as the disjunctive constraint."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import combinations, pairwise
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.constraints.bases import Forms, Global, Predicates
from csp.constraints.resources import (
    activities,
    flat_tasks,
    has_sound_durations,
    occupies,
    starts_and_lengths,
    tasks_from,
    tasks_of,
)
from csp.engine.atom import Atom, Relation
from csp.expressions.constraint import Constraint
from csp.expressions.tasks import Task
from csp.lowering.form import Form
from csp.propagators.scheduling.activities import Activity
from csp.propagators.scheduling.disjunctive import Disjunction, EdgeFinding
from csp.propagators.scheduling.timetable import Timetable
from csp.propagators.wrappers.back_off import BackOff
from csp.search.branching.adaptive import Ordering

if TYPE_CHECKING:
    from csp.expressions.flattener import Flattener
    from csp.flat.flat_var import FlatVar
    from csp.lowering.encoder import Encoder, Part
    from csp.lowering.terms import Terms


MOST_ORDERED = 60  # with more tasks, a Boolean for each pair would cost more than it gives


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

    @staticmethod
    def lower(terms: Terms, xs: list[FlatVar]) -> Iterable[Part]:
        made, encoder = activities(terms, xs, None), terms.encoder
        if len(made) > MOST_ORDERED:
            yield Timetable(made, encoder.constant(1))
            yield BackOff(EdgeFinding(made))
            return
        for first, second in combinations(made, 2):
            x, y = first.start, second.start
            if _is_rigid(first) and _is_rigid(second) and x.var is not y.var:
                order = terms.store.new_var(0, 1)
                x_gap = first.duration.min + x.offset - y.offset
                y_gap = second.duration.min + y.offset - x.offset
                yield Disjunction(order, x.var, x_gap, y.var, y_gap)
                encoder.structure.orderings.append(Ordering(order, x.var, y.var))
            else:
                orders = [_precedes(encoder, first, second), _precedes(encoder, second, first)]
                yield [*orders, *_ways_to_idle(first), *_ways_to_idle(second)]
        if len(made) > 2:
            yield EdgeFinding(made)

    def _fingerprint(self) -> Sequence[object]:
        return "no_overlap", *self.tasks


def _precedes(encoder: Encoder, before: Activity, after: Activity) -> Atom:
    """A Boolean that puts one task first. If either may be absent, false says nothing."""
    form = Form(encoder, before.end.offset - after.start.offset)
    form.add_term(1, before.end.var)
    form.add_term(-1, after.start.var)
    if before.present.is_true() and after.present.is_true():
        literal = form.literal(Relation.LE)
    else:
        form.enforce(Relation.LE, literal := encoder.new_literal())
    if (literal.var.min, literal.var.max) == (0, 1):
        encoder.structure.orderings.append(Ordering(literal.var, before.start.var, after.start.var))
    return literal


def _ways_to_idle(task: Activity) -> list[Atom]:
    return [~task.present, Atom(task.duration, Relation.LE, 0)]


def _is_rigid(task: Activity) -> bool:
    return task.present.is_true() and task.duration.is_fixed() and task.duration.min > 0


def no_overlap(tasks: Any) -> Constraint:
    """No two of the tasks run at once. One that is absent or takes no time is in nobody's way."""
    return NoOverlap(tasks_of(tasks, "no_overlap"))


FLATZINC: Predicates = {
    "no_overlap": ("$int[] $int[]", lambda starts, lengths: no_overlap(tasks_from(starts, lengths)))
}
WRITTEN: Forms = {NoOverlap: lambda program, xs: ("no_overlap", *starts_and_lengths(program, xs))}
