"""`no_overlap_2d`, known in the field as diffn."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.constraints.bases import Forms, Global, Predicates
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
from csp.engine.atom import Relation
from csp.engine.errors import ModelError
from csp.engine.intvar import INTEGER_LIMIT, IntVar
from csp.engine.shifted import Shifted
from csp.engine.structure import Resource
from csp.expressions.constraint import Constraint
from csp.expressions.flattener import Flattener
from csp.expressions.nesting import aligned
from csp.expressions.tasks import Task
from csp.flat.flat_var import FlatVar
from csp.flat.items import Linear
from csp.flat.program import Program
from csp.lowering.encoder import Encoder, Part
from csp.lowering.terms import Terms
from csp.propagators.extremum import Extremum
from csp.propagators.scheduling.activities import Activity

if TYPE_CHECKING:
    from csp.local.cells import Cell
    from csp.local.network import Network
    from csp.local.schedules.shop import Sharing
    from csp.symmetry.drawing import Drawing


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
        program, xs = flat.program, flat_tasks(flat, self.xs + self.ys, condition)
        first = len(program.variables)
        sides = [_Side(program, xs[place : place + FIELDS]) for place in range(0, len(xs), FIELDS)]
        rectangles = zip(sides[: len(self.xs)], sides[len(self.xs) :], strict=True)
        for (ax, ay), (bx, by) in combinations(rectangles, 2):
            flat.spend(1)
            if ax.is_apart(bx) or ay.is_apart(by):
                continue
            ways = [*ax.ways_apart(program, bx), *ay.ways_apart(program, by)]
            if not any(way.least() for way in ways):
                program.add_clause([way for way in ways if way.most()], condition)
        program.mark_internal(first)
        program.add_call(NoOverlap2D, xs, (), condition)

    @staticmethod
    def lower(terms: Terms, xs: list[FlatVar]) -> Iterable[Part]:
        """Seen along one axis, the rectangles are tasks that share the extent of the other."""
        halves = xs[: len(xs) // 2], xs[len(xs) // 2 :]
        for along, across in (halves, halves[::-1]):
            sides = activities(terms, across, None)
            solid = [i for i, side in enumerate(sides) if side.present.is_true()]
            top = max((sides[i].end.max() for i in solid), default=0)
            bottom = min((sides[i].start.min() for i in solid), default=0)
            if solid and top - bottom <= INTEGER_LIMIT:
                tasks = [x for i in solid for x in along[FIELDS * i : FIELDS * (i + 1)]]
                heights = [across[FIELDS * i + 1] for i in solid]
                capacity = _extent(terms.encoder, [sides[i].end for i in solid], bottom)
                yield Resource(made := activities(terms, tasks, heights), capacity)
                yield from resource_propagators(made, capacity)
                for stack in _stacks(made):
                    yield Resource([sides[solid[i]] for i in stack], terms.encoder.constant(1))

    @staticmethod
    def violation(network: Network, xs: list[FlatVar]) -> Cell:
        from csp.local.violations import Overlaps

        return network.add(Overlaps(network.cells(xs), 2))

    @staticmethod
    def sharing(xs: list[FlatVar]) -> Sharing:
        from csp.local.schedules.shop import Sharing

        return Sharing(xs[: len(xs) // 2], across=xs[len(xs) // 2 :])

    @staticmethod
    def draw(drawing: Drawing, node: int, xs: list[FlatVar]) -> None:
        half = len(xs) // 2
        for along, across in zip(in_tasks(xs[:half]), in_tasks(xs[half:]), strict=True):
            drawing.in_order(drawing.part(node), along + across)

    def _fingerprint(self) -> Sequence[object]:
        return "no_overlap_2d", self.xs, self.ys


def _stacks(sides: list[Activity]) -> Iterator[list[int]]:
    """The largest sets of sides that surely share a point. Across, those rectangles lie one after
    another."""
    parts = [(each.start.max(), each.end.min()) for each in sides]
    sure = [i for i, (a, b) in enumerate(parts) if a < b and sides[i].present.is_true()]
    stack: dict[int, None] = {}
    has_grown = False
    for _, begins, i in sorted((parts[i][1 - k], k, i) for i in sure for k in (0, 1)):
        if begins:
            stack[i] = None
        else:
            if has_grown and len(stack) > 2:
                yield list(stack)
            del stack[i]
        has_grown = bool(begins)


def _extent(encoder: Encoder, ends: list[Shifted], bottom: int) -> IntVar:
    """A variable for how far the highest end lies above `bottom`, which falls with the ends."""
    heights = [Shifted(end.var, end.offset - bottom) for end in ends]
    low, high = max(each.min() for each in heights), max(each.max() for each in heights)
    if low == high or low < 0:
        return encoder.constant(max(high, 0))
    extent = encoder.store.new_var(low, high)
    encoder.post(Extremum(heights, extent, 1))
    return extent


class _Side:
    """A rectangle along one axis, in the flat program."""

    def __init__(self, program: Program, fields: list[FlatVar]) -> None:
        self.start, length, self.end, present = fields
        self.low, self.high = self.start.least(), self.end.most()
        is_flat = program.reified(Linear([1], [length], Relation.LE, 0))
        self.ways_to_idle = [way for way in (program.negation(present), is_flat) if way.most()]

    def is_apart(self, other: _Side) -> bool:
        return self.high <= other.low or other.high <= self.low

    def ways_apart(self, program: Program, other: _Side) -> list[FlatVar]:
        first = program.reified(Linear([1, -1], [self.end, other.start], Relation.LE, 0))
        last = program.reified(Linear([1, -1], [other.end, self.start], Relation.LE, 0))
        return [first, last, *self.ways_to_idle, *other.ways_to_idle]


def no_overlap_2d(xs: Any, ys: Any) -> Constraint:
    """No two rectangles overlap. Rectangle i spans the task `xs[i]` across and `ys[i]` down."""
    across, down = tasks_of(xs, "no_overlap_2d"), tasks_of(aligned(ys, xs), "no_overlap_2d")
    if len(across) != len(down):
        raise ModelError(
            f"no_overlap_2d needs lists of one length, not {len(across)} and {len(down)}"
        )
    return NoOverlap2D(across, down)


def _written(program: Program, xs: list[FlatVar]) -> tuple[Any, ...]:
    x, widths = starts_and_lengths(program, xs[: len(xs) // 2])
    y, heights = starts_and_lengths(program, xs[len(xs) // 2 :])
    return "no_overlap_2d", x, y, widths, heights


FLATZINC: Predicates = {
    "no_overlap_2d": (
        "$int[] $int[] $int[] $int[]",
        lambda x, y, width, height: no_overlap_2d(tasks_from(x, width), tasks_from(y, height)),
    )
}
WRITTEN: Forms = {NoOverlap2D: _written}
