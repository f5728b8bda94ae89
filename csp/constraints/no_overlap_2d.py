"""`no_overlap_2d`, known in the field as diffn."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.constraints.bases import Global, Predicates
from csp.constraints.cumulative import share
from csp.constraints.resources import (
    FIELDS,
    activities,
    flat_tasks,
    has_sound_durations,
    occupies,
    tasks_from,
    tasks_of,
)
from csp.engine.errors import ModelError
from csp.engine.intvar import INTEGER_LIMIT
from csp.expressions.constraint import Constraint
from csp.expressions.logic import any_of
from csp.expressions.tasks import Task

if TYPE_CHECKING:
    from csp.expressions.flattener import Flattener
    from csp.flat.flat_var import FlatVar
    from csp.lowering.encoder import Part
    from csp.lowering.terms import Terms


class NoOverlap2D(Global):
    def __init__(self, xs: tuple[Task, ...], ys: tuple[Task, ...]) -> None:
        super().__init__(xs + ys, "no_overlap_2d", xs, ys)
        self.xs, self.ys = xs, ys

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        sides = zip(values[: len(self.xs)], values[len(self.xs) :], strict=True)
        rectangles = [each for each in sides if all(map(occupies, each))]
        return has_sound_durations(values) and not any(
            all(a.start < b.end and b.start < a.end for a, b in zip(first, second, strict=True))
            for first, second in combinations(rectangles, 2)
        )

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        for (ax, ay), (bx, by) in combinations(zip(self.xs, self.ys, strict=True), 2):
            flat.require(any_of(_apart(ax, bx) + _apart(ay, by)), condition)
        flat.program.add_call(
            NoOverlap2D, flat_tasks(flat, self.xs + self.ys, condition), (), condition
        )

    @staticmethod
    def lower(terms: Terms, xs: list[FlatVar]) -> Iterable[Part]:
        """Seen along one axis, the rectangles are tasks that share the extent of the other."""
        halves = xs[: len(xs) // 2], xs[len(xs) // 2 :]
        for along, across in (halves, halves[::-1]):
            sides = activities(terms, across, None)
            solid = [i for i, side in enumerate(sides) if side.present.is_true()]
            top = max((sides[i].end.max() for i in solid), default=0)
            extent = top - min((sides[i].start.min() for i in solid), default=0)
            if solid and extent <= INTEGER_LIMIT:
                tasks = [x for i in solid for x in along[FIELDS * i : FIELDS * (i + 1)]]
                heights = [across[FIELDS * i + 1] for i in solid]
                capacity = terms.encoder.constant(max(extent, 0))
                yield from share(activities(terms, tasks, heights), capacity)

    def _fingerprint(self) -> Sequence[object]:
        return "no_overlap_2d", self.xs, self.ys


def _apart(a: Task, b: Task) -> list[Constraint]:
    """The ways for two tasks not to overlap."""
    idle = [way for task in (a, b) for way in (~task.present, task.duration <= 0)]
    return [a.end <= b.start, b.end <= a.start, *idle]


def no_overlap_2d(xs: Any, ys: Any) -> Constraint:
    """No two rectangles overlap. Rectangle i spans the task `xs[i]` across and `ys[i]` down."""
    across, down = tasks_of(xs, "no_overlap_2d"), tasks_of(ys, "no_overlap_2d")
    if len(across) != len(down):
        raise ModelError(
            f"no_overlap_2d needs lists of one length, not {len(across)} and {len(down)}"
        )
    return NoOverlap2D(across, down)


FLATZINC: Predicates = {
    "no_overlap_2d": (
        "$int[] $int[] $int[] $int[]",
        lambda x, y, width, height: no_overlap_2d(tasks_from(x, width), tasks_from(y, height)),
    )
}
