"""`no_overlap` with sequence-dependent set-up times."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise, permutations
from math import ceil
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.constraints.all_different import all_different
from csp.constraints.bases import Expressions, Forms, Global, Predicates, in_rows
from csp.constraints.keyed import Keys, Matrix, amount, as_table, for_each_pair, is_collection
from csp.constraints.resources import (
    FIELDS,
    MOST_ORDERED,
    activities,
    flat_tasks,
    has_sound_durations,
    in_some_order,
    occupies,
    starts_and_lengths,
    tasks_from,
    tasks_of,
    without_pairs,
)
from csp.constraints.work_clock import describe_work_clocks
from csp.engine.atom import Relation
from csp.engine.errors import ModelError
from csp.engine.shifted import Shifted
from csp.engine.structure import Resource
from csp.expressions.constraint import Constraint
from csp.expressions.flattener import Flattener
from csp.expressions.tasks import Task
from csp.expressions.variables import FlatTerm
from csp.flat.flat_var import FlatVar
from csp.flat.items import Linear
from csp.lowering.encoder import Encoder, Part
from csp.lowering.ranges import check_range
from csp.lowering.terms import Terms
from csp.propagators.scheduling.activities import Activity
from csp.propagators.scheduling.disjunctive import EdgeFinding
from csp.propagators.scheduling.setup_times import SetupTimes

if TYPE_CHECKING:
    from csp.local.cells import Cell
    from csp.local.network import Network
    from csp.local.schedules.shop import Sharing


class Setups(Global):
    """Among few tasks, its `Call` keeps every two apart by the shortest path between them. Where a
    path by way of other tasks is quicker than the set-up, a chain of successors enforces the
    set-ups. Among many, one propagator does both, and the `Call` has the set-ups as its gaps."""

    def __init__(self, tasks: tuple[Task, ...], setup: Matrix) -> None:
        super().__init__(tasks, "no_overlap", tasks, "setup=...")
        self.tasks, self.setup = tasks, setup

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        busy = sorted((each, i) for i, each in enumerate(values) if occupies(each))
        return has_sound_durations(values) and all(
            a.end + self.setup[i][j] <= b.start for (a, i), (b, j) in pairwise(busy)
        )

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        xs = flat_tasks(flat, self.tasks, condition)
        gaps = self.setup
        if len(gaps) <= MOST_ORDERED:
            gaps = self._least_gaps(flat, [max(length.least(), 1) for length in xs[1::FIELDS]])
        flat.program.add_call(Setups, xs, (gaps, self.setup), condition)
        describe_work_clocks(flat, self.tasks, condition)
        if gaps != self.setup:
            first = len(flat.program.variables)
            self._chain(flat, xs, condition)
            flat.program.mark_internal(first)

    def _least_gaps(self, flat: Flattener, lengths: list[int]) -> Matrix:
        """Shortest paths, by Floyd and Warshall, where a task on the way adds its length."""
        gaps = list(self.setup)
        for via, length in enumerate(lengths):
            flat.spend(len(gaps))
            for i, row in enumerate(gaps):
                if (passed := row[via] + length) < max(row):
                    gaps[i] = tuple(map(min, row, [passed + gap for gap in gaps[via]]))
        return tuple(gaps)

    def _chain(self, flat: Flattener, xs: list[FlatVar], condition: FlatVar | None) -> None:
        """A successor for each task, which is itself if it is idle. One more node stands before the
        first task and after the last. Time rules out any other cycle."""
        program, count = flat.program, len(self.tasks)
        starts, lengths, ends, presences = (xs[field::FIELDS] for field in range(FIELDS))
        successors = [program.new_var(0, count) for _ in range(count + 1)]
        all_different(map(FlatTerm, successors))._enforce(flat, condition)
        for i in range(count):
            takes_time = program.reified(Linear([-1], [lengths[i]], Relation.LE, -1))
            is_idle = program.negation(program.all_of([presences[i], takes_time]))
            program.add(Linear([1], [successors[i]], Relation.EQ, i), is_idle, True)
        for i, j in permutations(range(count), 2):
            flat.spend(1)
            follows = program.reified(Linear([1], [successors[i]], Relation.EQ, j))
            if condition is not None:
                follows = program.all_of([follows, condition])
            apart = Linear([1, -1], [ends[i], starts[j]], Relation.LE, -self.setup[i][j])
            program.add(apart, follows)

    @staticmethod
    def lower(terms: Terms, xs: list[FlatVar], gaps: Matrix, setup: Matrix) -> Iterable[Part]:
        made, encoder = activities(terms, xs, None), terms.encoder
        longest = sum(max(each.duration.max, 0) + max(gaps[i]) for i, each in enumerate(made))
        check_range(0, longest, "the sum of the durations and set-up times")
        least = [min(row[:i] + row[i + 1 :], default=0) for i, row in enumerate(gaps)]
        padded = [_padded(encoder, *pair) for pair in zip(made, least, strict=True)]
        yield Resource(padded, encoder.constant(1))
        if len(made) > MOST_ORDERED:
            yield from without_pairs(encoder, made)
            yield SetupTimes(activities(terms, xs, None), setup)
            return
        yield from in_some_order(encoder, made, gaps)
        if len(made) > 2:
            yield EdgeFinding(padded)

    @staticmethod
    def violation(network: "Network", xs: list[FlatVar], gaps: Matrix, setup: Matrix) -> "Cell":
        from csp.local.violations import Changeovers

        return network.add(Changeovers(network.cells(xs), setup))

    @staticmethod
    def sharing(xs: list[FlatVar], gaps: Matrix, setup: Matrix) -> "Sharing":
        from csp.local.schedules.shop import Sharing

        return Sharing(xs, setup=setup)

    def _fingerprint(self) -> Sequence[object]:
        return "no_overlap with set-ups", self.setup, *self.tasks


def _padded(encoder: Encoder, task: Activity, gap: int) -> Activity:
    """The task extended by its shortest set-up, during which the machine is surely taken too."""
    if not task.duration.is_fixed() or task.duration.min <= 0:
        return task
    duration, end = task.duration.min + gap, Shifted(task.end.var, task.end.offset + gap)
    return Activity(task.start, encoder.constant(duration), end, task.present, task.demand)


def with_setups(given: Any, setup: Any) -> Constraint:
    table = as_table(given, "with set-up times, the collection of tasks")
    tasks = tasks_of(table, "no_overlap")
    if len(tasks) != len(table):
        raise ModelError("with set-up times, no_overlap takes a flat list or dictionary of tasks")
    keys: Keys = list(table) if isinstance(table, Mapping) else range(len(tasks))
    if not callable(setup):
        setup = as_table(setup, "setup")
    if isinstance(keys, range) and _goes_by_names(setup, tasks):
        keys = [task.name for task in tasks]
    rows = for_each_pair(setup, keys, "setup")
    # Tasks start and end at whole times, so to round a set-up upwards changes nothing.
    return Setups(tasks, tuple(tuple(ceil(amount(t, "set-up times")) for t in row) for row in rows))


def _goes_by_names(setup: Any, tasks: tuple[Task, ...]) -> bool:
    if not isinstance(setup, Mapping) or not all(task.name for task in tasks):
        return False
    firsts = (key[0] if key and is_collection(key) else key for key in setup)
    return any(isinstance(first, str) for first in firsts)


def _from_flatzinc(starts: Expressions, lengths: Expressions, cells: list[int]) -> Constraint:
    rows = in_rows(cells, len(starts)) if starts else []
    return with_setups(tasks_from(starts, lengths), rows)


FLATZINC: Predicates = {"setups": ("$int[] $int[] int[]", _from_flatzinc)}
WRITTEN: Forms = {
    Setups: lambda program, xs, gaps, setup: (
        "setups",
        *starts_and_lengths(program, xs),
        [gap for row in gaps for gap in row],
    )
}
