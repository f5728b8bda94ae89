"""Constraints on tasks that share something: a machine, a resource or a plane."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, combinations, pairwise
from typing import TYPE_CHECKING, Any

from csp.engine.atom import Atom, Relation
from csp.engine.errors import ModelError
from csp.engine.intvar import INTEGER_LIMIT, IntVar
from csp.model.constraint import Constraint, Global, Part
from csp.model.expression import Constant, Expression, as_number, flatten, numbers
from csp.model.logic import any_of
from csp.model.tasks import Interval, Task
from csp.model.values import check_range
from csp.propagators.scheduling.activities import Activity
from csp.propagators.scheduling.disjunctive import Disjunction, EdgeFinding
from csp.propagators.scheduling.timetable import Overload, Timetable
from csp.propagators.wrappers.back_off import BackOff
from csp.search.branching.adaptive import Ordering

if TYPE_CHECKING:
    from csp.model.builder import Builder

MOST_ORDERED = 60  # with more tasks, a Boolean for each pair would cost more than it gives
ONE = Constant(1)


def tasks_of(given: Any, name: str) -> tuple[Task, ...]:
    tasks = tuple(flatten(given))
    for task in tasks:
        if not isinstance(task, Task):
            raise TypeError(f"{name} takes tasks, such as csp.Task(start, duration), not {task!r}")
    return tasks


def activities(
    builder: Builder, tasks: Sequence[Task], demands: Sequence[Expression]
) -> list[Activity]:
    made = [
        Activity(
            builder.shifted(task.start),
            builder.number(task.duration),
            builder.shifted(task.end),
            builder.literal(task.present),
            builder.number(demand),
        )
        for task, demand in zip(tasks, demands, strict=True)
    ]
    builder.starts.update(each.start.var for each in made)
    check_range(0, sum(max(each.duration.max, 0) for each in made), "the sum of the durations")
    check_range(0, sum(max(each.demand.max, 0) for each in made), "the sum of the demands")
    return made


def not_negative(xs: Iterable[IntVar]) -> Iterator[Atom]:
    return (Atom(x, Relation.GE, 0) for x in xs)


def occupies(interval: Interval | None) -> bool:
    return interval is not None and interval.duration > 0


def sound_durations(made: Iterable[Activity]) -> Iterator[list[Atom]]:
    return ([~each.present, Atom(each.duration, Relation.GE, 0)] for each in made)


def has_sound_durations(intervals: Iterable[Interval | None]) -> bool:
    return all(each is None or each.duration >= 0 for each in intervals)


def apart(a: Task, b: Task) -> list[Constraint]:
    """The ways for two tasks not to overlap."""
    idle = [way for task in (a, b) for way in (~task.present, task.duration <= 0)]
    return [a.end <= b.start, b.end <= a.start, *idle]


class NoOverlap(Global):
    def __init__(self, tasks: tuple[Task, ...]) -> None:
        super().__init__(tasks, "no_overlap")
        self.tasks = tasks

    def holds(self, values: Sequence[Any]) -> bool:
        busy = sorted(filter(occupies, values))
        return has_sound_durations(values) and all(a.end <= b.start for a, b in pairwise(busy))

    def propagators(self, builder: Builder) -> Iterable[Part]:
        made = activities(builder, self.tasks, [ONE] * len(self.tasks))
        yield from sound_durations(made)
        if len(made) > MOST_ORDERED:
            yield Timetable(made, builder.constant(1))
            yield BackOff(EdgeFinding(made))
            return
        for (a, first), (b, second) in combinations(zip(self.tasks, made, strict=True), 2):
            x, y = first.start, second.start
            if _is_rigid(first) and _is_rigid(second) and x.var is not y.var:
                order = builder.new_var(0, 1)
                x_gap = first.duration.min + x.offset - y.offset
                y_gap = second.duration.min + y.offset - x.offset
                yield Disjunction(order, x.var, x_gap, y.var, y_gap)
                builder.orderings.append(Ordering(order, x.var, y.var))
            else:
                ways = [builder.literal(way) for way in apart(a, b)]
                yield ways
                builder.orderings += [
                    Ordering(way.var, before.var, after.var)
                    for way, before, after in ((ways[0], x, y), (ways[1], y, x))
                    if (way.var.min, way.var.max) == (0, 1)
                ]
        if len(made) > 2:
            yield EdgeFinding(made)


def _is_rigid(task: Activity) -> bool:
    return task.present.is_true() and task.duration.is_fixed() and task.duration.min > 0


def no_overlap(tasks: Any) -> Constraint:
    """No two of the tasks run at once. One that is absent or takes no time is in nobody's way."""
    return NoOverlap(tasks_of(tasks, "no_overlap"))


class Cumulative(Global):
    def __init__(
        self, tasks: tuple[Task, ...], demands: tuple[Expression, ...], capacity: Expression
    ) -> None:
        super().__init__((*tasks, *demands, capacity), "cumulative", tasks, demands, capacity)
        self.tasks, self.demands, self.capacity = tasks, demands, capacity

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

    def propagators(self, builder: Builder) -> Iterable[Part]:
        made, capacity = (
            activities(builder, self.tasks, self.demands),
            builder.number(self.capacity),
        )
        yield from sound_durations(made)
        yield from not_negative(each.demand for each in made)
        yield Timetable(made, capacity)
        yield BackOff(Overload(made, capacity))


def cumulative(tasks: Any, demands: Any, capacity: Any) -> Constraint:
    """At any time, the demands of the tasks that are running add up to at most `capacity`."""
    members, needs = tasks_of(tasks, "cumulative"), numbers(demands)
    if len(members) != len(needs):
        raise ModelError(f"cumulative has {len(members)} tasks but {len(needs)} demands")
    for need in needs:
        if isinstance(need, Constant) and need.value < 0:
            raise ModelError(f"a demand cannot be negative: {need}")
    return Cumulative(members, needs, as_number(capacity))


class NoOverlap2D(Global):
    def __init__(self, xs: tuple[Task, ...], ys: tuple[Task, ...]) -> None:
        super().__init__(xs + ys, "no_overlap_2d", xs, ys)
        self.xs, self.ys = xs, ys

    def holds(self, values: Sequence[Any]) -> bool:
        sides = zip(values[: len(self.xs)], values[len(self.xs) :], strict=True)
        rectangles = [each for each in sides if all(map(occupies, each))]
        return has_sound_durations(values) and not any(
            all(a.start < b.end and b.start < a.end for a, b in zip(first, second, strict=True))
            for first, second in combinations(rectangles, 2)
        )

    def propagators(self, builder: Builder) -> Iterable[Part]:
        rectangles = list(zip(self.xs, self.ys, strict=True))
        for (ax, ay), (bx, by) in combinations(rectangles, 2):
            yield any_of(apart(ax, bx) + apart(ay, by))
        for along, across in ((self.xs, self.ys), (self.ys, self.xs)):
            sides = activities(builder, across, [ONE] * len(across))
            yield from sound_durations(sides)
            # Seen along one axis, the rectangles are tasks that share the extent of the other.
            solid = [i for i, side in enumerate(sides) if side.present.is_true()]
            if solid:
                extent = max(sides[i].end.max() for i in solid) - min(
                    sides[i].start.min() for i in solid
                )
                heights = tuple(across[i].duration for i in solid)
                if extent <= INTEGER_LIMIT:
                    yield Cumulative(
                        tuple(along[i] for i in solid), heights, Constant(max(extent, 0))
                    )


def no_overlap_2d(xs: Any, ys: Any) -> Constraint:
    """No two rectangles overlap. Rectangle i spans the task `xs[i]` across and `ys[i]` down."""
    across, down = tasks_of(xs, "no_overlap_2d"), tasks_of(ys, "no_overlap_2d")
    if len(across) != len(down):
        raise ModelError(
            f"no_overlap_2d needs lists of one length, not {len(across)} and {len(down)}"
        )
    return NoOverlap2D(across, down)
