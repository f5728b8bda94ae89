"""What the constraints on tasks have in common."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import Any

from csp.constraints.bases import Expressions, at_least_zero, check_lengths, product_with
from csp.engine.atom import Atom, Relation
from csp.engine.intvar import IntVar
from csp.engine.structure import Alternatives, Ordering, Precedence
from csp.expressions.flattener import Flattener
from csp.expressions.nesting import flatten
from csp.expressions.tasks import Interval, Task
from csp.flat.flat_var import FlatVar
from csp.flat.program import Program
from csp.lowering.encoder import Encoder, Part
from csp.lowering.form import Form
from csp.lowering.ranges import check_range
from csp.lowering.terms import Terms
from csp.propagators.scheduling.activities import Activity
from csp.propagators.scheduling.disjunctive import Disjunction, EdgeFinding
from csp.propagators.scheduling.overload import Overload, is_in_range
from csp.propagators.scheduling.timetable import Timetable
from csp.propagators.wrappers.back_off import BackOff

FIELDS = 4  # start, duration, end and presence
MOST_ORDERED = 60  # with more tasks, a Boolean for each pair would cost more than it gives
MOST_FOR_EDGE_FINDING = 1000  # tasks: it takes quadratic time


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


def in_tasks(xs: list[FlatVar]) -> list[list[FlatVar]]:
    """The variables of `flat_tasks`, task by task."""
    return [xs[place : place + FIELDS] for place in range(0, len(xs), FIELDS)]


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


def resource_propagators(made: list[Activity], capacity: IntVar) -> list[Part]:
    parts: list[Part] = [Timetable(made, capacity)]
    if is_in_range(made, capacity):
        parts.append(BackOff(Overload(made, capacity)))
    return parts


def without_pairs(encoder: Encoder, made: list[Activity]) -> list[Part]:
    """Propagators that keep many tasks apart in linear memory."""
    if len(made) > MOST_FOR_EDGE_FINDING:
        return resource_propagators(made, encoder.constant(1))
    return [Timetable(made, encoder.constant(1)), BackOff(EdgeFinding(made))]


def in_some_order(
    encoder: Encoder, tasks: list[Activity], gaps: Sequence[Sequence[int]]
) -> Iterator[Part]:
    """Of each two tasks that take time, one ends at least their gap before the other starts."""
    for (i, first), (j, second) in combinations(enumerate(tasks), 2):
        x, y = first.start, second.start
        if _is_rigid(first) and _is_rigid(second) and x.var is not y.var:
            order = encoder.store.new_var(0, 1)
            x_gap = first.duration.min + gaps[i][j] + x.offset - y.offset
            y_gap = second.duration.min + gaps[j][i] + y.offset - x.offset
            yield Disjunction(order, x.var, x_gap, y.var, y_gap)
            is_first = Atom(order, Relation.EQ, 1)
            yield (x_first := Precedence(is_first, x.var, x_gap, y.var))
            yield (y_first := Precedence(~is_first, y.var, y_gap, x.var))
            yield Alternatives([x_first, y_first], [])
            encoder.structure.orderings.append(Ordering(order, x.var, y.var))
        else:
            forwards = _precedes(encoder, first, gaps[i][j], second)
            backwards = _precedes(encoder, second, gaps[j][i], first)
            yield [forwards, backwards, *_ways_to_idle(first), *_ways_to_idle(second)]


def _precedes(encoder: Encoder, before: Activity, gap: int, after: Activity) -> Atom:
    """A literal that puts one task first. If either may be absent, it is only half-reified."""
    form = Form(encoder, before.end.offset + gap - after.start.offset)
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


def occupies(interval: Interval | None) -> bool:
    return interval is not None and interval.duration > 0


def has_sound_durations(intervals: Iterable[Interval | None]) -> bool:
    return all(each is None or each.duration >= 0 for each in intervals)
