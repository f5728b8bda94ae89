"""What the constraints on tasks have in common."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from csp.constraints.bases import Expressions, at_least_zero, check_lengths, product_with
from csp.expressions.nesting import flatten
from csp.expressions.tasks import Interval, Task
from csp.lowering.ranges import check_range
from csp.propagators.scheduling.activities import Activity

if TYPE_CHECKING:
    from csp.expressions.flattener import Flattener
    from csp.flat.flat_var import FlatVar
    from csp.flat.program import Program
    from csp.lowering.terms import Terms

FIELDS = 4  # start, duration, end and presence


def tasks_of(given: Any, name: str) -> tuple[Task, ...]:
    tasks = tuple(flatten(given))
    for task in tasks:
        if not isinstance(task, Task):
            raise TypeError(f"{name} takes tasks, such as csp.Task(start, duration), not {task!r}")
    return tasks


def tasks_from(starts: Expressions, durations: Expressions) -> list[Task]:
    check_lengths(starts, durations)
    return list(map(Task, starts, durations))


def flat_tasks(flat: Flattener, tasks: Sequence[Task], condition: FlatVar | None) -> list[FlatVar]:
    """`FIELDS` variables for each task. One that is present may not take a negative time."""
    xs: list[FlatVar] = []
    for task in tasks:
        start, duration, end = flat.numbers([task.start, task.duration, task.end])
        xs += [start, duration, end, present := flat.literal(task.present)]
        if duration.least() < 0:
            both = present if condition is None else flat.program.all_of([present, condition])
            flat.program.add_within(duration, 0, duration.most(), both)
    return xs


def starts_and_lengths(program: Program, xs: list[FlatVar]) -> tuple[list[FlatVar], list[FlatVar]]:
    """The tasks of `flat_tasks` for FlatZinc, in which one that is absent takes no time."""
    pairs = zip(xs[1::FIELDS], xs[3::FIELDS], strict=True)
    lengths = [product_with(program, at_least_zero(program, d), present) for d, present in pairs]
    return xs[::FIELDS], lengths


def activities(terms: Terms, xs: list[FlatVar], demands: list[FlatVar] | None) -> list[Activity]:
    """The tasks of `flat_tasks` in the engine. Without `demands`, each has 1."""
    made = []
    for place in range(len(xs) // FIELDS):
        start, duration, end, present = xs[FIELDS * place : FIELDS * (place + 1)]
        demand = terms.encoder.constant(1) if demands is None else terms.var(demands[place])
        made.append(
            Activity(
                terms.shifted(start),
                terms.var(duration),
                terms.shifted(end),
                terms.atom(present),
                demand,
            )
        )
    structure = terms.encoder.structure
    for each in made:
        structure.starts.add(each.start.var)
        structure.start_of[each.present.var] = each.start.var
    check_range(0, sum(max(each.duration.max, 0) for each in made), "the sum of the durations")
    check_range(0, sum(max(each.demand.max, 0) for each in made), "the sum of the demands")
    return made


def occupies(interval: Interval | None) -> bool:
    return interval is not None and interval.duration > 0


def has_sound_durations(intervals: Iterable[Interval | None]) -> bool:
    return all(each is None or each.duration >= 0 for each in intervals)
